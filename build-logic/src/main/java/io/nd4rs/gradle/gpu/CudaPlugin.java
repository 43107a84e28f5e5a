package io.nd4rs.gradle.gpu;

import io.nd4rs.gradle.common.Artifact;
import io.nd4rs.gradle.common.CondaTools;
import io.nd4rs.gradle.common.Folders;
import io.nd4rs.gradle.common.Host;
import io.nd4rs.gradle.common.LifecyclePlugin;
import io.nd4rs.gradle.common.Needs;
import io.nd4rs.gradle.rust.Cargo;
import io.nd4rs.gradle.rust.CopyTestProgram;
import java.io.File;
import java.nio.file.Path;
import java.util.Map;
import org.gradle.api.Action;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.tasks.Exec;
import org.gradle.api.tasks.TaskProvider;

/** The kernels' PTX, the simulator, and the Rust tests that compare each kernel with its CUDA twin. */
public final class CudaPlugin implements Plugin<Project> {
    /** The test program that holds the twin tests. */
    private static final String TWIN_TESTS_TARGET = "nd4rs_dispatch";

    @Override
    public void apply(Project root) {
        root.getPluginManager().apply(LifecyclePlugin.class);
        // ptxas, and the headers that the simulator is compiled against.
        CondaTools toolkit = CondaTools.of(
                root,
                "cuda-headers-12.9",
                "--no-deps",
                "cuda-nvcc-tools=12.9",
                "cuda-cudart-dev_linux-64=12.9",
                "cuda-crt-dev_linux-64=12.9",
                "cuda-cccl_linux-64=12.9",
                "libcublas-dev=12.9",
                "libcusolver-dev=11.7",
                "libcusparse-dev=12.5");
        File simulator = Folders.inBuild(root, "simulator");
        registerPtx(root, toolkit);
        registerSimulator(root, toolkit, simulator);
        registerTwinTests(root, simulator);

        LifecyclePlugin.include(root, "gpuCheck", "twinTestOnGpu");
        if (Host.isLinuxX64()) {
            LifecyclePlugin.include(root, "check", "checkPtx", "assemblePtx", "twinTestOnSimulator");
        }
    }

    /** The variables that give a process the simulated devices in this folder. */
    static Map<String, Object> simulatedEnvironment(File simulator) {
        return Map.of("LD_LIBRARY_PATH", simulator, "ND4RS_SIMULATED_GPUS", "2", "OPENBLAS_NUM_THREADS", "1");
    }

    static File twinTests(Project root) {
        return Folders.inBuild(root, "twin-tests");
    }

    private static void registerPtx(Project root, CondaTools toolkit) {
        CondaTools nvrtc = CondaTools.of(root, "nvrtc-12.0", "cuda-nvrtc=12.0");
        Cargo.task(root, "generateKernels", "Rewrites the formulas' CUDA twins and the PTX.", "run")
                .configure(task -> runPtxTool(task, nvrtc, "write"));
        Cargo.task(root, "checkPtx", "Fails unless the checked-in twins and PTX are those of the sources.", "run")
                .configure(task -> runPtxTool(task, nvrtc, "check"));
        root.getTasks().register("assemblePtx", Exec.class, task -> {
            task.setDescription("Assembles the PTX for an H100, as a driver would.");
            task.dependsOn(toolkit.install());
            String script =
                    """
                    for ptx in kernels/ptx/*.ptx; do
                        "$0" --gpu-name sm_90 --warning-as-error --output-file /dev/null "$ptx"
                    done""";
            task.commandLine("sh", "-ec", script, toolkit.program("ptxas"));
        });
    }

    private static void runPtxTool(Exec task, CondaTools nvrtc, String mode) {
        task.dependsOn(nvrtc.install());
        task.args("--quiet", "--locked", "-p", "nd4rs-ptx", "--");
        task.args(mode, task.getProject().getRootDir(), new File(nvrtc.prefix(), "lib/libnvrtc.so.12"));
    }

    private static void registerSimulator(Project root, CondaTools toolkit, File simulator) {
        CondaTools openblas = CondaTools.of(root, "openblas-0.3.30", "libopenblas=0.3.30");
        CondaTools cudnn = CondaTools.of(root, "cudnn-headers-9.10", "--no-deps", "libcudnn-dev=9.10.2");
        TaskProvider<Exec> build = root.getTasks().register("buildSimulator", Exec.class, task -> {
            task.setDescription("Compiles the kernels for the host, behind stand-ins for NVIDIA's libraries.");
            task.dependsOn(toolkit.install(), cudnn.install(), openblas.install());
            Needs.program(task, "make");
            task.doFirst(unused -> simulator.mkdirs());
            task.commandLine("make", "--silent", "--jobs", Runtime.getRuntime().availableProcessors());
            // A target's name cannot have a space, as the checkout's path may.
            Path sources = root.file("kernels/simulator").toPath();
            task.args("--directory", sources, "OUT=" + sources.relativize(simulator.toPath()));
            task.args("CUDA=" + toolkit.prefix() + "/targets/x86_64-linux/include");
            task.args("CUDNN=" + cudnn.prefix() + "/include");
            task.args("OPENBLAS=" + openblas.prefix() + "/lib");
        });
        Artifact.SIMULATOR.offer(root, simulator, build);
    }

    private static void registerTwinTests(Project root, File simulator) {
        root.getTasks().register("cargoTwinTests", CopyTestProgram.class, task -> {
            task.getTarget().set(TWIN_TESTS_TARGET);
            task.getProgram().set(twinTests(root));
        });
        Action<Exec> runTwinTests = task -> {
            task.dependsOn("cargoTwinTests");
            task.commandLine(twinTests(root), "--ignored", "--quiet");
        };
        root.getTasks().register("twinTestOnGpu", Exec.class, runTwinTests);
        root.getTasks()
                .register("twinTestOnSimulator", Exec.class, runTwinTests)
                .configure(task -> {
                    task.dependsOn("buildSimulator");
                    task.environment(simulatedEnvironment(simulator));
                    task.environment("ND4RS_EXACT_GPU_MEMORY", "1");
                });
    }
}
