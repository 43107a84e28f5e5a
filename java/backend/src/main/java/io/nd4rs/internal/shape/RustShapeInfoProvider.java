package io.nd4rs.internal.shape;

import io.nd4rs.internal.cache.Caches;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.BaseShapeInfoProvider;

/** ND4J's way into the shape cache. The old backends' providers in nd4j-rust-compat extend it. */
public class RustShapeInfoProvider extends BaseShapeInfoProvider {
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
        return ShapeCache.of(shape, strides, elementWiseStride, order, extras).asPair();
    }

    @Override
    public void purgeCache() {
        Caches.purge();
    }

    @Override
    public long getCachedBytes() {
        return ShapeCache.statistics().bytes;
    }
}
