package io.nd4rs.conformance;

import java.io.Serializable;
import java.util.Collection;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** How one case ended on one backend: with results, or with a {@link Failure}. */
final class Outcome implements Serializable {
    private static final long serialVersionUID = 1;

    static final Outcome CRASH = failed(Failure.CRASH);

    /** Null if there are results. */
    final Failure failure;

    private final Snapshot[] results;

    /** All the memory that the case's operands lie in, as the case left it. */
    private final Snapshot[] operands;

    private Outcome(Snapshot[] results, Snapshot[] operands, Failure failure) {
        this.operands = operands;
        this.results = results;
        this.failure = failure;
    }

    /** Arrays and collections of results count as several. */
    static Outcome of(Object results, Object operands) {
        return new Outcome(snapshots(results), snapshots(operands), null);
    }

    static Outcome thrown(Throwable exception) {
        return failed(Failure.of(exception));
    }

    static Outcome failed(Failure failure) {
        return new Outcome(new Snapshot[0], new Snapshot[0], failure);
    }

    private static Snapshot[] snapshots(Object results) {
        return flatten(results).map(Snapshot::new).toArray(Snapshot[]::new);
    }

    private static Stream<Object> flatten(Object result) {
        if (result instanceof Object[]) {
            return Stream.of((Object[]) result).flatMap(Outcome::flatten);
        }
        return result instanceof Collection ? flatten(((Collection<?>) result).toArray()) : Stream.of(result);
    }

    Outcome withoutOperands() {
        return new Outcome(results, new Snapshot[0], failure);
    }

    /** Keeps only the types and shapes of the results. */
    Outcome withoutValues() {
        return withResults(Snapshot::withoutValues).withoutOperands();
    }

    /** Returns this with every value of its results wrong, which any check of them must notice. */
    Outcome spoiled() {
        return withResults(Snapshot::spoiled);
    }

    private Outcome withResults(UnaryOperator<Snapshot> change) {
        return new Outcome(Stream.of(results).map(change).toArray(Snapshot[]::new), operands, failure);
    }

    boolean succeeded() {
        return failure == null;
    }

    boolean wasRefused() {
        return failure != null && failure.isRefusal();
    }

    /** Returns whether this is a panic, or an accident in the backend's own Java, which no call may cause. */
    boolean showsOurFault() {
        return failure != null
                && (failure.kind == Failure.Kind.PANIC
                        || (failure.kind == Failure.Kind.ACCIDENT && failure.origin.startsWith("io.nd4rs.internal.")));
    }

    /** Returns whether the results are more than empty arrays and descriptions. */
    boolean hasValues() {
        return Stream.of(results).anyMatch(Snapshot::hasValues);
    }

    /** Returns how this differs from {@code expected}, or null. {@link Failure#agreesWith} judges exceptions. */
    String differenceFrom(Outcome expected, double tolerance) {
        if (!succeeded() || !expected.succeeded()) {
            boolean agree = !succeeded() && !expected.succeeded() && failure.agreesWith(expected.failure);
            return agree ? null : "got " + this + ", expected " + expected;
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
        return succeeded() ? results.length + " results" : failure.toString();
    }
}
