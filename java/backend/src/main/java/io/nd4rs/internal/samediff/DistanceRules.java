package io.nd4rs.internal.samediff;

import static io.nd4rs.internal.samediff.Tensors.divideOrZero;
import static io.nd4rs.internal.samediff.Tensors.reshape;
import static io.nd4rs.internal.samediff.Tensors.sumLike;

import java.util.Arrays;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Reductions of two arrays. All are symmetric, so one slope serves both inputs. */
final class DistanceRules {
    /** Gives the derivative by each element of x. All three arrays broadcast, and x and y have the same shape. */
    private interface Slope {
        INDArray at(INDArray x, INDArray y, INDArray result, Lanes lanes);
    }

    private DistanceRules() {}

    static void addTo(Rules rules) {
        add(rules, "dot", (x, y, result, lanes) -> y);
        add(rules, "manhattan", (x, y, result, lanes) -> Transforms.sign(x.sub(y)));
        add(rules, "euclidean", (x, y, result, lanes) -> divideOrZero(x.sub(y), result));
        add(rules, "cosinesimilarity", DistanceRules::cosine);
        add(rules, "cosinedistance", (x, y, result, lanes) -> cosine(x, y, result.rsub(1), lanes)
                .negi());
        add(rules, "jaccarddistance", DistanceRules::jaccard);
    }

    private static void add(Rules rules, String op, Slope slope) {
        Rules.Formula formula = pass -> {
            INDArray whole = pass.x(pass.x(0).length() >= pass.x(1).length() ? 0 : 1);
            Lanes lanes = new Lanes(whole, pass.op().getDimensions());
            INDArray own = aligned(pass.x(), whole, lanes);
            INDArray other = aligned(pass.x(1 - pass.input()), whole, lanes);
            INDArray slopes =
                    slope.at(own.broadcast(whole.shape()), other.broadcast(whole.shape()), lanes.kept(pass.y()), lanes);
            return sumLike(slopes.mul(lanes.kept(pass.dy())), own);
        };
        rules.each(op, formula, formula);
    }

    /** An operand may be a single lane, which is then compared with each of the other's. */
    private static INDArray aligned(INDArray operand, INDArray whole, Lanes lanes) {
        if (operand.length() == whole.length()) {
            return reshape(operand, whole.shape());
        }
        long[] lane = ArrayUtil.nTimes(whole.rank(), 1L);
        Arrays.stream(lanes.axes).forEach(axis -> lane[axis] = whole.size(axis));
        return reshape(operand, lane);
    }

    private static INDArray cosine(INDArray x, INDArray y, INDArray similarity, Lanes lanes) {
        INDArray ownNorm = lanes.kept(x.norm2(lanes.axes));
        INDArray otherUnit = y.div(lanes.kept(y.norm2(lanes.axes)));
        return otherUnit.subi(x.div(ownNorm).mul(similarity)).div(ownNorm);
    }

    /** The distance is 1 − Σ min / Σ max. */
    private static INDArray jaccard(INDArray x, INDArray y, INDArray distance, Lanes lanes) {
        INDArray isLarger = Transforms.sign(x.sub(y)).addi(1).divi(2);
        INDArray union = lanes.sum(Call.of("maximum", x, y).first());
        return isLarger.mul(distance.rsub(1)).subi(isLarger.rsub(1)).div(union);
    }
}
