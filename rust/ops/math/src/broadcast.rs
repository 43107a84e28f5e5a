//! The gradients of the ops of two operands that broadcast. Each takes x, y and the gradient of the
//! result.

use nd4rs_core::{
    DType, Dims, Output, Result, Subview, View, broadcast_shapes, broadcasts_to, ensure,
};
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_op::arguments::{ensure_fits, ensure_shape, sizes};
use nd4rs_op::plan::{Plan, Planned, PlannedInPlace, write_reshaped};
use nd4rs_op::{AxisMarks, Call, Op, Reshaped, Spec, sum_to_shape};
use nd4rs_spec::formulas::arithmetic::{AXPY, DIVIDE, MULTIPLY, NEGATE};
use nd4rs_spec::formulas::gradient::*;
use nd4rs_spec::{Formula, leading_params};

use self::Derivative::{Of, One, Zero};
use crate::steps::{input_or_float, map_into, mapped, sum_of};

/// How the gradient of one operand follows from that of the result.
#[derive(Clone, Copy)]
enum Derivative {
    Zero,
    One,
    /// A formula of the result's gradient, and then of these inputs.
    Of(&'static Formula, &'static [usize]),
}

const X: usize = 0;
const Y: usize = 1;
const MINUS_ONE: Derivative = Of(&NEGATE, &[]);

/// The factor in the derivative of a square, which is the only param of any formula here.
const PARAMS: &[f64] = &[2.0];

macro_rules! row {
    ($name:literal, $by_x:expr, $by_y:expr) => {
        Op::custom($name, &Planned(|call| gradients(call, [$by_x, $by_y]))).inputs(3).outputs(2)
    };
}

pub static OPS: &[Op] = &[
    row!("add_bp", One, One),
    row!("subtract_bp", One, MINUS_ONE),
    row!("reversesubtract_bp", MINUS_ONE, One),
    row!("multiply_bp", Of(&MULTIPLY, &[Y]), Of(&MULTIPLY, &[X])),
    row!("divide_bp", Of(&DIVIDE, &[Y]), Of(&BY_DIVISOR, &[X, Y])),
    row!("realdiv_bp", Of(&DIVIDE, &[Y]), Of(&BY_DIVISOR, &[X, Y])),
    row!("reversedivide_bp", Of(&BY_DIVISOR, &[Y, X]), Of(&DIVIDE, &[X])),
    row!("floordiv_bp", Zero, Zero),
    row!("floormod_bp", One, Of(&BY_FLOORED_MODULUS, &[X, Y])),
    row!("mod_bp", One, Of(&BY_FLOORED_MODULUS, &[X, Y])),
    row!("reversemod_bp", Of(&BY_TRUNCATED_MODULUS, &[Y, X]), One),
    row!("maximum_bp", Of(&WHERE_LARGER, &[X, Y]), Of(&WHERE_LARGER, &[Y, X])),
    row!("minimum_bp", Of(&WHERE_LARGER, &[Y, X]), Of(&WHERE_LARGER, &[X, Y])),
    row!("squaredsubtract_bp", Of(&TIMES_DIFFERENCE, &[X, Y]), Of(&TIMES_DIFFERENCE, &[Y, X])),
    row!("Pow_bp", Of(&BY_BASE, &[X, Y]), Of(&BY_EXPONENT, &[X, Y])),
    Op::custom("broadcastgradientargs", &Planned(summed_axes))
        .inputs(2)
        .outputs(2)
        .in_place()
        .also(&["BroadcastGradientArgs"]),
    Op::custom("apply_sgd", &PlannedInPlace(descend))
        .inputs(2)
        .floats(Op::OPTIONAL)
        .in_place()
        .also(&["ApplyGradientDescent"]),
];

fn gradients(call: Call, derivatives: [Derivative; 2]) -> Result<Plan> {
    let [x, y, gradient] = call.first_inputs()?;
    let shape = broadcast_shapes(x.shape(), y.shape())?;
    let is_broadcast = broadcasts_to(gradient.shape(), &shape);
    if !is_broadcast {
        ensure_fits(gradient, &shape)?;
    }
    Plan::many([x, y].map(Spec::like), move |cx, outputs| {
        let fitted = if is_broadcast {
            Reshaped::unchanged(gradient)
        } else {
            Reshaped::new(cx, gradient, &shape)?
        };
        let gradient = Subview::new(fitted.view()).broadcast(&shape)?;
        for (derivative, &output) in derivatives.into_iter().zip(outputs) {
            backpropagate(cx, derivative, gradient.view(), call.inputs, output)?;
        }
        Ok(())
    })
}

/// `gradient` has the shape of the result, and `output` that of one operand.
fn backpropagate(
    cx: &Context,
    derivative: Derivative,
    gradient: View,
    operands: &[View],
    output: Output,
) -> Result<()> {
    let is_summed = output.len() != gradient.len();
    match derivative {
        Zero => cx.zero(output),
        _ if gradient.is_empty() => cx.zero(output),
        One if is_summed => sum_to_shape(cx, gradient, output),
        One => cx.copy(gradient, output),
        Of(formula, others) => {
            let others = others.iter().map(|&i| operands[i]);
            let inputs: Vec<View> = [gradient].into_iter().chain(others).collect();
            if is_summed {
                sum_terms(cx, formula, &inputs, output)
            } else {
                map_into(cx, formula, &inputs, PARAMS, output)
            }
        }
    }
}

fn sum_terms(
    cx: &Context,
    formula: &'static Formula,
    inputs: &[View],
    output: Output,
) -> Result<()> {
    // A reduction maps at most two inputs on its way.
    if inputs.len() > 2 {
        let terms = mapped(cx, formula, inputs, PARAMS)?;
        return sum_to_shape(cx, terms.view(), output);
    }
    let mut shape = Dims::from_elem(1, inputs[0].rank() - output.rank());
    shape.extend_from_slice(output.shape());
    let summed: AxisMarks = shape.iter().map(|&size| size == 1).collect();
    write_reshaped(cx, output, &shape, |output| {
        cx.reduce(sum_of(formula), inputs, &summed, &leading_params(PARAMS), output)
    })
}

/// From two shapes, the axes of their broadcast over which each one's gradient is summed.
fn summed_axes(call: Call) -> Result<Plan> {
    let [x, y] = call.first_inputs()?;
    ensure!(x.rank() <= 1 && y.rank() <= 1, "the inputs must be vectors of sizes");
    let x_shape = sizes(&elements_of(x)?)?;
    let y_shape = sizes(&elements_of(y)?)?;
    let whole = broadcast_shapes(&x_shape, &y_shape)?;
    let dtype = if x.dtype().is_float() { DType::I64 } else { x.dtype() };
    let listing_axes = |shape: &[usize]| {
        let added = whole.len() - shape.len();
        let is_summed = |&axis: &usize| axis < added || shape[axis - added] != whole[axis];
        let axes: Vec<i64> = (0..whole.len()).filter(is_summed).map(|axis| axis as i64).collect();
        Plan::listing(Spec::new(dtype, &[axes.len()]), axes)
    };
    listing_axes(&x_shape)?.and(listing_axes(&y_shape)?)
}

/// One step of gradient descent. The rate is a third input, or else the floating-point argument.
fn descend(call: Call) -> Result<Plan> {
    let [parameters, gradient] = call.first_inputs()?;
    ensure_shape(gradient, parameters.shape())?;
    let rate = input_or_float(call, 2)?;
    Plan::one(Spec::like(parameters), move |cx, output| {
        map_into(cx, &AXPY, &[gradient, parameters], &[-rate], output)
    })
}
