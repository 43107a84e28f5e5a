package io.nd4rs.onnx;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMActivations;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMDataFormat;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMDirectionMode;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMLayerConfig;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.weights.LSTMLayerWeights;

/** The usual LSTM: steps first, whole sequences, the default activations, and no peepholes. */
final class LstmSpellings {
    private static final int BIAS = 3;
    private static final int LENGTHS = 4;
    private static final int FIRST_OUTPUT = 5;
    private static final int FIRST_CELL = 6;
    private static final int PEEPHOLES = 7;

    private static final Map<String, List<LSTMDirectionMode>> DIRECTIONS = Map.of(
            "forward", List.of(LSTMDirectionMode.FWD),
            "reverse", List.of(LSTMDirectionMode.BWD),
            "bidirectional", List.of(LSTMDirectionMode.FWD, LSTMDirectionMode.BWD));

    /** Where ONNX has ND4J's gates: the input, the forget gate, the cell's candidate and the output. */
    private static final long[] GATES = {0, 2, 3, 1};

    private LstmSpellings() {}

    static void addTo(Spellings all) {
        all.addMany("LSTM", LstmSpellings::lstm);
    }

    private static List<SDVariable> lstm(Node node) {
        Attributes attributes = node.attributes;
        List<LSTMDirectionMode> directions = DIRECTIONS.get(attributes.text("direction", "forward"));
        long[] recurrent = node.value(2).shape;
        boolean isPlain = node.type(0).isFPType()
                && directions != null
                && recurrent != null
                && recurrent.length == 3
                && !node.has(LENGTHS)
                && !node.has(PEEPHOLES)
                && !attributes.flag("layout")
                && !attributes.flag("input_forget")
                && !attributes.has("activations")
                && !attributes.has("clip");
        if (!isPlain) {
            return List.of();
        }
        List<SDVariable[]> runs = new ArrayList<>();
        for (LSTMDirectionMode direction : directions) {
            runs.add(run(node, runs.size(), direction, recurrent[2]));
        }
        return List.of(joined(node, runs, 0, 1), joined(node, runs, 1, 0), joined(node, runs, 2, 0))
                .subList(0, Math.min(3, node.outputs().size()));
    }

    private static SDVariable joined(Node node, List<SDVariable[]> runs, int output, int axis) {
        return node.sd.concat(
                axis,
                runs.stream().map(run -> node.sd.expandDims(run[output], axis)).toArray(SDVariable[]::new));
    }

    /** Gives every step's output, the last one, and the last cell. */
    private static SDVariable[] run(Node node, int number, LSTMDirectionMode direction, long units) {
        SameDiff sd = node.sd;
        SDVariable[] own = IntStream.range(0, PEEPHOLES)
                .mapToObj(place ->
                        place > 0 && node.has(place) ? sd.gather(node.wide(place), sd.constant(number), 0) : null)
                .toArray(SDVariable[]::new);
        SDVariable order = node.longs(LongStream.of(GATES)
                .flatMap(gate -> LongStream.range(gate * units, (gate + 1) * units))
                .toArray());
        LSTMLayerWeights weights = LSTMLayerWeights.builder()
                .weights(sd.transpose(sd.gather(own[1], order, 0)))
                .rWeights(sd.transpose(sd.gather(own[2], order, 0)))
                .bias(node.has(BIAS) ? sd.gather(sd.reshape(own[BIAS], 2, -1).sum(0), order, 0) : null)
                .build();
        LSTMLayerConfig config = LSTMLayerConfig.builder()
                .lstmdataformat(LSTMDataFormat.TNS)
                .directionMode(direction)
                .gateAct(LSTMActivations.SIGMOID)
                .cellAct(LSTMActivations.TANH)
                .outAct(LSTMActivations.TANH)
                .retFullSequence(true)
                .retLastH(true)
                .retLastC(true)
                .build();
        return sd.rnn.lstmLayer(node.wide(0), own[FIRST_CELL], own[FIRST_OUTPUT], null, weights, config);
    }
}
