package io.nd4rs.conformance;

import static io.nd4rs.conformance.WalkDifferences.ANY;
import static io.nd4rs.conformance.WalkDifferences.LINES;
import static io.nd4rs.conformance.WalkDifferences.MAKERS;
import static io.nd4rs.conformance.WalkDifferences.MISSING_AXES;
import static io.nd4rs.conformance.WalkDifferences.ZERO;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.BooleanIndexing;
import org.nd4j.linalg.indexing.conditions.Condition;

/** The right results of the calls of {@link ApiWalk} that nd4j-native gets wrong or cannot make. */
final class WalkReferences {
    private static final String SOME_INTS = "(?!SCALARS|EMPTIES).*";
    private static final String WITH_OFFSETS =
            "NDArrayFactory.create<(double[],int[],int[],long|float[],long[],(long,Character|long[],(char,)?long))>";

    private WalkReferences() {}

    static void addTo(WalkDifferences walk) {
        addBroadcasting(walk);
        addArithmetic(walk);
        addIndexing(walk);
        addMaking(walk);
        addSelections(walk);
    }

    private static void addBroadcasting(WalkDifferences walk) {
        walk.expect("Broadcast.(?!r?div)\\w+", "BOOLEANS", WalkReferences::alongAllAxes);
        walk.expect("Broadcast.(?!eq|neq|gte?|lte?)\\w+", "MATRICES|INTEGERS|HYPERCUBES", WalkReferences::alongAllAxes);
        walk.expect(
                "INDArray.(assign|fmodi|remainderi?)<INDArray>|Transforms.(and|or|xor|pow)<INDArray,INDArray.*>",
                LINES,
                WalkReferences::withMatrices);
        walk.expect("INDArray.put<INDArrayIndex[],INDArray>", "MATRIX_AND_COLUMNS", WalkReferences::withMatrices);
    }

    private static void addArithmetic(WalkDifferences walk) {
        walk.expect(
                "INDArray.eps<INDArray>",
                "MATRICES.*|COLUMNS|VECTORS|(HYPER)?CUBES|SCALARS|INTEGERS|FAR_INDICES|" + LINES,
                call -> Plain.zip(call.array(0), call.array(1), (x, y) -> x == y ? 1 : 0)
                        .castTo(DataType.BOOL));
        walk.expect("Transforms.eps<INDArray>", "BOOLEANS", call -> Plain.map(call.array(0), x -> 1 - x));
        // Values so far from overflow stay as they are.
        walk.expect("Transforms.stabilize", "(?!BOOLEANS|INTEGERS).*", call -> call.array(0));
        walk.expect("INDArray.\\w*[eE]ntropy\\w*|Nd4j.triu", "INTEGERS", call -> inFloats(call)
                .invoke());
        walk.expect("Nd4j.accumulate<INDArray[]>", "BOOLEANS|INTEGERS", call -> inFloats(call)
                .invoke());
        walk.expect("INDArray.amean<int[]>", "(?!EMPTIES|BOOLEANS|INTEGERS|" + MISSING_AXES + ").*", call -> Plain.map(
                        call.array(0), Math::abs)
                .mean(distinct(call.argument(int[].class, 0))));
        walk.expect("INDArray.amean<int[]>", "INTEGERS", call -> Plain.map(
                        inFloats(call).array(0), Math::abs)
                .mean(1));
        walk.expect(
                "INDArray.fmod<INDArray>",
                "INTEGERS",
                call -> Plain.zip(call.array(0), call.array(1), (x, y) -> x - y * Math.floor(x / y)));
        walk.expect(
                "Nd4j.exec<Op,OpContext>",
                ANY,
                call -> Plain.map(call.argument(OpContext.class, 0).getInputArray(0), Math::tanh));
        walk.expect("(INDArray|Nd4j).(argMax|argMin)", "BOOLEANS", call -> inFloats(call)
                .invoke());
        walk.expect("INDArray.prodNumber", "INTEGERS", call -> call.array(0)
                .castTo(DataType.DOUBLE)
                .prodNumber());
        walk.expect(
                "INDArray.equalsWithEps",
                "INTEGERS",
                call -> call.array(0).sub(call.array(1)).amaxNumber().doubleValue() <= 2);
    }

    private static void addIndexing(WalkDifferences walk) {
        walk.expect(
                "BooleanIndexing.chooseFrom|INDArray.getWhere<INDArray,Condition>",
                "SCALARS",
                call -> Nd4j.createFromArray(2f));
        walk.expect(
                "BooleanIndexing.chooseFrom<.*List.*>",
                "MATRICES.*|COLUMNS|VECTORS|(HYPER)?CUBES|FAR_INDICES",
                call -> BooleanIndexing.chooseFrom(
                        call.argument(INDArray[].class, 0), call.argument(Condition.class, 0)));
        walk.expect(
                "INDArray.put<INDArrayIndex[],Number>",
                "MATRIX_AND_(ROWS|EMPTIES)",
                call -> Plain.tabulate(
                        DataType.FLOAT,
                        call.array(0).shape(),
                        index -> index[0] < 2 && index[1] < 2 ? 2 : Plain.at(call.array(0), index)));
        walk.expect(
                MAKERS + "(reverse|rot|tear)",
                "BOOLEANS",
                call -> castTo(DataType.BOOL, inFloats(call).invoke()));
        walk.expect(
                MAKERS + "(reverse|rot|tear|average\\w*)",
                "INTEGERS",
                call -> castTo(DataType.INT32, inFloats(call).invoke()));
        walk.expect("INDArray.(median|percentile)|NDArrayFactory.(sort|tear)", "MATRIX_AND_INDICES", call -> call.with(
                        int[].class, WalkReferences::distinct)
                .invoke());
        walk.expect("INDArray.ravel<char>", "EMPTIES", call -> Nd4j.create(DataType.FLOAT, 0));
        walk.expect(
                "INDArray.ravel<char>",
                ANY,
                call -> Nd4j.toFlattened(call.argument(Character.class, 0), call.array(0)));
        walk.expect("INDArray.get<INDArray>", "MATRIX_AND_INDICES", call -> call.array(0)
                .getRows(2, 0));
        walk.expect(
                "INDArray.getWhere|BooleanIndexing.chooseFrom<INDArray[],Condition>",
                "INTEGERS",
                call -> castTo(DataType.INT32, inFloats(call).invoke()));
    }

    private static void addMaking(WalkDifferences walk) {
        walk.expect("INDArray.data", "EMPTIES", call -> List.of(DataType.FLOAT, new double[0]));
        walk.expect(
                "Nd4j.tri<int>",
                "MATRICES|MATRIX_AND_(COLUMNS|INDICES)|BOOLEANS|CUBES|INTEGERS",
                call -> Nd4j.ones(1, 1));
        walk.expect(
                "Nd4j.create<int[][][]>", SOME_INTS, call -> Nd4j.createFromArray(call.argument(int[][][].class, 0)));
        walk.expect(
                "Nd4j.create<int[][][][]>",
                SOME_INTS,
                call -> Nd4j.createFromArray(call.argument(int[][][][].class, 0)));
        walk.expect(WITH_OFFSETS, "MATRICES|MATRIX_AND_INDICES|BOOLEANS|INTEGERS", WalkReferences::secondElement);
        walk.expect(
                "NDArrayFactory.create<float[],long,long,int[],long>",
                "MATRIX_AND_INDICES|CUBES",
                WalkReferences::secondElement);
        walk.expect("Nd4j.createBuffer<Pointer,(Pointer,)?long,DataType>", "(?!" + ZERO + ").*", call -> {
            double[] pointedAt = new Operands(DataType.FLOAT, Layout.C).any(64).toDoubleVector();
            return List.of(
                    DataType.FLOAT,
                    Arrays.copyOf(pointedAt, call.argument(Long.class, 0).intValue()));
        });
        walk.expect("Nd4j.triu", "COLUMNS", call -> Nd4j.createFromArray(
                        call.array(0).getFloat(0), 0)
                .reshape(2, 1));
        walk.expect(
                "INDArray.u?like|Transforms.(abs|tanh|sigmoid|relu|elu\\w*|softmax|identity|reverse|atan2)|NDArrayFactory.(rot|reverse)",
                "EMPTIES",
                call -> call.array(0));
    }

    private static void addSelections(WalkDifferences walk) {
        String fitting = "MATRICES.*|COLUMNS|VECTORS|(HYPER)?CUBES|SCALARS|INTEGERS|FAR_INDICES";
        walk.expect("INDArray.match<Number,Condition>", fitting + "|MATRIX_AND_.*|MISFITS", call -> call.array(0)
                .gt(2));
        walk.expect("Nd4j.where", fitting + "|BOOLEANS", call -> selected(call.array(0), call.array(1), call.array(2)));
        walk.expect(
                "INDArray.putWhereWithMask<INDArray,INDArray>",
                fitting + "|BOOLEANS|" + LINES,
                call -> selected(call.array(1), call.array(2), call.array(0)));
        walk.expect(
                "INDArray.putWhereWithMask<INDArray,Number>",
                fitting + "|" + LINES,
                call -> selected(call.array(1), Nd4j.scalar(2), call.array(0)));
        walk.expect(
                "INDArray.putWhere<INDArray,INDArray,Condition>",
                fitting + "|" + LINES,
                call -> selected(
                        Plain.zip(call.array(0), call.array(1), (x, y) -> x > y ? 1 : 0),
                        call.array(2),
                        call.array(0)));
        walk.expect(
                "INDArray.putWhere<Number,INDArray,Condition>",
                fitting + "|" + LINES,
                call -> selected(call.array(0).gt(2), call.array(1), call.array(0)));
        walk.expect(
                "INDArray.putWhere<Number,Number,Condition>",
                fitting + "|MATRIX_AND_.*|MISFITS",
                call -> Plain.map(call.array(0), x -> Math.min(x, 2)));
    }

    private static INDArray selected(INDArray mask, INDArray marked, INDArray others) {
        return Plain.tabulate(
                others.dataType(),
                others.shape(),
                index -> Plain.at(Plain.at(mask, index) != 0 ? marked : others, index));
    }

    private static Object alongAllAxes(ApiCall call) {
        return call.with(int[].class, axes -> IntStream.range(0, call.array(0).rank())
                        .toArray())
                .invoke();
    }

    private static Object withMatrices(ApiCall call) {
        return call.with(
                        INDArray.class,
                        line -> Plain.tabulate(line.dataType(), new long[] {3, 3}, index -> Plain.at(line, index)))
                .invoke();
    }

    /** The array has one element, and nd4j-native overlooks its offset of 1. The made-up reals rise by 1. */
    private static Object secondElement(ApiCall call) {
        return Plain.map((INDArray) call.invoke(), first -> first + 1);
    }

    private static int[] distinct(int[] axes) {
        return IntStream.of(axes).distinct().toArray();
    }

    private static ApiCall inFloats(ApiCall call) {
        return call.with(INDArray.class, array -> array.castTo(DataType.FLOAT));
    }

    private static Object castTo(DataType type, Object result) {
        return ApiCall.changed(result, INDArray.class, array -> array.castTo(type));
    }
}
