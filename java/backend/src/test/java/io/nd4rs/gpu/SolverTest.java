package io.nd4rs.gpu;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.ChildJvm;
import io.nd4rs.Nd4jRust;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** A cuSOLVER that is slow, overflows or lacks a type, which only the simulator can stand for. */
@Tag("simulator")
class SolverTest {
    static final class WorkBesideSyev {
        public static void main(String[] args) {
            INDArray matrix = Nd4j.createFromArray(new double[][] {{2, 1}, {1, 2}});
            Thread solver = new Thread(() -> Nd4j.getBlasWrapper().lapack().syev('V', 'L', matrix, matrix.mean(0)));
            solver.setDaemon(true);
            solver.start();
            // It reads the matrix's largest element within its launch.
            while (solver.isAlive() && Nd4jRust.gpuStatistics().downloads() == 0) {
                Thread.onSpinWait();
            }
            for (int device = 0; device < Nd4jRust.gpuCount(); device++) {
                Nd4j.getAffinityManager().unsafeSetDevice(device);
                assertEquals(3, Nd4j.createFromArray(1f, 2f).addi(1).getFloat(1));
            }
            assertTrue(solver.isAlive(), "The ops waited for syev");
        }
    }

    @Test
    void aLongFactorisationHoldsUpNoOtherThread() throws Exception {
        ChildJvm.run(Map.of("ND4RS_SIMULATED_SYEVD_MILLIS", "60000"), WorkBesideSyev.class, "-Dnd4rs.device=cuda");
    }

    private static INDArray matrix(float scale) {
        return Nd4j.createFromArray(new float[][] {{2, 1}, {1, 2}}).muli(scale);
    }

    private static float[] eigenvalues(INDArray matrix) {
        INDArray values = Nd4j.create(matrix.dataType(), 2);
        Nd4j.getBlasWrapper().lapack().syev('V', 'L', matrix, values);
        return values.toFloatVector();
    }

    static final class InFloat {
        public static void main(String[] args) {
            assertArrayEquals(new float[] {1, 3}, eigenvalues(matrix(1)), 1e-6f);
            INDArray values = Nd4j.create(2);
            Nd4j.getBlasWrapper().lapack().gesvd(matrix(1), values, null, null);
            assertArrayEquals(new float[] {3, 1}, values.toFloatVector(), 1e-6f);
            INDArray r = Nd4j.create(2, 2);
            Nd4j.getBlasWrapper().lapack().geqrf(matrix(1), r);
            assertEquals(Math.sqrt(5), Math.abs(r.getDouble(0, 0)), 1e-6);
            assertEquals(Map.of(), Nd4jRust.gpuStatistics().cpuFallbacks());
            assertThrows(IllegalStateException.class, () -> eigenvalues(matrix(1e30f)), "Its squares need DOUBLE");
        }
    }

    @Test
    void floatsAreFactorisedInFloatUnlessTheyAreExtreme() throws Exception {
        ChildJvm.run(Map.of("ND4RS_SIMULATED_NO_DOUBLE", "1"), InFloat.class, "-Dnd4rs.device=cuda");
        assertArrayEquals(new float[] {1e30f, 3e30f}, eigenvalues(matrix(1e30f)), 1e24f);
    }

    static final class Overflow {
        public static void main(String[] args) {
            assertArrayEquals(new float[] {1, 3}, eigenvalues(matrix(1)), 1e-6f);
            assertEquals(Map.of("syev", 1L), Nd4jRust.gpuStatistics().cpuFallbacks());
        }
    }

    @Test
    void aWorkspaceTooLargeToCountLeavesTheWorkToTheCpu() throws Exception {
        ChildJvm.run(Map.of("ND4RS_SIMULATED_SYEVD_OVERFLOW", "1"), Overflow.class, "-Dnd4rs.device=cuda");
    }
}
