package org.nd4j.linalg.cpu.nativecpu;

import io.nd4rs.internal.shape.RustShapeInfoProvider;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;

/** nd4j-native's name for the shape cache. */
public class DirectShapeInfoProvider extends RustShapeInfoProvider {
    public Pair<DataBuffer, long[]> createShapeInformation(
            long[] shape, long[] stride, long elementWiseStride, char order, DataType dataType) {
        return createShapeInformation(shape, stride, elementWiseStride, order, dataType, false);
    }
}
