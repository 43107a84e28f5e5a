package io.nd4rs.internal.samediff;

import static io.nd4rs.internal.samediff.Tensors.counting;
import static io.nd4rs.internal.samediff.Tensors.divideOrZero;
import static io.nd4rs.internal.samediff.Tensors.indicator;
import static io.nd4rs.internal.samediff.Tensors.join;
import static io.nd4rs.internal.samediff.Tensors.part;
import static io.nd4rs.internal.samediff.Tensors.product;
import static io.nd4rs.internal.samediff.Tensors.transposed;
import static io.nd4rs.internal.samediff.Tensors.withLastAxis;

import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Solvers, factorisations and functions of matrices, in batches. The gradient at a symmetric input is symmetric. */
final class MatrixRules {
    private static final int WHOLE = -1;

    private MatrixRules() {}

    static void addTo(Rules rules) {
        rules.each("matrix_inverse", pass -> product(transposed(pass.y()), pass.dy(), transposed(pass.y()))
                .negi());
        rules.each("matrix_determinant", MatrixRules::determinant);
        rules.each("log_matrix_determinant logdet", MatrixRules::logDeterminant);
        rules.joint("solve", pass -> solved(pass, pass.flagAt(0, false), Call.of("solve", pass.x(0), pass.dy())));
        rules.joint("triangular_solve", MatrixRules::triangularSolved);
        rules.joint("lstsq solve_ls", MatrixRules::leastSquares);
        rules.each("cholesky", MatrixRules::cholesky);
        rules.each("lu", MatrixRules::lu);
        rules.each("qr", MatrixRules::qr);
        rules.each("svd", MatrixRules::svd);
    }

    /** Keeps so many diagonals below the main one, and so many above. */
    static INDArray band(INDArray matrices, int below, int above) {
        return Call.of("matrix_band_part", matrices).ints(below, above).first();
    }

    private static INDArray belowDiagonal(INDArray matrices) {
        return matrices.sub(band(matrices, 0, WHOLE));
    }

    private static INDArray identityLike(INDArray matrices) {
        return band(Nd4j.onesLike(matrices), 0, 0);
    }

    private static INDArray solveTriangle(INDArray triangle, boolean isLower, INDArray right) {
        return Call.of("triangular_solve", triangle, right)
                .flags(isLower, false)
                .first();
    }

    /** Returns left · upper⁻ᵀ. */
    private static INDArray overTransposed(INDArray left, INDArray upper) {
        return transposed(solveTriangle(upper, false, transposed(left)));
    }

    private static INDArray logDeterminant(Pass pass) {
        INDArray inverse = Call.of("matrix_inverse", pass.x()).first();
        return transposed(inverse).mul(withLastAxis(withLastAxis(pass.dy())));
    }

    /** The determinant is ± the product of the singular values. Unlike the inverse, they exist for a singular matrix too. */
    private static INDArray determinant(Pass pass) {
        INDArray[] factors = Call.of("svd", pass.x()).ints(0, 1, 0).all();
        INDArray signs =
                Call.of("matrix_determinant", product(factors[1], factors[2])).first();
        INDArray atProducts = withLastAxis(signs.mul(pass.dy()));
        INDArray atValues = Call.of("reduce_prod_bp", factors[0], atProducts)
                .ints(-1)
                .flags(true)
                .first();
        return product(factors[1].mul(transposed(withLastAxis(atValues))), transposed(factors[2]));
    }

    /** The call lacks only its last flag, which says whether to transpose the matrix. */
    private static INDArray[] solved(Pass pass, boolean wasTransposed, Call solver) {
        INDArray atRight = solver.flags(!wasTransposed).first();
        INDArray atMatrix = product(atRight, transposed(pass.y())).negi();
        return new INDArray[] {wasTransposed ? transposed(atMatrix) : atMatrix, atRight};
    }

    private static INDArray[] triangularSolved(Pass pass) {
        boolean isLower = pass.flagAt(0, true);
        Call solver = Call.of("triangular_solve", pass.x(0), pass.dy()).flags(isLower);
        INDArray[] gradients = solved(pass, pass.flagAt(1, false), solver);
        gradients[0] = isLower ? band(gradients[0], WHOLE, 0) : band(gradients[0], 0, WHOLE);
        return gradients;
    }

    /** By the normal equations of the shorter side, so the matrix must have full rank unless there is a ridge. */
    private static INDArray[] leastSquares(Pass pass) {
        INDArray a = pass.x(0);
        INDArray b = pass.x(1);
        INDArray x = pass.y();
        boolean isTall = a.size(-2) >= a.size(-1);
        INDArray gram = isTall ? product(transposed(a), a) : product(a, transposed(a));
        gram.addi(identityLike(gram).muli(pass.flagAt(0, true) ? pass.floatAt(0, 0) : 0));
        INDArray atB;
        INDArray atA;
        if (isTall) {
            INDArray pulled = Call.of("solve", gram, pass.dy()).first();
            atB = product(a, pulled);
            atA = product(b.sub(product(a, x)), transposed(pulled));
        } else {
            atB = Call.of("solve", gram, product(a, pass.dy())).first();
            INDArray unexplained = pass.dy().sub(product(transposed(a), atB));
            atA = product(Call.of("solve", gram, b).first(), transposed(unexplained));
        }
        return new INDArray[] {atA.subi(product(atB, transposed(x))), atB};
    }

    private static INDArray cholesky(Pass pass) {
        INDArray upper = transposed(pass.y());
        INDArray inner = product(upper, pass.dy());
        INDArray halfLower = belowDiagonal(inner).addi(band(inner, 0, 0).divi(2));
        INDArray oneSided = overTransposed(solveTriangle(upper, false, halfLower), upper);
        return oneSided.add(transposed(oneSided)).divi(2);
    }

    /** Both triangles lie in the first output. The second lists the row of the input that each of their rows stands for. */
    private static INDArray lu(Pass pass) {
        INDArray lower = belowDiagonal(pass.y()).addi(identityLike(pass.y()));
        INDArray upper = band(pass.y(), 0, WHOLE);
        INDArray inner = belowDiagonal(product(transposed(lower), belowDiagonal(pass.dy())))
                .addi(band(product(band(pass.dy(), 0, WHOLE), transposed(upper)), 0, WHOLE));
        INDArray atPermuted = overTransposed(solveTriangle(transposed(lower), false, inner), upper);
        INDArray sources = withLastAxis(pass.y(1).castTo(upper.dataType()));
        INDArray permutation = indicator(sources, "equals", counting(upper.dataType(), upper.size(-1)));
        return product(transposed(permutation), atPermuted);
    }

    /** Returns the first columns of a square factor's gradient. The others are an arbitrary basis, and so have no derivative. */
    private static INDArray determinedColumns(Pass pass, int output, long count) {
        INDArray gradient = pass.dy(output);
        long spare = gradient.size(-1) - count;
        if (spare > 0 && part(gradient, -1, count, spare).amaxNumber().doubleValue() != 0) {
            throw new UnsupportedOperationException(
                    "The op " + pass.op().opName() + " has no gradient through the spare columns of a full factor");
        }
        return part(gradient, -1, 0, count);
    }

    private static INDArray qr(Pass pass) {
        long side = Math.min(pass.x().size(-2), pass.x().size(-1));
        long spare = pass.x().size(-1) - side;
        INDArray q = part(pass.y(0), -1, 0, side);
        INDArray r = part(part(pass.y(1), -2, 0, side), -1, 0, side);
        INDArray atQ = determinedColumns(pass, 0, side);
        INDArray atRows = part(pass.dy(1), -2, 0, side);
        if (spare == 0) {
            return throughSquareR(q, r, atQ, atRows);
        }
        // The spare columns of R are Qᵀ times those of the input.
        INDArray atSpare = part(atRows, -1, side, spare);
        atQ = atQ.add(product(part(pass.x(), -1, side, spare), transposed(atSpare)));
        return join(q.rank() - 1, throughSquareR(q, r, atQ, part(atRows, -1, 0, side)), product(q, atSpare));
    }

    private static INDArray throughSquareR(INDArray q, INDArray r, INDArray atQ, INDArray atR) {
        INDArray inner = product(r, transposed(atR)).subi(product(transposed(atQ), q));
        INDArray mirrored = band(inner, WHOLE, 0).addi(transposed(belowDiagonal(inner)));
        return overTransposed(product(q, mirrored).addi(atQ), r);
    }

    private static INDArray svd(Pass pass) {
        long side = pass.y().size(-1);
        INDArray[] factors = pass.outputCount() > 1
                ? new INDArray[] {pass.y(0), part(pass.y(1), -1, 0, side), part(pass.y(2), -1, 0, side)}
                : Call.of("svd", pass.x()).ints(0, 1, 0).all();
        INDArray u = factors[1];
        INDArray v = factors[2];
        INDArray byValues = product(u.mul(transposed(withLastAxis(pass.dy()))), transposed(v));
        if (pass.outputCount() == 1) {
            return byValues;
        }
        INDArray values = transposed(withLastAxis(factors[0]));
        return byValues.addi(throughVectors(u, values, v, determinedColumns(pass, 1, side)))
                .addi(transposed(throughVectors(v, values, u, determinedColumns(pass, 2, side))));
    }

    /** Returns the share of the gradient at U·S·Vᵀ that comes through U. The singular values are a row. */
    private static INDArray throughVectors(INDArray u, INDArray values, INDArray v, INDArray atU) {
        INDArray squares = values.mul(values);
        INDArray within = product(transposed(u), atU);
        INDArray turning = divideOrZero(within.sub(transposed(within)), squares.sub(transposed(squares)));
        INDArray outside = divideOrZero(atU.sub(product(u, within)), values);
        return product(product(u, turning.mul(values)).addi(outside), transposed(v));
    }
}
