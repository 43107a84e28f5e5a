//! Means and variances, and the sums that they can be worked out from.

use nd4rs_core::{Result, Tensor, View, broadcasts_to, ensure};
use nd4rs_dispatch::Context;
use nd4rs_op::arguments::{ensure_shape, scalar_of};
use nd4rs_op::plan::{copy_reshaped, write_reshaped};
use nd4rs_op::{Call, Plan, Spec};
use nd4rs_spec::formulas::arithmetic::{ADD, DIVIDE, SQUARE, SUBTRACT};
use nd4rs_spec::{Params, Reduction};

use super::lanes::Lanes;
use crate::steps::{float_type, map_into, mapped, sum_of};

/// The means and the biased variances.
pub fn moments(call: Call) -> Result<Plan> {
    let lanes = Lanes { keeps_axes: call.flag_or(0, false), ..Lanes::without_switches(call, 1)? };
    let dtype = float_type(lanes.x);
    Plan::many([lanes.result(dtype), lanes.result(dtype)], move |cx, outputs| {
        write_reshaped(cx, outputs[1], &lanes.kept_shape(), |variances| {
            let means = lanes.variance_into(cx, false, variances)?;
            copy_reshaped(cx, means.view(), outputs[0])
        })
    })
}

/// The length of a lane, and its sum and sum of squares after a shift is subtracted. The shift is a
/// third input, or else the float, which is then a fourth output too.
pub fn sums(call: Call) -> Result<Plan> {
    let lanes = Lanes::without_switches(call, 1)?;
    let (x, dtype) = (lanes.x, lanes.x.dtype());
    let shift = call.inputs.get(2).copied().or(call.arguments.floats.first().map(View::scalar));
    ensure!(
        shift.is_none_or(|shift| broadcasts_to(shift.shape(), x.shape())),
        "the shift must broadcast to {x:?}"
    );
    let number = |value: f64| Plan::listing(Spec::new(dtype, &[]), vec![value]);
    let length = number(lanes.length())?;
    let sums = Plan::many([lanes.result(dtype), lanes.result(dtype)], move |cx, outputs| {
        let shifted = shift.map(|shift| difference(cx, x, shift)).transpose()?;
        let lanes = Lanes { x: shifted.as_ref().map_or(x, Tensor::view), ..lanes };
        lanes.fold_into(cx, Reduction::SUM, None, outputs[0])?;
        lanes.fold_into(cx, sum_of(&SQUARE), None, outputs[1])
    })?;
    let plan = length.and(sums)?;
    match call.floats.first() {
        Some(&shift) => plan.and(number(shift)?),
        None => Ok(plan),
    }
}

/// The shift takes the type of `x`, as it does in the output that passes it on.
fn difference(cx: &Context, x: View, shift: View) -> Result<Tensor> {
    let dtype = x.dtype().computed_as();
    let shifted = cx.scratch(dtype, x.shape(), x.order())?;
    cx.map_as(dtype, &SUBTRACT, &[x, shift], &[shifted.output()], &Params::default())?;
    Ok(shifted)
}

/// Means and variances from a count, and the sums and sums of squares of values from which a shift
/// was subtracted.
pub fn from_sums(call: Call) -> Result<Plan> {
    let [count, sums, squares] = call.first_inputs()?;
    let count: f64 = scalar_of(count)?;
    let shift = call.floats[0];
    ensure_shape(squares, sums.shape())?;
    let spec = || Spec { dtype: float_type(sums), ..Spec::like(sums) };
    Plan::many([spec(), spec()], move |cx, outputs| {
        let means = mapped(cx, &DIVIDE, &[sums, View::scalar(&count)], &[])?;
        let mean_squares = mapped(cx, &DIVIDE, &[squares, View::scalar(&count)], &[])?;
        map_into(cx, &ADD, &[means.view(), View::scalar(&shift)], &[], outputs[0])?;
        let squared_means = mapped(cx, &SQUARE, &[means.view()], &[])?;
        map_into(cx, &SUBTRACT, &[mean_squares.view(), squared_means.view()], &[], outputs[1])
    })
}
