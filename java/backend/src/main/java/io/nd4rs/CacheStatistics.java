package io.nd4rs;

/** One cache at one moment. Hits and misses count from the start of the process, through every purge. */
public interface CacheStatistics {
    long hits();

    long misses();

    long entries();

    /** Returns the bytes in the buffers that the cache holds, which is also what {@code getCachedBytes()} reports. */
    long bytes();
}
