package io.nd4rs.internal.blas;

import io.nd4rs.internal.unbuilt.UnbuiltLevel3;
import org.nd4j.linalg.api.blas.params.MMulTranspose;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.reduce.Mmul;
import org.nd4j.linalg.factory.Nd4j;

/** The matrix product. */
public final class RustLevel3 extends UnbuiltLevel3 {
    static void multiply(
            INDArray a, INDArray b, INDArray c, boolean transposeA, boolean transposeB, double alpha, double beta) {
        Nd4j.exec(new Mmul(
                a,
                b,
                c,
                alpha,
                beta,
                MMulTranspose.builder()
                        .transposeA(transposeA)
                        .transposeB(transposeB)
                        .build()));
    }

    /** As in nd4j-api, the arrays' own shapes and strides decide, and the three letters are ignored. */
    @Override
    public void gemm(
            char order,
            char transposeA,
            char transposeB,
            double alpha,
            INDArray a,
            INDArray b,
            double beta,
            INDArray c) {
        multiply(a, b, c, false, false, alpha, beta);
    }

    @Override
    public void gemm(
            INDArray a, INDArray b, INDArray c, boolean transposeA, boolean transposeB, double alpha, double beta) {
        multiply(a, b, c, transposeA, transposeB, alpha, beta);
    }
}
