package io.nd4rs.onnx;

import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.enums.PadMode;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Padding. The pads are those before each axis, and then those after. */
final class PadSpellings {
    private static final Set<String> REPEATING = Set.of("edge", "reflect", "wrap");

    private PadSpellings() {}

    static void addTo(Spellings all) {
        all.add("Pad", Spellings.FLOATS, PadSpellings::padded);
    }

    private static SDVariable padded(Node node) {
        long[] pads = node.list("pads", 1).orElse(new long[0]);
        boolean onlyAdds = pads.length > 0 && Arrays.stream(pads).allMatch(pad -> pad >= 0);
        String mode = node.attributes.text("mode", "constant");
        Optional<Double> value = node.item(2, node.attributes.real("value", 0));
        if (node.has(3)) {
            return null;
        }
        if (mode.equals("constant") && value.isPresent()) {
            return onlyAdds ? filled(node.x(0), pads, value.get()) : filledAndCut(node, pads, value.get());
        }
        if (!onlyAdds || !REPEATING.contains(mode)) {
            return null;
        }
        SDVariable result = node.x(0);
        for (int axis = 0; axis < pads.length / 2; axis++) {
            long[] ends = {pads[axis], pads[axis + pads.length / 2]};
            if (ends[0] > 0 || ends[1] > 0) {
                result = node.sd.gather(result, sources(node.sd.sizeAt(result, axis), ends, mode), axis);
            }
        }
        return result;
    }

    static SDVariable filled(SDVariable x, long[] pads, double value) {
        SameDiff sd = x.getSameDiff();
        INDArray pairs =
                Nd4j.createFromArray(Node.narrowed(pads)).reshape(2, -1).transpose();
        return sd.nn.pad(x, sd.constant(pairs.dup('c')), PadMode.CONSTANT, value);
    }

    /** For pads that may be negative. Those that are not known are the second input. */
    private static SDVariable filledAndCut(Node node, long[] known, double value) {
        SameDiff sd = node.sd;
        SDVariable pads = sd.reshape(known.length > 0 ? node.longs(known) : node.x(1), 2, -1);
        SDVariable added = sd.math.max(pads, sd.constant(0L));
        SDVariable whole = sd.nn.pad(node.x(0), sd.transpose(added), PadMode.CONSTANT, value);
        SDVariable starts = sd.gather(added.sub(pads), sd.constant(0), 0);
        return sd.slice(whole, starts, sd.shape(node.x(0)).add(pads.sum(0)));
    }

    /** For each place of a padded axis, the place whose element it gets. ND4J's own op reflects only once. */
    private static SDVariable sources(SDVariable side, long[] ends, String mode) {
        SameDiff sd = side.getSameDiff();
        SDVariable one = sd.constant(1L);
        SDVariable last = side.sub(one);
        SDVariable places = sd.range(sd.constant(-ends[0]), side.add(sd.constant(ends[1])), one, DataType.INT64);
        if (mode.equals("edge")) {
            return sd.math.min(sd.math.max(places, sd.constant(0L)), last);
        }
        if (mode.equals("wrap")) {
            return sd.math.floorMod(places, side);
        }
        SDVariable period = sd.math.max(last.add(last), one);
        SDVariable phase = sd.math.floorMod(places, period);
        return sd.math.min(phase, period.sub(phase));
    }
}
