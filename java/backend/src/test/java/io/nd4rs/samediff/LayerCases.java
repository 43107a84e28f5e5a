package io.nd4rs.samediff;

import static io.nd4rs.samediff.Arguments.FLAG;
import static io.nd4rs.samediff.Arguments.NONE;
import static io.nd4rs.samediff.Arguments.any;
import static io.nd4rs.samediff.Arguments.axes;
import static io.nd4rs.samediff.Arguments.between;
import static io.nd4rs.samediff.Arguments.constant;
import static io.nd4rs.samediff.Arguments.intRows;
import static io.nd4rs.samediff.Arguments.ints;
import static io.nd4rs.samediff.Arguments.oneOf;
import static io.nd4rs.samediff.Arguments.positive;

import org.nd4j.autodiff.loss.LossReduce;
import org.nd4j.linalg.factory.Nd4j;

/** Dense layers, normalisations, attention and losses. */
final class LayerCases {
    private static final Arguments.Made CUBE = any(3, 3, 3);

    private LayerCases() {}

    static void addTo(Sweep sweep) {
        layers(sweep);
        attention(sweep);
        losses(sweep);
    }

    private static void layers(Sweep sweep) {
        sweep.nn.call("softmax logSoftmax", oneOf(CUBE, any(3), any(2, 4)));
        sweep.nn.call("softmax logSoftmax", CUBE, oneOf(0, 1, 2, -1, -2));
        sweep.nn.call("softmaxDerivative", CUBE, CUBE, oneOf(0, 1, -1));
        sweep.nn.call("linear reluLayer", any(4, 3), any(3, 3), oneOf(any(3), any(1, 3)));
        sweep.nn.call("biasAdd", oneOf(any(3, 3), CUBE, any(2, 3, 3, 3)), any(3), FLAG);
        sweep.nn.call("prelu", CUBE, any(3), oneOf(axes(1), axes(2)));
        sweep.nn.call("prelu", any(2, 3, 2, 2), any(3, 1, 1), axes(2, 3));
        sweep.nn.call(
                "batchNorm",
                CUBE,
                any(3),
                positive(3),
                any(3),
                any(3),
                1e-3,
                oneOf(axes(0), axes(1), axes(2), axes(-1)));
        sweep.nn.call(
                "batchNorm",
                any(2, 3, 4),
                any(1, 3, 4),
                positive(1, 3, 4),
                any(1, 3, 4),
                any(1, 3, 4),
                0.1,
                axes(1, 2));
        sweep.nn.call("layerNorm", oneOf(any(3, 3), any(2, 3, 3, 3)), any(3), any(3), FLAG, oneOf(axes(1), axes(-1)));
        sweep.nn.call("layerNorm", any(2, 3, 3, 3), any(3), FLAG, oneOf(axes(1), axes(1, 2, 3)));
    }

    private static void attention(Sweep sweep) {
        Arguments.Choice mask =
                oneOf(NONE, constant(Nd4j.createFromArray(new double[][] {{1, 1, 0, 1}, {1, 0, 1, 0}})));
        sweep.nn.call("dotProductAttention", any(2, 3, 2), any(2, 3, 4), any(2, 2, 4), mask, FLAG);
        sweep.nn.call("dotProductAttention", any(2, 2, 3, 2), any(2, 2, 3, 4), any(2, 2, 2, 4), mask, FLAG);
        Arguments.Made projection = between(-1, 1, 2, 2, 3);
        sweep.nn.call(
                "multiHeadDotProductAttention",
                any(2, 3, 2),
                any(2, 3, 4),
                any(2, 3, 4),
                projection,
                projection,
                projection,
                any(4, 3),
                mask,
                FLAG);
    }

    private static void losses(Sweep sweep) {
        Arguments.Made labels = positive(3, 3);
        Arguments.Made predictions = positive(3, 3);
        Arguments.Choice reductions = oneOf((Object[]) LossReduce.values());
        Arguments.Choice weights = oneOf(NONE, positive(), positive(3, 3), positive(3, 1), positive(1, 3));
        Arguments.Choice rowWeights = oneOf(NONE, positive(), positive(3, 1));
        sweep.loss.call("absoluteDifference hingeLoss meanSquaredError", labels, any(3, 3), weights, reductions);
        sweep.loss.call(
                "absoluteDifference hingeLoss meanSquaredError sigmoidCrossEntropy", labels, any(3, 3), weights);
        sweep.loss.call("huberLoss logLoss sigmoidCrossEntropy", labels, predictions, weights, reductions, 0.2);
        sweep.loss.call("huberLoss", labels, any(3, 3), weights, 1.0);
        sweep.loss.call("logLoss", labels, predictions);
        sweep.loss.call("logPoisson", labels, any(3, 3), weights, reductions, FLAG);
        sweep.loss.call("logPoisson", labels, any(3, 3), NONE, FLAG);
        sweep.loss.call("cosineDistance", labels, predictions, rowWeights, reductions, oneOf(1, -1));
        sweep.loss.call("cosineDistance", labels, predictions, oneOf(NONE, positive(1, 3)), 0);
        sweep.loss.call("meanPairwiseSquaredError", labels, predictions, rowWeights, reductions);
        sweep.loss.call("meanPairwiseSquaredError softmaxCrossEntropy", labels, predictions, rowWeights);
        sweep.loss.call(
                "softmaxCrossEntropy",
                labels,
                any(3, 3),
                oneOf(NONE, positive(), positive(3), positive(3, 1)),
                reductions,
                oneOf(0.0, 0.1));
        sweep.loss.call(
                "softmaxCrossEntropy",
                positive(2, 3, 4),
                any(2, 3, 4),
                oneOf(NONE, positive(2, 3), positive(2, 1)),
                reductions,
                0.1);
        sweep.loss.call("sparseSoftmaxCrossEntropy", any(3, 4), ints(3, 0, 3));
        sweep.loss.call("sparseSoftmaxCrossEntropy", any(2, 2, 3), intRows(2, 0, 2, 1, 1));
        sweep.loss.call("l2Loss", oneOf(any(2, 3), any()));
        sweep.loss.call("ctcLoss", intRows(2, 1, 2, 2, 2), between(-3, 0, 2, 5, 4), ints(2, 2), ints(5, 4));
    }
}
