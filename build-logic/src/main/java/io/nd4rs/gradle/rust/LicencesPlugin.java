package io.nd4rs.gradle.rust;

import io.nd4rs.gradle.common.Artifact;
import io.nd4rs.gradle.common.Folders;
import java.io.File;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.tasks.TaskProvider;

/** Offers the notices of the Rust crates that are linked into the library. Java's come in jars of their own. */
public final class LicencesPlugin implements Plugin<Project> {
    @Override
    public void apply(Project root) {
        File notices = Folders.inBuild(root, "THIRD-PARTY-LICENSES.txt");
        TaskProvider<WriteLicences> write = root.getTasks()
                .register("thirdPartyLicences", WriteLicences.class, task -> {
                    task.getLockFile().set(root.file("Cargo.lock"));
                    task.getNotices().set(notices);
                });
        Artifact.LICENCES.offer(root, notices, write);
    }
}
