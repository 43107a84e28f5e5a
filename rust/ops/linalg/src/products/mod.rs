//! Products and sums that are composed from other kernels.

mod batched;
mod cross;
mod matrix;
mod tensor;
mod trace;

use nd4rs_core::{Layout, Result, View, ensure, invalid};
use nd4rs_cpu::formulas::arithmetic::AXPY;
use nd4rs_op::{Behaviour, Call, Elementwise, Op, Spec, Specs, elements_of, leading_params};

pub static OPS: &[Op] = &[
    Op::custom("axpy", [2, 1, -2, 0], &SCALED_SUM),
    Op::custom("batched_gemm", [-1, -1, 0, 9], &batched::BatchedGemm),
    Op::custom("cross", [2, 1, 0, 0], &cross::Cross),
    Op::custom("matmul", [2, 1, 0, -2], &matrix::Matmul).also(&["mMul", "mmul", "gemm", "gemv", "dot"]),
    Op::custom("matmul_bp", [3, 2, 0, -2], &matrix::MatmulGradient),
    Op::custom("tensormmul", [2, 1, 0, -1], &tensor::TensorProduct).also(&["tensordot"]),
    Op::custom("tensormmul_bp", [3, 2, 0, -1], &tensor::TensorProductGradient),
    Op::custom("trace", [1, 1, 0, 0], &trace::Trace),
];

/// alpha·x + y, where alpha is the third input, or else the float.
static SCALED_SUM: Elementwise = Elementwise::broadcast(&AXPY).params(|call| match call.inputs.get(2) {
    Some(&alpha) => {
        ensure!(alpha.len() == 1, "alpha must be one number, not {alpha:?}");
        Ok(leading_params(&elements_of(alpha)?))
    }
    None => Ok(leading_params(&[call.float_or(0, 1.0)])),
});

/// The outputs of the gradient of a product, whose inputs are the two factors and the gradient of the result.
fn gradient_specs(product: &dyn Behaviour, call: &Call) -> Result<Specs> {
    let [x, y, gradient] = call.first_inputs()?;
    ensure!(x.dtype().is_float() && y.dtype().is_float(), "only floating-point arrays have gradients");
    spread(gradient, &product.shapes(call)?[0].shape)?;
    Ok([Spec::like(x), Spec::like(y)].into_iter().collect())
}

/// Lays a gradient out in the shape of its result. SameDiff passes one number when that result is the loss itself.
fn spread(gradient: View, shape: &[usize]) -> Result<Layout> {
    if gradient.len() == 1 {
        return Layout::new(shape, &vec![0; shape.len()]);
    }
    let is_long = |size: &&usize| **size != 1;
    let fits = gradient.shape().iter().filter(is_long).eq(shape.iter().filter(is_long));
    gradient.reshaped(shape).filter(|_| fits).ok_or_else(|| invalid!("the gradient must have shape {shape:?}"))
}
