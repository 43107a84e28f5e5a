package io.nd4rs.internal.samediff;

import static io.nd4rs.internal.samediff.Rules.ZERO;
import static io.nd4rs.internal.samediff.Tensors.counting;
import static io.nd4rs.internal.samediff.Tensors.divideOrZero;
import static io.nd4rs.internal.samediff.Tensors.indicator;
import static io.nd4rs.internal.samediff.Tensors.number;
import static io.nd4rs.internal.samediff.Tensors.sigmoid;
import static io.nd4rs.internal.samediff.Tensors.sumLike;

import java.util.List;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.impl.transforms.bool.MatchConditionTransform;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Ops that work element by element, and those that make arrays from a few numbers. */
final class ElementRules {
    private ElementRules() {}

    static void addTo(Rules rules) {
        rules.every("eye fill equals_with_eps hardtanhderivative truncatediv", ZERO);
        rules.symbolic("identity_n", (op, gradients) -> gradients);
        rules.symbolic("erf", (op, gradients) -> List.of(erfSlope(op.arg()).mul(gradients.get(0))));
        rules.every("applygradientdescent noop seluderivative", null);
        rules.each("divide_no_nan", pass -> sumLike(divideOrZero(pass.dy(), pass.x(1)), pass.x()), pass -> sumLike(
                        divideOrZero(pass.dy().mul(pass.y()), pass.x()), pass.x())
                .neg());
        rules.each("thresholdedrelu", pass -> pass.backward("thresholdedrelu_bp")[0]);
        rules.each(
                "tanh_bp",
                pass -> Transforms.tanh(pass.x()).muli(-2).muli(pass.y()).muli(pass.dy()),
                pass -> pass.forward(pass.x(0), pass.dy())[0]);
        rules.each("assign", ZERO, pass -> sumLike(pass.dy(), pass.x()));
        rules.joint("maximum max_pairwise", pass -> Call.of("maximum_bp", pass.x(0), pass.x(1), pass.dy())
                .all());
        rules.joint("minimum min_pairwise", pass -> Call.of("minimum_bp", pass.x(0), pass.x(1), pass.dy())
                .all());
        rules.every("tf_atan2", ElementRules::angle);
        rules.every("ClipByValue clipbyvalue", ElementRules::clipped);
        rules.each("relu6", ElementRules::relu6);
        rules.every("cas car", ElementRules::replaced);
        rules.each("logsigmoid", pass -> sigmoid(pass.x().neg()).muli(pass.dy()));
        rules.each("softsignderivative", ElementRules::softsignSlope);
        rules.each(
                "sigmoid_bp",
                pass -> sigmoid(pass.x()).muli(-2).addi(1).muli(pass.y()).muli(pass.dy()),
                pass -> pass.forward(pass.x(0), pass.dy())[0]);
        rules.each("range", pass -> pass.dy().sum(), ZERO, pass -> places(pass)
                .muli(pass.dy())
                .sum());
        rules.each("lin_space", pass -> fractions(pass).rsubi(1).muli(pass.dy()).sum(), pass -> fractions(pass)
                .muli(pass.dy())
                .sum());
    }

    /** 2/√π · exp(−x²), in three passes. The class's own takes six, which is much of a transformer's step. */
    private static SDVariable erfSlope(SDVariable x) {
        return x.getSameDiff().math.exp(x.mul(x).rsub(Math.log(2 / Math.sqrt(Math.PI))));
    }

    private static INDArray angle(Pass pass) {
        INDArray rise = pass.x(0);
        INDArray run = pass.x(1);
        INDArray squaredRadius = rise.mul(rise).add(run.mul(run));
        INDArray slope = divideOrZero(pass.input() == 0 ? run : rise.neg(), squaredRadius);
        return sumLike(slope.muli(pass.dy()), pass.x());
    }

    /** The bounds are inputs, or else floating-point arguments. An element that lies on a bound counts as clipped. */
    private static INDArray clipped(Pass pass) {
        INDArray x = pass.x(0);
        boolean areInputs = pass.inputCount() > 1;
        INDArray aboveLeast = indicator(x, "greater", areInputs ? pass.x(1) : number(x, pass.floats()[0]));
        INDArray belowMost = indicator(x, "less", areInputs ? pass.x(2) : number(x, pass.floats()[1]));
        INDArray chosen = pass.input() == 1
                ? aboveLeast.rsub(1)
                : aboveLeast.mul(pass.input() == 0 ? belowMost : belowMost.rsub(1));
        return sumLike(chosen.mul(pass.dy()), pass.x());
    }

    /** The op is 1 / (1 + |x|)². */
    private static INDArray softsignSlope(Pass pass) {
        INDArray slope = Transforms.sign(pass.x()).muli(pass.y()).muli(-2);
        return slope.divi(Transforms.abs(pass.x()).addi(1)).muli(pass.dy());
    }

    private static INDArray places(Pass pass) {
        return counting(pass.dy().dataType(), pass.dy().length());
    }

    private static INDArray fractions(Pass pass) {
        return places(pass).divi(Math.max(pass.dy().length() - 1, 1));
    }

    private static INDArray relu6(Pass pass) {
        INDArray aboveFloor = indicator(pass.x(), "greater", ((ScalarOp) pass.op()).scalar());
        return aboveFloor.muli(indicator(pass.x(), "less", number(pass.x(), 6))).muli(pass.dy());
    }

    /** The extra arguments are what the condition compares with, the replacement, a tolerance, and the condition's mode. */
    private static INDArray replaced(Pass pass) {
        Object[] extras = pass.op().getExtraArgs();
        MatchConditionTransform test = new MatchConditionTransform();
        test.setX(pass.x(0));
        test.setZ(Nd4j.createUninitialized(DataType.BOOL, pass.x(0).shape()));
        test.setExtraArgs(new Object[] {extras[0], extras[2], extras[3]});
        INDArray matches = Nd4j.exec(test).castTo(pass.dy().dataType());
        return sumLike((pass.input() == 0 ? matches.rsubi(1) : matches).muli(pass.dy()), pass.x());
    }
}
