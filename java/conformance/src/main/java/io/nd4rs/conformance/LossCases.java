package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.floats;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.MovementCases.longs;
import static io.nd4rs.conformance.MovementCases.matrix;
import static io.nd4rs.conformance.MovementCases.run;
import static io.nd4rs.conformance.Suite.FLOATS;
import static io.nd4rs.conformance.Suite.REALS;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** The loss ops and their gradients, and decoding by CTC. */
final class LossCases {
    /** How many ways there are to reduce a loss. */
    static final int MODES = 4;

    static final List<WeightedLoss> WEIGHTED = List.of(
            new WeightedLoss("absolute_difference_loss", ints(), floats(), 3, 4),
            new WeightedLoss("mean_sqerr_loss", ints(), floats(), 3, 4),
            new WeightedLoss("huber_loss", ints(), floats(0.25), 3, 4),
            new WeightedLoss("hinge_loss", ints(), floats(), 3, 4),
            new WeightedLoss("log_loss", ints(), floats(0.0625), 3, 4),
            new WeightedLoss("log_poisson_loss", ints(), floats(), 3, 4),
            new WeightedLoss("log_poisson_loss", ints(1), floats(), 3, 4),
            new WeightedLoss("sigm_cross_entropy_loss", ints(), floats(0.25), 3, 4),
            new WeightedLoss("cosine_distance_loss", ints(0), floats(), 1, 4),
            new WeightedLoss("cosine_distance_loss", ints(-1), floats(), 3, 1),
            new WeightedLoss("mean_pairwssqerr_loss", ints(), floats(), 3, 1),
            new WeightedLoss("softmax_cross_entropy_loss", ints(), floats(0), 3),
            new WeightedLoss("softmax_cross_entropy_loss", ints(), floats(0.25), 3));

    private LossCases() {}

    static void addTo(Suite suite) {
        WEIGHTED.forEach(loss -> addWeighted(suite, loss));
        addEntropies(suite);
        addCtc(suite);
        // nd4j-native adds 1e-6 to each of the five labels. LossOpsTest has the exact gradient.
        suite.differs(
                "loss: dense logits_grad DOUBLE .*",
                (name, ours, tolerance, peer) -> ours.differenceFrom(peer.get(name), 5e-6));
        suite.differs("loss: ctc_loss_grad \\w+ \\[F.*", KnownDifference.AS_DENSE);
        suite.differs("loss: ctc_beam \\w+ \\[(F.*|STRIDED])", KnownDifference.AS_DENSE);
    }

    /** Values between 0 and 1, in an operand's layout. */
    private static INDArray chances(Operands in, long... shape) {
        return in.exactly(shape).muli(0.0625).addi(0.5);
    }

    private static void addWeighted(Suite suite, WeightedLoss loss) {
        for (String suffix : List.of("", "_grad")) {
            suite.arrayOp("loss: " + loss + suffix, REALS, in -> {
                INDArray predictions = loss.op.equals("hinge_loss") ? in.exactly(3, 4) : chances(in, 3, 4);
                INDArray labels = chances(in, 3, 4);
                List<INDArray[]> results = new ArrayList<>();
                for (int mode = 0; mode < MODES; mode++) {
                    // Without a reduction the softmax's losses are a column, and so must be their weights.
                    boolean isColumn = loss.terms.length == 1 && mode == 0 && suffix.isEmpty();
                    INDArray each = in.positive(isColumn ? ints(3, 1) : loss.terms);
                    INDArray shared = in.positive(each.rank() == 1 ? ints(1) : ints(1, each.size(1)));
                    each.putScalar(1, 0);
                    for (INDArray weights : List.of(each, shared, Nd4j.scalar(in.type, 1.5), Nd4j.scalar(in.type, 0))) {
                        results.add(loss.call(suffix, mode, predictions, weights, labels));
                    }
                }
                return results;
            });
        }
    }

    private static void addEntropies(Suite suite) {
        String dense = "softmax_cross_entropy_loss_with_logits";
        for (String suffix : List.of("", "_grad")) {
            suite.arrayOp(
                    "loss: dense logits" + suffix,
                    REALS,
                    in -> List.of(
                            custom(dense + suffix, in.exactly(3, 5), chances(in, 3, 5)),
                            custom(dense + suffix, in.exactly(5), chances(in, 5)),
                            run(dense + suffix, ints(1), in.exactly(2, 3, 4), chances(in, 2, 3, 4))));
            suite.arrayOp(
                    "loss: sparse logits" + suffix,
                    REALS,
                    in -> List.of(
                            custom("sparse_" + dense + suffix, longs(4, 0, 2), in.exactly(3, 5)),
                            custom("sparse_" + dense + suffix, matrix(2, 1, 0, 3, 3, 2, 1), in.exactly(2, 3, 4))));
            suite.arrayOp(
                    "loss: softmax_cross_entropy_loss of sequences" + suffix,
                    REALS,
                    in -> custom(
                            "softmax_cross_entropy_loss" + suffix,
                            ints(2),
                            floats(0),
                            in.exactly(2, 3, 4),
                            in.positive(2, 1),
                            chances(in, 2, 3, 4)));
        }
        String favouring = "weighted_cross_entropy_with_logits";
        suite.arrayOp(
                "loss: " + favouring,
                REALS,
                in -> List.of(
                        custom(favouring, chances(in, 3, 4), in.exactly(3, 4), in.positive(4)),
                        custom(favouring, chances(in, 3, 4), in.exactly(3, 4), Nd4j.scalar(in.type, 2.5))));
        suite.arrayOp("loss: l2_loss", FLOATS, in -> custom("l2_loss", in.any()));
    }

    private static void addCtc(Suite suite) {
        for (String op : List.of("ctc_loss", "ctc_loss_grad")) {
            suite.arrayOp("loss: " + op, REALS, in -> {
                // nd4j-native takes its frames for logarithms of chances, and does not make them so.
                INDArray frames = in.exactly(2, 6, 4);
                INDArray chances = Transforms.exp(frames.dup('c'));
                frames.assign(Transforms.log(chances.div(chances.sum(true, 2))));
                return List.of(
                        run(op, ints(0), matrix(2, 1, 1, 3, 2, 3, 0), frames, longs(3, 2), longs(6, 6)),
                        run(op, ints(3), matrix(2, 0, 1, 2, 2, 0, 0), frames, longs(3, 1), longs(6, 6)));
            });
        }
        suite.arrayOp("loss: ctc_beam", REALS, in -> {
            // A ramp breaks the ties that so few distinct values would have.
            INDArray ramp = Nd4j.math()
                    .sqrt(Nd4j.arange(48).castTo(in.type).mul(0.37).add(1))
                    .reshape(2, 6, 4);
            INDArray frames = in.exactly(2, 6, 4).muli(ramp).muli(0.125).subi(2);
            INDArray counts = longs(6, 4).castTo(DataType.INT32);
            return List.of(
                    decoded(ints(), frames, counts),
                    decoded(ints(0, 4, 3), frames, counts),
                    decoded(ints(-1, 10, 2), frames, longs(5, 6)));
        });
    }

    /** What lies past a sequence's length is left out, because nd4j-native does not write it. */
    private static List<Object> decoded(long[] ints, INDArray... inputs) {
        INDArray[] found = run("ctc_beam", ints, inputs);
        List<Object> results = new ArrayList<>(List.of(Arrays.toString(found[0].shape()), found[1], found[2]));
        for (long[] guess : Operands.indicesOf(found[2])) {
            for (long place = 0; place < found[2].getLong(guess); place++) {
                results.add(found[0].getLong(guess[0], guess[1], place));
            }
        }
        return results;
    }
}
