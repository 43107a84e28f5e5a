package io.nd4rs.internal.exec;

import io.nd4rs.internal.jni.Native;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.function.Function;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.impl.indexaccum.FirstIndex;
import org.nd4j.linalg.api.ops.impl.indexaccum.LastIndex;
import org.nd4j.linalg.api.ops.impl.transforms.bool.MatchConditionTransform;
import org.nd4j.linalg.api.ops.impl.transforms.comparison.CompareAndReplace;
import org.nd4j.linalg.api.ops.impl.transforms.comparison.CompareAndSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.And;
import org.nd4j.linalg.indexing.conditions.BaseCondition;
import org.nd4j.linalg.indexing.conditions.Condition;
import org.nd4j.linalg.indexing.conditions.ConditionEquals;
import org.nd4j.linalg.indexing.conditions.Not;
import org.nd4j.linalg.indexing.conditions.Or;

/**
 * Turns any condition into a BOOL array. A built-in one is a kernel, a compound one combines its members' masks, and a
 * user's own class is asked about each element.
 */
public final class Masks {
    private static final int MATCH = OpTable.legacy(Native.FAMILY_TRANSFORM_BOOL, 5);
    private static final int MATCH_OPERAND = OpTable.legacy(Native.FAMILY_PAIRWISE_BOOL, 5);
    private static final int COUNT_MATCHES = OpTable.legacy(Native.FAMILY_REDUCE_LONG, 2);
    private static final int COUNT_MARKS = OpTable.legacy(Native.FAMILY_REDUCE_LONG, 0);
    private static final int SAME = OpTable.legacy(Native.FAMILY_PAIRWISE_BOOL, 0);
    private static final int BOTH = OpTable.legacy(Native.FAMILY_PAIRWISE_BOOL, 7);
    private static final int EITHER = OpTable.legacy(Native.FAMILY_PAIRWISE_BOOL, 8);
    private static final int EQUALS_SCALAR = OpTable.legacy(Native.FAMILY_SCALAR_BOOL, 0);

    private static final Field VALUE = FieldUtils.getDeclaredField(BaseCondition.class, "value", true);
    private static final ClassValue<Field> KEPT = new ClassValue<>() {
        @Override
        protected Field computeValue(Class<?> op) {
            return FieldUtils.getField(op, "condition", true);
        }
    };

    private Masks() {}

    /** Returns whether the condition's mode says all that it means. */
    public static boolean isBuiltIn(Condition condition) {
        return condition instanceof BaseCondition
                && condition.getClass().getPackage() == BaseCondition.class.getPackage();
    }

    public static INDArray of(INDArray x, Condition condition) {
        return combined(
                condition, member -> isBuiltIn(member) ? built(x, valueOf(member), member) : asked(x, null, member));
    }

    /** The comparand takes the place of a condition's own value. The members of a compound one keep theirs. */
    public static INDArray against(INDArray x, Number comparand, Condition condition) {
        if (isBuiltIn(condition)) {
            return built(x, comparand, condition);
        }
        setValue(condition, comparand);
        return of(x, condition);
    }

    /** Each element of the comparand takes the place of the value, in a condition or in each of its members. */
    public static INDArray against(INDArray x, INDArray comparand, Condition condition) {
        return combined(
                condition, member -> isBuiltIn(member) ? built(x, comparand, member) : asked(x, comparand, member));
    }

    public static double count(INDArray x, Condition condition) {
        OpCall call = isBuiltIn(condition) && !needsAllDigits(x, valueOf(condition))
                ? OpCall.of(COUNT_MATCHES, x).floats(arguments(condition.getValue(), condition))
                : OpCall.of(COUNT_MARKS, of(x, condition));
        return call.types(DataType.INT64).intoNew()[0].getDouble(0);
    }

    /** Turns a mask into its opposite, in place. */
    private static INDArray not(INDArray mask) {
        return ShortCall.withScalar(EQUALS_SCALAR, mask, 0, mask);
    }

    static boolean mayKeepCondition(Op op) {
        return op instanceof MatchConditionTransform
                || op instanceof CompareAndSet
                || op instanceof CompareAndReplace
                || op instanceof FirstIndex
                || op instanceof LastIndex;
    }

    /** Returns the condition that an op object has kept, if its arguments do not say all of it, and else null. */
    static Condition keptBy(Op op) {
        Condition condition = mayKeepCondition(op) ? (Condition) read(KEPT.get(op.getClass()), op) : null;
        return condition == null || (isBuiltIn(condition) && !(valueOf(condition) instanceof Long)) ? null : condition;
    }

    private static INDArray combined(Condition condition, Function<Condition, INDArray> maskOfMember) {
        Class<?> kind = condition.getClass();
        if (kind == Not.class) {
            return not(combined((Condition) field(condition, "opposite"), maskOfMember));
        } else if (kind != And.class && kind != Or.class && kind != ConditionEquals.class) {
            return maskOfMember.apply(condition);
        }
        int op = kind == And.class ? BOTH : kind == Or.class ? EITHER : SAME;
        return Arrays.stream((Condition[]) field(condition, "conditions"))
                .map(member -> combined(member, maskOfMember))
                .reduce((mask, next) -> ShortCall.run(op, mask, next, mask))
                .orElseThrow(
                        () -> new IllegalArgumentException(kind.getSimpleName() + " needs at least one condition"));
    }

    /** Whether a double could not tell the value from the integers next to it. A negative Long may be a UINT64. */
    private static boolean needsAllDigits(INDArray x, Number value) {
        return x.isZ() && (Math.abs(value.doubleValue()) >= 0x1p53 || standsForUnsigned(x, value));
    }

    private static boolean standsForUnsigned(INDArray x, Number value) {
        return x.dataType() == DataType.UINT64 && value instanceof Long;
    }

    private static INDArray built(INDArray x, Number value, Condition condition) {
        if (needsAllDigits(x, value)) {
            INDArray exact = standsForUnsigned(x, value) ? Nd4j.scalar(DataType.UINT64, value) : OpCall.asArray(value);
            return built(x, exact, condition);
        }
        return maskFor(x, OpCall.of(MATCH, x).floats(arguments(value.doubleValue(), condition)));
    }

    private static INDArray built(INDArray x, INDArray comparand, Condition condition) {
        return maskFor(x, OpCall.of(MATCH_OPERAND, x, comparand).floats(arguments(0, condition)));
    }

    private static double[] arguments(double value, Condition condition) {
        return ConditionModes.translate(new double[] {value, condition.epsThreshold(), ConditionModes.of(condition)});
    }

    private static INDArray maskFor(INDArray x, OpCall call) {
        INDArray mask = Nd4j.createUninitialized(DataType.BOOL, x.shape());
        call.into(mask);
        return mask;
    }

    /** Applies a user's condition to each element, after giving it that of the comparand, unless that is null. */
    private static INDArray asked(INDArray x, INDArray comparand, Condition condition) {
        INDArray elements = x.dup('c');
        INDArray values = comparand == null
                ? null
                : Nd4j.createUninitialized(comparand.dataType(), x.shape(), 'c').assign(comparand);
        boolean[] marks = new boolean[Math.toIntExact(x.length())];
        for (int i = 0; i < marks.length; i++) {
            if (values != null) {
                setValue(condition, values.getNumber(i));
            }
            marks[i] = condition.apply(elements.getNumber(i));
        }
        return Nd4j.create(marks, x.shape(), elements.stride(), 'c', DataType.BOOL);
    }

    /** Before M2 a condition has no setter, and only one that extends the base class has a value. */
    private static void setValue(Condition condition, Number value) {
        if (Nd4jRelease.M2.isReached()) {
            condition.setValue(value);
        } else if (condition instanceof BaseCondition) {
            try {
                VALUE.set(condition, value);
            } catch (IllegalAccessException e) {
                throw new IllegalStateException("Cannot write " + VALUE, e);
            }
        }
    }

    private static Number valueOf(Condition builtIn) {
        return (Number) read(VALUE, builtIn);
    }

    private static Object field(Condition compound, String name) {
        return read(FieldUtils.getField(compound.getClass(), name, true), compound);
    }

    private static Object read(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("Cannot read " + field, e);
        }
    }
}
