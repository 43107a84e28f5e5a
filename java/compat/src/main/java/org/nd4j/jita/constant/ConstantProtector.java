package org.nd4j.jita.constant;

import io.nd4rs.internal.cache.Caches;
import io.nd4rs.internal.shape.ShapeCache;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.api.shape.ShapeDescriptor;

/** The contents of the shape cache, by descriptor. Unlike nd4j-cuda's, the cache is bounded, so an entry can go before a purge. */
public class ConstantProtector {
    private static final ConstantProtector INSTANCE = new ConstantProtector();

    private ConstantProtector() {}

    public static ConstantProtector getInstance() {
        return INSTANCE;
    }

    public void purgeProtector() {
        Caches.purge();
    }

    /** Keeps the buffer reachable until the next purge. */
    public void persistDataBuffer(DataBuffer buffer) {
        Caches.keep(buffer);
    }

    public void persistDataBuffer(Pair<DataBuffer, long[]> buffer) {
        Caches.keep(buffer.getFirst());
    }

    public void persistDataBuffer(int deviceId, ShapeDescriptor descriptor, Pair<DataBuffer, long[]> buffer) {
        persistDataBuffer(deviceId, LongShapeDescriptor.fromShapeDescriptor(descriptor), buffer);
    }

    /** Makes the buffer, which must hold the descriptor's shape information, the one that new arrays share. */
    public void persistDataBuffer(int deviceId, LongShapeDescriptor descriptor, Pair<DataBuffer, long[]> buffer) {
        ShapeCache.adopt(deviceId, descriptor, buffer.getFirst());
    }

    public Pair<DataBuffer, long[]> getDataBuffer(int deviceId, ShapeDescriptor descriptor) {
        return getDataBuffer(deviceId, LongShapeDescriptor.fromShapeDescriptor(descriptor));
    }

    /** Returns null if the descriptor is absent. */
    public Pair<DataBuffer, long[]> getDataBuffer(int deviceId, LongShapeDescriptor descriptor) {
        return ShapeCache.find(deviceId, descriptor);
    }

    public boolean containsDataBuffer(int deviceId, ShapeDescriptor descriptor) {
        return getDataBuffer(deviceId, descriptor) != null;
    }

    public boolean containsDataBuffer(int deviceId, LongShapeDescriptor descriptor) {
        return getDataBuffer(deviceId, descriptor) != null;
    }
}
