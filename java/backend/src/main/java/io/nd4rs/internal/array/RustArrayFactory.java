package io.nd4rs.internal.array;

import io.nd4rs.internal.blas.RustBlas;
import io.nd4rs.internal.blas.RustLapack;
import io.nd4rs.internal.blas.RustLevel1;
import io.nd4rs.internal.blas.RustLevel2;
import io.nd4rs.internal.blas.RustLevel3;
import io.nd4rs.internal.buffer.RegionBuffer;
import io.nd4rs.internal.buffer.RustBuffer;
import io.nd4rs.internal.buffer.Utf8Buffer;
import io.nd4rs.internal.codec.Conversions;
import io.nd4rs.internal.codec.Descriptor;
import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.exec.Profiling;
import io.nd4rs.internal.files.FileInput;
import io.nd4rs.internal.files.FileOutput;
import io.nd4rs.internal.files.JsonTypes;
import io.nd4rs.internal.shape.InternedShape;
import io.nd4rs.internal.shape.ShapeCache;
import io.nd4rs.internal.shape.Strides;
import java.io.File;
import java.io.FileNotFoundException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.DataTypeEx;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.custom.Flatten;
import org.nd4j.linalg.api.ops.impl.shape.Concat;
import org.nd4j.linalg.compression.CompressedDataBuffer;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** Makes arrays for ND4J, and hands the factory's other work, such as sorting, to the class for that job. */
public final class RustArrayFactory extends CreationOverloads {
    private static final long[] NO_AXES = {};

    public RustArrayFactory(DataType type, char order) {
        super(type, order);
        JsonTypes.addMissing();
    }

    /** An offset above 0 counts from the buffer's root; 0 means the buffer as it is. */
    private static INDArray wrap(DataBuffer buffer, long offset, InternedShape shape) {
        if (offset < 0) {
            throw new IllegalArgumentException("An offset cannot be negative, but is " + offset);
        }
        boolean isShifted = offset > 0 && shape.length() > 0;
        return RustNDArray.over(isShifted ? RegionBuffer.own(buffer).view(offset, shape.span()) : buffer, shape);
    }

    /** A saved {@code Nd4j.empty()} comes back as no axes and no elements. */
    private static boolean isSavedEmpty(DataBuffer buffer, long[] shape) {
        return shape.length == 0 && buffer instanceof RegionBuffer && Buffers.elementCount(buffer) == 0;
    }

    /** The type of a buffer's elements, also while they are compressed. */
    private static DataType typeOf(DataBuffer buffer, DataType otherwise) {
        if (buffer instanceof CompressedDataBuffer) {
            return Descriptor.restore((CompressedDataBuffer) buffer, otherwise);
        }
        return buffer == null ? otherwise : buffer.dataType();
    }

    @Override
    public INDArray create(
            DataBuffer buffer, long[] shape, long[] strides, long offset, long elementWiseStride, char ordering) {
        if (isSavedEmpty(buffer, shape)) {
            return empty(buffer.dataType());
        }
        long extras = ShapeCache.extras(typeOf(buffer, dtype()), false);
        return wrap(buffer, offset, ShapeCache.of(shape, strides, elementWiseStride, ordering, extras));
    }

    /** The buffer's own type wins over {@code type}, which would misread its bytes. */
    @Override
    public INDArray create(DataBuffer buffer, long[] shape, long[] strides, long offset, char ordering, DataType type) {
        if (isSavedEmpty(buffer, shape)) {
            return empty(buffer.dataType());
        }
        return wrap(buffer, offset, ShapeCache.strided(typeOf(buffer, type), shape, strides, ordering));
    }

    @Override
    public INDArray create(DataType type, long[] shape, char ordering, MemoryWorkspace workspace) {
        return RustNDArray.allocate(ShapeCache.dense(type, shape, ordering), true, workspace);
    }

    @Override
    public INDArray create(DataType type, long[] shape, long[] strides, char ordering, MemoryWorkspace workspace) {
        return RustNDArray.allocate(ShapeCache.strided(type, shape, strides, ordering), true, workspace);
    }

    @Override
    public INDArray create(long[] shape, long[] strides, long offset, char ordering) {
        InternedShape interned = ShapeCache.strided(dtype(), shape, strides, ordering);
        return wrap(Nd4j.createBuffer(Math.max(offset, 0) + interned.span()), offset, interned);
    }

    /** Returns a view into a larger array, which has {@code paddings} more elements along each axis. */
    @Override
    public INDArray create(
            DataType type, long[] shape, long[] paddings, long[] leading, char ordering, MemoryWorkspace workspace) {
        boolean hasLeading = leading != null && leading.length > 0;
        if (paddings == null || paddings.length != shape.length || (hasLeading && leading.length != shape.length)) {
            throw new IllegalArgumentException("Each axis needs one padding, and one offset or none");
        }
        long[] padded = shape.clone();
        for (int axis = 0; axis < shape.length; axis++) {
            padded[axis] += paddings[axis];
        }
        long[] strides = Strides.dense(padded, ordering);
        long offset = 0;
        for (int axis = 0; hasLeading && axis < shape.length; axis++) {
            if (leading[axis] < 0 || leading[axis] > paddings[axis]) {
                throw new IllegalArgumentException(
                        "An offset of " + leading[axis] + " does not fit a padding of " + paddings[axis]);
            }
            offset += leading[axis] * strides[axis];
        }
        return create(create(type, padded, ordering, workspace).data(), shape, strides, offset, ordering);
    }

    @Override
    public INDArray create(List<INDArray> slices, long[] shape, char ordering) {
        if (slices.isEmpty()) {
            throw new IllegalArgumentException("There are no arrays to fill shape " + Arrays.toString(shape));
        }
        INDArray result = create(slices.get(0).dataType(), shape, ordering, RustBuffer.currentWorkspace());
        boolean areScalars = slices.get(0).isScalar();
        if (slices.size() < (areScalars ? result.length() : result.slices())) {
            throw new IllegalStateException(
                    slices.size() + " arrays are too few to fill " + result.shapeInfoToString());
        }
        INDArray target = areScalars ? result.reshape(ordering, new long[] {result.length()}) : result;
        for (int i = 0; i < target.slices(); i++) {
            INDArray slice = target.slice(i);
            if (slice.length() != slices.get(i).length() && !slices.get(i).isScalar()) {
                throw new IllegalStateException("An array of shape "
                        + Arrays.toString(slices.get(i).shape()) + " is no slice of shape " + Arrays.toString(shape));
            }
            slice.assign(slices.get(i));
        }
        return result;
    }

    @Override
    public INDArray create(Collection<String> strings, long[] shape, char ordering) {
        InternedShape interned = ShapeCache.dense(DataType.UTF8, shape, ordering);
        if (strings.size() != interned.length()) {
            throw new IllegalArgumentException(strings.size() + " strings do not fill shape " + Arrays.toString(shape));
        }
        return RustNDArray.over(Utf8Buffer.of(strings), interned);
    }

    @Override
    public INDArray createUninitialized(DataType type, long[] shape, char ordering, MemoryWorkspace workspace) {
        return RustNDArray.allocate(ShapeCache.dense(type, shape, ordering), false, workspace);
    }

    @Override
    public INDArray empty(DataType type) {
        return RustNDArray.over(null, ShapeCache.of(NO_AXES, NO_AXES, 1, 'c', ShapeCache.extras(type, true)));
    }

    @Override
    public INDArray eye(long size) {
        // The op takes an order as the negative of its letter.
        return OpCall.of(OpTable.named("eye"))
                .ints(-Nd4j.order(), size)
                .types(Nd4j.dataType())
                .intoNew()[0];
    }

    @Override
    public INDArray concat(int dimension, INDArray... arrays) {
        if (arrays == null || arrays.length == 0) {
            throw new ND4JIllegalStateException("There are no arrays to concatenate");
        }
        if (arrays.length == 1) {
            return arrays[0];
        }
        return Profiling.wantsOps()
                ? Nd4j.exec(new Concat(dimension, arrays))[0]
                : OpCall.of(OpTable.named("concat"), arrays).ints(dimension).intoNew()[0];
    }

    @Override
    public INDArray specialConcat(int dimension, INDArray... arrays) {
        return concat(dimension, arrays);
    }

    @Override
    public INDArray toFlattened(char ordering, Collection<INDArray> arrays) {
        return Nd4j.exec(new Flatten(ordering, arrays.toArray(new INDArray[0])))[0];
    }

    @Override
    public INDArray[] tear(INDArray array, int... dimensions) {
        return OpCall.of(OpTable.named("tear"), array).axes(dimensions).intoNew();
    }

    @Override
    public INDArray pullRows(INDArray source, INDArray target, int dimension, int[] indices) {
        return Gathering.pullRows(source, target, dimension, ArrayUtil.toLongArray(indices), Nd4j.order());
    }

    @Override
    public INDArray pullRows(INDArray source, int dimension, long[] indices) {
        return Gathering.pullRows(source, null, dimension, indices, Nd4j.order());
    }

    @Override
    public INDArray pullRows(INDArray source, int dimension, int[] indices, char ordering) {
        return Gathering.pullRows(source, null, dimension, ArrayUtil.toLongArray(indices), ordering);
    }

    @Override
    public INDArray accumulate(INDArray target, INDArray... arrays) {
        return Merging.accumulate(target, arrays);
    }

    @Override
    public INDArray average(Collection<INDArray> arrays) {
        return average(arrays.toArray(new INDArray[0]));
    }

    @Override
    public INDArray average(INDArray target, Collection<INDArray> arrays) {
        return average(target, arrays.toArray(new INDArray[0]));
    }

    @Override
    public INDArray average(INDArray[] arrays) {
        return Merging.average(arrays);
    }

    @Override
    public INDArray average(INDArray target, INDArray[] arrays) {
        return Merging.average(target, arrays);
    }

    @Override
    public void shuffle(Collection<INDArray> arrays, Random random, int... dimensions) {
        shuffle(new ArrayList<>(arrays), random, List.of(dimensions));
    }

    @Override
    public void shuffle(INDArray array, Random random, int... dimensions) {
        shuffle(List.of(array), random, List.of(dimensions));
    }

    @Override
    public void shuffle(List<INDArray> arrays, Random random, List<int[]> dimensions) {
        Shuffling.shuffle(arrays, random, dimensions);
    }

    @Override
    public INDArray sort(INDArray array, boolean descending) {
        return sort(array, descending, new int[0]);
    }

    @Override
    public INDArray sort(INDArray array, boolean descending, int... dimensions) {
        return Reordering.sort(array, descending, dimensions);
    }

    /** No array of nd4j-api is in coordinate form. */
    @Override
    public INDArray sortCooIndices(INDArray array) {
        throw new UnsupportedOperationException("A dense array has no coordinates to sort");
    }

    /** The base class rounds every element to a float. */
    @Override
    public INDArray reverse(INDArray array) {
        return Reordering.reversed(array, 0);
    }

    /** Reverses a vector, or each slice of anything else. */
    @Override
    public INDArray rot(INDArray array) {
        return Reordering.reversed(array, array.isVector() ? 0 : 1);
    }

    /** As in ND4J, reverses the order of the rows, so that the transpose is the matrix turned clockwise. */
    @Override
    public void rot90(INDArray matrix) {
        Reordering.reverseRows(matrix);
    }

    @Override
    public Pointer convertToNumpy(INDArray array) {
        return FileOutput.npy(array);
    }

    @Override
    public INDArray createFromNpyFile(File file) {
        return FileInput.npy(file);
    }

    @Override
    public INDArray createFromNpyHeaderPointer(Pointer pointer) {
        return FileInput.npy(pointer);
    }

    @Override
    public INDArray createFromNpyPointer(Pointer pointer) {
        return FileInput.npy(pointer);
    }

    @Override
    public Map<String, INDArray> createFromNpzFile(File file) throws FileNotFoundException {
        if (!file.isFile()) {
            throw new FileNotFoundException(file + " is not a file");
        }
        return FileInput.npz(file);
    }

    @Override
    public INDArray convertDataEx(DataTypeEx from, INDArray source, DataTypeEx to) {
        return Conversions.convert(from, source, to);
    }

    @Override
    public DataBuffer convertDataEx(DataTypeEx from, DataBuffer source, DataTypeEx to) {
        return Conversions.convert(from, source, to);
    }

    @Override
    public void convertDataEx(DataTypeEx from, DataBuffer source, DataTypeEx to, DataBuffer target) {
        Conversions.convert(from, source, to, target);
    }

    @Override
    public void convertDataEx(DataTypeEx from, Pointer source, DataTypeEx to, DataBuffer target) {
        Conversions.convert(from, source, to, target);
    }

    @Override
    public void convertDataEx(DataTypeEx from, Pointer source, DataTypeEx to, Pointer target, long length) {
        Conversions.convert(from, source, to, target, length);
    }

    @Override
    public void createBlas() {
        blas = new RustBlas();
    }

    @Override
    public void createLevel1() {
        level1 = new RustLevel1();
    }

    @Override
    public void createLevel2() {
        level2 = new RustLevel2();
    }

    @Override
    public void createLevel3() {
        level3 = new RustLevel3();
    }

    @Override
    public void createLapack() {
        lapack = new RustLapack();
    }
}
