//! A leaky ReLU with learned slopes. All examples share them, and so do the axes in the integer
//! arguments.

use nd4rs_core::{Dims, Result, View, ensure};
use nd4rs_op::plan::write_reshaped;
use nd4rs_op::{Call, Plan, Reshaped, Spec, sum_to_shape};
use nd4rs_spec::Params;
use nd4rs_spec::formulas::activation::{LEAKY_RELU, PRELU_GRADIENTS};

/// The shape in which the slopes broadcast to the input.
fn slopes_shape(x: View, slopes: View, shared_axes: &[i64]) -> Result<Dims> {
    ensure!(
        x.dtype().is_float() && x.rank() > 1,
        "the input must be floating-point, of rank 2 or more"
    );
    let last = x.rank() as i64 - 1;
    let mut shape = Dims::from_slice(x.shape());
    shape[0] = 1;
    for &axis in shared_axes {
        // ND4J counts back from 0 here, which is the last axis.
        let shared = if axis <= 0 { axis + last } else { axis };
        ensure!((1..=last).contains(&shared), "axis {axis} cannot be shared");
        shape[shared as usize] = 1;
    }
    ensure!(
        slopes.len() == shape.iter().product::<usize>(),
        "the slopes must have shape {:?}",
        &shape[1..]
    );
    Ok(shape)
}

pub fn forward(call: Call) -> Result<Plan> {
    let [x, slopes] = call.first_inputs()?;
    let shape = slopes_shape(x, slopes, call.ints)?;
    Plan::one(Spec::like(x), move |cx, output| {
        let slopes = Reshaped::new(cx, slopes, &shape)?;
        cx.map(&LEAKY_RELU, &[x, slopes.view()], &[output], &Params::default())
    })
}

pub fn gradients(call: Call) -> Result<Plan> {
    let [x, slopes, gradient] = call.first_inputs()?;
    let shape = slopes_shape(x, slopes, call.ints)?;
    let layout = super::gradient_layout(gradient, x.shape())?;
    Plan::many([x, slopes].map(Spec::like), move |cx, outputs| {
        let slopes = Reshaped::new(cx, slopes, &shape)?;
        let terms = cx.scratch(x.dtype().real(), x.shape(), x.order())?;
        let inputs = [x, slopes.view(), gradient.relaid(&layout)];
        cx.map(&PRELU_GRADIENTS, &inputs, &[outputs[0], terms.output()], &Params::default())?;
        write_reshaped(cx, outputs[1], &shape, |d_slopes| sum_to_shape(cx, terms.view(), d_slopes))
    })
}
