package io.nd4rs.benchmarks;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** Products of narrow types, which are worth having only if they beat our own in FLOAT. */
enum NarrowProductBench {
    BFLOAT16_VECTOR(DataType.BFLOAT16, 1, 4096, 1),
    BFLOAT16_SQUARE(DataType.BFLOAT16, 1000, 1000, Double.NaN),
    INT8_VECTOR(DataType.INT8, 1, 4096, 1),
    INT8_SQUARE(DataType.INT8, 1000, 1000, 1);

    private static final long ROUND_NANOS = 150_000_000;
    private static final int LARGEST_ELEMENT = 9;

    final String label;

    private final DataType type;
    private final int rows;
    private final int side;
    private final double target;

    NarrowProductBench(DataType type, int rows, int side, double target) {
        this.label = "narrow " + type + "-" + rows + "x" + side + "x" + side;
        this.type = type;
        this.rows = rows;
        this.side = side;
        this.target = target;
    }

    /** Returns those whose labels contain any of the filters, or without filters all. */
    static List<NarrowProductBench> matching(List<String> filters) {
        return Stream.of(values())
                .filter(work -> filters.isEmpty() || filters.stream().anyMatch(work.label::contains))
                .collect(Collectors.toList());
    }

    void run() throws IOException {
        List<Supplier<?>> calls = List.of(product(type), product(DataType.FLOAT));
        calls.forEach(call -> Worker.medianNanos(call, ROUND_NANOS));
        Map<Supplier<?>, double[]> times = Race.run(calls, call -> Worker.medianNanos(call, ROUND_NANOS));
        Table.printRow(label, target, times.get(calls.get(0)), times.get(calls.get(1)), "our FLOAT");
    }

    private Supplier<?> product(DataType factors) {
        INDArray a = Nd4j.rand(rows, side).muli(LARGEST_ELEMENT).castTo(factors);
        INDArray b = Nd4j.rand(side, side).muli(LARGEST_ELEMENT).castTo(factors);
        INDArray c = Nd4j.create(factors.isFPType() ? factors : DataType.INT32, rows, side);
        DynamicCustomOp matmul =
                DynamicCustomOp.builder("matmul").addInputs(a, b).addOutputs(c).build();
        return () -> Nd4j.exec(matmul);
    }
}
