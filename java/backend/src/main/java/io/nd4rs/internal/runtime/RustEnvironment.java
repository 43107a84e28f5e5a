package io.nd4rs.internal.runtime;

import io.nd4rs.internal.jni.MemoryLimit;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.jni.Threads;
import io.nd4rs.internal.unbuilt.Unbuilt;
import org.nd4j.linalg.factory.Environment;

/**
 * ND4J's switches. The thread counts and the limit on host memory take effect. The flags and thresholds tune libnd4j's internals, so here they are
 * only remembered.
 */
public final class RustEnvironment implements Environment {
    public static final RustEnvironment INSTANCE = new RustEnvironment();

    private static final long NO_LIMIT = -1;

    private volatile boolean verbose;
    private volatile boolean debug;
    private volatile boolean profiling;
    private volatile boolean detectingLeaks;
    private volatile boolean helpersAllowed = true;
    private volatile int tadThreshold = 1;
    private volatile int elementwiseThreshold = 1024;

    private RustEnvironment() {}

    @Override
    public int blasMajorVersion() {
        return 0;
    }

    @Override
    public int blasMinorVersion() {
        return 0;
    }

    @Override
    public int blasPatchVersion() {
        return 0;
    }

    @Override
    public boolean isVerbose() {
        return verbose;
    }

    @Override
    public void setVerbose(boolean on) {
        verbose = on;
    }

    @Override
    public boolean isDebug() {
        return debug;
    }

    @Override
    public void setDebug(boolean on) {
        debug = on;
    }

    @Override
    public boolean isProfiling() {
        return profiling;
    }

    @Override
    public void setProfiling(boolean on) {
        profiling = on;
    }

    @Override
    public boolean isDetectingLeaks() {
        return detectingLeaks;
    }

    @Override
    public void setLeaksDetector(boolean on) {
        detectingLeaks = on;
    }

    @Override
    public boolean helpersAllowed() {
        return helpersAllowed;
    }

    @Override
    public void allowHelpers(boolean on) {
        helpersAllowed = on;
    }

    @Override
    public boolean isDebugAndVerbose() {
        return debug && verbose;
    }

    @Override
    public int tadThreshold() {
        return tadThreshold;
    }

    @Override
    public void setTadThreshold(int threshold) {
        tadThreshold = threshold;
    }

    @Override
    public int elementwiseThreshold() {
        return elementwiseThreshold;
    }

    @Override
    public void setElementwiseThreshold(int threshold) {
        elementwiseThreshold = threshold;
    }

    @Override
    public int maxThreads() {
        return Native.threads();
    }

    @Override
    public void setMaxThreads(int count) {
        Threads.set(count);
    }

    @Override
    public int maxMasterThreads() {
        return Native.threads();
    }

    @Override
    public void setMaxMasterThreads(int count) {
        Threads.set(count);
    }

    @Override
    public boolean isCPU() {
        return true;
    }

    @Override
    public void setMaxPrimaryMemory(long bytes) {
        MemoryLimit.set(bytes);
    }

    @Override
    public void setMaxSpecialMemory(long bytes) {
        throw Unbuilt.feature("Environment.setMaxSpecialMemory");
    }

    @Override
    public void setMaxDeviceMemory(long bytes) {
        throw Unbuilt.feature("Environment.setMaxDeviceMemory");
    }

    @Override
    public void setGroupLimit(int group, long bytes) {
        throw Unbuilt.feature("Environment.setGroupLimit");
    }

    @Override
    public void setDeviceLimit(int device, long bytes) {
        throw Unbuilt.feature("Environment.setDeviceLimit");
    }

    @Override
    public long getGroupLimit(int group) {
        return NO_LIMIT;
    }

    @Override
    public long getDeviceLimit(int device) {
        return NO_LIMIT;
    }

    @Override
    public long getDeviceCouner(int device) {
        return Native.bytesInUse();
    }
}
