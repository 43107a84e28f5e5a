package io.nd4rs.samediff;

import static io.nd4rs.samediff.Arguments.FLAG;
import static io.nd4rs.samediff.Arguments.any;
import static io.nd4rs.samediff.Arguments.axes;
import static io.nd4rs.samediff.Arguments.between;
import static io.nd4rs.samediff.Arguments.ints;
import static io.nd4rs.samediff.Arguments.labelled;
import static io.nd4rs.samediff.Arguments.oneOf;
import static io.nd4rs.samediff.Arguments.positive;
import static io.nd4rs.samediff.Arguments.scalar;
import static io.nd4rs.samediff.Arguments.several;
import static io.nd4rs.samediff.Arguments.tied;
import static io.nd4rs.samediff.Arguments.withZeros;

import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.indexing.conditions.Conditions;

/** Elementwise methods and reductions. */
final class ArithmeticCases {
    private static final Arguments.Choice SHAPES = oneOf(any(2, 3), any());
    private static final Arguments.Choice BROADCAST = oneOf(any(2, 3), any(3), any(2, 1), any(), any(2, 2, 3));
    private static final Arguments.Choice AXES = oneOf(axes(), axes(1), axes(-1), axes(2, 0));
    private static final Arguments.Choice VARIABLE_AXES = oneOf(ints(1), ints(-1, 0), scalar(0));

    /** Its sides are equal, so that a wrong axis gives wrong values rather than an error. */
    private static final Arguments.Made CUBE = any(3, 3, 3);

    private ArithmeticCases() {}

    static void addTo(Sweep sweep) {
        elementwise(sweep);
        pairs(sweep);
        reductions(sweep);
        statistics(sweep);
        distances(sweep);
    }

    private static void elementwise(Sweep sweep) {
        sweep.math.call(
                "abs asinh atan ceil cos cosh cube erf erfc exp expm1 floor neg rationalTanh reciprocal rectifiedTanh round sign sin sinh square tan tanh",
                SHAPES);
        sweep.math.call("acos asin atanh log log1p rsqrt sqrt", positive(2, 3));
        sweep.math.call("acosh", between(1.5, 3, 2, 3));
        sweep.math.call("zeroFraction", any(2, 3));
        sweep.math.call("log pow", positive(2, 3), oneOf(3.0, 0.3));
        sweep.math.call("add sub mul div rsub rdiv floorMod step", SHAPES, oneOf(0.7, -1.3));
        sweep.base.call("scalarFloorMod scalarMax scalarMin scalarSet", SHAPES, 0.7);
        sweep.base.call("identity onesLike zerosLike", SHAPES);
        sweep.base.call("castTo onesLike", any(2, 3), oneOf(DataType.DOUBLE, DataType.FLOAT));
        sweep.nn.call(
                "cReLU elu gelu hardSigmoid hardTanh hardTanhDerivative logSigmoid preciseGelu selu sigmoid softplus softsign softsignDerivative swish tanh",
                between(-4, 4, 3, 4));
        sweep.nn.call("logSigmoid softplus sigmoid swish", between(-900, 900, 3, 4));
        sweep.nn.call("leakyRelu leakyReluDerivative relu relu6", between(-3, 8, 4, 5), oneOf(0.0, 0.3, 2.0));
        sweep.nn.call("sigmoidDerivative", any(2, 3), any(2, 3));
        sweep.nn.call("dropout dropoutInverted", oneOf(any(4, 5), withZeros(4, 5)), oneOf(0.3, 0.8));
        sweep.nn.call(
                "dropout dropoutInverted",
                labelled("an op's result", scene -> scene.get(any(4, 5)).mul(2)),
                0.5);
        sweep.base.call("clipByValue", any(3, 4), -0.5, 1.0);
        sweep.math.call("clipByValue", any(3, 4), -0.5, 1.0);
        sweep.base.call("clipByValue", any(3, 4), between(-1, 0), between(0.5, 1));
        Arguments.Choice conditions =
                oneOf(Conditions.greaterThan(0.2), Conditions.absLessThan(1), Conditions.lessThan(-0.5));
        sweep.base.call("replaceWhere", any(3, 4), oneOf(any(3, 4), 5.0), conditions);
        sweep.variable.call("neg", SHAPES);
        sweep.variable.call("add plus sub minus mul times div rsub rdiv pow", positive(2, 3), 1.5);
        sweep.variable.call("assign", any(2, 3), 1.5);
        sweep.variable.call("castTo", any(2, 3), DataType.FLOAT);
    }

    private static void pairs(Sweep sweep) {
        sweep.math.call(
                "add sub mul div rsub rdiv atan2 floorDiv floorMod mod max min squaredDifference",
                any(2, 3),
                BROADCAST);
        sweep.math.call("pow", positive(2, 3), BROADCAST);
        sweep.base.call("max min", oneOf(any(2, 3), any()), BROADCAST);
        sweep.base.call("max min", tied(4, 3), oneOf(tied(4, 3), tied(3)));
        sweep.base.call("assign", any(2, 3), oneOf(any(2, 3), any(3)));
        sweep.math.call(
                "mergeAdd mergeAvg mergeMax",
                oneOf(several(any(2, 3), any(2, 3), any(2, 3)), several(tied(4, 3), tied(4, 3))));
        sweep.variable.call("add plus sub minus mul times div rsub rdiv squaredDifference", any(2, 3), any(3));
        sweep.variable.call("fdiv mod", any(2, 3), "result", any(3));
    }

    private static void reductions(Sweep sweep) {
        String base = "max mean min norm1 norm2 normmax prod squaredNorm sum";
        sweep.base.call(base, CUBE, FLAG, AXES);
        sweep.base.call(base, oneOf(any(2, 3, 4), tied(2, 3, 4)), oneOf(axes(), axes(1)));
        sweep.base.call(base, oneOf(any(), any(3), any(1, 3)), oneOf(axes(), axes(0)));
        sweep.base.call("prod", withZeros(4, 3), axes(1));
        sweep.base.call("mean prod", CUBE, VARIABLE_AXES, FLAG);
        sweep.base.call("mean prod", CUBE, VARIABLE_AXES);
        String math =
                "mean norm1 norm2 normMax prod reduceAMax reduceAmean reduceAmin reduceMax reduceMin squaredNorm sum";
        sweep.math.call(math + " asum", CUBE, FLAG, AXES);
        sweep.math.call(math + " asum logSumExp", oneOf(any(2, 3, 4), tied(2, 3, 4)), oneOf(axes(), axes(1)));
        sweep.math.call(math, CUBE, VARIABLE_AXES, FLAG);
        sweep.math.call(math, any(2, 3, 4), ints(1));
        sweep.math.call("logSumExp", oneOf(CUBE, between(800, 803, 3, 3, 3)), AXES);
        sweep.math.call("entropy logEntropy shannonEntropy", positive(3, 3, 3), FLAG, AXES);
        sweep.math.call("entropy logEntropy shannonEntropy", positive(2, 3, 4), AXES);
        sweep.math.call("shannonEntropy", positive(3, 3, 3), VARIABLE_AXES, FLAG);
        sweep.math.call("shannonEntropy", positive(2, 3, 4), VARIABLE_AXES);
        sweep.base.call(
                "cumsum cumprod", oneOf(CUBE, withZeros(3, 3, 3)), FLAG, FLAG, oneOf(axes(1), axes(-1), axes(0, 2)));
        sweep.base.call("cumsum cumprod", any(2, 3), oneOf(axes(0), axes(1)));
        sweep.variable.call("sum mean prod min max norm1 norm2 normmax", CUBE, axes(1));
        sweep.variable.call("sum mean prod min max norm1 norm2 normmax std", CUBE, FLAG, axes(1));
    }

    private static void statistics(Sweep sweep) {
        sweep.base.call("standardDeviation variance", CUBE, FLAG, FLAG, AXES);
        sweep.base.call("standardDeviation variance", any(2, 3, 4), FLAG, AXES);
        sweep.variable.call("std", CUBE, "result", FLAG, FLAG, axes(1));
        sweep.math.call("moments", CUBE, AXES, FLAG);
        sweep.math.call("moments", CUBE, VARIABLE_AXES, FLAG);
        sweep.math.call("normalizeMoments", between(3, 4), any(3), positive(3), oneOf(0.0, 2.0));
        sweep.math.call("standardize", CUBE, oneOf(axes(1), axes(-1), axes(0, 2)));
        sweep.math.call("clipByNorm clipByAvgNorm", CUBE, oneOf(0.5, 2.0, 100.0), AXES);
        sweep.base.call("clipByNorm", CUBE, oneOf(2.0, 100.0));
        sweep.base.call("clipByNorm", CUBE, between(1.5, 2.5), VARIABLE_AXES);
    }

    private static void distances(Sweep sweep) {
        String names =
                "cosineDistance cosineSimilarity euclideanDistance hammingDistance jaccardDistance manhattanDistance";
        sweep.math.call(names, positive(3, 3, 3), positive(3, 3, 3), FLAG, FLAG, AXES);
        sweep.math.call(names, positive(2, 3, 4), positive(2, 3, 4), AXES);
        sweep.math.call(names, positive(3, 4), positive(4), axes(1));
        sweep.math.call("euclideanDistance jaccardDistance manhattanDistance", tied(6, 2), tied(6, 2), axes(0));
        sweep.base.call("dot", CUBE, CUBE, AXES);
        sweep.variable.call("dot", any(2, 3), any(2, 3), axes(1));
    }
}
