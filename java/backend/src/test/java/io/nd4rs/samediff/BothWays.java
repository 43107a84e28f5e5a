package io.nd4rs.samediff;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.nd4rs.internal.samediff.Engine;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.nd4j.autodiff.listeners.At;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.config.SDValue;
import org.nd4j.autodiff.samediff.internal.InferenceSession;
import org.nd4j.autodiff.samediff.internal.memory.ArrayCacheMemoryMgr;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Compares the engine with SameDiff's own session. */
final class BothWays {
    private BothWays() {}

    /** Checks that the engine answers so many of the calls that are made. */
    static <T> T withEngineRuns(int count, Supplier<T> calls) {
        long before = Engine.runs();
        T result = calls.get();
        assertEquals(count, Engine.runs() - before, "runs of the engine");
        return result;
    }

    /** It reuses no array here, since it may release one that an identity shares while that is still to be read. */
    static Map<String, SDValue> bySession(SameDiff graph, Map<String, INDArray> inputs, String... outputs) {
        InferenceSession session = new InferenceSession(graph);
        session.setMmgr(new ArrayCacheMemoryMgr() {
            @Override
            public void release(INDArray array) {}
        });
        return session.output(List.of(outputs), inputs, Map.of(), null, List.of(), List.of(), At.defaultAt())
                .getValueOutputs();
    }

    /** Returns the engine's results. */
    static Map<String, INDArray> assertAgree(SameDiff graph, Map<String, INDArray> inputs, String... outputs) {
        Map<String, INDArray> actual = withEngineRuns(1, () -> graph.output(inputs, outputs));
        Map<String, SDValue> expected = bySession(graph, inputs, outputs);
        assertEquals(expected.keySet(), actual.keySet());
        expected.forEach((name, value) -> assertClose(value.getTensorValue(), actual.get(name), name));
        return actual;
    }

    /** Floats may differ by rounding, as a share of the largest. */
    static void assertClose(INDArray expected, INDArray actual, String name) {
        assertEquals(expected.dataType(), actual.dataType(), name);
        assertArrayEquals(expected.shape(), actual.shape(), name);
        assertEquals(expected.isEmpty(), actual.isEmpty(), name);
        double[] values = valuesOf(expected);
        double largest = Arrays.stream(values)
                .filter(Double::isFinite)
                .map(Math::abs)
                .max()
                .orElse(0);
        double share =
                expected.dataType() == DataType.FLOAT ? 2e-5 : expected.dataType() == DataType.DOUBLE ? 1e-12 : 0;
        assertArrayEquals(values, valuesOf(actual), share * Math.max(largest, 1), name);
    }

    static double[] valuesOf(INDArray array) {
        return array.isEmpty()
                ? new double[0]
                : array.castTo(DataType.DOUBLE).dup('c').data().asDouble();
    }
}
