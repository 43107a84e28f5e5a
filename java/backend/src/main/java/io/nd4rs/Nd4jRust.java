package io.nd4rs;

import io.nd4rs.internal.cache.RustConstantHandler;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.memory.Devices;
import io.nd4rs.internal.runtime.BuildInfo;
import io.nd4rs.internal.runtime.RustTadManager;
import io.nd4rs.internal.shape.ShapeCache;

/** Facts about the running backend. A program needs none of this to use it. */
public final class Nd4jRust {
    private Nd4jRust() {}

    /** Returns one line with the version, any GPUs, the instruction set and the number of threads. */
    public static String banner() {
        return BuildInfo.banner();
    }

    /** Returns the number of GPUs in use, which is 0 unless {@code nd4rs.device} asks for them. */
    public static int gpuCount() {
        return Native.gpuCount();
    }

    /** Returns the counts so far. Without a GPU they are all 0. */
    public static GpuStatistics gpuStatistics() {
        return GpuStatistics.now();
    }

    /**
     * Waits until this thread's GPU has run the ops that the thread has queued, as a timing needs. Results need no such
     * call, since each access waits for what it must. Without a GPU it does nothing.
     */
    public static void synchronize() {
        Devices.synchronize();
    }

    /** Describes this thread's device's cache behind {@code shapeInfoDataBuffer()} and {@code Nd4j.getShapeInfoProvider()}. */
    public static CacheStatistics shapeCache() {
        return new CacheSnapshot(ShapeCache.statistics());
    }

    /** Describes the cache of offsets behind the executioner's {@code TADManager}. */
    public static CacheStatistics subArrayCache() {
        return new CacheSnapshot(RustTadManager.statistics());
    }

    /** Describes the cache behind {@code Nd4j.getConstantHandler()}. */
    public static CacheStatistics constantCache() {
        return new CacheSnapshot(RustConstantHandler.statistics());
    }
}
