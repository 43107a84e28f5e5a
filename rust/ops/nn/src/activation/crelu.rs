//! The positive parts of the input and then its negative parts, side by side along the last axis.

use nd4rs_core::{Dims, Result, View, ensure};
use nd4rs_cpu::elementwise::{Params, apply};
use nd4rs_cpu::formulas::layer::{BOTH_PARTS, BOTH_PARTS_GRADIENT};
use nd4rs_op::plan::{Plan, shaped};
use nd4rs_op::window::Window as Part;
use nd4rs_op::{Call, Spec};

fn doubled(x: View) -> Result<Dims> {
    ensure!(x.dtype().is_float() && x.rank() > 0, "the input must be floating-point, of rank 1 or more");
    let mut shape = Dims::from_slice(x.shape());
    shape[x.rank() - 1] *= 2;
    Ok(shape)
}

fn halves(array: View) -> Result<[Part; 2]> {
    let axis = array.rank() - 1;
    let len = array.shape()[axis] / 2;
    Ok([Part::new(array).range(axis, 0, len)?, Part::new(array).range(axis, len, len)?])
}

pub fn forward(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    Plan::one(shaped(x, &doubled(x)?), move |output| {
        apply(&BOTH_PARTS, &[x], &halves(output)?.each_ref().map(Part::view), &Params::default());
        Ok(())
    })
}

pub fn gradient(call: Call) -> Result<Plan> {
    let [x, gradient] = call.first_inputs()?;
    let layout = super::gradient_layout(gradient, &doubled(x)?)?;
    Plan::many([Spec::like(x)], move |outputs| {
        let [positive, negative] = halves(gradient.relaid(&layout))?;
        apply(&BOTH_PARTS_GRADIENT, &[x, positive.view(), negative.view()], outputs, &Params::default());
        Ok(())
    })
}
