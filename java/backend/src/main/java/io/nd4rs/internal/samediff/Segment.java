package io.nd4rs.internal.samediff;

import io.nd4rs.internal.exec.GraphCall;
import io.nd4rs.internal.jni.Native;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.nd4j.autodiff.samediff.VariableType;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Ops that Rust runs in one call. It writes the records of rust/graph/src/program, which are also the key to their program. */
final class Segment {
    private long[] words = new long[64];
    private int length;
    private int valueCount;

    private final List<INDArray> inputs = new ArrayList<>();
    private final List<Value> results = new ArrayList<>();

    private void write(long word) {
        if (length == words.length) {
            words = Arrays.copyOf(words, 2 * length);
        }
        words[length++] = word;
    }

    private void define(Value value) {
        value.segment = this;
        value.number = valueCount++;
    }

    void add(GraphCall call, Schedule.Step step) {
        int[] numbers = new int[call.inputCount()];
        for (int i = 0; i < numbers.length; i++) {
            int source = call.source(i);
            numbers[i] = numberOf(source < 0 ? given(call.added(i)) : step.inputs[source]);
        }
        write(Native.RECORD_OP);
        write(call.op());
        write(numbers.length);
        for (int number : numbers) {
            write(number);
        }
        call.writeLists(this::write);
        for (int i = 0; i < step.results.length; i++) {
            step.results[i].type = call.resultType(i);
            define(step.results[i]);
            results.add(step.results[i]);
        }
    }

    private static Value given(INDArray array) {
        return new Value(VariableType.PLACEHOLDER, array.dataType(), array);
    }

    private int numberOf(Value value) {
        if (value.segment != this) {
            addInput(value);
            define(value);
        }
        return value.number;
    }

    /** The passes recognise formulas by their numbers, and products by their weights' shapes. So those are part of the key. */
    private void addInput(Value value) {
        INDArray array = value.array;
        boolean isReal = (value.type == DataType.FLOAT || value.type == DataType.DOUBLE) && !array.isEmpty();
        boolean isNumber = isReal && value.kind == VariableType.CONSTANT && array.rank() == 0;
        boolean isWeights = isReal && (value.kind == VariableType.CONSTANT || value.kind == VariableType.VARIABLE);
        write(isNumber ? Native.RECORD_NUMBER : isWeights ? Native.RECORD_WEIGHTS : Native.RECORD_INPUT);
        write(value.type.toInt());
        if (isNumber) {
            write(Double.doubleToRawLongBits(array.getDouble(0L)));
            return;
        }
        inputs.add(array);
        if (isWeights) {
            write(array.rank());
            for (long side : array.shape()) {
                write(side);
            }
        }
    }

    /** Gives arrays to the results that the op at this place, or anything later, reads. */
    void run(Engine engine, int next) {
        results.removeIf(result -> result.lastReader < next);
        if (results.isEmpty()) {
            return;
        }
        for (Value result : results) {
            write(Native.RECORD_OUTPUT);
            write(result.number);
        }
        List<INDArray> arrays = engine.programOf(Arrays.copyOf(words, length)).run(inputs, engine);
        for (int i = 0; i < arrays.size(); i++) {
            results.get(i).array = arrays.get(i);
        }
    }
}
