//! Shrinks what has too large a Euclidean norm. The average norm is that over the number of elements.

use nd4rs_core::{Result, View, ensure};
use nd4rs_cpu::elementwise::apply_as;
use nd4rs_cpu::formulas::arithmetic::MULTIPLY;
use nd4rs_cpu::formulas::gradient::THROUGH_NORM_LIMIT;
use nd4rs_cpu::formulas::norm::WITHIN_NORM;
use nd4rs_cpu::formulas::totals::ROOT_OF_MEAN;
use nd4rs_cpu::reduce::Reduction;
use nd4rs_op::arguments::{ensure_shape, scalar_of};
use nd4rs_op::plan::{Plan, write_values};
use nd4rs_op::{Call, Spec, leading_params};

use super::lanes::{Lanes, NORM2};
use crate::steps::{float_type, sum_of, total, write};

fn checked(limit: f64) -> Result<f64> {
    ensure!(limit >= 0.0, "a norm cannot be limited to {limit}");
    Ok(limit)
}

/// After the arrays come the limit and the axes, unless those are arguments.
fn lanes_and_limit(call: Call, arrays: usize, is_averaged: bool) -> Result<(Lanes, f64)> {
    let lanes = Lanes::without_switches(call, arrays + 1)?;
    let limit = call.inputs.get(arrays).map_or_else(|| Ok(call.first_floats::<1>()?[0]), |&limit| scalar_of(limit))?;
    let limit = checked(limit)? * if is_averaged { lanes.length() } else { 1.0 };
    Ok((lanes, limit))
}

pub fn by_norm(call: Call, is_averaged: bool) -> Result<Plan> {
    let (lanes, limit) = lanes_and_limit(call, 1, is_averaged)?;
    Plan::one(Spec::like(lanes.x), move |output| {
        // A norm may be too large for the array's type, but a root mean square is not.
        let sizes = lanes.fold(Reduction { finish: Some(&ROOT_OF_MEAN), ..NORM2 }, None)?;
        write(&WITHIN_NORM, &[lanes.x, sizes.view()], &[limit / lanes.length().sqrt()], output)
    })
}

pub fn gradient(call: Call, is_averaged: bool) -> Result<Plan> {
    let [x, gradient] = call.first_inputs()?;
    // SameDiff starts from a scalar gradient whatever the shape of the loss.
    ensure_shape(gradient, if gradient.rank() == 0 { &[] } else { x.shape() })?;
    let (lanes, limit) = lanes_and_limit(call, 2, is_averaged)?;
    Plan::one(Spec { dtype: gradient.dtype(), ..Spec::like(x) }, move |output| {
        let (norms, dots) = (lanes.fold(NORM2, None)?, lanes.fold(sum_of(&MULTIPLY), Some(gradient))?);
        write(&THROUGH_NORM_LIMIT, &[gradient, x, norms.view(), dots.view()], &[limit], output)
    })
}

/// Treats all the inputs as one vector, whose norm is the last output.
pub fn by_global_norm(call: Call) -> Result<Plan> {
    let limit = checked(call.floats[0])?;
    let specs = call.inputs.iter().copied().map(Spec::like).chain([Spec::new(float_type(call.inputs[0]), &[])]);
    Plan::many(specs, move |outputs| {
        let norm =
            call.inputs.iter().try_fold(0.0, |norm, &x| total::<f64>(NORM2, &[x], &[]).map(|own| own.hypot(norm)))?;
        for (&x, &output) in call.inputs.iter().zip(outputs) {
            apply_as(x.dtype().real(), &WITHIN_NORM, &[x, View::scalar(&norm)], &[output], &leading_params(&[limit]));
        }
        write_values(&mut [norm], outputs[call.inputs.len()])
    })
}
