package io.nd4rs.gradle.checks;

import io.nd4rs.gradle.common.Artifact;
import io.nd4rs.gradle.common.CondaTools;
import io.nd4rs.gradle.common.Folders;
import io.nd4rs.gradle.common.LifecyclePlugin;
import io.nd4rs.gradle.common.Wine;
import io.nd4rs.gradle.jvm.JavaModulePlugin;
import io.nd4rs.gradle.jvm.JunitConsole;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.file.FileCollection;
import org.gradle.api.tasks.Exec;
import org.gradle.api.tasks.Sync;
import org.gradle.api.tasks.TaskProvider;

/** In `checkAll`, runs a module's tests on a Windows JDK under wine. -PwindowsTests=REGEX picks classes. */
public final class WindowsTestsPlugin implements Plugin<Project> {
    private static final String PLATFORM = "windows-x86_64";

    @Override
    public void apply(Project module) {
        module.getPluginManager().apply(JavaModulePlugin.class);
        CondaTools jdk = CondaTools.windowsJdk(module);
        // It is a resource, as in a jar, so that unpacking it is tested too.
        TaskProvider<Sync> library = module.getTasks().register("stageWindowsLibrary", Sync.class, task -> {
            task.into(Folders.inBuild(module, "resources/windows"));
            task.from(
                    Artifact.library(PLATFORM).neededBy(module),
                    copy -> copy.into("io/nd4rs/internal/jni/" + PLATFORM));
        });
        FileCollection classpath = JunitConsole.classpath(module).plus(module.files(library));
        FileCollection tests =
                JavaModulePlugin.sources(module, "test").getOutput().getClassesDirs();
        File log = Folders.inBuild(module, "windows-tests.log");
        String chosen = module.getProviders().gradleProperty("windowsTests").getOrElse(".*Test");
        module.getTasks().register("testOnWindows", Exec.class, task -> {
            task.dependsOn(jdk.install(), classpath);
            Wine.prepare(task, Artifact.WINE_LIBRARIES.neededBy(module));
            task.commandLine(Wine.PROGRAM, new File(jdk.prefix(), CondaTools.WINDOWS_JAVA), "-ea");
            // So that the examples find the models that the host has fetched.
            task.args("-Duser.home=" + Wine.path(new File(System.getProperty("user.home"))));
            task.args("-Dmanual=" + Wine.path(module.getRootDir()));
            task.getArgumentProviders().add(() -> {
                List<String> arguments = new ArrayList<>(List.of("-cp", Wine.paths(classpath)));
                arguments.addAll(JunitConsole.arguments());
                arguments.addAll(List.of("--scan-class-path", Wine.paths(tests), "--include-classname", chosen));
                arguments.addAll(List.of("--redirect-stdout", Wine.path(log), "--redirect-stderr", Wine.path(log)));
                return arguments;
            });
        });
        LifecyclePlugin.include(module, "checkAll", "testOnWindows");
    }
}
