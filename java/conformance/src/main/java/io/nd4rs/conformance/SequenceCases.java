package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.floats;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.MovementCases.longs;
import static io.nd4rs.conformance.MovementCases.matrix;
import static io.nd4rs.conformance.MovementCases.run;
import static io.nd4rs.conformance.Suite.REALS;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** Attention, and recurrent cells and layers. */
final class SequenceCases {
    private static final List<DataType> DOUBLE = List.of(DataType.DOUBLE);

    private SequenceCases() {}

    static void addTo(Suite suite) {
        addAttention(suite);
        addLstmLayers(suite);
        addOlderLstms(suite);
        addGrus(suite);
        addSrus(suite);
        addPlainLayers(suite);
    }

    /** Reads shapes such as {@code "3,4 4"}. */
    static Stream<long[]> shapes(String shapes) {
        return Stream.of(shapes.split(" "))
                .map(shape ->
                        Stream.of(shape.split(",")).mapToLong(Long::parseLong).toArray());
    }

    /** Unlike ND4J's builder, this lets an optional input be left out. */
    static INDArray[] uncounted(String op, INDArray... inputs) {
        return Nd4j.exec(new DynamicCustomOp(op, inputs, null));
    }

    /** Values that leave the gates unsaturated. */
    private static INDArray small(Operands in, long... shape) {
        return in.exactly(shape).muli(0.125);
    }

    private static INDArray[] operands(Operands in, String shapes, INDArray... more) {
        return Stream.concat(shapes(shapes).map(shape -> small(in, shape)), Stream.of(more))
                .toArray(INDArray[]::new);
    }

    private static void addAttention(Suite suite) {
        String single = "dot_product_attention";
        String heads = "2,3,5 2,4,6 2,5,6 3,2,3 3,2,4 3,4,5 12,7";
        String[][] calls = {
            {single, "2,3,5 2,3,6 2,4,6", "2,4,5"},
            {single, "2,3,4,5 2,3,4,6 2,3,2,6", "2,3,2,5"},
            {"multi_head_" + single, heads, "2,7,5"},
        };
        for (String[] call : calls) {
            suite.arrayOp("sequence: " + call[0] + " " + call[2], REALS, in -> {
                INDArray mask = matrix(2, 1, 1, 1, 0, 0, 0, 1, 0, 1, 1, 1, 1).castTo(in.type);
                return List.of(
                        run(call[0], ints(0, 0), operands(in, call[1])),
                        run(call[0], ints(1, 1), operands(in, call[1], mask)),
                        run(call[0] + "_bp", ints(0), operands(in, call[1] + " " + call[2])),
                        run(call[0] + "_bp", ints(1), operands(in, call[1] + " " + call[2], mask)));
            });
        }
    }

    private static void addLstm(Suite suite, List<DataType> types, LstmCall call) {
        suite.arrayOp(
                "sequence: lstmLayer " + call,
                types,
                in -> call.forward(call.inputs(shape -> small(in, shape), DataType.INT32)));
        suite.arrayOp("sequence: lstmLayer_bp " + call, types, in -> {
            // nd4j-native takes only lengths that are floats here, and does not write their gradient.
            INDArray[] inputs = call.inputs(shape -> small(in, shape), in.type);
            Stream<INDArray> gradients = Stream.of(call.forward(inputs)).map(output -> small(in, output.shape()));
            return Stream.of(call.backward(inputs, gradients.toArray(INDArray[]::new)))
                    .filter(gradient -> !Arrays.equals(gradient.shape(), ints(3)))
                    .toArray();
        });
    }

    private static void addLstmLayers(Suite suite) {
        for (long[] pair : LstmCall.FORMATS_AND_DIRECTIONS) {
            addLstm(suite, DOUBLE, new LstmCall(pair[0], pair[1], "blhcpSHC"));
        }
        for (String options : List.of("S", "bH", "hpC", "cxSC", "lHC")) {
            addLstm(suite, REALS, new LstmCall(1, 3, options));
        }
        int kinds = LstmCall.CONSTANTS.length;
        for (int kind = 0; kind < kinds; kind++) {
            addLstm(suite, DOUBLE, new LstmCall(0, 0, "bhcS", kind, (kind + 3) % kinds, (kind + 7) % kinds));
        }
        suite.arrayOp(
                "sequence: lstmLayerCell",
                REALS,
                in -> List.of(
                        lstmCell("lstmLayerCell", true, operands(in, "3,5 5,8 2,8 8 3,2 3,2 6")),
                        lstmCell("lstmLayerCell", false, operands(in, "5 5,8 2,8 2 2"))));
        suite.arrayOp(
                "sequence: lstmLayerCellBp",
                REALS,
                in -> List.of(
                        lstmCell("lstmLayerCellBp", true, operands(in, "3,5 5,8 2,8 8 3,2 3,2 6 3,2")),
                        lstmCell("lstmLayerCellBp", false, operands(in, "5 5,8 2,8 2 2 2"))));
    }

    /** A full cell has a bias and peepholes. */
    static INDArray[] lstmCell(String name, boolean isFull, INDArray... inputs) {
        DynamicCustomOp op = new DynamicCustomOp(name, inputs, null);
        op.addIArgument(2, 0, 9);
        op.addTArgument(0);
        op.addBArgument(isFull, isFull);
        return Nd4j.exec(op);
    }

    private static void addOlderLstms(Suite suite) {
        String block = " 3,2 3,2 7,8 2 2 2 8";
        suite.arrayOp(
                "sequence: lstmBlockCell",
                REALS,
                in -> List.of(
                        custom("lstmBlockCell", ints(0), floats(0, 0), operands(in, "3,5" + block)),
                        custom("lstmBlockCell", ints(1), floats(1, 0.25), operands(in, "3,5" + block))));
        String[] formats = {"4,3,5", "3,5,4", "3,4,5"};
        for (int format = 0; format < formats.length; format++) {
            long[] arguments = ints(format % 2, format);
            String shapes = formats[format] + block;
            suite.arrayOp("sequence: lstmBlock " + format, REALS, in -> {
                List<INDArray> inputs = new ArrayList<>(List.of(operands(in, shapes)));
                inputs.add(0, Nd4j.scalar(4L));
                return custom("lstmBlock", arguments, floats(1, 0.25), inputs.toArray(new INDArray[0]));
            });
        }
        for (String[] call : new String[][] {{"lstm", "4,3,5"}, {"lstmCell", "3,5"}}) {
            suite.arrayOp(
                    "sequence: " + call[0],
                    REALS,
                    in -> List.of(
                            custom(
                                    call[0],
                                    ints(0, 0),
                                    floats(0, 0, 0),
                                    operands(in, call[1] + " 3,2 3,2 5,8 2,8 6 2,2 8")),
                            custom(
                                    call[0],
                                    ints(1, 1),
                                    floats(0.25, 0.03125, 1),
                                    operands(in, call[1] + " 3,4 3,2 5,8 4,8 6 2,4 8"))));
        }
    }

    private static void addPlain(Suite suite, String op, String shapes) {
        suite.arrayOp("sequence: " + op, REALS, in -> custom(op, operands(in, shapes)));
    }

    private static void addGrus(Suite suite) {
        addPlain(suite, "gru", "4,3,5 3,2 5,6 2,6 6");
        addPlain(suite, "gruCell", "3,5 3,2 7,4 7,2 4 2");
        addGruGradient(suite, "gru_bp", "4,3,5 3,2 5,6 2,6 6 4,3,2", RecurrentReferences::gruGradients);
        addGruGradient(
                suite, "gruCell_bp", "3,5 3,2 7,4 7,2 4 2 3,2 3,2 3,2 3,2", RecurrentReferences::gruCellGradients);
    }

    /** nd4j-native is right only if the state's weights in the candidate, the last corner of input 3, are diagonal. */
    private static void addGruGradient(Suite suite, String op, String shapes, UnaryOperator<INDArray[]> reference) {
        suite.arrayOp("sequence: diagonal " + op, REALS, in -> {
            INDArray[] inputs = operands(in, shapes);
            INDArray weights = inputs[3];
            weights.putScalar(weights.rows() - 1, weights.columns() - 2, 0);
            weights.putScalar(weights.rows() - 2, weights.columns() - 1, 0);
            return custom(op, inputs);
        });
        addPlain(suite, op, shapes);
        suite.expect("sequence: " + op + " .*", in -> reference.apply(operands(in, shapes)));
    }

    private static void addSrus(Suite suite) {
        addPlain(suite, "sruCell", "3,4 3,4 4,12 8");
        addOnCopies(suite, "sru", 0, "3,4,5 12,4 8 3,4");
        addOnCopies(suite, "sru_bp", 0, "3,4,5 12,4 1,8 3,4 3,4,5 3,4 3,4,5");
        // nd4j-native reads the product of x and the weights in the wrong order, unless that is a single row.
        addOnCopies(suite, "sru_bi", 0, "1,1,4 4,12 8 1,4");
        // Its gradient of x is wrong even then.
        addOnCopies(suite, "sru_bi_bp", 1, "1,1,4 4,12 8 1,4 1,1,4 1,4 1,1,4");
        suite.program(
                "sequence: longer sru_bi",
                1e-5,
                () -> custom("sru_bi", operands(new Operands(DataType.FLOAT, Layout.C), "5,3,4 4,12 8 3,4 3,4")));
        suite.expect(
                "sequence: longer sru_bi .*",
                in -> RecurrentReferences.twoWaySru(operands(in, "5,3,4 4,12 8 3,4 3,4")));
    }

    /** With and without a mask. nd4j-native changes these ops' inputs, and dies on strided ones. */
    private static void addOnCopies(Suite suite, String op, int firstOutput, String shapes) {
        suite.arrayOp("sequence: " + op, REALS, in -> Stream.of(shapes, shapes + " " + shapes.split(" ", -1)[3])
                .map(all -> Stream.of(operands(in, all)).map(input -> input.dup('c')))
                .map(inputs -> uncounted(op, inputs.toArray(INDArray[]::new)))
                .map(outputs -> Arrays.copyOfRange(outputs, firstOutput, outputs.length))
                .toArray());
    }

    private static void addPlainLayers(Suite suite) {
        for (String directions : List.of("", "bidirectional_")) {
            String weights = directions.isEmpty() ? " 5,2 2,2 4" : " 5,2 2,2 4 5,3 3,3 6";
            String states = directions.isEmpty() ? " 3,2" : " 3,2 3,3";
            for (String kind : List.of("static_", "dynamic_")) {
                String op = kind + directions + "rnn";
                String usual = (kind.equals("static_") ? "4,3,5" : "3,4,5") + weights;
                suite.arrayOp("sequence: " + op, REALS, in -> {
                    // Strided operands kill nd4j-native in this op.
                    UnaryOperator<INDArray[]> safe = inputs -> op.equals("dynamic_bidirectional_rnn")
                            ? Stream.of(inputs)
                                    .map(input -> input.dup(input.ordering()))
                                    .toArray(INDArray[]::new)
                            : inputs;
                    return List.of(
                            custom(op, safe.apply(operands(in, usual))),
                            custom(op, safe.apply(operands(in, usual + states))),
                            custom(op, safe.apply(operands(in, usual, longs(2, 4, 1)))),
                            run(op, ints(1), safe.apply(operands(in, "4,3,5" + weights + states, longs(3, 0, 4)))));
                });
            }
        }
    }
}
