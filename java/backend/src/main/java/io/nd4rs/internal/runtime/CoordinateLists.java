package io.nd4rs.internal.runtime;

import io.nd4rs.internal.array.RustNDArray;
import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.shape.ShapeCache;
import java.util.Arrays;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.api.shape.options.ArrayOptionsHelper;
import org.nd4j.linalg.factory.Nd4j;

/** NativeOps' calls on the coordinates of {@code length} places in one shape, which lie one place after another. */
final class CoordinateLists {
    private final long[] shapeInfo;
    private final long length;
    private final INDArray coordinates;

    CoordinateLists(LongPointer coordinates, long length, LongPointer shapeInfo) {
        this.shapeInfo = new long[Shape.shapeInfoLength(shapeInfo.get(0))];
        Arrays.setAll(this.shapeInfo, shapeInfo::get);
        this.length = length;
        this.coordinates = borrowed(coordinates, DataType.INT64, length, this.shapeInfo[0]);
    }

    private static INDArray borrowed(Pointer pointer, DataType type, long... shape) {
        var dense = ShapeCache.dense(type, shape, 'c');
        return RustNDArray.over(dense.length() == 0 ? null : Nd4j.createBuffer(pointer, dense.length(), type), dense);
    }

    private OpCall withLayout(String op, INDArray input) {
        return OpCall.of(OpTable.named(op), input)
                .ints(Arrays.copyOfRange(shapeInfo, 1, 1 + 2 * Shape.rank(shapeInfo)));
    }

    void sortWith(Pointer values) {
        INDArray[] both = {coordinates, borrowed(values, ArrayOptionsHelper.dataType(shapeInfo), length)};
        OpCall.of(OpTable.named("sort_coordinates"), both).into(both);
    }

    void ravelInto(LongPointer offsets, int mode) {
        withLayout("ravel", coordinates).floats(mode).into(borrowed(offsets, DataType.INT64, length));
    }

    void unravelFrom(LongPointer offsets) {
        withLayout("unravel", borrowed(offsets, DataType.INT64, length)).into(coordinates);
    }
}
