package org.nd4j.jita.allocator.impl;

import io.nd4rs.internal.buffer.Placement;
import io.nd4rs.internal.memory.Devices;
import java.util.stream.Stream;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.jita.conf.Configuration;
import org.nd4j.jita.conf.CudaEnvironment;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.jcublas.context.CudaContext;

/** nd4j-cuda's way to buffers' addresses and ticks. Memory is allocated and freed by the backend, never through here. */
public class AtomicAllocator {
    private static final AtomicAllocator INSTANCE = new AtomicAllocator();

    private AtomicAllocator() {}

    public static AtomicAllocator getInstance() {
        return INSTANCE;
    }

    public Configuration getConfiguration() {
        return CudaEnvironment.getInstance().getConfiguration();
    }

    public Integer getDeviceId() {
        return Devices.current();
    }

    public Integer getDeviceId(INDArray array) {
        return getAllocationPoint(array).getDeviceId();
    }

    public CudaContext getDeviceContext() {
        return new CudaContext();
    }

    public AllocationPoint getAllocationPoint(DataBuffer buffer) {
        return new AllocationPoint(buffer);
    }

    public AllocationPoint getAllocationPoint(INDArray array) {
        Nd4j.getCompressor().autoDecompress(array);
        return getAllocationPoint(array.data());
    }

    /** Brings the device up to date first, which an allocation point's getters do not. */
    public Pointer getPointer(DataBuffer buffer) {
        return new Placement(buffer).freshDevicePointer();
    }

    public Pointer getPointer(DataBuffer buffer, CudaContext context) {
        return getPointer(buffer);
    }

    /** Returns null for an empty array. */
    public Pointer getPointer(INDArray array, CudaContext context) {
        return array.isEmpty() ? null : getPointer(getAllocationPoint(array).getBuffer());
    }

    public Pointer getHostPointer(DataBuffer buffer) {
        synchronizeHostData(buffer);
        return getAllocationPoint(buffer).getHostPointer();
    }

    /** Returns null for an empty array. */
    public Pointer getHostPointer(INDArray array) {
        return array.isEmpty() ? null : getHostPointer(getAllocationPoint(array).getBuffer());
    }

    public void synchronizeHostData(DataBuffer buffer) {
        getAllocationPoint(buffer).tickHostRead();
    }

    public void synchronizeHostData(INDArray array) {
        pointsOf(array).forEach(AllocationPoint::tickHostRead);
    }

    public void tickHostWrite(DataBuffer buffer) {
        getAllocationPoint(buffer).tickHostWrite();
    }

    public void tickHostWrite(INDArray array) {
        pointsOf(array).forEach(AllocationPoint::tickHostWrite);
    }

    public void tickDeviceWrite(INDArray array) {
        pointsOf(array).forEach(AllocationPoint::tickDeviceWrite);
    }

    /** Records that the device has read the operands and written the result. Any of them may be null. */
    public void registerAction(CudaContext context, INDArray result, INDArray... operands) {
        pointsOf(operands).forEach(AllocationPoint::tickDeviceRead);
        tickDeviceWrite(result);
    }

    private Stream<AllocationPoint> pointsOf(INDArray... arrays) {
        return Stream.ofNullable(arrays)
                .flatMap(Stream::of)
                .filter(array -> array != null && !array.isEmpty())
                .map(this::getAllocationPoint);
    }

    public DataBuffer getConstantBuffer(int[] values) {
        return Nd4j.getConstantHandler().getConstantBuffer(values, DataType.INT32);
    }

    public DataBuffer getConstantBuffer(float[] values) {
        return Nd4j.getConstantHandler().getConstantBuffer(values, DataType.FLOAT);
    }

    public DataBuffer getConstantBuffer(double[] values) {
        return Nd4j.getConstantHandler().getConstantBuffer(values, DataType.DOUBLE);
    }

    public DataBuffer moveToConstant(DataBuffer buffer) {
        Nd4j.getConstantHandler().moveToConstantSpace(buffer);
        return buffer;
    }
}
