package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.floats;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.Suite.FLOATS;
import static io.nd4rs.conformance.Suite.NUMBERS;
import static io.nd4rs.conformance.Suite.REALS;
import static io.nd4rs.conformance.Suite.SIGNED;

import java.util.List;
import java.util.function.DoublePredicate;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.apache.commons.math3.special.Gamma;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.scalar.ReplaceNans;
import org.nd4j.linalg.api.ops.impl.transforms.comparison.CompareAndSet;
import org.nd4j.linalg.api.ops.impl.transforms.floating.RSqrt;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.Set;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.Axpy;
import org.nd4j.linalg.api.ops.impl.transforms.same.Cube;
import org.nd4j.linalg.api.ops.impl.transforms.same.Max;
import org.nd4j.linalg.api.ops.impl.transforms.same.Min;
import org.nd4j.linalg.api.ops.impl.transforms.same.OneMinus;
import org.nd4j.linalg.api.ops.impl.transforms.same.Square;
import org.nd4j.linalg.api.ops.impl.transforms.same.TimesOneMinus;
import org.nd4j.linalg.factory.Broadcast;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.Condition;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Ops that are one formula at every index. */
final class ElementwiseCases {
    private ElementwiseCases() {}

    static void addTo(Suite suite) {

        arithmetic(suite);
        comparisons(suite);
        functions(suite);
    }

    private static void arithmetic(Suite suite) {
        suite.op("add", NUMBERS, in -> List.of(in.any().add(in.any()), in.any().addi(in.any())));
        suite.op("sub", NUMBERS, in -> List.of(in.any().sub(in.any()), in.any().rsubi(in.any())));
        suite.op("mul", NUMBERS, in -> in.any().muli(in.any(), in.any()));
        suite.op("div", NUMBERS, in -> List.of(in.any().div(in.any()), in.any().rdiv(in.any())));
        suite.op("add, broadcasting", SIGNED, in -> in.any(3, 1, 5).add(in.exactly(4, 1)));
        suite.op("add a DOUBLE", SIGNED, in -> in.any().add(in.any().castTo(DataType.DOUBLE)));
        suite.expect(
                "add a DOUBLE (BYTE|SHORT|INT|LONG) .*(?<!EMPTY])",
                in -> Plain.zip(in.any().castTo(DataType.DOUBLE), in.any(), Double::sum));
        suite.op("add an INT", SIGNED, in -> in.any().add(in.any().castTo(DataType.INT32)));
        suite.op("add, mismatched", REALS, in -> List.of(in.any().addi(in.any(3, 1))));
        suite.op(
                "scalar arithmetic",
                NUMBERS,
                in -> List.of(
                        in.any().add(2),
                        in.any().subi(1),
                        in.any().mul(3),
                        in.any().divi(2),
                        in.any().rsub(9),
                        in.any().rdiv(24)));
        suite.op(
                "scalar fractions",
                FLOATS,
                in -> List.of(in.any().add(0.25), in.any().muli(-1.5f)));
        suite.op(
                "row vectors",
                SIGNED,
                in -> List.of(
                        in.any().addiRowVector(in.exactly(11)),
                        in.any().subRowVector(in.exactly(1, 11)),
                        in.any().rdiviRowVector(in.exactly(11)),
                        in.any().putiRowVector(in.exactly(11))));
        suite.op(
                "column vectors",
                SIGNED,
                in -> List.of(
                        in.exactly(3, 11).muliColumnVector(in.exactly(3, 1)),
                        in.exactly(3, 11).divColumnVector(in.exactly(3)),
                        in.exactly(3, 11).rsubiColumnVector(in.exactly(3, 1)),
                        in.exactly(3, 11).putiColumnVector(in.exactly(3, 1))));
        suite.op(
                "broadcast along two axes",
                REALS,
                in -> Broadcast.mul(in.exactly(2, 3, 4), in.exactly(2, 4), in.exactly(2, 3, 4), 0, 2));
        suite.op(
                "broadcast copy",
                REALS,
                in -> Broadcast.copy(in.exactly(2, 3, 4), in.exactly(3), in.exactly(2, 3, 4), 1));
        for (String name : List.of("realdiv", "divide_no_nan", "floordiv", "floormod", "mod", "tf_atan2")) {
            suite.op(name, REALS, in -> custom(name, in.any(), in.any()));
        }
        for (String name : List.of("truncatediv", "reversemod", "floormod")) {
            suite.op(
                    name + " of integers",
                    List.of(DataType.INT32, DataType.INT64),
                    in -> custom(name, in.any(), in.any()));
        }
        suite.expect("igamma DOUBLE .*", in -> Plain.zip(in.positive(), in.positive(), Gamma::regularizedGammaP));
        suite.expect("igammac DOUBLE .*", in -> Plain.zip(in.positive(), in.positive(), Gamma::regularizedGammaQ));
        for (String name : List.of("igamma", "igammac")) {
            suite.op(name, REALS, in -> custom(name, in.positive(), in.positive()));
        }
        for (String name : List.of("boolean_and", "boolean_or", "boolean_xor")) {
            suite.op(name, List.of(DataType.BOOL), in -> custom(name, in.any(), in.any()));
        }
        suite.op("boolean_not", List.of(DataType.BOOL), in -> custom("boolean_not", in.any()));
        suite.op("squaredsubtract", SIGNED, in -> custom("squaredsubtract", in.any(), in.any()));
        suite.op(
                "maximum and minimum",
                SIGNED,
                in -> List.of(custom("maximum", in.any(), in.any()), custom("minimum", in.any(), in.any())));
        suite.op(
                "legacy max and min",
                SIGNED,
                in -> List.of(
                        Nd4j.exec(new Max(in.any(), in.any(), in.any())),
                        Nd4j.exec(new Min(in.any(), in.any(), in.any()))));
        suite.op("legacy copy", SIGNED, in -> Nd4j.exec(new Set(in.any(), in.any(), in.any())));
        suite.op("scalar max and min", SIGNED, in -> List.of(Transforms.max(in.any(), 1), Transforms.min(in.any(), 1)));
        suite.op("axpy", FLOATS, in -> Nd4j.exec(new Axpy(in.any(), in.any(), in.any(), 0.5)));
        suite.op(
                "pow",
                FLOATS,
                in -> List.of(
                        Transforms.pow(in.positive(), 1.5),
                        Transforms.pow(in.positive(), in.any()),
                        custom("Pow", in.positive(), in.any())));
        suite.op("clipbyvalue", FLOATS, in -> custom("clipbyvalue", ints(), floats(-1, 2), in.any()));
        suite.op("replace NaNs", REALS, in -> Nd4j.exec(new ReplaceNans(Transforms.sqrt(in.any()), 7)));
    }

    private static void comparisons(Suite suite) {
        for (String name : List.of("equals", "not_equals", "less", "less_equal", "greater", "greater_equal")) {
            suite.op(name, NUMBERS, in -> custom(name, in.any(), in.any()));
        }
        suite.op(
                "scalar comparisons",
                NUMBERS,
                in -> List.of(
                        in.any().eq(2),
                        in.any().neq(2),
                        in.any().lt(2),
                        in.any().lte(2),
                        in.any().gt(2),
                        in.any().gte(2)));
        suite.op("not", List.of(DataType.BOOL), in -> Transforms.not(in.any()));
        for (int mode = 0; mode <= 15; mode++) {
            int number = mode;
            conditionCases(suite, "" + mode, () -> Conditions.fromInt(number, 2.0));
        }
        // Older releases have no conditions by number, and number some of these differently.
        conditionCases(suite, "equals", () -> Conditions.equals(2));
        conditionCases(suite, "notEquals", () -> Conditions.notEquals(2));
        conditionCases(suite, "epsEquals", () -> Conditions.epsEquals(2));
        conditionCases(suite, "lessThan", () -> Conditions.lessThan(2));
        conditionCases(suite, "greaterThanOrEqual", () -> Conditions.greaterThanOrEqual(2));
        conditionCases(suite, "absLessThan", () -> Conditions.absLessThan(2));
        conditionCases(suite, "isInfinite", Conditions::isInfinite);
        conditionCases(suite, "isNan", Conditions::isNan);
        expectMatching(suite, 10, x -> Math.abs(x) == 2);
        expectReplacing(suite, 10, x -> Math.abs(x) == 2);
        expectReplacing(suite, 13, x -> Math.abs(x) <= 2);
        expectReplacing(suite, 14, Double::isFinite);
        expectReplacing(suite, 15, x -> !Double.isFinite(x));
    }

    private static void conditionCases(Suite suite, String name, Supplier<Condition> condition) {
        List<DataType> types = List.of(DataType.FLOAT, DataType.DOUBLE, DataType.INT32);
        suite.op(
                "match condition " + name,
                types,
                in -> List.of(awkward(in).cond(condition.get()), awkward(in).scan(condition.get())));
        suite.op(
                "replace by condition " + name,
                types,
                in -> List.of(
                        in.any().assignIf(awkward(in), condition.get()),
                        awkward(in).replaceWhere(in.any(), condition.get()),
                        Nd4j.exec(new CompareAndSet(awkward(in), 5, condition.get()))));
    }

    private static void expectMatching(Suite suite, int mode, DoublePredicate matches) {
        suite.expect("match condition " + mode + " .*(?<!EMPTY])", in -> {
            INDArray x = awkward(in);
            ToDoubleFunction<INDArray> count =
                    array -> Plain.sum(Plain.map(array, value -> matches.test(value) ? 1 : 0));
            return List.of(
                    Plain.tabulate(DataType.BOOL, x.shape(), index -> matches.test(Plain.at(x, index)) ? 1 : 0),
                    count.applyAsDouble(awkward(in)));
        });
    }

    private static void expectReplacing(Suite suite, int mode, DoublePredicate matches) {
        suite.expect(
                "replace by condition " + mode + " .*",
                in -> List.of(
                        Plain.zip(in.any(), awkward(in), (x, y) -> matches.test(y) ? y : x),
                        Plain.zip(awkward(in), in.any(), (x, y) -> matches.test(x) ? y : x),
                        Plain.map(awkward(in), x -> matches.test(x) ? 5 : x)));
    }

    /** Has values that are not finite, and values on the edge of the conditions. */
    private static INDArray awkward(Operands in) {
        INDArray x = in.any();
        if (x.isR() && x.length() > 1) {
            x.putScalar(0, 0, Double.NaN)
                    .putScalar(0, 1, Double.NEGATIVE_INFINITY)
                    .putScalar(0, 2, 2)
                    .putScalar(0, 3, -2);
        }
        return x;
    }

    private static void functions(Suite suite) {
        suite.op("abs", SIGNED, in -> Transforms.abs(in.any()));
        suite.op("sign", SIGNED, in -> Transforms.sign(in.any()));
        suite.op("neg", SIGNED, in -> in.any().negi());
        suite.op("square", SIGNED, in -> Nd4j.exec(new Square(in.any(), in.any())));
        suite.op("cube", SIGNED, in -> Nd4j.exec(new Cube(in.any(), in.any())));
        suite.op("oneminus", SIGNED, in -> Nd4j.exec(new OneMinus(in.any(), in.any())));
        suite.op("timesoneminus", SIGNED, in -> Nd4j.exec(new TimesOneMinus(in.any(), in.any())));
        suite.op("sqrt", FLOATS, in -> Transforms.sqrt(in.positive()));
        suite.op("rsqrt", FLOATS, in -> Nd4j.exec(new RSqrt(in.positive(), in.any())));
        suite.op("exp", FLOATS, in -> Transforms.exp(in.any(), false));
        suite.op("log", FLOATS, in -> Transforms.log(in.positive(), false));
    }
}
