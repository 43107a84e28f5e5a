package io.nd4rs.internal.samediff;

import static io.nd4rs.internal.samediff.Tensors.flat;
import static io.nd4rs.internal.samediff.Tensors.indicator;
import static io.nd4rs.internal.samediff.Tensors.reshape;

import java.util.List;
import org.apache.commons.lang3.ArrayUtils;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BaseReduceOp;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Reductions of one array, whose axes may be a variable. */
final class ReductionRules {
    /** Gives each element's derivative of its lane's result. That result comes ready to broadcast. */
    private interface Slope {
        INDArray at(INDArray x, INDArray result, Lanes lanes);
    }

    private ReductionRules() {}

    static void addTo(Rules rules) {
        for (String op :
                List.of("reduce_sum", "reduce_mean", "reduce_prod", "reduce_norm1", "reduce_norm2", "reduce_sqnorm")) {
            rules.each(op, unlessIdle(pass -> byKernel(op + "_bp", pass)));
        }
        add(rules, "reduce_max reduce_min", ReductionRules::extreme);
        add(rules, "reduce_normmax amax amin", (x, y, lanes) -> extreme(Transforms.abs(x), Transforms.abs(y), lanes)
                .muli(Transforms.sign(x)));
        add(rules, "asum", (x, y, lanes) -> Transforms.sign(x));
        add(rules, "amean", (x, y, lanes) -> Transforms.sign(x).divi(lanes.length()));
        add(rules, "entropy", (x, y, lanes) -> entropy(x));
        add(rules, "shannonentropy", (x, y, lanes) -> entropy(x).divi(Math.log(2)));
        add(rules, "logentropy", (x, y, lanes) -> entropy(x).div(Transforms.exp(y)));
        add(rules, "reduce_logsumexp", (x, y, lanes) -> Transforms.exp(x.sub(y), false));
        rules.each("var", unlessIdle(pass -> byKernel("reduce_variance_bp", pass)));
        rules.each("std", unlessIdle(pass -> byKernel("reduce_stdev_bp", pass)));
        rules.each("cumsum cumprod", ReductionRules::running);
        rules.each("moments", ReductionRules::moments);
        rules.joint("normalize_moments", ReductionRules::momentsFromSums);
        rules.each("clipbynorm", pass -> withinNorm("clipbynorm_bp", pass), ReductionRules::normLimit);
        rules.each("clipbyavgnorm", pass -> withinNorm("clipbyavgnorm_bp", pass), ReductionRules::normLimit);
    }

    private static void add(Rules rules, String ops, Slope slope) {
        rules.each(ops, unlessIdle(pass -> {
            Lanes lanes = Lanes.of(pass);
            return slope.at(pass.x(), lanes.kept(pass.y()), lanes).mul(lanes.kept(pass.dy()));
        }));
    }

    /** A legacy reduction leaves its input as it is if a variable lists no axes. */
    private static Rules.Formula unlessIdle(Rules.Formula formula) {
        return pass -> pass.op() instanceof BaseReduceOp
                        && pass.inputCount() > 1
                        && pass.x(1).isEmpty()
                ? pass.dy()
                : formula.apply(pass);
    }

    private static INDArray byKernel(String name, Pass pass) {
        Lanes lanes = Lanes.of(pass);
        boolean isBiasCorrected = pass.op() instanceof Variance && ((Variance) pass.op()).isBiasCorrected();
        return Call.of(name, pass.x(), lanes.kept(pass.dy()))
                .ints(lanes.axes)
                .flags(true, isBiasCorrected)
                .into(pass.target());
    }

    /** Elements that tie share equally. */
    private static INDArray extreme(INDArray x, INDArray result, Lanes lanes) {
        INDArray winners = indicator(x, "equals", result);
        return winners.div(lanes.sum(winners));
    }

    private static INDArray entropy(INDArray x) {
        return Transforms.log(x).addi(1).negi();
    }

    private static INDArray moments(Pass pass) {
        Lanes lanes = Lanes.of(pass);
        INDArray byVariance = lanes.centred(pass.x()).muli(2).mul(lanes.kept(pass.dy(1)));
        return byVariance.add(lanes.kept(pass.dy(0))).divi(lanes.length());
    }

    /** The inputs are a count, sums, and sums of squares. */
    private static INDArray[] momentsFromSums(Pass pass) {
        INDArray count = reshape(pass.x(0)).castTo(pass.x(1).dataType());
        INDArray means = pass.x(1).div(count);
        INDArray atSums = pass.dy(0).sub(means.mul(2).muli(pass.dy(1))).div(count);
        INDArray atSquares = pass.dy(1).div(count);
        INDArray atCount = atSums.mul(pass.x(1))
                .addi(atSquares.mul(pass.x(2)))
                .sum()
                .div(count)
                .negi();
        return new INDArray[] {atCount, atSums, atSquares};
    }

    private static INDArray withinNorm(String name, Pass pass) {
        return pass.withArguments(name, ArrayUtils.insert(1, pass.inputs(), pass.dy()))
                .into(pass.target());
    }

    /** The elements that were shrunk are proportional to the limit. */
    private static INDArray normLimit(Pass pass) {
        INDArray shrunk = indicator(pass.x(0), "not_equals", pass.y());
        return shrunk.muli(pass.y()).muli(pass.dy()).sum().div(reshape(pass.x()));
    }

    /** The integer arguments are two switches and then the axes, unless those are a second input. */
    private static INDArray running(Pass pass) {
        int[] axes = pass.inputCount() > 1 ? flat(pass.x(1)).toIntVector() : pass.intsFrom(2);
        return Call.of(pass.op().opName() + "_bp", pass.x(), pass.dy())
                .ints(pass.intAt(0, 0), pass.intAt(1, 0))
                .ints(axes)
                .into(pass.target());
    }
}
