package io.nd4rs.internal.samediff;

import static io.nd4rs.internal.samediff.Tensors.counting;
import static io.nd4rs.internal.samediff.Tensors.divideOrZero;
import static io.nd4rs.internal.samediff.Tensors.indicator;
import static io.nd4rs.internal.samediff.Tensors.join;
import static io.nd4rs.internal.samediff.Tensors.moveAxis;
import static io.nd4rs.internal.samediff.Tensors.number;
import static io.nd4rs.internal.samediff.Tensors.part;
import static io.nd4rs.internal.samediff.Tensors.reshape;
import static io.nd4rs.internal.samediff.Tensors.sumAlong;

import java.util.function.BinaryOperator;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Ops that go through hue, saturation and value. The formulas take images with the channels first. */
final class ColourRules {
    private static final int HUE = 0;
    private static final int SATURATION = 1;
    private static final int VALUE = 2;

    private ColourRules() {}

    static void addTo(Rules rules) {
        rules.each("rgb_to_hsv", pass -> channelsFirst(pass, ColourRules::beforeHsv));
        rules.each("hsv_to_rgb", pass -> channelsFirst(pass, ColourRules::beforeRgb));
        rules.each("adjust_hue", pass -> channelsFirst(pass, (rgb, at) -> turned(rgb, at, amount(pass))), null);
        rules.each(
                "adjust_saturation", pass -> channelsFirst(pass, (rgb, at) -> saturated(rgb, at, amount(pass))), null);
    }

    private static double amount(Pass pass) {
        return pass.inputCount() > 1 ? pass.x(1).getDouble(0) : pass.floats()[0];
    }

    private static INDArray channelsFirst(Pass pass, BinaryOperator<INDArray> formula) {
        int axis = pass.intAt(0, -1);
        return moveAxis(formula.apply(moveAxis(pass.x(), axis, 0), moveAxis(pass.dy(), axis, 0)), 0, axis);
    }

    private static INDArray channel(INDArray image, int channel) {
        return part(image, 0, channel, 1);
    }

    private static INDArray hsv(INDArray rgb) {
        return Call.of("rgb_to_hsv", rgb).ints(0).first();
    }

    private static INDArray turned(INDArray rgb, INDArray gradient, double turn) {
        INDArray hsv = hsv(rgb);
        channel(hsv, HUE).addi(turn);
        return beforeHsv(rgb, beforeRgb(hsv, gradient));
    }

    private static INDArray saturated(INDArray rgb, INDArray gradient, double factor) {
        INDArray hsv = hsv(rgb);
        INDArray scaled = channel(hsv, SATURATION).mul(factor);
        INDArray clipped = Call.of("clipbyvalue", scaled).floats(0, 1).into(channel(hsv, SATURATION));
        INDArray atHsv = beforeRgb(hsv, gradient);
        channel(atHsv, SATURATION).muli(indicator(scaled, "equals", clipped)).muli(factor);
        return beforeHsv(rgb, atHsv);
    }

    /** Returns each channel's share in being the extreme. */
    private static INDArray shares(INDArray rgb, INDArray extreme) {
        INDArray winners = indicator(rgb, "equals", extreme);
        return winners.div(sumAlong(winners, 0));
    }

    /** The value is the greatest channel, and the saturation is 1 − least / greatest. A grey has no hue to pass back. */
    private static INDArray beforeHsv(INDArray rgb, INDArray gradient) {
        INDArray most = rgb.max(true, 0);
        INDArray least = rgb.min(true, 0);
        INDArray range = most.sub(least);
        INDArray next = join(0, channel(rgb, 1), channel(rgb, 2), channel(rgb, 0));
        INDArray previous = join(0, channel(rgb, 2), channel(rgb, 0), channel(rgb, 1));
        INDArray byHue = previous.subi(next)
                .mul(divideOrZero(channel(gradient, HUE), range.mul(range).muli(6)));
        INDArray atLeast = divideOrZero(channel(gradient, SATURATION), most).negi();
        INDArray atMost = channel(gradient, VALUE).sub(divideOrZero(atLeast.mul(least), most));
        return byHue.addi(shares(rgb, most).mul(atMost)).addi(shares(rgb, least).mul(atLeast));
    }

    /** Each channel is value · (1 − saturation · fade). It starts to fade a sixth of a turn from its own hue, over the next sixth. */
    private static INDArray beforeRgb(INDArray hsv, INDArray gradient) {
        long[] oneEach = ArrayUtil.nTimes(hsv.rank(), 1L);
        oneEach[0] = 3;
        INDArray ownHues = reshape(counting(hsv.dataType(), 3).muli(2), oneEach);
        INDArray sixths = channel(hsv, HUE).mul(6).sub(ownHues).addi(3);
        INDArray offset = Call.of("floormod", sixths, number(hsv, 6)).first().subi(3);
        INDArray distance = Transforms.abs(offset).subi(1);
        INDArray fade = Call.of("clipbyvalue", distance).floats(0, 1).first();
        INDArray fadeSlope = indicator(distance, "equals", fade)
                .muli(Transforms.sign(offset))
                .muli(6);
        INDArray atProduct = gradient.mul(channel(hsv, VALUE)).negi();
        return join(
                0,
                sumAlong(atProduct.mul(fadeSlope), 0).muli(channel(hsv, SATURATION)),
                sumAlong(atProduct.mul(fade), 0),
                sumAlong(fade.mul(channel(hsv, SATURATION)).rsubi(1).muli(gradient), 0));
    }
}
