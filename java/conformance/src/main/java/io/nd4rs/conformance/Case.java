package io.nd4rs.conformance;

import java.lang.reflect.UndeclaredThrowableException;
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

    /** Returns other work on the same values, in dense operands. Cases that differ only in strides share its name. */
    Case reference(Function<Operands, Object> otherWork) {
        Layout layout = layouts[0] == Layout.SCALAR || layouts[0] == Layout.EMPTY ? layouts[0] : Layout.C;
        return new Case("reference for " + subject, type, new Layout[] {layout}, tolerance, otherWork);
    }

    Outcome run() {
        Nd4j.getRandom().setSeed(SEED);
        Operands operands = new Operands(type, layouts);
        Object result;
        try {
            result = work.apply(operands);
        } catch (UndeclaredThrowableException wrapper) {
            return Outcome.thrown(wrapper.getCause());
        } catch (RuntimeException thrown) {
            return Outcome.thrown(thrown);
        } catch (LinkageError error) {
            return Outcome.failed(Failure.ofLink(error));
        }
        try {
            return Outcome.of(result, operands.owners());
        } catch (RuntimeException unreadable) {
            return Outcome.failed(Failure.of(Failure.Kind.ACCIDENT, unreadable));
        }
    }
}
