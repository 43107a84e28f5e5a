package io.nd4rs.gradle.rust;

import io.nd4rs.gradle.common.CondaTools;
import java.io.File;
import org.gradle.api.Project;
import org.gradle.api.tasks.Exec;

/** conda-forge's GCC for Windows. What it links needs only the system's own libraries. */
record MingwLinker(CondaTools compiler) implements Linker {
    static MingwLinker of(Project root) {
        return new MingwLinker(CondaTools.of(root, "mingw-15.2.0", "gcc_impl_win-64=15.2.0"));
    }

    File gcc() {
        return compiler.program("x86_64-w64-mingw32-gcc");
    }

    /** Rust finds dlltool by its name. */
    void offerTo(Exec task) {
        task.dependsOn(compiler.install());
        task.environment("PATH", task.getProject().file("gradle/mingw") + File.pathSeparator + System.getenv("PATH"));
        task.environment("DLLTOOL", compiler.program("x86_64-w64-mingw32-dlltool"));
        task.environment(PortableLibrary.WINDOWS.variable("LINKER"), gcc());
    }

    @Override
    public void link(Exec task, File library) {
        offerTo(task);
    }
}
