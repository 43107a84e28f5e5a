package io.nd4rs.gpu;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.ChildJvm;
import io.nd4rs.Nd4jRust;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** What cuSOLVER does with large matrices, which the simulator does with any when it is told to. */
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
}
