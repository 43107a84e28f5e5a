package io.nd4rs.conformance;

import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Why a case gave no results, apart from any backend. */
final class Failure implements Serializable {
    private static final long serialVersionUID = 1;

    enum Kind {
        /** Code that checked its arguments threw on purpose. It is the only kind that can be right. */
        REFUSAL,
        /** Code that did not check them tripped, or gave a result that cannot be read. */
        ACCIDENT,
        /** The case's own code names a class, a method or a field that this release of ND4J or DL4J lacks or hides. */
        ABSENT,
        UNBUILT,
        PANIC,
        CRASH
    }

    static final Failure CRASH = new Failure(Kind.CRASH, new String[0], "the JVM died", "");

    /** The JVM throws these by itself. */
    private static final Set<Class<?>> ACCIDENTS = Set.of(
            NullPointerException.class,
            ClassCastException.class,
            ArithmeticException.class,
            ArrayStoreException.class,
            ArrayIndexOutOfBoundsException.class,
            StringIndexOutOfBoundsException.class,
            NegativeArraySizeException.class);

    final Kind kind;

    /** The class whose code threw, or called the JDK that did. */
    final String origin;

    /** The exception's class and its superclasses, which are what a catch clause can name. */
    private final String[] types;

    private final String text;

    private Failure(Kind kind, String[] types, String text, String origin) {
        this.kind = kind;
        this.types = types;
        this.text = text;
        this.origin = origin;
    }

    static Failure of(Throwable thrown) {
        return of(kindOf(thrown), thrown);
    }

    static Failure of(Kind kind, Throwable thrown) {
        String[] types = Stream.<Class<?>>iterate(thrown.getClass(), Objects::nonNull, Class::getSuperclass)
                .map(Class::getName)
                .toArray(String[]::new);
        String text = causes(thrown).stream()
                .map(cause -> cause.toString().lines().findFirst().orElse(""))
                .collect(Collectors.joining(", from "));
        String origin = callers(thrown).filter(name -> !isJdk(name)).findFirst().orElse("");
        return new Failure(kind, types, text, origin);
    }

    /** A link that fails in the backend, or in ND4J, is an accident. */
    static Failure ofLink(LinkageError error) {
        boolean isMissing = error instanceof NoSuchMethodError
                || error instanceof NoSuchFieldError
                || error instanceof IllegalAccessError
                || error.getCause() instanceof ClassNotFoundException;
        String user = callers(error).filter(name -> !isJdk(name)).findFirst().orElse("");
        boolean isCasesOwn = user.startsWith("io.nd4rs.conformance.") || user.startsWith("io.nd4rs.examples.");
        return of(isMissing && isCasesOwn ? Kind.ABSENT : Kind.ACCIDENT, error);
    }

    /** ND4J wraps what it catches, so the causes count too. */
    private static Kind kindOf(Throwable thrown) {
        for (Throwable cause : causes(thrown)) {
            String message = String.valueOf(cause.getMessage());
            if (message.contains("internal error in nd4j-rust") || message.contains("a JNI call failed")) {
                return Kind.PANIC;
            } else if (message.contains("nd4j-rust does not implement")) {
                return Kind.UNBUILT;
            } else if (ACCIDENTS.contains(cause.getClass()) || cause instanceof Error) {
                return Kind.ACCIDENT;
            }
        }
        boolean jdkObjected = callers(thrown).limit(1).anyMatch(Failure::isJdk);
        return jdkObjected && thrown instanceof RuntimeException ? Kind.ACCIDENT : Kind.REFUSAL;
    }

    private static List<Throwable> causes(Throwable thrown) {
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause).collect(Collectors.toList());
    }

    private static Stream<String> callers(Throwable thrown) {
        return Stream.of(thrown.getStackTrace()).map(StackTraceElement::getClassName);
    }

    private static boolean isJdk(String className) {
        return className.startsWith("java.") || className.startsWith("jdk.");
    }

    boolean isRefusal() {
        return kind == Kind.REFUSAL;
    }

    /** Returns whether both are refusals, and every catch clause that takes {@code expected} takes this. */
    boolean agreesWith(Failure expected) {
        return isRefusal() && expected.isRefusal() && List.of(types).contains(expected.types[0]);
    }

    @Override
    public String toString() {
        return kind + " (" + text + ")";
    }
}
