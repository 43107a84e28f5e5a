package io.nd4rs.internal.array;

import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.jni.Native;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BaseScalarOp;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarAdd;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarDivision;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarMultiplication;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarReverseDivision;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarReverseSubtraction;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarSubtraction;

/** The six operators of an array, each with its op for two arrays, for a scalar and for a row or column. */
enum Arithmetic {
    ADD("addi", 'a', "add", 0),
    SUBTRACT("subi", 's', "subtract", 1),
    MULTIPLY("muli", 'm', "multiply", 2),
    DIVIDE("divi", 'd', "divide", 3),
    REVERSE_DIVIDE("rdivi", 't', "reversedivide", 4),
    REVERSE_SUBTRACT("rsubi", 'h', "reversesubtract", 5);

    private static final Arithmetic[] ALL = values();

    final String method;
    final int pairwise;
    final int withScalar;
    final int alongAxis;
    private final char letter;

    /** The scalar and the broadcast family give these six the same numbers. */
    Arithmetic(String method, char letter, String customName, int number) {
        this.method = method;
        this.letter = letter;
        pairwise = OpTable.named(customName);
        withScalar = OpTable.legacy(Native.FAMILY_SCALAR, number);
        alongAxis = OpTable.legacy(Native.FAMILY_BROADCAST, number);
    }

    /** Returns the operator that BaseNDArray's row and column methods mean by a letter, or null for assignment. */
    static Arithmetic withLetter(char letter) {
        for (Arithmetic operator : ALL) {
            if (operator.letter == letter) {
                return operator;
            }
        }
        return null;
    }

    /** Returns an op object for the profiler to see, whose scalar is still to be set. */
    BaseScalarOp scalarOp(INDArray x, INDArray result) {
        switch (this) {
            case ADD:
                return new ScalarAdd(x, null, result, 0);
            case SUBTRACT:
                return new ScalarSubtraction(x, null, result, 0);
            case MULTIPLY:
                return new ScalarMultiplication(x, null, result, 0);
            case DIVIDE:
                return new ScalarDivision(x, null, result, 0);
            case REVERSE_DIVIDE:
                return new ScalarReverseDivision(x, null, result, 0);
            default:
                return new ScalarReverseSubtraction(x, null, result, 0);
        }
    }
}
