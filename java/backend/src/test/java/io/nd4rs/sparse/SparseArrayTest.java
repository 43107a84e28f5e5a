package io.nd4rs.sparse;

import static io.nd4rs.sparse.Samples.assertHolds;
import static io.nd4rs.sparse.Samples.forEachSeed;
import static io.nd4rs.sparse.Samples.nonZeros;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;
import static org.nd4j.linalg.indexing.NDArrayIndex.newAxis;
import static org.nd4j.linalg.indexing.NDArrayIndex.point;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;

class SparseArrayTest {
    @Test
    void conversionsKeepEveryElement() {
        forEachSeed(samples -> {
            INDArray dense = samples.dense(samples.anyShape());
            SparseArray sparse = samples.sparse(dense);
            assertEquals(nonZeros(dense), sparse.nnz());
            assertHolds(dense, sparse.dup());
            assertHolds(dense, sparse.toCoo());
            assertHolds(dense, Sparse.createSparseCOO(sparse.getValues(), sparse.getIndices(), dense.shape()));
            for (DataType type : Samples.TYPES) {
                assertHolds(dense.castTo(type), sparse.castTo(type));
            }
            int last = dense.rank() - 1;
            assertHolds(
                    dense.permute(
                            IntStream.rangeClosed(0, last).map(i -> last - i).toArray()),
                    sparse.transpose());
            if (dense.rank() == 2) {
                SparseArray csr = sparse.toCsr();
                assertEquals(
                        List.of(SparseFormat.CSR, SparseFormat.COO),
                        List.of(csr.getFormat(), csr.toCoo().getFormat()));
                assertHolds(
                        dense,
                        Sparse.createSparseCSR(
                                csr.getValues(),
                                csr.getColumnIndices(),
                                csr.getRowPointers(),
                                csr.rows(),
                                csr.columns()));
            }
        });
    }

    @Test
    void buildingSortsAndSumsDuplicates() {
        INDArray expected = Nd4j.createFromArray(new float[][] {{0, 2, 0}, {5, 0, 3}});
        long[][] indices = {{1, 2}, {1, 0}, {0, 1}, {1, 0}};
        SparseArray coo = Sparse.createSparseCOO(new float[] {3, 1, 2, 4}, indices, 2, 3);
        assertHolds(expected, coo);
        assertHolds(Nd4j.createFromArray(new long[][] {{0, 1}, {1, 0}, {1, 2}}), coo.getIndices());
        assertHolds(expected.castTo(DataType.DOUBLE), Sparse.createSparseCOO(new double[] {3, 1, 2, 4}, indices, 2, 3));

        // The second value lies between the two rows.
        SparseArray csr = Sparse.createSparseCSR(
                Nd4j.createBuffer(new float[] {2, 9, 1, 3, 4}),
                Nd4j.createBuffer(new int[] {1, 1, 0, 2, 0}),
                Nd4j.createBuffer(new int[] {0, 2}),
                Nd4j.createBuffer(new long[] {1, 5}),
                2,
                3);
        assertHolds(expected, csr);
        assertHolds(Nd4j.createFromArray(0L, 1L, 3L), csr.getRowPointers());
        assertHolds(Nd4j.createFromArray(0L, 1L), csr.getPointerB());
        assertHolds(Nd4j.createFromArray(1L, 3L), csr.getPointerE());
    }

    @Test
    void scalarsAndArraysWithoutElementsOrEntriesWork() {
        assertHolds(Nd4j.scalar(3f), Sparse.createSparseCOO(Nd4j.scalar(3f)));
        assertHolds(Nd4j.scalar(2f), Sparse.zeros(DataType.FLOAT).putScalar(new long[0], 2));
        assertHolds(Nd4j.zeros(DataType.FLOAT, 2, 3), Sparse.createSparseCOO(new float[0], new long[0][], 2, 3));
        SparseArray noColumns = Sparse.zeros(DataType.FLOAT, 3, 0).toCsr();
        assertHolds(Nd4j.zeros(DataType.FLOAT, 0, 3), noColumns.transpose());
        assertHolds(Nd4j.zeros(DataType.FLOAT, 3, 2), noColumns.mmul(Nd4j.zeros(DataType.FLOAT, 0, 2)));
        assertHolds(Nd4j.zeros(DataType.FLOAT, 3), noColumns.sum(1));
        assertHolds(Nd4j.zeros(DataType.INT64, 0), noColumns.transpose().getPointerE());
    }

    private static INDArrayIndex[] anyIndices(Random random, long[] shape) {
        List<INDArrayIndex> indices = new ArrayList<>();
        for (long side : shape) {
            if (random.nextInt(5) == 0) {
                indices.add(newAxis());
            }
            long begin = random.nextInt((int) side);
            long last = begin + random.nextInt((int) (side - begin));
            long step = 1L + random.nextInt(3);
            INDArrayIndex[] kinds = {
                point(begin), all(), interval(begin, step, last, true), interval(begin / 2, step, side, false)
            };
            indices.add(kinds[random.nextInt(kinds.length)]);
        }
        return indices.toArray(INDArrayIndex[]::new);
    }

    @Test
    void viewsShowAndChangeWhatDenseViewsDo() {
        forEachSeed(samples -> {
            INDArray dense = samples.dense(samples.anyShape());
            SparseArray sparse = samples.sparse(dense);
            INDArray denseView = dense;
            SparseArray view = sparse;
            for (int depth = 0; depth < 2 && view.rank() > 0; depth++) {
                INDArrayIndex[] indices = anyIndices(samples.random, view.shape());
                view = view.get(indices);
                denseView = denseView.get(indices);
                assertHolds(denseView, view);
                for (int put = 0; put < 8; put++) {
                    long[] index = LongStream.of(view.shape())
                            .map(side -> samples.random.nextInt((int) side))
                            .toArray();
                    assertEquals(denseView.getDouble(index), view.getDouble(index));
                    double value = samples.random.nextInt(3);
                    denseView.putScalar(index, value);
                    assertEquals(value, view.putScalar(index, value).getFloat(index));
                }
                assertHolds(dense, sparse);
                assertEquals(nonZeros(dense), sparse.nnz());
            }
        });
    }

    private static void assertInformation(SparseArray view, int[] flags, int[] offsets, int... hidden) {
        DataBuffer information = view.sparseInfoDataBuffer();
        assertArrayEquals(flags, Shape.flags(information));
        assertArrayEquals(offsets, Shape.sparseOffsets(information));
        assertArrayEquals(hidden, Shape.hiddenDimension(information));
        assertEquals(flags.length, Shape.underlyingRank(information));
    }

    @Test
    void nd4jReadsTheSparseInformation() {
        SparseArray array = Sparse.zeros(DataType.FLOAT, 4, 5, 6);
        assertInformation(array, new int[] {0, 0, 0}, new int[] {0, 0, 0}, -1);
        SparseArray view = array.get(point(2), newAxis(), interval(1, 4), all(), newAxis());
        assertArrayEquals(new long[] {1, 3, 6, 1}, view.shape());
        assertInformation(view, new int[] {1, 0, 0}, new int[] {2, 1, 0}, 0, 3);
        SparseArray inner = view.get(point(0), interval(1, 3), point(5));
        assertInformation(inner, new int[] {1, 0, 1}, new int[] {2, 2, 5}, 1);
    }

    @Test
    void aVectorListsItsOwnCoordinates() {
        SparseArray matrix = Sparse.createSparseCSR(Nd4j.createFromArray(new float[][] {{1, 0, 2, 3}, {0, 0, 4, 0}}));
        assertHolds(Nd4j.createFromArray(0L, 2L, 3L), matrix.getRow(0).getVectorCoordinates());
        assertHolds(Nd4j.createFromArray(0L, 1L), matrix.getColumn(2).getVectorCoordinates());
        assertHolds(
                Nd4j.createFromArray(1L, 2L),
                matrix.get(interval(0, 1), interval(1, 4)).getVectorCoordinates());
        assertHolds(Nd4j.createFromArray(0L), matrix.get(all(), interval(3, 4)).getVectorCoordinates());
    }

    @ParameterizedTest
    @EnumSource(names = {"HALF", "FLOAT", "DOUBLE"})
    void buffersDoubleAndKeepTheirTypes(DataType type) {
        // Neither a float nor an int holds these columns.
        long first = (1L << 40) + 1;
        SparseArray coo = Sparse.zeros(type, 2, 2 * first);
        for (SparseArray array : List.of(coo.toCsr(), coo)) {
            long capacity = 1;
            for (int count = 1; count <= 100; count++) {
                capacity *= count > capacity ? 2 : 1;
                assertEquals(capacity, array.putScalar(1, first - count, count).capacity());
            }
            assertEquals(100, array.putScalar(1, first - 100, 100).nnz());
            assertHolds(Nd4j.linspace(type, 100, 100, -1), array.getValues());
            assertArrayEquals(
                    LongStream.range(first - 100, first).toArray(),
                    array.getRow(1).getVectorCoordinates().toLongVector());
        }
    }

    @Test
    void anArrayOutlivesTheWorkspaceAndTheArraysThatItWasMadeOf() {
        SparseArray sparse;
        try (MemoryWorkspace workspace = Nd4j.getWorkspaceManager().getAndActivateWorkspace("sparse")) {
            INDArray dense = Nd4j.ones(DataType.FLOAT, 2, 2);
            sparse = Sparse.createSparseCSR(dense);
            dense.assign(7);
            assertEquals(workspace, sparse.toDense().data().getParentWorkspace());
        }
        assertHolds(Nd4j.ones(DataType.FLOAT, 2, 2), sparse);
    }

    @Test
    void threadsMayPutAndMultiplyAtOnce() {
        int side = 64;
        SparseArray matrix = Sparse.zeros(DataType.FLOAT, side, side).toCsr();
        INDArray ones = Nd4j.ones(DataType.FLOAT, side);
        IntStream.range(0, side).parallel().forEach(row -> {
            for (int column = 0; column < side; column++) {
                assertEquals(
                        column + 1, matrix.putScalar(row, column, 1).mmul(ones).getDouble(row));
            }
        });
        assertEquals((long) side * side, matrix.nnz());
    }
}
