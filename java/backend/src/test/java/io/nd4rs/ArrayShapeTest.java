package io.nd4rs;

import static io.nd4rs.NamedOps.doubles;
import static io.nd4rs.NamedOps.longs;
import static io.nd4rs.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** An array's shape is its own, and no Java array that a caller holds is part of it. */
class ArrayShapeTest {
    private static INDArray twelve() {
        return Nd4j.arange(1, 13).castTo(DataType.DOUBLE).reshape(4, 3);
    }

    @Test
    void changingWhatAnArrayReturnsChangesNoBound() {
        INDArray whole = twelve();
        INDArray view = whole.get(NDArrayIndex.interval(0, 2));
        for (long[] words : List.of(
                view.shape(),
                view.stride(),
                view.shapeInfoJava(),
                view.shapeDescriptor().getShape())) {
            Arrays.fill(words, 4);
        }
        assertArrayEquals(new long[] {2, 3}, view.shape());
        assertArrayEquals(new long[] {3, 1}, view.stride());
        assertEquals(6, view.getDouble(1, 2));
        assertRefused("outside", () -> view.putScalar(3, 0, -1));
        assertEquals(twelve(), whole);
    }

    @Test
    void flatteningGivesTheViewThatNd4jsOwnRuleDoes() {
        INDArray whole = twelve();
        List<INDArray> arrays = List.of(
                whole,
                whole.transpose(),
                whole.get(NDArrayIndex.interval(1, 3)),
                whole.getRow(2),
                whole.getRow(2, true),
                whole.getColumn(1),
                whole.getColumn(1, true),
                whole.reshape(2, 1, 6),
                Nd4j.create("a", "bc", "d", "").reshape(2, 2));
        for (INDArray array : arrays) {
            for (char order : "cfc".toCharArray()) {
                long[] shape = {array.length()};
                INDArray expected = Shape.newShapeNoCopy(array, shape, order == 'f');
                if (expected == null) {
                    assertRefused("enforceView", () -> array.reshape(order, true, shape));
                    continue;
                }
                INDArray found = array.reshape(order, true, shape);
                assertArrayEquals(expected.shapeInfoJava(), found.shapeInfoJava());
                assertEquals(
                        List.of(expected, expected.offset(), expected.isView(), expected.closeable()),
                        List.of(found, found.offset(), found.isView(), found.closeable()));
            }
        }
    }

    @Test
    void nothingThatWasPassedInIsKeptOrChanged() {
        long[] shape = {2, 1, 3};
        long[] strides = {3, 3, 1};
        INDArray array = Nd4j.create(twelve().data(), shape, strides, 0, 'c');
        shape[0] = 4;
        strides[0] = 6;
        assertArrayEquals(new long[] {2, 1, 3}, array.shape());
        assertEquals(4, array.getDouble(1, 0, 0));
        long[] flat = {-1};
        assertEquals(6, array.reshape(flat).length());
        assertEquals(12, twelve().reshape(flat).length());
    }

    @Test
    void aMatrixOfOneRowListsSlices() {
        assertEquals(
                doubles(7, 8, 9, 1, 2, 3).reshape(2, 3),
                twelve().get(longs(2, 0).reshape(1, 2)));
        assertEquals(doubles(4, 5, 6).reshape(1, 3), twelve().get(longs(1).reshape(1, 1)));
    }

    @Test
    void aCompressedScalarIsNotTakenForAnInteger() {
        INDArray packed = Nd4j.getCompressor().compress(doubles(0, 0), "GZIP");
        assertEquals(doubles(0.5, 0), packed.put(0, Nd4j.getCompressor().compress(doubles(0.5), "GZIP")));
    }

    @Test
    void aSingleValueFillsItsSlice() {
        assertEquals(
                doubles(1, 2, 0, 0).reshape(2, 2),
                doubles(1, 2, 3, 4).reshape(2, 2).putSlice(1, Nd4j.scalar(0.0)));
    }
}
