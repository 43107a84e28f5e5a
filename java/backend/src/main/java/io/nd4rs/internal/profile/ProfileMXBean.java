package io.nd4rs.internal.profile;

import java.util.Map;

/** The bean's attributes, which the manual lists. JMX needs this to be public. */
public interface ProfileMXBean {
    Map<String, Long> getCallsByOp();

    Map<String, Long> getNanosByOp();

    Map<String, Long> getBytesByOp();

    Map<String, Long> getCpuFallbacksByOp();

    Map<String, Long> getHitsByCache();

    Map<String, Long> getMissesByCache();

    long getBytesInUse();

    long getPeakBytes();

    long getCollectionNanos();

    long getUploads();

    long getUploadedBytes();

    long getDownloads();

    long getDownloadedBytes();

    String getTable();
}
