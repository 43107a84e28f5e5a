package io.nd4rs.internal.samediff;

import io.nd4rs.internal.files.FileInput;
import io.nd4rs.internal.files.FileOutput;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.memory.CollectionBudget;
import io.nd4rs.internal.memory.DeviceFullError;
import io.nd4rs.internal.memory.Devices;
import io.nd4rs.internal.memory.Reclaimer;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import org.nd4j.linalg.api.ndarray.INDArray;

/** A segment that Rust has compiled. It holds no weights and knows no inputs' sizes, and any number of threads may run it. */
final class Program {
    private final long handle;

    /** For each matrix that may be laid out in panels, its place among the inputs, and 1 if it is transposed. */
    private final long[] factors;

    Program(long[] records) {
        CollectionBudget.beforeAllocation();
        handle = Native.programCompile(records);
        Reclaimer.watch(this, handle, Native::programRelease);
        factors = Native.programFactors(handle);
        Reference.reachabilityFence(this);
    }

    /** Returns new arrays, outside any workspace. */
    List<INDArray> run(List<INDArray> inputs, Engine engine) {
        try {
            List<INDArray> operands = new ArrayList<>(inputs);
            for (int i = 0; i < factors.length / 2; i++) {
                int factor = i;
                operands.add(engine.panelsOrWeights(
                        inputs.get((int) factors[2 * i]),
                        factors[2 * i + 1] == 1,
                        () -> Native.programWantsPanels(handle, factor)));
            }
            return call(operands, words -> Native.programRun(handle, Devices.current(), words));
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** Lends arrays to a native method that returns a handle to named ones, and takes those. */
    static List<INDArray> call(List<INDArray> operands, ToLongFunction<long[]> method) {
        long[] results = new long[1];
        Runnable call = () -> FileOutput.lend(operands, words -> results[0] = method.applyAsLong(words));
        try {
            call.run();
        } catch (DeviceFullError full) {
            full.retry(call);
        }
        return new ArrayList<>(FileInput.takeNamed(results[0]).values());
    }
}
