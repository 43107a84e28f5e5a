package io.nd4rs.conformance;

import java.util.Arrays;
import java.util.function.Function;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.factory.Nd4j;

/** One piece of work on operands of one type in one choice of layouts. */
final class Case {
    private static final long SEED = 42;

    final String subject;
    final double tolerance;

    private final DataType type;
    private final Layout[] layouts;
    private final Function<Operands, Object> work;

    Case(String subject, DataType type, Layout[] layouts, double tolerance, Function<Operands, Object> work) {
        this.subject = subject;
        this.type = type;
        this.layouts = layouts.clone();
        this.tolerance = tolerance;
        this.work = work;
    }

    String name() {
        return subject + " " + type + " " + Arrays.toString(layouts);
    }

    Outcome run() {
        Nd4j.getRandom().setSeed(SEED);
        Operands operands = new Operands(type, layouts);
        try {
            Object result = work.apply(operands);
            return Outcome.of(result, operands.owners());
        } catch (RuntimeException e) {
            return Outcome.thrown(e);
        }
    }
}
