//! Factorisations and functions of matrices. All but `eig` take batches.

use nd4rs_core::{DType, Output, Result, View, ensure};
use nd4rs_dispatch::Host;
use nd4rs_linalg::lu::{self, Determinant};
use nd4rs_linalg::square_root::square_root;
use nd4rs_linalg::{cholesky, eigen};
use nd4rs_op::{Call, Op, Plan, Spec};

use crate::matrices::{Matrices, OnCopies, on_host};

pub static OPS: &[Op] = &[
    Op::custom("cholesky", &OnCopies(|call| matrix_each(call, cholesky::factor_symmetric)))
        .in_place(),
    Op::custom("eig", &OnCopies(eig)).outputs(2),
    Op::custom("log_matrix_determinant", &OnCopies(|call| number_each(call, log_determinant))),
    Op::custom("logdet", &OnCopies(|call| number_each(call, cholesky::log_determinant))),
    Op::custom("lu", &OnCopies(lu)).outputs(2),
    Op::custom("matrix_determinant", &OnCopies(|call| number_each(call, determinant))),
    Op::custom("matrix_inverse", &OnCopies(|call| matrix_each(call, lu::invert))).in_place(),
    Op::custom("qr", &OnCopies(qr)).outputs(2),
    Op::custom("sqrtm", &OnCopies(|call| matrix_each(call, square_root))),
    Op::custom("svd", &OnCopies(svd)).ints(3),
];

type MatrixFunction = fn(&Host, View, Output) -> Result<()>;

/// Turns square matrices into others.
fn matrix_each(call: Call, function: MatrixFunction) -> Result<Plan> {
    let [a] = call.first_inputs()?;
    Matrices::square(a)?;
    on_host(call, [Spec::like(a)], move |host, outputs| function(host, a, outputs[0]))
}

/// Turns square matrices into numbers.
fn number_each(call: Call, function: MatrixFunction) -> Result<Plan> {
    let [a] = call.first_inputs()?;
    let spec = Matrices::square(a)?.each(&[]);
    on_host(call, [spec], move |host, outputs| function(host, a, outputs[0]))
}

fn determinant(host: &Host, a: View, output: Output) -> Result<()> {
    lu::determinant(host, Determinant::Plain, a, output)
}

fn log_determinant(host: &Host, a: View, output: Output) -> Result<()> {
    lu::determinant(host, Determinant::LogOfMagnitude, a, output)
}

/// The integer argument is the code of the permutation's type.
fn lu(call: Call) -> Result<Plan> {
    let [input] = call.first_inputs()?;
    let a = Matrices::square(input)?;
    let dtype = DType::from_code(call.int_or(0, DType::I32.code()))?;
    ensure!(matches!(dtype, DType::I32 | DType::I64), "a permutation is INT or LONG, not {dtype}");
    let specs = [a.each(&[a.rows, a.rows]), Spec { dtype, ..a.each(&[a.rows]) }];
    on_host(call, specs, move |host, outputs| {
        lu::factor_with_permutation(host, input, outputs[0], outputs[1])
    })
}

/// The flag asks for a square Q.
fn qr(call: Call) -> Result<Plan> {
    let [input] = call.first_inputs()?;
    let a = Matrices::of(input)?;
    let inner = if call.flag_or(0, false) { a.rows } else { a.shorter_side() };
    let specs = [a.each(&[a.rows, inner]), a.each(&[inner, a.columns])];
    Plan::many(specs, move |cx, outputs| cx.qr(input, outputs[0], outputs[1]))
}

/// Integer arguments: whether U and V are square, whether they are computed, and a choice of method
/// that is not needed.
fn svd(call: Call) -> Result<Plan> {
    let [input] = call.first_inputs()?;
    let a = Matrices::of(input)?;
    let [are_square, has_vectors] = call.first_ints()?.map(|flag| flag != 0);
    let vectors = |side| a.each(&[side, if are_square { side } else { a.shorter_side() }]);
    let specs = [a.each(&[a.shorter_side()]), vectors(a.rows), vectors(a.columns)];
    Plan::many(specs.into_iter().take(if has_vectors { 3 } else { 1 }), move |cx, outputs| {
        cx.svd(input, outputs[0], outputs.get(1).copied(), outputs.get(2).copied())
    })
}

fn eig(call: Call) -> Result<Plan> {
    let [input] = call.first_inputs()?;
    let a = Matrices::square(input)?.single()?;
    let specs = [a.each(&[a.rows, 2]), a.each(&[a.rows, a.rows, 2])];
    on_host(call, specs, move |host, outputs| eigen::general(host, input, outputs[0], outputs[1]))
}
