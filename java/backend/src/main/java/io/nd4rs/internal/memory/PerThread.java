package io.nd4rs.internal.memory;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.function.Supplier;

/**
 * A thread-local value that does not keep our class loader alive. A server's threads outlive its applications, and an
 * ordinary one would be reachable from them for good. Here the thread holds only a weak reference, and we hold the value
 * for as long as that reference lives.
 */
public final class PerThread<T> extends ThreadLocal<T> {
    @SuppressWarnings("ThreadLocalUsage") // There is one for each of these, which are as few.
    private final ThreadLocal<Reference<Cell<T>>> cells = new ThreadLocal<>();

    private final Supplier<T> initial;

    /** Each thread starts with null. */
    public PerThread() {
        this(() -> null);
    }

    public PerThread(Supplier<T> initial) {
        this.initial = initial;
    }

    @Override
    public T get() {
        Cell<T> cell = cell();
        if (cell.value == null) {
            cell.value = initial.get();
        }
        return cell.value;
    }

    @Override
    public void set(T value) {
        cell().value = value;
    }

    @Override
    public void remove() {
        set(null);
    }

    private Cell<T> cell() {
        Reference<Cell<T>> known = cells.get();
        return known != null ? known.get() : newCell();
    }

    private Cell<T> newCell() {
        Cell<T> cell = new Cell<>();
        Reference<Cell<T>> reference = new WeakReference<>(cell);
        Reclaimer.watch(reference, 0, unused -> Reference.reachabilityFence(cell));
        cells.set(reference);
        return cell;
    }

    private static final class Cell<T> {
        T value;
    }
}
