//! The custom random ops. Most take the output's shape as their first input.

use nd4rs_core::memory::scratch;
use nd4rs_core::{DType, Layout, Order, Output, Result, View, broadcast_shapes, ensure, invalid};
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_op::{Call, Plan, Spec, resolve_axis};

use super::checks::{self, POISSON_RATE, POSITIVE, listed_shape, only_element};
use super::generator::{plan_draw, plan_seeded_draw, seeded_by_arguments};
use super::parameters::Parameters;

/// The type of the output if there is one, and else the type that it is to get.
pub fn output_type(call: &Call, otherwise: DType) -> DType {
    call.outputs.first().map_or(otherwise, Output::dtype)
}

/// A legacy distribution, with the shape as an input.
pub fn shaped(call: Call, parameters: Parameters) -> Result<Plan> {
    let dtype = output_type(&call, DType::F32);
    checks::floating(dtype)?;
    let distribution = parameters(&call)?;
    checks::distribution(distribution, dtype)?;
    let spec = Spec::new(dtype, &listed_shape(call.cx, call.inputs[0], &[])?);
    plan_draw(call, spec, move |cx, generator, output| {
        cx.draw(distribution, generator, &[], output)
    })
}

/// An output with the listed shape of draws for each place in the parameters' shape, and by default
/// with their type.
fn spec_for_parameters(call: &Call, shape: &[usize]) -> Result<Spec> {
    let given = call.inputs[1].dtype();
    let dtype = call.dtype_or(if given.is_float() { given } else { DType::F32 })?;
    Ok(Spec::new(output_type(call, dtype), &listed_shape(call.cx, call.inputs[0], shape)?))
}

/// The inputs after the shape are alpha and, if it is not 1, the rate beta.
pub fn gamma(call: Call) -> Result<Plan> {
    let alpha = call.inputs[1];
    let beta = call.inputs.get(2).copied().unwrap_or(View::scalar(&1.0));
    let shape = broadcast_shapes(alpha.shape(), beta.shape())?;
    POSITIVE.elements(call.cx, "alpha", alpha)?;
    POSITIVE.elements(call.cx, "beta", beta)?;
    let spec = spec_for_parameters(&call, &shape)?;
    checks::floating(spec.dtype)?;
    plan_seeded_draw(call, spec, seeded_by_arguments(&call), move |cx, generator, output| {
        if output.is_empty() {
            return Ok(());
        }
        let alphas = broadcast_values(cx, alpha, &shape)?;
        let betas = broadcast_values(cx, beta, &shape)?;
        cx.draw_gamma(generator, &alphas, &betas, output)
    })
}

fn broadcast_values(cx: &Context, parameter: View, shape: &[usize]) -> Result<Vec<f64>> {
    let layout = Layout::dense(shape, Order::RowMajor)?;
    let mut values = scratch::zeros(layout.len())?;
    cx.copy(parameter, Output::of_slice(&mut values, &layout))?;
    Ok(values)
}

/// The input after the shape holds the rates.
pub fn poisson(call: Call) -> Result<Plan> {
    let rates = call.inputs[1];
    POISSON_RATE.elements(call.cx, "each rate", rates)?;
    let spec = spec_for_parameters(&call, rates.shape())?;
    plan_seeded_draw(call, spec, seeded_by_arguments(&call), move |cx, generator, output| {
        cx.draw_poisson(generator, &elements_of(rates)?, output)
    })
}

/// The inputs are a matrix of logits and the number of samples. The integer arguments are the axis
/// of the batch, by default the last, and the type.
pub fn multinomial(call: Call) -> Result<Plan> {
    let [logits, samples] = call.first_inputs()?;
    let is_matrix = logits.rank() == 2 && !logits.is_empty();
    ensure!(is_matrix, "the logits must be a matrix that is not empty");
    let batch_axis = resolve_axis(call.int_or(0, -1), 2)?;
    let class_axis = 1 - batch_axis;
    let batch_first = [batch_axis, class_axis];
    let values: Vec<f64> = elements_of(logits.relaid(&logits.select(batch_first)?))?;
    values.chunks(logits.shape()[class_axis]).try_for_each(check_logits)?;

    let samples: i64 = only_element(samples, "the number of samples")?;
    let code = call.int_or(1, -1);
    let dtype = if code < 0 { DType::I64 } else { DType::from_code(code)? };
    let mut spec = Spec { dtype, ..Spec::like(logits) };
    spec.shape[class_axis] =
        samples.try_into().map_err(|_| invalid!("{samples} is not a number of samples"))?;
    plan_draw(call, spec, move |cx, generator, output| {
        cx.draw_classes(generator, values, output.relaid(&output.select(batch_first)?))
    })
}

fn check_logits(example: &[f64]) -> Result<()> {
    let are_bounded = example.iter().all(|&logit| logit < f64::INFINITY);
    ensure!(are_bounded, "a logit is NaN or positive infinity");
    let has_possible_class = example.iter().any(|logit| logit.is_finite());
    ensure!(has_possible_class, "all logits of an example are negative infinity");
    Ok(())
}

/// Permutes the first axis.
pub fn shuffle(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let own = seeded_by_arguments(&call);
    plan_seeded_draw(call, Spec::like(x), own, move |cx, generator, output| {
        cx.shuffle(generator, x, output)
    })
}

/// Cuts a block with the shape that the second input lists out of the first.
pub fn crop(call: Call) -> Result<Plan> {
    let [x, sides] = call.first_inputs()?;
    let shape = listed_shape(call.cx, sides, &[])?;
    let fits =
        shape.len() == x.rank() && shape.iter().zip(x.shape()).all(|(part, whole)| part <= whole);
    ensure!(fits, "a block of shape {shape:?} does not fit the input");
    let spec = Spec::new(x.dtype(), &shape);
    plan_seeded_draw(call, spec, seeded_by_arguments(&call), move |cx, generator, output| {
        cx.random_crop(generator, x, output)
    })
}
