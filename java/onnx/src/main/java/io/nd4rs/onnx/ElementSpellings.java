package io.nd4rs.onnx;

import static io.nd4rs.onnx.Spellings.ANY;
import static io.nd4rs.onnx.Spellings.FLOATS;
import static io.nd4rs.onnx.Spellings.NUMBERS;

import io.nd4rs.onnx.Spellings.Spelling;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.ops.SDMath;
import org.nd4j.linalg.api.buffer.DataType;

/** Arithmetic, comparisons, logic and activations. */
final class ElementSpellings {
    private static final Map<String, BiFunction<SDMath, SDVariable, SDVariable>> FUNCTIONS = Map.ofEntries(
            Map.entry("Acos", SDMath::acos),
            Map.entry("Acosh", SDMath::acosh),
            Map.entry("Asin", SDMath::asin),
            Map.entry("Asinh", SDMath::asinh),
            Map.entry("Atan", SDMath::atan),
            Map.entry("Atanh", SDMath::atanh),
            Map.entry("Ceil", SDMath::ceil),
            Map.entry("Cos", SDMath::cos),
            Map.entry("Cosh", SDMath::cosh),
            Map.entry("Erf", SDMath::erf),
            Map.entry("Exp", SDMath::exp),
            Map.entry("Expm1", SDMath::expm1),
            Map.entry("Floor", SDMath::floor),
            Map.entry("IsNaN", SDMath::isNaN),
            Map.entry("Log", SDMath::log),
            Map.entry("Log1p", SDMath::log1p),
            Map.entry("Reciprocal", SDMath::reciprocal),
            Map.entry("Sin", SDMath::sin),
            Map.entry("Sinh", SDMath::sinh),
            Map.entry("Sqrt", SDMath::sqrt),
            Map.entry("Tan", SDMath::tan),
            Map.entry("Tanh", SDMath::tanh));

    /** ONNX's defaults, which are FLOATs. */
    private static final double SELU_ALPHA = 1.6732632f;

    private static final double SELU_GAMMA = 1.050701f;

    private ElementSpellings() {}

    static void addTo(Spellings all) {
        FUNCTIONS.forEach((name, function) -> all.add(name, FLOATS, node -> function.apply(node.sd.math, node.x(0))));
        all.add("Abs", NUMBERS, node -> node.sd.math.abs(node.x(0)));
        all.add("Sign", NUMBERS, node -> node.sd.math.sign(node.x(0)));
        all.add("Neg", NUMBERS, node -> node.x(0).neg());
        all.add("Cast", ANY, node -> node.x(0));
        all.add("CastLike", ANY, node -> node.x(0));
        all.add("Add", NUMBERS, pair(SDVariable::add));
        all.add("Sub", NUMBERS, pair(SDVariable::sub));
        all.add("Mul", NUMBERS, pair(SDVariable::mul));
        all.add("Div", NUMBERS, pair(SDVariable::div));
        all.add("Equal", NUMBERS, pair(SDVariable::eq));
        all.add("Greater", NUMBERS, pair(SDVariable::gt));
        all.add("GreaterOrEqual", NUMBERS, pair(SDVariable::gte));
        all.add("Less", NUMBERS, pair(SDVariable::lt));
        all.add("LessOrEqual", NUMBERS, pair(SDVariable::lte));
        all.add("Max", NUMBERS, node -> folded(node, node.sd.math::max));
        all.add("Min", NUMBERS, node -> folded(node, node.sd.math::min));
        all.add("Sum", NUMBERS, node -> folded(node, SDVariable::add));
        all.add("Mean", FLOATS, node -> folded(node, SDVariable::add)
                .div(node.number((double) node.places().count())));
        all.add(
                "Mod",
                DataType::isIntType,
                node -> node.attributes.flag("fmod") ? null : node.sd.math.floorMod(node.x(0), node.x(1)));
        all.add("Pow", FLOATS, ElementSpellings::power);
        all.add("Clip", NUMBERS, ElementSpellings::clipped);
        all.add("Where", ANY, ElementSpellings::chosen);
        // ND4J's own logic does not broadcast.
        all.add("And", ANY, node -> bit(node, 0).mul(bit(node, 1)));
        all.add("Or", ANY, node -> bit(node, 0).add(bit(node, 1)));
        all.add("Xor", ANY, node -> bit(node, 0).sub(bit(node, 1)));
        all.add("Not", ANY, node -> bit(node, 0).sub(node.sd.constant(1)));
        addActivations(all);
    }

    private static void addActivations(Spellings all) {
        all.add("Relu", FLOATS, node -> node.sd.nn.relu(node.x(0), 0));
        all.add("Sigmoid", FLOATS, node -> node.sd.nn.sigmoid(node.x(0)));
        all.add("Softplus", FLOATS, node -> node.sd.nn.softplus(node.x(0)));
        all.add("Softsign", FLOATS, node -> node.sd.nn.softsign(node.x(0)));
        all.add("LeakyRelu", FLOATS, node -> leaky(node, node.number(node.attributes.real("alpha", 0.01))));
        all.add("PRelu", FLOATS, node -> leaky(node, node.wide(1)));
        all.add("Elu", FLOATS, node -> exponential(node, node.attributes.real("alpha", 1), 1));
        all.add("Celu", FLOATS, node -> {
            double alpha = node.attributes.real("alpha", 1);
            return exponential(node, alpha, alpha);
        });
        all.add("Selu", FLOATS, node -> exponential(node, node.attributes.real("alpha", SELU_ALPHA), 1)
                .mul(node.number(node.attributes.real("gamma", SELU_GAMMA))));
        all.add(
                "HardSigmoid",
                FLOATS,
                node -> ramp(node, node.attributes.real("alpha", 0.2), node.attributes.real("beta", 0.5)));
        all.add("HardSwish", FLOATS, node -> node.wide(0).mul(ramp(node, 1.0 / 6, 0.5)));
        all.add("Mish", FLOATS, node -> node.wide(0).mul(node.sd.math.tanh(node.sd.nn.softplus(node.wide(0)))));
        all.add("Swish", FLOATS, ElementSpellings::swish);
        all.add("SwiGLU", FLOATS, node -> swish(node).mul(node.wide(1)));
        all.add("Gelu", FLOATS, ElementSpellings::gelu);
    }

    private static Spelling pair(BinaryOperator<SDVariable> op) {
        return node -> node.type(0) == node.type(1) ? op.apply(node.x(0), node.x(1)) : null;
    }

    private static SDVariable folded(Node node, BinaryOperator<SDVariable> op) {
        return node.places().mapToObj(node::wide).reduce(op).orElseThrow();
    }

    private static SDVariable bit(Node node, int place) {
        return node.x(place).castTo(DataType.INT32);
    }

    private static SDVariable power(Node node) {
        double exponent = node.rank(1) == 0 ? node.item(1, 0).orElse(0.0) : 0;
        if (exponent == 2) {
            return node.sd.math.square(node.x(0));
        }
        return exponent == 3 ? node.sd.math.cube(node.x(0)) : node.sd.math.pow(node.wide(0), node.wide(1));
    }

    private static SDVariable clipped(Node node) {
        Optional<Double> least = node.item(1, node.attributes.real("min", Double.NEGATIVE_INFINITY));
        Optional<Double> most = node.item(2, node.attributes.real("max", Double.POSITIVE_INFINITY));
        boolean areKnown = least.isPresent() && most.isPresent() && least.get() < most.get();
        if (areKnown && node.type(0).isFPType()) {
            return node.sd.math.clipByValue(node.x(0), least.get(), most.get());
        }
        if (node.attributes.has("min") || node.attributes.has("max")) {
            return null;
        }
        SDVariable raised = node.has(1) ? node.sd.math.max(node.x(0), scalar(node, 1)) : node.x(0);
        return node.has(2) ? node.sd.math.min(raised, scalar(node, 2)) : raised;
    }

    private static SDVariable scalar(Node node, int place) {
        return node.rank(place) == 0 ? node.x(place) : node.x(place).sum();
    }

    /** ND4J's op wants one shape, and a product with ones broadcasts every number as it is. */
    private static SDVariable chosen(Node node) {
        DataType type = node.type(1) == DataType.BOOL ? DataType.INT32 : node.type(1);
        SDVariable[] operands =
                node.places().mapToObj(place -> Node.as(type, node.x(place))).toArray(SDVariable[]::new);
        SDVariable ones =
                node.sd.onesLike(operands[0]).mul(node.sd.onesLike(operands[1])).mul(node.sd.onesLike(operands[2]));
        return node.sd.where(
                operands[1].mul(ones),
                operands[2].mul(ones),
                operands[0].mul(ones).castTo(DataType.BOOL));
    }

    private static SDVariable leaky(Node node, SDVariable slope) {
        SDVariable x = node.wide(0);
        return node.sd.nn.relu(x, 0).sub(node.sd.nn.relu(x.neg(), 0).mul(slope));
    }

    /** Below 0 it is height·(exp(x / width) − 1). */
    private static SDVariable exponential(Node node, double height, double width) {
        SDVariable x = node.wide(0);
        SDVariable curve = node.sd.math.expm1(node.sd.nn.relu(x.neg(), 0).div(node.number(-width)));
        return node.sd.nn.relu(x, 0).add(curve.mul(node.number(height)));
    }

    private static SDVariable ramp(Node node, double slope, double middle) {
        return node.sd.math.clipByValue(node.wide(0).mul(node.number(slope)).add(node.number(middle)), 0, 1);
    }

    private static SDVariable swish(Node node) {
        SDVariable x = node.wide(0);
        return x.mul(node.sd.nn.sigmoid(x.mul(node.number(node.attributes.real("alpha", 1)))));
    }

    /** Neither of ND4J's own is the exact one. */
    private static SDVariable gelu(Node node) {
        String approximation = node.attributes.text("approximate", "none");
        if (!approximation.equals("none") && !approximation.equals("tanh")) {
            return null;
        }
        SDMath math = node.sd.math;
        SDVariable x = node.wide(0);
        SDVariable curve = approximation.equals("none")
                ? math.erf(x.mul(node.number(Math.sqrt(0.5))))
                : math.tanh(x.add(math.cube(x).mul(node.number(0.044715))).mul(node.number(Math.sqrt(2 / Math.PI))));
        return x.mul(node.number(0.5)).mul(curve.add(node.number(1)));
    }
}
