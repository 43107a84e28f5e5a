package io.nd4rs.internal.samediff;

import static io.nd4rs.internal.samediff.Tensors.withLastAxis;

import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Products of vectors, matrices and tensors. */
final class ProductRules {
    /** The inputs of {@code batched_gemm} start with its alphas and its betas. */
    private static final int FACTORS = 2;

    private ProductRules() {}

    static void addTo(Rules rules) {
        rules.joint("tensordot tensormmul", pass -> pass.backward("tensormmul_bp"));
        rules.each("cross", pass -> Call.of("cross", pass.x(1), pass.dy()).first(), pass -> Call.of(
                        "cross", pass.dy(), pass.x(0))
                .first());
        rules.each("trace", ProductRules::trace);
        rules.every("batched_gemm", ProductRules::batched);
    }

    private static INDArray trace(Pass pass) {
        INDArray diagonal = MatrixRules.band(Nd4j.onesLike(pass.x()), 0, 0);
        return diagonal.mul(withLastAxis(withLastAxis(pass.dy())));
    }

    /** SameDiff makes the alphas and betas variables, but they stand for 1 and 0, and training must leave them so. */
    private static INDArray batched(Pass pass) {
        if (pass.input() < FACTORS) {
            return null;
        }
        int count = pass.outputCount();
        int pair = (pass.input() - FACTORS) % count;
        INDArray gradient =
                pass.dy(pair).mul(pass.x(0).getDouble(pair % pass.x(0).length()));
        INDArray[] both = Call.of("matmul_bp", pass.x(FACTORS + pair), pass.x(FACTORS + count + pair), gradient)
                .ints(pass.intAt(0, 0), pass.intAt(1, 0), 0)
                .all();
        return both[(pass.input() - FACTORS) / count];
    }
}
