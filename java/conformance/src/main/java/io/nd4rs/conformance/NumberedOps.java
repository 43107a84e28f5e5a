package io.nd4rs.conformance;

import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.impl.broadcast.BroadcastAddOp;
import org.nd4j.linalg.api.ops.impl.broadcast.bool.BroadcastEqualTo;
import org.nd4j.linalg.api.ops.impl.indexaccum.FirstIndex;
import org.nd4j.linalg.api.ops.impl.reduce.bool.Any;
import org.nd4j.linalg.api.ops.impl.reduce.floating.Mean;
import org.nd4j.linalg.api.ops.impl.reduce.same.Sum;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarAdd;
import org.nd4j.linalg.api.ops.impl.scalar.comparison.ScalarEquals;
import org.nd4j.linalg.api.ops.impl.transforms.bool.IsNaN;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.bool.And;
import org.nd4j.linalg.api.ops.impl.transforms.same.Abs;
import org.nd4j.linalg.api.ops.impl.transforms.same.Max;
import org.nd4j.linalg.api.ops.impl.transforms.strict.Exp;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.Conditions;

/** Runs a legacy op by its number, as a user's own op class would. Many numbers have no class in nd4j-api. */
final class NumberedOps {
    private NumberedOps() {}

    private static INDArray run(Op op, Object... extras) {
        op.setExtraArgs(extras.length == 0 ? null : extras);
        return Nd4j.exec(op);
    }

    private static INDArray booleans(INDArray x) {
        return Nd4j.create(DataType.BOOL, x.shape(), 'c');
    }

    static INDArray same(int number, INDArray x, Object... extras) {
        return run(
                new Abs(x, x.ulike()) {
                    @Override
                    public int opNum() {
                        return number;
                    }
                },
                extras);
    }

    static INDArray strict(int number, INDArray x, Object... extras) {
        return run(
                new Exp(x, x.ulike()) {
                    @Override
                    public int opNum() {
                        return number;
                    }
                },
                extras);
    }

    static INDArray test(int number, INDArray x, Object... extras) {
        return run(
                new IsNaN(x, booleans(x)) {
                    @Override
                    public int opNum() {
                        return number;
                    }
                },
                extras);
    }

    static INDArray pairwise(int number, INDArray x, INDArray y, Object... extras) {
        return run(
                new Max(x, y, x.ulike()) {
                    @Override
                    public int opNum() {
                        return number;
                    }
                },
                extras);
    }

    static INDArray pairwiseTest(int number, INDArray x, INDArray y, Object... extras) {
        return run(
                new And(x, y, booleans(x)) {
                    @Override
                    public int opNum() {
                        return number;
                    }
                },
                extras);
    }

    static INDArray broadcast(int number, INDArray x, INDArray y, Object... extras) {
        return run(
                new BroadcastAddOp(x, y, x.ulike(), 1) {
                    @Override
                    public int opNum() {
                        return number;
                    }
                },
                extras);
    }

    static INDArray broadcastTest(int number, INDArray x, INDArray y, Object... extras) {
        return run(
                new BroadcastEqualTo(x, y, booleans(x), 1) {
                    @Override
                    public int opNum() {
                        return number;
                    }
                },
                extras);
    }

    static INDArray scalar(int number, INDArray x, double y, Object... extras) {
        return run(
                new ScalarAdd(x, null, x.ulike(), y) {
                    @Override
                    public int opNum() {
                        return number;
                    }
                },
                extras);
    }

    static INDArray scalarTest(int number, INDArray x, double y, Object... extras) {
        return run(
                new ScalarEquals(x, booleans(x), y) {
                    @Override
                    public int opNum() {
                        return number;
                    }
                },
                extras);
    }

    static INDArray floatReduction(int number, INDArray x, Object... extras) {
        return run(
                new Mean(x, 1) {
                    @Override
                    public int opNum() {
                        return number;
                    }
                },
                extras);
    }

    static INDArray sameReduction(int number, INDArray x) {
        return run(new Sum(x, 1) {
            @Override
            public int opNum() {
                return number;
            }
        });
    }

    static INDArray boolReduction(int number, INDArray x, Object... extras) {
        return run(
                new Any(x, 1) {
                    @Override
                    public int opNum() {
                        return number;
                    }
                },
                extras);
    }

    static INDArray indexReduction(int number, INDArray x, Object... extras) {
        return run(
                new FirstIndex(x, Conditions.equals(0), 1) {
                    @Override
                    public int opNum() {
                        return number;
                    }
                },
                extras);
    }
}
