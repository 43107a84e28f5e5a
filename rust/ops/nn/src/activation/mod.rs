//! Activations that are custom ops, and the gradients of all. A `_bp` op takes the activation's
//! input and the gradient at its output.

mod crelu;
mod prelu;
mod softmax;

use nd4rs_core::{Layout, Result, View};
use nd4rs_dispatch::exact;
use nd4rs_op::arguments::ensure_shape;
use nd4rs_op::plan::{Planned, PlannedInPlace};
use nd4rs_op::{Call, Elementwise, Op};
use nd4rs_spec::formulas::activation::*;
use nd4rs_spec::formulas::arithmetic::{CLIP, CUBE};
use nd4rs_spec::formulas::layer::LEAKY;
use nd4rs_spec::{Formula, Params, leading_params};

/// How the gradient at an output of this shape lies. SameDiff passes one number when the output is
/// the loss itself.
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

/// Changes only negative elements.
const fn rectifier(formula: &'static Formula) -> Elementwise {
    Elementwise::broadcast(formula).driven_by(exact::rectify)
}

pub static OPS: &[Op] = &[
    Op::custom("softmax", &softmax::Softmax).in_place(),
    Op::custom("softmax_bp", &PlannedInPlace(softmax::gradient)).inputs(2).in_place(),
    Op::custom("log_softmax", &PlannedInPlace(softmax::log_softmax)).in_place(),
    Op::custom("log_softmax_bp", &PlannedInPlace(softmax::log_softmax_gradient))
        .inputs(2)
        .in_place(),
    Op::custom("crelu", &Planned(crelu::forward)),
    Op::custom("crelu_bp", &Planned(crelu::gradient)).inputs(2),
    Op::custom("relu", &Elementwise::broadcast(&CLIP).params(relu_range)).floats(1).in_place(),
    Op::custom("relu6", &Elementwise::broadcast(&CLIP).params(relu6_range)).floats(1).in_place(),
    Op::custom("lrelu", &rectifier(&LEAKY).params(leaky_slope)).floats(Op::OPTIONAL).in_place(),
    Op::custom("selu", &Elementwise::broadcast(&ELU).params(selu_scales)).in_place(),
    Op::custom("sigmoid", &Elementwise::broadcast(&SIGMOID)).in_place(),
    Op::custom("hardsigmoid", &Elementwise::broadcast(&HARD_SIGMOID)).in_place(),
    Op::custom("tanh", &Elementwise::broadcast(&TANH)).in_place(),
    Op::custom("hardtanh", &Elementwise::broadcast(&HARD_TANH)).in_place(),
    Op::custom("rationaltanh", &Elementwise::broadcast(&RATIONAL_TANH)).in_place(),
    Op::custom("rectifiedtanh", &Elementwise::broadcast(&RECTIFIED_TANH)).in_place(),
    Op::custom("softplus", &Elementwise::broadcast(&SOFTPLUS)).in_place(),
    Op::custom("softsign", &Elementwise::broadcast(&SOFTSIGN)).in_place(),
    Op::custom("cube", &Elementwise::broadcast(&CUBE)).in_place(),
    Op::custom("prelu", &PlannedInPlace(prelu::forward)).inputs(2).in_place(),
    Op::custom("prelu_bp", &Planned(prelu::gradients)).inputs(3).outputs(2).in_place(),
    Op::custom("elu", &rectifier(&ELU).params(elu_scales)).floats(Op::OPTIONAL).in_place(),
    Op::custom("elu_bp", &Elementwise::broadcast(&ELU_GRADIENT).params(elu_scales))
        .inputs(2)
        .floats(Op::OPTIONAL)
        .in_place(),
    Op::custom("selu_bp", &Elementwise::broadcast(&ELU_GRADIENT).params(selu_scales))
        .inputs(2)
        .in_place(),
    Op::custom("relu_bp", &Elementwise::broadcast(&RELU_GRADIENT))
        .inputs(2)
        .in_place()
        .also(&["ReluGrad"]),
    Op::custom("relu6_bp", &Elementwise::broadcast(&RELU6_GRADIENT)).inputs(2).in_place(),
    Op::custom("lrelu_bp", &Elementwise::broadcast(&LEAKY_RELU_GRADIENT).params(leaky_slope))
        .inputs(2)
        .floats(Op::OPTIONAL)
        .in_place(),
    Op::custom("thresholdedrelu", &Elementwise::broadcast(&THRESHOLDED_RELU)).in_place(),
    Op::custom("thresholdedrelu_bp", &Elementwise::broadcast(&RELU_GRADIENT)).inputs(2).in_place(),
    Op::custom("sigmoid_bp", &Elementwise::broadcast(&SIGMOID_GRADIENT)).inputs(2).in_place(),
    Op::custom("hardsigmoid_bp", &Elementwise::broadcast(&HARD_SIGMOID_GRADIENT))
        .inputs(2)
        .in_place(),
    Op::custom("tanh_bp", &Elementwise::broadcast(&TANH_GRADIENT))
        .inputs(2)
        .in_place()
        .also(&["TanhGrad"]),
    Op::custom("hardtanh_bp", &Elementwise::broadcast(&HARD_TANH_GRADIENT)).inputs(2).in_place(),
    Op::custom("rationaltanh_bp", &Elementwise::broadcast(&RATIONAL_TANH_GRADIENT))
        .inputs(2)
        .in_place(),
    Op::custom("rectifiedtanh_bp", &Elementwise::broadcast(&RECTIFIED_TANH_GRADIENT))
        .inputs(2)
        .in_place(),
    Op::custom("softplus_bp", &Elementwise::broadcast(&SOFTPLUS_GRADIENT))
        .inputs(2)
        .in_place()
        .also(&["SoftplusGrad"]),
    Op::custom("softsign_bp", &Elementwise::broadcast(&SOFTSIGN_GRADIENT))
        .inputs(2)
        .in_place()
        .also(&["SoftsignGrad"]),
    Op::custom("cube_bp", &Elementwise::broadcast(&CUBE_GRADIENT)).inputs(2).in_place(),
];
