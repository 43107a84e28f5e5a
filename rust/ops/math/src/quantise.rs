//! Rounds floats as if they had been stored in a few bits. The integer argument is the number of
//! bits, and the flag gives up the lowest level.

use nd4rs_core::{Result, View, ensure};
use nd4rs_dispatch::elements_of;
use nd4rs_op::arguments::{ensure_shape, scalar_of};
use nd4rs_op::plan::{Plan, PlannedInPlace};
use nd4rs_op::{Call, Op, Spec};
use nd4rs_spec::formulas::levels::NEAREST_LEVEL;
use nd4rs_spec::leading_params;

pub static OPS: &[Op] = &[
    Op::custom("fake_quant_with_min_max_vars", &PlannedInPlace(with_one_range))
        .in_place()
        .also(&["fake_quant_with_min_max_args"]),
    Op::custom("fake_quant_with_min_max_vars_per_channel", &PlannedInPlace(per_channel))
        .inputs(3)
        .in_place()
        .also(&["fake_quant_with_min_max_args_per_channel"]),
];

/// The range is two more inputs, or else the floating-point arguments.
fn with_one_range(call: Call) -> Result<Plan> {
    let [low, high] = match *call.inputs {
        [_, low, high] => [low, high],
        _ => {
            call.first_floats::<2>()?;
            [0, 1].map(|i| View::scalar(&call.arguments.floats[i]))
        }
    };
    scalar_of::<f64>(low)?;
    scalar_of::<f64>(high)?;
    quantise(call, low, high)
}

/// Each place along the last axis has its own range.
fn per_channel(call: Call) -> Result<Plan> {
    let [x, low, high] = call.first_inputs()?;
    ensure!(x.rank() > 0, "a scalar has no channels");
    let channels = x.shape()[x.rank() - 1];
    ensure_shape(low, &[channels])?;
    ensure_shape(high, &[channels])?;
    quantise(call, low, high)
}

fn quantise<'a>(call: Call<'a>, low: View<'a>, high: View<'a>) -> Result<Plan<'a>> {
    let x = call.inputs[0];
    let bits = call.int_or(0, 8);
    ensure!(x.dtype().is_float(), "{x:?} must hold floats");
    ensure!((2..=16).contains(&bits), "the number of bits must be from 2 to 16, not {bits}");
    for (low, high) in elements_of::<f64>(low)?.into_iter().zip(elements_of(high)?) {
        ensure!(low < high, "the range from {low} to {high} is empty");
    }
    let is_narrow = call.flag_or(0, false);
    let steps = f64::from((1 << bits) - 1 - i32::from(is_narrow));
    Plan::one(Spec::like(x), move |cx, output| {
        let params = leading_params(&[steps]);
        cx.map_as(x.dtype().real(), &NEAREST_LEVEL, &[x, low, high], &[output], &params)
    })
}
