package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.floats;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.FiniteDifferences.any;
import static io.nd4rs.conformance.FiniteDifferences.between;
import static io.nd4rs.conformance.MovementCases.longs;
import static io.nd4rs.conformance.MovementCases.matrix;
import static io.nd4rs.conformance.MovementCases.run;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** The losses' gradients, their values where nd4j-native has none to borrow, and what they refuse. */
class LossOpsTest {
    private static final String DENSE = "softmax_cross_entropy_loss_with_logits";
    private static final String SPARSE = "sparse_" + DENSE;
    private static final INDArray ONE = Nd4j.scalar(1.0);

    static List<WeightedLoss> weighted() {
        return LossCases.WEIGHTED;
    }

    /** A loss's gradient op takes no gradient, and differentiates the loss's sum. */
    private static FiniteDifferences ofSum(
            String name, UnaryOperator<INDArray[]> loss, UnaryOperator<INDArray[]> gradient) {
        return FiniteDifferences.of(
                name, in -> new INDArray[] {loss.apply(in)[0].sum()}, (in, out) -> Stream.of(gradient.apply(in))
                        .map(slopes -> slopes.mul(out[0]))
                        .toArray(INDArray[]::new));
    }

    private static FiniteDifferences ofSum(WeightedLoss loss, int mode) {
        return ofSum(loss + " " + mode, in -> loss.call("", mode, in), in -> loss.call("_grad", mode, in));
    }

    @ParameterizedTest
    @MethodSource("weighted")
    void gradientsInEveryMode(WeightedLoss loss) {
        long[] shared = loss.terms.clone();
        shared[0] = 1;
        for (int mode = 0; mode < LossCases.MODES; mode++) {
            for (long[] weights : List.of(loss.terms, shared, ints())) {
                INDArray predictions = loss.op.equals("log_loss") ? between(0.1, 0.9, 3, 4) : any(3, 4);
                ofSum(loss, mode).check(predictions, between(0.5, 2, weights), between(0.1, 0.9, 3, 4));
            }
        }
    }

    @Test
    void gradientsOfSequences() {
        ofSum(new WeightedLoss("softmax_cross_entropy_loss", ints(), floats(0.3)), 2)
                .check(any(2, 3, 4), between(0.5, 2, 2, 3), between(0, 1, 2, 3, 4));
        ofSum(new WeightedLoss("mean_pairwssqerr_loss", ints(), floats()), 3)
                .check(any(2, 3, 4), between(0.5, 2, 2, 1, 1), any(2, 3, 4));
    }

    @Test
    void gradientsOfLogits() {
        ofSum(DENSE, in -> run(DENSE, ints(1), in), in -> run(DENSE + "_grad", ints(1), in))
                .check(any(2, 3, 4), between(0, 1, 2, 3, 4));
        INDArray labels = matrix(2, 3, 0, 1, 1, 2, 0);
        ofSum(SPARSE, in -> custom(SPARSE, labels, in[0]), in -> custom(SPARSE + "_grad", labels, in[0]))
                .check(any(2, 3, 4));
    }

    @Test
    void theGradientOfCtcIsAtTheLogitsBeforeTheirLogSoftmax() {
        INDArray labels = matrix(3, 1, 1, 2, 2, 0, 0, 0, 0, 0);
        UnaryOperator<INDArray[]> operands = in -> new INDArray[] {
            labels, Transforms.log(run("softmax", ints(2), in[0])[0]), longs(3, 1, 0), longs(5, 3, 2)
        };
        ofSum(
                        "ctc_loss",
                        in -> run("ctc_loss", ints(0), operands.apply(in)),
                        in -> run("ctc_loss_grad", ints(0), operands.apply(in)))
                .check(any(3, 5, 3));
    }

    @Test
    void aNegativeBlankIsTheLastClass() {
        INDArray frames = any(1, 4, 5);
        assertEquals(
                run("ctc_loss", ints(4), matrix(1, 1, 0), frames, longs(2), longs(4))[0],
                run("ctc_loss", ints(-1), matrix(1, 1, 0), frames, longs(2), longs(4))[0]);
    }

    @Test
    void aBeamGivesAllThatCanOccurAndThenNothing() {
        INDArray frame = Nd4j.createFromArray(Math.log(0.75), Math.log(0.25)).reshape(1, 1, 2);
        INDArray[] found = run("ctc_beam", ints(0, 5, 3), frame, longs(1));
        assertArrayEquals(ints(0, 1, 0), found[0].ravel().toLongVector());
        assertArrayEquals(floats(0.75, 0.25, 0), Transforms.exp(found[1]).toDoubleVector(), 1e-12);
        assertArrayEquals(ints(0, 1, 0), found[2].toLongVector());
    }

    /** nd4j-native's answer is no guide here: it normalises from a variable that it never set. */
    @Test
    void aBeamCanNormaliseItsFrames() {
        INDArray logits = any(2, 5, 4);
        DynamicCustomOp op = new DynamicCustomOp("ctc_beam", new INDArray[] {logits, longs(5, 3)}, null);
        op.addBArgument(true);
        INDArray chances = Transforms.log(run("softmax", ints(2), logits)[0]);
        assertArrayEquals(custom("ctc_beam", chances, longs(5, 3)), Nd4j.exec(op));
    }

    @Test
    void farLogitsKeepTheirLoss() {
        INDArray logits = Nd4j.createFromArray(new float[][] {{-200, 200, Float.NEGATIVE_INFINITY}});
        assertEquals(400, custom(SPARSE, longs(0), logits)[0].getDouble(0));
        assertEquals(400, custom(DENSE, logits, matrix(1, 1, 0, 0))[0].getDouble(0));
    }

    @Test
    void higherRanksGiveWhatTheirRowsDo() {
        INDArray x = any(2, 3, 4);
        INDArray y = between(0, 1, 2, 3, 4);
        WeightedLoss smoothed = new WeightedLoss("softmax_cross_entropy_loss", ints(), floats(0.3));
        assertEquals(
                smoothed.call("", 1, x.reshape(6, 4), ONE, y.reshape(6, 4))[0], smoothed.call("", 1, x, ONE, y)[0]);
        WeightedLoss pairs = new WeightedLoss("mean_pairwssqerr_loss", ints(), floats());
        assertEquals(pairs.call("", 1, x.reshape(2, 12), ONE, y.reshape(2, 12))[0], pairs.call("", 1, x, ONE, y)[0]);
    }

    @Test
    void aCosineDistanceOfZeroCountsInTheMean() {
        INDArray predictions = matrix(2, 1, 0, 0, 1).castTo(DataType.DOUBLE);
        INDArray[] mean = run("cosine_distance_loss", ints(3, 1), predictions, matrix(2, 1, 1), matrix(2, 1, 0, 1, 0));
        assertEquals(0.5, mean[0].getDouble(0));
    }

    @ParameterizedTest
    @MethodSource("weighted")
    void halvesAreCloseToDoublesAndNoExamplesCostNothing(WeightedLoss loss) {
        INDArray x = between(0.1, 0.9, 3, 4).castTo(DataType.FLOAT16);
        INDArray y = between(0.1, 0.9, 3, 4).castTo(DataType.FLOAT16);
        INDArray half = loss.call("", 2, x, ONE.castTo(DataType.FLOAT16), y)[0];
        double wide = loss.call("", 2, x.castTo(DataType.DOUBLE), ONE, y)[0].getDouble(0);
        assertEquals(DataType.FLOAT16, half.dataType());
        assertEquals(wide, half.getDouble(0), 1e-3 * Math.abs(wide));

        INDArray none = Nd4j.create(DataType.DOUBLE, loss.terms[0] == 1 ? ints(3, 0) : ints(0, 4));
        assertEquals(0, loss.call("", 3, none, ONE, none)[0].getDouble(0));
        assertArrayEquals(none.shape(), loss.call("_grad", 2, none, ONE, none)[0].shape());
    }

    @Test
    void badCallsAreRefusedWithTheirCause() {
        INDArray x = any(3, 4);
        Refusals.check("must be 0 to 3", () -> run("hinge_loss", ints(4), x, ONE, x));
        Refusals.check("must have shape [3, 4]", () -> run("hinge_loss_grad", ints(1), x, ONE, any(4, 3)));
        Refusals.check("the weights", () -> run("mean_sqerr_loss", ints(1), x, any(2, 4), x));
        Refusals.check("axis 2", () -> run("cosine_distance_loss", ints(1, 2), x, ONE, x));
        Refusals.check("the weights", () -> custom("weighted_cross_entropy_with_logits", x, x, any(3)));
        Refusals.check("label 4", () -> custom(SPARSE, longs(0, 4, 1), x));
        Refusals.check("label -1", () -> custom(SPARSE + "_grad", longs(0, -1, 1), x));
        INDArray frames = any(1, 4, 3);
        Refusals.check("label 0", () -> run("ctc_loss", ints(0), matrix(1, 1, 0), frames, longs(2), longs(4)));
        Refusals.check("length 5", () -> run("ctc_loss", ints(0), matrix(1, 1, 2), frames, longs(2), longs(5)));
        Refusals.check("the blank 3", () -> run("ctc_beam", ints(3), frames, longs(4)));
        Refusals.check("cannot give 3", () -> run("ctc_beam", ints(0, 2, 3), frames, longs(4)));
        Refusals.check("at most", () -> run("ctc_beam", ints(0, Long.MAX_VALUE), frames, longs(4)));
    }
}
