//! The positive parts of the input and then its negative parts, side by side along the last axis.

use nd4rs_core::{Access, Dims, Result, Strided, Subview, View, ensure};
use nd4rs_op::plan::shaped;
use nd4rs_op::{Call, Plan, Spec};
use nd4rs_spec::Params;
use nd4rs_spec::formulas::layer::{CRELU, CRELU_GRADIENT};

fn output_shape(x: View) -> Result<Dims> {
    ensure!(
        x.dtype().is_float() && x.rank() > 0,
        "the input must be floating-point, of rank 1 or more"
    );
    let mut shape = Dims::from_slice(x.shape());
    shape[x.rank() - 1] *= 2;
    Ok(shape)
}

fn halves<A: Access>(array: Strided<A>) -> Result<[Subview<A>; 2]> {
    let axis = array.rank() - 1;
    let len = array.shape()[axis] / 2;
    let whole = Subview::new(array);
    Ok([whole.range(axis, 0, len)?, whole.range(axis, len, len)?])
}

pub fn forward(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    Plan::one(shaped(x, &output_shape(x)?), move |cx, output| {
        let [positive, negative] = halves(output)?;
        cx.map(&CRELU, &[x], &[positive.output(), negative.output()], &Params::default())
    })
}

pub fn gradient(call: Call) -> Result<Plan> {
    let [x, gradient] = call.first_inputs()?;
    let layout = super::gradient_layout(gradient, &output_shape(x)?)?;
    Plan::one(Spec::like(x), move |cx, output| {
        let [positive, negative] = halves(gradient.relaid(&layout))?;
        let inputs = [x, positive.view(), negative.view()];
        cx.map(&CRELU_GRADIENT, &inputs, &[output], &Params::default())
    })
}
