package io.nd4rs;

import io.nd4rs.internal.cache.RustConstantHandler;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.runtime.BuildInfo;
import io.nd4rs.internal.shape.RustTadManager;
import io.nd4rs.internal.shape.ShapeCache;

/** Facts about the running backend. A program needs none of this to use it. */
public final class Nd4jRust {
    private Nd4jRust() {}

    /** Returns one line with the version, the instruction set and the number of threads. */
    public static String banner() {
        int threads = Native.threads();
        return "nd4j-rust " + BuildInfo.version() + " on the CPU, " + Native.simdLevel() + ", " + threads
                + (threads == 1 ? " thread" : " threads");
    }

    /** Describes the cache behind {@code shapeInfoDataBuffer()} and {@code Nd4j.getShapeInfoProvider()}. */
    public static CacheStatistics shapeCache() {
        return ShapeCache.statistics();
    }

    /** Describes the cache of offsets behind the executioner's {@code TADManager}. */
    public static CacheStatistics subArrayCache() {
        return RustTadManager.statistics();
    }

    /** Describes the cache behind {@code Nd4j.getConstantHandler()}. */
    public static CacheStatistics constantCache() {
        return RustConstantHandler.statistics();
    }
}
