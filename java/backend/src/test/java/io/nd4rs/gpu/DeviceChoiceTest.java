package io.nd4rs.gpu;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.nd4rs.ChildJvm;
import io.nd4rs.Nd4jRust;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Machines that lack something, which only the simulator can stand for. */
@Tag("simulator")
class DeviceChoiceTest {
    private static final String CUDA = "-Dnd4rs.device=cuda";

    @TempDir
    Path libraries;

    static final class Banner {
        public static void main(String[] args) {
            try {
                System.out.println(Nd4j.ones(3).addi(1).sumNumber() + " from " + Nd4jRust.banner());
            } catch (LinkageError e) {
                System.out.println(e);
            }
        }
    }

    private static void assertPrints(String expected, Map<String, String> environment, String... flags)
            throws Exception {
        String output = ChildJvm.run(environment, Banner.class, flags);
        assertTrue(output.contains(expected), output);
    }

    /** Returns a library path with the simulator under just these names. */
    private String only(String... names) throws IOException {
        for (String name : names) {
            Files.createSymbolicLink(libraries.resolve(name), Path.of(System.getenv("LD_LIBRARY_PATH"), "libcuda.so"));
        }
        return libraries.toString();
    }

    @Test
    void thePropertyBeatsTheVariableAndTheDefaultIsTheCpu() throws Exception {
        assertPrints(" on the CPU", Map.of());
        assertPrints(" on Simulated GPU", Map.of("ND4RS_DEVICE", "auto"));
        assertPrints(" on the CPU", Map.of("ND4RS_DEVICE", "cuda"), "-Dnd4rs.device=cpu");
    }

    @Test
    void whatIsMissingIsNamed() throws Exception {
        assertPrints(
                "nd4rs.device is cuda, but the NVIDIA driver is for CUDA 11.8",
                Map.of("ND4RS_SIMULATED_DRIVER", "11080"),
                CUDA);
        Map<String, String> noCard = Map.of("ND4RS_SIMULATED_GPUS", "0");
        assertPrints("cuInit failed with CUDA_ERROR_NO_DEVICE", noCard, CUDA);
        assertPrints("Using the CPU, because cuInit failed", noCard, "-Dnd4rs.device=auto");
    }

    @Test
    void theLibrariesOfCuda13AreFoundIfTheDriverCanRunThem() throws Exception {
        String path = only("libcuda.so.1", "libcublas.so.13", "libcusolver.so.12");
        assertPrints("6.0 from", Map.of("LD_LIBRARY_PATH", path, "ND4RS_SIMULATED_DRIVER", "13000"), CUDA);
    }

    @Test
    void aCardThatCuda13HasLeftBehindGetsTheLibrariesOfCuda12() throws Exception {
        String path = only("libcuda.so.1", "libcublas.so.12", "libcusolver.so.11");
        // These load, and lack the functions.
        for (String name : List.of("libcublas.so.13", "libcusolver.so.12")) {
            Files.createSymbolicLink(
                    libraries.resolve(name), Path.of(System.getProperty("java.home"), "lib/libjli.so"));
        }
        Map<String, String> environment =
                new HashMap<>(Map.of("LD_LIBRARY_PATH", path, "ND4RS_SIMULATED_DRIVER", "13000"));
        assertPrints("lacks a function", environment, CUDA);
        environment.put("ND4RS_SIMULATED_GENERATION", "7");
        assertPrints("6.0 from", environment, CUDA);
    }

    @Test
    void theLoadersOwnMessageIsPassedOn() throws Exception {
        assumeFalse(Files.exists(Path.of("/usr/local/cuda")), "This machine has the real ones");
        Files.writeString(libraries.resolve("libcusolver.so.11"), "cut short");
        assertPrints("file too short", Map.of("LD_LIBRARY_PATH", only("libcuda.so.1", "libcublas.so.12")), CUDA);
    }

    @Test
    void aLibraryThatIsMissingIsNamed() throws Exception {
        assumeFalse(Files.exists(Path.of("/usr/local/cuda")), "This machine has the real ones");
        assertPrints(
                "cannot load libcusolver.so.11",
                Map.of("LD_LIBRARY_PATH", only("libcuda.so.1", "libcublas.so.12")),
                CUDA);
    }

    @Test
    void aDriverThatIsMissingIsNamed() throws Exception {
        assumeFalse(Files.exists(Path.of("/proc/driver/nvidia")), "This machine has a real one");
        assertPrints(
                "UnsatisfiedLinkError: nd4rs.device is cuda, but the NVIDIA driver (libcuda",
                Map.of("LD_LIBRARY_PATH", only()),
                CUDA);
    }

    @Test
    void theDriverIsPreferredToTheToolkitsStub() throws Exception {
        Path noDriver = Path.of(System.getProperty("java.home"), "lib", "libjsig.so");
        Files.createSymbolicLink(libraries.resolve("libcuda.so"), noDriver.toRealPath());
        String path = only("libcuda.so.1", "libcublas.so.12", "libcusolver.so.11");
        assertPrints("6.0 from", Map.of("LD_LIBRARY_PATH", path), CUDA);
    }

    static final class Fault {
        public static void main(String[] args) {
            Nd4j.ones(3).addi(1);
            System.out.println(assertThrows(IllegalStateException.class, Nd4jRust::synchronize));
        }
    }

    @Test
    void aFaultThatEndsTheContextSaysToRestart() throws Exception {
        String output = ChildJvm.run(Map.of("ND4RS_SIMULATED_FAULT", "1"), Fault.class, CUDA);
        assertTrue(output.contains("CUDA_ERROR_ILLEGAL_ADDRESS") && output.contains("restart the JVM"), output);
    }

    static final class FillUp {
        private static final int LENGTH = 1 << 18;

        public static void main(String[] args) {
            // Arrays that are dropped or closed, in sizes that the cache cannot reuse, take several times the capacity.
            for (int round = 0; round < 24; round++) {
                INDArray array = Nd4j.zeros(DataType.FLOAT, LENGTH + 40_000 * (round % 6))
                        .addi(round);
                assertEquals(round, array.getFloat(0));
                if (round % 2 == 0) {
                    array.close();
                }
            }
            List<INDArray> kept = new ArrayList<>();
            OutOfMemoryError full = assertThrows(OutOfMemoryError.class, () -> {
                while (kept.size() < 100) {
                    kept.add(Nd4j.zeros(DataType.FLOAT, LENGTH).addi(1));
                }
            });
            assertEquals(1, kept.get(0).getFloat(5));
            kept.clear();
            System.out.println(full.getMessage() + ", then "
                    + Nd4j.ones(DataType.FLOAT, LENGTH).sumNumber());
        }
    }

    @Test
    void aFullGpuIsTrimmedAndCollectedBeforeACatchableError() throws Exception {
        String output = ChildJvm.run(Map.of("ND4RS_SIMULATED_BYTES", Integer.toString(6 << 20)), FillUp.class, CUDA);
        assertTrue(output.contains("GPU 0 has no room for 1048576 bytes") && output.contains("then 262144"), output);
    }
}
