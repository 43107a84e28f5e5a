package io.nd4rs.internal.samediff;

import static io.nd4rs.internal.samediff.Rules.ZERO;
import static io.nd4rs.internal.samediff.Tensors.reshape;
import static io.nd4rs.internal.samediff.Tensors.sumLike;
import static io.nd4rs.internal.samediff.Tensors.withLastAxis;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.layers.ExternalErrorsFunction;

/** Losses. The op named after each with "_grad" takes no gradient, and differentiates the sum of the loss's elements. */
final class LossRules {
    private LossRules() {}

    static void addTo(Rules rules) {
        rules.joint(
                "absolute_difference_loss cosine_distance_loss hinge_loss huber_loss log_loss log_poisson_loss"
                        + " mean_pairwssqerr_loss mean_sqerr_loss sigm_cross_entropy_loss softmax_cross_entropy_loss",
                LossRules::weighted);
        rules.joint("softmax_cross_entropy_loss_with_logits", LossRules::crossEntropy);
        rules.each(
                "sparse_softmax_cross_entropy_loss_with_logits",
                ZERO,
                pass -> ofSum(pass, pass.inputs())[0].muli(withLastAxis(pass.dy())));
        rules.each("l2_loss", pass -> pass.x().mul(pass.dy()));
        rules.each("ctc_loss", ZERO, LossRules::ctc);
        rules.symbolic(ExternalErrorsFunction.OP_NAME, (op, gradients) -> externalErrors(op));
    }

    private static INDArray[] ofSum(Pass pass, INDArray... inputs) {
        return pass.withArguments(pass.op().opName() + "_grad", inputs).all();
    }

    /** The inputs are predictions, weights and labels. If the terms are not reduced, each one's gradient joins its weight. */
    private static INDArray[] weighted(Pass pass) {
        if (pass.dy().length() == 1) {
            return Arrays.stream(ofSum(pass, pass.inputs()))
                    .map(gradient -> gradient.muli(reshape(pass.dy())))
                    .toArray(INDArray[]::new);
        }
        INDArray weights = alignedWeights(pass.x(1), pass.dy());
        INDArray[] gradients = ofSum(pass, pass.x(0), pass.dy().mul(weights), pass.x(2));
        gradients[1] = sumLike(gradients[1].muli(pass.dy()), weights);
        return gradients;
    }

    /** Weights broadcast to the terms, but may differ from them by axes of size 1. */
    private static INDArray alignedWeights(INDArray weights, INDArray terms) {
        if (weights.length() == terms.length()) {
            return reshape(weights, terms.shape());
        }
        long[] shape = new long[terms.rank()];
        Arrays.setAll(shape, axis -> axis < weights.rank() ? weights.size(axis) : 1);
        return reshape(weights, shape);
    }

    private static INDArray[] crossEntropy(Pass pass) {
        INDArray factors = new Lanes(pass.x(0), new int[] {pass.intAt(0, -1)}).kept(pass.dy());
        return Arrays.stream(ofSum(pass, pass.inputs()))
                .map(gradient -> gradient.mul(factors))
                .toArray(INDArray[]::new);
    }

    private static INDArray ctc(Pass pass) {
        return pass.withArguments("ctc_loss_grad", pass.inputs()).first().mul(withLastAxis(withLastAxis(pass.dy())));
    }

    /** The caller gives these gradients, under the names that SameDiff gives to gradients. */
    private static List<SDVariable> externalErrors(DifferentialFunction op) {
        return Arrays.stream(op.args())
                .map(input -> op.getSameDiff().placeHolder(input.name() + "-grad", input.dataType(), (long[]) null))
                .collect(Collectors.toList());
    }
}
