package io.nd4rs.gradle.checks;

import io.nd4rs.gradle.common.Folders;
import io.nd4rs.gradle.common.LifecyclePlugin;
import io.nd4rs.gradle.common.Text;
import io.nd4rs.gradle.jvm.JavaModulePlugin;
import java.io.File;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.gradle.api.GradleException;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.tasks.JavaExec;
import org.gradle.api.tasks.testing.Test;

/** The backend's part of `soak`: the JNI checker, and the tests of memory, threads and growth. */
public final class BackendSoakPlugin implements Plugin<Project> {
    private static final Pattern WARNING = Pattern.compile("WARNING|Warning|FATAL");

    @Override
    public void apply(Project backend) {
        backend.getPluginManager().apply(JavaModulePlugin.class);
        registerJniChecks(backend);
        backend.getTasks().register("soakTest", Test.class, test -> {
            test.useJUnitPlatform(options -> options.includeTags("soak"));
            test.getTestLogging().setShowStandardStreams(true);
        });
        LifecyclePlugin.include(backend, "soak", "testWithJniChecks", "soakTest");

        for (String program : List.of("Growth", "CollectionCost")) {
            backend.getTasks().register("measure" + program, JavaExec.class, task -> {
                task.getMainClass().set("io.nd4rs.soak." + program);
                task.classpath(JavaModulePlugin.sources(backend, "test").getRuntimeClasspath());
                task.setMaxHeapSize("512m");
            });
            LifecyclePlugin.include(backend, "soak", "measure" + program);
        }
    }

    private static void registerJniChecks(Project backend) {
        // The checker's warnings go to the JVM's own output, which a test worker does not keep.
        File log = Folders.inBuild(backend, "jni-checks.log");
        backend.getTasks().register("testWithJniChecks", Test.class, test -> {
            JavaModulePlugin.runOrdinaryTests(test);
            test.jvmArgs("-Xcheck:jni", "-XX:+UnlockDiagnosticVMOptions", "-XX:-DisplayVMOutput");
            test.jvmArgs("-XX:+LogVMOutput", "-XX:LogFile=" + log);
            test.doLast(unused -> requireNoWarnings(Text.read(log)));
        });
    }

    private static void requireNoWarnings(String log) {
        // A report is a line and its stack. nd4j-api loads JNA, which earns some of its own as it loads.
        List<String> warnings = Stream.of(log.split("\n(?!\t)", -1))
                .filter(WARNING.asPredicate())
                .filter(report -> !report.contains("com.sun.jna.Native.loadNativeDispatchLibrary"))
                .toList();
        if (!warnings.isEmpty()) {
            throw new GradleException("The JNI checker reports:\n" + String.join("\n", warnings));
        }
    }
}
