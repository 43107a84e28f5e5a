package io.nd4rs.internal.exec;

import java.util.function.BiConsumer;
import java.util.function.ToIntBiFunction;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.OpContext;

/**
 * The table of the op classes that drop or misplace an argument, so that they send something else than their
 * constructors and namespace methods were asked for. A row serves its class's subclasses too, in direct calls and in
 * SameDiff. It leaves alone a call that is right as it stands, since importers fill the same classes with right arguments.
 *
 * <p>Classes are named, so that none is loaded before a program uses it.
 */
final class Repairs {
    private static final String OPS = "org.nd4j.linalg.api.ops.";

    private static final ClassValue<BiConsumer<CustomOp, CustomCall>> CUSTOM = new ClassValue<>() {
        @Override
        protected BiConsumer<CustomOp, CustomCall> computeValue(Class<?> type) {
            BiConsumer<CustomOp, CustomCall> own = customRow(nameOf(type));
            return own != null || type == Object.class ? own : get(type.getSuperclass());
        }
    };

    private static final ClassValue<ToIntBiFunction<Op, OpContext>> LEGACY = new ClassValue<>() {
        @Override
        protected ToIntBiFunction<Op, OpContext> computeValue(Class<?> type) {
            ToIntBiFunction<Op, OpContext> own = legacyRow(nameOf(type));
            return own != null || type == Object.class ? own : get(type.getSuperclass());
        }
    };

    /** A row that looks at the inputs of an op in a graph. Any other may be given stand-ins for those, and only moves them. */
    private interface ReadingRow extends BiConsumer<CustomOp, CustomCall> {}

    private Repairs() {}

    private static String nameOf(Class<?> type) {
        return type.getName().startsWith(OPS) ? type.getSimpleName() : "";
    }

    private static BiConsumer<CustomOp, CustomCall> customRow(String className) {
        switch (className) {
            case "AdjustContrast":
            case "CropAndResize":
            case "PRelu":
            case "ResizeBilinear":
            case "SetShape":
            case "SigmoidDerivative":
            case "TanhDerivative":
                return OperandRepairs::dropNullOutput;
            case "GRUCell":
            case "LSTMBlock":
            case "LSTMBlockCell":
            case "SRUCell":
                return OperandRepairs::inputsSentAsOutputs;
            case "BiasAddGrad":
            case "DotBp":
                return OperandRepairs::addSecondGradient;
            case "Assign":
                return OperandRepairs::assign;
            case "EmbeddingLookup":
                return OperandRepairs::embeddingLookup;
            case "LayerNorm":
                return OperandRepairs::layerNorm;
            case "Permute":
                return OperandRepairs::permute;
            case "WeightedCrossEntropyLoss":
                return OperandRepairs::weightedCrossEntropy;
            case "WhereNumpy":
                return (ReadingRow) OperandRepairs::whereNumpy;
            case "LSTMLayer":
                return LstmRepairs::layer;
            case "LSTMLayerBp":
                return LstmRepairs::activations;
            case "ArgMax":
            case "ArgMin":
                return OperandRepairs::byMagnitude;
            case "ClipByNorm":
                return (ReadingRow) ArgumentRepairs::clipByNorm;
            case "CtcLoss":
                return ArgumentRepairs::ctcLoss;
            case "CompatSparseToDense":
                return (ReadingRow) ArgumentRepairs::sparseToDense;
            case "Create":
                return ArgumentRepairs::create;
            case "Eye":
                return ArgumentRepairs::eye;
            case "LogSoftMax":
                return ArgumentRepairs::logSoftmax;
            case "OneHot":
                return ArgumentRepairs::oneHot;
            case "Repeat":
                return (ReadingRow) ArgumentRepairs::repeat;
            case "Split":
                return ArgumentRepairs::split;
            case "Svd":
                return ArgumentRepairs::svd;
            case "TensorMmul":
                return ArgumentRepairs::tensorMmul;
            case "TensorMmulBp":
                return ArgumentRepairs::tensorMmulGradient;
            case "AvgPooling2D":
                return WindowRepairs::averagePooling;
            case "BatchToSpace":
                return WindowRepairs::batchToSpace;
            case "Col2Im":
                return (ReadingRow) WindowRepairs::col2im;
            case "DepthwiseConv2D":
                return WindowRepairs::depthwise;
            case "MaxPooling2D":
                return WindowRepairs::maskPooling;
            case "Pooling3D":
                return WindowRepairs::pooling3d;
            case "ResizeArea":
                return WindowRepairs::resizeArea;
            case "SpaceToBatch":
                return WindowRepairs::spaceToBatch;
            case "Upsampling2d":
                return WindowRepairs::upsampling2d;
            case "Upsampling3d":
                return WindowRepairs::upsampling3d;
            default:
                return null;
        }
    }

    private static ToIntBiFunction<Op, OpContext> legacyRow(String className) {
        switch (className) {
            case "BaseReduceFloatOp":
            case "BaseReduceSameOp":
                return LegacyRepairs::axesSentAsOutput;
            case "CompareAndReplace":
                return RandomizedRelu::replace;
            case "EqualsWithEps":
                return LegacyRepairs::tolerance;
            case "Norm2":
                return LegacyRepairs::norm2;
            case "BaseTransformBoolOp":
                return LegacyRepairs::truthValuesInPlace;

            case "RectifiedLinear":
                return LegacyRepairs::relu;
            case "ScalarFMod":
                return LegacyRepairs::floorMod;
            default:
                return null;
        }
    }

    static boolean hasRow(CustomOp op) {
        return CUSTOM.get(op.getClass()) != null;
    }

    static boolean readsInputs(CustomOp op) {
        return CUSTOM.get(op.getClass()) instanceof ReadingRow;
    }

    /** Changes the call to what the op means. */
    static void apply(CustomOp op, CustomCall call) {
        BiConsumer<CustomOp, CustomCall> row = CUSTOM.get(op.getClass());
        if (row != null) {
            row.accept(op, call);
        }
    }

    /** Changes a legacy op object to what it means. Returns the id of the op to run it as, or {@link OpTable#ABSENT}. */
    static int apply(Op op, OpContext context) {
        ToIntBiFunction<Op, OpContext> row = LEGACY.get(op.getClass());
        return row == null ? OpTable.ABSENT : row.applyAsInt(op, context);
    }

    /**
     * Returns whether a constructor filled the op, or the op that it is a copy of. In a graph, such an op is named after
     * its kind, while an importer names it after its node and gives it right arguments.
     */
    static boolean wasConstructed(DifferentialFunction op) {
        return op.getSameDiff() == null || op.getOwnName().contains(op.opName());
    }

    /** Reads a field in which an op object keeps what it does not send. */
    static <T> T field(Object op, String name, Class<T> type) {
        try {
            return type.cast(FieldUtils.readField(op, name, true));
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(
                    "Cannot read the " + name + " of " + op.getClass().getSimpleName(), e);
        }
    }
}
