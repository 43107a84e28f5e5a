package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.floats;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.Sample.array;
import static io.nd4rs.conformance.Sample.arrays;
import static io.nd4rs.conformance.Sample.axes;
import static io.nd4rs.conformance.Sample.indices;

import java.util.List;
import org.nd4j.autodiff.loss.LossReduce;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Samples for arithmetic, reductions, linear algebra, losses and random numbers. */
final class MathSamples {
    private MathSamples() {}

    static void addTo(Sample.Table table) {
        elementwise(table);
        reductions(table);
        matrices(table);
        losses(table);
        certainDraws(table);
    }

    private static INDArray chances(Operands in) {
        return in.positive(3, 4).divi(5);
    }

    private static INDArray truths(Operands in) {
        return in.any(3, 4).gt(0);
    }

    private static INDArray positiveDefinite(Operands in) {
        INDArray root = in.any(3, 3);
        return root.mmul(root.transpose()).dup('c');
    }

    private static void elementwise(Sample.Table table) {
        table.add(
                "abs|asinh|atan|ceil|cosh?|cube|erfc?|exp|expm1|floor|neg|rationalTanh|reciprocal|rectifiedTanh|round|sign|sinh?"
                        + "|square|tanh?|cReLU|elu|gelu|hardSigmoid|hardTanh(Derivative)?|logSigmoid|selu|sigmoid|softplus|swish"
                        + "|softsign(Derivative)?|isMax|isNonDecreasing|isStrictlyIncreasing|isNumericTensor|zeroFraction|l2Loss"
                        + "|Negative|OneMinus|TimesOneMinus|Mish|Rint|\\w+Derivative\\(A\\)|SetRange|ThresholdRelu|ReplaceNans|Assign\\(A\\)",
                in -> List.of(in.any(3, 4)));
        table.add("preciseGelu", in -> List.of(in.any(3, 4))).means(pool -> {
            INDArray x = array(pool);
            INDArray inner = x.add(x.mul(x).muli(x).muli(0.044715)).muli(Math.sqrt(2 / Math.PI));
            return Transforms.tanh(inner).addi(1).muli(x).muli(0.5);
        });
        table.add("acos|asin|atanh|log|log1p|r?sqrt|Digamma|Lgamma|LogX", in -> List.of(chances(in), 3.0));
        table.add("acosh", in -> List.of(in.positive(3, 4).addi(1)));
        table.add(
                "isFinite|isInfinite|isNaN|IsInf",
                in -> List.of(Transforms.log(in.any(3, 4).subi(1))));
        table.add(
                "add|r?sub|mul|r?div|floorDiv|mod|squaredDifference|atan2|eq|neq|[gl]te?|scalar(Max|Min|Set)|step|relu6"
                        + "|leakyRelu(Derivative)?|sigmoidDerivative|(max|min)\\(A,A\\)|floorMod\\(A,A\\)"
                        + "|(Add|R?Sub|Mul|R?Div|RealDiv|Floor(Div|Mod)|F?Mod|SquaredDifference|Copy)Op|DivideNoNan|(Not)?EqualTo"
                        + "|(Greater|Less)Than(OrEqual)?|Scalar(Add|(Reverse)?(Division|Subtraction)|Multiplication|FMod|Remainder|Eps)"
                        + "|Scalar((Not)?Equals|(Greater|Less)Than(OrEqual)?)|Axpy\\(A,A,A,.*",
                in -> List.of(in.any(3, 4), in.any(3, 4), 0.75));
        table.add(
                "pow|PowPairwise\\(A,A,A\\)|Polygamma",
                in -> List.of(in.positive(3, 4).muli(8), Transforms.ceil(in.positive(3, 4)), 1.5));
        table.add("BetaInc", in -> List.of(in.positive(3, 4), in.positive(3, 4), chances(in)));
        table.add("(floorMod|scalarFloorMod)\\(A,double\\)", in -> List.of(in.any(3, 4), 0.75))
                .means(pool -> custom("floormod", array(pool), Nd4j.scalar(0.75)));
        table.add("relu|RectifiedLinear", in -> List.of(in.any(3, 4), 0.0));
        table.add("NN.relu", in -> List.of(in.any(3, 4), 1.3)).means(pool -> {
            INDArray x = array(pool);
            return x.mul(x.gt(1.3).castTo(x.dataType()));
        });
        table.add("Math.(and|or|xor)|(And|Or|Xor)\\(A,A,A\\)|BooleanNot", in -> List.of(truths(in), truths(in)));
        table.add(
                "Bitwise.\\w+|bitShift\\w*|Bitwise(And|Or|Xor)|(Cyclic)?R?ShiftBits|BitsHammingDistance|ToggleBits",
                in -> List.of(indices(1, 77, 1 << 30, 12), indices(3, 1, 2, 9)));
        table.add("clipByValue", in -> List.of(in.any(3, 4), -1.0, 2.0, Nd4j.scalar(-1.0), Nd4j.scalar(2.0)));
        table.add("(logS|s)oftmax|softmaxDerivative", in -> List.of(in.any(3, 4), in.any(3, 4), 0));
        table.add(
                "matchCondition(Count|Transform)?|(first|last)Index",
                in -> List.of(in.any(3, 4), Conditions.greaterThan(0.3), true, axes(1)));
        table.add(
                "replaceWhere|CompareAnd(Replace|Set)",
                in -> List.of(in.any(3, 4), in.any(3, 4), 9.0, Conditions.lessThan(0.3)));
        table.add(
                "merge(Add|Avg|Max|MaxIndex|AddOp)",
                in -> List.of(arrays(in.any(3, 4), in.any(3, 4), in.any(3, 4)), DataType.INT64));
        table.add(
                "Broadcast(A?M(ax|in)|(Add|Copy|R?Div|Mul|R?Sub)Op)", in -> List.of(in.any(3, 4), in.any(4), axes(1)));
        table.add(
                "FakeQuantWithMinMaxVars(PerChannel)?",
                in -> List.of(in.any(3, 1), Nd4j.createFromArray(-2.0), Nd4j.createFromArray(3.0), 4, true));
    }

    private static void reductions(Sample.Table table) {
        table.add("(arg|ia)(max|min)|ArgAmax", in -> List.of(in.positive(3, 4), true, axes(1)));
        table.add(
                "(max|min)\\(A,(b|int).*|mean|prod|a?sum|norm1|norm2|normMax|squaredNorm|reduce(A?Max|A?Min|Amean)|count(Non)?Zero"
                        + "|logSumExp|standardize|moments|AMean|(AMax|AMin)\\(A,(b|int).*",
                in -> List.of(in.any(3, 4), true, axes(1), indices(1)));
        table.add("(log|shannon)?Entropy", in -> List.of(chances(in), true, axes(1), indices(1)));
        table.add("standardDeviation|variance", in -> List.of(in.any(3, 4), false, true, axes(1)));
        table.add("all|any", in -> List.of(truths(in), axes(0)));
        table.add("cum(sum|prod)", in -> List.of(in.any(3, 4), true, false, axes(1)));
        table.add(
                "dot|(Math.cosine|euclidean|hamming|jaccard|manhattan)Distance|cosineSimilarity",
                in -> List.of(in.positive(3, 4), in.positive(3, 4), true, false, axes(1)));
        table.add("clipByNorm", in -> List.of(in.any(3, 4), 2.0, axes(1)));
        table.add("clipByNorm\\(A,A,A\\)", in -> List.of(in.any(3, 4), Nd4j.scalar(2.0), indices(1)))
                .means(pool -> custom("clipbynorm", ints(1), floats(2), array(pool)));
        table.add("clipByAvgNorm", in -> List.of(in.any(3, 4), 0.5, axes(1)));
        table.add("normalizeMoments", in -> List.of(Nd4j.scalar(5.0), in.any(4), in.positive(4), 0.5));
        table.add("SufficientStatistics\\(A,A\\)", in -> List.of(in.any(3, 4), indices(1)));
        table.add(
                "confusionMatrix",
                in -> List.of(indices(0, 2, 1, 2), indices(1, 2, 1, 2), indices(1, 2, 3, 4), 4, DataType.INT32));
        table.add("Histogram", in -> List.of(in.any(12), 3L));
    }

    private static void matrices(Sample.Table table) {
        table.add("mmul|matmul", in -> List.of(in.any(3, 3), in.any(3, 3), true, false, true));
        table.add(
                        "batchMmul",
                        in -> List.of(
                                arrays(in.any(3, 3), in.any(3, 3)), arrays(in.any(3, 3), in.any(3, 3)), false, false))
                .means(pool -> {
                    INDArray[] left = (INDArray[]) pool.take(INDArray[].class).orElseThrow();
                    INDArray[] right = (INDArray[]) pool.take(INDArray[].class).orElseThrow();
                    return arrays(left[0].mmul(right[0]), left[1].mmul(right[1]));
                });
        table.add(
                "tensorMmul",
                in -> List.of(in.any(2, 3, 4), in.any(4, 3, 5), axes(1, 2), axes(1, 0), false, false, false));
        table.add(
                        "tensorMmul\\(.*boolean\\)",
                        in -> List.of(in.any(2, 3, 4), in.any(5, 6, 2), axes(2), axes(0), true, true, true))
                .means(pool -> Nd4j.tensorMmul(
                                array(pool).permute(2, 1, 0), array(pool).permute(2, 1, 0), new int[][] {{2}, {0}})
                        .permute(3, 2, 1, 0));
        table.add("cholesky|logdet|lu|matrix(Determinant|Inverse)|trace|SqrtM", in -> List.of(positiveDefinite(in)));
        table.add(
                "lstsq|(linear|triangular)?Solve", in -> List.of(positiveDefinite(in), in.any(3, 2), 0.0, true, false));
        table.add("svd", in -> List.of(in.any(3, 4), false, false, 16));
        // These factors are unique only up to signs and order, which a diagonal matrix settles.
        table.add("eig", in -> List.of(Nd4j.diag(Nd4j.createFromArray(-3.0, -2.0))));
        table.add("qr", in -> List.of(Nd4j.diag(Nd4j.createFromArray(-3.0, -2.0)), true))
                .means(pool -> arrays(Nd4j.eye(2), array(pool)));
        table.add("cross", in -> List.of(in.any(2, 3), in.any(2, 3)));
        table.add("diag", in -> List.of(in.any(3)));
        table.add("diag_?Part|matrixBandPart|triu", in -> List.of(in.any(4, 4), 1, 2));
        table.add("setDiag|MatrixSetDiag", in -> List.of(in.any(3, 3), in.any(3)));
        table.add("tri|eye", in -> List.of(DataType.DOUBLE, 3, 4, 1, axes(2), Nd4j.scalar(3), Nd4j.scalar(4)));
    }

    private static void losses(Sample.Table table) {
        table.add(
                "(absoluteDifference|hinge|huber|log|logPoisson|meanSquaredError|sigmoidCrossEntropy)Loss"
                        + "|Loss.(absoluteDifference|logPoisson|meanSquaredError|sigmoidCrossEntropy)",
                in -> List.of(chances(in), chances(in), in.positive(3, 4), LossReduce.MEAN_BY_WEIGHT, 0.25, true));
        table.add(
                "Loss.cosineDistance|CosineDistanceLoss|(meanPairwiseSquaredError|softmaxCrossEntropy)(Loss)?",
                in -> List.of(chances(in), chances(in), Nd4j.scalar(2.0), LossReduce.SUM, 0.25, 1));
        table.add("sparseSoftmaxCrossEntropy(LossWithLogits)?", in -> List.of(in.any(3, 4), indices(3, 0, 1)));
        // With one frame for each of two distinct labels, there is one spelling. With one frame and no label, it is the
        // blank.
        table.add(
                        "ctcLoss",
                        in -> List.of(indices(2, 0, 1, 1).reshape(2, 2), in.any(2, 3, 4), indices(2, 0), indices(2, 1)))
                .means(pool -> {
                    array(pool);
                    INDArray logs = Transforms.log(Nd4j.nn().softmax(array(pool), 2));
                    return Nd4j.createFromArray(
                            -logs.getDouble(0, 0, 2) - logs.getDouble(0, 1, 0), -logs.getDouble(1, 0, 3));
                });
    }

    /** Each has only one outcome, so that only the passing of its arguments is compared. */
    private static void certainDraws(Sample.Table table) {
        long[] shape = {2, 3};
        table.add("bernoulli|binomial", in -> List.of(5, 1.0, DataType.DOUBLE, shape));
        table.add("Random.(logNormal|normal|normalTruncated)", in -> List.of(1.5, 1e-12, DataType.DOUBLE, shape));
        table.add("uniform", in -> List.of(3.0, 3.0 + 1e-12, DataType.DOUBLE, shape));
        table.add("exponential", in -> List.of(1e12, DataType.DOUBLE, shape));
        table.add("dropout(Inverted)?", in -> List.of(in.any(3, 4), 1.0));
        table.add("randomCrop", in -> List.of(Nd4j.valueArrayOf(new long[] {3, 4, 2}, 7.0, in.type), indices(2, 2, 2)));
    }
}
