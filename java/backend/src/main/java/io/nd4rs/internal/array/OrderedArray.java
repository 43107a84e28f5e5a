package io.nd4rs.internal.array;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.shape.InternedShape;
import java.math.BigInteger;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** The layer of {@link RustNDArray} for running sums and percentiles, which the base class computes in Java. */
@SuppressWarnings("overrides") // See ShapedArray.
abstract class OrderedArray extends PickingArray {
    private static final long serialVersionUID = 1;

    private static final int CUMSUM = OpTable.named("cumsum");
    private static final int QUANTILE = OpTable.named("quantile");

    OrderedArray(DataBuffer buffer, InternedShape shape) {
        super(buffer, shape);
    }

    /** As in ND4J, a row or a column sums along its length whatever the dimension. */
    private INDArray runningSums(int dimension, INDArray result) {
        validateNumericalArray("cumsum", true);
        boolean isOneLane = isVector() || length() <= 1 || dimension == Integer.MAX_VALUE;
        if (!isOneLane && (dimension < -rank() || dimension >= rank())) {
            throw new IllegalArgumentException("There is no axis " + dimension + " in " + describe());
        }
        OpCall.of(CUMSUM, this)
                .ints(isOneLane ? new long[] {0, 0} : new long[] {0, 0, dimension})
                .into(result);
        return result;
    }

    @Override
    public final INDArray cumsumi(int dimension) {
        boolean flattens = dimension == Integer.MAX_VALUE && !isVector() && length() > 1;
        return flattens ? ravel().cumsumi(0) : runningSums(dimension, this);
    }

    @Override
    public final INDArray cumsum(int dimension) {
        return dimension == Integer.MAX_VALUE ? super.cumsum(dimension) : runningSums(dimension, ulike());
    }

    private INDArray percentiles(Number percent, DataType type, int... dimensions) {
        validateNumericalArray("percentile", false);
        if (!(percent.doubleValue() >= 0 && percent.doubleValue() <= 100)) {
            throw new ND4JIllegalStateException("The percentage " + percent + " is not between 0 and 100");
        }
        return OpCall.of(QUANTILE, this)
                .axes(dimensions)
                .floats(percent.doubleValue())
                .types(type)
                .intoNew()[0];
    }

    @Override
    public final Number percentileNumber(Number percent) {
        return percentiles(percent, DataType.DOUBLE).getDouble(0);
    }

    /** The median of integers that a double cannot hold is rounded toward zero. */
    @Override
    public final Number medianNumber() {
        Number rounded = super.medianNumber();
        if (!hasIntegers() || isScalar() || Math.abs(rounded.doubleValue()) < EXACT_IN_A_DOUBLE) {
            return rounded;
        }
        INDArray sorted = Nd4j.sort(dup('c').ravel(), true);
        BigInteger lower = integerIn(sorted.getScalar((length() - 1) / 2));
        return lower.add(integerIn(sorted.getScalar(length() / 2))).divide(BigInteger.TWO);
    }

    @Override
    public final INDArray median(int... dimensions) {
        return dimensions.length == 0 && hasIntegers()
                ? Nd4j.scalar(dataType(), medianNumber())
                : super.median(dimensions);
    }

    /** As in ND4J, the result is a vector however many axes remain. */
    @Override
    public final INDArray percentile(Number percent, int... dimensions) {
        if (isScalar()) {
            return super.percentile(percent, dimensions);
        }
        INDArray result = percentiles(percent, Nd4j.defaultFloatingPointType(), dimensions);
        return result.rank() == 1 ? result : result.reshape('c', new long[] {result.length()});
    }
}
