//! Linear systems, in batches.

use nd4rs_core::{Result, ensure};
use nd4rs_linalg::triangular::{self, Triangle};
use nd4rs_linalg::{least_squares, lu};
use nd4rs_op::{Call, Op, Plan};

use crate::matrices::{Matrices, OnCopies, on_host, transposed_if};

pub static OPS: &[Op] = &[
    Op::custom("lstsq", &OnCopies(solve_least_squares)).inputs(2).also(&["MatrixSolveLs"]),
    Op::custom("solve", &OnCopies(solve)).inputs(2),
    Op::custom("solve_ls", &OnCopies(solve_least_squares)).inputs(2),
    Op::custom("triangular_solve", &OnCopies(solve_triangular)).inputs(2),
];

/// The flag transposes the matrix.
fn solve(call: Call) -> Result<Plan> {
    let [a, b] = call.first_inputs()?;
    let spec = Matrices::square(a)?.solutions(b)?;
    let layout = transposed_if(call.flag_or(0, false), a)?;
    on_host(call, [spec], move |host, outputs| lu::solve(host, a.relaid(&layout), b, outputs[0]))
}

/// Flags: whether the triangle is the lower one, whether to transpose it, and (for `trsm`) whether
/// its diagonal is ones.
fn solve_triangular(call: Call) -> Result<Plan> {
    let [a, b] = call.first_inputs()?;
    let spec = Matrices::square(a)?.solutions(b)?;
    let is_transposed = call.flag_or(1, false);
    let layout = transposed_if(is_transposed, a)?;
    let triangle = Triangle {
        is_lower: call.flag_or(0, true) != is_transposed,
        has_unit_diagonal: call.flag_or(2, false),
    };
    on_host(call, [spec], move |host, outputs| {
        triangular::solve(host, a.relaid(&layout), triangle, b, outputs[0])
    })
}

/// The float is the weight of ‖x‖². As in TensorFlow it counts only with the flag "fast", which
/// changes nothing else.
fn solve_least_squares(call: Call) -> Result<Plan> {
    let [a, b] = call.first_inputs()?;
    let ridge = if call.flag_or(0, true) { call.float_or(0, 0.0) } else { 0.0 };
    ensure!(ridge >= 0.0, "the regulariser must be 0 or more, but is {ridge}");
    on_host(call, [Matrices::of(a)?.solutions(b)?], move |host, outputs| {
        least_squares::solve(host, a, b, ridge, outputs[0])
    })
}
