//! Local response normalisation along the last axis: x / (bias + α·Σx²)^β, summed over the channels
//! that are within the integer argument of each. The floating-point arguments are the bias, α and
//! β.

use nd4rs_core::{Result, ensure};
use nd4rs_op::arguments::{count, ensure_shape};
use nd4rs_op::{Call, Plan, Spec};
use nd4rs_spec::Lrn;

fn settings(call: Call) -> Result<Lrn> {
    let x = call.inputs[0];
    let [bias, alpha, beta] = call.first_floats()?;
    ensure!(x.dtype().is_float() && x.rank() == 4, "the input must be floating-point, of rank 4");
    let radius = count(call.ints[0])?.min(x.shape()[3]);
    Ok(Lrn { radius, bias, alpha, beta })
}

pub fn forward(call: Call) -> Result<Plan> {
    let lrn = settings(call)?;
    let x = call.inputs[0];
    Plan::one(Spec::like(x), move |cx, output| cx.lrn(lrn, x, output))
}

pub fn gradient(call: Call) -> Result<Plan> {
    let lrn = settings(call)?;
    let [x, gradient] = call.first_inputs()?;
    ensure_shape(gradient, x.shape())?;
    Plan::one(Spec::like(x), move |cx, output| cx.lrn_gradient(lrn, x, gradient, output))
}
