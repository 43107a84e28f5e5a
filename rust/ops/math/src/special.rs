//! Special functions, and the plain ones that only graphs call by name.

use nd4rs_core::{Result, View, ensure};
use nd4rs_cpu::elementwise::Formula;
use nd4rs_cpu::formulas::arithmetic::{FLOOR, MINIMUM, ROUND_TO_EVEN, SQUARE};
use nd4rs_cpu::formulas::comparison::{GREATER, LESS, LESS_OR_EQUAL};
use nd4rs_cpu::formulas::gamma::*;
use nd4rs_cpu::formulas::math::LOG1P;
use nd4rs_cpu::reduce::{Fold, Reduction};
use nd4rs_op::plan::{Plan, PlannedInPlace};
use nd4rs_op::{Call, Elementwise, Op, Spec};

use crate::steps::{broadcast_spec, count_of, float_type, spread, total, write};

const UNARY: [i8; 4] = [1, 1, 0, 0];

pub static OPS: &[Op] = &[
    Op::custom("Floor", UNARY, &Elementwise::broadcast(&FLOOR)).in_place().also(&["floor"]),
    Op::custom("Log1p", UNARY, &Elementwise::broadcast(&LOG1P)).in_place().also(&["log1p"]),
    Op::custom("rint", UNARY, &Elementwise::broadcast(&ROUND_TO_EVEN)).in_place(),
    Op::custom("square", UNARY, &Elementwise::broadcast(&SQUARE)).in_place(),
    Op::custom("lgamma", UNARY, &PlannedInPlace(|call| function(&LOG_GAMMA, &call.inputs[..1]))).in_place(),
    Op::custom("digamma", UNARY, &PlannedInPlace(|call| function(&DIGAMMA, &call.inputs[..1]))),
    Op::custom("polygamma", [2, 1, 0, 0], &PlannedInPlace(polygamma)).also(&["polyGamma", "PolyGamma"]),
    Op::custom("zeta", [2, 1, 0, 0], &PlannedInPlace(zeta)).also(&["Zeta"]),
    Op::custom("betainc", [3, 1, 0, 0], &PlannedInPlace(incomplete_beta)).also(&["betaInc", "BetaInc"]),
];

fn function<'a>(formula: &'static Formula, inputs: &'a [View<'a>]) -> Result<Plan<'a>> {
    let first_float = inputs.iter().find(|input| input.dtype().is_float()).unwrap_or(&inputs[0]);
    let spec = Spec { dtype: float_type(*first_float), ..broadcast_spec(inputs)? };
    Plan::one(spec, move |output| write(formula, inputs, &[], output))
}

/// Whether no element of `x` compares so with the bound. NaN compares with nothing, and gives NaN.
fn none(x: View, comparison: &'static Formula, bound: f64) -> Result<bool> {
    Ok(count_of(comparison, &[x, View::scalar(&bound)])? == 0)
}

fn polygamma(call: Call) -> Result<Plan> {
    let [order, x] = call.first_inputs()?;
    ensure!(none(order, &LESS, 0.0)?, "the order n cannot be negative");
    ensure!(none(x, &LESS_OR_EQUAL, 0.0)?, "x must be positive");
    function(&POLYGAMMA, &call.inputs[..2])
}

fn zeta(call: Call) -> Result<Plan> {
    let [x, q] = call.first_inputs()?;
    ensure!(none(x, &LESS_OR_EQUAL, 1.0)?, "x must be above 1");
    ensure!(none(q, &LESS_OR_EQUAL, 0.0)?, "q must be positive");
    function(&ZETA, &call.inputs[..2])
}

fn incomplete_beta(call: Call) -> Result<Plan> {
    let [a, b, x] = call.first_inputs()?;
    ensure!(none(a, &LESS_OR_EQUAL, 0.0)? && none(b, &LESS_OR_EQUAL, 0.0)?, "a and b must be positive");
    ensure!(none(x, &LESS, 0.0)? && none(x, &GREATER, 1.0)?, "x must lie between 0 and 1");
    let pairs = spread(a, &broadcast_spec(&[a, b])?.shape)?;
    let largest_lesser = Reduction { map: Some(&MINIMUM), fold: Fold::Max, finish: None };
    let is_past_limit = total::<f64>(largest_lesser, &[a.relaid(&pairs), b], &[])? > LARGEST_BETA_SHAPE;
    ensure!(!is_past_limit, "a and b cannot both be above {LARGEST_BETA_SHAPE}");
    function(&INCOMPLETE_BETA, &call.inputs[..3])
}
