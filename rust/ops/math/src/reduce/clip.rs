//! Shrinks what has too large a Euclidean norm.

use nd4rs_core::{Result, View, ensure};
use nd4rs_op::arguments::ensure_shape;
use nd4rs_op::{Call, Plan, Spec};
use nd4rs_spec::formulas::arithmetic::MULTIPLY;
use nd4rs_spec::formulas::gradient::CLIP_BY_NORM_GRADIENT;
use nd4rs_spec::formulas::norm::CLIP_BY_NORM;
use nd4rs_spec::formulas::totals::ROOT_OF_MEAN;
use nd4rs_spec::{Reduction, leading_params};

use super::lanes::{Lanes, NORM2};
use crate::steps::{float_type, input_or_float, map_into, reduce_all, sum_of};

/// What the limit applies to.
#[derive(Clone, Copy)]
pub enum Norm {
    Whole,
    /// The norm over the number of elements.
    Average,
}

fn checked(limit: f64) -> Result<f64> {
    ensure!(limit >= 0.0, "a norm cannot be limited to {limit}");
    Ok(limit)
}

/// After the arrays come the limit and the axes, unless those are arguments.
fn lanes_and_limit(call: Call, arrays: usize, norm: Norm) -> Result<(Lanes, f64)> {
    let lanes = Lanes::without_switches(call, arrays + 1)?;
    let given = checked(input_or_float(call, arrays)?)?;
    let limit = match norm {
        Norm::Whole => given,
        Norm::Average => given * lanes.length(),
    };
    Ok((lanes, limit))
}

pub fn by_norm(call: Call, norm: Norm) -> Result<Plan> {
    let (lanes, limit) = lanes_and_limit(call, 1, norm)?;
    Plan::one(Spec::like(lanes.x), move |cx, output| {
        // A norm may be too large for the array's type, but a root mean square is not.
        let rms = lanes.fold(cx, Reduction { finish: Some(&ROOT_OF_MEAN), ..NORM2 }, None)?;
        let rms_limit = limit / lanes.length().sqrt();
        map_into(cx, &CLIP_BY_NORM, &[lanes.x, rms.view()], &[rms_limit], output)
    })
}

pub fn gradient(call: Call, norm: Norm) -> Result<Plan> {
    let [x, gradient] = call.first_inputs()?;
    // SameDiff starts from a scalar gradient whatever the shape of the loss.
    ensure_shape(gradient, if gradient.rank() == 0 { &[] } else { x.shape() })?;
    let (lanes, limit) = lanes_and_limit(call, 2, norm)?;
    Plan::one(Spec { dtype: gradient.dtype(), ..Spec::like(x) }, move |cx, output| {
        let norms = lanes.fold(cx, NORM2, None)?;
        let dots = lanes.fold(cx, sum_of(&MULTIPLY), Some(gradient))?;
        let inputs = [gradient, x, norms.view(), dots.view()];
        map_into(cx, &CLIP_BY_NORM_GRADIENT, &inputs, &[limit], output)
    })
}

/// Treats all the inputs as one vector, whose norm is the last output.
pub fn by_global_norm(call: Call) -> Result<Plan> {
    let params = leading_params(&[checked(call.floats[0])?]);
    let clipped_specs = call.inputs.iter().copied().map(Spec::like);
    let norm_spec = Spec::new(float_type(call.inputs[0]), &[]);
    Plan::many(clipped_specs.chain([norm_spec]), move |cx, outputs| {
        let mut norm = 0.0;
        for &x in call.inputs {
            norm = reduce_all::<f64>(cx, NORM2, &[x], &[])?.hypot(norm);
        }
        for (&x, &output) in call.inputs.iter().zip(outputs) {
            let inputs = [x, View::scalar(&norm)];
            cx.map_as(x.dtype().real(), &CLIP_BY_NORM, &inputs, &[output], &params)?;
        }
        cx.write_values(&[norm], outputs[call.inputs.len()])
    })
}
