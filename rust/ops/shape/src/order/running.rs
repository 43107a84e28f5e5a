//! Running sums and products. The integer arguments say whether they are exclusive and reversed.
//! The axes are the other integers or a second input; without any, the whole array is one lane.

use nd4rs_core::{Result, View};
use nd4rs_op::arguments::{ensure_shape, input_or, last_input, without_last_input};
use nd4rs_op::{AxisMarks, Call, Plan, Spec, mark_axes};
use nd4rs_spec::Scan;

#[derive(Clone, Copy, PartialEq)]
pub enum Total {
    Sum,
    Product,
}

fn kind_and_axes(call: Call, total: Total) -> Result<(Scan, AxisMarks)> {
    let kind = Scan {
        multiplies: total == Total::Product,
        is_exclusive: call.ints[0] == 1,
        is_reversed: call.ints[1] == 1,
    };
    let axes = input_or(call, 1, &call.ints[2..])?;
    Ok((kind, mark_axes(&axes, call.inputs[0].rank())?))
}

pub fn totals(call: Call, total: Total) -> Result<Plan> {
    let x = call.inputs[0];
    let (kind, along) = kind_and_axes(call, total)?;
    Plan::one(Spec::like(x), move |cx, output| cx.scan(kind, x, &along, output))
}

/// Axes that are an input get an output of ones.
pub fn gradient(call: Call, total: Total) -> Result<Plan> {
    let (x, gradient) = (call.inputs[0], last_input(call));
    let (kind, along) = kind_and_axes(without_last_input(call), total)?;
    ensure_shape(gradient, x.shape())?;
    let plan = Plan::one(Spec::like(x), move |cx, output| {
        if kind.multiplies {
            cx.product_gradient(kind, x, gradient, &along, output)
        } else {
            cx.scan(Scan { is_reversed: !kind.is_reversed, ..kind }, gradient, &along, output)
        }
    })?;
    match *call.inputs {
        [_, axes, _] => plan.and(Plan::copying(Spec::like(axes), View::scalar(&1_u8))?),
        _ => Ok(plan),
    }
}
