package io.nd4rs.sparse;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import java.util.Arrays;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;

/** Seeded arrays of one type. Their elements are small integers, so that every type holds every result exactly. */
final class Samples {
    static final DataType[] TYPES = {DataType.FLOAT16, DataType.FLOAT, DataType.DOUBLE};

    private static final int SEEDS = 90;

    final Random random;
    final DataType type;

    private Samples(int seed) {
        random = new Random(31L * seed * seed + seed);
        type = TYPES[seed % TYPES.length];
    }

    static void forEachSeed(Consumer<Samples> check) {
        for (int seed = 0; seed < SEEDS; seed++) {
            try {
                check.accept(new Samples(seed));
            } catch (AssertionError | RuntimeException e) {
                fail("Seed " + seed + ": " + e, e);
            }
        }
    }

    long[] shape(int rank) {
        return random.longs(rank, 1, 7).toArray();
    }

    long[] anyShape() {
        return shape(random.nextBoolean() ? 2 : 1 + random.nextInt(4));
    }

    /** Returns an array with any share of zeros, in either order, that may be a strided view. */
    INDArray dense(long... shape) {
        double density = random.nextDouble();
        double[] elements = new double[(int) LongStream.of(shape).reduce(1, Math::multiplyExact)];
        Arrays.setAll(elements, i -> random.nextDouble() < density ? random.nextInt(7) - 3 : 0);
        int step = 1 + random.nextInt(2);
        long[] outer = LongStream.of(shape).map(side -> side * step + step - 1).toArray();
        INDArrayIndex[] inner = LongStream.of(outer)
                .mapToObj(side -> interval(step - 1, step, side, false))
                .toArray(INDArrayIndex[]::new);
        INDArray array = Nd4j.createUninitialized(type, outer, random.nextBoolean() ? 'c' : 'f');
        return array.get(inner).assign(Nd4j.createFromArray(elements).reshape(shape));
    }

    /** Returns either format, or a view. */
    SparseArray sparse(INDArray dense) {
        if (random.nextInt(4) == 0) {
            long rows = dense.size(0);
            return whole(Nd4j.concat(0, dense.add(1), dense)).get(interval(rows, 2 * rows));
        }
        return whole(dense);
    }

    SparseArray whole(INDArray dense) {
        return dense.rank() == 2 && random.nextBoolean()
                ? Sparse.createSparseCSR(dense)
                : Sparse.createSparseCOO(dense);
    }

    /** Adding zero drops the sign of a zero, which a missing entry cannot have. */
    static double[] elements(INDArray array) {
        if (array.isEmpty()) {
            return new double[0];
        }
        return array.castTo(DataType.DOUBLE).add(0).dup('c').data().asDouble();
    }

    static void assertHolds(INDArray expected, INDArray actual) {
        assertEquals(expected.dataType(), actual.dataType());
        assertArrayEquals(expected.shape(), actual.shape());
        assertArrayEquals(elements(expected), elements(actual));
    }

    static void assertHolds(INDArray expected, SparseArray actual) {
        assertArrayEquals(expected.shape(), actual.shape());
        assertHolds(expected, actual.toDense());
    }

    static long nonZeros(INDArray array) {
        return Arrays.stream(elements(array)).filter(element -> element != 0).count();
    }
}
