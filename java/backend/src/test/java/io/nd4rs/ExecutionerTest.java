package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.nd4rs.internal.runtime.RustNativeOps;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.impl.transforms.custom.SoftMax;
import org.nd4j.linalg.api.ops.impl.transforms.strict.Exp;
import org.nd4j.linalg.exception.ND4JOpProfilerException;
import org.nd4j.linalg.factory.NDArrayFactory;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.profiler.ProfilerConfig;
import org.nd4j.shade.guava.reflect.Reflection;

class ExecutionerTest {
    @AfterEach
    void stopProfiling() {
        Nd4j.getExecutioner().setProfilingConfig(ProfilerConfig.builder().build());
    }

    @Test
    void theProfilerSeesWhatTheArraysOwnMethodsDo() {
        INDArray nan = Nd4j.zeros(2, 2).divi(0);
        Nd4j.getExecutioner()
                .setProfilingConfig(ProfilerConfig.builder().checkForNAN(true).build());
        INDArray ones = Nd4j.ones(2, 2);
        List<Executable> calls = List.of(
                () -> ones.add(nan),
                () -> nan.mul(2),
                () -> ones.mmul(nan),
                nan::dup,
                () -> nan.sum(0),
                () -> nan.addiRowVector(Nd4j.ones(2)));
        calls.forEach(call -> assertThrows(ND4JOpProfilerException.class, call));
        assertArrayEquals(
                new double[] {0.5, 1.5}, Nd4j.createFromArray(1, 3).mul(0.5).toDoubleVector());
    }

    @Test
    @SuppressWarnings("try") // OpContext.close declares Exception.
    void aContextSuppliesArraysAndArgumentsAndKeepsThoseThroughAPurge() throws Exception {
        try (OpContext context = Nd4j.getExecutioner().buildContext()) {
            context.setIArguments(0);
            context.purge();
            context.setInputArrays(Nd4j.zeros(4, 2));
            assertEquals(Nd4j.valueArrayOf(4, 2, 0.25), Nd4j.exec(new SoftMax(), context)[0]);
            context.setOutputArray(0, Nd4j.zeros(4, 2));
            assertEquals(Nd4j.ones(4, 2), Nd4j.exec(new Exp(), context));
        }
    }

    @Test
    void nativeOpsRunsAnOpByItsHashOnAContextsPointer() {
        OpContext context = Nd4j.getExecutioner().buildContext();
        INDArray output = Nd4j.zeros(2, 4);
        context.setInputArrays(Nd4j.ones(2, 4));
        context.setOutputArrays(output);
        RustNativeOps ops = new RustNativeOps();
        long hash = new SoftMax().opHash();
        assertEquals(0, ops.execCustomOp2(null, hash, context.contextPointer()));
        assertEquals(Nd4j.valueArrayOf(2, 4, 0.25), output);
        assertThrows(IllegalArgumentException.class, () -> ops.execCustomOp2(null, hash + 1, context.contextPointer()));
        assertThrows(
                IllegalArgumentException.class,
                () -> ops.execCustomOp2(null, hash, output.data().addressPointer()));
    }

    @Test
    void anInPlaceCallWritesItsInput() {
        INDArray values = Nd4j.zeros(2, 4);
        Nd4j.exec(DynamicCustomOp.builder("softmax")
                .addInputs(values)
                .callInplace(true)
                .build());
        assertEquals(Nd4j.valueArrayOf(2, 4, 0.25), values);
    }

    @Test
    void theFrameGrowsForThousandsOfOperands() {
        INDArray[] parts = IntStream.range(0, 5000)
                .mapToObj(i -> Nd4j.createFromArray(new float[] {i}))
                .toArray(INDArray[]::new);
        assertEquals(Nd4j.arange(5000), Nd4j.concat(0, parts));
    }

    @Test
    void threadsComputeSideBySide() {
        IntStream.range(1, 9)
                .mapToObj(factor -> CompletableFuture.runAsync(
                        () -> {
                            INDArray large = Nd4j.ones(400, 400);
                            for (int i = 0; i < 300; i++) {
                                assertEquals(
                                        21.0 * factor,
                                        Nd4j.ones(3, 7).mul(factor).sumNumber());
                                assertEquals(
                                        160_000.0 * factor, large.mul(factor).sumNumber());
                            }
                        },
                        task -> new Thread(task).start()))
                .collect(Collectors.toList())
                .forEach(CompletableFuture::join);
    }

    @Test
    void opsMakeTheirOutputsUnderAFactoryOfTheProgramsOwn() {
        NDArrayFactory ours = Nd4j.factory();
        Nd4j.setFactory(Reflection.newProxy(NDArrayFactory.class, (proxy, method, args) -> method.invoke(ours, args)));
        try {
            INDArray[] sum = Nd4j.exec(DynamicCustomOp.builder("add")
                    .addInputs(Nd4j.createFromArray(1, 2), Nd4j.createFromArray(3, 4))
                    .build());
            assertEquals(Nd4j.createFromArray(4, 6), sum[0]);
        } finally {
            Nd4j.setFactory(ours);
        }
    }
}
