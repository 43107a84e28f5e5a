package io.nd4rs.conformance;

import static io.nd4rs.conformance.Sample.arrays;
import static io.nd4rs.conformance.Sample.axes;
import static io.nd4rs.conformance.Sample.indices;

import java.util.List;
import org.nd4j.linalg.api.blas.params.MMulTranspose;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv1DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.DeConv2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.LocalResponseNormalizationConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.PaddingMode;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Pooling2DConfig;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.Conditions;

/**
 * Samples for the op classes that no namespace method makes, or whose constructors take other arrays than that does. A
 * class is named with the last part of its package.
 */
final class ClassSamples {
    private ClassSamples() {}

    static void addTo(Sample.Table table) {
        elementwise(table);
        reductions(table);
        layers(table);
        gradients(table);
    }

    private static INDArray truths(long... shape) {
        return Nd4j.create(DataType.BOOL, shape);
    }

    private static INDArray zeros(long... shape) {
        return Nd4j.create(DataType.DOUBLE, shape);
    }

    private static void elementwise(Sample.Table table) {
        table.add("bool.Broadcast\\w+", in -> List.of(in.any(3, 4), in.any(4), truths(3, 4), axes(1)));
        table.add(
                "bool.IsFinite\\(A,A\\)|comparison.Scalar\\w+\\(A,A,Number\\)",
                in -> List.of(in.any(3, 4), truths(3, 4), 0.75));
        table.add(
                "bool.Is(Inf|NaN)\\(A,A\\)",
                in -> List.of(Nd4j.createFromArray(1, Double.NaN, Double.NEGATIVE_INFINITY), truths(3)));
        table.add(
                "bool.(And|Or|Xor)",
                in -> List.of(in.any(3, 4).gt(0), in.any(3, 4).gt(0)));
        table.add("(bool.Not|comparison.Eps)\\(A,A,A.*", in -> List.of(in.any(3, 4), in.any(3, 4), truths(3, 4)));
        table.add(
                "controlflow.(Select|Where)\\((String,)?A\\[.*",
                in -> List.of(arrays(in.any(3, 4).gt(0), in.any(3, 4), in.any(3, 4)), arrays(zeros(3, 4))));
        table.add("custom.Choose", in -> List.of(in.any(6), in.any(6), Conditions.greaterThan(0)));
        table.add("custom.Fill\\(A,A,A\\)", in -> List.of(indices(2, 3), Nd4j.scalar(0.1)));
        table.add("custom.Flatten\\(A,A\\[]\\)", in -> List.of(zeros(12), arrays(in.any(2, 3), in.any(3, 2))));
        table.add("custom.Flatten\\(A,String\\)", in -> List.of(in.any(2, 3), "f"));
        table.add(
                "custom.FakeQuantWithMinMaxArgs",
                in -> List.of(in.any(3, 4), Nd4j.createFromArray(-2.0), Nd4j.createFromArray(3.0), 4));
        table.add("broadcast.BroadcastTo\\(A,long.*", in -> List.of(in.any(1, 4), zeros(3, 4), new long[] {3, 4}));
        table.add("broadcast.BroadcastTo", in -> List.of(in.any(1, 4), indices(3, 4), zeros(3, 4)));
        table.add("shape.Diag", in -> List.of(in.any(3), zeros(3, 3)));
        table.add("shape.Permute\\(A,A,.*", in -> List.of(in.any(2, 3, 4), axes(1, 2, 0)));
        table.add("tensorops.EmbeddingLookup\\(.*int\\[]\\)", in -> List.of(in.any(3, 4), zeros(2, 4), axes(2, 0)));
        table.add("tensorops.EmbeddingLookup", in -> List.of(in.any(3, 4), indices(2, 0), zeros(2, 4)));
    }

    private static void reductions(Sample.Table table) {
        table.add("(floating|same|longer).\\w+\\(A,A,boolean\\)", in -> List.of(in.positive(3, 4), indices(1)));
        table.add(
                "floating.(?!Sqrt|RSqrt)\\w+|(same.(Sum|Prod|ASum)|longer.Count\\w+|reduce.Moments\\(A,A,A.*)|same.A?M(ax|in)\\((?!A,A,A\\)).*"
                        + "|custom.(ArgA?M(ax|in)|LogSumExp|Standardize)|summarystats.\\w+",
                in -> List.of(in.positive(3, 4).divi(5), axes(1)));
        table.add("reduce.SufficientStatistics\\(A,A,A\\)", in -> List.of(in.any(3, 4), indices(1), Nd4j.scalar(0.0)));
        table.add(
                "custom.KnnMinDistance",
                in -> List.of(in.any(3), in.positive(3).negi(), in.positive(3), Nd4j.scalar(0.0)));
        table.add(
                "custom.Svd\\(A,boolean,A,A,A\\)",
                in -> List.of(Nd4j.diag(Nd4j.createFromArray(3.0, 2.0)), zeros(2), zeros(2, 2), zeros(2, 2)));
        table.add(
                "reduce.TensorMmul\\(.*int\\[]\\[]\\)",
                in -> List.of(in.any(2, 3, 4), in.any(4, 3, 5), new int[][] {{1, 2}, {1, 0}}));
    }

    private static void layers(Sample.Table table) {
        table.add("convolution.Pooling2D", in -> List.of(in.any(1, 2, 4, 6), zeros(1, 2, 3, 4), pooling()));
        table.add("convolution.Upsampling3d", in -> List.of(in.any(1, 2, 3, 2, 3), true, 1, 2, 3));
        table.add(
                "convolution.DeConv2DTF",
                in -> List.of(
                        arrays(indices(1, 2, 4, 6), in.any(2, 3, 2, 3), in.any(1, 3, 3, 4)),
                        arrays(zeros(1, 2, 4, 6)),
                        DeConv2DConfig.builder().kH(2).kW(3).build()));
        table.add(
                "convolution.LocalResponseNormalization\\(A,A,.*",
                in -> List.of(
                        in.any(1, 2, 3, 5), zeros(1, 2, 3, 5), new LocalResponseNormalizationConfig(0.5, 0.75, 2, 1)));
        table.add(
                "image.Resize(Area|Bilinear)\\(A,A,.*",
                in -> List.of(
                        in.any(1, 3, 4, 2).castTo(DataType.FLOAT), Nd4j.create(DataType.FLOAT, 1, 5, 6, 2), 5, 6));
        table.add("image.ImageResize", in -> List.of(in.any(1, 3, 4, 2).castTo(DataType.FLOAT), indices(6, 8), -0.5));
        table.add(
                "image.NonMaxSuppressionWithOverlaps",
                in -> List.of(Nd4j.eye(3).castTo(in.type), in.positive(3), 3, 0.5, 0.0));
        table.add(
                "custom.DrawBoundingBoxes",
                in -> List.of(
                        in.any(1, 4, 5, 3).castTo(DataType.FLOAT),
                        Nd4j.createFromArray(0.1f, 0.1f, 0.9f, 0.6f).reshape(1, 1, 4),
                        in.any(1, 3).castTo(DataType.FLOAT)));
        table.add(
                "custom.FusedBatchNorm",
                in -> List.of(in.any(2, 3, 4, 5), in.any(5), in.any(5), 0, 1, zeros(2, 3, 4, 5), zeros(5), zeros(5)));
        table.add(
                "loss.WeightedCrossEntropyLoss",
                in -> List.of(in.positive(3, 4).divi(5), in.any(3, 4), in.positive(4)));
        table.add("custom.LayerNorm\\(A,A,A,boolean.*", in -> List.of(in.any(3, 4), in.any(4), axes(1)));
        table.add("scalar.PRelu\\(A,A,A,.*", in -> List.of(in.any(2, 3, 4), zeros(2, 3, 4), in.any(3), axes(2)));
    }

    private static Pooling2DConfig pooling() {
        return Pooling2DConfig.builder().kH(2).kW(3).build();
    }

    private static void gradients(Sample.Table table) {
        table.add("bp.SumBp\\(A,A,A,boolean\\)", in -> List.of(in.any(3, 4), Nd4j.scalar(0.5)));
        table.add("bp.(?!Dot|Cum|Pow)\\w+Bp\\((?!.*boolean,A).*", in -> List.of(in.any(3, 4), in.any(3), axes(1)));
        table.add("bp.Cum\\w+Bp\\(A,A,A,(boolean,)+int\\[]\\)", in -> List.of(in.any(3, 4), in.any(3, 4), axes(1)));
        table.add("bp.PowBp", in -> List.of(in.positive(3, 4), in.any(3, 4), in.any(3, 4)));
        table.add("bp.Cum\\w+Bp", in -> List.of(in.any(3, 4), in.any(3, 4), indices(1), zeros(3, 4)));
        table.add("bp.DotBp", in -> List.of(in.any(3, 4), in.any(3, 4), in.any(3), axes(1)));
        table.add("reduce.MmulBp", in -> List.of(in.any(3, 3), in.any(3, 3), in.any(3, 3), MMulTranspose.allFalse()));
        table.add(
                "reduce.TensorMmulBp",
                in -> List.of(in.any(3, 3), in.any(3, 3), in.any(3, 3), new int[][] {{1}, {0}}, axes(1), axes(0)));
        table.add("broadcast.BiasAddGrad", in -> List.of(in.any(3, 4), in.any(4), in.any(3, 4)));
        table.add("custom.CReluBp", in -> List.of(in.any(3, 4), in.any(3, 8)));
        table.add("custom.StandardizeBp", in -> List.of(in.any(3, 4), in.any(3, 4), axes(1)));
        table.add(
                "custom.LayerNormBp\\((A,){7}b.*",
                in -> List.of(
                        in.any(3, 4), in.any(4), in.any(4), in.any(3, 4), zeros(3, 4), zeros(4), zeros(4), axes(1)));
        table.add("gradient.PReluBp", in -> List.of(in.any(3, 4), in.any(4), in.any(3, 4), zeros(3, 4), zeros(4)));
        table.add("convolution.Pooling2DDerivative", in -> List.of(in.any(1, 2, 4, 6), in.any(1, 2, 3, 4), pooling()));
        table.add(
                "convolution.Conv1DDerivative\\(A\\[.*",
                in -> List.of(
                        arrays(in.any(1, 2, 5), in.any(2, 2, 3), in.any(1, 3, 4)),
                        arrays(zeros(1, 2, 5), zeros(2, 2, 3)),
                        Conv1DConfig.builder()
                                .k(2)
                                .paddingMode(PaddingMode.VALID)
                                .build()));
    }
}
