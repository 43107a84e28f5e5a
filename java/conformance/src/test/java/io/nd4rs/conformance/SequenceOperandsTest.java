package io.nd4rs.conformance;

import static io.nd4rs.conformance.FiniteDifferences.any;
import static io.nd4rs.conformance.FiniteDifferences.between;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** Attention and the recurrent ops take operands of any size, order and type, and refuse those that do not fit. */
class SequenceOperandsTest {
    /** Examples, time, features, units and heads. */
    private static final String SIZES = "ETFUH";

    private static final List<DataType> TYPES = List.of(DataType.FLOAT, DataType.DOUBLE, DataType.FLOAT16);

    /** An op's name, and its operands' shapes. A size is a sum of products of digits and letters. */
    static Stream<String> calls() {
        String heads = " E,F,T E,U,T E,F,T H,U,F H,U,U H,2,F 2H,U";
        String lstm = " F,4U U,4U 4U E,U E,U 3U";
        String twoLstms = " E,T,F 2,F,4U 2,U,4U 2,4U E 2,E,U 2,E,U 2,3U";
        return Stream.of(
                "dot_product_attention E,F,T E,F,H E,U,H",
                "dot_product_attention_bp E,H,F,T E,H,F,T E,H,U,T E,H,U,T",
                "multi_head_dot_product_attention" + heads,
                "multi_head_dot_product_attention_bp" + heads + " E,U,T",
                "lstmLayer" + twoLstms,
                "lstmLayer_bp" + twoLstms + " E,T,2U 2,E,U 2,E,U",
                "lstmLayerCell E,F" + lstm,
                "lstmLayerCellBp E,F" + lstm + " E,U",
                "lstm T,E,F E,H E,U F,4U H,4U 3U U,H 4U",
                "lstmBlockCell E,F E,U E,U F+U,4U U U U 4U",
                "gru T,E,F E,U F,3U U,3U 3U",
                "gru_bp T,E,F E,U F,3U U,3U 3U T,E,U",
                "gruCell E,F E,U F+U,2U F+U,U 2U U",
                "gruCell_bp E,F E,U F+U,2U F+U,U 2U U E,U E,U E,U E,U",
                "sru E,F,T 3F,F 2F E,F E,F",
                "sru_bp E,F,T 3F,F 2F E,F E,F,T E,F E,F,T",
                "sru_bi T,E,2F 2F,6F 4F E,2F",
                "sru_bi_bp T,E,2F 2F,6F 4F E,2F T,E,2F E,2F T,E,2F E,2F",
                "static_bidirectional_rnn T,E,F F,U U,U 2U F,H H,H 2H E,U E,H E");
    }

    private static long size(String sum, long[] sizes) {
        return Stream.of(sum.split("\\+"))
                .mapToLong(product -> product.chars()
                        .mapToLong(symbol -> Character.isDigit(symbol) ? symbol - '0' : sizes[SIZES.indexOf(symbol)])
                        .reduce(1, Math::multiplyExact))
                .sum();
    }

    /** Every type holds the values exactly. An operand of shape E holds lengths. */
    private static INDArray[] operands(String call, long... sizes) {
        return Stream.of(call.split(" "))
                .skip(1)
                .map(text -> {
                    long[] shape = Stream.of(text.split(","))
                            .mapToLong(sum -> size(sum, sizes))
                            .toArray();
                    INDArray operand = Nd4j.create(DataType.DOUBLE, shape);
                    if (operand.isEmpty()) {
                        return operand;
                    }
                    return text.equals("E")
                            ? operand.assign(Math.min(sizes[1], 2))
                            : operand.assign(between(-0.8, 0.8, shape).castTo(DataType.FLOAT16));
                })
                .toArray(INDArray[]::new);
    }

    /** Turns on every option. */
    private static INDArray[] run(String call, INDArray... inputs) {
        DynamicCustomOp op = new DynamicCustomOp(call.substring(0, call.indexOf(' ')), inputs, null);
        op.addIArgument(call.startsWith("lstmLayerCell") ? new long[] {2, 0, 0} : new long[] {1, 3, 2, 0, 0});
        op.addTArgument(2, 0.5, 1);
        op.addBArgument(true, true, true, true, true, true, true, true);
        return Nd4j.exec(op);
    }

    @ParameterizedTest
    @MethodSource("calls")
    void mixedTypesAndOrdersGiveWhatDoublesDoAtEverySmallSize(String call) {
        Random random = new Random(1);
        for (int trial = 0; trial < 40; trial++) {
            INDArray[] inputs =
                    operands(call, random.longs(SIZES.length(), 0, 4).toArray());
            INDArray[] mixed = Stream.of(inputs)
                    .map(input -> input.isEmpty()
                            ? input
                            : input.castTo(TYPES.get(random.nextInt(3))).dup('f'))
                    .toArray(INDArray[]::new);
            INDArray[] expected = run(call, inputs);
            INDArray[] results = run(call, mixed);
            assertEquals(expected.length, results.length);
            for (int i = 0; i < expected.length; i++) {
                if (!expected[i].isEmpty()) {
                    assertTrue(Double.isFinite(expected[i].sumNumber().doubleValue()));
                    double tolerance = results[i].dataType() == DataType.FLOAT16 ? 1e-3 : 1e-5;
                    Snapshot result = new Snapshot(results[i].castTo(DataType.DOUBLE));
                    assertNull(result.differenceFrom(new Snapshot(expected[i]), tolerance));
                }
            }
        }
    }

    @ParameterizedTest
    @MethodSource("calls")
    void eachMisfitIsRefused(String call) {
        INDArray[] inputs = operands(call, 2, 3, 4, 5, 6);
        for (int i = 0; i < inputs.length; i++) {
            INDArray[] misfit = inputs.clone();
            misfit[i] = any(7, 2, 2, 2, 2);
            Refusals.check("must", () -> run(call, misfit));
        }
    }
}
