package io.nd4rs.benchmarks;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.transforms.custom.SoftMax;
import org.nd4j.linalg.api.ops.impl.transforms.strict.Exp;
import org.nd4j.linalg.api.ops.impl.transforms.strict.Tanh;
import org.nd4j.linalg.convolution.Convolution;
import org.nd4j.linalg.factory.Nd4j;

/** Ops on FLOAT matrices of a million elements. Large results go into arrays that are kept, so no allocator is timed. */
final class LargeWork {
    private static final int ROWS = 1500;
    private static final int COLUMNS = 700;

    private LargeWork() {}

    static List<Work> all() {
        return List.of(
                streaming("add-into", 3, (x, z) -> {
                    INDArray y = matrix();
                    return () -> x.addi(y, z);
                }),
                of("add-mixed-order", (x, z) -> {
                    INDArray y = matrix().dup('f');
                    return () -> x.addi(y, z);
                }),
                streaming("addRowVector", 2, (x, z) -> {
                    INDArray row = Nd4j.rand(1, COLUMNS);
                    return () -> x.addiRowVector(row);
                }),
                of("exp", (x, z) -> () -> Nd4j.exec(new Exp(x, z))),
                of("tanh", (x, z) -> () -> Nd4j.exec(new Tanh(x, z))),
                streaming("sum", 1, (x, z) -> x::sumNumber),
                streaming("sum-axis0", 1, (x, z) -> () -> x.sum(0)),
                of("std-axis1", (x, z) -> () -> x.std(1)),
                of("argMax-axis1", (x, z) -> () -> x.argMax(1)),
                of("softmax", (x, z) -> () -> Nd4j.exec(new SoftMax(x, z, 1))),
                of("assign-c-to-f", (x, z) -> {
                    INDArray target = z.dup('f');
                    return () -> target.assign(x);
                }),
                streaming("cast-half", 1.5, (x, z) -> {
                    INDArray target = z.castTo(DataType.FLOAT16);
                    return () -> target.assign(x);
                }),
                of("randn", (x, z) -> () -> Nd4j.randn(z)),
                new Work(Group.LARGE, "im2col", LargeWork::im2col),
                new Work(Group.LARGE, "sort", LargeWork::sort));
    }

    private static INDArray matrix() {
        return Nd4j.randn(DataType.FLOAT, ROWS, COLUMNS);
    }

    private static Work of(String name, BiFunction<INDArray, INDArray, Supplier<?>> call) {
        return new Work(Group.LARGE, name, () -> call.apply(matrix(), matrix()));
    }

    /** Work that must read or write the bytes of so many matrices, and has little else to do. */
    private static Work streaming(String name, double matrices, BiFunction<INDArray, INDArray, Supplier<?>> call) {
        long bytes = (long) (matrices * ROWS * COLUMNS * Float.BYTES);
        return new Work(Group.LARGE, name, "copy " + bytes, of(name, call).setUp);
    }

    private static Supplier<?> im2col() {
        INDArray images = Nd4j.rand(DataType.FLOAT, 32, 16, 24, 24);
        INDArray patches = Nd4j.create(DataType.FLOAT, 32, 16, 3, 3, 24, 24);
        return () -> Convolution.im2col(images, 3, 3, 1, 1, 1, 1, false, patches);
    }

    private static Supplier<?> sort() {
        INDArray shuffled = Nd4j.randn(DataType.FLOAT, 200_000);
        INDArray sorted = shuffled.dup();
        return () -> Nd4j.sort(sorted.assign(shuffled), true);
    }
}
