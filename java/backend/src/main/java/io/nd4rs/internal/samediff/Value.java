package io.nd4rs.internal.samediff;

import org.nd4j.autodiff.samediff.VariableType;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** What a variable is in one run of the engine. */
final class Value {
    /** The last reader of a value that the caller keeps. */
    static final int CALLER = Integer.MAX_VALUE;

    final VariableType kind;

    /** A legacy op's result need not have the type that its variable declares, so this changes as its op is reached. */
    DataType type;

    /** An op's result has one only if it outlasts its {@link Segment}. */
    INDArray array;

    /** The place in the {@link Schedule} of the last op that reads it. */
    int lastReader = -1;

    /** The last segment that had it, and its number there. */
    Segment segment;

    int number;

    Value(VariableType kind, DataType type, INDArray array) {
        this.kind = kind;
        this.type = type;
        this.array = array;
    }

    boolean isResult() {
        return kind == VariableType.ARRAY;
    }
}
