package io.nd4rs.samediff;

import static io.nd4rs.samediff.Arguments.NONE;
import static io.nd4rs.samediff.Arguments.any;
import static io.nd4rs.samediff.Arguments.between;
import static io.nd4rs.samediff.Arguments.ints;
import static io.nd4rs.samediff.Arguments.labelled;
import static io.nd4rs.samediff.Arguments.oneOf;
import static io.nd4rs.samediff.Arguments.scalar;
import static io.nd4rs.samediff.Arguments.sizes;

import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.lang3.ArrayUtils;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.LSTMBlock;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMActivations;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMConfiguration;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMDataFormat;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMDirectionMode;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMLayerConfig;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.RnnDataFormat;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.weights.GRUWeights;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.weights.LSTMLayerWeights;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.weights.LSTMWeights;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.weights.SRUWeights;

/** Recurrent layers. Steps, examples and features all number 3, so one input serves every format. There are 2 units. */
final class RecurrenceCases {
    private static final Arguments.Made SEQUENCE = any(3, 3, 3);
    private static final Arguments.Made STEP = any(3, 3);
    private static final Arguments.Made STATE = any(3, 2);

    private RecurrenceCases() {}

    static void addTo(Sweep sweep) {
        sweep.rnn.call("gru", SEQUENCE, STATE, any(3, 6), any(2, 6), any(6));
        sweep.rnn.call("gruCell", STEP, STATE, labelled("weights", scene -> GRUWeights.builder()
                .ruWeight(scene.get(any(5, 4)))
                .cWeight(scene.get(any(5, 2)))
                .ruBias(scene.get(any(4)))
                .cBias(scene.get(any(2)))
                .build()));
        sweep.rnn.call("sru", any(2, 3, 4), any(2, 3), simple(9, 3));
        sweep.rnn.call("sru", any(2, 3, 4), any(2, 3), any(2, 3), simple(9, 3));
        sweep.rnn.call("sruCell", any(2, 3), any(2, 3), simple(3, 9));
        blocks(sweep);
        layers(sweep, LSTMDirectionMode.FWD, LSTMDataFormat.TNS);
        layers(sweep, LSTMDirectionMode.BWD, LSTMDataFormat.NST);
        layers(sweep, LSTMDirectionMode.BIDIR_SUM, LSTMDataFormat.NTS);
        layers(sweep, LSTMDirectionMode.BIDIR_CONCAT, LSTMDataFormat.TNS);
        layers(sweep, LSTMDirectionMode.BIDIR_EXTRA_DIM, LSTMDataFormat.T2NS);
    }

    private static Arguments.Made simple(long... shape) {
        return labelled("weights", scene -> SRUWeights.builder()
                .weights(scene.get(any(shape)))
                .bias(scene.get(any(6)))
                .build());
    }

    private static void blocks(Sweep sweep) {
        Arguments.Made weights = labelled("weights", scene -> LSTMWeights.builder()
                .weights(scene.get(any(5, 8)))
                .inputPeepholeWeights(scene.get(any(2)))
                .forgetPeepholeWeights(scene.get(any(2)))
                .outputPeepholeWeights(scene.get(any(2)))
                .bias(scene.get(any(8)))
                .build());
        for (RnnDataFormat format : RnnDataFormat.values()) {
            LSTMConfiguration plain =
                    LSTMConfiguration.builder().dataFormat(format).build();
            LSTMConfiguration rich = LSTMConfiguration.builder()
                    .dataFormat(format)
                    .peepHole(true)
                    .forgetBias(0.5)
                    .clippingCellValue(0.6)
                    .build();
            sweep.rnn.call("lstmCell", STEP, STATE, STATE, weights, oneOf(plain, rich));
            sweep.rnn.call("lstmblock", scalar(3), SEQUENCE, STATE, STATE, weights, oneOf(plain, rich));
            sweep.rnn.call("lstmblock", SEQUENCE, weights, plain);
            // The constructor exchanges its first two arguments.
            sweep.add("LSTMBlock", scene -> new LSTMBlock(
                            scene.graph,
                            scene.get(SEQUENCE),
                            scene.get(scalar(3)),
                            scene.get(STATE),
                            scene.get(STATE),
                            (LSTMWeights) weights.in(scene),
                            rich)
                    .outputVariables());
        }
    }

    private static void layers(Sweep sweep, LSTMDirectionMode direction, LSTMDataFormat format) {
        boolean isTwoWay = direction != LSTMDirectionMode.FWD && direction != LSTMDirectionMode.BWD;
        Function<long[], Arguments.Made> each =
                shape -> between(-1, 1, isTwoWay ? ArrayUtils.insert(0, shape, 2) : shape);
        Function<Scene, LSTMLayerWeights.LSTMLayerWeightsBuilder> matrices = scene -> LSTMLayerWeights.builder()
                .weights(scene.get(each.apply(sizes(3, 8))))
                .rWeights(scene.get(each.apply(sizes(2, 8))));
        Arguments.Made bare = labelled("bare", scene -> matrices.apply(scene).build());
        Arguments.Made full = labelled("full", scene -> matrices.apply(scene)
                .bias(scene.get(each.apply(sizes(8))))
                .peepholeWeights(scene.get(each.apply(sizes(6))))
                .build());
        Supplier<LSTMLayerConfig.LSTMLayerConfigBuilder> config =
                () -> LSTMLayerConfig.builder().directionMode(direction).lstmdataformat(format);
        Arguments.Choice state = oneOf(NONE, each.apply(sizes(3, 2)));
        LSTMLayerConfig everything = config.get()
                .retLastH(true)
                .retLastC(true)
                .cellClip(0.5)
                .cellAct(LSTMActivations.SOFTSIGN)
                .build();
        sweep.rnn.call("lstmLayer", SEQUENCE, state, state, oneOf(NONE, ints(3, 1, 2)), full, everything);
        sweep.rnn.call(
                "lstmLayer",
                SEQUENCE,
                oneOf(bare, full),
                oneOf(
                        config.get().build(),
                        config.get().retFullSequence(false).retLastC(true).build()));
    }
}
