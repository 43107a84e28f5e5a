package io.nd4rs.internal.exec;

import java.lang.StackWalker.Option;
import java.util.Arrays;

/**
 * Looks at the call stack. This is slow, and is only for a request that means one thing from a method of nd4j-api and
 * another from anybody else, with nothing in its arguments to tell them apart.
 */
public final class Callers {
    /** ND4J's own overloads lie between its public method and this backend. */
    private static final int DEPTH = 10;

    private Callers() {}

    /** Returns whether this method, with these leading parameter types, is among the nearest callers. */
    public static boolean include(Class<?> owner, String method, Class<?>... leading) {
        return StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE).walk(frames -> frames.limit(DEPTH)
                .filter(frame -> frame.getDeclaringClass() == owner
                        && frame.getMethodName().equals(method))
                .map(frame -> Arrays.copyOf(frame.getMethodType().parameterArray(), leading.length))
                .anyMatch(types -> Arrays.equals(types, leading)));
    }
}
