package io.nd4rs.linalg;

import static io.nd4rs.linalg.Samples.assertClose;
import static io.nd4rs.linalg.Samples.assertOrthonormalColumns;
import static io.nd4rs.linalg.Samples.assertRefused;
import static io.nd4rs.linalg.Samples.identity;
import static io.nd4rs.linalg.Samples.masked;
import static io.nd4rs.linalg.Samples.matrix;
import static io.nd4rs.linalg.Samples.product;
import static io.nd4rs.linalg.Samples.row;
import static io.nd4rs.linalg.Samples.rows;
import static io.nd4rs.linalg.Samples.run;
import static io.nd4rs.linalg.Samples.tolerance;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.linalg.Samples.Lying;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.blas.Blas;
import org.nd4j.linalg.api.blas.BlasException;
import org.nd4j.linalg.api.blas.Lapack;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** ND4J's {@code Lapack}, judged by residuals. */
@Tag("anyDevice")
class LapackTest {
    private static final int[][] SHAPES = {{1, 1}, {2, 2}, {1, 6}, {6, 1}, {9, 9}, {40, 7}, {7, 40}, {33, 50}, {65, 65}
    };
    private static final List<DataType> TYPES = List.of(DataType.DOUBLE, DataType.FLOAT, DataType.FLOAT16);

    private final Samples samples = new Samples();
    private final Lapack lapack = Nd4j.getBlasWrapper().lapack();
    private final DataType oldType = Nd4j.dataType();
    private final DataType oldFloatType = Nd4j.defaultFloatingPointType();

    @BeforeEach
    void makeFactorsDouble() {
        Nd4j.setDefaultDataTypes(DataType.DOUBLE, DataType.DOUBLE);
    }

    @AfterEach
    void restoreTypes() {
        Nd4j.setDefaultDataTypes(oldType, oldFloatType);
    }

    private interface Check {
        void of(INDArray original, INDArray operand, double tolerance);
    }

    /** Types and layouts take turns, so that each kind of matrix meets every pair of them. */
    private void forEachKind(int[][] shapes, Check check) {
        for (int round = 0; round < shapes.length; round++) {
            int turn = round;
            for (INDArray a : samples.kinds(shapes[round][0], shapes[round][1])) {
                DataType type = shapes == SHAPES ? TYPES.get(turn % 3) : DataType.DOUBLE;
                INDArray operand = List.of(Lying.values()).get(turn++ / 3 % 3).copy(a, type);
                check.of(Lying.C.copy(operand), operand, tolerance(type));
            }
        }
    }

    private void checkGetrf(INDArray original, INDArray a, double tolerance) {
        INDArray pivots = lapack.getrf(a);
        assertEquals(DataType.INT32, pivots.dataType());
        assertArrayEquals(new long[] {1, Math.min(a.rows(), a.columns())}, pivots.shape());
        INDArray lower = lapack.getLFactor(a);
        assertEquals(1.0, lower.normmaxNumber().doubleValue(), "the pivots are the largest");
        assertClose(original, lapack.getPFactor(a.rows(), pivots).mmul(lower).mmul(lapack.getUFactor(a)), tolerance);
    }

    private void checkGeqrf(INDArray original, INDArray a, double tolerance) {
        if (a.rows() < a.columns()) {
            assertRefused("wide", () -> lapack.geqrf(a, null));
            return;
        }
        INDArray r = Nd4j.create(a.dataType(), a.columns(), a.columns()).assign(7);
        lapack.geqrf(a, r);
        assertOrthonormalColumns(a, tolerance);
        assertClose(masked(r, 0, (i, j) -> i <= j), r, 0);
        assertClose(original, product(a, r), tolerance);
    }

    private void checkGesvd(INDArray original, INDArray a, double tolerance) {
        INDArray values = Nd4j.create(a.dataType(), Math.min(a.rows(), a.columns()));
        INDArray u = Nd4j.create(a.dataType(), a.rows(), a.rows());
        INDArray vt = Nd4j.create(a.dataType(), new long[] {a.columns(), a.columns()}, 'f');
        lapack.gesvd(a, values, u, vt);
        assertClose(original, a, 0);
        assertOrthonormalColumns(u, tolerance);
        assertOrthonormalColumns(vt, tolerance);
        for (int i = 0; i < values.length(); i++) {
            assertTrue(values.getDouble(i) >= (i + 1 < values.length() ? values.getDouble(i + 1) : 0));
        }
        INDArray diagonal = matrix(a.rows(), a.columns(), (i, j) -> i.equals(j) ? values.getDouble(i) : 0);
        assertClose(original, product(u, diagonal, vt), tolerance);

        INDArray alone = values.like();
        lapack.gesvd(a, alone, null, null);
        assertClose(values, alone, tolerance);
        INDArray thin = Nd4j.create(a.dataType(), values.length(), a.columns());
        lapack.gesvd(a, alone, null, thin);
        assertClose(values, product(a, thin.transpose()).norm2(0), tolerance);
    }

    private void checkSyev(INDArray original, INDArray a, double tolerance) {
        if (a.rows() != a.columns()) {
            assertRefused("not square", () -> lapack.syev('V', 'L', a, Nd4j.create(a.rows())));
            return;
        }
        INDArray values = Nd4j.create(a.dataType(), a.rows());
        INDArray alone = values.like();
        assertEquals(0, lapack.syev('n', 'u', a, alone));
        assertClose(original, a, 0);
        assertEquals(0, lapack.syev('V', 'U', a, values));
        assertClose(values, alone, tolerance);
        for (int i = 1; i < values.length(); i++) {
            assertTrue(values.getDouble(i - 1) <= values.getDouble(i));
        }
        assertOrthonormalColumns(a, tolerance);
        INDArray whole = matrix(a.rows(), a.rows(), (i, j) -> original.getDouble(Math.min(i, j), Math.max(i, j)));
        assertClose(whole, product(a.mulRowVector(values), a.transpose()), tolerance);
    }

    private List<Check> checks() {
        return List.of(this::checkGetrf, this::checkGeqrf, this::checkGesvd, this::checkSyev);
    }

    @Test
    void factorsMultiplyBack() {
        checks().forEach(check -> forEachKind(SHAPES, check));
    }

    /** faer changes method at 128, and the pool starts to help with LU at about 200. */
    @Test
    @Tag("slow")
    void largeFactorsMultiplyBack() {
        checks().forEach(check -> forEachKind(new int[][] {{129, 129}, {300, 140}, {140, 300}, {300, 300}}, check));
    }

    /** Each reflection leaves only the rounding errors of the last, which soon fall below the normal range. */
    @Test
    void theFactorsOfALargeMatrixOfOnesAreOrthonormal() {
        for (DataType type : List.of(DataType.FLOAT, DataType.DOUBLE)) {
            for (int side : new int[] {33, 129, 200}) {
                INDArray ones = Nd4j.ones(type, side, side);
                List<INDArray> factors = List.of(ones.dup(), ones.dup(), ones.dup(), ones.dup());
                lapack.geqrf(factors.get(0), ones.like());
                lapack.gesvd(ones, Nd4j.create(type, side), factors.get(1), factors.get(2));
                lapack.syev('V', 'U', factors.get(3), Nd4j.create(type, side));
                factors.forEach(factor -> assertOrthonormalColumns(factor, tolerance(type)));
            }
        }
    }

    @Test
    void sizesAtWhichNd4jNativeFails() {
        INDArray a = samples.any(100, 100);
        checkGetrf(a, a.dup('f'), 1e-11);
        INDArray b = samples.any(200, 200);
        checkGesvd(b, b.dup('f'), 1e-11);
    }

    @Test
    void extremeScalesNeitherOverflowNorVanish() {
        for (double scale : new double[] {1e-250, 1e250}) {
            INDArray a = samples.any(6, 6).mul(scale);
            checkGetrf(a, a.dup(), 1e-13);
            checkGeqrf(a, a.dup(), 1e-13);
            checkSyev(a, a.dup(), 1e-13);
            INDArray diagonal = rows(row(0, 3), row(-4, 0)).mul(scale);
            assertClose(Nd4j.createFromArray(4 * scale, 3 * scale), run("svd", diagonal, 0, 0, 16)[0], 1e-15);
        }
    }

    @Test
    void getrfHasOneBasedPivotsAndLogsASingularMatrix() {
        INDArray a = rows(row(1, 2, 1), row(2, 4, 0), row(4, 8, 8));
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        PrintStream err = System.err;
        System.setErr(new PrintStream(log, true, StandardCharsets.UTF_8));
        try {
            assertArrayEquals(new int[] {3, 2, 3}, lapack.getrf(a).toIntVector());
        } finally {
            System.setErr(err);
        }
        assertClose(rows(row(4, 8, 8), row(0.5, 0, -4), row(0.25, 0, -1)), a, 0);
        assertTrue(log.toString(StandardCharsets.UTF_8).contains("singular, since U is zero at (2, 2)"));
        assertRefused("singular", () -> lapack.getri(3, a, 3, new int[] {3, 2, 3}, null, 0, 0));
    }

    @Test
    void getriInverts() {
        for (Lying lying : Lying.values()) {
            INDArray original = samples.any(20, 20);
            INDArray a = lying.copy(original);
            int[] pivots = lapack.getrf(a).toIntVector();
            assertRefused("pivots from 1 to 20", () -> lapack.getri(20, a, 20, new int[20], null, 0, 0));
            lapack.getri(20, a, 20, pivots, null, 0, 0);
            assertClose(identity(20), original.mmul(a), 1e-11);
        }
    }

    @Test
    void potrfReadsOneTriangleAndClearsTheOther() {
        int turn = 0;
        for (int side : new int[] {1, 5, 70, 401}) {
            for (boolean lower : new boolean[] {true, false}) {
                INDArray whole = samples.positiveDefinite(side);
                DataType type = TYPES.get(turn / 3 % 2);
                INDArray a = List.of(Lying.values())
                        .get(turn++ % 3)
                        .copy(masked(whole, Double.NaN, (i, j) -> lower ? i >= j : i <= j), type);
                lapack.potrf(a, lower);
                INDArray l = lower ? a : a.transpose();
                assertClose(masked(l, 0, (i, j) -> i >= j), l, 0);
                assertClose(whole, product(l, l.transpose()), tolerance(type));
            }
        }
    }

    @Test
    void potrfNamesTheMinorAtFaultAndChangesNothing() {
        for (int[] sideAndRow : new int[][] {{4, 2}, {400, 70}, {400, 333}}) {
            INDArray a = identity(sideAndRow[0]).muli(4).putScalar(sideAndRow[1], sideAndRow[1], -1.0);
            INDArray before = a.dup();
            assertEquals(
                    sideAndRow[1] + 1,
                    assertThrows(BlasException.class, () -> lapack.potrf(a, true))
                            .getErrorCode());
            assertClose(before, a, 0);
        }
    }

    @Test
    void resultsDoNotDependOnTheThreads() {
        INDArray a = samples.positiveDefinite(450);
        Supplier<List<INDArray>> work = () -> List.of(run("matrix_inverse", a)[0], run("cholesky", a)[0]);
        Blas blas = Nd4j.factory().blas();
        int threads = blas.getMaxThreads();
        try {
            blas.setMaxThreads(1);
            List<INDArray> alone = work.get();
            blas.setMaxThreads(3);
            List<INDArray> shared = work.get();
            assertClose(identity(450), a.mmul(shared.get(0)), 1e-10);
            assertClose(alone.get(0), shared.get(0), 0);
            assertClose(alone.get(1), shared.get(1), 0);
        } finally {
            blas.setMaxThreads(threads);
        }
    }

    @Test
    void theWrappersDriversSolve() {
        INDArray a = samples.positiveDefinite(6);
        INDArray x = samples.any(6, 2);
        int[] pivots = new int[6];
        assertClose(x, Nd4j.getBlasWrapper().gesv(a.dup(), pivots, a.mmul(x)), 1e-12);
        assertArrayEquals(lapack.getrf(a.dup()).toIntVector(), pivots);
        for (char uplo : "LU".toCharArray()) {
            INDArray b = a.mmul(x);
            Nd4j.getBlasWrapper().posv(uplo, a.dup(), b.getColumn(1));
            assertClose(x.getColumn(1), b.getColumn(1), 1e-12);
        }
        INDArray b = Nd4j.createFromArray(10.0, 99);
        Nd4j.getBlasWrapper().gelsd(rows(row(1, 2)), b);
        assertClose(Nd4j.createFromArray(2.0, 4), b, 1e-14);
    }

    @Test
    void badCallsChangeNothing() {
        INDArray a = samples.any(3, 3);
        INDArray before = a.dup();
        assertRefused("matrix", () -> lapack.getrf(Nd4j.ones(3)));
        assertRefused("floating-point", () -> lapack.getrf(Nd4j.ones(DataType.INT32, 3, 3)));
        assertRefused("shape [3, 3]", () -> lapack.geqrf(a, Nd4j.create(2, 2)));
        assertRefused("shape [3]", () -> lapack.syev('V', 'L', a, Nd4j.create(2)));
        assertRefused("jobz", () -> lapack.syev('X', 'L', a, Nd4j.create(3)));
        assertRefused("room for 2 vectors", () -> lapack.gesvd(a, Nd4j.create(3), Nd4j.create(3, 2), null));
        assertRefused("Pivot 4", () -> lapack.getPFactor(3, Nd4j.createFromArray(4, 2, 3)));
        assertClose(before, a, 0);
    }
}
