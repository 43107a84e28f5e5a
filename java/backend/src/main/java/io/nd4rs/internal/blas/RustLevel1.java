package io.nd4rs.internal.blas;

import io.nd4rs.internal.unbuilt.UnbuiltLevel1;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.reduce3.Dot;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.Axpy;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** The vector routines that arrays and DL4J's layers call. */
public final class RustLevel1 extends UnbuiltLevel1 {
    /** BLAS routines take a count, and work on that many leading elements. */
    private static INDArray first(long count, INDArray array) {
        if (count == array.length()) {
            return array;
        }
        return array.reshape(array.ordering(), true, array.length()).get(NDArrayIndex.interval(0, count));
    }

    /** ND4J's signature has an alpha that no backend uses. */
    @Override
    public double dot(long count, double alpha, INDArray x, INDArray y) {
        return Nd4j.getExecutioner()
                .exec(new Dot(first(count, x), first(count, y)))
                .getDouble(0);
    }

    @Override
    public double nrm2(INDArray x) {
        return x.norm2Number().doubleValue();
    }

    @Override
    public double asum(INDArray x) {
        return x.norm1Number().doubleValue();
    }

    @Override
    public void copy(INDArray x, INDArray y) {
        first(x.length(), y).assign(x);
    }

    @Override
    public void axpy(long count, double alpha, INDArray x, INDArray y) {
        INDArray target = first(count, y);
        Nd4j.getExecutioner().exec(new Axpy(first(count, x), target, target, alpha));
    }

    @Override
    public void scal(long count, double alpha, INDArray x) {
        first(count, x).muli(alpha);
    }

    @Override
    public boolean supportsDataBufferL1Ops() {
        return false;
    }
}
