package io.nd4rs.internal.files;

import io.nd4rs.internal.jni.Native;
import java.util.function.LongSupplier;

/**
 * A native reader, for an allocator that tries again when memory is short. A reader may fail only after it has read up to
 * the limit, so it runs again only if memory has come back since.
 */
public final class Reading implements LongSupplier {
    private final LongSupplier reader;
    private OutOfMemoryError failure;
    private long bytesInUseAtFailure;

    public Reading(LongSupplier reader) {
        this.reader = reader;
    }

    @Override
    public long getAsLong() {
        if (failure != null && Native.bytesInUse() >= bytesInUseAtFailure) {
            throw failure;
        }
        try {
            return reader.getAsLong();
        } catch (OutOfMemoryError e) {
            failure = e;
            bytesInUseAtFailure = Native.bytesInUse();
            throw e;
        }
    }
}
