//! Factorisations and functions of matrices. All but `eig` take batches.

use nd4rs_core::{DType, Result, ensure};
use nd4rs_linalg::lu::{self, Determinant};
use nd4rs_linalg::square_root::square_root;
use nd4rs_linalg::{cholesky, eigen, qr, svd};
use nd4rs_op::{Call, Op, Spec, Specs};

use crate::matrices::{Matrices, OnCopies, like_square_input};

pub static OPS: &[Op] = &[
    Op::custom("cholesky", [1, 1, 0, 0], &CHOLESKY).in_place(),
    Op::custom("eig", [1, 2, 0, 0], &EIG),
    Op::custom("log_matrix_determinant", [1, 1, 0, 0], &LOG_DETERMINANT),
    Op::custom("logdet", [1, 1, 0, 0], &LOG_DETERMINANT_BY_CHOLESKY),
    Op::custom("lu", [1, 2, 0, 0], &LU),
    Op::custom("matrix_determinant", [1, 1, 0, 0], &DETERMINANT),
    Op::custom("matrix_inverse", [1, 1, 0, 0], &INVERSE).in_place(),
    Op::custom("qr", [1, 2, 0, 0], &QR),
    Op::custom("sqrtm", [1, 1, 0, 0], &SQUARE_ROOT),
    Op::custom("svd", [1, 1, 0, 3], &SVD),
];

static CHOLESKY: OnCopies =
    OnCopies { shapes: like_square_input, run: |call| cholesky::factor_symmetric(call.inputs[0], call.outputs[0]) };

static INVERSE: OnCopies =
    OnCopies { shapes: like_square_input, run: |call| lu::invert(call.inputs[0], call.outputs[0]) };

static SQUARE_ROOT: OnCopies =
    OnCopies { shapes: like_square_input, run: |call| square_root(call.inputs[0], call.outputs[0]) };

fn number_each(call: &Call) -> Result<Specs> {
    Matrices::square(call.inputs[0])?.each(&[]).alone()
}

static DETERMINANT: OnCopies =
    OnCopies { shapes: number_each, run: |call| lu::determinant(Determinant::Plain, call.inputs[0], call.outputs[0]) };

static LOG_DETERMINANT: OnCopies = OnCopies {
    shapes: number_each,
    run: |call| lu::determinant(Determinant::LogOfMagnitude, call.inputs[0], call.outputs[0]),
};

static LOG_DETERMINANT_BY_CHOLESKY: OnCopies =
    OnCopies { shapes: number_each, run: |call| cholesky::log_determinant(call.inputs[0], call.outputs[0]) };

/// The integer argument is the code of the permutation's type.
static LU: OnCopies = OnCopies {
    shapes: |call| {
        let a = Matrices::square(call.inputs[0])?;
        let dtype = DType::from_code(call.int_or(0, DType::I32.code()))?;
        ensure!(matches!(dtype, DType::I32 | DType::I64), "a permutation is INT or LONG, not {dtype}");
        Ok([a.each(&[a.rows, a.rows]), Spec { dtype, ..a.each(&[a.rows]) }].into_iter().collect())
    },
    run: |call| lu::factor_with_permutation(call.inputs[0], call.outputs[0], call.outputs[1]),
};

/// The flag asks for a square Q.
static QR: OnCopies = OnCopies {
    shapes: |call| {
        let a = Matrices::of(call.inputs[0])?;
        let inner = if call.flag_or(0, false) { a.rows } else { a.shorter_side() };
        Ok([a.each(&[a.rows, inner]), a.each(&[inner, a.columns])].into_iter().collect())
    },
    run: |call| qr::factor(call.inputs[0], call.outputs[0], call.outputs[1]),
};

/// Integer arguments: whether U and V are square, whether they are wanted, and a choice of method that is not needed.
static SVD: OnCopies = OnCopies {
    shapes: |call| {
        let (a, [are_square, are_wanted]) = (Matrices::of(call.inputs[0])?, call.first_ints()?);
        let vectors = |side| a.each(&[side, if are_square != 0 { side } else { a.shorter_side() }]);
        let outputs = [a.each(&[a.shorter_side()]), vectors(a.rows), vectors(a.columns)];
        Ok(outputs.into_iter().take(if are_wanted != 0 { 3 } else { 1 }).collect())
    },
    run: |call| {
        svd::factor(call.inputs[0], call.outputs[0], call.outputs.get(1).copied(), call.outputs.get(2).copied())
    },
};

static EIG: OnCopies = OnCopies {
    shapes: |call| {
        let a = Matrices::square(call.inputs[0])?.single()?;
        Ok([a.each(&[a.rows, 2]), a.each(&[a.rows, a.rows, 2])].into_iter().collect())
    },
    run: |call| eigen::general(call.inputs[0], call.outputs[0], call.outputs[1]),
};
