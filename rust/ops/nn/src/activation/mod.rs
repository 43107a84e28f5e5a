//! Activations that are custom ops, and the gradients of all. A `_bp` op takes the activation's input and the gradient
//! at its output.

mod crelu;
mod prelu;
mod softmax;

use nd4rs_core::{Layout, Result, View};
use nd4rs_cpu::elementwise::Params;
use nd4rs_cpu::formulas::activation::*;
use nd4rs_cpu::formulas::arithmetic::{CLIP, CUBE};
use nd4rs_cpu::formulas::layer::LEAKY;
use nd4rs_op::arguments::ensure_shape;
use nd4rs_op::plan::{Planned, PlannedInPlace};
use nd4rs_op::{Call, Elementwise, Op, leading_params};

const FORWARD: [i8; 4] = [1, 1, 0, 0];
const BACKWARD: [i8; 4] = [2, 1, 0, 0];

/// How the gradient at an output of this shape lies. SameDiff passes one number when the output is the loss itself.
fn gradient_layout(gradient: View, shape: &[usize]) -> Result<Layout> {
    if gradient.len() == 1 {
        return Layout::new(shape, &vec![0; shape.len()]);
    }
    ensure_shape(gradient, shape)?;
    Ok(gradient.layout().clone())
}

fn elu_scales(call: &Call) -> Result<Params> {
    Ok(leading_params(&[call.float_or(0, 1.0), 1.0]))
}

fn selu_scales(_: &Call) -> Result<Params> {
    Ok(leading_params(&SELU_SCALES))
}

fn leaky_slope(call: &Call) -> Result<Params> {
    Ok(leading_params(&[call.float_or(0, 0.01)]))
}

fn relu_range(call: &Call) -> Result<Params> {
    Ok(leading_params(&[call.float_or(0, 0.0), f64::INFINITY]))
}

fn relu6_range(call: &Call) -> Result<Params> {
    Ok(leading_params(&[call.float_or(0, 0.0), 6.0]))
}

pub static OPS: &[Op] = &[
    Op::custom("softmax", FORWARD, &softmax::Softmax).in_place(),
    Op::custom("softmax_bp", BACKWARD, &softmax::SoftmaxGradient).in_place(),
    Op::custom("log_softmax", FORWARD, &PlannedInPlace(softmax::logarithm)).in_place(),
    Op::custom("log_softmax_bp", BACKWARD, &PlannedInPlace(softmax::logarithm_gradient)).in_place(),
    Op::custom("crelu", FORWARD, &Planned(crelu::forward)),
    Op::custom("crelu_bp", BACKWARD, &Planned(crelu::gradient)),
    Op::custom("relu", [1, 1, 1, 0], &Elementwise::broadcast(&CLIP).params(relu_range)).in_place(),
    Op::custom("relu6", [1, 1, 1, 0], &Elementwise::broadcast(&CLIP).params(relu6_range)).in_place(),
    Op::custom("lrelu", [1, 1, -2, 0], &Elementwise::broadcast(&LEAKY).params(leaky_slope)).in_place(),
    Op::custom("selu", FORWARD, &Elementwise::broadcast(&ELU).params(selu_scales)).in_place(),
    Op::custom("sigmoid", FORWARD, &Elementwise::broadcast(&SIGMOID)).in_place(),
    Op::custom("hardsigmoid", FORWARD, &Elementwise::broadcast(&HARD_SIGMOID)).in_place(),
    Op::custom("tanh", FORWARD, &Elementwise::broadcast(&TANH)).in_place(),
    Op::custom("hardtanh", FORWARD, &Elementwise::broadcast(&HARD_TANH)).in_place(),
    Op::custom("rationaltanh", FORWARD, &Elementwise::broadcast(&RATIONAL_TANH)).in_place(),
    Op::custom("rectifiedtanh", FORWARD, &Elementwise::broadcast(&RECTIFIED_TANH)).in_place(),
    Op::custom("softplus", FORWARD, &Elementwise::broadcast(&SOFTPLUS)).in_place(),
    Op::custom("softsign", FORWARD, &Elementwise::broadcast(&SOFTSIGN)).in_place(),
    Op::custom("cube", FORWARD, &Elementwise::broadcast(&CUBE)).in_place(),
    Op::custom("prelu", [2, 1, 0, 0], &prelu::Prelu).in_place(),
    Op::custom("prelu_bp", [3, 2, 0, 0], &prelu::PreluGradient).in_place(),
    Op::custom("elu", [1, 1, -2, 0], &Elementwise::broadcast(&ELU).params(elu_scales)).in_place(),
    Op::custom("elu_bp", [2, 1, -2, 0], &Elementwise::broadcast(&ELU_GRADIENT).params(elu_scales)).in_place(),
    Op::custom("selu_bp", BACKWARD, &Elementwise::broadcast(&ELU_GRADIENT).params(selu_scales)).in_place(),
    Op::custom("relu_bp", BACKWARD, &Elementwise::broadcast(&RELU_GRADIENT)).in_place().also(&["ReluGrad"]),
    Op::custom("relu6_bp", BACKWARD, &Elementwise::broadcast(&RELU6_GRADIENT)).in_place(),
    Op::custom("lrelu_bp", [2, 1, -2, 0], &Elementwise::broadcast(&LEAKY_RELU_GRADIENT).params(leaky_slope)).in_place(),
    Op::custom("thresholdedrelu", FORWARD, &Elementwise::broadcast(&THRESHOLDED_RELU)).in_place(),
    Op::custom("thresholdedrelu_bp", BACKWARD, &Elementwise::broadcast(&RELU_GRADIENT)).in_place(),
    Op::custom("sigmoid_bp", BACKWARD, &Elementwise::broadcast(&SIGMOID_GRADIENT)).in_place(),
    Op::custom("hardsigmoid_bp", BACKWARD, &Elementwise::broadcast(&HARD_SIGMOID_GRADIENT)).in_place(),
    Op::custom("tanh_bp", BACKWARD, &Elementwise::broadcast(&TANH_GRADIENT)).in_place().also(&["TanhGrad"]),
    Op::custom("hardtanh_bp", BACKWARD, &Elementwise::broadcast(&HARD_TANH_GRADIENT)).in_place(),
    Op::custom("rationaltanh_bp", BACKWARD, &Elementwise::broadcast(&RATIONAL_TANH_GRADIENT)).in_place(),
    Op::custom("rectifiedtanh_bp", BACKWARD, &Elementwise::broadcast(&RECTIFIED_TANH_GRADIENT)).in_place(),
    Op::custom("softplus_bp", BACKWARD, &Elementwise::broadcast(&SOFTPLUS_GRADIENT)).in_place().also(&["SoftplusGrad"]),
    Op::custom("softsign_bp", BACKWARD, &Elementwise::broadcast(&SOFTSIGN_GRADIENT)).in_place().also(&["SoftsignGrad"]),
    Op::custom("cube_bp", BACKWARD, &Elementwise::broadcast(&CUBE_GRADIENT)).in_place(),
];
