package io.nd4rs.internal.array;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.shape.InternedShape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.indexing.PointIndex;
import org.nd4j.linalg.indexing.SpecifiedIndex;

/** The layer of {@link RustNDArray} that reads and writes many places in one call, where the base class loops. */
@SuppressWarnings("overrides") // See ShapedArray.
abstract class PickingArray extends ViewingArray {
    private static final long serialVersionUID = 1;

    private static final int TAKE = OpTable.named("take");
    private static final int TAKE_AT = OpTable.named("take_at");
    private static final int PUT = OpTable.named("put");
    private static final int PUT_AT = OpTable.named("put_at");

    PickingArray(DataBuffer buffer, InternedShape shape) {
        super(buffer, shape);
    }

    private INDArray taken(int axis, INDArray indices) {
        return OpCall.of(TAKE, this, indices).ints(axis).intoNew()[0];
    }

    private INDArray linesOfMatrix(int axis, int[] indices) {
        long count = size(axis);
        for (int index : indices) {
            if (index < -count || index >= count) {
                String cause = "Index " + index + " is outside axis " + axis + " of " + describe();
                // These are the base class's exceptions.
                throw isVector() ? new IllegalStateException(cause) : new IllegalArgumentException(cause);
            }
        }
        return taken(axis, Nd4j.createFromArray(indices));
    }

    /** The base class goes through slice(), so programs catch what that throws for an index that does not fit. */
    private static INDArray asBySlices(Supplier<INDArray> call) {
        try {
            return call.get();
        } catch (ND4JIllegalStateException refused) {
            throw new IllegalArgumentException(refused.getMessage(), refused);
        }
    }

    @Override
    public final INDArray getRows(int[] rows) {
        return rank() == 2 ? linesOfMatrix(0, rows) : super.getRows(rows);
    }

    @Override
    public final INDArray getColumns(int... columns) {
        return rank() == 2 ? linesOfMatrix(1, columns) : super.getColumns(columns);
    }

    /** A vector lists slices. Each column of a matrix holds one place's indices along the leading axes. */
    @Override
    public final INDArray get(INDArray indices) {
        if (indices.rank() > 2 || rank() == 0) {
            return super.get(indices);
        } else if (indices.rank() < 2 || indices.size(0) == 1) {
            return asBySlices(() -> taken(0, indices));
        }
        return asBySlices(() -> OpCall.of(TAKE_AT, this, indices.transpose()).intoNew()[0]);
    }

    /**
     * With a row for each axis, the columns are places that take the values in turn. Any other indices list slices, each
     * of which takes all the values.
     */
    @Override
    public final INDArray put(INDArray indices, INDArray values) {
        if (indices.rank() > 2 || rank() == 0) {
            return super.put(indices, values);
        }
        return asBySlices(() -> putListed(indices, values));
    }

    private INDArray putListed(INDArray indices, INDArray values) {
        INDArray matrix = indices.rank() == 2 ? indices : indices.reshape(1, indices.length());
        if (matrix.size(0) != rank()) {
            OpCall.of(PUT, this, values, indices).ints(0).into(this);
            return this;
        }
        long used = Math.min(values.length(), matrix.size(1));
        INDArray line = values.reshape('c', new long[] {values.length()}).get(NDArrayIndex.interval(0, used));
        OpCall.of(PUT_AT, this, matrix.transpose(), line).into(this);
        return this;
    }

    /** Lists of indices pick every combination of their entries. */
    @Override
    public final INDArray put(INDArrayIndex[] indices, INDArray values) {
        INDArrayIndex[] whole = indices.clone();
        List<INDArray> lists = new ArrayList<>();
        LongStream.Builder listed = LongStream.builder();
        for (int i = 0, axis = 0; i < indices.length; axis += indices[i++] instanceof PointIndex ? 0 : 1) {
            if (indices[i] instanceof SpecifiedIndex) {
                lists.add(Nd4j.createFromArray(((SpecifiedIndex) indices[i]).getIndexes()));
                listed.add(axis);
                whole[i] = NDArrayIndex.all();
            }
        }
        INDArray target = get(whole);
        if (lists.isEmpty()) {
            return target.assign(values);
        }
        long[] axes = listed.build().toArray();
        long[] picked = target.shape();
        for (int i = 0; i < axes.length; i++) {
            picked[(int) axes[i]] = lists.get(i).length();
        }
        boolean fills = Arrays.equals(longSides(values.shape()), longSides(picked)) && values.length() > 1;
        if (!fills && !broadcasts(values.shape(), picked)) {
            // It applies the other indices to the values too, which may therefore be larger than what they fill.
            return super.put(indices, values);
        }
        lists.addAll(0, List.of(target, fills ? values.reshape('c', picked) : values));
        OpCall.of(PUT, lists.toArray(new INDArray[0])).ints(axes).into(target);
        return this;
    }

    @Override
    public final INDArray put(INDArrayIndex[] indices, Number value) {
        requireStorable(value.doubleValue());
        put(indices, OpCall.asArray(value));
        return this;
    }

    private static long[] longSides(long[] shape) {
        return Arrays.stream(shape).filter(side -> side != 1).toArray();
    }

    /** NumPy's rule, except that surplus leading axes of size one are allowed. */
    private static boolean broadcasts(long[] shape, long[] target) {
        for (int back = 1; back <= shape.length; back++) {
            long side = shape[shape.length - back];
            if (side != 1 && (back > target.length || side != target[target.length - back])) {
                return false;
            }
        }
        return true;
    }

    /** As in ND4J, a vector takes a whole vector, whatever the slice. */
    @Override
    public final INDArray putSlice(int slice, INDArray values) {
        if (values.length() == 1 && rank() > 0 && !isEmpty()) {
            // The base class takes the slice's number for that of an element.
            slice(slice).assign(values.reshape('c', new long[] {1}));
            return this;
        }
        boolean isWhole = isVector() && values.isVector() && values.length() == length();
        return isWhole ? assign(values) : super.putSlice(slice, values);
    }

    /** The base class returns a scalar's broadcast in a new array, and also lines up leading axes. */
    @Override
    public final INDArray broadcast(INDArray result) {
        if (isScalar() && hasIntegers() && !Shape.shapeEquals(result.shape(), shape())) {
            // It would pass the value through a double.
            return Nd4j.createUninitialized(internedShape().type(), result.shape())
                    .assign(getLong(0));
        }
        boolean isPlain = length() != result.length() && length() > 1 && broadcasts(shape(), result.shape());
        return isPlain ? result.assign(this) : super.broadcast(result);
    }
}
