package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.FiniteDifferences.any;
import static io.nd4rs.conformance.FiniteDifferences.between;
import static io.nd4rs.conformance.FiniteDifferences.joined;
import static io.nd4rs.conformance.FiniteDifferences.ofOp;
import static io.nd4rs.conformance.MovementCases.longs;
import static io.nd4rs.conformance.MovementCases.run;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** The gradient ops of arithmetic, reductions, products and rearrangements. */
class ArrayGradientsTest {
    @ParameterizedTest
    @FieldSource("io.nd4rs.conformance.GradientOpCases#BROADCASTING")
    void broadcasting(String op) {
        long[][][] shapes = {{{2, 3}, {2, 3}}, {{2, 3}, {}}, {{}, {3}}, {{2, 1, 3}, {2, 1}}, {{3}, {1, 1, 3}}};
        for (long[][] pair : shapes) {
            ofOp(op).check(between(0.5, 3, pair[0]), between(0.5, 3, pair[1]));
            ofOp(op).check(between(0.5, 3, pair[0]), between(-3, -0.5, pair[1]));
        }
    }

    @ParameterizedTest
    @FieldSource("io.nd4rs.conformance.GradientOpCases#REDUCTIONS")
    void reduction(String kind) {
        String op = "reduce_" + kind;
        ofOp(op).check(any(2, 3));
        ofOp(op).ints(0, -1).flags(false, true).check(any(2, 3, 2));
        ofOp(op).ints(1).floats(1).check(any(2, 3, 2).dup('f'));
        ofOp(op).ints(1).flags(true, true).check(any(3, 1));
        FiniteDifferences.of(
                        op, in -> custom(op, in[0], longs(0)), (in, out) -> custom(op + "_bp", in[0], out[0], longs(0)))
                .check(any(3, 2));
    }

    @Test
    void productsOfLanesWithZeros() {
        ofOp("reduce_prod").ints(1).check(Nd4j.createFromArray(new double[][] {{2, 0, 3}, {0, 5, 0}}));
    }

    @Test
    void dot() {
        FiniteDifferences.of(
                        "reduce_dot_bp",
                        in -> new INDArray[] {in[0].mul(in[1]).sum(1)},
                        (in, out) -> run("reduce_dot_bp", ints(1), joined(in, out)))
                .check(any(3, 4), any(3, 4));
    }

    @Test
    void clipping() {
        ofOp("clipbynorm").floats(1).check(any(3, 4));
        ofOp("clipbynorm").floats(2).ints(0).check(any(3, 8));
        ofOp("clipbyavgnorm").floats(0.6).ints(1).check(any(8, 3));
    }

    @Test
    void matrixProducts() {
        ofOp("matmul").check(any(2, 3), any(3, 4));
        ofOp("matmul").ints(1, 0, 0).floats(1.5).check(any(3, 2), any(3, 4));
        ofOp("matmul").ints(0, 1, 1).check(any(2, 3), any(4, 3));
        ofOp("matmul").ints(1, 1, 0).check(any(2, 3, 2), any(2, 4, 3));
        ofOp("matmul").check(any(2, 2, 3), any(3, 4));
        ofOp("matmul").check(any(2, 3), any(3));
        ofOp("matmul").check(any(3), any(3));
        ofOp("tensormmul").ints(2, 2, 0, 2, 0, 1).check(any(2, 3, 4), any(4, 2, 2));
        ofOp("tensormmul").ints(1, 1, 1, 0).check(any(2, 3), any(3, 2));
    }

    @ParameterizedTest
    @ValueSource(strings = {"cumsum", "cumprod"})
    void runningTotals(String op) {
        for (int mode = 0; mode < 4; mode++) {
            ofOp(op).ints(mode / 2, mode % 2, 1).check(any(2, 4));
        }
    }

    @Test
    void rearrangements() {
        ofOp("assign").check(any(2, 3), any(3));
        ofOp("identity").check(any(2, 3));
        ofOp("tile").ints(2, 3).check(any(2, 2));
        ofOp("tile_to_shape").ints(2, 3, 2).check(any(1, 3, 1));
        ofOp("slice").ints(1, 0, 2, 2).check(any(3, 4));
        ofOp("strided_slice").ints(0, 0, 0, 0, 0, 0, 3, 3, 0, 2, -1).check(any(3, 4));
        ofOp("reverse").ints(1).check(any(2, 3));
        ofOp("triu").ints(1).check(any(3, 4));
        ofOp("concat").ints(1).check(any(2, 3), any(2, 1));
        ofOp("dynamic_partition").ints(2).check(any(4, 2), longs(1, 0, 0, 1));
        List.of("mergeadd", "mergeavg", "mergemax").forEach(op -> ofOp(op).check(any(2, 3), any(2, 3), any(2, 3)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"sum", "prod", "max", "min", "mean", "sqrt_n"})
    void segments(String kind) {
        ofOp("unsorted_segment_" + kind).ints(3).check(any(5, 2), longs(2, 0, 2, 1, 0));
        if (!kind.equals("sqrt_n")) {
            ofOp("segment_" + kind).check(any(5, 2), longs(0, 0, 1, 3, 3));
        }
    }
}
