//! Special functions, and the plain ones that only graphs call by name.

use nd4rs_core::{Result, Subview, View, ensure};
use nd4rs_dispatch::Context;
use nd4rs_op::plan::{Plan, PlannedInPlace};
use nd4rs_op::{Call, Elementwise, Op, Spec};
use nd4rs_spec::formulas::arithmetic::{FLOOR, MINIMUM, ROUND_TO_EVEN, SQUARE};
use nd4rs_spec::formulas::comparison::{GREATER, LESS, LESS_OR_EQUAL};
use nd4rs_spec::formulas::gamma::*;
use nd4rs_spec::formulas::math::LOG1P;
use nd4rs_spec::{Fold, Formula, Reduction};

use crate::steps::{broadcast_spec, count_of, float_type, map_into, reduce_all};

pub static OPS: &[Op] = &[
    Op::custom("Floor", &Elementwise::broadcast(&FLOOR)).in_place().also(&["floor"]),
    Op::custom("Log1p", &Elementwise::broadcast(&LOG1P)).in_place().also(&["log1p"]),
    Op::custom("rint", &Elementwise::broadcast(&ROUND_TO_EVEN)).in_place(),
    Op::custom("square", &Elementwise::broadcast(&SQUARE)).in_place(),
    Op::custom("lgamma", &PlannedInPlace(|call| function(&LOG_GAMMA, &call.inputs[..1])))
        .in_place(),
    Op::custom("digamma", &PlannedInPlace(|call| function(&DIGAMMA, &call.inputs[..1]))),
    Op::custom("polygamma", &PlannedInPlace(polygamma)).inputs(2).also(&["polyGamma", "PolyGamma"]),
    Op::custom("zeta", &PlannedInPlace(zeta)).inputs(2).also(&["Zeta"]),
    Op::custom("betainc", &PlannedInPlace(incomplete_beta)).inputs(3).also(&["betaInc", "BetaInc"]),
];

fn function<'a>(formula: &'static Formula, inputs: &'a [View<'a>]) -> Result<Plan<'a>> {
    let first_float = inputs.iter().find(|input| input.dtype().is_float()).unwrap_or(&inputs[0]);
    let spec = Spec { dtype: float_type(*first_float), ..broadcast_spec(inputs)? };
    Plan::one(spec, move |cx, output| map_into(cx, formula, inputs, &[], output))
}

/// Whether no element of `x` compares so with the bound. NaN compares with nothing, and gives NaN.
fn none(cx: &Context, x: View, comparison: &'static Formula, bound: f64) -> Result<bool> {
    Ok(count_of(cx, comparison, &[x, View::scalar(&bound)])? == 0)
}

fn polygamma(call: Call) -> Result<Plan> {
    let [order, x] = call.first_inputs()?;
    ensure!(none(call.cx, order, &LESS, 0.0)?, "the order n cannot be negative");
    ensure!(none(call.cx, x, &LESS_OR_EQUAL, 0.0)?, "x must be positive");
    function(&POLYGAMMA, &call.inputs[..2])
}

fn zeta(call: Call) -> Result<Plan> {
    let [x, q] = call.first_inputs()?;
    ensure!(none(call.cx, x, &LESS_OR_EQUAL, 1.0)?, "x must be above 1");
    ensure!(none(call.cx, q, &LESS_OR_EQUAL, 0.0)?, "q must be positive");
    function(&ZETA, &call.inputs[..2])
}

fn incomplete_beta(call: Call) -> Result<Plan> {
    let [a, b, x] = call.first_inputs()?;
    let cx = call.cx;
    let are_positive = none(cx, a, &LESS_OR_EQUAL, 0.0)? && none(cx, b, &LESS_OR_EQUAL, 0.0)?;
    ensure!(are_positive, "a and b must be positive");
    let is_fraction = none(cx, x, &LESS, 0.0)? && none(cx, x, &GREATER, 1.0)?;
    ensure!(is_fraction, "x must lie between 0 and 1");
    let repeated_a = Subview::new(a).broadcast(&broadcast_spec(&[a, b])?.shape)?;
    let max_of_minima = Reduction { map: Some(&MINIMUM), fold: Fold::Max, finish: None };
    let largest_lesser: f64 = reduce_all(cx, max_of_minima, &[repeated_a.view(), b], &[])?;
    let is_past_limit = largest_lesser > LARGEST_BETA_SHAPE;
    ensure!(!is_past_limit, "a and b cannot both be above {LARGEST_BETA_SHAPE}");
    function(&INCOMPLETE_BETA, &call.inputs[..3])
}
