package io.nd4rs.internal.array;

import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.exec.Profiling;
import io.nd4rs.internal.exec.ShortCall;
import io.nd4rs.internal.jni.Native;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BaseScalarOp;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarAdd;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarDivision;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarMultiplication;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarReverseDivision;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarReverseSubtraction;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarSubtraction;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;

/**
 * The six operators of an array, each with its op for two arrays, for a scalar and for a row or column. They run
 * without op objects, whose constructors cost many times what a small kernel does, unless the profiler wants to see
 * those.
 */
public enum Arithmetic {
    ADD("addi", 'a', "add", 0),
    SUBTRACT("subi", 's', "subtract", 1),
    MULTIPLY("muli", 'm', "multiply", 2),
    DIVIDE("divi", 'd', "divide", 3),
    REVERSE_DIVIDE("rdivi", 't', "reversedivide", 4),
    REVERSE_SUBTRACT("rsubi", 'h', "reversesubtract", 5);

    private static final Arithmetic[] ALL = values();

    private final String method;
    private final char letter;
    private final int pairwiseOp;
    private final int scalarOp;
    private final int broadcastOp;

    /** The scalar and the broadcast family give these six the same numbers. */
    Arithmetic(String method, char letter, String customName, int opNum) {
        this.method = method;
        this.letter = letter;
        pairwiseOp = OpTable.named(customName);
        scalarOp = OpTable.legacy(Native.FAMILY_SCALAR, opNum);
        broadcastOp = OpTable.legacy(Native.FAMILY_BROADCAST, opNum);
    }

    /** Returns whether a result of the two needs neither broadcasting nor promotion. */
    static boolean areAlike(RustNDArray x, INDArray y) {
        return haveOneShape(x, y) && !x.isCompressed() && y.dataType() == x.dataType();
    }

    private static boolean haveOneShape(RustNDArray x, INDArray y) {
        return y instanceof RustNDArray && x.internedShape().hasSidesOf(((RustNDArray) y).internedShape());
    }

    /** Returns a new array of the type that arithmetic with this scalar gives. */
    static INDArray promotedResult(RustNDArray x, Number scalar) {
        return Nd4j.createUninitialized(Shape.pickPairwiseDataType(x.elementType(), scalar), x.shape(), x.ordering());
    }

    INDArray pairwise(RustNDArray x, INDArray y, INDArray result) {
        x.validateNumericalArray(method, false);
        if (!haveOneShape(x, y) || !haveOneShape(x, result)) {
            Shape.assertBroadcastable(method, x, y, result);
        }
        return ShortCall.run(pairwiseOp, x, y, result);
    }

    /** Never the base class's way, which turns NaN into 1e-5 and cuts a fraction short for an integer array. */
    INDArray withScalar(RustNDArray x, Number scalar, INDArray result) {
        x.validateNumericalArray(method, false);
        if (Profiling.wantsOps()) {
            BaseScalarOp op = scalarOpObject(x, result);
            op.setScalar(Nd4j.scalar(scalar));
            return Nd4j.exec(op);
        }
        return ShortCall.withScalar(scalarOp, x, scalar, result);
    }

    /** Returns an op object for the profiler to see, whose scalar is still to be set. */
    private BaseScalarOp scalarOpObject(INDArray x, INDArray result) {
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

    /** Applies an operator to each row in place, or returns false to leave that to the base class. */
    static boolean tryRowWise(RustNDArray x, INDArray row, char letter) {
        return row.isRowVector() ? tryAlong(1, x, row, letter) : tryWithInteger(x, row, letter);
    }

    /** As {@link #tryRowWise}, for each column. */
    static boolean tryColumnWise(RustNDArray x, INDArray column, char letter) {
        boolean isColumn = column.isColumnVector() || column.rank() == 1;
        return (isColumn && tryAlong(0, x, column, letter)) || tryWithInteger(x, column, letter);
    }

    /** Takes a matrix, and a vector of its type that spans {@code axis}. */
    private static boolean tryAlong(int axis, RustNDArray x, INDArray vector, char letter) {
        Arithmetic operator = withLetter(letter);
        boolean applies = operator != null
                && x.rank() == 2
                && vector.length() == x.size(axis)
                && vector.dataType() == x.dataType()
                && !Profiling.wantsOps();
        if (applies) {
            ShortCall.withInt(operator.broadcastOp, x, vector, x, axis);
        }
        return applies;
    }

    /** Takes integers, and a vector of one integer, which the base class would pass through a double. */
    private static boolean tryWithInteger(RustNDArray x, INDArray vector, char letter) {
        if (!vector.isScalar() || !vector.dataType().isIntType() || !x.hasIntegers()) {
            return false;
        }
        Arithmetic operator = withLetter(letter);
        if (operator == null) {
            x.assign(vector.getNumber(0L));
        } else {
            operator.withScalar(x, vector.getNumber(0L), x);
        }
        return true;
    }

    /** Returns the operator that BaseNDArray's row and column methods mean by a letter, or null for assignment. */
    private static Arithmetic withLetter(char letter) {
        for (Arithmetic operator : ALL) {
            if (operator.letter == letter) {
                return operator;
            }
        }
        return null;
    }
}
