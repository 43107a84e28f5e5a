package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Map;
import org.bytedeco.javacpp.FloatPointer;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.util.CrashReportingUtil;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.NativeOps;
import org.nd4j.nativeblas.NativeOpsHolder;

class StartUpTest {
    @Test
    void nd4jPicksThisBackend() {
        assertInstanceOf(RustBackend.class, Nd4j.getBackend());
        assertTrue(
                Nd4jRust.banner().matches("nd4j-rust \\d+\\.\\d+\\S* on the CPU, \\S+, \\d+ threads?"),
                Nd4jRust.banner());
    }

    @Test
    void dl4jsDirectCallsWorkAndLeaveTheThreadsAlone() {
        int threads = Nd4j.getEnvironment().maxThreads();
        NativeOps nativeOps = NativeOpsHolder.getInstance().getDeviceNativeOps();
        assertEquals(threads, nativeOps.ompGetMaxThreads());
        assertEquals(0, nativeOps.getAvailableDevices());
        INDArray array = Nd4j.createFromArray(7f);
        assertEquals(
                7f, new FloatPointer(nativeOps.pointerForAddress(array.data().address())).get());
        assertEquals(7f, array.getFloat(0));
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .list(new OutputLayer.Builder()
                        .nIn(2)
                        .nOut(2)
                        .activation(Activation.SOFTMAX)
                        .build())
                .build());
        network.init();
        String report = CrashReportingUtil.generateMemoryStatus(network, 1, InputType.feedForward(2));
        assertTrue(report.contains("nd4j-rust"), report);
    }

    @Test
    void rustsLogReachesSlf4jAndTheThreadsPropertyHolds() throws Exception {
        String output = ChildJvm.run(
                Logging.class, "-Dorg.slf4j.simpleLogger.defaultLogLevel=debug", "-Dnd4rs.threads=1", "-Xcheck:jni");
        assertTrue(output.matches("(?s).*DEBUG io.nd4rs.native - returned [1-9]\\d* pooled bytes.*"), output);
        assertTrue(output.contains(", 1 thread"), output);
        assertFalse(output.contains("WARNING in native method"), output);
    }

    @Test
    void theVariableLowersTheInstructionSet() throws Exception {
        String output = ChildJvm.run(Map.of("ND4RS_SIMD", "baseline"), Logging.class);
        assertTrue(output.contains("the CPU, baseline, "), output);
    }

    static final class Logging {
        public static void main(String[] args) {
            Nd4j.create(new float[100_000]).muli(2).close();
            Nd4j.getMemoryManager().purgeCaches();
        }
    }
}
