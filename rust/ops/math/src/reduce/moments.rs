use nd4rs_core::{Result, Tensor, View, broadcasts_to, ensure};
use nd4rs_cpu::elementwise::{Params, apply_as};
use nd4rs_cpu::formulas::arithmetic::{ADD, DIVIDE, SQUARE, SUBTRACT};
use nd4rs_cpu::reduce::Fold;
use nd4rs_op::arguments::{ensure_shape, scalar_of};
use nd4rs_op::plan::{Plan, copy_reshaped, write_reshaped};
use nd4rs_op::{Call, Spec};

use super::lanes::Lanes;
use crate::steps::{computed, float_type, plain, sum_of, write};

/// The means and the biased variances.
pub fn moments(call: Call) -> Result<Plan> {
    let lanes = Lanes { keeps_axes: call.flag_or(0, false), ..Lanes::without_switches(call, 1)? };
    Plan::many([(); 2].map(|()| lanes.result(float_type(lanes.x))), move |outputs| {
        write_reshaped(outputs[1], &lanes.kept_shape(), |variances| {
            copy_reshaped(lanes.spread_into(false, variances)?.view(), outputs[0])
        })
    })
}

/// The length of a lane, and its sum and sum of squares after a shift is subtracted. The shift is a third input, or else
/// the float, which is then a fourth output too.
pub fn sums(call: Call) -> Result<Plan> {
    let lanes = Lanes::without_switches(call, 1)?;
    let (x, dtype) = (lanes.x, lanes.x.dtype());
    let shift = call.inputs.get(2).copied().or(call.arguments.floats.first().map(View::scalar));
    ensure!(shift.is_none_or(|shift| broadcasts_to(shift.shape(), x.shape())), "the shift must broadcast to {x:?}");
    let number = |value: f64| Plan::listing(Spec::new(dtype, &[]), vec![value]);
    let plan =
        number(lanes.length())?.and(Plan::many([lanes.result(dtype), lanes.result(dtype)], move |outputs| {
            let shifted = shift.map(|shift| difference(x, shift)).transpose()?;
            let lanes = Lanes { x: shifted.as_ref().map_or(x, Tensor::view), ..lanes };
            lanes.fold_into(plain(Fold::Sum), None, &Params::default(), outputs[0])?;
            lanes.fold_into(sum_of(&SQUARE), None, &Params::default(), outputs[1])
        })?)?;
    match call.floats.first() {
        Some(&shift) => plan.and(number(shift)?),
        None => Ok(plan),
    }
}

/// The shift takes the type of `x`, as it does in the output that passes it on.
fn difference(x: View, shift: View) -> Result<Tensor> {
    let dtype = x.dtype().computed_as();
    let shifted = Tensor::new(dtype, x.shape(), x.order())?;
    apply_as(dtype, &SUBTRACT, &[x, shift], &[shifted.view()], &Params::default());
    Ok(shifted)
}

/// Means and variances from a count, and the sums and sums of squares of values from which a shift was subtracted.
pub fn from_sums(call: Call) -> Result<Plan> {
    let [count, sums, squares] = call.first_inputs()?;
    let count: f64 = scalar_of(count)?;
    ensure_shape(squares, sums.shape())?;
    Plan::many([(); 2].map(|()| Spec { dtype: float_type(sums), ..Spec::like(sums) }), move |outputs| {
        let [means, squares] = [sums, squares].map(|totals| computed(&DIVIDE, &[totals, View::scalar(&count)], &[]));
        let (means, squares) = (means?, squares?);
        write(&ADD, &[means.view(), View::scalar(&call.floats[0])], &[], outputs[0])?;
        write(&SUBTRACT, &[squares.view(), computed(&SQUARE, &[means.view()], &[])?.view()], &[], outputs[1])
    })
}
