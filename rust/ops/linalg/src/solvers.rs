//! Linear systems, in batches.

use nd4rs_core::{Result, ensure};
use nd4rs_linalg::triangular::{self, Triangle};
use nd4rs_linalg::{least_squares, lu};
use nd4rs_op::{Call, Op, Specs};

use crate::matrices::{Matrices, OnCopies, transposed_if};

pub static OPS: &[Op] = &[
    Op::custom("lstsq", [2, 1, 0, 0], &LEAST_SQUARES).also(&["MatrixSolveLs"]),
    Op::custom("solve", [2, 1, 0, 0], &SOLVE),
    Op::custom("solve_ls", [2, 1, 0, 0], &LEAST_SQUARES),
    Op::custom("triangular_solve", [2, 1, 0, 0], &TRIANGULAR_SOLVE),
];

fn square_system(call: &Call) -> Result<Specs> {
    Matrices::square(call.inputs[0])?.solutions(call.inputs[1])
}

/// The flag transposes the matrix.
static SOLVE: OnCopies = OnCopies {
    shapes: square_system,
    run: |call| {
        let [a, b] = call.first_inputs()?;
        lu::solve(a.relaid(&transposed_if(call.flag_or(0, false), a)?), b, call.outputs[0])
    },
};

/// Flags: whether the triangle is the lower one, whether to transpose it, and (for `trsm`) whether its diagonal is ones.
static TRIANGULAR_SOLVE: OnCopies = OnCopies {
    shapes: square_system,
    run: |call| {
        let ([a, b], is_transposed) = (call.first_inputs()?, call.flag_or(1, false));
        let triangle =
            Triangle { is_lower: call.flag_or(0, true) != is_transposed, has_unit_diagonal: call.flag_or(2, false) };
        triangular::solve(a.relaid(&transposed_if(is_transposed, a)?), triangle, b, call.outputs[0])
    },
};

/// The float is the weight of ‖x‖². As in TensorFlow it counts only with the flag "fast", which changes nothing else.
fn ridge(call: &Call) -> f64 {
    if call.flag_or(0, true) { call.float_or(0, 0.0) } else { 0.0 }
}

static LEAST_SQUARES: OnCopies = OnCopies {
    shapes: |call| {
        ensure!(ridge(call) >= 0.0, "the regulariser must be 0 or more, but is {}", ridge(call));
        Matrices::of(call.inputs[0])?.solutions(call.inputs[1])
    },
    run: |call| least_squares::solve(call.inputs[0], call.inputs[1], ridge(call), call.outputs[0]),
};
