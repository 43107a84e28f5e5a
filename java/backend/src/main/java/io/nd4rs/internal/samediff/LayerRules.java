package io.nd4rs.internal.samediff;

import static io.nd4rs.internal.samediff.Tensors.axisOf;
import static io.nd4rs.internal.samediff.Tensors.indicator;
import static io.nd4rs.internal.samediff.Tensors.number;
import static io.nd4rs.internal.samediff.Tensors.reshape;
import static io.nd4rs.internal.samediff.Tensors.rows;
import static io.nd4rs.internal.samediff.Tensors.sumAlong;
import static io.nd4rs.internal.samediff.Tensors.sumLike;

import java.util.Arrays;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Dense layers, normalisations and softmax. */
final class LayerRules {
    private LayerRules() {}

    static void addTo(Rules rules) {
        rules.each("softmax", pass -> pass.withArguments("softmax_bp", pass.x(), pass.dy())
                .into(pass.target()));
        rules.each("log_softmax", LayerRules::logSoftmax);
        rules.each("softmax_bp", LayerRules::softmaxSlope, pass -> pass.forward(pass.x(0), pass.dy())[0]);
        rules.joint("batchnorm", LayerRules::batchNorm);
        rules.every("xw_plus_b", pass -> dense(pass, pass.dy(), pass.intAt(0, 0) == 1));
        rules.every(
                "relu_layer",
                pass -> dense(
                        pass,
                        indicator(pass.y(), "greater", number(pass.y(), pass.floatAt(0, 0)))
                                .muli(pass.dy()),
                        false));
    }

    private static int softmaxAxis(Pass pass) {
        return axisOf(pass.x(0), pass.intAt(0, -1));
    }

    private static INDArray logSoftmax(Pass pass) {
        return pass.dy().sub(Transforms.exp(pass.y()).mul(sumAlong(pass.dy(), softmaxAxis(pass))));
    }

    /** The op is s·(w − Σ s·w), where s is the softmax of the first input and w is the second. */
    private static INDArray softmaxSlope(Pass pass) {
        INDArray chances = pass.withArguments("softmax", pass.x()).first();
        INDArray weights = pass.x(1);
        INDArray centred = weights.sub(sumAlong(chances.mul(weights), softmaxAxis(pass)));
        INDArray atChances =
                centred.muli(pass.dy()).subi(weights.mul(sumAlong(chances.mul(pass.dy()), softmaxAxis(pass))));
        return pass.forward(pass.x(), atChances)[0];
    }

    /**
     * The mean and the variance are inputs like any other, whereas {@code batchnorm_bp} takes them to be the batch's own. The
     * first two integer arguments say whether a gain and a shift follow them, and the rest are the channels' axes.
     */
    private static INDArray[] batchNorm(Pass pass) {
        INDArray x = pass.x(0);
        int[] channelAxes = pass.ints().length > 2 ? pass.intsFrom(2) : new int[] {-1};
        long[] perChannel = ArrayUtil.nTimes(x.rank(), 1L);
        Arrays.stream(channelAxes).forEach(axis -> perChannel[axisOf(x, axis)] = x.size(axis));
        boolean hasGain = pass.intAt(0, 0) != 0;
        INDArray spread = reshape(pass.x(2), perChannel).add(pass.floats()[0]);
        INDArray deviation = Transforms.sqrt(spread);
        INDArray scale = hasGain ? reshape(pass.x(3), perChannel).div(deviation) : deviation.rdiv(1);
        INDArray atShift = sumLike(pass.dy(), scale);
        INDArray atScale = sumLike(x.sub(reshape(pass.x(1), perChannel)).muli(pass.dy()), scale);
        INDArray atMean = atShift.mul(scale).negi();
        INDArray atVariance = atScale.mul(scale).divi(spread).divi(-2);
        INDArray atFourth = hasGain ? atScale.div(deviation) : atShift;
        return new INDArray[] {pass.dy().mul(scale), atMean, atVariance, atFourth, atShift};
    }

    private static INDArray dense(Pass pass, INDArray atSums, boolean hasRowForEachOutput) {
        if (pass.input() == 2) {
            return rows(atSums).sum(0);
        }
        if (pass.input() == 0) {
            return Call.of("matmul", atSums, pass.x(1))
                    .ints(0, hasRowForEachOutput ? 0 : 1)
                    .into(pass.target());
        }
        return Call.of("matmul", pass.x(0), atSums)
                .ints(1, 0, hasRowForEachOutput ? 1 : 0)
                .into(pass.target());
    }
}
