package io.nd4rs.gradle.rust;

import io.nd4rs.gradle.common.CondaTools;
import io.nd4rs.gradle.common.Text;
import java.io.File;
import java.util.regex.Pattern;
import org.gradle.api.GradleException;
import org.gradle.api.Project;
import org.gradle.api.file.FileTree;
import org.gradle.api.tasks.Exec;

/** conda-forge's GCC, with the headers and stubs of an old glibc. */
record GlibcLinker(CondaTools compiler, String processor) implements Linker {
    private static final String GCC = "15.2.0";
    private static final int GLIBC_MINOR = 17;
    private static final String GLIBC = "2." + GLIBC_MINOR;

    static GlibcLinker of(Project root, String processor, String condaProcessor) {
        CondaTools compiler = CondaTools.of(
                root,
                "linker-" + condaProcessor,
                "gcc_impl_linux-" + condaProcessor + "=" + GCC,
                "sysroot_linux-" + condaProcessor + "=" + GLIBC);
        return new GlibcLinker(compiler, processor);
    }

    File program(String name) {
        return compiler.program(processor + "-conda-linux-gnu-" + name);
    }

    File systemRoot() {
        return new File(compiler.prefix(), processor + "-conda-linux-gnu/sysroot");
    }

    /** Returns the folder of libgcc_s. */
    File supportLibraries() {
        return new File(compiler.prefix(), "lib/gcc/" + processor + "-conda-linux-gnu/" + GCC);
    }

    @Override
    public void link(Exec task, File library) {
        Project root = task.getProject();
        FileTree specs = root.fileTree(compiler.prefix(), files -> files.include("lib/gcc/*/*/specs"));
        task.dependsOn(compiler.install());
        // Naming the linker for the last crate alone leaves build scripts to the host's.
        task.args("--", "-C", "linker=" + program("gcc"), "-C", "link-arg=-Wl,--no-undefined");
        task.doFirst(unused -> specs.forEach(GlibcLinker::dropSearchPath));
        task.doLast(unused -> checkNeeds(
                library,
                Text.outputOf(
                        root.getProviders(),
                        root.getRootDir(),
                        program("readelf"),
                        "--version-info",
                        "--dynamic",
                        library)));
    }

    /** conda's compiler would name its own folder in the library, as a place to look for others. */
    private static void dropSearchPath(File specs) {
        Text.write(specs, Text.read(specs).replaceFirst("%\\{!static:-rpath [^}]*}", ""));
    }

    private static void checkNeeds(File library, String listing) {
        int newest = Pattern.compile("GLIBC_2\\.(\\d+)")
                .matcher(listing)
                .results()
                .mapToInt(version -> Integer.parseInt(version.group(1)))
                .max()
                .orElseThrow();
        if (newest > GLIBC_MINOR) {
            throw new GradleException(library + " needs glibc 2." + newest + ", not " + GLIBC);
        }
        if (listing.contains("RPATH") || listing.contains("RUNPATH")) {
            throw new GradleException(library + " names a folder to search:\n" + listing);
        }
    }
}
