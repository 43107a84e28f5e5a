//! The gradients of the ops of two operands that broadcast. Each takes x, y and the gradient of the result.

use nd4rs_core::{DType, Dims, Result, Tensor, View, broadcast_shapes, broadcasts_to, ensure};
use nd4rs_cpu::copy::copy;
use nd4rs_cpu::elementwise::{Formula, shared_type};
use nd4rs_cpu::formulas::arithmetic::{AXPY, DIVIDE, MULTIPLY, NEGATE};
use nd4rs_cpu::formulas::gradient::*;
use nd4rs_cpu::reduce::reduce;
use nd4rs_op::arguments::{ensure_fits, ensure_shape, scalar_of, sizes};
use nd4rs_op::plan::{Plan, Planned, PlannedInPlace, write_reshaped, zero};
use nd4rs_op::{AxisMarks, Call, Op, Reshaped, Spec, elements_of, leading_params, sum_to_shape};

use self::Slope::{Of, One, Zero};
use crate::steps::{spread, sum_of, write};

/// How the gradient of one operand follows from that of the result.
#[derive(Clone, Copy)]
enum Slope {
    Zero,
    One,
    /// A formula of the result's gradient, and then of these inputs.
    Of(&'static Formula, &'static [usize]),
}

const X: usize = 0;
const Y: usize = 1;
const MINUS_ONE: Slope = Of(&NEGATE, &[]);

/// The factor in the slope of a square, which is the only param of any formula here.
const PARAMS: &[f64] = &[2.0];

macro_rules! row {
    ($name:literal, $by_x:expr, $by_y:expr) => {
        Op::custom($name, [3, 2, 0, 0], &Planned(|call| gradients(call, [$by_x, $by_y])))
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
    Op::custom("broadcastgradientargs", [2, 2, 0, 0], &Planned(summed_axes))
        .in_place()
        .also(&["BroadcastGradientArgs"]),
    Op::custom("apply_sgd", [2, 1, -2, 0], &PlannedInPlace(descend)).in_place().also(&["ApplyGradientDescent"]),
];

fn gradients(call: Call, slopes: [Slope; 2]) -> Result<Plan> {
    let [x, y, gradient] = call.first_inputs()?;
    let shape = broadcast_shapes(x.shape(), y.shape())?;
    let is_broadcast = broadcasts_to(gradient.shape(), &shape);
    if !is_broadcast {
        ensure_fits(gradient, &shape)?;
    }
    Plan::many([x, y].map(Spec::like), move |outputs| {
        let fitted = if is_broadcast { Reshaped::unchanged(gradient) } else { Reshaped::new(gradient, &shape)? };
        let (fitted, layout) = (fitted.view(), spread(fitted.view(), &shape)?);
        slopes
            .into_iter()
            .zip(outputs)
            .try_for_each(|(slope, &output)| pass(slope, fitted.relaid(&layout), call, output))
    })
}

fn pass(slope: Slope, gradient: View, call: Call, output: View) -> Result<()> {
    let is_summed = output.len() != gradient.len();
    match slope {
        Zero => zero(output),
        _ if gradient.is_empty() => zero(output),
        One if is_summed => sum_to_shape(gradient, output)?,
        One => copy(gradient, output),
        Of(formula, others) => {
            let inputs: Vec<View> = [gradient].into_iter().chain(others.iter().map(|&i| call.inputs[i])).collect();
            if is_summed { sum_terms(formula, &inputs, output)? } else { write(formula, &inputs, PARAMS, output)? }
        }
    }
    Ok(())
}

fn sum_terms(formula: &'static Formula, inputs: &[View], output: View) -> Result<()> {
    let gradient = inputs[0];
    // A reduction maps at most two inputs on its way.
    if inputs.len() > 2 {
        let terms = Tensor::new(shared_type(inputs).real(), gradient.shape(), gradient.order())?;
        write(formula, inputs, PARAMS, terms.view())?;
        return sum_to_shape(terms.view(), output);
    }
    let mut shape = Dims::from_elem(1, gradient.rank() - output.rank());
    shape.extend_from_slice(output.shape());
    let summed: AxisMarks = shape.iter().map(|&size| size == 1).collect();
    write_reshaped(output, &shape, |output| reduce(sum_of(formula), inputs, &summed, &leading_params(PARAMS), output))
}

/// From two shapes, the axes of their broadcast over which each one's gradient is summed.
fn summed_axes(call: Call) -> Result<Plan> {
    let [x, y] = call.first_inputs()?;
    ensure!(x.rank() <= 1 && y.rank() <= 1, "the inputs must be vectors of sizes");
    let shapes = [sizes(&elements_of(x)?)?, sizes(&elements_of(y)?)?];
    let whole = broadcast_shapes(&shapes[0], &shapes[1])?;
    let [first, second] = shapes.map(|shape| {
        let own = |axis: usize| (axis + shape.len()).checked_sub(whole.len()).map(|own| shape[own]);
        let axes: Vec<i64> = (0..whole.len()).filter(|&i| own(i) != Some(whole[i])).map(|i| i as i64).collect();
        Plan::listing(Spec::new(if x.dtype().is_float() { DType::I64 } else { x.dtype() }, &[axes.len()]), axes)
    });
    first?.and(second?)
}

/// One step of gradient descent. The rate is a third input, or else the floating-point argument.
fn descend(call: Call) -> Result<Plan> {
    let [parameters, gradient] = call.first_inputs()?;
    ensure_shape(gradient, parameters.shape())?;
    let rate: f64 = call.inputs.get(2).map_or_else(|| Ok(call.first_floats::<1>()?[0]), |&rate| scalar_of(rate))?;
    Plan::one(Spec::like(parameters), move |output| write(&AXPY, &[gradient, parameters], &[-rate], output))
}
