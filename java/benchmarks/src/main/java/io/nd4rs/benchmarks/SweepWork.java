package io.nd4rs.benchmarks;

import static org.nd4j.linalg.api.buffer.DataType.BFLOAT16;
import static org.nd4j.linalg.api.buffer.DataType.BOOL;
import static org.nd4j.linalg.api.buffer.DataType.DOUBLE;
import static org.nd4j.linalg.api.buffer.DataType.FLOAT;
import static org.nd4j.linalg.api.buffer.DataType.FLOAT16;
import static org.nd4j.linalg.api.buffer.DataType.INT16;
import static org.nd4j.linalg.api.buffer.DataType.INT32;
import static org.nd4j.linalg.api.buffer.DataType.INT64;
import static org.nd4j.linalg.api.buffer.DataType.INT8;
import static org.nd4j.linalg.api.buffer.DataType.UINT32;
import static org.nd4j.linalg.api.buffer.DataType.UINT8;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.nd4j.linalg.api.blas.Lapack;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.indexaccum.FirstIndex;
import org.nd4j.linalg.api.ops.impl.reduce.bool.Any;
import org.nd4j.linalg.api.ops.impl.reduce.longer.CountNonZero;
import org.nd4j.linalg.api.ops.impl.reduce.longer.MatchCondition;
import org.nd4j.linalg.api.ops.impl.reduce3.EuclideanDistance;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.factory.ops.NDBase;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.nd4j.serde.binary.BinarySerde;

/** Ops on many types, layouts and axes. Most operands have about 300,000 elements, as two photos do. */
final class SweepWork {
    private static final DataType[] REALS = {FLOAT, DOUBLE};
    private static final DataType[] FLOATS = {FLOAT16, BFLOAT16, FLOAT, DOUBLE};
    private static final DataType[] INTEGERS = {UINT8, INT8, INT16, INT32, UINT32, INT64};
    private static final DataType[] NUMBERS = {
        UINT8, INT8, INT16, INT32, UINT32, INT64, FLOAT16, BFLOAT16, FLOAT, DOUBLE
    };
    private static final long[] MATRIX = {500, 600};
    private static final long[] PLANES = {2, 3, 224, 224};

    /** By op, and then by what it is given. Each makes its operands, and returns one call. */
    private final Map<String, Map<String, Supplier<Supplier<?>>>> cases = new LinkedHashMap<>();

    private SweepWork() {}

    /** Making this list makes no array. */
    static Map<String, Map<String, Supplier<Supplier<?>>>> byOp() {
        SweepWork work = new SweepWork();
        work.addTypes();
        work.addFunctions();
        work.addAxes();
        work.addLayouts();
        work.addImages();
        work.addFactorisations();
        work.addStorage();
        return work.cases;
    }

    private void addTypes() {
        ofTypes("add", NUMBERS, INDArray::add);
        ofTypes("mul", NUMBERS, INDArray::mul);
        ofTypes("div", NUMBERS, INDArray::div);
        ofTypes("add a number", NUMBERS, (x, y) -> x.add(3));
        ofTypes("maximum", NUMBERS, (x, y) -> custom("maximum", x, y));
        ofTypes("abs", NUMBERS, (x, y) -> Transforms.abs(x, true));
        ofTypes("greater", NUMBERS, INDArray::gt);
        ofTypes("greater than a number", NUMBERS, (x, y) -> x.gt(50));
        ofTypes("equals", NUMBERS, (x, y) -> x.equals(y));
        ofTypes("hashCode", NUMBERS, (x, y) -> x.hashCode());
        ofTypes("sum", NUMBERS, (x, y) -> x.sum());
        ofTypes("max", NUMBERS, (x, y) -> x.max());
        ofTypes("mean", NUMBERS, (x, y) -> x.meanNumber());
        ofTypes("argMax", NUMBERS, (x, y) -> x.argMax());
        ofTypes("countNonZero", NUMBERS, (x, y) -> Nd4j.exec(new CountNonZero(x)));
        ofTypes("cumsum", FLOATS, (x, y) -> along("cumsum", x, 0, 0, 1));
        ofTypes("transposed dup", NUMBERS, (x, y) -> x.dup('f'));
        ofTypes("assign a number", NUMBERS, (x, y) -> x.assign(7));
        for (DataType target : List.of(BOOL, UINT8, INT32, INT64, FLOAT, DOUBLE)) {
            DataType[] others =
                    Arrays.stream(NUMBERS).filter(type -> type != target).toArray(DataType[]::new);
            ofTypes("cast to " + target, others, (x, y) -> x.castTo(target));
        }
        ofTypes("bitwise_and", INTEGERS, (x, y) -> custom("bitwise_and", x, y));
        ofTypes("shift_bits", INTEGERS, (x, y) -> custom("shift_bits", x, y));
        ofTypes("floormod", INTEGERS, (x, y) -> custom("floormod", x, y));
        ofTypes("clip", FLOATS, (x, y) -> Nd4j.math().clipByValue(x, 20, 70));
        ofTypes("euclidean distance", FLOATS, Transforms::euclideanDistance);
        ofTypes("cosine similarity", FLOATS, Transforms::cosineSim);
        ofTypes("count matches", NUMBERS, (x, y) -> Nd4j.exec(new MatchCondition(x, Conditions.greaterThan(50))));
        ofTypes("match", NUMBERS, (x, y) -> x.cond(Conditions.greaterThan(50)));
        ofTypes("isNaN", FLOATS, (x, y) -> x.isNaN());
        ofTypes("iamax", REALS, (x, y) -> Nd4j.getBlasWrapper().iamax(x.reshape(-1)));

        DataType[] truths = {BOOL};
        ofTypes("boolean_and", truths, (x, y) -> custom("boolean_and", x, y));
        ofTypes("boolean_not", truths, (x, y) -> custom("boolean_not", x));
        ofTypes("or", truths, Transforms::or);
        ofTypes("all", truths, (x, y) -> x.all());
        ofTypes("any", new DataType[] {BOOL, FLOAT}, (x, y) -> Nd4j.exec(new Any(x)));
        ofTypes("cast to FLOAT", truths, (x, y) -> x.castTo(FLOAT));
        add("any", "BOOL, all false", () -> Nd4j.zeros(BOOL, MATRIX), INDArray::any);
    }

    private void addFunctions() {
        Map<String, Function<INDArray, ?>> functions = new LinkedHashMap<>();
        functions.put("exp", x -> Nd4j.math().exp(x));
        functions.put("expm1", x -> Nd4j.math().expm1(x));
        functions.put("log", x -> Transforms.log(x, true));
        functions.put("log1p", x -> Nd4j.math().log1p(x));
        functions.put("tanh", x -> Nd4j.math().tanh(x));
        functions.put("erf", x -> Nd4j.math().erf(x));
        functions.put("erfc", x -> Nd4j.math().erfc(x));
        functions.put("sin", x -> Nd4j.math().sin(x));
        functions.put("atan", x -> Nd4j.math().atan(x));
        functions.put("asinh", x -> Nd4j.math().asinh(x));
        functions.put("sqrt", x -> Nd4j.math().sqrt(x));
        functions.put("round", x -> Nd4j.math().round(x));
        functions.put("pow 2", x -> Transforms.pow(x, 2, true));
        functions.put("pow 1.5", x -> Transforms.pow(x, 1.5, true));
        functions.put("fmod", x -> x.fmod(0.3));
        functions.put("sigmoid", x -> Nd4j.nn().sigmoid(x));
        functions.put("softplus", x -> Nd4j.nn().softplus(x));
        functions.put("logSigmoid", x -> Nd4j.nn().logSigmoid(x));
        functions.put("elu", x -> Nd4j.nn().elu(x));
        functions.put("gelu", x -> Nd4j.nn().gelu(x));
        functions.forEach((op, function) -> {
            boolean takesNegatives = !op.matches("log|log1p|sqrt|pow 1.5");
            for (DataType type : REALS) {
                add(op, type.toString(), () -> normal(takesNegatives, type, MATRIX), function);
            }
            add(op, "20,000 FLOATs", () -> normal(takesNegatives, FLOAT, 20_000), function);
        });
    }

    private void addAxes() {
        alongAxes("sum", INDArray::sum);
        alongAxes("mean", INDArray::mean);
        alongAxes("max", INDArray::max);
        alongAxes("prod", INDArray::prod);
        alongAxes("euclidean distance", (x, axis) -> Nd4j.exec(new EuclideanDistance(x, x, axis)));
        alongAxes("std", INDArray::std);
        alongAxes("norm2", INDArray::norm2);
        alongAxes("argMax", INDArray::argMax);
        alongAxes("iamax", (x, axis) -> along("argamax", x, axis));
        alongAxes("isMax", (x, axis) -> along("ismax", x, axis));
        alongAxes("firstIndex", (x, axis) -> Nd4j.exec(new FirstIndex(x, Conditions.greaterThan(2), axis)));
        alongAxes("countNonZero", (x, axis) -> Nd4j.exec(new CountNonZero(x, axis)));
        alongAxes("softmax", (x, axis) -> along("softmax", x, axis));
        alongAxes("log_softmax", (x, axis) -> along("log_softmax", x, axis));
        alongAxes("standardize", (x, axis) -> along("standardize", x, axis));
        alongAxes("cumsum", (x, axis) -> along("cumsum", x, 0, 0, axis));
        alongAxes("reverse", (x, axis) -> along("reverse", x, axis));
        alongAxes("concat", (x, axis) -> Nd4j.concat(axis, x, x));
        alongAxes("gather", (x, axis) -> new NDBase().gather(x, new int[] {2, 0}, axis));
        alongAxes("repeat", (x, axis) -> x.repeat(axis, 2));
        alongAxes("sort", (x, axis) -> Nd4j.sort(x.dup(x.ordering()), axis, true));
    }

    private void addLayouts() {
        for (DataType type : List.of(UINT8, FLOAT)) {
            add("permuted dup", type + ", channels to last", () -> sample(type, PLANES), x -> x.permute(0, 2, 3, 1)
                    .dup('c'));
            add("permuted dup", type + ", channels to first", () -> sample(type, 2, 224, 224, 3), x -> x.permute(
                            0, 3, 1, 2)
                    .dup('c'));
            Supplier<INDArray> gapped = () -> sample(type, 500, 1200).get(all(), interval(0, 2, 1200));
            add("add", type + ", every other column", gapped, x -> x.add(x));
            add("sum", type + ", every other column", gapped, x -> x.sum());
            broadcast(type, "a row of 3", new long[] {100_000, 3}, 1, 3);
            broadcast(type, "a column to rows of 3", new long[] {100_000, 3}, 100_000, 1);
            broadcast(type, "a column to rows of 20", new long[] {15_000, 20}, 15_000, 1);
            broadcast(type, "a column to rows of 600", MATRIX, 500, 1);
            broadcast(type, "3 channels", PLANES, 1, 3, 1, 1);
        }
    }

    private void addImages() {
        for (String op : List.of("resize_bilinear", "resize_bicubic", "resize_area", "resize_nearest_neighbor")) {
            for (DataType type : List.of(UINT8, FLOAT)) {
                resize(op, type, 224, 1, 480, 640, 3);
                resize(op, type, 224, 1, 1080, 1920, 3);
                resize(op, type, 300, 1, 100, 100, 3);
                resize(op, type, 56, 32, 28, 28, 1);
            }
            resize(op, FLOAT, 64, 1, 32, 32, 64);
        }
    }

    private void addFactorisations() {
        for (long[] shape : new long[][] {{500, 500}, {4000, 150}}) {
            long side = shape[1];
            factorisation("geqrf", shape, a -> lapack().geqrf(a, Nd4j.create(DOUBLE, side, side)));
            factorisation("gesvd", shape, a -> lapack().gesvd(a, Nd4j.create(DOUBLE, side), null, null));
        }
        long[] square = {600, 600};
        factorisation("potrf", square, a -> lapack().potrf(a, true));
        factorisation("syev", square, a -> lapack().syev('V', 'L', a, Nd4j.create(DOUBLE, square[0])));
    }

    /** The call gets a copy to destroy. A square matrix is positive definite. */
    private void factorisation(String op, long[] shape, Consumer<INDArray> call) {
        add(op, sides(shape), () -> {
            INDArray x = Nd4j.randn(DOUBLE, shape);
            INDArray matrix = x.isSquare() ? x.mmul(x.transpose()).addi(Nd4j.eye(shape[0])) : x;
            INDArray copy = matrix.dup('f');
            return () -> {
                call.accept(copy.assign(matrix));
                return copy;
            };
        });
    }

    private static Lapack lapack() {
        return Nd4j.getBlasWrapper().lapack();
    }

    private void addStorage() {
        for (long[] shape : new long[][] {{3, 7}, MATRIX}) {
            add("BinarySerde write", sides(shape), () -> {
                INDArray x = sample(FLOAT, shape);
                // What a new buffer costs depends on the state of the JVM's malloc, and not on the backend.
                ByteBuffer bytes = BinarySerde.toByteBuffer(x);
                return () -> {
                    BinarySerde.doByteBufferPutUnCompressed(x, bytes, true);
                    return bytes;
                };
            });
        }
    }

    private void add(String op, String given, Supplier<Supplier<?>> setUp) {
        cases.computeIfAbsent(op, unused -> new LinkedHashMap<>()).put(given, setUp);
    }

    private void add(String op, String given, Supplier<INDArray> operand, Function<INDArray, ?> call) {
        add(op, given, () -> {
            INDArray x = operand.get();
            return () -> closed(call.apply(x), x);
        });
    }

    /** The call gets two equal matrices. */
    private void ofTypes(String op, DataType[] types, BiFunction<INDArray, INDArray, ?> call) {
        for (DataType type : types) {
            add(op, type.toString(), () -> {
                INDArray x = sample(type, MATRIX);
                INDArray y = x.dup();
                return () -> closed(call.apply(x, y), x);
            });
        }
    }

    private void alongAxes(String op, BiFunction<INDArray, Integer, ?> call) {
        add(op, "3 channels", () -> Nd4j.randn(FLOAT, PLANES), x -> call.apply(x, 1));
        for (long len : new long[] {3, 10, 40, 600}) {
            add(op, "rows of " + len, () -> Nd4j.randn(FLOAT, 300_000 / len, len), x -> call.apply(x, 1));
        }
        add(op, "'f' rows of 10", () -> Nd4j.randn(FLOAT, 30_000, 10).dup('f'), x -> call.apply(x, 1));
        for (long count : new long[] {3, 600}) {
            add(op, count + " columns", () -> Nd4j.randn(FLOAT, 300_000 / count, count), x -> call.apply(x, 0));
        }
    }

    private void broadcast(DataType type, String what, long[] shape, long... smaller) {
        add("add", type + ", " + what, () -> {
            INDArray x = sample(type, shape);
            INDArray y = sample(type, smaller);
            return () -> closed(custom("add", x, y), x);
        });
    }

    private void resize(String op, DataType type, int side, long... shape) {
        add(op, type + " " + sides(shape) + " to " + side, () -> {
            INDArray images = sample(type, shape);
            INDArray size = Nd4j.createFromArray(side, side);
            return () -> closed(custom(op, images, size), images);
        });
    }

    /** Numbers from 1 to 100, which every type holds, or for BOOL as many true as false. */
    private static INDArray sample(DataType type, long... shape) {
        INDArray uniform = Nd4j.rand(FLOAT, shape);
        return type == BOOL ? uniform.gt(0.5) : uniform.muli(99).addi(1).castTo(type);
    }

    private static INDArray normal(boolean hasNegatives, DataType type, long... shape) {
        INDArray values = Nd4j.randn(type, shape);
        return hasNegatives ? values : Transforms.abs(values);
    }

    private static INDArray custom(String op, INDArray... inputs) {
        return Nd4j.exec(DynamicCustomOp.builder(op).addInputs(inputs).build())[0];
    }

    private static INDArray along(String op, INDArray x, int... arguments) {
        return Nd4j.exec(DynamicCustomOp.builder(op)
                .addInputs(x)
                .addIntegerArguments(arguments)
                .build())[0];
    }

    /** Frees a new array at once, so that a short race times neither fresh pages nor a collector. */
    @SuppressWarnings("ReferenceEquality")
    private static Object closed(Object result, INDArray operand) {
        if (result != operand && result instanceof INDArray && ((INDArray) result).closeable()) {
            ((INDArray) result).close();
        }
        return result;
    }

    private static String sides(long[] shape) {
        return Arrays.stream(shape).mapToObj(Long::toString).collect(Collectors.joining(" x "));
    }
}
