package io.nd4rs.conformance;

import java.io.Serializable;
import java.util.Collection;
import java.util.stream.Stream;

/** How one case ended on one backend: with results, with an exception, or with a dead JVM. */
final class Outcome implements Serializable {
    private static final long serialVersionUID = 1;

    static final Outcome CRASH = new Outcome(null, null, "a crash");

    private final Snapshot[] results;

    /** All the memory that the case's operands lie in, as the case left it. */
    private final Snapshot[] operands;

    private final String failure;

    private Outcome(Snapshot[] results, Snapshot[] operands, String failure) {
        this.operands = operands;
        this.results = results;
        this.failure = failure;
    }

    /** Arrays and collections of results count as several. */
    static Outcome of(Object results, Object operands) {
        return new Outcome(snapshots(results), snapshots(operands), null);
    }

    private static Snapshot[] snapshots(Object results) {
        return flatten(results).map(Snapshot::new).toArray(Snapshot[]::new);
    }

    Outcome withoutOperands() {
        return new Outcome(results, new Snapshot[0], failure);
    }

    static Outcome thrown(RuntimeException exception) {
        Throwable cause = exception.getCause();
        return new Outcome(null, null, exception + (cause == null ? "" : ", from " + cause));
    }

    private static Stream<Object> flatten(Object result) {
        if (result instanceof Object[]) {
            return Stream.of((Object[]) result).flatMap(Outcome::flatten);
        }
        return result instanceof Collection ? flatten(((Collection<?>) result).toArray()) : Stream.of(result);
    }

    boolean succeeded() {
        return results != null;
    }

    boolean crashed() {
        return CRASH.failure.equals(failure);
    }

    boolean isUnsupported() {
        return failure != null && failure.contains(UnsupportedOperationException.class.getName());
    }

    /** Returns how this differs from {@code expected}, or null. Any exception agrees with any other. */
    String differenceFrom(Outcome expected, double tolerance) {
        if (!succeeded() || !expected.succeeded()) {
            boolean bothRefused = !succeeded() && !expected.succeeded() && !expected.crashed();
            return bothRefused ? null : "got " + this + ", expected " + expected;
        }
        String difference = difference("result", results, expected.results, tolerance);
        return difference != null ? difference : difference("operand", operands, expected.operands, tolerance);
    }

    private static String difference(String kind, Snapshot[] got, Snapshot[] expected, double tolerance) {
        if (got.length != expected.length) {
            return "got " + got.length + " " + kind + "s, expected " + expected.length;
        }
        for (int i = 0; i < got.length; i++) {
            String difference = got[i].differenceFrom(expected[i], tolerance);
            if (difference != null) {
                return kind + " " + i + ": " + difference;
            }
        }
        return null;
    }

    @Override
    public String toString() {
        return succeeded()
                ? results.length + " results"
                : failure.lines().findFirst().orElse("");
    }
}
