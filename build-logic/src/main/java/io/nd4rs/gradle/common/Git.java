package io.nd4rs.gradle.common;

import java.io.File;
import java.util.List;
import java.util.stream.Stream;
import org.gradle.api.GradleException;
import org.gradle.api.provider.ProviderFactory;
import org.gradle.process.ExecOutput;

/** Asks git what has changed in a checkout. */
record Git(ProviderFactory providers, File root) {
    String upstreamOrHead() {
        ExecOutput upstream = providers.exec(spec -> {
            spec.commandLine("git", "rev-parse", "--abbrev-ref", "@{upstream}").workingDir(root);
            spec.setIgnoreExitValue(true);
        });
        boolean exists = upstream.getResult().get().getExitValue() == 0;
        return exists ? upstream.getStandardOutput().getAsText().get().strip() : "HEAD";
    }

    /** Returns the files that are untracked, or differ from the commit at which HEAD and the base parted. */
    List<String> changedSince(String base) {
        String tracked = run("git", "diff", "--name-only", "--no-renames", "-z", "--merge-base", base, "--");
        String untracked = run("git", "ls-files", "--others", "--exclude-standard", "-z");
        return Stream.of((tracked + untracked).split("\0", -1))
                .filter(path -> !path.isEmpty())
                .toList();
    }

    private String run(Object... command) {
        ExecOutput git = providers.exec(spec -> {
            spec.commandLine(command).workingDir(root);
            spec.setIgnoreExitValue(true);
        });
        if (git.getResult().get().getExitValue() != 0) {
            String complaint =
                    git.getStandardError().getAsText().get().lines().findFirst().orElse("");
            throw new GradleException("quick needs a git checkout, and a commit or branch in -Pbase: " + complaint);
        }
        return git.getStandardOutput().getAsText().get();
    }
}
