package org.nd4j.jita.conf;

import io.nd4rs.internal.memory.Devices;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.nd4j.jita.allocator.enums.AllocationStatus;
import org.nd4j.linalg.factory.Nd4j;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * nd4j-cuda's settings. Debug and verbose mode reach the executioner. The others tune an allocator that does not exist here: each reads back as it was set, with nd4j-cuda's default, and says once in the log that it has no effect.
 */
public class Configuration implements Serializable {
    public enum MemoryModel {
        IMMEDIATE,
        DELAYED
    }

    public enum ExecutionModel {
        SEQUENTIAL,
        ASYNCHRONOUS,
        OPTIMIZED
    }

    public enum AllocationModel {
        DIRECT,
        CACHE_HOST,
        CACHE_ALL
    }

    private static final long serialVersionUID = 1;
    private static final Logger LOG = LoggerFactory.getLogger(Configuration.class);
    private static final Set<String> REPORTED = ConcurrentHashMap.newKeySet();

    /** By the name of the method that set them. */
    private final ConcurrentHashMap<String, Serializable> ignored = new ConcurrentHashMap<>();

    private volatile boolean initialized;

    private Configuration ignore(String setter, Serializable value) {
        ignored.put(setter, Objects.requireNonNull(value, setter));
        if (REPORTED.add(setter)) {
            LOG.warn("Configuration.{} has no effect on nd4j-rust", setter);
        }
        return this;
    }

    @SuppressWarnings("unchecked") // Each setter stores the type that its getter asks for.
    private <T extends Serializable> T valueOf(String setter, T otherwise) {
        return (T) ignored.getOrDefault(setter, otherwise);
    }

    public boolean isInitialized() {
        return initialized;
    }

    public void setInitialized() {
        initialized = true;
    }

    public Configuration enableDebug(boolean on) {
        Nd4j.getExecutioner().enableDebugMode(on);
        return this;
    }

    public boolean isDebug() {
        return Nd4j.getExecutioner().isDebug();
    }

    public Configuration setVerbose(boolean on) {
        Nd4j.getExecutioner().enableVerboseMode(on);
        return this;
    }

    public boolean isVerbose() {
        return Nd4j.getExecutioner().isVerbose();
    }

    public List<Integer> getAvailableDevices() {
        return IntStream.range(0, Devices.count()).boxed().collect(Collectors.toList());
    }

    public boolean isP2PSupported() {
        return false;
    }

    public Configuration useDevice(Integer device) {
        return ignore("useDevice", device);
    }

    public Configuration useDevices(int... devices) {
        return ignore("useDevices", devices);
    }

    public Configuration banDevice(Integer device) {
        return ignore("banDevice", device);
    }

    public Configuration allowMultiGPU(boolean value) {
        return ignore("allowMultiGPU", value);
    }

    public boolean isForcedSingleGPU() {
        return !valueOf("allowMultiGPU", true);
    }

    public Configuration setMemoryModel(MemoryModel value) {
        return ignore("setMemoryModel", value);
    }

    public MemoryModel getMemoryModel() {
        return valueOf("setMemoryModel", MemoryModel.IMMEDIATE);
    }

    public Configuration setExecutionModel(ExecutionModel value) {
        return ignore("setExecutionModel", value);
    }

    public ExecutionModel getExecutionModel() {
        return valueOf("setExecutionModel", ExecutionModel.SEQUENTIAL);
    }

    public Configuration setAllocationModel(AllocationModel value) {
        return ignore("setAllocationModel", value);
    }

    public AllocationModel getAllocationModel() {
        return valueOf("setAllocationModel", AllocationModel.CACHE_ALL);
    }

    public Configuration setFirstMemory(AllocationStatus value) {
        return ignore("setFirstMemory", value);
    }

    public AllocationStatus getFirstMemory() {
        return valueOf("setFirstMemory", AllocationStatus.DEVICE);
    }

    public Configuration allowCrossDeviceAccess(boolean value) {
        return ignore("allowCrossDeviceAccess", value);
    }

    public boolean isCrossDeviceAccessAllowed() {
        return valueOf("allowCrossDeviceAccess", true);
    }

    public Configuration allowFallbackFromDevice(boolean value) {
        return ignore("allowFallbackFromDevice", value);
    }

    public boolean isZeroCopyFallbackAllowed() {
        return valueOf("allowFallbackFromDevice", false);
    }

    public Configuration allowPreallocation(boolean value) {
        return ignore("allowPreallocation", value);
    }

    public boolean isUsePreallocation() {
        return valueOf("allowPreallocation", false);
    }

    public Configuration enableDashboard(boolean value) {
        return ignore("enableDashboard", value);
    }

    public boolean isFillDashboard() {
        return valueOf("enableDashboard", false);
    }

    public Configuration triggerDebug(int value) {
        return ignore("triggerDebug", value);
    }

    public int getDebugTriggered() {
        return valueOf("triggerDebug", 0);
    }

    public Configuration setPoolSize(int value) {
        return ignore("setPoolSize", value);
    }

    public int getPoolSize() {
        return valueOf("setPoolSize", 32);
    }

    public Configuration setMinimumRelocationThreshold(int value) {
        return ignore("setMinimumRelocationThreshold", value);
    }

    public int getMinimumRelocationThreshold() {
        return valueOf("setMinimumRelocationThreshold", 5);
    }

    public Configuration setMaximumHostCache(long value) {
        return ignore("setMaximumHostCache", value);
    }

    public long getMaximumHostCache() {
        return valueOf("setMaximumHostCache", 1L << 30);
    }

    public Configuration setMaximumDeviceCache(long value) {
        return ignore("setMaximumDeviceCache", value);
    }

    public long getMaximumDeviceCache() {
        return valueOf("setMaximumDeviceCache", 512L << 20);
    }

    public Configuration setMaximumDeviceMemoryUsed(double value) {
        return ignore("setMaximumDeviceMemoryUsed", value);
    }

    public double getMaximumDeviceMemoryUsed() {
        return valueOf("setMaximumDeviceMemoryUsed", 0.85);
    }

    public Configuration setMaximumZeroAllocation(long value) {
        return ignore("setMaximumZeroAllocation", value);
    }

    public long getMaximumZeroAllocation() {
        return valueOf("setMaximumZeroAllocation", Runtime.getRuntime().maxMemory() + (500L << 20));
    }

    public Configuration setMaximumDeviceAllocation(long value) {
        return ignore("setMaximumDeviceAllocation", value);
    }

    public long getMaximumDeviceAllocation() {
        return valueOf("setMaximumDeviceAllocation", 4L << 30);
    }

    public Configuration setMaximumSingleHostAllocation(long value) {
        return ignore("setMaximumSingleHostAllocation", value);
    }

    public long getMaximumSingleHostAllocation() {
        return valueOf("setMaximumSingleHostAllocation", Long.MAX_VALUE);
    }

    public Configuration setMaximumSingleDeviceAllocation(long value) {
        return ignore("setMaximumSingleDeviceAllocation", value);
    }

    public long getMaximumSingleDeviceAllocation() {
        return valueOf("setMaximumSingleDeviceAllocation", 1L << 30);
    }

    public Configuration setMaximumGridSize(int value) {
        return ignore("setMaximumGridSize", value);
    }

    public int getMaximumGridSize() {
        return valueOf("setMaximumGridSize", 4096);
    }

    public Configuration setMaximumBlockSize(int value) {
        return ignore("setMaximumBlockSize", value);
    }

    public int getMaximumBlockSize() {
        return valueOf("setMaximumBlockSize", 256);
    }

    public Configuration setMinimumBlockSize(int value) {
        return ignore("setMinimumBlockSize", value);
    }

    public int getMinimumBlockSize() {
        return valueOf("setMinimumBlockSize", 32);
    }

    public Configuration setNumberOfGcThreads(int value) {
        return ignore("setNumberOfGcThreads", value);
    }

    public int getNumberOfGcThreads() {
        return valueOf("setNumberOfGcThreads", 6);
    }

    public Configuration setMaximumHostCacheableLength(long value) {
        return ignore("setMaximumHostCacheableLength", value);
    }

    public long getMaximumHostCacheableLength() {
        return valueOf("setMaximumHostCacheableLength", 96L << 20);
    }

    public Configuration setMaximumDeviceCacheableLength(long value) {
        return ignore("setMaximumDeviceCacheableLength", value);
    }

    public long getMaximumDeviceCacheableLength() {
        return valueOf("setMaximumDeviceCacheableLength", 16L << 20);
    }

    public Configuration setPreallocationCalls(int value) {
        return ignore("setPreallocationCalls", value);
    }

    public int getPreallocationCalls() {
        return valueOf("setPreallocationCalls", 10);
    }

    public Configuration setCommandQueueLength(int value) {
        return ignore("setCommandQueueLength", value);
    }

    public int getCommandQueueLength() {
        return valueOf("setCommandQueueLength", 3);
    }

    public Configuration setNoGcWindowMs(long value) {
        return ignore("setNoGcWindowMs", value);
    }

    public long getNoGcWindowMs() {
        return valueOf("setNoGcWindowMs", 100L);
    }

    public Configuration setCommandLanesNumber(int value) {
        return ignore("setCommandLanesNumber", value);
    }

    public int getCommandLanesNumber() {
        return valueOf("setCommandLanesNumber", 4);
    }
}
