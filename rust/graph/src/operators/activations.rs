//! Activations, and softmax.

use nd4rs_core::{DType, Result, ensure, unsupported};
use nd4rs_op::array::Array;
use nd4rs_op::resolve_axis;
use nd4rs_spec::formulas::activation::*;
use nd4rs_spec::formulas::arithmetic::{ADD, AFFINE, CLIP, DIVIDE, MULTIPLY, SCALE, SUBTRACT};
use nd4rs_spec::formulas::comparison::{GREATER, IS_NEGATIVE, LESS};
use nd4rs_spec::formulas::math::{EXP, EXPM1, LOG1P};
use nd4rs_spec::{Fold, Formula};

use super::Operator;
use crate::Node;
use crate::arrays::{Arrays, apply, apply_as, filled, marks, select};
use crate::call::Call;

pub static OPERATORS: &[Operator] = &[
    Operator::unary("Mish", &MISH),
    Operator::unary("Sigmoid", &SIGMOID),
    Operator::unary("Softplus", &SOFTPLUS),
    Operator::unary("Softsign", &SOFTSIGN),
    Operator::unary("Tanh", &TANH),
    Operator::one("Celu", celu).attributes("alpha"),
    Operator::many("Dropout", dropout).inputs(3).since(7).attributes("ratio seed"),
    Operator::one("Elu", elu).attributes("alpha"),
    Operator::one("GeGLU", |call| gated(call, gelu(call)?)).inputs(2).attributes("approximate"),
    Operator::one("Gelu", gelu).attributes("approximate"),
    Operator::one("Hardmax", |call| along_lanes(call, call.at(0)?, mark_largest))
        .attributes("axis"),
    Operator::one("HardSigmoid", hard_sigmoid).attributes("alpha beta"),
    Operator::one("HardSwish", hard_swish),
    Operator::one("LeakyRelu", leaky_relu).attributes("alpha"),
    Operator::one("LogSoftmax", |call| along_lanes(call, call.at(0)?, log_softmax))
        .attributes("axis"),
    Operator::one("PRelu", parametric_relu).inputs(2).since(7),
    Operator::one("Relu", |call| apply(&CLIP, &[call.at(0)?], &RELU_BOUNDS)),
    Operator::one("Selu", selu).since(6).attributes("alpha gamma"),
    Operator::one("Shrink", shrink).attributes("bias lambd"),
    Operator::one("Softmax", |call| along_lanes(call, call.at(0)?, softmax)).attributes("axis"),
    Operator::one("SwiGLU", |call| gated(call, swish(call)?)).inputs(2).attributes("alpha"),
    Operator::one("Swish", swish).attributes("alpha"),
    Operator::one("ThresholdedRelu", thresholded_relu).attributes("alpha"),
];

/// The params that make [`CLIP`] a ReLU.
pub const RELU_BOUNDS: [f64; 2] = [0.0, f64::INFINITY];

pub fn gelu_formula(node: &Node) -> Result<&'static Formula> {
    node.choice("approximate", &[("none", &EXACT_GELU), ("tanh", &PRECISE_GELU)])
}

fn gelu<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    apply(gelu_formula(call)?, &[call.at(0)?], &[])
}

fn gated<'a>(call: &Call<'a>, gate: Array<'a>) -> Result<Array<'a>> {
    apply(&MULTIPLY, &[&gate, call.at(1)?], &[])
}

fn swish<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (x, slope) = (call.at(0)?, call.float_or("alpha", 1.0)?);
    if slope == 1.0 {
        return apply(&SWISH, &[x], &[]);
    }
    let gate = Array::map(&SIGMOID, &[&Array::map(&SCALE, &[x], &[slope])?], &[])?;
    apply(&MULTIPLY, &[x, &gate], &[])
}

fn elu<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    apply(&ELU, &[call.at(0)?], &[call.float_or("alpha", 1.0)?, 1.0])
}

fn selu<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let scales = [call.float_or("alpha", SELU_SCALES[0])?, call.float_or("gamma", SELU_SCALES[1])?];
    apply(&ELU, &[call.at(0)?], &scales)
}

fn celu<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (x, alpha) = (call.at(0)?, call.float_or("alpha", 1.0)?);
    let shrunk = Array::map(&DIVIDE, &[x, &x.number(alpha)?], &[])?;
    let curved = Array::map(&EXPM1, &[&shrunk], &[])?;
    let negative_side = apply_as(x.dtype(), &SCALE, &[&curved], &[alpha])?;
    select(&apply(&IS_NEGATIVE, &[x], &[])?, &negative_side, x)
}

fn hard_sigmoid<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (x, line) = (call.at(0)?, [call.float_or("alpha", 0.2)?, call.float_or("beta", 0.5)?]);
    apply_as(x.dtype(), &CLIP, &[&Array::map(&AFFINE, &[x], &line)?], &[0.0, 1.0])
}

fn hard_swish<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let x = call.at(0)?;
    let gate = Array::map(&AFFINE, &[x], &[1.0 / 6.0, 0.5])?;
    gate.set(&CLIP, &[&gate], &[0.0, 1.0])?;
    apply(&MULTIPLY, &[x, &gate], &[])
}

fn leaky_relu<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let x = call.at(0)?;
    apply(&LEAKY_RELU, &[x, &x.number(call.float_or("alpha", 0.01)?)?], &[])
}

fn parametric_relu<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (x, slope) = (call.at(0)?, call.at(1)?);
    if x.dtype().is_float() {
        return apply(&LEAKY_RELU, &[x, slope], &[]);
    }
    apply(&UNLESS_NEGATIVE, &[x, &apply(&MULTIPLY, &[x, slope], &[])?], &[])
}

fn thresholded_relu<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    apply(&THRESHOLDED_RELU, &[call.at(0)?], &[call.float_or("alpha", 1.0)?])
}

fn shrink<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let x = call.at(0)?.cast(call.at(0)?.dtype().real())?;
    let (bias, edge) = (x.number(call.float_or("bias", 0.0)?)?, call.float_or("lambd", 0.5)?);
    let mut result = x.number(0.0)?;
    for (test, edge, step) in [(&GREATER, edge, &SUBTRACT), (&LESS, -edge, &ADD)] {
        let is_beyond = apply(test, &[&x, &x.number(edge)?], &[])?;
        result = select(&is_beyond, &apply(step, &[&x, &bias], &[])?, &result)?;
    }
    result.cast(call.at(0)?.dtype())
}

fn dropout<'a>(call: &Call<'a>) -> Result<Vec<Array<'a>>> {
    let x = call.at(0)?;
    let is_training = call.item::<f64>(2)?.is_some_and(|flag| flag != 0.0);
    if is_training && call.item::<f64>(1)? != Some(0.0) {
        return Err(unsupported!("dropout in training mode"));
    }
    let dtype = if call.opset < 10 { x.dtype() } else { DType::Bool };
    Ok(vec![x.clone(), filled(call.cx, dtype, &[], 1.0)?.stretched(x.shape())?])
}

pub fn lane_axis(node: &Node) -> Result<i64> {
    node.int_or("axis", if node.opset >= 13 { -1 } else { 1 })
}

/// Before opset 13, a lane is all that lies from the axis on.
pub fn along_lanes<'a>(
    node: &Node,
    x: &Array<'a>,
    function: fn(&Array<'a>, usize) -> Result<Array<'a>>,
) -> Result<Array<'a>> {
    ensure!(x.dtype().is_float(), "it takes floats");
    let axis = resolve_axis(lane_axis(node)?, x.rank())?;
    if node.opset >= 13 {
        return function(x, axis);
    }
    let (outer, lane) = x.shape().split_at(axis);
    function(&x.shaped(&[outer, lane].map(|sides| sides.iter().product()))?, 1)?.shaped(x.shape())
}

pub fn softmax<'a>(x: &Array<'a>, axis: usize) -> Result<Array<'a>> {
    let result = Array::new(x.cx(), x.dtype(), x.shape())?;
    if x.count() > 0 {
        x.cx().softmax(x.view(), &marks(x.rank(), |other| other == axis), result.output())?;
    }
    Ok(result)
}

/// The peak's own term of 1 stays out of the sum, so that a result near 0 keeps its digits.
pub fn log_softmax<'a>(x: &Array<'a>, axis: usize) -> Result<Array<'a>> {
    let peaks = Array::reduce(Fold::Max, None, &[x], &[axis])?;
    let below_peak = Array::map(&SUBTRACT, &[x, &peaks], &[])?;
    let others = Array::map(&EXP, &[&below_peak], &[])?;
    others.set(&SUBTRACT, &[&others, &mark_largest(x, axis)?], &[])?;
    let logarithms = Array::map(&LOG1P, &[&others.sum(&[axis])?], &[])?;
    apply_as(x.dtype(), &SUBTRACT, &[&below_peak, &logarithms], &[])
}

fn mark_largest<'a>(x: &Array<'a>, axis: usize) -> Result<Array<'a>> {
    let result = Array::new(x.cx(), x.dtype(), x.shape())?;
    if x.count() > 0 {
        x.cx().mark_largest(x.view(), &marks(x.rank(), |other| other == axis), result.output())?;
    }
    Ok(result)
}
