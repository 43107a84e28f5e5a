package io.nd4rs.conformance;

import static io.nd4rs.conformance.Suite.REALS;

import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.blas.Level2;
import org.nd4j.linalg.api.blas.Level3;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.BlasWrapper;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.factory.ops.NDLinalg;

/** The BLAS routines that work on nd4j-native. The backend's own tests have the others. */
final class BlasCases {
    private static final int SIDE = 5;
    private static final int PACKED = SIDE * (SIDE + 1) / 2;

    private BlasCases() {}

    static void addTo(Suite suite) {
        suite.op("blas level 1", REALS, in -> {
            BlasWrapper blas = Nd4j.getBlasWrapper();
            INDArray x = in.exactly(9);
            INDArray y = in.exactly(9);
            List<Object> numbers = List.of(blas.dot(x, y), blas.nrm2(x), blas.asum(x), blas.iamax(y));
            blas.level1().scal(9, 0.5, y);
            blas.swap(x, y);
            blas.level1().axpy(5, 1.5, x, y);
            return List.of(numbers, x, y, blas.copy(x, in.exactly(9)));
        });
        suite.op("blas rot", REALS, in -> {
            INDArray[] pair = {in.exactly(9), in.exactly(9)};
            Nd4j.getBlasWrapper().level1().rot(7, pair[0], pair[1], 0.6, 0.8);
            return pair;
        });
        suite.differsUnlessDense("blas rot");
        suite.op("blas gemv", REALS, in -> Nd4j.getBlasWrapper()
                .gemv((Number) 2.0, in.exactly(3, SIDE), in.exactly(SIDE, 1), 0.5, in.exactly(3, 1)));

        long[] vector = {SIDE};
        long[] square = {SIDE, SIDE};
        routine(suite, "ger", square, (in, a) -> level2().ger('f', 2, in.exactly(SIDE), in.exactly(SIDE), a));
        routine(suite, "gbmv", vector, (in, y) -> level2().gbmv(
                        'f', 'T', 1, 2, 2, in.exactly(square), in.exactly(SIDE), 0.5, y));
        for (char uplo : "LU".toCharArray()) {
            routine(suite, "symv " + uplo, vector, (in, y) -> level2().symv(
                            'f', uplo, 2, in.exactly(square), in.exactly(SIDE), 0.5, y));
            routine(suite, "sbmv " + uplo, vector, (in, y) -> level2().sbmv(
                            'f', uplo, 2, in.exactly(SIDE + 2, SIDE), in.exactly(SIDE), 0.5, y));
            routine(suite, "tbmv " + uplo, vector, (in, x) -> level2().tbmv(
                            'f', uplo, 'N', 'U', in.exactly(SIDE + 1, SIDE), x));
            routine(suite, "tpsv " + uplo, vector, (in, x) -> level2().tpsv(
                            'f', uplo, 'T', 'U', in.exactly(PACKED), x));
            routine(suite, "syr " + uplo, square, (in, a) -> level2().syr('f', uplo, SIDE, 2, in.exactly(SIDE), a));
            routine(suite, "syr2 " + uplo, square, (in, a) -> level2().syr2(
                            'f', uplo, 2, in.exactly(SIDE), in.exactly(SIDE), a));
            routine(suite, "spr " + uplo, new long[] {PACKED}, (in, a) -> level2().spr(
                            'f', uplo, 2, in.exactly(SIDE), a));
            routine(suite, "symm " + uplo, square, (in, c) -> level3().symm(
                            'f', 'R', uplo, 2, in.exactly(square), in.exactly(square), 0.5, c));
            routine(suite, "syrk " + uplo, square, (in, c) -> level3().syrk(
                            'f', uplo, 'N', 2, in.exactly(SIDE, 1), 0.5, c));
            routine(suite, "syr2k " + uplo, square, (in, c) -> level3().syr2k(
                            'f', uplo, 'N', 2, in.exactly(SIDE, 3), in.exactly(SIDE, 3), 0.5, c));
            suite.opLike(
                    "blas trsm " + uplo,
                    REALS,
                    in -> {
                        INDArray b = in.exactly(square);
                        level3().trsm('f', 'L', uplo, 'T', 'U', 2, in.exactly(square), b);
                        return b;
                    },
                    in -> {
                        INDArray b = in.exactly(square).mul(2);
                        INDArray a = in.exactly(square).transpose().dup('c');

                        IntStream.range(0, SIDE).forEach(i -> a.putScalar(i, i, 1));
                        return new NDLinalg().triangularSolve(a, b, uplo == 'U', false);
                    });
        }
        // nd4j-native hands OpenBLAS the memory of any matrix as if it were dense and column-major.
        suite.differs(
                "blas by columns .* \\[(C|STRIDED|OFFSET|SCALAR|EMPTY|C, F|F, .*)]",
                KnownDifference.like("\\[[A-Z, ]+]$", "[F]"));
    }

    /** Adds a routine that changes an array of the given shape. */
    private static void routine(Suite suite, String name, long[] shape, BiConsumer<Operands, INDArray> call) {
        suite.op("blas by columns " + name, REALS, in -> {
            INDArray changed = in.exactly(shape);
            call.accept(in, changed);
            return changed;
        });
    }

    private static Level2 level2() {
        return Nd4j.getBlasWrapper().level2();
    }

    private static Level3 level3() {
        return Nd4j.getBlasWrapper().level3();
    }
}
