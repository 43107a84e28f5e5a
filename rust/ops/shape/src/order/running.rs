//! Running sums and products. The integer arguments say whether they are exclusive and reversed. The axes are the
//! other integers or a second input; without any, the whole array is one lane.

use nd4rs_core::{Result, View};
use nd4rs_cpu::scan::{Scan, product_gradient, scan};
use nd4rs_op::{AxisMarks, Call, Spec, mark_axes};

use crate::arguments::{ensure_shape, input_or, last_input, without_last_input};
use crate::plan::Plan;

fn kind_and_axes(call: Call, multiplies: bool) -> Result<(Scan, AxisMarks)> {
    let kind = Scan { multiplies, is_exclusive: call.ints[0] == 1, is_reversed: call.ints[1] == 1 };
    Ok((kind, mark_axes(&input_or(call, 1, &call.ints[2..])?, call.inputs[0].rank())?))
}

pub fn totals(call: Call, multiplies: bool) -> Result<Plan> {
    let (x, (kind, along)) = (call.inputs[0], kind_and_axes(call, multiplies)?);
    Plan::one(Spec::like(x), move |output| scan(kind, x, &along, output))
}

/// Axes that are an input get an output of ones.
pub fn gradient(call: Call, multiplies: bool) -> Result<Plan> {
    let (x, gradient) = (call.inputs[0], last_input(call));
    let (kind, along) = kind_and_axes(without_last_input(call), multiplies)?;
    ensure_shape(gradient, x.shape())?;
    let plan = Plan::one(Spec::like(x), move |output| {
        if multiplies {
            product_gradient(kind, x, gradient, &along, output)
        } else {
            scan(Scan { is_reversed: !kind.is_reversed, ..kind }, gradient, &along, output)
        }
    })?;
    match *call.inputs {
        [_, axes, _] => plan.and(Plan::copying(Spec::like(axes), View::scalar(&1_u8))?),
        _ => Ok(plan),
    }
}
