package io.nd4rs.internal.samediff;

import static io.nd4rs.internal.samediff.Tensors.counting;
import static io.nd4rs.internal.samediff.Tensors.flat;
import static io.nd4rs.internal.samediff.Tensors.indicator;
import static io.nd4rs.internal.samediff.Tensors.join;
import static io.nd4rs.internal.samediff.Tensors.part;
import static io.nd4rs.internal.samediff.Tensors.reshape;
import static io.nd4rs.internal.samediff.Tensors.rows;
import static io.nd4rs.internal.samediff.Tensors.scatterSum;
import static io.nd4rs.internal.samediff.Tensors.zeros;

import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Convolution, pooling and their kin. The copy of such an op keeps its arguments, but only part of its configuration. */
final class WindowRules {
    private WindowRules() {}

    static void addTo(Rules rules) {
        for (String op : List.of("conv2d", "depthwise_conv2d", "avgpool2d", "avgpool3dnew", "maxpool3dnew")) {
            rules.joint(op, pass -> pass.backward(op + "_bp"));
        }
        rules.each("col2im", WindowRules::patches);
        rules.joint("dilation2d", WindowRules::dilated);
    }

    /** The integer arguments are the stride, the padding, the image's sides and the dilation, each down then across. */
    private static INDArray patches(Pass pass) {
        long[] ints = pass.ints();
        return Call.of("im2col", pass.dy())
                .ints(pass.x().size(2), pass.x().size(3), ints[0], ints[1], ints[2], ints[3], ints[6], ints[7], 0)
                .first();
    }

    /** Weights of −∞ switch off all taps but one, which shows what that tap saw, and where. The first tap that wins counts. */
    private static INDArray[] dilated(Pass pass) {
        INDArray image = pass.x(0);
        INDArray weights = rows(pass.x(1));
        INDArray numbered = reshape(counting(DataType.DOUBLE, image.length()), image.shape());
        INDArray unclaimed = pass.dy().dup();
        INDArray atImage = zeros(image, image.length());
        INDArray[] atTaps = new INDArray[Math.toIntExact(weights.size(0))];
        for (int tap = 0; tap < atTaps.length; tap++) {
            INDArray claimed =
                    indicator(seenBy(tap, pass, image).add(flat(part(weights, 0, tap, 1))), "equals", pass.y());
            unclaimed.subi(claimed.muli(unclaimed));
            atTaps[tap] = rows(claimed).sum(0);
            atImage.addi(scatterSum(claimed, Transforms.max(seenBy(tap, pass, numbered), 0), image.length()));
        }
        return new INDArray[] {atImage, join(0, atTaps)};
    }

    private static INDArray seenBy(int tap, Pass pass, INDArray image) {
        INDArray[] operands = pass.inputs();
        INDArray switches = rows(zeros(image, operands[1].shape())).assign(Double.NEGATIVE_INFINITY);
        part(switches, 0, tap, 1).assign(0);
        operands[0] = image;
        operands[1] = reshape(switches, operands[1].shape());
        return pass.forward(operands)[0];
    }
}
