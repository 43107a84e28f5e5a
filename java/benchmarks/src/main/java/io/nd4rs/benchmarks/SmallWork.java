package io.nd4rs.benchmarks;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.transforms.strict.Tanh;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** Calls on FLOAT matrices of 3 by 7, whose cost is all overhead. */
final class SmallWork {
    private SmallWork() {}

    static List<Work> all() {
        return List.of(
                of("addi", 3, 7, (a, b) -> () -> a.addi(b)),
                of("muli-scalar", 3, 7, (a, b) -> () -> a.muli(-1.0)),
                of("add", 3, 7, (a, b) -> () -> a.add(b)),
                of("addiRowVector", 1, 7, (a, b) -> () -> a.addiRowVector(b)),
                of("sumNumber", 3, 7, (a, b) -> a::sumNumber),
                of("max-axis", 3, 7, (a, b) -> () -> a.max(1)),
                of("mmul", 7, 3, (a, b) -> () -> a.mmul(b)),
                of("create", 3, 7, (a, b) -> () -> Nd4j.create(DataType.FLOAT, 3, 7)),
                of("dup", 3, 7, (a, b) -> a::dup),
                of("view", 3, 7, (a, b) -> () -> a.get(NDArrayIndex.all(), NDArrayIndex.interval(2, 5))),
                of("transpose", 3, 7, (a, b) -> a::transpose),
                of("tanh-op", 3, 7, (a, b) -> () -> Nd4j.exec(new Tanh(a, b))));
    }

    /** The sides are the second operand's. */
    private static Work of(String name, int rows, int columns, BiFunction<INDArray, INDArray, Supplier<?>> call) {
        return new Work(Group.SMALL, name, () -> call.apply(Nd4j.rand(3, 7), Nd4j.rand(rows, columns)));
    }
}
