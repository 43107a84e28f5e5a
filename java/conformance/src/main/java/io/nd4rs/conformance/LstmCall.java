package io.nd4rs.conformance;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** One choice of the arguments of {@code lstmLayer}, on four steps of three examples, with two units. */
final class LstmCall {
    /** Every pair of a data format and a direction mode that means something. */
    static final long[][] FORMATS_AND_DIRECTIONS = {
        {0, 0}, {0, 1}, {0, 2}, {0, 3}, {1, 0}, {1, 1}, {1, 2}, {1, 3}, {2, 0}, {2, 1}, {2, 2}, {2, 3}, {3, 4},
    };

    /** The constants that each activation takes, by its number. */
    static final double[][] CONSTANTS = {
        {}, {}, {}, {0.5, 0.25}, {0.25}, {0.125}, {1.5, 0.75}, {}, {0.5}, {}, {},
    };

    private static final long[][] INPUT_SHAPES = {{4, 3, 5}, {3, 4, 5}, {3, 5, 4}, {4, 3, 5}};

    private final long[] ints;
    private final String options;
    private final double[] floats;

    /**
     * The options are letters. Inputs: b for a bias, l lengths, h a first output, c a first memory, p peepholes.
     * Outputs: S for the sequence, H the last output, C the last memory. An x clips the memory.
     */
    LstmCall(long format, long direction, String options, int gate, int candidate, int squash) {
        this.ints = new long[] {format, direction, gate, candidate, squash};
        this.options = options;
        double[] clip = {options.contains("x") ? 0.25 : 0};
        this.floats = Stream.of(clip, CONSTANTS[gate], CONSTANTS[candidate], CONSTANTS[squash])
                .flatMapToDouble(Arrays::stream)
                .toArray();
    }

    /** With the usual activations. */
    LstmCall(long format, long direction, String options) {
        this(format, direction, options, 2, 0, 0);
    }

    INDArray[] inputs(Function<long[], INDArray> values, DataType lengths) {
        Function<long[], INDArray> each = shape -> values.apply(
                ints[1] < 2
                        ? shape
                        : LongStream.concat(LongStream.of(2), LongStream.of(shape))
                                .toArray());
        List<INDArray> inputs = new ArrayList<>(List.of(values.apply(INPUT_SHAPES[(int) ints[0]])));
        long[][] shapes = {{5, 8}, {2, 8}, {8}, null, {3, 2}, {3, 2}, {6}};
        for (int i = 0; i < shapes.length; i++) {
            if (i < 2 || has("blhcp".charAt(i - 2))) {
                inputs.add(shapes[i] == null ? Nd4j.createFromArray(2, 0, 4).castTo(lengths) : each.apply(shapes[i]));
            }
        }
        return inputs.toArray(new INDArray[0]);
    }

    private boolean has(int option) {
        return options.indexOf(option) >= 0;
    }

    INDArray[] forward(INDArray[] inputs) {
        return call("lstmLayer", inputs);
    }

    INDArray[] backward(INDArray[] inputs, INDArray[] gradients) {
        return call(
                "lstmLayer_bp",
                Stream.concat(Stream.of(inputs), Stream.of(gradients)).toArray(INDArray[]::new));
    }

    private INDArray[] call(String name, INDArray[] inputs) {
        DynamicCustomOp op = DynamicCustomOp.builder(name).addInputs(inputs).build();
        op.addIArgument(ints);
        op.addTArgument(floats);
        "blhcpSHC".chars().forEach(option -> op.addBArgument(has(option)));
        return Nd4j.exec(op);
    }

    @Override
    public String toString() {
        return Arrays.toString(ints) + " " + options;
    }
}
