package io.nd4rs.linalg;

import static io.nd4rs.linalg.Samples.assertClose;
import static io.nd4rs.linalg.Samples.assertRefused;
import static io.nd4rs.linalg.Samples.identity;
import static io.nd4rs.linalg.Samples.masked;
import static io.nd4rs.linalg.Samples.matrix;
import static io.nd4rs.linalg.Samples.row;
import static io.nd4rs.linalg.Samples.rows;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.nd4rs.linalg.Samples.Lying;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.blas.Level1;
import org.nd4j.linalg.api.blas.Level2;
import org.nd4j.linalg.api.blas.Level3;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Each BLAS routine against the plain product that it stands for. What it must not read is NaN. */
@Tag("anyDevice")
class BlasTest {
    private static final int SIDE = 7;
    private static final int WIDTH = 2;
    private static final double CLOSE = 1e-12;

    private final Samples samples = new Samples();
    private final Level1 level1 = Nd4j.getBlasWrapper().level1();
    private final Level2 level2 = Nd4j.getBlasWrapper().level2();
    private final Level3 level3 = Nd4j.getBlasWrapper().level3();

    /** One choice of the letters and the layout, with a well-conditioned matrix. */
    private final class Variant {
        final char uplo;
        final char trans;
        final char diag;
        final Lying lying;
        final INDArray a = samples.any(SIDE, SIDE).add(identity(SIDE).mul(5));
        final INDArray x = samples.any(SIDE, 1);
        final INDArray y = samples.any(SIDE, 1);

        Variant(int number) {
            uplo = "Lu".charAt(number % 2);
            trans = "NT".charAt(number / 2 % 2);
            diag = "NU".charAt(number / 4 % 2);
            lying = List.of(Lying.values()).get(number / 8);
        }

        BiPredicate<Integer, Integer> within(int width) {
            return (i, j) -> (uplo == 'L' ? i >= j : i <= j) && Math.abs(i - j) <= width;
        }

        INDArray full() {
            return lying.copy(masked(a, Double.NaN, within(SIDE)));
        }

        INDArray band() {
            return lying.copy(banded(a, uplo == 'L' ? WIDTH : 0, uplo == 'L' ? 0 : WIDTH));
        }

        INDArray packed(INDArray whole) {
            List<Double> elements = new ArrayList<>();
            for (int at = 0; at < SIDE * SIDE; at++) {
                if (within(SIDE).test(at % SIDE, at / SIDE)) {
                    elements.add(whole.getDouble(at % SIDE, at / SIDE));
                }
            }
            return lying.copy(matrix(1, elements.size(), (i, j) -> elements.get(j)));
        }

        INDArray symmetric(int width) {
            INDArray half = masked(a, 0, within(width));
            return half.add(masked(half.transpose(), 0, (i, j) -> !i.equals(j)));
        }

        INDArray triangular(int width) {
            INDArray half = masked(a, 0, within(width));
            INDArray whole = diag == 'U' ? masked(half, 1, (i, j) -> !i.equals(j)) : half;
            return trans == 'T' ? whole.transpose() : whole;
        }

        INDArray updated(INDArray addition) {
            return a.add(masked(addition, 0, within(SIDE)));
        }

        void check(INDArray expected, INDArray start, Consumer<INDArray> routine) {
            INDArray operand = lying.copy(start);
            routine.accept(operand);
            assertClose(expected, operand, CLOSE);
        }
    }

    private void forEachVariant(Consumer<Variant> check) {
        for (int number = 0; number < 8 * Lying.values().length; number++) {
            check.accept(new Variant(number));
        }
    }

    private static INDArray banded(INDArray a, int below, int above) {
        return matrix(below + above + 1, a.columns(), (diagonal, j) -> {
            long i = (long) diagonal + j - above;
            return i >= 0 && i < a.rows() ? a.getDouble(i, (long) j) : Double.NaN;
        });
    }

    @Test
    void symmetricProducts() {
        forEachVariant(v -> {
            INDArray x = v.lying.copy(v.x);
            INDArray whole = v.symmetric(SIDE).mmul(x).mul(2).sub(v.y);
            v.check(whole, v.y, y -> level2.symv('f', v.uplo, 2, v.full(), x, -1, y));
            v.check(whole, v.y, y -> level2.spmv('f', v.uplo, 2, v.packed(v.a), x, -1, y));
            INDArray unread = v.y.mul(Double.NaN);
            v.check(v.symmetric(WIDTH).mmul(x), unread, y -> level2.sbmv('f', v.uplo, 1, v.band(), x, 0, y));
        });
    }

    @Test
    void triangularProductsAndSolutions() {
        forEachVariant(v -> {
            INDArray whole = v.triangular(SIDE).mmul(v.x);
            v.check(whole, v.x, x -> level2.trmv('f', v.uplo, v.trans, v.diag, v.full(), x));
            v.check(v.x, whole, x -> level2.trsv('f', v.uplo, v.trans, v.diag, v.full(), x));
            v.check(whole, v.x, x -> level2.tpmv('f', v.uplo, v.trans, v.diag, v.packed(v.a), x));
            v.check(v.x, whole, x -> level2.tpsv('f', v.uplo, v.trans, v.diag, v.packed(v.a), x));
            INDArray narrow = v.triangular(WIDTH).mmul(v.x);
            v.check(narrow, v.x, x -> level2.tbmv('f', v.uplo, v.trans, v.diag, v.band(), x));
            v.check(v.x, narrow, x -> level2.tbsv('f', v.uplo, v.trans, v.diag, v.band(), x));
        });
    }

    @Test
    void generalBandsOfAnyShape() {
        forEachVariant(v -> {
            INDArray a = v.uplo == 'L' ? samples.any(9, 4) : samples.any(4, 9);
            INDArray band = masked(a, 0, (i, j) -> i - j <= 1 && j - i <= 2);
            INDArray applied = v.trans == 'T' ? band.transpose() : band;
            INDArray x = samples.any(applied.columns(), 1);
            INDArray old = samples.any(applied.rows(), 1);
            INDArray stored = v.lying.copy(banded(a, 1, 2));
            v.check(applied.mmul(x).mul(3).add(old), old, y -> level2.gbmv('f', v.trans, 1, 2, 3, stored, x, 1, y));
        });
    }

    @Test
    void updatesKeepToTheirTriangle() {
        forEachVariant(v -> {
            INDArray outer = v.x.mmul(v.y.transpose()).mul(2);
            INDArray one = v.updated(v.x.mmul(v.x.transpose()).mul(2));
            INDArray two = v.updated(outer.add(outer.transpose()));
            v.check(v.a.add(outer), v.a, a -> level2.ger('f', 2, v.lying.copy(v.x), v.y, a));
            v.check(one, v.a, a -> level2.syr('f', v.uplo, SIDE, 2, v.x, a));
            v.check(two, v.a, a -> level2.syr2('f', v.uplo, 2, v.x, v.y, a));
            v.check(v.packed(one), v.packed(v.a), a -> level2.spr('f', v.uplo, 2, v.x, a));
            v.check(v.packed(two), v.packed(v.a), a -> level2.spr2('f', v.uplo, 2, v.x, v.y, a));

            INDArray p = samples.any(SIDE, 3);
            INDArray q = samples.any(SIDE, 3);
            INDArray givenP = v.lying.copy(v.trans == 'T' ? p.transpose() : p);
            INDArray givenQ = v.trans == 'T' ? q.transpose() : q;
            INDArray pq = p.mmul(q.transpose());
            INDArray rankK = v.updated(p.mmul(p.transpose()).mul(2).add(v.a));
            INDArray rank2K = v.updated(pq.add(pq.transpose()).mul(2).add(v.a));
            v.check(rankK, v.a, c -> level3.syrk('f', v.uplo, v.trans, 2, givenP, 2, c));
            v.check(rank2K, v.a, c -> level3.syr2k('f', v.uplo, v.trans, 2, givenP, givenQ, 2, c));
        });
    }

    @Test
    void structuredMatricesOnEitherSide() {
        for (char side : "LR".toCharArray()) {
            forEachVariant(v -> {
                INDArray b = side == 'L' ? samples.any(SIDE, 3) : samples.any(3, SIDE);
                INDArray symmetric = side == 'L' ? v.symmetric(SIDE).mmul(b) : b.mmul(v.symmetric(SIDE));
                INDArray triangular = side == 'L' ? v.triangular(SIDE).mmul(b) : b.mmul(v.triangular(SIDE));
                v.check(symmetric.mul(2).sub(b), b, c -> level3.symm('f', side, v.uplo, 2, v.full(), b, -1, c));
                v.check(triangular.mul(2), b, c -> level3.trmm('f', side, v.uplo, v.trans, v.diag, 2, v.full(), c, c));
                v.check(b.mul(2), triangular, c -> level3.trsm('f', side, v.uplo, v.trans, v.diag, 2, v.full(), c));
            });
        }
    }

    @Test
    void vectorRoutinesOfEveryFloatType() {
        for (DataType type : List.of(DataType.DOUBLE, DataType.FLOAT, DataType.FLOAT16, DataType.BFLOAT16)) {
            INDArray x = Lying.STRIDED.copy(rows(row(3, -8, 1, 8)), type);
            INDArray y = Lying.STRIDED.copy(rows(row(2, 4, -6, 0)).transpose(), type);
            assertEquals(-32, level1.dot(4, 1, x, y));
            assertEquals(-26, level1.dot(2, 1, x, y));
            assertEquals(20, level1.asum(x));
            assertEquals(List.of(1, 2), List.of(level1.iamax(x), level1.iamin(x)));
            level1.swap(x, y);
            level1.rot(3, x, y, 0.5, 2);
            level1.axpy(2, 2, x, y);
            assertClose(rows(row(7, -14, -1, 0)), x, 0);
            assertClose(rows(row(11.5, -40, 12.5, 8)).transpose(), y, 0);
            level2.symv('f', 'L', 1, identity(4).castTo(type), x, 0, y);
            assertClose(x.transpose(), y, 0);
        }
    }

    @Test
    void buffersTakeOffsetsAndIncrements() {
        DataBuffer x = Nd4j.createFromArray(9.0, 1, 9, -2, 9, 3).data();
        DataBuffer y = Nd4j.createFromArray(0.0, 0, 10, 20, 30).data();
        assertEquals(60, level1.dot(3, x, 1, 2, y, 2, 1));
        assertEquals(6, level1.asum(3, x, 1, 2));
        assertEquals(2, level1.iamax(3, x, 1, 2));
        assertEquals(1, level1.iamax(2, Nd4j.createFromArray(1.0, 9, -3, 0, 7), 2));
        level1.axpy(3, 2, x, 1, 2, y, 2, 1);
        level1.copy(2, x, 1, 4, y, 0, 1);
        assertRefused("do not fit", () -> level1.copy(3, x, 0, 1, y, 1, 2));
        assertRefused("positive", () -> level1.asum(3, x, 0, -1));
        assertArrayEquals(row(1, 3, 12, 16, 36), y.asDouble());
    }

    @Test
    void normsNeitherOverflowNorVanish() {
        assertEquals(5e30, level1.nrm2(Nd4j.createFromArray(3e30f, -4e30f)), 1e24);
        assertEquals(5e-30, level1.nrm2(Nd4j.createFromArray(3e-30f, -4e-30f)), 1e-36);
        assertEquals(5e300, level1.nrm2(Nd4j.createFromArray(3e300, -4e300)), 1e286);
        assertEquals(0, level1.nrm2(Nd4j.zeros(3)));
    }

    @Test
    void rotgZeroesTheSecondNumber() {
        for (double[] known :
                new double[][] {{4, 3, 5, 0.6, 0.8, 0.6}, {3, -4, -5, -1 / 0.6, -0.6, 0.8}, {0, 0, 0, 0, 1, 0}}) {
            INDArray all = rows(row(known[0]), row(known[1]), row(9), row(9));
            level1.rotg(all.getRow(0), all.getRow(1), all.getRow(2), all.getRow(3));
            assertArrayEquals(row(known[2], known[3], known[4], known[5]), all.toDoubleVector(), 1e-15);
        }
    }

    @Test
    void badCallsChangeNothing() {
        INDArray a = samples.any(3, 3);
        INDArray x = Nd4j.ones(DataType.DOUBLE, 4);
        assertRefused("do not fit", () -> level1.rot(4, x, a.getRow(0), 0, 1));
        assertRefused("must be 4x4", () -> level2.trsv('f', 'L', 'N', 'N', a, x));
        assertRefused("needs 10 elements", () -> level2.tpmv('f', 'L', 'N', 'N', a, x));
        assertRefused("at least 4 rows", () -> level2.gbmv('f', 'N', 2, 1, 1, a, a.getRow(0), 0, x));
        assertRefused("negative", () -> level2.gbmv('f', 'N', -1, 1, 1, a, a.getRow(0), 0, x));
        assertRefused("uplo", () -> level2.trmv('f', '?', 'N', 'N', identity(4), x));
        assertRefused("3 rows", () -> level3.trsm('f', 'L', 'L', 'N', 'N', 2, a, x.reshape(4, 1)));
        assertClose(Nd4j.ones(4), x, 0);
    }
}
