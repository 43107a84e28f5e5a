package io.nd4rs.conformance;

import static io.nd4rs.conformance.FiniteDifferences.any;
import static io.nd4rs.conformance.FiniteDifferences.ofOp;
import static io.nd4rs.conformance.MovementCases.longs;

import java.util.List;
import org.junit.jupiter.api.Test;

/** The gradients of the ops that move, fold and multiply arrays. */
class MovementGradientsTest {
    @Test
    void copiesAndCuts() {
        ofOp("assign").check(any(3, 4), any(4));
        ofOp("identity").check(any(2, 3));
        ofOp("tile").ints(2, 3).check(any(2, 3));
        ofOp("tile_to_shape").ints(2, 3, 4).check(any(2, 1, 4));
        ofOp("reverse").ints(1).check(any(3, 4));
        ofOp("slice").ints(1, 2, 2, 3).check(any(4, 5));
        ofOp("strided_slice").ints(0, 0, 0, 0, 0, 3, 0, 0, 5, -1, 2).check(any(4, 5));
        ofOp("concat").ints(-1).check(any(2, 3), any(2, 2));
        ofOp("triu").ints(1).check(any(3, 4));
        ofOp("dynamic_partition").ints(2).check(any(5), longs(1, 0, 1, 1, 0));
    }

    @Test
    void runningTotals() {
        for (long[] arguments : new long[][] {{0, 0}, {0, 0, 0}, {1, 0, -1}, {0, 1, 1}, {1, 1, 0, 2}}) {
            ofOp("cumsum").ints(arguments).check(any(2, 3, 2));
            ofOp("cumprod").ints(arguments).check(any(2, 3, 2));
        }
    }

    @Test
    void segmentsAndMerges() {
        for (String kind : List.of("sum", "prod", "max", "min", "mean")) {
            ofOp("segment_" + kind).check(any(5, 2), longs(0, 0, 1, 2, 2));
            ofOp("unsorted_segment_" + kind).ints(3).check(any(5, 2), longs(2, 0, 2, 1, 0));
        }
        ofOp("unsorted_segment_sqrt_n").ints(3).check(any(5, 2), longs(2, 0, 2, 1, 0));
        for (String op : List.of("mergeadd", "mergeavg", "mergemax")) {
            ofOp(op).check(any(2, 3), any(2, 3), any(2, 3));
        }
    }

    @Test
    void products() {
        for (int transposes = 0; transposes < 8; transposes++) {
            ofOp("matmul")
                    .ints(transposes & 1, transposes >> 1 & 1, transposes >> 2)
                    .check(any(2, 3, 3), any(2, 3, 3));
        }
        ofOp("tensormmul").ints(2, 2, 0, 2, 0, 2).check(any(2, 3, 4), any(4, 5, 2));
    }
}
