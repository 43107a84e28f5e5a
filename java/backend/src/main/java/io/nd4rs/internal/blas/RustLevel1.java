package io.nd4rs.internal.blas;

import static io.nd4rs.internal.blas.Vectors.first;
import static io.nd4rs.internal.blas.Vectors.shapedLike;
import static io.nd4rs.internal.blas.Vectors.within;

import io.nd4rs.internal.exec.Caller;
import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.unbuilt.Unbuilt;
import org.nd4j.common.base.Preconditions;
import org.nd4j.linalg.api.blas.Level1;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.reduce3.Dot;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.Axpy;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** The vector routines, composed from the array's own ops. */
public final class RustLevel1 implements Level1 {
    private static final int LARGEST_MAGNITUDE = OpTable.named("argamax");
    private static final int SMALLEST_MAGNITUDE = OpTable.named("argamin");

    /** ND4J's signature has an alpha that no backend uses. */
    @Override
    public double dot(long count, double alpha, INDArray x, INDArray y) {
        if (count <= 0) {
            return 0;
        }
        INDArray left = first(count, x);
        return Nd4j.getExecutioner()
                .exec(new Dot(left, shapedLike(left, first(count, y))))
                .getDouble(0);
    }

    @Override
    public double dot(long count, DataBuffer x, int xOffset, int xStep, DataBuffer y, int yOffset, int yStep) {
        return dot(count, 1, within(count, x, xOffset, xStep), within(count, y, yOffset, yStep));
    }

    @Override
    public double nrm2(INDArray x) {
        return x.isEmpty() ? 0 : x.norm2Number().doubleValue();
    }

    @Override
    public double asum(INDArray x) {
        return x.isEmpty() ? 0 : x.norm1Number().doubleValue();
    }

    @Override
    public double asum(long count, DataBuffer x, int offset, int step) {
        return asum(within(count, x, offset, step));
    }

    /** An index counts in the array's own order. As in CBLAS, it is 0 if there are no elements. */
    @Override
    public int iamax(INDArray x) {
        return indexOf(LARGEST_MAGNITUDE, x);
    }

    /** The stride counts elements of the array's memory. */
    @Override
    public int iamax(long count, INDArray x, int stride) {
        int own = Math.max(1, x.rank() == 1 ? x.stride(0) : x.elementWiseStride());
        Preconditions.checkArgument(stride % own == 0, "A stride of %s leaves a view whose stride is %s", stride, own);
        return iamax(Vectors.spaced(count, x, 0, stride / own));
    }

    @Override
    public int iamax(long count, DataBuffer x, int offset, int step) {
        return iamax(within(count, x, offset, step));
    }

    @Override
    public int iamin(INDArray x) {
        return indexOf(SMALLEST_MAGNITUDE, x);
    }

    private static int indexOf(int op, INDArray x) {
        if (x.isEmpty()) {
            return 0;
        }
        INDArray vector = x.reshape(x.ordering(), new long[] {x.length()});
        return Math.toIntExact(OpCall.of(op, vector).intoNew()[0].getLong(0));
    }

    @Override
    public void swap(INDArray x, INDArray y) {
        INDArray other = first(x.length(), y);
        INDArray old = x.dup(x.ordering());
        copy(other, x);
        copy(old, other);
    }

    @Override
    public void copy(INDArray x, INDArray y) {
        if (!x.isEmpty()) {
            INDArray target = first(x.length(), y);
            target.assign(shapedLike(target, x));
        }
    }

    @Override
    public void copy(long count, DataBuffer x, int xOffset, int xStep, DataBuffer y, int yOffset, int yStep) {
        copy(within(count, x, xOffset, xStep), within(count, y, yOffset, yStep));
    }

    @Override
    public void axpy(long count, double alpha, INDArray x, INDArray y) {
        if (count > 0) {
            if (x.dataType() != y.dataType()) {
                throw new ND4JIllegalStateException(
                        "axpy needs one type, not " + x.dataType() + " and " + y.dataType());
            }
            INDArray target = first(count, y);
            Nd4j.getExecutioner().exec(new Axpy(shapedLike(target, first(count, x)), target, target, alpha));
        }
    }

    @Override
    public void axpy(
            long count, double alpha, DataBuffer x, int xOffset, int xStep, DataBuffer y, int yOffset, int yStep) {
        axpy(count, alpha, within(count, x, xOffset, xStep), within(count, y, yOffset, yStep));
    }

    @Override
    public void scal(long count, double alpha, INDArray x) {
        if (count <= 0) {
            return;
        }
        double least = x.dataType() == DataType.DOUBLE ? Double.MIN_NORMAL : Float.MIN_NORMAL;
        if ((alpha < least || alpha > 1 / least) && alpha >= 0 && Caller.isUnitVec()) {
            x.divi(x.normmaxNumber());
            x.divi(x.norm2Number());
        } else {
            first(count, x).muli(alpha);
        }
    }

    @Override
    public void rot(long count, INDArray x, INDArray y, double cosine, double sine) {
        if (count > 0) {
            INDArray own = first(count, x);
            INDArray rotated = own.dup(own.ordering()).muli(cosine);
            axpy(count, sine, y, rotated);
            scal(count, cosine, y);
            axpy(count, -sine, x, y);
            copy(rotated, x);
        }
    }

    /** Each array is one number. As in BLAS, a becomes the signed length, and b a code for the rotation. */
    @Override
    public void rotg(INDArray a, INDArray b, INDArray cosine, INDArray sine) {
        for (INDArray array : new INDArray[] {a, b, cosine, sine}) {
            Preconditions.checkArgument(array.length() == 1, "rotg takes single numbers, not %ndShape", array);
        }
        double x = a.getDouble(0);
        double y = b.getDouble(0);
        boolean isShallow = Math.abs(x) > Math.abs(y);
        double length = Math.copySign(Math.hypot(x, y), isShallow ? x : y);
        double c = length == 0 ? 1 : x / length;
        double s = length == 0 ? 0 : y / length;
        a.assign(length);
        b.assign(isShallow || length == 0 ? s : c == 0 ? 1 : 1 / c);
        cosine.assign(c);
        sine.assign(s);
    }

    /** ND4J has no {@code rotm} to apply its result with. */
    @Override
    public void rotmg(INDArray d1, INDArray d2, INDArray b1, double b2, INDArray parameters) {
        throw Unbuilt.feature("Level1.rotmg");
    }

    @Override
    public boolean supportsDataBufferL1Ops() {
        return true;
    }
}
