package io.nd4rs.gradle.gpu;

import io.nd4rs.gradle.common.Artifact;
import io.nd4rs.gradle.common.Host;
import io.nd4rs.gradle.common.LifecyclePlugin;
import io.nd4rs.gradle.jvm.JavaModulePlugin;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.file.FileCollection;
import org.gradle.api.tasks.testing.Test;

/**
 * Runs a module's tests of the CUDA path: on a simulated device in `check`, and on a card in `gpuCheck`. Tests tagged
 * `gpu` need one, those tagged `simulator` set that up themselves, and those tagged `anyDevice` run on the CPU as well.
 */
public final class GpuTestsPlugin implements Plugin<Project> {
    @Override
    public void apply(Project module) {
        module.getPluginManager().apply(JavaModulePlugin.class);
        module.getTasks().register("testOnGpu", Test.class, test -> {
            runOnCuda(test, "gpu | anyDevice");
            test.getOutputs().upToDateWhen(unused -> false);
        });
        LifecyclePlugin.include(module, "gpuCheck", "testOnGpu");

        FileCollection simulator = Artifact.SIMULATOR.neededBy(module);
        module.getTasks().register("testOnSimulator", Test.class, test -> {
            runOnCuda(test, "(gpu | anyDevice | simulator) & !slow");
            test.getInputs().files(simulator.getAsFileTree().matching(files -> files.include("libcuda.so")));
            test.doFirst(unused -> test.environment(CudaPlugin.simulatedEnvironment(simulator.getSingleFile())));
        });
        if (Host.isLinuxX64()) {
            LifecyclePlugin.include(module, "check", "testOnSimulator");
        }
    }

    private static void runOnCuda(Test test, String tags) {
        test.useJUnitPlatform(options -> options.includeTags(tags));
        test.systemProperty("nd4rs.device", "cuda");
    }
}
