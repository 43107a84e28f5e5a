package io.nd4rs.internal.array;

import com.google.flatbuffers.FlatBufferBuilder;
import io.nd4rs.internal.buffer.RegionBuffer;
import io.nd4rs.internal.buffer.RustBuffer;
import io.nd4rs.internal.exec.CastPlaceholders;
import io.nd4rs.internal.exec.Masks;
import io.nd4rs.internal.exec.NativeArray;
import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.Profiling;
import io.nd4rs.internal.exec.RandomizedRelu;
import io.nd4rs.internal.files.FlatArrays;
import io.nd4rs.internal.shape.InternedShape;
import io.nd4rs.internal.shape.ShapeCache;
import java.nio.LongBuffer;
import java.util.Arrays;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.graph.FlatArray;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.BaseNDArrayProxy;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.reduce.floating.AMean;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.conditions.Condition;

/**
 * The one array class, since Kryo's registrators know only one: a buffer, and an interned shape that fits it.
 *
 * <p>It holds that state and nothing else. Each override hands its work to the class for that job, which also says why
 * the base class's way will not do. Where that way is right for some arguments, the override chooses between the two.
 */
// BaseNDArray is a raw Iterable, and implements four of INDArray's varargs methods with plain arrays.
@SuppressWarnings({"rawtypes", "overrides"})
public final class RustNDArray extends NativeArray {
    private static final long serialVersionUID = 1;

    private transient InternedShape interned;

    private RustNDArray(DataBuffer buffer, InternedShape shape) {
        data = shape.length() > 0 ? buffer : Buffers.forEmpty(buffer, shape);
        interned = shape;
        jvmShapeInfo = shape.information();
    }

    /** Wraps a buffer, which may be null if the shape is empty. */
    public static RustNDArray over(DataBuffer buffer, InternedShape shape) {
        return new RustNDArray(Buffers.fitted(buffer, shape), shape);
    }

    /** Allocates in {@code workspace}, or outside any if that is null. */
    public static RustNDArray allocate(InternedShape shape, boolean zeroed, MemoryWorkspace workspace) {
        return new RustNDArray(RegionBuffer.allocateAny(shape.type(), shape.span(), zeroed, workspace), shape);
    }

    /** Allocates in the current workspace. */
    public static RustNDArray uninitialized(InternedShape shape) {
        return allocate(shape, false, RustBuffer.currentWorkspace());
    }

    // What the job classes see of an array.

    @Override
    public InternedShape internedShape() {
        return interned;
    }

    /** Unlike {@link #dataType}, this is the elements' type also while they are compressed. */
    DataType elementType() {
        return interned.type();
    }

    /** Unlike {@link #isZ}, which is true of any compressed array, this goes by the elements' type. */
    boolean hasIntegers() {
        return interned.type().isIntType() && !isEmpty();
    }

    /** Returns the shape itself, which must be neither changed nor passed on. */
    long[] sharedShape() {
        return jvmShapeInfo.getShape();
    }

    /** Returns the strides themselves, which must be neither changed nor passed on. */
    long[] sharedStrides() {
        return jvmShapeInfo.getStride();
    }

    /** Decompresses this array in place if need be, and returns its buffer. */
    DataBuffer decompressedData() {
        if (compressed) {
            Nd4j.getCompressor().decompressi(this);
        }
        return data;
    }

    /** Opens the base class's check to this package. */
    @Override
    protected void validateNumericalArray(String opName, boolean allowEmpty) {
        super.validateNumericalArray(opName, allowEmpty);
    }

    String describe() {
        return interned.type() + Arrays.toString(shape());
    }

    // The shape. Every method of the base class that changes it is overridden, because its own setter is private.

    void setInternedShape(InternedShape shape) {
        data = Buffers.fitted(data, shape);
        interned = shape;
        jvmShapeInfo = shape.information();
    }

    private InternedShape withLayout(long[] shape, long[] strides, long elementWiseStride, char order, DataType type) {
        return ShapeCache.of(shape, strides, elementWiseStride, order, ShapeCache.extras(type, isEmpty()));
    }

    @Override
    @SuppressWarnings("deprecation")
    public void setOrder(char order) {
        setInternedShape(withLayout(sharedShape(), sharedStrides(), elementWiseStride(), order, elementType()));
    }

    @Override
    public void setShapeAndStride(int[] shape, int[] strides) {
        setInternedShape(
                withLayout(ArrayUtil.toLongArray(shape), ArrayUtil.toLongArray(strides), 0, ordering(), elementType()));
    }

    /** The array takes the buffer's type, unless the buffer is compressed. */
    @Override
    public void setData(DataBuffer buffer) {
        InternedShape shape = interned;
        if (buffer instanceof RegionBuffer && buffer.dataType() != shape.type()) {
            shape = withLayout(sharedShape(), sharedStrides(), elementWiseStride(), ordering(), buffer.dataType());
        }
        data = Buffers.fitted(buffer, shape);
        setInternedShape(shape);
    }

    /** Returns a copy, since callers change it, ND4J's own among them. */
    @Override
    public long[] shape() {
        return copyOf(sharedShape());
    }

    @Override
    public long[] stride() {
        return copyOf(sharedStrides());
    }

    /** The JIT can leave out a copy whose length it knows, and vectors and matrices ask most often. */
    private static long[] copyOf(long[] values) {
        switch (values.length) {
            case 1:
                return new long[] {values[0]};
            case 2:
                return new long[] {values[0], values[1]};
            default:
                return values.clone();
        }
    }

    @Override
    public DataBuffer shapeInfoDataBuffer() {
        return interned.buffer();
    }

    @Override
    public LongBuffer shapeInfo() {
        return interned.buffer().asNioLong();
    }

    @Override
    public long[] shapeInfoJava() {
        return interned.words();
    }

    @Override
    public LongShapeDescriptor shapeDescriptor() {
        return LongShapeDescriptor.fromShape(shape(), stride(), elementWiseStride(), ordering(), dataType(), isEmpty());
    }

    @Override
    @SuppressWarnings("deprecation")
    public int elementWiseStride() {
        return (int) jvmShapeInfo.getEws();
    }

    /** An array without elements may have no buffer. */
    @Override
    public long offset() {
        return data == null ? 0 : data.offset();
    }

    @Override
    public boolean isEmpty() {
        return interned.length() == 0;
    }

    /** As in the base class, which would copy the shape to find out. */
    @Override
    public boolean isScalar() {
        return interned.length() == 1 && rank() <= 2;
    }

    @Override
    public boolean equalShapes(INDArray other) {
        RandomizedRelu.noteCompared(this);
        return super.equalShapes(other);
    }

    // Copies and memory.

    @Override
    public INDArray dup(char order) {
        if (Strings.hasStrings(this)) {
            return Strings.copy(this, order);
        }
        boolean isPlain = !compressed && !isEmpty() && (order == 'c' || order == 'f');
        return isPlain ? Copies.copy(this, order, RustBuffer.currentWorkspace()) : super.dup(order);
    }

    @Override
    public INDArray unsafeDuplication() {
        return dup(ordering());
    }

    @Override
    public INDArray unsafeDuplication(boolean blocking) {
        return unsafeDuplication();
    }

    /** The base class takes Nd4j.empty(), which has no axes, for a scalar. */
    @Override
    public INDArray like() {
        return isEmpty() && rank() == 0 ? Nd4j.empty(dataType()) : super.like();
    }

    @Override
    public INDArray ulike() {
        return isEmpty() ? like() : uninitialized(interned.dense(ordering()));
    }

    @Override
    public INDArray assign(INDArray source) {
        if (source.dataType() != dataType()) {
            CastPlaceholders.noteCast(source.data());
            CastPlaceholders.noteCast(data);
        }
        return Profiling.wantsOps() ? super.assign(source) : Copies.assign(this, source);
    }

    @Override
    public INDArray assign(Number value) {
        return isB() || Profiling.wantsOps() ? super.assign(value) : Copies.fill(this, value);
    }

    @Override
    public INDArray broadcast(INDArray result) {
        if (Broadcasting.repeatsInteger(this, result)) {
            return Broadcasting.repeatInteger(this, result.shape());
        }
        return Broadcasting.expandsTo(this, result) ? result.assign(this) : super.broadcast(result);
    }

    /** The base class copies into a buffer of the default type, whatever the array's. */
    @Override
    public INDArray leverage() {
        MemoryWorkspace target = Copies.leverageTarget(this);
        return target == null ? super.leverage() : Copies.copy(this, ordering(), target);
    }

    /** Strings never lie in a workspace, and an empty array has nothing to move. */
    @Override
    public INDArray migrate(boolean detachIfNoWorkspace) {
        return isS() || isEmpty() ? this : super.migrate(detachIfNoWorkspace);
    }

    @Override
    public boolean closeable() {
        return super.closeable() && !CastPlaceholders.isCacheClosing(data);
    }

    // Single elements.

    @Override
    public double getDouble(long index) {
        return ElementAccess.getDouble(this, index);
    }

    @Override
    public double getDouble(long row, long column) {
        return ElementAccess.getDouble(this, row, column);
    }

    @Override
    public double getDouble(long... indices) {
        return ElementAccess.getDouble(this, indices);
    }

    @Override
    public double getDouble(int... indices) {
        return ElementAccess.getDouble(this, indices);
    }

    @Override
    public long getLong(long index) {
        return ElementAccess.getLong(this, index);
    }

    @Override
    public long getLong(long... indices) {
        return ElementAccess.getLong(this, indices);
    }

    /** The base class leaves out the unsigned types and BFLOAT16. */
    @Override
    public Number getNumber(long... indices) {
        return elementType().isFPType() ? (Number) getDouble(indices) : (Number) getLong(indices);
    }

    @Override
    public Object element() {
        return isScalar() && hasIntegers() ? Scalars.toNumber(this) : super.element();
    }

    @Override
    public INDArray putScalar(long index, double value) {
        return ElementAccess.putScalar(this, index, value);
    }

    @Override
    public INDArray putScalar(long row, long column, double value) {
        return ElementAccess.putScalar(this, row, column, value);
    }

    @Override
    public INDArray putScalar(long first, long second, long third, double value) {
        return ElementAccess.putScalar(this, new long[] {first, second, third}, value);
    }

    @Override
    public INDArray putScalar(long first, long second, long third, long fourth, double value) {
        return ElementAccess.putScalar(this, new long[] {first, second, third, fourth}, value);
    }

    @Override
    public INDArray putScalar(long[] indices, double value) {
        return ElementAccess.putScalar(this, indices, value);
    }

    @Override
    public INDArray putScalar(int[] indices, double value) {
        return ElementAccess.putScalar(this, ArrayUtil.toLongArray(indices), value);
    }

    @Override
    public INDArray put(int[] indices, INDArray element) {
        return ElementAccess.put(this, indices, element);
    }

    @Override
    public INDArray put(int index, INDArray element) {
        return element.isScalar() ? ElementAccess.put(this, index, element) : super.put(index, element);
    }

    @Override
    public INDArray put(int row, int column, Number value) {
        boolean isInteger = hasIntegers() && OpCall.isWhole(value) && rank() <= 2;
        return isInteger ? ElementAccess.putLong(this, row, column, value.longValue()) : super.put(row, column, value);
    }

    // Strings.

    @Override
    public String getString(long index) {
        return Strings.get(this, index);
    }

    // Views.

    @Override
    public boolean isView() {
        if (Strings.hasStrings(this)) {
            return Strings.isView(this);
        }
        // Before M2.1 the base class overlooks the views of INT arrays that start where their buffers do.
        return super.isView() || (!isEmpty() && dataType() == DataType.INT32 && length() < data().length());
    }

    @Override
    public INDArray transpose() {
        return rank() < 2 ? super.transpose() : Views.at(this, 0, interned.transposed());
    }

    @Override
    public INDArray permute(int... axes) {
        checkArrangeArray(axes);
        return Views.isIdentity(axes) ? this : Views.at(this, 0, interned.permuted(axes));
    }

    @Override
    public INDArray permutei(int... axes) {
        checkArrangeArray(axes);
        if (!Views.isIdentity(axes)) {
            setInternedShape(interned.permuted(axes));
        }
        return this;
    }

    @Override
    public INDArray ravel(char order) {
        return Views.ravel(this, order);
    }

    /** The base class writes the length into a caller's {-1}. */
    @Override
    public INDArray reshape(char order, boolean enforceView, long... shape) {
        boolean isFlat = shape != null && shape.length == 1 && (shape[0] == -1 || shape[0] == length());
        INDArray view = isFlat ? Views.flat(this, order) : null;
        return view != null ? view : super.reshape(order, enforceView, isFlat ? new long[] {length()} : shape);
    }

    @Override
    public INDArray getScalar(long... indices) {
        return Views.scalar(this, indices);
    }

    @Override
    public INDArray getScalar(int[] indices) {
        return Views.scalar(this, ArrayUtil.toLongArray(indices));
    }

    @Override
    public INDArray tensorAlongDimension(long index, int... dimensions) {
        return Views.hasSubArrays(this, dimensions)
                ? Views.subArray(this, index, dimensions)
                : super.tensorAlongDimension(index, dimensions);
    }

    @Override
    public INDArray slice(long slice) {
        return Slicing.slice(this, slice, 0);
    }

    @Override
    public INDArray slice(long slice, int dimension) {
        return Slicing.slice(this, slice, dimension);
    }

    @Override
    public INDArray get(INDArrayIndex... indices) {
        return Slicing.get(this, indices);
    }

    // Gathering and scattering.

    @Override
    public INDArray getRows(int[] rows) {
        return rank() == 2 ? Gathering.fromMatrix(this, 0, rows) : super.getRows(rows);
    }

    @Override
    public INDArray getColumns(int... columns) {
        return rank() == 2 ? Gathering.fromMatrix(this, 1, columns) : super.getColumns(columns);
    }

    @Override
    public INDArray get(INDArray indices) {
        return indices.rank() <= 2 && rank() > 0 ? Gathering.get(this, indices) : super.get(indices);
    }

    @Override
    public INDArray put(INDArray indices, INDArray values) {
        return indices.rank() <= 2 && rank() > 0 ? Scattering.put(this, indices, values) : super.put(indices, values);
    }

    @Override
    public INDArray put(INDArrayIndex[] indices, INDArray values) {
        if (!Scattering.hasList(indices)) {
            return get(indices).assign(values);
        }
        return Scattering.tryPutListed(this, indices, values) ? this : super.put(indices, values);
    }

    @Override
    public INDArray put(INDArrayIndex[] indices, Number value) {
        ElementAccess.requireStorable(this, value.doubleValue());
        put(indices, OpCall.asArray(value));
        return this;
    }

    @Override
    public INDArray putSlice(int slice, INDArray values) {
        return Scattering.tryPutSlice(this, slice, values) ? this : super.putSlice(slice, values);
    }

    // Arithmetic.

    @Override
    public INDArray add(INDArray other) {
        return Arithmetic.areAlike(this, other) ? addi(other, ulike()) : super.add(other);
    }

    @Override
    public INDArray addi(INDArray other, INDArray result) {
        return Profiling.wantsOps() ? super.addi(other, result) : Arithmetic.ADD.pairwise(this, other, result);
    }

    @Override
    public INDArray addi(Number scalar, INDArray result) {
        return Arithmetic.ADD.withScalar(this, scalar, result);
    }

    @Override
    public INDArray sub(INDArray other) {
        return Arithmetic.areAlike(this, other) ? subi(other, ulike()) : super.sub(other);
    }

    /** For this operator alone, the base class keeps an integer type whatever the scalar. */
    @Override
    public INDArray sub(Number scalar) {
        boolean promotes = hasIntegers() && !OpCall.isWhole(scalar);
        return promotes ? subi(scalar, Arithmetic.promotedResult(this, scalar)) : super.sub(scalar);
    }

    @Override
    public INDArray subi(INDArray other, INDArray result) {
        return Profiling.wantsOps() ? super.subi(other, result) : Arithmetic.SUBTRACT.pairwise(this, other, result);
    }

    @Override
    public INDArray subi(Number scalar, INDArray result) {
        return Arithmetic.SUBTRACT.withScalar(this, scalar, result);
    }

    @Override
    public INDArray mul(INDArray other) {
        return Arithmetic.areAlike(this, other) ? muli(other, ulike()) : super.mul(other);
    }

    @Override
    public INDArray muli(INDArray other, INDArray result) {
        return Profiling.wantsOps() ? super.muli(other, result) : Arithmetic.MULTIPLY.pairwise(this, other, result);
    }

    @Override
    public INDArray muli(Number scalar, INDArray result) {
        return Arithmetic.MULTIPLY.withScalar(this, scalar, result);
    }

    @Override
    public INDArray div(INDArray other) {
        return Arithmetic.areAlike(this, other) ? divi(other, ulike()) : super.div(other);
    }

    @Override
    public INDArray divi(INDArray other, INDArray result) {
        return Profiling.wantsOps() ? super.divi(other, result) : Arithmetic.DIVIDE.pairwise(this, other, result);
    }

    @Override
    public INDArray divi(Number scalar, INDArray result) {
        return Arithmetic.DIVIDE.withScalar(this, scalar, result);
    }

    @Override
    public INDArray rdiv(INDArray other) {
        return Arithmetic.areAlike(this, other) ? rdivi(other, ulike()) : super.rdiv(other);
    }

    @Override
    public INDArray rdivi(INDArray other, INDArray result) {
        return Profiling.wantsOps()
                ? super.rdivi(other, result)
                : Arithmetic.REVERSE_DIVIDE.pairwise(this, other, result);
    }

    @Override
    public INDArray rdivi(Number scalar, INDArray result) {
        return Arithmetic.REVERSE_DIVIDE.withScalar(this, scalar, result);
    }

    @Override
    public INDArray rsub(INDArray other) {
        return Arithmetic.areAlike(this, other) ? rsubi(other, ulike()) : super.rsub(other);
    }

    @Override
    public INDArray rsubi(INDArray other, INDArray result) {
        return Profiling.wantsOps()
                ? super.rsubi(other, result)
                : Arithmetic.REVERSE_SUBTRACT.pairwise(this, other, result);
    }

    @Override
    public INDArray rsubi(Number scalar, INDArray result) {
        return Arithmetic.REVERSE_SUBTRACT.withScalar(this, scalar, result);
    }

    @Override
    public INDArray remainder(Number divisor, INDArray result) {
        return hasIntegers() ? Remainders.remainder(this, divisor, result) : super.remainder(divisor, result);
    }

    @Override
    public INDArray remainderi(Number divisor) {
        return remainder(divisor, this);
    }

    @Override
    public INDArray fmod(Number divisor, INDArray result) {
        return hasIntegers() ? Remainders.fmod(this, divisor, result) : super.fmod(divisor, result);
    }

    @Override
    public INDArray fmodi(Number divisor) {
        return fmod(divisor, this);
    }

    @Override
    public INDArray fmod(INDArray divisor) {
        return Shape.areShapesBroadcastable(shape(), divisor.shape())
                ? Remainders.fmod(this, divisor)
                : super.fmod(divisor);
    }

    @Override
    protected INDArray doRowWise(INDArray row, char letter) {
        return Arithmetic.tryRowWise(this, row, letter) ? this : super.doRowWise(row, letter);
    }

    @Override
    protected INDArray doColumnWise(INDArray column, char letter) {
        return Arithmetic.tryColumnWise(this, column, letter) ? this : super.doColumnWise(column, letter);
    }

    @Override
    public INDArray mmul(INDArray other, char order) {
        return MatrixProducts.isIntegerDot(this, other) ? MatrixProducts.dot(this, other) : super.mmul(other, order);
    }

    @Override
    public INDArray mmuli(INDArray other, INDArray result) {
        return MatrixProducts.isDirect(this, other, result)
                ? MatrixProducts.multiply(this, other, result)
                : super.mmuli(other, result);
    }

    // Comparisons.

    @Override
    public INDArray eq(Number value) {
        return hasIntegers() ? Comparison.EQUAL.withScalar(this, value) : super.eq(value);
    }

    @Override
    public INDArray neq(Number value) {
        return hasIntegers() ? Comparison.NOT_EQUAL.withScalar(this, value) : super.neq(value);
    }

    @Override
    public INDArray eps(Number value) {
        return hasIntegers() ? Comparison.WITHIN_EPSILON.withScalar(this, value) : super.eps(value);
    }

    @Override
    public INDArray lt(Number value) {
        return hasIntegers() ? Comparison.LESS.withScalar(this, value) : super.lt(value);
    }

    @Override
    public INDArray lte(Number value) {
        return hasIntegers() ? Comparison.LESS_OR_EQUAL.withScalar(this, value) : super.lte(value);
    }

    @Override
    public INDArray gt(Number value) {
        return hasIntegers() ? Comparison.GREATER.withScalar(this, value) : super.gt(value);
    }

    @Override
    public INDArray gte(Number value) {
        return hasIntegers() ? Comparison.GREATER_OR_EQUAL.withScalar(this, value) : super.gte(value);
    }

    @Override
    public INDArray eq(INDArray other) {
        return Comparison.mixesTypes(this, other) ? Comparison.EQUAL.pairwise(this, other) : super.eq(other);
    }

    @Override
    public INDArray lt(INDArray other) {
        return Comparison.mixesTypes(this, other) ? Comparison.LESS.pairwise(this, other) : super.lt(other);
    }

    @Override
    public INDArray gt(INDArray other) {
        return Comparison.mixesTypes(this, other) ? Comparison.GREATER.pairwise(this, other) : super.gt(other);
    }

    /** The base class broadcasts for the other comparisons, but not for this one. */
    @Override
    public INDArray neq(INDArray other) {
        return Comparison.needsBroadcast(this, other) || Comparison.mixesTypes(this, other)
                ? Comparison.NOT_EQUAL.pairwise(this, other)
                : super.neq(other);
    }

    @Override
    public boolean equalsWithEps(Object other, double tolerance) {
        if (isS() && other instanceof RustNDArray && ((RustNDArray) other).isS()) {
            return Strings.areEqual(this, (RustNDArray) other);
        }
        return super.equalsWithEps(other, tolerance) || Scalars.areSameInfinity(this, other);
    }

    @Override
    public boolean equals(Object other) {
        return super.equals(other);
    }

    @Override
    public int hashCode() {
        return isS() ? Strings.getAll(this, 'c').hashCode() : super.hashCode();
    }

    // Conditions and masks.

    @Override
    public INDArray cond(Condition condition) {
        return isEmpty() ? super.cond(condition) : Masks.of(this, condition);
    }

    @Override
    public Number scan(Condition condition) {
        return isEmpty() ? super.scan(condition) : (Number) Masks.count(this, condition);
    }

    @Override
    public INDArray match(Number comparand, Condition condition) {
        return Masks.against(this, comparand, condition);
    }

    @Override
    public INDArray match(INDArray comparand, Condition condition) {
        return Masking.match(this, comparand, condition);
    }

    @Override
    public INDArray getWhere(Number comparand, Condition condition) {
        return Masking.getNeedsMask(this, condition)
                ? Masking.select(this, Masks.against(this, comparand, condition))
                : super.getWhere(comparand, condition);
    }

    @Override
    public INDArray getWhere(INDArray comparand, Condition condition) {
        return Masking.getNeedsMask(this, comparand, condition)
                ? Masking.select(this, Masks.against(this, comparand, condition))
                : super.getWhere(comparand, condition);
    }

    @Override
    public INDArray putWhereWithMask(INDArray mask, INDArray values) {
        return Masking.where(mask, values, this, dup());
    }

    @Override
    public INDArray putWhereWithMask(INDArray mask, Number value) {
        return putWhereWithMask(mask, OpCall.asArray(value));
    }

    @Override
    public INDArray putWhere(INDArray comparand, INDArray values, Condition condition) {
        return putWhereWithMask(Masks.against(this, comparand, condition), values);
    }

    @Override
    public INDArray putWhere(Number comparand, INDArray values, Condition condition) {
        return putWhereWithMask(match(comparand, condition), values);
    }

    @Override
    public INDArray putWhere(Number comparand, Number value, Condition condition) {
        return putWhereWithMask(match(comparand, condition), value);
    }

    /** The condition is on the other array's elements. */
    @Override
    public INDArray assignIf(INDArray values, Condition condition) {
        return Masking.replaceNeedsMask(this, values, condition)
                ? Masking.where(Masks.of(values, condition), values, this, this)
                : super.assignIf(values, condition);
    }

    @Override
    public INDArray replaceWhere(INDArray values, Condition condition) {
        return Masking.replaceNeedsMask(this, values, condition)
                ? Masking.where(Masks.of(this, condition), values, this, this)
                : super.replaceWhere(values, condition);
    }

    // Reductions along axes.

    @Override
    public INDArray sum(int... dimensions) {
        return sum(false, dimensions);
    }

    @Override
    public INDArray sum(boolean keepDims, int... dimensions) {
        return Reduction.isDirect(this)
                ? Reduction.SUM.along(this, keepDims, dimensions)
                : super.sum(keepDims, dimensions);
    }

    @Override
    public INDArray max(boolean keepDims, int... dimensions) {
        return Reduction.isDirect(this)
                ? Reduction.MAX.along(this, keepDims, dimensions)
                : super.max(keepDims, dimensions);
    }

    @Override
    public INDArray min(boolean keepDims, int... dimensions) {
        return Reduction.isDirect(this)
                ? Reduction.MIN.along(this, keepDims, dimensions)
                : super.min(keepDims, dimensions);
    }

    @Override
    public INDArray mean(boolean keepDims, int... dimensions) {
        return Reduction.isDirect(this)
                ? Reduction.MEAN.along(this, keepDims, dimensions)
                : super.mean(keepDims, dimensions);
    }

    @Override
    public INDArray norm1(boolean keepDims, int... dimensions) {
        return Reduction.isDirect(this)
                ? Reduction.NORM1.along(this, keepDims, dimensions)
                : super.norm1(keepDims, dimensions);
    }

    @Override
    public INDArray norm2(boolean keepDims, int... dimensions) {
        return Reduction.isDirect(this)
                ? Reduction.NORM2.along(this, keepDims, dimensions)
                : super.norm2(keepDims, dimensions);
    }

    /** The op object that the base class makes drops the dimensions. */
    @Override
    public INDArray amean(int... dimensions) {
        validateNumericalArray("amean", false);
        return Nd4j.exec(new AMean(this, null, dimensions));
    }

    @Override
    public INDArray argMax(int... dimensions) {
        return dimensions != null && !compressed && Reduction.isDirect(this)
                ? Reduction.argMax(this, dimensions)
                : super.argMax(dimensions);
    }

    // Reductions to a Java number.

    @Override
    public Number sumNumber() {
        if (isScalar()) {
            return super.sumNumber();
        }
        return hasIntegers() ? Reduction.SUM.exactly(this) : Reduction.SUM.widenIfOverflowed(this, super.sumNumber());
    }

    @Override
    public Number prodNumber() {
        if (isScalar()) {
            return super.prodNumber();
        }
        return hasIntegers()
                ? Reduction.PRODUCT.exactly(this)
                : Reduction.PRODUCT.widenIfOverflowed(this, super.prodNumber());
    }

    @Override
    public Number maxNumber() {
        return hasIntegers() && !isScalar() ? Reduction.MAX.exactly(this) : super.maxNumber();
    }

    @Override
    public Number minNumber() {
        return hasIntegers() && !isScalar() ? Reduction.MIN.exactly(this) : super.minNumber();
    }

    @Override
    public Number amaxNumber() {
        return hasIntegers() ? Reduction.ABS_MAX.exactly(this) : super.amaxNumber();
    }

    @Override
    public Number aminNumber() {
        return hasIntegers() ? Reduction.ABS_MIN.exactly(this) : super.aminNumber();
    }

    @Override
    public Number normmaxNumber() {
        return hasIntegers() ? Reduction.ABS_MAX.exactly(this) : super.normmaxNumber();
    }

    @Override
    public Number meanNumber() {
        return hasIntegers() && !isScalar() ? Reduction.MEAN.inDouble(this) : super.meanNumber();
    }

    @Override
    public Number ameanNumber() {
        return hasIntegers() ? Reduction.ABS_MEAN.inDouble(this) : super.ameanNumber();
    }

    @Override
    public Number norm1Number() {
        return hasIntegers() ? Reduction.NORM1.inDouble(this) : Reduction.NORM1.norm(this, super::norm1Number);
    }

    @Override
    public Number norm2Number() {
        return hasIntegers() ? Reduction.NORM2.inDouble(this) : Reduction.NORM2.norm(this, super::norm2Number);
    }

    @Override
    public Number varNumber() {
        return hasIntegers()
                ? Reduction.VARIANCE.inDouble(this)
                : Reduction.VARIANCE.widenIfOverflowed(this, super.varNumber());
    }

    @Override
    public Number stdNumber() {
        return hasIntegers() ? Reduction.STD.inDouble(this) : Reduction.STD.widenIfOverflowed(this, super.stdNumber());
    }

    @Override
    public Number stdNumber(boolean biasCorrected) {
        return hasIntegers() ? Reduction.STD.inDouble(this, biasCorrected) : super.stdNumber(biasCorrected);
    }

    @Override
    public double distance1(INDArray other) {
        if (!hasIntegers()) {
            double distance = super.distance1(other);
            if (!Reduction.mayHaveOverflowed(this, distance)) {
                return distance;
            }
        }
        return castTo(DataType.DOUBLE).distance1(other.castTo(DataType.DOUBLE));
    }

    @Override
    public double distance2(INDArray other) {
        if (!hasIntegers()) {
            double distance = super.distance2(other);
            if (!Reduction.mayHaveOverflowed(this, distance)) {
                return distance;
            }
        }
        return castTo(DataType.DOUBLE).distance2(other.castTo(DataType.DOUBLE));
    }

    // Running sums and percentiles.

    @Override
    public INDArray cumsumi(int dimension) {
        return RunningSums.inPlace(this, dimension);
    }

    @Override
    public INDArray cumsum(int dimension) {
        return dimension == RunningSums.ALL_AXES ? super.cumsum(dimension) : RunningSums.into(this, dimension, ulike());
    }

    @Override
    public Number percentileNumber(Number percent) {
        return Percentiles.ofAll(this, percent);
    }

    @Override
    public INDArray percentile(Number percent, int... dimensions) {
        return isScalar() ? super.percentile(percent, dimensions) : Percentiles.along(this, percent, dimensions);
    }

    @Override
    public Number medianNumber() {
        Number median = super.medianNumber();
        boolean isRounded = hasIntegers() && !isScalar() && Scalars.mayLackDigits(median.doubleValue());
        return isRounded ? Percentiles.integerMedian(this) : median;
    }

    @Override
    public INDArray median(int... dimensions) {
        return dimensions.length == 0 && hasIntegers()
                ? Nd4j.scalar(dataType(), medianNumber())
                : super.median(dimensions);
    }

    // Serialization.

    @Override
    public int toFlatArray(FlatBufferBuilder builder) {
        return FlatArrays.write(this, builder);
    }

    @Override
    protected int stringBuffer(FlatBufferBuilder builder, DataBuffer buffer) {
        return FlatArray.createBufferVector(builder, buffer.asBytes());
    }

    /** The proxy names no class of a backend, so any backend can read the stream. */
    private Object writeReplace() {
        return new BaseNDArrayProxy(Copies.forSerialization(this));
    }
}
