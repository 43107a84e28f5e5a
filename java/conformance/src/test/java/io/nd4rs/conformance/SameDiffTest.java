package io.nd4rs.conformance;

import static io.nd4rs.conformance.FiniteDifferences.any;
import static io.nd4rs.conformance.FiniteDifferences.between;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.nd4j.linalg.api.buffer.DataType.DOUBLE;
import static org.nd4j.linalg.api.buffer.DataType.FLOAT;
import static org.nd4j.linalg.api.buffer.DataType.INT32;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.autodiff.validation.GradCheckUtil;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMLayerConfig;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.weights.LSTMLayerWeights;
import org.nd4j.linalg.api.ops.random.custom.DistributionUniform;
import org.nd4j.linalg.api.ops.random.custom.RandomBernoulli;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Sgd;

/** What SameDiff asks of a backend beyond single ops. */
class SameDiffTest {
    private static final long DRAWS = 64;

    private final SameDiff graph = SameDiff.create();

    /** SameDiff then sends one number as the gradient, and means the sum. */
    @Test
    void anActivationCanBeTheLoss() {
        SDVariable x = graph.var("x", Nd4j.createFromArray(new double[][] {{2, -3}}));
        SDVariable slopes = graph.var("slopes", Nd4j.createFromArray(0.5, 0.25));
        graph.setLossVariables(graph.nn.cReLU(x), graph.nn.prelu(x.reshape(1, 1, 2), slopes, 1));
        Map<String, INDArray> gradients = graph.calculateGradients(Map.of(), "x", "slopes");
        assertEquals(Nd4j.createFromArray(new double[][] {{1 + 1, -1 + 0.25}}), gradients.get("x"));
        assertEquals(Nd4j.createFromArray(0.0, -3.0), gradients.get("slopes"));
    }

    @Test
    @ExtendWith(DefaultsToDouble.class)
    void runningTotalsKeepTheirAxesAndDirectionsInTheGradient() {
        SDVariable x = graph.var("x", any(3, 4));
        SDVariable total = graph.constant(Nd4j.zeros(DOUBLE, 3, 4));
        for (int kind = 0; kind < 8; kind++) {
            total = total.add(graph.cumprod(x, kind % 2 == 1, kind % 4 > 1, kind / 4)
                            .mul(kind + 1))
                    .add(graph.cumsum(x, kind % 2 == 1, kind % 4 > 1, kind / 4).mul(kind + 1));
        }
        graph.math.sin(total).sum().markAsLoss();
        assertTrue(GradCheckUtil.checkGradients(graph, Map.of()));
    }

    @Test
    void trainingFindsALinearMap() {
        INDArray truth = any(3, 2);
        INDArray features = any(32, 3);
        SDVariable weights = graph.var("weights", Nd4j.zeros(DOUBLE, 3, 2));
        SDVariable predictions = graph.placeHolder("x", DOUBLE, -1, 3).mmul(weights);
        graph.loss.meanSquaredError("loss", graph.placeHolder("y", DOUBLE, -1, 2), predictions, null);
        graph.setTrainingConfig(TrainingConfig.builder()
                .updater(new Sgd(0.5))
                .dataSetFeatureMapping("x")
                .dataSetLabelMapping("y")
                .build());
        for (int step = 0; step < 50; step++) {
            graph.fit(new DataSet(features, features.mmul(truth)));
        }
        assertArrayEquals(
                truth.ravel().toDoubleVector(), weights.getArr().ravel().toDoubleVector(), 1e-6);
    }

    @Test
    void shapesFollowThePlaceholders() {
        SDVariable x = graph.placeHolder("x", DOUBLE, -1, 3, -1);
        SDVariable attended = graph.nn.dotProductAttention(x, x, graph.concat(1, x, x), null, true);
        assertArrayEquals(
                new long[] {2, 6, 4}, attended.eval(Map.of("x", any(2, 3, 4))).shape());
        assertArrayEquals(
                new long[] {5, 6, 1}, attended.eval(Map.of("x", any(5, 3, 1))).shape());
    }

    @Test
    @ExtendWith(DefaultsToDouble.class)
    void recurrentLayersPassSameDiffsOwnGradientCheck() {
        LSTMLayerWeights weights = LSTMLayerWeights.builder()
                .weights(graph.var("input", between(-1, 1, 2, 8)))
                .rWeights(graph.var("recurrent", between(-1, 1, 2, 8)))
                .bias(graph.var("bias", between(-1, 1, 8)))
                .build();
        LSTMLayerConfig config = LSTMLayerConfig.builder().retFullSequence(true).build();
        SDVariable lower = graph.rnn.lstmLayer(graph.var("x", any(3, 2, 2)), weights, config)[0];
        SDVariable upper = graph.rnn.gru(
                lower, graph.var(any(2, 2)), graph.var(any(2, 6)), graph.var(any(2, 6)), graph.var(any(6)));
        graph.loss.l2Loss("loss", upper);
        assertTrue(GradCheckUtil.checkGradients(graph, Map.of()));
    }

    @Test
    void aLoopRunsAsOftenAsItsInputSays() {
        SDVariable[] start = {graph.placeHolder("n", INT32), graph.constant("one", 1.0)};
        SDVariable factorial = graph.whileLoop(start, (inner, state) -> state[0].gt(0), (inner, state) ->
                new SDVariable[] {state[0].sub(1), state[1].mul(state[0].castTo(DOUBLE))})[1];
        assertEquals(720, factorial.eval(Map.of("n", Nd4j.scalar(6))).getDouble(0));
        assertEquals(1, factorial.eval(Map.of("n", Nd4j.scalar(0))).getDouble(0));
    }

    @Test
    void aConditionTakesEitherBranch() {
        SDVariable x = graph.placeHolder("x", DOUBLE, 2);
        SDVariable result = graph.ifCond(inner -> x.sum().gt(0), inner -> x.mul(2), inner -> x.sub(10));
        assertEquals(Nd4j.createFromArray(2.0, 4.0), result.eval(Map.of("x", Nd4j.createFromArray(1.0, 2.0))));
        assertEquals(Nd4j.createFromArray(-9.0, -12.0), result.eval(Map.of("x", Nd4j.createFromArray(1.0, -2.0))));
    }

    static Stream<Named<Function<SameDiff, SDVariable>>> randomOps() {
        Function<SameDiff, SDVariable> shape = graph -> graph.constant(Nd4j.createFromArray(DRAWS));
        return Stream.of(
                Named.of("uniform", graph -> graph.random.uniform(0, 1, FLOAT, DRAWS)),
                Named.of("normal", graph -> graph.random.normal(0, 1, FLOAT, DRAWS)),
                Named.of("truncated normal", graph -> graph.random.normalTruncated(0, 1, FLOAT, DRAWS)),
                Named.of("lognormal", graph -> graph.random.logNormal(0, 1, FLOAT, DRAWS)),
                Named.of("bernoulli", graph -> graph.random.bernoulli(0.5, FLOAT, DRAWS)),
                Named.of("binomial", graph -> graph.random.binomial(5, 0.5, FLOAT, DRAWS)),
                Named.of("exponential", graph -> graph.random.exponential(2, FLOAT, DRAWS)),
                Named.of("dropout", graph -> graph.nn.dropout(graph.constant(Nd4j.ones(FLOAT, DRAWS)), 0.5)),
                Named.of("randomuniform", graph -> new DistributionUniform(graph, shape.apply(graph), 0, 1)
                        .outputVariable()),
                Named.of("random_bernoulli", graph -> new RandomBernoulli(graph, shape.apply(graph), 0.5)
                        .outputVariable()));
    }

    @ParameterizedTest
    @MethodSource("randomOps")
    void aRandomOpRepeatsWithTheSeedAndDiffersFromCallToCall(Function<SameDiff, SDVariable> op) {
        SDVariable node = op.apply(graph);
        List<INDArray> draws = twoDraws(node, 7);
        assertEquals(DRAWS, draws.get(0).length());
        assertNotEquals(draws.get(0), draws.get(1));
        assertEquals(draws, twoDraws(node, 7));
        assertNotEquals(draws, twoDraws(node, 8));
    }

    private static List<INDArray> twoDraws(SDVariable node, long seed) {
        Nd4j.getRandom().setSeed(seed);
        return List.of(node.eval().dup(), node.eval().dup());
    }
}
