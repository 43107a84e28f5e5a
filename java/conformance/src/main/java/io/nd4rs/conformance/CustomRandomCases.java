package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.floats;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.KnownDifference.AS_DENSE;
import static io.nd4rs.conformance.MovementCases.longs;
import static io.nd4rs.conformance.Suite.FLOATS;
import static io.nd4rs.conformance.Suite.REALS;

import java.util.Arrays;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.random.compat.RandomStandardNormal;
import org.nd4j.linalg.api.ops.random.custom.RandomBernoulli;
import org.nd4j.linalg.factory.Nd4j;

/**
 * The custom random ops. nd4j-native does not advance its generator after them, so each case makes one draw. Where the
 * numbers are our own, the types, shapes and moments are compared, and the backend's tests check the distributions.
 */
final class CustomRandomCases {
    private CustomRandomCases() {}

    static void addTo(Suite suite) {
        addSharedNumbers(suite);
        addDropouts(suite);
        addOwnNumbers(suite);
        addDistributions(suite);
    }

    private static INDArray shape() {
        return Nd4j.createFromArray(30L, 21L);
    }

    private static INDArray shapeOf(INDArray array) {
        return Nd4j.createFromArray(array.shape());
    }

    private static void addSharedNumbers(Suite suite) {
        for (DataType type : List.of(DataType.FLOAT, DataType.DOUBLE, DataType.INT32, DataType.INT64)) {
            long code = type.toInt();
            double step = type == DataType.DOUBLE ? RandomCases.COARSE_STEP : 0;
            // nd4j-native rounds INT towards 0, and so never draws a negative lower bound.
            int from = type == DataType.INT32 ? 7 : -7;
            suite.program(
                    "randomuniform of " + type,
                    (90 - from) * step,
                    () -> custom("randomuniform", ints(code), floats(from, 90), shape()));
            suite.program(
                    "randomuniform with its own seed of " + type,
                    (1000 - 3) * step,
                    () -> custom(
                            "randomuniform",
                            ints(code, 77),
                            floats(),
                            shape(),
                            Nd4j.scalar(type, 3),
                            Nd4j.scalar(type, 1000)));
        }
        suite.program("randomuniform without bounds", 0, () -> custom("randomuniform", shape()));
        suite.program("randomnormal", 1e-6, () -> custom("randomnormal", ints(), floats(1, 2), shape()));
        suite.op("random_normal", REALS, in -> {
            INDArray target = in.exactly(3, 11);
            return Nd4j.exec(new RandomStandardNormal(shapeOf(target), target));
        });
        suite.differs("random_normal \\w+ \\[STRIDED]", AS_DENSE);
        suite.op("random_bernoulli", FLOATS, in -> {
            INDArray target = in.exactly(3, 11);
            return Nd4j.exec(new RandomBernoulli(shapeOf(target), target, 0.25));
        });
        suite.op(
                "random_exponential",
                REALS,
                in -> RandomCases.backToUnits(Nd4j.randomExponential(2.0, in.exactly(3, 11)), 2.0));
        suite.program("get_seed", 0, () -> custom("get_seed", shape()));
    }

    private static void addDropouts(Suite suite) {
        suite.op("dropout by name", FLOATS, in -> custom("dropout", ints(77), floats(0.7), in.any()));
        suite.program("dropout with seed 0", 0, () -> custom("dropout", ints(0), floats(0.7), Nd4j.rand(2000)));
        suite.op("dropout_bp", FLOATS, in -> custom("dropout_bp", ints(77), floats(0.7), in.any(), in.any()));
        suite.program(
                "alpha_dropout_bp",
                0,
                () -> custom("alpha_dropout_bp", ints(77), floats(0.7, 1.5, 0.25, -1.75), Nd4j.rand(9), Nd4j.rand(9)));
        suite.program(
                "dropout with a noise shape",
                0,
                () -> custom("dropout", ints(77), floats(0.5), Nd4j.rand(4, 4), Nd4j.createFromArray(1, 4)));
        // The forward pass multiplies what it keeps by its scale, so that is the slope there.
        suite.expect("alpha_dropout_bp .*", in -> {
            Nd4j.rand(9);
            return Plain.zip(Nd4j.rand(9), kept(0.7, 9), (gradient, isKept) -> gradient * isKept * 1.5);
        });
        suite.expect(
                "dropout with a noise shape .*",
                in -> Plain.zip(Nd4j.rand(4, 4), kept(0.5, 1, 4), (x, isKept) -> x * isKept / 0.5));
    }

    /** Returns 1 where the plain dropout with seed 77 keeps an element, and 0 elsewhere. */
    private static INDArray kept(double probability, long... shape) {
        return Plain.map(custom("dropout", ints(77), floats(probability), Nd4j.ones(shape))[0], Math::signum);
    }

    private static void addOwnNumbers(Suite suite) {
        suite.op(
                "random_gamma",
                REALS,
                in -> forms(custom(
                        "random_gamma",
                        shape(),
                        Nd4j.valueArrayOf(new long[] {2, 1}, 1.5, in.type),
                        Nd4j.ones(in.type, 3))));
        suite.op("random_poisson", REALS, in -> forms(custom("random_poisson", shape(), Nd4j.ones(in.type, 2, 3))));
        suite.op(
                "random_multinomial",
                REALS,
                in -> List.of(
                        forms(custom("random_multinomial", in.exactly(3, 5), Nd4j.scalar(7))),
                        forms(custom(
                                "random_multinomial",
                                ints(0, DataType.INT32.toInt()),
                                floats(),
                                in.exactly(3, 5),
                                Nd4j.scalar(7)))));
        suite.op("random_shuffle", REALS, in -> custom("random_shuffle", in.exactly(6, 5))[0].sum(0));
        suite.op(
                "random_crop", REALS, in -> forms(custom("random_crop", in.exactly(6, 5), Nd4j.createFromArray(2, 3))));
        suite.program("set_seed", 0, () -> forms(custom("set_seed", ints(5), floats(), shape())));
    }

    private static void addDistributions(Suite suite) {
        // About five standard errors of the difference between two samples' deviations.
        double tolerance = 0.025;
        int draws = 100_000;
        suite.program(
                "moments of random_gamma",
                tolerance,
                () -> moments(
                        custom("random_gamma", longs(draws), Nd4j.createFromArray(2.5f), Nd4j.createFromArray(2f))));
        suite.program(
                "moments of random_poisson",
                tolerance,
                () -> moments(custom("random_poisson", longs(draws), Nd4j.createFromArray(3f))));
        suite.program("moments of random_multinomial", tolerance, () -> {
            INDArray logits = Nd4j.createFromArray(new float[][] {{0, 1, -1, 2}});
            return moments(custom("random_multinomial", logits, Nd4j.scalar(draws)));
        });
        suite.program("random_crop is a window", 0, () -> {
            INDArray window = custom("random_crop", Nd4j.arange(30).reshape(6, 5), Nd4j.createFromArray(2, 3))[0];
            return window.sub(window.getDouble(0, 0));
        });
        suite.program("set_seed and get_seed", 0, () -> {
            custom("set_seed", ints(5), floats(), shape());
            return custom("get_seed", shape());
        });
        suite.expect("set_seed and get_seed .*", in -> Nd4j.scalar(5L));
    }

    private static List<Number> moments(INDArray[] outputs) {
        INDArray sample = outputs[0].castTo(DataType.DOUBLE);
        return List.of(sample.meanNumber(), sample.stdNumber());
    }

    private static String forms(INDArray[] outputs) {
        return outputs.length + " of " + outputs[0].dataType() + Arrays.toString(outputs[0].shape());
    }
}
