package io.nd4rs.internal.array;

import io.nd4rs.internal.buffer.RustBuffer;
import io.nd4rs.internal.exec.Caller;
import io.nd4rs.internal.shape.Strides;
import java.util.List;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.api.rng.distribution.impl.UniformDistribution;
import org.nd4j.linalg.factory.BaseNDArrayFactory;
import org.nd4j.linalg.factory.Nd4j;

/** The factory's many overloads of {@code create}, each one step toward a general form in {@link RustArrayFactory}. */
abstract class CreationOverloads extends BaseNDArrayFactory {
    CreationOverloads(DataType type, char order) {
        super(type, order);
    }

    private static long[] longs(int[] values) {
        return ArrayUtil.toLongArray(values);
    }

    @Override
    public INDArray create(double[] values, long[] shape, long[] strides, DataType type, MemoryWorkspace workspace) {
        return create(values, shape, strides, order, type, workspace);
    }

    @Override
    public INDArray create(
            double[] values, long[] shape, long[] strides, char ordering, DataType type, MemoryWorkspace workspace) {
        return create(RustBuffer.copyOf(values, type, workspace), shape, strides, 0, ordering);
    }

    @Override
    public INDArray create(float[] values, long[] shape, long[] strides, DataType type, MemoryWorkspace workspace) {
        return create(values, shape, strides, order, type, workspace);
    }

    @Override
    public INDArray create(
            float[] values, long[] shape, long[] strides, char ordering, DataType type, MemoryWorkspace workspace) {
        return create(RustBuffer.copyOf(values, type, workspace), shape, strides, 0, ordering);
    }

    @Override
    public INDArray create(long[] values, long[] shape, long[] strides, DataType type, MemoryWorkspace workspace) {
        return create(values, shape, strides, order, type, workspace);
    }

    @Override
    public INDArray create(
            long[] values, long[] shape, long[] strides, char ordering, DataType type, MemoryWorkspace workspace) {
        return create(RustBuffer.copyOf(values, type, workspace), shape, strides, 0, ordering);
    }

    @Override
    public INDArray create(int[] values, long[] shape, long[] strides, DataType type, MemoryWorkspace workspace) {
        return create(values, shape, strides, order, type, workspace);
    }

    @Override
    public INDArray create(
            int[] values, long[] shape, long[] strides, char ordering, DataType type, MemoryWorkspace workspace) {
        return create(RustBuffer.copyOf(values, type, workspace), shape, strides, 0, ordering);
    }

    @Override
    public INDArray create(short[] values, long[] shape, long[] strides, DataType type, MemoryWorkspace workspace) {
        return create(values, shape, strides, order, type, workspace);
    }

    @Override
    public INDArray create(
            short[] values, long[] shape, long[] strides, char ordering, DataType type, MemoryWorkspace workspace) {
        return create(RustBuffer.copyOf(values, type, workspace), shape, strides, 0, ordering);
    }

    @Override
    public INDArray create(byte[] values, long[] shape, long[] strides, DataType type, MemoryWorkspace workspace) {
        return create(values, shape, strides, order, type, workspace);
    }

    @Override
    public INDArray create(
            byte[] values, long[] shape, long[] strides, char ordering, DataType type, MemoryWorkspace workspace) {
        return create(RustBuffer.copyOf(values, type, workspace), shape, strides, 0, ordering);
    }

    @Override
    public INDArray create(boolean[] values, long[] shape, long[] strides, DataType type, MemoryWorkspace workspace) {
        return create(values, shape, strides, order, type, workspace);
    }

    @Override
    public INDArray create(
            boolean[] values, long[] shape, long[] strides, char ordering, DataType type, MemoryWorkspace workspace) {
        return create(RustBuffer.copyOf(values, type, workspace), shape, strides, 0, ordering);
    }

    @Override
    public INDArray create(double[] values, long[] shape, long[] strides, long offset, char ordering) {
        return create(Nd4j.createBuffer(values), shape, strides, offset, ordering);
    }

    @Override
    public INDArray create(double[] values, long[] shape, long[] strides, long offset) {
        return create(values, shape, strides, offset, order);
    }

    @Override
    public INDArray create(double[] values, int[] shape, int[] strides, long offset, char ordering) {
        return create(values, longs(shape), longs(strides), offset, ordering);
    }

    @Override
    public INDArray create(double[] values, int[] shape, int[] strides, long offset) {
        return create(values, shape, strides, offset, order);
    }

    @Override
    public INDArray create(double[] values, long[] shape, long offset, Character ordering) {
        return create(values, shape, Strides.dense(shape, ordering), offset, ordering.charValue());
    }

    @Override
    public INDArray create(double[] values, long[] shape, char ordering) {
        return create(values, shape, Strides.dense(shape, ordering), 0L, ordering);
    }

    @Override
    public INDArray create(double[] values, int[] shape, char ordering) {
        return create(values, longs(shape), ordering);
    }

    @Override
    public INDArray create(double[][] rows) {
        return create(rows, order);
    }

    @Override
    public INDArray create(double[][] rows, char ordering) {
        ArrayUtil.assertNotRagged(rows);
        long[] shape = {rows.length, rows.length == 0 ? 0 : rows[0].length};
        return create(ordering == 'f' ? ArrayUtil.flattenF(rows) : ArrayUtil.flatten(rows), shape, ordering);
    }

    @Override
    public INDArray create(float[] values, long[] shape, long[] strides, long offset, char ordering) {
        return create(Nd4j.createBuffer(values), shape, strides, offset, ordering);
    }

    @Override
    public INDArray create(float[] values, long[] shape, long[] strides, long offset) {
        return create(values, shape, strides, offset, order);
    }

    @Override
    public INDArray create(float[] values, int[] shape, int[] strides, long offset, char ordering) {
        return create(values, longs(shape), longs(strides), offset, ordering);
    }

    @Override
    public INDArray create(float[] values, int[] shape, int[] strides, long offset) {
        return create(values, shape, strides, offset, order);
    }

    @Override
    public INDArray create(float[] values, long[] shape, long offset, Character ordering) {
        return create(values, shape, Strides.dense(shape, ordering), offset, ordering.charValue());
    }

    @Override
    public INDArray create(float[] values, long[] shape, char ordering) {
        return create(values, shape, Strides.dense(shape, ordering), 0L, ordering);
    }

    @Override
    public INDArray create(float[] values, int[] shape, char ordering) {
        return create(values, longs(shape), ordering);
    }

    @Override
    public INDArray create(float[][] rows) {
        return create(rows, order);
    }

    @Override
    public INDArray create(float[][] rows, char ordering) {
        ArrayUtil.assertNotRagged(rows);
        long[] shape = {rows.length, rows.length == 0 ? 0 : rows[0].length};
        return create(ordering == 'f' ? ArrayUtil.flattenF(rows) : ArrayUtil.flatten(rows), shape, ordering);
    }

    @Override
    public INDArray create(double[] values, int[] shape, long offset) {
        return create(values, longs(shape), offset, Character.valueOf(order));
    }

    @Override
    public INDArray create(float[] values, int[] shape, long offset, Character ordering) {
        return create(values, longs(shape), offset, ordering);
    }

    @Override
    public INDArray create(float[] values, long rows, long columns, int[] strides, long offset, char ordering) {
        return create(values, new long[] {rows, columns}, longs(strides), offset, ordering);
    }

    @Override
    public INDArray create(float[] values, long[] shape, long[] strides, char ordering, long offset) {
        return create(values, shape, strides, offset, ordering);
    }

    @Override
    public INDArray create(float[] values, long[] shape, long[] strides, char ordering, DataType type) {
        return create(values, shape, strides, ordering, type, RustBuffer.currentWorkspace());
    }

    @Override
    public INDArray create(DataBuffer buffer) {
        return create(buffer, new long[] {1, buffer.length()});
    }

    @Override
    public INDArray create(DataBuffer buffer, long[] shape) {
        return create(buffer, shape, Strides.dense(shape, order), 0);
    }

    @Override
    public INDArray create(DataBuffer buffer, int[] shape) {
        return create(buffer, longs(shape));
    }

    @Override
    public INDArray create(int[] shape, DataBuffer buffer) {
        return create(buffer, shape);
    }

    @Override
    public INDArray create(DataBuffer buffer, int[] shape, long offset) {
        return create(buffer, longs(shape), Strides.dense(longs(shape), order), offset);
    }

    @Override
    public INDArray create(DataBuffer buffer, int[] shape, int[] strides, long offset) {
        return create(buffer, shape, strides, offset, order);
    }

    @Override
    public INDArray create(DataBuffer buffer, int[] shape, int[] strides, long offset, char ordering) {
        return create(buffer, longs(shape), longs(strides), offset, ordering);
    }

    @Override
    public INDArray create(DataBuffer buffer, long rows, long columns, int[] strides, long offset) {
        return create(buffer, new long[] {rows, columns}, longs(strides), offset);
    }

    @Override
    public INDArray create(DataBuffer buffer, long[] shape, long[] strides, long offset) {
        return create(buffer, shape, strides, offset, order);
    }

    @Override
    public INDArray create(DataBuffer buffer, long[] shape, long[] strides, long offset, char ordering) {
        return create(buffer, shape, strides, offset, Strides.elementWise(shape, strides, ordering), ordering);
    }

    @Override
    public INDArray create(long rows, long columns, long[] strides, long offset) {
        return create(new long[] {rows, columns}, strides, offset);
    }

    @Override
    public INDArray create(long rows, long columns, int[] strides, long offset) {
        return create(rows, columns, longs(strides), offset);
    }

    @Override
    public INDArray create(long[] shape, long[] strides, long offset) {
        return create(shape, strides, offset, order);
    }

    @Override
    public INDArray create(int[] shape, int[] strides, long offset) {
        return create(shape, strides, offset, order);
    }

    @Override
    public INDArray create(int[] shape, int[] strides, long offset, char ordering) {
        if (areValuesAndShape(shape, strides)) {
            long[] trueShape = longs(strides);
            return create(
                    shape,
                    trueShape,
                    Strides.dense(trueShape, 'c'),
                    'c',
                    DataType.INT32,
                    RustBuffer.currentWorkspace());
        }
        return create(longs(shape), longs(strides), offset, ordering);
    }

    /** {@code Nd4j.create} of an int[][][] or an int[][][][] passes its values as a shape, and its shape as strides. */
    private static boolean areValuesAndShape(int[] values, int[] shape) {
        return (shape.length == 3 || shape.length == 4)
                && ArrayUtil.prodLong(shape) == values.length
                && Caller.isCreateFromInts(shape.length);
    }

    @Override
    public INDArray create(long[] shape) {
        return create(shape, order);
    }

    @Override
    public INDArray create(int[] shape) {
        return create(shape, order);
    }

    @Override
    public INDArray create(int[] shape, char ordering) {
        return create(longs(shape), ordering);
    }

    @Override
    public INDArray create(long[] shape, char ordering) {
        return create(dtype(), shape, ordering, RustBuffer.currentWorkspace());
    }

    @Override
    public INDArray create(List<INDArray> slices, int[] shape) {
        return create(slices, shape, order);
    }

    @Override
    public INDArray create(List<INDArray> slices, long[] shape) {
        return create(slices, shape, order);
    }

    @Override
    public INDArray create(List<INDArray> slices, int[] shape, char ordering) {
        return create(slices, longs(shape), ordering);
    }

    @Override
    public INDArray createUninitialized(int[] shape, char ordering) {
        return createUninitialized(longs(shape), ordering);
    }

    @Override
    public INDArray createUninitialized(long[] shape, char ordering) {
        return createUninitialized(dtype(), shape, ordering, RustBuffer.currentWorkspace());
    }

    @Override
    public INDArray createUninitializedDetached(DataType type, char ordering, long... shape) {
        return createUninitialized(type, shape, ordering, null);
    }

    /** The base class seeds the thread's generator anew from the given one, and so repeats itself. */
    @Override
    public INDArray rand(long[] shape, double min, double max, Random generator) {
        return new UniformDistribution(generator, min, max).sample(shape);
    }

    @Override
    public INDArray rand(int[] shape, double min, double max, Random generator) {
        return rand(longs(shape), min, max, generator);
    }

    @Override
    public INDArray rand(long rows, long columns, double min, double max, Random generator) {
        return rand(new long[] {rows, columns}, min, max, generator);
    }
}
