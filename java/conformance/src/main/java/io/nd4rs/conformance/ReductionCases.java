package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.floats;
import static io.nd4rs.conformance.Suite.ALL_TYPES;
import static io.nd4rs.conformance.Suite.FLOATS;
import static io.nd4rs.conformance.Suite.NUMBERS;
import static io.nd4rs.conformance.Suite.REALS;
import static io.nd4rs.conformance.Suite.SIGNED;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ops.impl.indexaccum.FirstIndex;
import org.nd4j.linalg.api.ops.impl.indexaccum.LastIndex;
import org.nd4j.linalg.api.ops.impl.reduce.floating.AMean;
import org.nd4j.linalg.api.ops.impl.reduce.floating.Entropy;
import org.nd4j.linalg.api.ops.impl.reduce.floating.LogEntropy;
import org.nd4j.linalg.api.ops.impl.reduce.floating.ShannonEntropy;
import org.nd4j.linalg.api.ops.impl.reduce.floating.SquaredNorm;
import org.nd4j.linalg.api.ops.impl.reduce.longer.CountNonZero;
import org.nd4j.linalg.api.ops.impl.reduce.longer.CountZero;
import org.nd4j.linalg.api.ops.impl.reduce.same.ASum;
import org.nd4j.linalg.api.ops.impl.reduce3.CosineDistance;
import org.nd4j.linalg.api.ops.impl.reduce3.CosineSimilarity;
import org.nd4j.linalg.api.ops.impl.reduce3.Dot;
import org.nd4j.linalg.api.ops.impl.reduce3.EuclideanDistance;
import org.nd4j.linalg.api.ops.impl.reduce3.HammingDistance;
import org.nd4j.linalg.api.ops.impl.reduce3.JaccardDistance;
import org.nd4j.linalg.api.ops.impl.reduce3.ManhattanDistance;
import org.nd4j.linalg.api.ops.impl.transforms.any.IsMax;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Reductions along axes. */
final class ReductionCases {
    private ReductionCases() {}

    static void addTo(Suite suite) {
        for (int[] axes : new int[][] {{}, {0}, {-1}, {0, 2}}) {
            String along = " along " + Arrays.toString(axes);
            suite.op(
                    "sum" + along,
                    NUMBERS,
                    in -> List.of(
                            in.any(2, 3, 5).sum(axes.clone()), in.any(2, 3, 5).sum(true, axes.clone())));
            suite.op(
                    "max and min" + along,
                    NUMBERS,
                    in -> List.of(
                            in.any(2, 3, 5).max(axes.clone()), in.any(2, 3, 5).min(axes.clone())));
            suite.op("mean" + along, SIGNED, in -> in.any(2, 3, 5).mean(axes.clone()));
            suite.op("prod" + along, REALS, in -> in.any(2, 3, 5).prod(axes.clone()));
            suite.op(
                    "norms" + along,
                    FLOATS,
                    in -> List.of(
                            in.any(2, 3, 5).norm1(axes.clone()),
                            in.any(2, 3, 5).norm2(axes.clone()),
                            in.any(2, 3, 5).normmax(axes.clone()),
                            Nd4j.exec(new SquaredNorm(in.any(2, 3, 5), false, axes.clone()))));
            suite.op(
                    "magnitudes" + along,
                    REALS,
                    in -> List.of(
                            in.any(2, 3, 5).amax(axes.clone()),
                            in.any(2, 3, 5).amin(axes.clone()),
                            Nd4j.exec(new AMean(in.any(2, 3, 5), false, axes.clone())),
                            Nd4j.exec(new ASum(in.any(2, 3, 5), axes.clone()))));
            suite.op(
                    "var and std" + along,
                    FLOATS,
                    in -> List.of(
                            in.any(2, 3, 5).var(axes.clone()),
                            in.any(2, 3, 5).var(false, axes.clone()),
                            in.any(2, 3, 5).std(axes.clone()),
                            in.any(2, 3, 5).std(false, true, axes.clone())));
            suite.op(
                    "argMax and argMin" + along,
                    SIGNED,
                    in -> List.of(
                            Nd4j.argMax(in.any(2, 3, 5), axes.clone()), Nd4j.argMin(in.any(2, 3, 5), axes.clone())));
            suite.op("ismax" + along, REALS, in -> Nd4j.exec(new IsMax(in.any(2, 3, 5), axes.clone())));
            suite.op(
                    "counts" + along,
                    SIGNED,
                    in -> List.of(
                            Nd4j.exec(new CountNonZero(Transforms.relu(in.any(2, 3, 5)), axes.clone())),
                            Nd4j.exec(new CountZero(Transforms.relu(in.any(2, 3, 5)), axes.clone()))));
            suite.op(
                    "distances" + along,
                    REALS,
                    in -> List.of(
                            Nd4j.exec(new ManhattanDistance(in.any(2, 3, 5), in.any(2, 3, 5), axes.clone())),
                            Nd4j.exec(new EuclideanDistance(in.any(2, 3, 5), in.any(2, 3, 5), axes.clone())),
                            Nd4j.exec(new Dot(in.any(2, 3, 5), in.any(2, 3, 5), axes.clone()))));
            suite.arrayOp(
                    "similarities" + along,
                    REALS,
                    in -> List.of(
                            Nd4j.exec(new CosineSimilarity(in.any(2, 3, 5), in.any(2, 3, 5), axes.clone())),
                            Nd4j.exec(new CosineDistance(in.any(2, 3, 5), in.any(2, 3, 5), axes.clone())),
                            Nd4j.exec(new JaccardDistance(in.positive(2, 3, 5), in.positive(2, 3, 5), axes.clone())),
                            Nd4j.exec(new HammingDistance(in.positive(2, 3, 5), in.positive(2, 3, 5), axes.clone()))));
            suite.arrayOp(
                    "entropies" + along,
                    REALS,
                    in -> List.of(
                            Nd4j.exec(new Entropy(in.positive(2, 3, 5), axes.clone())),
                            Nd4j.exec(new LogEntropy(in.positive(2, 3, 5).divi(8), axes.clone())),
                            Nd4j.exec(new ShannonEntropy(in.positive(2, 3, 5), axes.clone()))));
            suite.arrayOp(
                    "argamax" + along,
                    REALS,
                    in -> custom("argamax", ArrayUtil.toLongArray(axes), floats(), in.any(2, 3, 5)));
            suite.arrayOp(
                    "argamin" + along,
                    REALS,
                    in -> custom("argamin", ArrayUtil.toLongArray(axes), floats(), in.any(2, 3, 5)));
            if (axes.length > 0) {
                suite.expect(
                        Pattern.quote("argamin" + along) + " .*",
                        in -> Nd4j.argMin(Plain.map(in.any(2, 3, 5), Math::abs), axes.clone()));
            }
            suite.arrayOp(
                    "first and last index" + along,
                    REALS,
                    in -> List.of(
                            Nd4j.exec(new FirstIndex(in.any(2, 3, 5), Conditions.greaterThan(2), axes.clone())),
                            Nd4j.exec(new LastIndex(in.any(2, 3, 5), Conditions.greaterThan(2), axes.clone()))));
        }
        suite.op(
                "whole-array numbers",
                NUMBERS,
                in -> List.of(
                        in.positive(3, 4).sumNumber(),
                        in.any().maxNumber(),
                        in.any().minNumber()));
        for (int axis = 0; axis < 2; axis++) {
            allPairs(suite, axis);
        }
        suite.arrayOp(
                "distances from one row",
                REALS,
                in -> List.of(
                        Nd4j.exec(new EuclideanDistance(in.any(3, 11), in.any(11), 1)),
                        Nd4j.exec(new CosineSimilarity(in.any(3, 11), in.any(1, 11), 1))));
        suite.op("sum into a row", REALS, in -> in.exactly(3, 11).sum(in.exactly(1, 11), 0));
        suite.op(
                "any and all", ALL_TYPES, in -> List.of(in.any().any(), in.any().all()));
        expectOfEmptyArrays(suite);
    }

    /** The operands have shape [0, 3, 5], or [0, 11]. */
    private static void expectOfEmptyArrays(Suite suite) {
        suite.expect("any and all \\w+ \\[EMPTY]", in -> List.of(false, true));
        suite.expect("ismax along .* \\[EMPTY]", in -> Nd4j.create(DataType.BOOL, 0, 3, 5));
        suite.expect("distances along \\[0] \\w+ \\[EMPTY]", in -> Collections.nCopies(3, Nd4j.zeros(in.type, 3, 5)));
        suite.expect("distances along \\[0, 2] \\w+ \\[EMPTY]", in -> Collections.nCopies(3, Nd4j.zeros(in.type, 3)));
    }

    private static void allPairs(Suite suite, int axis) {
        long[] few = axis == 0 ? new long[] {11, 3} : new long[] {3, 11};
        long[] many = axis == 0 ? new long[] {11, 5} : new long[] {5, 11};
        suite.arrayOp(
                "all pairs along " + axis,
                REALS,
                in -> List.of(
                        Transforms.allEuclideanDistances(in.any(few), in.any(many), axis),
                        Transforms.allManhattanDistances(in.any(many), in.any(few), axis),
                        Transforms.allCosineSimilarities(in.any(few), in.any(many), axis),
                        Transforms.allCosineDistances(in.any(many), in.any(few), axis),
                        Nd4j.exec(new Dot(in.any(few), in.any(many), true, axis)),
                        Nd4j.exec(new JaccardDistance(in.positive(few), in.positive(many), true, axis))));
    }
}
