package io.nd4rs.sparse;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.memory.CollectionBudget;
import io.nd4rs.internal.memory.Reclaimer;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.function.LongBinaryOperator;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.IntervalIndex;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.indexing.NDArrayIndexAll;
import org.nd4j.linalg.indexing.NewAxis;
import org.nd4j.linalg.indexing.PointIndex;

/**
 * An array that stores only some of its elements, its entries, and is zero elsewhere; or a view of one. {@link Sparse}
 * makes them. Entries are kept in row-major order, and no two have the same coordinates.
 *
 * <p>The memory is native and outside any workspace. It is freed by {@link #close}, or else after collection. Any number
 * of threads may use an array: a call sees it as it was at one moment, even if another thread changes or closes it.
 */
public final class SparseArray implements AutoCloseable {
    /** The codes of what the op {@code sparse_part} copies. */
    private static final int VALUES = 0;

    private static final int COORDINATES = 1;
    private static final int VECTOR_COORDINATES = 2;
    private static final int COLUMNS = 3;
    private static final int ROW_POINTERS = 4;

    /** The kinds of index that {@link Native#sparseView} takes. */
    private static final int POINT = 0;

    private static final int INTERVAL = 1;
    private static final int NEW_AXIS = 2;

    private final long handle;
    private final DataType type;
    private final SparseFormat format;
    private final long[] shape;

    /** Takes over a handle. */
    SparseArray(long handle) {
        this.handle = handle;
        long[] description = Native.sparseDescribe(handle);
        type = DataType.fromInt((int) description[0]);
        format = description[1] == 0 ? SparseFormat.COO : SparseFormat.CSR;
        shape = Arrays.copyOfRange(description, 2, description.length);
        Reclaimer.watch(this, handle, Native::sparseRelease);
    }

    /** Takes over the handle that {@code maker} returns. */
    static SparseArray make(LongSupplier maker) {
        CollectionBudget.beforeAllocation();
        return new SparseArray(maker.getAsLong());
    }

    /** Runs an op whose output is a new array's handle. */
    static SparseArray make(OpCall call) {
        return make(() -> call.intoNew()[0].getLong(0));
    }

    static OpCall op(String name, INDArray... inputs) {
        return OpCall.of(OpTable.named(name), inputs);
    }

    /** Lends the handle, which is valid only while this object is reachable. */
    <T> T ask(LongFunction<T> question) {
        T answer = question.apply(handle);
        Reference.reachabilityFence(this);
        return answer;
    }

    void tell(LongConsumer action) {
        action.accept(handle);
        Reference.reachabilityFence(this);
    }

    /** Runs an op on this array into a new dense one. The arguments follow the handle. */
    INDArray compute(OpCall call, long... arguments) {
        long[] ints = new long[1 + arguments.length];
        System.arraycopy(arguments, 0, ints, 1, arguments.length);
        return ask(self -> {
            ints[0] = self;
            return call.ints(ints).intoNew()[0];
        });
    }

    private SparseArray derive(LongUnaryOperator maker) {
        return ask(self -> make(() -> maker.applyAsLong(self)));
    }

    private SparseArray derive(SparseArray other, LongBinaryOperator maker) {
        return other.ask(right -> derive(left -> maker.applyAsLong(left, right)));
    }

    /** Returns a copy of the shape. */
    public long[] shape() {
        return shape.clone();
    }

    /** Returns the number of axes. */
    public int rank() {
        return shape.length;
    }

    /** Returns the length of an axis. A negative axis counts from the last. */
    public long size(int axis) {
        if (axis < -shape.length || axis >= shape.length) {
            throw new ND4JIllegalStateException(this + " has no axis " + axis);
        }
        return shape[Math.floorMod(axis, shape.length)];
    }

    /** Returns the number of rows of a matrix. */
    public long rows() {
        return matrix().shape[0];
    }

    /** Returns the number of columns of a matrix. */
    public long columns() {
        return matrix().shape[1];
    }

    private SparseArray matrix() {
        if (shape.length != 2) {
            throw new ND4JIllegalStateException(this + " is not a matrix");
        }
        return this;
    }

    /** Returns HALF, FLOAT or DOUBLE. */
    public DataType dataType() {
        return type;
    }

    /** Returns the format. A view is CSR only if it has just the two axes of a CSR matrix. */
    public SparseFormat getFormat() {
        return format;
    }

    /** Returns the number of entries. As in SciPy, those that were built or computed as zero count. */
    public long nnz() {
        return ask(Native::sparseCount);
    }

    /** Returns how many entries the buffers, which views share, have room for. It doubles when they are full. */
    public long capacity() {
        return ask(Native::sparseCapacity);
    }

    /** Returns an element. There is an index for each axis, and a negative one counts from the end. */
    public double getDouble(long... index) {
        return ask(self -> Native.sparseGet(self, index));
    }

    /** Returns an element as a float, as {@link #getDouble} finds it. */
    public float getFloat(long... index) {
        return (float) getDouble(index);
    }

    /** Sets an element, and returns this array. A value that is zero in the array's type removes the entry. */
    public SparseArray putScalar(long[] index, double value) {
        tell(self -> Native.sparsePut(self, index, value));
        return this;
    }

    /** Sets an element of a matrix, as {@link #putScalar(long[], double)} does. */
    public SparseArray putScalar(long row, long column, double value) {
        return putScalar(new long[] {row, column}, value);
    }

    /**
     * Returns a view, through which this array can be read and changed. The indices are {@code NDArrayIndex}'s {@code
     * point}, {@code interval}, {@code all} and {@code newAxis}. Axes without an index are kept whole.
     */
    public SparseArray get(INDArrayIndex... indices) {
        long[] words = Arrays.stream(indices).flatMapToLong(SparseArray::words).toArray();
        return derive(self -> Native.sparseView(self, words));
    }

    /** Returns a view of one row of a matrix, as a vector of rank 1. */
    public SparseArray getRow(long row) {
        return matrix().get(NDArrayIndex.point(row));
    }

    /** Returns a view of one column of a matrix, as a vector of rank 1. */
    public SparseArray getColumn(long column) {
        return matrix().get(NDArrayIndex.all(), NDArrayIndex.point(column));
    }

    private static LongStream words(INDArrayIndex index) {
        if (index instanceof PointIndex) {
            return LongStream.of(POINT, index.offset(), 0, 0);
        }
        if (index instanceof NewAxis) {
            return LongStream.of(NEW_AXIS, 0, 0, 0);
        }
        if (index instanceof NDArrayIndexAll) {
            return LongStream.of(INTERVAL, 0, -1, 1);
        }
        if (index instanceof IntervalIndex) {
            boolean takesEnd = ((IntervalIndex) index).isInclusive() && index.end() >= 0;
            long end = takesEnd && index.end() < Long.MAX_VALUE ? index.end() + 1 : index.end();
            return LongStream.of(INTERVAL, index.offset(), end, index.stride());
        }
        throw new UnsupportedOperationException(
                "A sparse view is by point, interval, all or new axis, and not by " + index);
    }

    /**
     * Returns a new INT buffer that says where this array lies in the underlying one. ND4J's {@code Shape.flags}, {@code
     * sparseOffsets}, {@code hiddenDimension} and {@code underlyingRank} read it. It has no place for an interval's step.
     *
     * @throws ND4JIllegalStateException if an offset is beyond an {@code int}
     */
    public DataBuffer sparseInfoDataBuffer() {
        long[] words = ask(Native::sparseInformation);
        if (Arrays.stream(words).anyMatch(word -> word > Integer.MAX_VALUE)) {
            throw new ND4JIllegalStateException("Sparse information holds ints, and this view's offset is beyond them");
        }
        return Nd4j.createBuffer(Arrays.stream(words).mapToInt(Math::toIntExact).toArray());
    }

    /** Returns a copy of the entries' values, as a vector. */
    public INDArray getValues() {
        return part(VALUES);
    }

    /** Returns a copy of the entries' coordinates, as a LONG matrix with a row for each. */
    public INDArray getIndices() {
        return part(COORDINATES);
    }

    /** Returns a LONG vector of where a vector's entries lie along it. A vector has at most one side other than 1. */
    public INDArray getVectorCoordinates() {
        return part(VECTOR_COORDINATES);
    }

    /** Returns a LONG vector of the columns of a CSR matrix's entries. */
    public INDArray getColumnIndices() {
        return part(COLUMNS);
    }

    /** Returns a LONG vector of where each row of a CSR matrix starts among the entries, and where the last ends. */
    public INDArray getRowPointers() {
        return part(ROW_POINTERS);
    }

    /** Returns a LONG vector of where each row of a CSR matrix starts among the entries. */
    public INDArray getPointerB() {
        return getRowPointers().get(NDArrayIndex.interval(0, rows())).dup();
    }

    /** Returns a LONG vector of where each row of a CSR matrix ends among the entries. */
    public INDArray getPointerE() {
        return getRowPointers().get(NDArrayIndex.interval(1, rows() + 1)).dup();
    }

    private INDArray part(int part) {
        return compute(op("sparse_part"), part);
    }

    /** Returns a dense copy. */
    public INDArray toDense() {
        return compute(op("sparse_expand"));
    }

    /** Returns a copy in COO. */
    public SparseArray toCoo() {
        return copy(type, SparseFormat.COO);
    }

    /** Returns a copy of a matrix in CSR. */
    public SparseArray toCsr() {
        return copy(type, SparseFormat.CSR);
    }

    /** Returns a copy. */
    public SparseArray dup() {
        return copy(type, format);
    }

    /** Returns a copy in HALF, FLOAT or DOUBLE. */
    public SparseArray castTo(DataType newType) {
        return copy(newType, format);
    }

    private SparseArray copy(DataType newType, SparseFormat newFormat) {
        return derive(self -> Native.sparseConvert(self, newType.toInt(), newFormat == SparseFormat.CSR));
    }

    /** Returns a copy with the axes reversed. {@link SparseBlas#gemm} multiplies by a transpose without making it. */
    public SparseArray transpose() {
        return derive(Native::sparseTranspose);
    }

    /** Returns the sum with an array of the same shape and type. It has this array's format, and no entry that is zero. */
    public SparseArray add(SparseArray other) {
        return derive(other, Native::sparsePlus);
    }

    /** Returns the elementwise product, as {@link #add} returns the sum. */
    public SparseArray mul(SparseArray other) {
        return derive(other, Native::sparseTimes);
    }

    /** Returns the elementwise product with a dense array that broadcasts to this shape. It has this array's entries. */
    public SparseArray mul(INDArray dense) {
        return ask(self -> make(op("sparse_times_dense", dense).ints(self)));
    }

    /** Returns the dense sums along these axes, which the result lacks. With no axis, it is the sum of everything. */
    public INDArray sum(int... axes) {
        return compute(op("sparse_sum"), Arrays.stream(axes).asLongStream().toArray());
    }

    /**
     * Returns the dense product of this matrix and a dense one of its type. An operand of rank 1 is a row on the left
     * and a column on the right, and the result lacks that axis.
     */
    public INDArray mmul(INDArray dense) {
        return compute(op("sparse_gemm", dense));
    }

    /**
     * Frees the entries, as soon as no running call reads them. After that, using this array or a view of it gets an
     * exception. Closing a view ends only that view. Closing again does nothing.
     */
    @Override
    public void close() {
        tell(Native::sparseClose);
    }

    /** Returns the format, type and shape, such as {@code CSR FLOAT[3, 4]}. */
    @Override
    public String toString() {
        return format + " " + type + Arrays.toString(shape);
    }
}
