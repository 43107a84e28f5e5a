package io.nd4rs.internal.memory;

import io.nd4rs.internal.jni.MemoryLimit;
import io.nd4rs.internal.jni.Native;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;

/**
 * Gives collections their chance before memory is refused. Only here does a thread wait for one.
 *
 * <p>Rust calls this in the middle of a kernel, with locks held. So it releases nothing itself, but waits, for a bounded
 * time, for the {@link Reclaimer}'s thread.
 */
public final class LastResort implements LongPredicate {
    /** Rust holds it weakly. */
    private static final LastResort INSTANCE = new LastResort();

    /** What one collection releases can be all that holds other arrays, and other threads may take the room first. */
    private static final int MOST_COLLECTIONS = 3;

    /** The JVM queues what it has collected in its own time, which on a busy machine can be this long. */
    private static final long QUIET_MILLIS = 200;

    private static final long QUIET_MILLIS_AFTER_YOUNG = 20;
    private static final long LONGEST_WAIT_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final Object COLLECTING = new Object();

    /** Of the whole collections made here, so it is odd while one runs. */
    private static volatile long beginningsAndEnds;

    private LastResort() {}

    /** Until then, Rust keeps to the provisional limit. A reader may need more before any array has been made. */
    public static void install() {
        Native.setRoomMaker(INSTANCE);
    }

    /** Returns whether there is room for this many bytes. */
    @Override
    public boolean test(long bytes) {
        long mostInUse = MemoryLimit.bytes() - bytes;
        return mostInUse >= 0 && collectUntil(() -> Native.bytesInUse() <= mostInUse);
    }

    /** Returns false if collections do not make the condition true. */
    static boolean collectUntil(BooleanSupplier hasRoom) {
        if (hasRoom.getAsBoolean()) {
            return true;
        }
        long start = System.nanoTime();
        boolean wasInterrupted = Thread.interrupted();
        try {
            return awaitReleases(hasRoom, 1) || youngCollectionSuffices(hasRoom) || wholeCollectionsSuffice(hasRoom);
        } finally {
            Collector.noteLost(System.nanoTime() - start);
            if (wasInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static boolean youngCollectionSuffices(BooleanSupplier hasRoom) {
        if (JavaHeap.IS_CONCURRENT || !CollectionBudget.heapIsLarge()) {
            return false;
        }
        Collector.collectYoung();
        return awaitReleases(hasRoom, QUIET_MILLIS_AFTER_YOUNG);
    }

    private static boolean wholeCollectionsSuffice(BooleanSupplier hasRoom) {
        for (int round = 0; round < MOST_COLLECTIONS; round++) {
            long released = Reclaimer.everReleased();
            // At first, any collection that is under way will do, so that many threads share one.
            collectWhole(round == 0);
            if (awaitReleases(hasRoom, QUIET_MILLIS)) {
                return true;
            }
            if (round > 0 && Reclaimer.everReleased() == released) {
                break;
            }
        }
        return false;
    }

    private static void collectWhole(boolean mayJoin) {
        long seen = beginningsAndEnds;
        long sufficient = mayJoin || seen % 2 == 0 ? seen : seen + 1;
        synchronized (COLLECTING) {
            if (beginningsAndEnds > sufficient) {
                return;
            }
            beginningsAndEnds++;
            try {
                Collector.forceWhole();
            } finally {
                beginningsAndEnds++;
            }
        }
    }

    /** Waits until there is room, or nothing has been released for so long. */
    private static boolean awaitReleases(BooleanSupplier hasRoom, long quietMillis) {
        long deadline = System.nanoTime() + LONGEST_WAIT_NANOS;
        long released = Reclaimer.everReleased();
        long quietFor = 0;
        while (quietFor < quietMillis && System.nanoTime() - deadline < 0) {
            long pause = 1 + quietFor / 2;
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(pause));
            if (hasRoom.getAsBoolean()) {
                return true;
            }
            long before = released;
            released = Reclaimer.everReleased();
            quietFor = released == before ? quietFor + pause : 0;
        }
        return false;
    }
}
