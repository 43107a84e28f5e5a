package io.nd4rs.internal.memory;

import java.util.ArrayList;
import java.util.List;

/** A workspace's memory, which it hands out again and again. Each part knows the {@link Lap} that it is from. */
final class Block {
    private final Region whole;

    /** The finished laps that reached further than all since, and so may have parts that are still intact. */
    private final List<Lap> unsurpassed = new ArrayList<>();

    private Lap current = new Lap(this);

    Block(Storage storage) {
        whole = Region.allOf(storage);
    }

    Region whole() {
        return whole;
    }

    Lap currentLap() {
        return current;
    }

    /** Hands out a part. One that starts before the end of the last begins a new lap. */
    Region take(long start, long bytes) {
        if (bytes == 0) {
            return Region.partOf(whole.storage(), start, 0);
        }
        if (start < current.end) {
            beginLap();
        }
        Region part = Region.partOf(whole.storage(), start, bytes, current);
        current.end = start + bytes;
        return part;
    }

    private void beginLap() {
        for (int i = unsurpassed.size() - 1; i >= 0; i--) {
            Lap earlier = unsurpassed.get(i);
            earlier.overtakenTo = Math.max(earlier.overtakenTo, current.end);
            if (earlier.overtakenTo >= earlier.end) {
                unsurpassed.remove(i);
            }
        }
        unsurpassed.add(current);
        current = new Lap(this);
    }
}
