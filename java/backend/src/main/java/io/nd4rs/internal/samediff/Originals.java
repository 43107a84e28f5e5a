package io.nd4rs.internal.samediff;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.LinkedHashMap;
import org.apache.commons.lang3.ClassUtils;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.VariableType;
import org.nd4j.autodiff.samediff.internal.SameDiffOp;
import org.nd4j.linalg.api.ops.BaseOp;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.BaseConvolutionConfig;

/**
 * Gives the ops of a gradient graph the settings that SameDiff loses in copying them, such as the axis of {@code repeat}.
 *
 * <p>The copy has no link to its source. But before SameDiff adds a copied op, it asks whether the graph has one of that name,
 * and if so offers the original. So this serves as the graph's map of ops, says yes the first time, and takes the source from
 * that offer.
 */
@SuppressWarnings("serial") // A graph is saved as FlatBuffers.
final class Originals extends LinkedHashMap<String, SameDiffOp> {
    private final SameDiff copy;
    private boolean wasAsked;
    private SameDiff source;

    private Originals(SameDiff copy) {
        this.copy = copy;
    }

    /** Finds nothing if the graph has its ops already, as it has when the source holds no array. */
    static Originals watch(SameDiff copy) {
        Originals originals = new Originals(copy);
        if (copy.getOps().isEmpty()) {
            try {
                FieldUtils.writeField(copy, "ops", originals, true);
            } catch (IllegalAccessException e) {
                throw new IllegalStateException("Cannot follow how SameDiff copies a graph", e);
            }
        }
        return originals;
    }

    /** Only a copy has results before it has ops. */
    @Override
    public boolean containsKey(Object name) {
        boolean isFirstOpOfACopy = !wasAsked && isEmpty() && hasResults();
        wasAsked = true;
        return isFirstOpOfACopy || super.containsKey(name);
    }

    private boolean hasResults() {
        return copy.variables().stream().anyMatch(variable -> variable.getVariableType() == VariableType.ARRAY);
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public SameDiffOp put(String name, SameDiffOp node) {
        SameDiff owner = node.getOp().getSameDiff();
        if (source == null && isEmpty() && owner != null && owner != copy) {
            source = owner;
            LegacySettings.restore(source);
            return null;
        }
        return super.put(name, node);
    }

    void restoreSettings() {
        if (source != null) {
            source.getOps()
                    .forEach((name, original) ->
                            restore(original.getOp(), get(name).getOp()));
        }
    }

    private static void restore(DifferentialFunction original, DifferentialFunction copied) {
        if (!original.getClass().isInstance(copied)) {
            return;
        }
        copied.setOwnNameSetWithDefault(original.isOwnNameSetWithDefault());
        for (Field field : FieldUtils.getAllFieldsList(original.getClass())) {
            if (isSetting(field)) {
                copyField(field, original, copied);
            }
        }
    }

    /** The base classes' fields tie an op to its own graph, as do those that hold variables or arrays. */
    private static boolean isSetting(Field field) {
        Class<?> owner = field.getDeclaringClass();
        if (Modifier.isStatic(field.getModifiers())
                || Modifier.isFinal(field.getModifiers())
                || owner.isAssignableFrom(DynamicCustomOp.class)
                || owner.isAssignableFrom(BaseOp.class)) {
            return false;
        }
        Class<?> type = field.getType();
        while (type.isArray()) {
            type = type.getComponentType();
        }
        return ClassUtils.isPrimitiveOrWrapper(type)
                || type.isEnum()
                || type == String.class
                || BaseConvolutionConfig.class.isAssignableFrom(type);
    }

    static void copyField(Field field, DifferentialFunction from, DifferentialFunction to) {
        try {
            FieldUtils.writeField(field, to, FieldUtils.readField(field, from, true), true);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("Cannot copy the settings of the op " + from.opName(), e);
        }
    }
}
