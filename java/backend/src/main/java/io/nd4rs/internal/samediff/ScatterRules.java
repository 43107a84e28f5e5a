package io.nd4rs.internal.samediff;

import static io.nd4rs.internal.samediff.Rules.ZERO;
import static io.nd4rs.internal.samediff.Tensors.divideOrZero;
import static io.nd4rs.internal.samediff.Tensors.flat;
import static io.nd4rs.internal.samediff.Tensors.gather;
import static io.nd4rs.internal.samediff.Tensors.indicator;
import static io.nd4rs.internal.samediff.Tensors.reshape;
import static io.nd4rs.internal.samediff.Tensors.scatterSum;

import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Ops that combine the slices which share an index. Extremes that tie share their gradient equally. */
final class ScatterRules {
    private ScatterRules() {}

    static void addTo(Rules rules) {
        rules.each("segment_sum unsorted_segment_sum", pass -> picked(pass, pass.dy()));
        rules.each("segment_mean unsorted_segment_mean", pass -> picked(pass, divideOrZero(pass.dy(), counts(pass))));
        rules.each(
                "unsorted_segment_sqrt_n",
                pass -> picked(pass, divideOrZero(pass.dy(), Transforms.sqrt(counts(pass)))));
        rules.each("segment_prod unsorted_segment_prod", pass -> factors(pass, pass.x(), pass.dy()));
        rules.each("segment_max segment_min unsorted_segment_max unsorted_segment_min", ScatterRules::segmentExtreme);
        rules.each("scatter_add", Pass::dy, ZERO, pass -> picked(pass, pass.dy()));
        rules.each(
                "scatter_sub", Pass::dy, ZERO, pass -> picked(pass, pass.dy()).negi());
        rules.each(
                "scatter_mul",
                ScatterRules::scaled,
                ZERO,
                pass -> factors(pass, pass.x(), pass.dy().mul(pass.x(0))));
        rules.each("scatter_div", ScatterRules::scaled, ZERO, ScatterRules::divisors);
        rules.joint("scatter_max scatter_min", ScatterRules::scatteredExtreme);
        rules.each("scatter_nd", ZERO, pass -> Call.of("gather_nd", pass.dy(), pass.x(0))
                .first());
        rules.each("scatter_nd_add", Pass::dy, ZERO, pass -> Call.of("gather_nd", pass.dy(), pass.x(1))
                .first());
        rules.each("scatter_nd_sub", Pass::dy, ZERO, pass -> Call.of("gather_nd", pass.dy(), pass.x(1))
                .first()
                .negi());
    }

    /** Returns, for each index, its slice of an array that lies as the result does. */
    private static INDArray picked(Pass pass, INDArray likeResult) {
        return gather(likeResult, pass.x(1));
    }

    private static INDArray totals(Pass pass, INDArray slices) {
        return scatterSum(slices, pass.x(1), pass.y().shape());
    }

    /** Returns the slices that are combined, with one axis for their indices. */
    private static INDArray stacked(Pass pass, INDArray slices) {
        long[] shape = pass.y().shape().clone();
        shape[0] = pass.x(1).length();
        return reshape(slices, shape);
    }

    private static INDArray counts(Pass pass) {
        return totals(pass, Nd4j.onesLike(pass.x()));
    }

    /** Each factor gets the product of the others. Dividing by itself would fail at 0. */
    private static INDArray factors(Pass pass, INDArray slices, INDArray atProducts) {
        return Call.of("unsorted_segment_prod_bp", stacked(pass, slices), flat(pass.x(1)), atProducts)
                .ints(atProducts.size(0))
                .first();
    }

    private static INDArray scaled(Pass pass) {
        return pass.forward(pass.dy(), pass.x(1), pass.x(2))[0];
    }

    private static INDArray divisors(Pass pass) {
        return picked(pass, pass.dy().mul(pass.y()))
                .divi(stacked(pass, pass.x()))
                .negi();
    }

    private static INDArray winners(Pass pass, INDArray slices) {
        return indicator(stacked(pass, slices), "equals", picked(pass, pass.y()));
    }

    private static INDArray segmentExtreme(Pass pass) {
        INDArray winners = winners(pass, pass.x());
        return picked(pass, divideOrZero(pass.dy(), totals(pass, winners))).muli(winners);
    }

    private static INDArray[] scatteredExtreme(Pass pass) {
        INDArray unchanged = indicator(pass.x(0), "equals", pass.y());
        INDArray winners = winners(pass, pass.x(2));
        INDArray shares = pass.dy().div(totals(pass, winners).addi(unchanged));
        return new INDArray[] {shares.mul(unchanged), null, picked(pass, shares).muli(winners)};
    }
}
