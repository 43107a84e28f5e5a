//! Products and sums that are composed from other kernels.

mod batched;
mod cross;
mod matrix;
mod tensor;
mod trace;

use nd4rs_core::{Layout, Result, View, ensure, invalid};
use nd4rs_dispatch::elements_of;
use nd4rs_op::plan::Planned;
use nd4rs_op::{Call, Elementwise, Op, Spec};
use nd4rs_spec::formulas::arithmetic::AXPY;
use nd4rs_spec::leading_params;

pub static OPS: &[Op] = &[
    Op::custom("axpy", &SCALED_SUM).inputs(2).floats(Op::OPTIONAL),
    Op::custom("batched_gemm", &batched::BatchedGemm)
        .inputs(Op::VARIABLE)
        .outputs(Op::VARIABLE)
        .ints(9),
    Op::custom("cross", &Planned(cross::cross)).inputs(2),
    Op::custom("matmul", &matrix::Matmul)
        .inputs(2)
        .ints(Op::OPTIONAL)
        .also(&["mMul", "mmul", "gemm", "gemv", "dot"]),
    Op::custom("matmul_bp", &Planned(matrix::matmul_gradient))
        .inputs(3)
        .outputs(2)
        .ints(Op::OPTIONAL),
    Op::custom("tensormmul", &Planned(tensor::tensordot))
        .inputs(2)
        .ints(Op::VARIABLE)
        .also(&["tensordot"]),
    Op::custom("tensormmul_bp", &Planned(tensor::tensordot_gradient))
        .inputs(3)
        .outputs(2)
        .ints(Op::VARIABLE),
    Op::custom("trace", &Planned(trace::trace)),
];

/// alpha·x + y, where alpha is the third input, or else the float.
static SCALED_SUM: Elementwise =
    Elementwise::broadcast(&AXPY).params(|call| match call.inputs.get(2) {
        Some(&alpha) => {
            ensure!(alpha.len() == 1, "alpha must be one number, not {alpha:?}");
            Ok(leading_params(&elements_of(alpha)?))
        }
        None => Ok(leading_params(&[call.float_or(0, 1.0)])),
    });

/// The outputs of the gradient of a product, whose inputs are the two factors and the gradient of
/// the result.
fn gradient_specs(call: Call) -> Result<[Spec; 2]> {
    let [x, y, _] = call.first_inputs()?;
    ensure!(
        x.dtype().is_float() && y.dtype().is_float(),
        "only floating-point arrays have gradients"
    );
    Ok([Spec::like(x), Spec::like(y)])
}

/// Lays a gradient out in the shape of its result. SameDiff passes one number when that result is
/// the loss itself.
fn spread(gradient: View, shape: &[usize]) -> Result<Layout> {
    if gradient.len() == 1 {
        return Layout::new(shape, &vec![0; shape.len()]);
    }
    let is_long = |size: &&usize| **size != 1;
    let fits = gradient.shape().iter().filter(is_long).eq(shape.iter().filter(is_long));
    gradient
        .reshaped(shape)
        .filter(|_| fits)
        .ok_or_else(|| invalid!("the gradient must have shape {shape:?}"))
}
