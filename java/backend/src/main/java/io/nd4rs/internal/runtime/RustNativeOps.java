package io.nd4rs.internal.runtime;

import io.nd4rs.internal.codec.Conversions;
import io.nd4rs.internal.exec.ContextPointer;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.jni.Threads;
import io.nd4rs.internal.memory.Devices;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.nd4j.linalg.api.memory.pointers.PagedPointer;
import org.nd4j.linalg.factory.Nd4j;

/** The few of libnd4j's entry points that DL4J calls directly. It loads only if nd4j-native-api is present. */
public final class RustNativeOps extends NumpyEntryPoints {
    /** NativeOpsHolder follows initialisation with its own guess at the threads, which ignores container limits. */
    private volatile boolean expectsHoldersGuess;

    @Override
    public void initializeDevicesAndFunctions() {
        expectsHoldersGuess = true;
    }

    @Override
    public void setOmpNumThreads(int threads) {
        if (expectsHoldersGuess) {
            expectsHoldersGuess = false;
        } else {
            Threads.set(threads);
        }
    }

    @Override
    public int ompGetMaxThreads() {
        return Native.threads();
    }

    @Override
    public int ompGetNumThreads() {
        return Native.threads();
    }

    /** Counts GPUs. */
    @Override
    public int getAvailableDevices() {
        return Native.gpuCount();
    }

    @Override
    public int getDevice() {
        return Devices.current();
    }

    @Override
    public String getDeviceName(int device) {
        return Native.gpuName(device);
    }

    @Override
    public long getDeviceFreeMemory(int device) {
        return Native.gpuMemory(device, true);
    }

    @Override
    public long getDeviceTotalMemory(int device) {
        return Native.gpuMemory(device, false);
    }

    @Override
    public int getDeviceMajor(int device) {
        return Native.gpuGeneration(device, true);
    }

    @Override
    public int getDeviceMinor(int device) {
        return Native.gpuGeneration(device, false);
    }

    @Override
    public void enableDebugMode(boolean on) {
        Nd4j.getEnvironment().setDebug(on);
    }

    @Override
    public void enableVerboseMode(boolean on) {
        Nd4j.getEnvironment().setVerbose(on);
    }

    @Override
    public boolean isExperimentalEnabled() {
        return false;
    }

    @Override
    public Pointer pointerForAddress(long address) {
        return new PagedPointer(address);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public void convertTypes(PointerPointer extras, int from, Pointer source, long length, int to, Pointer target) {
        Conversions.convert(Conversions.format(from), source, Conversions.format(to), target, length);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public void sortCooIndices(
            PointerPointer extras, LongPointer coordinates, Pointer values, long length, LongPointer shapeInfo) {
        new CoordinateLists(coordinates, length, shapeInfo).sortWith(values);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public void ravelMultiIndex(
            PointerPointer extras,
            LongPointer coordinates,
            LongPointer offsets,
            long length,
            LongPointer shapeInfo,
            int mode) {
        new CoordinateLists(coordinates, length, shapeInfo).ravelInto(offsets, mode);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public void unravelIndex(
            PointerPointer extras, LongPointer coordinates, LongPointer offsets, long length, LongPointer shapeInfo) {
        new CoordinateLists(coordinates, length, shapeInfo).unravelFrom(offsets);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public int execCustomOp2(PointerPointer extras, long opHash, Pointer context) {
        ContextPointer.execute(opHash, context);
        return 0;
    }

    /** Errors arrive as exceptions, so there is never one to poll for. */
    @Override
    public int lastErrorCode() {
        return 0;
    }

    @Override
    public String lastErrorMessage() {
        return "";
    }

    @Override
    public String buildInfo() {
        return BuildInfo.banner();
    }
}
