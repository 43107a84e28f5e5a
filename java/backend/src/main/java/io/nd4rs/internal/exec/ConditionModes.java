package io.nd4rs.internal.exec;

import org.apache.commons.lang3.reflect.MethodUtils;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.impl.reduce.longer.MatchCondition;
import org.nd4j.linalg.indexing.conditions.Condition;

/** The numbers by which ops know the built-in conditions. They have names only from M2. */
final class ConditionModes {
    static final int LESS_THAN = 2;
    static final int GREATER_THAN = 3;
    static final int LESS_THAN_OR_EQUAL = 4;

    private static final int EPSILON_EQUALS = 0;

    /** From M2 this compares magnitudes. Before, it is the mode of {@code Conditions.equals}. */
    private static final int ABS_EQUALS = 10;

    private ConditionModes() {}

    /** Changes an op's arguments, if they end in a condition's tolerance and mode, to mean what they do in this release. */
    static double[] translate(Op op, double[] arguments) {
        return arguments.length > 2 && (op instanceof MatchCondition || Masks.mayKeepCondition(op))
                ? translate(arguments)
                : arguments;
    }

    static double[] translate(double[] arguments) {
        int mode = arguments.length - 1;
        if (arguments[mode] == ABS_EQUALS && !Nd4jRelease.M2.isReached()) {
            arguments[mode] = EPSILON_EQUALS;
            arguments[mode - 1] = 0;
        }
        return arguments;
    }

    static int of(Condition condition) {
        if (Nd4jRelease.M2.isReached()) {
            return condition.conditionType().index;
        }
        try {
            return (Integer) MethodUtils.invokeExactMethod(condition, "condtionNum");
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Cannot read the mode of " + condition, e);
        }
    }
}
