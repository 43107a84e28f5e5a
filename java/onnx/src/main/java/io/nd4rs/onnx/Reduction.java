package io.nd4rs.onnx;

import java.util.Arrays;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.ops.BaseReduceOp;
import org.nd4j.linalg.api.ops.impl.reduce.floating.Mean;
import org.nd4j.linalg.api.ops.impl.reduce.floating.Norm1;
import org.nd4j.linalg.api.ops.impl.reduce.floating.Norm2;
import org.nd4j.linalg.api.ops.impl.reduce.floating.SquaredNorm;
import org.nd4j.linalg.api.ops.impl.reduce.same.Max;
import org.nd4j.linalg.api.ops.impl.reduce.same.Min;
import org.nd4j.linalg.api.ops.impl.reduce.same.Prod;
import org.nd4j.linalg.api.ops.impl.reduce.same.Sum;
import org.nd4j.linalg.factory.Nd4j;

/** ND4J's reductions, called so that a saved graph is right on nd4j-native too. That misreads an axis from the end. */
final class Reduction {
    static final Reduction SUM = new Reduction(SameDiff::sum, Sum::new);
    static final Reduction MEAN = new Reduction(SameDiff::mean, Mean::new);
    static final Reduction MAX = new Reduction(SameDiff::max, Max::new);
    static final Reduction MIN = new Reduction(SameDiff::min, Min::new);
    static final Reduction PRODUCT = new Reduction(SameDiff::prod, Prod::new);
    static final Reduction NORM_1 = new Reduction(SameDiff::norm1, Norm1::new);
    static final Reduction NORM_2 = new Reduction(SameDiff::norm2, Norm2::new);
    static final Reduction SQUARES = new Reduction(SameDiff::squaredNorm, SquaredNorm::new);

    private interface ByArguments {
        SDVariable of(SameDiff sd, SDVariable x, boolean keepsAxes, int[] axes);
    }

    private interface ByInput {
        BaseReduceOp of(SameDiff sd, SDVariable x, SDVariable axes, boolean keepsAxes);
    }

    private final ByArguments byArguments;
    private final ByInput byInput;

    private Reduction(ByArguments byArguments, ByInput byInput) {
        this.byArguments = byArguments;
        this.byInput = byInput;
    }

    /** No axes means all. The session resolves those that are an input, for want of a rank. */
    SDVariable of(SDVariable x, int rank, boolean keepsAxes, int... axes) {
        SameDiff sd = x.getSameDiff();
        int[] resolved = Arrays.stream(axes)
                .map(axis -> axis < 0 && axis + rank >= 0 ? axis + rank : axis)
                .toArray();
        return Arrays.stream(resolved).allMatch(axis -> axis >= 0)
                ? byArguments.of(sd, x, keepsAxes, resolved)
                : byInput.of(sd, x, sd.constant(Nd4j.createFromArray(axes)), keepsAxes)
                        .outputVariable();
    }
}
