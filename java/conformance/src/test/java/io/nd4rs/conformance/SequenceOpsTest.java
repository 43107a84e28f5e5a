package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.floats;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.FiniteDifferences.between;
import static io.nd4rs.conformance.FiniteDifferences.joined;
import static io.nd4rs.conformance.MovementCases.longs;
import static io.nd4rs.conformance.MovementCases.matrix;
import static io.nd4rs.conformance.MovementCases.run;
import static io.nd4rs.conformance.SequenceCases.uncounted;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;
import static org.nd4j.linalg.indexing.NDArrayIndex.point;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** The gradients of attention and of recurrent ops, and the arguments that they refuse. */
class SequenceOpsTest {
    private static INDArray small(long... shape) {
        return between(-0.8, 0.8, shape);
    }

    private static INDArray[] operands(String shapes) {
        return SequenceCases.shapes(shapes).map(SequenceOpsTest::small).toArray(INDArray[]::new);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "dot_product_attention; 2,3,2 2,3,4 2,2,4",
                "dot_product_attention; 2,2,3,2 2,2,3,4 2,2,1,4",
                "multi_head_dot_product_attention; 2,3,2 2,2,4 2,3,4 2,3,3 2,3,2 2,1,3 2,3"
            })
    void attention(String op, String shapes) {
        FiniteDifferences.ofOp(op).ints(0, 0).check(operands(shapes));
        INDArray mask = matrix(2, 1, 1, 0, 0, 1, 0, 1, 1);
        FiniteDifferences.of(
                        op,
                        in -> run(op, ints(1, 0), joined(in, mask)),
                        (in, out) -> run(op + "_bp", ints(1), joined(in, out[0], mask)))
                .check(operands(shapes));
    }

    private static void check(LstmCall call) {
        FiniteDifferences.of(call.toString(), call::forward, call::backward)
                .check(call.inputs(SequenceOpsTest::small, DataType.INT32));
    }

    @Test
    void lstmLayerInEveryFormatAndDirection() {
        for (long[] pair : LstmCall.FORMATS_AND_DIRECTIONS) {
            check(new LstmCall(pair[0], pair[1], pair[0] == 1 ? "bhcpxSHC" : "blhcpxSHC"));
        }
        for (String options : List.of("S", "lH", "cC")) {
            check(new LstmCall(0, 1, options));
        }
    }

    @Test
    void lstmLayerWithEveryActivation() {
        for (int kind = 0; kind < LstmCall.CONSTANTS.length; kind++) {
            check(new LstmCall(0, 0, "bhcpSC", kind, 0, 0));
            check(new LstmCall(0, 0, "bhcpSC", 2, kind, kind));
        }
    }

    @Test
    void lstmLayerCell() {
        for (String shapes : List.of("3,5 5,8 2,8 8 3,2 3,2 6", "5 5,8 2,8 2 2")) {
            boolean isFull = shapes.startsWith("3");
            FiniteDifferences.of(
                            shapes,
                            in -> Arrays.copyOf(SequenceCases.lstmCell("lstmLayerCell", isFull, in), 1),
                            (in, out) -> SequenceCases.lstmCell("lstmLayerCellBp", isFull, joined(in, out)))
                    .check(operands(shapes));
        }
    }

    @Test
    void paddingHasNoEffectAndOneValueCanBeAWholeGradient() {
        LstmCall call = new LstmCall(0, 2, "blpS");
        INDArray[] inputs = call.inputs(SequenceOpsTest::small, DataType.INT32);
        INDArray[] outputs = call.forward(inputs);
        INDArray[] gradients = call.backward(inputs, new INDArray[] {Nd4j.onesLike(outputs[0])});
        inputs[0].get(interval(2, 4), interval(0, 2), all()).assign(Double.NaN);
        assertArrayEquals(outputs, call.forward(inputs));
        assertArrayEquals(gradients, call.backward(inputs, new INDArray[] {Nd4j.scalar(1.0)}));
    }

    @Test
    void gru() {
        FiniteDifferences.ofOp("gru").check(operands("4,3,2 3,3 2,9 3,9 9"));
    }

    /** The op takes the gates' whole gradients, which are worked out here from that of the new state. */
    @Test
    void gruCell() {
        FiniteDifferences.of("gruCell_bp", in -> new INDArray[] {custom("gruCell", in)[3]}, (in, out) -> {
                    INDArray[] gates = custom("gruCell", in);
                    INDArray atCandidate = out[0].mul(gates[1].rsub(1));
                    INDArray atLogits = atCandidate.mul(gates[2].mul(gates[2]).rsub(1));
                    INDArray atReset = atLogits.mmul(
                                    in[3].get(interval(2, 5), all()).transpose())
                            .mul(in[1]);
                    INDArray atUpdate = out[0].mul(in[1].sub(gates[2]));
                    return custom("gruCell_bp", joined(in, atReset, atUpdate, atCandidate, out[0]));
                })
                .check(operands("4,2 4,3 5,6 5,3 6 3"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void sru(boolean isMasked) {
        INDArray[] mask = isMasked ? operands("2,4") : new INDArray[0];
        for (String op : List.of("sru", "sru_bi")) {
            boolean isTwoWay = op.equals("sru_bi");
            FiniteDifferences.of(
                            op,
                            in -> {
                                INDArray[] out = uncounted(op, joined(in, mask));
                                return new INDArray[] {lastState(out[1], isTwoWay), out[0]};
                            },
                            (in, out) -> {
                                INDArray states = uncounted(op, joined(in, mask))[1];
                                INDArray[] at = uncounted(op + "_bp", joined(joined(in, states, out[0], out[1]), mask));
                                return new INDArray[] {at[0], at[1].sum(0), at[2].reshape(8), at[3]};
                            })
                    .check(operands(isTwoWay ? "3,2,4 4,12 8 2,4" : "2,4,3 12,4 8 2,4"));
        }
    }

    @Test
    void theHalvesOfATwoWaySruAreOneWayLayers() {
        INDArray[] in = operands("3,2,4 4,12 8 2,4");
        INDArray both = uncounted("sru_bi", in)[0].permute(1, 2, 0);
        INDArray x = in[0].permute(1, 2, 0);
        INDArray weights = in[1].reshape(4, 4, 3).permute(2, 1, 0).dup('c').reshape(12, 4);
        INDArray forward = uncounted("sru", x, weights, in[2], in[3])[0];
        INDArray backward = uncounted("sru", run("reverse", ints(2), x)[0], weights, in[2], in[3])[0];
        assertEquals(forward.get(all(), interval(0, 2)), both.get(all(), interval(0, 2)));
        assertEquals(run("reverse", ints(2), backward)[0].get(all(), interval(2, 4)), both.get(all(), interval(2, 4)));
    }

    private static INDArray lastState(INDArray states, boolean isTwoWay) {
        return isTwoWay
                ? Nd4j.hstack(states.get(point(2), all(), interval(0, 2)), states.get(point(0), all(), interval(2, 4)))
                : states.get(all(), all(), point(2));
    }

    @Test
    void badArgumentsAreRefusedWithTheirCause() {
        LstmCall call = new LstmCall(0, 0, "blS");
        INDArray[] inputs = call.inputs(SequenceOpsTest::small, DataType.INT32);
        Refusals.check("data format is 3", () -> new LstmCall(3, 0, "S").forward(inputs));
        Refusals.check("direction mode is 5", () -> new LstmCall(0, 5, "S").forward(inputs));
        Refusals.check("no output", () -> new LstmCall(0, 0, "b").forward(inputs));
        Refusals.check("call for 6 inputs", () -> new LstmCall(0, 0, "blhS").forward(inputs));
        Refusals.check("needs a gradient", () -> call.backward(inputs, new INDArray[0]));
        Refusals.check("boolean arguments", () -> custom("lstmLayer", ints(0, 0, 2, 0, 0), floats(0), inputs));
        inputs[4] = longs(1, 5, 1);
        Refusals.check("length 5", () -> call.forward(inputs));
        Refusals.check("length -1", () -> custom("static_rnn", joined(operands("4,1,5 5,2 2,2 4"), longs(-1))));
        Refusals.check("3 features", () -> uncounted("sru_bi", operands("2,2,3 3,9 6 2,3")));
    }
}
