package io.nd4rs.internal.samediff;

import java.lang.reflect.Field;
import java.util.Map;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.imports.converters.DifferentialFunctionClassHolder;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;
import org.nd4j.linalg.api.ops.impl.transforms.comparison.CompareAndSet;
import org.nd4j.linalg.indexing.conditions.Conditions;

/** Settings that legacy ops lose when a graph is loaded or copied. No subclass can stand in for such an op. */
final class LegacySettings {
    /**
     * A variance ignores its property "biasCorrected". But it keeps any text in this one, which names a variable of axes that
     * it cannot have. So the flag is saved here too.
     */
    private static final String CARRIER = "dimensionVariable";

    private static final int CONDITION_MODE = 3;

    /** SameDiff asks this for the op's number just before it reads a variance's properties. */
    static final class VariancePrototype extends Variance {
        @Override
        public int opNum() {
            Map<String, Field> properties =
                    DifferentialFunctionClassHolder.getInstance().getFieldsForFunction(new Variance());
            properties.put(CARRIER, properties.get("biasCorrected"));
            return super.opNum();
        }
    }

    private LegacySettings() {}

    static void restore(SameDiff graph) {
        for (DifferentialFunction op : graph.ops()) {
            try {
                restore(op);
            } catch (IllegalAccessException e) {
                throw new IllegalStateException("Cannot restore the settings of the op " + op.opName(), e);
            }
        }
    }

    private static void restore(DifferentialFunction op) throws IllegalAccessException {
        if (op instanceof Variance && "false".equals(FieldUtils.readField(op, CARRIER + "Name", true))) {
            ((Variance) op).setBiasCorrected(false);
        } else if (op instanceof CompareAndSet && FieldUtils.readField(op, "mode", true) == null) {
            int mode = ((Number) op.getExtraArgs()[CONDITION_MODE]).intValue();
            FieldUtils.writeField(op, "mode", Conditions.ConditionMode.fromNumber(mode), true);
        }
    }
}
