package io.nd4rs.internal.shape;

import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.BaseShapeInfoProvider;

/** ND4J's way into the shape cache. */
public final class RustShapeInfoProvider extends BaseShapeInfoProvider {
    @Override
    public Pair<DataBuffer, long[]> createShapeInformation(long[] shape, char order, DataType type) {
        return createShapeInformation(shape, Strides.dense(shape, order), 1, order, type, false);
    }

    @Override
    public Pair<DataBuffer, long[]> createShapeInformation(
            long[] shape, long[] strides, long elementWiseStride, char order, DataType type, boolean empty) {
        return createShapeInformation(shape, strides, elementWiseStride, order, ShapeCache.extras(type, empty));
    }

    @Override
    public Pair<DataBuffer, long[]> createShapeInformation(
            long[] shape, long[] strides, long elementWiseStride, char order, long extras) {
        InternedShape interned = ShapeCache.of(shape, strides, elementWiseStride, order, extras);
        return Pair.create(interned.buffer(), interned.words());
    }

    @Override
    public void purgeCache() {
        ShapeCache.purge();
    }

    @Override
    public long getCachedBytes() {
        return ShapeCache.bytes();
    }
}
