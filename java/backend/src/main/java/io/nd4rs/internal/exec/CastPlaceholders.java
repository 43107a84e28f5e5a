package io.nd4rs.internal.exec;

import io.nd4rs.internal.buffer.RegionBuffer;
import org.nd4j.linalg.api.buffer.DataBuffer;

/**
 * Keeps SameDiff from disposing of a program's arrays.
 *
 * <p>A session that is given an array of another type than its placeholder assigns it to an array of its own. At the end of
 * the run it releases the wrong one of the two, so its cache closes the program's array, or hands it out to be overwritten.
 * Its own array it releases after the readers of an identity, whatever else has yet to read it. No backend reaches the session
 * of {@code fit}. So the cache is refused both buffers of every assignment between types.
 */
public final class CastPlaceholders {
    private CastPlaceholders() {}

    public static void noteCast(DataBuffer buffer) {
        if (buffer instanceof RegionBuffer) {
            ((RegionBuffer) buffer).markAsCast();
        }
    }

    /** Returns whether the cache must not reuse the buffer. It then tries to close it. */
    public static boolean mayBeOne(DataBuffer buffer) {
        return buffer instanceof RegionBuffer && ((RegionBuffer) buffer).wasCast();
    }

    public static boolean isCacheClosing(DataBuffer buffer) {
        return mayBeOne(buffer) && Caller.isArrayCache();
    }
}
