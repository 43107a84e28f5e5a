package io.nd4rs.internal.exec;

import java.lang.StackWalker.StackFrame;
import java.util.Arrays;
import java.util.Optional;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.BooleanIndexing;

/**
 * Tells which method is calling. It is for the few requests that are equal in every argument, but mean one thing from one
 * of upstream's methods and another from the rest. A look costs microseconds, so all else about a call is tested first.
 */
public final class Caller {
    private static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

    /** ND4J's own overloads lie between its public method and this backend. */
    private static final int DEPTH = 10;

    private Caller() {}

    /** Returns whether this method, with these leading parameter types, is among the nearest callers. */
    public static boolean isWithin(Class<?> owner, String method, Class<?>... leading) {
        return WALKER.walk(frames -> frames.limit(DEPTH)
                .filter(frame -> frame.getDeclaringClass() == owner
                        && frame.getMethodName().equals(method))
                .map(frame -> Arrays.copyOf(frame.getMethodType().parameterArray(), leading.length))
                .anyMatch(types -> Arrays.equals(types, leading)));
    }

    private static Optional<StackFrame> frame() {
        return WALKER.walk(frames -> frames.filter(frame -> !passesOpsOn(frame)).findFirst());
    }

    private static boolean passesOpsOn(StackFrame frame) {
        return frame.getClassName().startsWith("io.nd4rs.internal.")
                || frame.getDeclaringClass() == Nd4j.class
                || frame.getDeclaringClass() == BooleanIndexing.class;
    }

    /** The class is given by name, because DL4J is optional. */
    static boolean is(String className) {
        return frame().filter(frame -> frame.getClassName().equals(className)).isPresent();
    }

    /** Returns whether it is a method of {@code NDBase}, {@code Nd4j.math()} or their kin. */
    static boolean isNamespace() {
        return namespaceFrame().isPresent();
    }

    /** As {@link #isNamespace}, for the methods of one name. */
    static boolean isNamespaceMethod(String name) {
        return namespaceFrame()
                .map(StackFrame::getMethodName)
                .filter(name::equals)
                .isPresent();
    }

    /** As {@link #isNamespace}, for an overload that has a parameter of this type after its first. */
    static boolean isNamespaceTaking(Class<?> second) {
        return namespaceFrame()
                .map(StackFrame::getMethodType)
                .filter(type -> type.parameterCount() > 1 && type.parameterType(1) == second)
                .isPresent();
    }

    private static Optional<StackFrame> namespaceFrame() {
        return frame().filter(frame -> frame.getClassName().startsWith("org.nd4j.linalg.factory.ops.ND"));
    }
}
