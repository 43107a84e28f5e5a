package io.nd4rs.internal.samediff;

import static io.nd4rs.internal.samediff.Tensors.axisOf;
import static io.nd4rs.internal.samediff.Tensors.flat;
import static io.nd4rs.internal.samediff.Tensors.reshape;
import static io.nd4rs.internal.samediff.Tensors.sumAlong;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;

/** The axes along which one run of a reduction went. */
final class Lanes {
    final int[] axes;
    private final long[] keptShape;
    private final long length;

    /** No axes means all of them. */
    Lanes(INDArray x, int[] given) {
        boolean isWhole = x.rank() == 0 || given == null || given.length == 0 || given[0] == Integer.MAX_VALUE;
        axes = isWhole
                ? IntStream.range(0, x.rank()).toArray()
                : Arrays.stream(given).map(axis -> axisOf(x, axis)).toArray();
        keptShape = x.shape().clone();
        Arrays.stream(axes).forEach(axis -> keptShape[axis] = 1);
        length = Arrays.stream(axes).mapToLong(x::size).reduce(1, Math::multiplyExact);
    }

    /** The axes of a reduction of one array are a second input, or else its own. */
    static Lanes of(Pass pass) {
        if (pass.inputCount() > 1 && !pass.x(1).isEmpty()) {
            return new Lanes(pass.x(0), flat(pass.x(1)).toIntVector());
        }
        return new Lanes(
                pass.x(0),
                pass.op() instanceof CustomOp ? pass.intsFrom(0) : pass.op().getDimensions());
    }

    /** Returns the number of elements in a lane. */
    long length() {
        return length;
    }

    /** Returns an array with a value for each lane, in the shape that broadcasts along the lanes. */
    INDArray kept(INDArray reduced) {
        return reshape(reduced, keptShape);
    }

    INDArray sum(INDArray array) {
        return sumAlong(array, axes);
    }

    INDArray centred(INDArray array) {
        return array.sub(sum(array).div(length));
    }
}
