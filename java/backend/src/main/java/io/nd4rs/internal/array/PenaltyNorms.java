package io.nd4rs.internal.array;

import io.nd4rs.internal.buffer.RegionBuffer;
import io.nd4rs.internal.exec.Caller;
import io.nd4rs.internal.memory.Devices;
import io.nd4rs.internal.memory.PerThread;
import io.nd4rs.internal.memory.Storage;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

/**
 * The norms behind a network's L1 and L2 penalties, on a GPU. DL4J reads them one by one in each step, and would wait for
 * each. They are of the same views of one storage every time, so when the first is asked for, all that followed it last
 * time are queued too, and come back in one copy.
 */
final class PenaltyNorms {
    /** A series this long has lost its beginning. */
    private static final int MOST_REQUESTS = 1 << 12;

    private static final double[] NONE = {};

    private static final ThreadLocal<Map<Storage, PenaltyNorms>> BY_STORAGE = new PerThread<>(WeakHashMap::new);

    private final List<Request> series = new ArrayList<>();

    /** How much of the series has been asked for in this round. */
    private int asked;

    /** Those of the first requests, while the storage has this write count. */
    private double[] values = NONE;

    private long writeCount;

    private PenaltyNorms() {}

    /** Returns null if the caller must compute the norm. */
    static Number ahead(Reduction norm, RustNDArray array) {
        if (!Devices.ARE_GPUS || !Reduction.isDirect(array) || !array.isView() || !Caller.isPenalty()) {
            return null;
        }
        Storage storage = storageOf(array);
        return BY_STORAGE
                .get()
                .computeIfAbsent(storage, unused -> new PenaltyNorms())
                .answer(norm, array, storage);
    }

    private static Storage storageOf(RustNDArray array) {
        return RegionBuffer.own(array.data()).region().storage();
    }

    private Number answer(Reduction norm, RustNDArray array, Storage storage) {
        if (!series.isEmpty() && series.get(0).is(norm, array)) {
            forgetFrom(asked);
            asked = 0;
            computeSeries(array, storage);
        } else if (asked == MOST_REQUESTS || (asked > 0 && series.get(0).array.get() == null)) {
            asked = 0;
        }
        int index = asked++;
        if (index >= series.size() || !series.get(index).is(norm, array)) {
            forgetFrom(index);
            series.add(new Request(norm, array));
        }
        return index < values.length && storage.writeCount() == writeCount ? (Number) values[index] : null;
    }

    private void forgetFrom(int index) {
        series.subList(index, series.size()).clear();
        values = NONE;
    }

    private void computeSeries(RustNDArray first, Storage storage) {
        writeCount = storage.writeCount();
        if (writeCount == Storage.UNKNOWN_WRITE_COUNT) {
            return;
        }
        List<RustNDArray> arrays = new ArrayList<>();
        for (Request request : series) {
            RustNDArray array = request.array.get();
            if (array == null
                    || array.wasClosed()
                    || array.dataType() != first.dataType()
                    || storageOf(array) != storage) {
                break;
            }
            arrays.add(array);
        }
        try (INDArray norms = Nd4j.createUninitializedDetached(first.dataType(), arrays.size())) {
            for (int i = 0; i < arrays.size(); i++) {
                series.get(i).norm.into(arrays.get(i), norms.get(NDArrayIndex.point(i)));
            }
            values = norms.data().asDouble();
        }
    }

    private static final class Request {
        final Reduction norm;

        /** Weak, or the map's value would keep its key. */
        final Reference<RustNDArray> array;

        Request(Reduction norm, RustNDArray array) {
            this.norm = norm;
            this.array = new WeakReference<>(array);
        }

        @SuppressWarnings("ReferenceEquality")
        boolean is(Reduction otherNorm, RustNDArray otherArray) {
            return norm == otherNorm && array.get() == otherArray;
        }
    }
}
