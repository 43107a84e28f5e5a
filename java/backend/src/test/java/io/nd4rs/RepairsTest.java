package io.nd4rs;

import static io.nd4rs.NamedOps.doubles;
import static io.nd4rs.NamedOps.longs;
import static io.nd4rs.NamedOps.op;
import static io.nd4rs.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.nd4j.autodiff.loss.LossReduce;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.image.ResizeArea;
import org.nd4j.linalg.api.ops.impl.layers.convolution.Pooling2D;
import org.nd4j.linalg.api.ops.impl.layers.convolution.Upsampling3d;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.PaddingMode;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Pooling2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Pooling3DConfig;
import org.nd4j.linalg.api.ops.impl.loss.WeightedCrossEntropyLoss;
import org.nd4j.linalg.api.ops.impl.reduce.Moments;
import org.nd4j.linalg.api.ops.impl.reduce.SufficientStatistics;
import org.nd4j.linalg.api.ops.impl.reduce3.EqualsWithEps;
import org.nd4j.linalg.api.ops.impl.shape.Create;
import org.nd4j.linalg.api.ops.impl.shape.Eye;
import org.nd4j.linalg.api.ops.impl.transforms.custom.Assign;
import org.nd4j.linalg.api.ops.impl.transforms.custom.LogSoftMax;
import org.nd4j.linalg.api.ops.impl.transforms.custom.Svd;
import org.nd4j.linalg.convolution.Convolution;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.factory.ops.NDBase;

/** What op classes mean, where a comparison of a namespace method's values with nd4j-native's would not show it. */
class RepairsTest {
    private static final NDBase BASE = new NDBase();

    @Test
    void anOpObjectMeansTheSameEachTimeItRuns() {
        LogSoftMax op = new LogSoftMax(doubles(0, 1, 0, 1).reshape(2, 2), 0);
        INDArray halves = Nd4j.valueArrayOf(new long[] {2, 2}, -Math.log(2), DataType.DOUBLE);
        assertEquals(halves, Nd4j.exec(op)[0]);
        assertEquals(halves, Nd4j.exec(op)[0]);
    }

    @Test
    void svdGivesItsVectorsOnRequest() {
        INDArray matrix = doubles(3, 0, 0, 0, 4, 0).reshape(2, 3);
        assertEquals(doubles(4, 3), Nd4j.linalg().svd(matrix, true, true));
        INDArray[] thin = Nd4j.exec(new Svd(matrix, false, true, 16));
        assertEquals(matrix, thin[1].mulRowVector(thin[0]).mmul(thin[2].transpose()));
    }

    @Test
    void arraysOfSettingsAreNotOverwritten() {
        INDArray axes = longs(1);
        assertEquals(longs(3, 7), Nd4j.math().sum(longs(1, 2, 3, 4).reshape(2, 2), axes));
        assertEquals(longs(1), axes);
    }

    @Test
    void aConstructorKeepsItsMeaningWhereItsNamespaceHasAnother() {
        INDArray target = doubles(0, 0);
        BASE.assign(target, doubles(1, 2));
        assertEquals(doubles(1, 2), target);
        Nd4j.exec(new Assign(doubles(3, 4), target));
        assertEquals(doubles(3, 4), target);

        assertEquals(doubles(1), Nd4j.math().floorMod(doubles(-3), 2));
        assertEquals(doubles(-1), doubles(-3).fmodi(2));

        INDArray volume = Nd4j.ones(1, 1, 1, 1, 1);
        assertArrayEquals(new long[] {1, 1, 4, 2, 3}, Nd4j.exec(new Upsampling3d(volume, true, 2, 3, 4))[0].shape());
    }

    @Test
    void createKeepsItsOrderInAGraph() {
        SameDiff graph = SameDiff.create();
        Create op = new Create(graph, graph.constant(longs(2, 3)), DataType.FLOAT, "f", true);
        op.addInputArgument(longs(2, 3));
        assertEquals('f', op.calculateOutputShape().get(0).getOrder());
    }

    @Test
    void repeatKeepsItsAxisInASavedGraphOrSaysThatItCannot() throws IOException {
        SameDiff graph = SameDiff.create();
        graph.repeat("repeated", graph.constant(doubles(1, 2).reshape(1, 2)), graph.constant(longs(2)), 1);
        SameDiff early = SameDiff.fromFlatBuffers(graph.asFlatBuffers(false));
        assertRefused("lost its axis", () -> early.getVariable("repeated").eval());
        INDArray expected = doubles(1, 1, 2, 2).reshape(1, 4);
        assertEquals(expected, graph.getVariable("repeated").eval());
        assertEquals(
                expected,
                SameDiff.fromFlatBuffers(graph.asFlatBuffers(false))
                        .getVariable("repeated")
                        .eval());
    }

    @Test
    void tensorMmulKeepsItsAxesInAGraphThatWasEvaluated() throws IOException {
        SameDiff graph = SameDiff.create();
        SDVariable x = graph.constant(doubles(1, 2, 3, 4).reshape(2, 2));
        SDVariable product = graph.tensorMmul("product", x, x, new int[] {0, 1}, new int[] {1, 0});
        assertEquals(29, product.eval().getDouble(0));
        assertEquals(
                29,
                SameDiff.fromFlatBuffers(graph.asFlatBuffers(false))
                        .getVariable("product")
                        .eval()
                        .getDouble(0));
    }

    @Test
    void pooling3dKeepsItsAxesInASavedGraphAndInItsGradient() throws IOException {
        SameDiff graph = SameDiff.create();
        SDVariable x = graph.var("x", doubles(1, 2, 4, 3).reshape(1, 1, 1, 2, 2));
        graph.cnn()
                .maxPooling3d(
                        "pooled", x, Pooling3DConfig.builder().kD(1).kH(1).kW(2).build())
                .sum()
                .markAsLoss();
        for (SameDiff each : List.of(graph, SameDiff.fromFlatBuffers(graph.asFlatBuffers(false)))) {
            assertEquals(
                    doubles(2, 4).reshape(1, 1, 1, 2, 1),
                    each.getVariable("pooled").eval());
            assertEquals(
                    doubles(0, 1, 1, 0).reshape(1, 1, 1, 2, 2),
                    each.calculateGradients(null, "x").get("x"));
        }
    }

    @Test
    void averagePoolingCountsThePaddingOnRequest() {
        Pooling2DConfig config = Pooling2DConfig.builder()
                .kH(1)
                .kW(2)
                .pW(1)
                .divisor(Pooling2D.Divisor.INCLUDE_PADDING)
                .build();
        INDArray image = doubles(4).reshape(1, 1, 1, 1);
        assertEquals(doubles(2, 2).reshape(1, 1, 1, 2), Nd4j.cnn().avgPooling2d(image, config));
        SameDiff graph = SameDiff.create();
        assertRefused("extra(1)", graph.cnn().avgPooling2d(graph.constant(image), config)::eval);
    }

    @Test
    void col2imTakesAnImageOfItsKernelsSize() {
        // DL4J asks for this in "same" mode, where the last windows hang over the edge.
        INDArray image = Nd4j.zeros(DataType.DOUBLE, 1, 1, 2, 2);
        Convolution.col2im(Nd4j.ones(DataType.DOUBLE, 1, 1, 2, 2, 2, 2), image, 1, 1, 0, 0, 2, 2, 1, 1);
        assertEquals(doubles(1, 2, 2, 4).reshape(1, 1, 2, 2), image);
    }

    @Test
    void causalPoolingSeesNoLaterStep() {
        Pooling2DConfig config = Pooling2DConfig.builder()
                .kH(1)
                .kW(2)
                .sW(2)
                .paddingMode(PaddingMode.CAUSAL)
                .build();
        assertEquals(
                doubles(1, 3).reshape(1, 1, 1, 2),
                Nd4j.cnn().maxPooling2d(doubles(1, 2, 3, 4).reshape(1, 1, 1, 4), config));
    }

    @Test
    void weightedCrossEntropyTellsItsArraysApart() {
        INDArray targets = doubles(1, 0).reshape(2, 1);
        INDArray logits = doubles(0, Math.log(3)).reshape(2, 1);
        INDArray expected = doubles(5 * Math.log(2), Math.log(4)).reshape(2, 1);
        assertEquals(expected, Nd4j.exec(new WeightedCrossEntropyLoss(targets, logits, doubles(5)))[0]);
        assertEquals(expected, Nd4j.exec(new WeightedCrossEntropyLoss(LossReduce.SUM, logits, doubles(5), targets))[0]);
        SameDiff graph = SameDiff.create();
        SDVariable loss = new WeightedCrossEntropyLoss(
                        graph, graph.constant(targets), graph.constant(logits), graph.constant(doubles(5)))
                .outputVariable();
        assertEquals(expected, loss.eval());
    }

    @Test
    void settingsThatStayInFieldsAreUsed() {

        assertEquals(
                0,
                Nd4j.exec(new EqualsWithEps(doubles(1), doubles(1.25), Nd4j.scalar(9.0), 0.5))
                        .getDouble(0));
        SameDiff graph = SameDiff.create();
        SDVariable eyes =
                new Eye(graph, graph.constant(2), graph.constant(3), DataType.FLOAT, new int[] {4}).outputVariable();
        assertArrayEquals(new long[] {4, 2, 3}, eyes.eval().shape());
        SDVariable image = graph.constant(Nd4j.createFromArray(1f, 3f).reshape(1, 1, 2, 1));
        assertEquals(
                2,
                new ResizeArea(graph, image, 1, 1, false)
                        .outputVariable()
                        .eval()
                        .getDouble(0));
    }

    @Test
    void sparseToDenseDropsNoFractionInAGraph() {
        SameDiff graph = SameDiff.create();
        SDVariable indices = graph.constant(longs(1).reshape(1, 1));
        SDVariable shape = graph.constant(longs(3));
        SDVariable values = graph.constant(doubles(7.5));
        assertEquals(
                doubles(0, 7.5, 0),
                graph.sparseToDense(indices.castTo(DataType.DOUBLE), shape, values)
                        .eval());
        assertRefused("Cast the indices", graph.sparseToDense(indices, shape, values)::eval);
    }

    @Test
    void momentsAreWrittenToGivenOutputs() {
        INDArray[] outputs = {doubles(0, 0), doubles(0, 0)};
        Nd4j.exec(new Moments(doubles(1, 3, 2, 6).reshape(2, 2), outputs[0], outputs[1], 1));
        assertArrayEquals(new INDArray[] {doubles(2, 4), doubles(1, 4)}, outputs);
    }

    @Test
    void sufficientStatisticsSubtractTheirShift() {
        INDArray[] sums = op("sufficient_statistics", doubles(1, 2, 3), longs(0))
                .floats(10)
                .run();
        op("normalize_moments", sums[0], sums[1], sums[2]).floats(10).gives(Nd4j.scalar(2.0), Nd4j.scalar(2.0 / 3));
        assertArrayEquals(
                new INDArray[] {Nd4j.scalar(3.0), Nd4j.scalar(-24.0), Nd4j.scalar(194.0)},
                Nd4j.exec(new SufficientStatistics(doubles(1, 2, 3), longs(0), Nd4j.scalar(10.0))));
    }

    @Test
    void theLeastValueOfATypeClipsNothing() {
        for (DataType type : List.of(DataType.FLOAT16, DataType.BFLOAT16, DataType.FLOAT, DataType.DOUBLE)) {
            INDArray least = BASE.minMax(type.toInt(), 0);
            assertEquals(-BASE.minMax(type.toInt(), 1).getDouble(0), least.getDouble(0));
            assertEquals(
                    doubles(-3, 1).castTo(type),
                    BASE.clipByValue(doubles(-3, 2).castTo(type), least, Nd4j.scalar(type, 1)));
        }
    }

    @Test
    void boundsOfAClipBroadcast() {
        INDArray x = doubles(-3, 2, 7, Double.NaN).reshape(2, 2);
        assertArrayEquals(
                new double[] {0, 3, 6, Double.NaN},
                BASE.clipByValue(x, doubles(0, 3), Nd4j.scalar(6.0)).ravel().toDoubleVector());
        assertRefused("does not broadcast", () -> BASE.clipByValue(x, doubles(0, 1, 2), Nd4j.scalar(6.0)));
        assertRefused("is above", () -> BASE.clipByValue(x, Nd4j.scalar(7.0), Nd4j.scalar(6.0)));
    }

    @Test
    void ctcLossTakesLogits() {
        // Of the four equally likely spellings of two frames, all but two blanks read as the one label.
        INDArray logits = Nd4j.valueArrayOf(new long[] {1, 2, 2}, 7.0, DataType.DOUBLE);
        assertEquals(doubles(-Math.log(0.75)), Nd4j.loss().ctcLoss(longs(0).reshape(1, 1), logits, longs(1), longs(2)));
    }

    @Test
    void lstmBlockStopsAfterItsGreatestNumberOfSteps() {
        INDArray[] whole = lstmBlock(3);
        INDArray[] stopped = lstmBlock(2);
        for (int output = 0; output < whole.length; output++) {
            assertTrue(whole[output].getDouble(2) > 0);
            assertEquals(whole[output].putScalar(2, 0), stopped[output]);
        }
    }

    private static INDArray[] lstmBlock(long steps) {
        INDArray state = Nd4j.ones(1, 1);
        INDArray peephole = Nd4j.ones(1);
        return op(
                        "lstmBlock",
                        Nd4j.scalar(steps),
                        Nd4j.ones(3, 1, 1),
                        state,
                        state,
                        Nd4j.ones(2, 4),
                        peephole,
                        peephole,
                        peephole,
                        Nd4j.ones(4))
                .ints(0, 0)
                .floats(0, 0)
                .run();
    }

    @Test
    void theShapelessEmptyArrayStaysShapeless() {
        INDArray empty = Nd4j.empty(DataType.FLOAT);
        for (INDArray other : List.of(empty, Nd4j.scalar(2f), Nd4j.ones(DataType.FLOAT, 3, 4))) {
            assertShapeless(DataType.FLOAT, op("add", empty, other).run()[0]);
            assertShapeless(DataType.FLOAT, op("Mul", other, empty).run()[0]);
            assertShapeless(DataType.BOOL, op("less", other, empty).run()[0]);
        }
        assertShapeless(DataType.DOUBLE, BASE.castTo(empty, DataType.DOUBLE));
        assertShapeless(DataType.FLOAT, BASE.transpose(empty));
        assertEquals(0, BASE.rank(empty).getInt(0));
        assertArrayEquals(new long[] {0}, BASE.shape(empty).shape());
        assertArrayEquals(new long[] {0}, Nd4j.concat(0, empty, empty).shape());
    }

    private static void assertShapeless(DataType type, INDArray array) {
        assertEquals(List.of(type, 0, true), List.of(array.dataType(), array.rank(), array.isEmpty()));
    }
}
