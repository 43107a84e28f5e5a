package io.nd4rs.internal.array;

import io.nd4rs.internal.buffer.Utf8Buffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Reads and writes UTF8 arrays, which the base class treats as if they were always dense. */
final class Strings {
    private Strings() {}

    static boolean hasStrings(RustNDArray array) {
        return array.isS() && !array.isEmpty();
    }

    static String get(RustNDArray array, long index) {
        if (!array.isS()) {
            throw new UnsupportedOperationException("Only a UTF8 array has strings, and this is " + array.describe());
        }
        return buffer(array).getString(Offsets.of(array, index));
    }

    static List<String> getAll(RustNDArray array, char order) {
        return Arrays.stream(Offsets.all(array, order))
                .mapToObj(offset -> buffer(array).getString(offset))
                .collect(Collectors.toList());
    }

    static INDArray copy(RustNDArray array, char order) {
        return Nd4j.create(getAll(array, order), array.shape(), order);
    }

    static boolean isView(RustNDArray array) {
        DataBuffer data = array.data();
        return array.length() < Buffers.elementCount(data) || data.originalDataBuffer() != null;
    }

    static boolean areEqual(RustNDArray array, RustNDArray other) {
        return Arrays.equals(array.sharedShape(), other.sharedShape())
                && getAll(array, 'c').equals(getAll(other, 'c'));
    }

    private static Utf8Buffer buffer(RustNDArray array) {
        return (Utf8Buffer) array.data();
    }
}
