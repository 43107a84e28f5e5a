//! Gradient updaters. Each turns a gradient into the step to subtract, and renews its state. The
//! hyperparameters are either floating-point arguments or further inputs, and the integer argument
//! counts the steps before this one.

use nd4rs_core::{DType, Result, ensure, f16};
use nd4rs_dispatch::elements_of;
use nd4rs_op::{Call, Count, Elementwise, Op};
use nd4rs_spec::formulas::arithmetic::SCALE;
use nd4rs_spec::formulas::updater::*;
use nd4rs_spec::{Formula, Params, leading_params};

pub static OPS: &[Op] = &[
    with_states(0, Op::custom("sgd_updater", &updater(&SCALE, sgd))),
    with_states(1, Op::custom("nesterovs_updater", &updater(&NESTEROV, nesterov))),
    with_states(1, Op::custom("ada_grad_updater", &updater(&ADAGRAD, adagrad))),
    with_states(1, Op::custom("rms_prop_updater", &updater(&RMSPROP, rmsprop))),
    with_states(2, Op::custom("ada_delta_updater", &updater(&ADADELTA, adadelta))),
    with_states(2, Op::custom("adam_updater", &updater(&ADAM, adam))),
    with_states(2, Op::custom("adabelief_updater", &updater(&ADABELIEF, adam))),
    with_states(3, Op::custom("ams_grad_updater", &updater(&AMSGRAD, amsgrad))),
    with_states(2, Op::custom("ada_max_updater", &updater(&ADAMAX, adamax))),
    with_states(2, Op::custom("nadam_updater", &updater(&NADAM, nadam))),
];

/// So many arrays of state follow the gradient among the inputs, and the step among the outputs.
const fn with_states(states: Count, op: Op) -> Op {
    op.inputs(1 + states).outputs(1 + states).in_place()
}

const fn updater(formula: &'static Formula, params: fn(&Call) -> Result<Params>) -> Elementwise {
    Elementwise::broadcast(formula).params(params)
}

/// They follow the inputs of `formula`, which are the gradient and its state.
fn hyperparameters<const N: usize>(call: &Call, formula: &Formula) -> Result<[f64; N]> {
    let (arrays, scalars) = call.inputs.split_at(formula.inputs().min(call.inputs.len()));
    ensure!(
        arrays.iter().all(|input| input.shape() == arrays[0].shape()),
        "the gradient and the state differ in shape"
    );
    if scalars.is_empty() {
        return call.first_floats();
    }
    ensure!(
        scalars.len() == N && scalars.iter().all(|scalar| scalar.len() == 1),
        "the settings must be {N} scalars"
    );
    let mut values = [0.0; N];
    for (value, &scalar) in values.iter_mut().zip(scalars) {
        *value = elements_of(scalar)?[0];
    }
    Ok(values)
}

/// The fifth param is the largest square that the state can hold.
fn params(call: &Call, hyperparameters: &[f64]) -> Params {
    let mut params = leading_params(hyperparameters);
    let is_half = call.inputs.get(1).is_some_and(|state| state.dtype() == DType::F16);
    params[4] = if is_half { f16::MAX.to_f64() } else { f64::INFINITY };
    params
}

fn sgd(call: &Call) -> Result<Params> {
    let [rate] = hyperparameters(call, &SCALE)?;
    Ok(params(call, &[rate]))
}

fn nesterov(call: &Call) -> Result<Params> {
    let [rate, momentum] = hyperparameters(call, &NESTEROV)?;
    Ok(params(call, &[rate, momentum]))
}

fn adagrad(call: &Call) -> Result<Params> {
    let [rate, epsilon] = hyperparameters(call, &ADAGRAD)?;
    Ok(params(call, &[rate, epsilon]))
}

fn rmsprop(call: &Call) -> Result<Params> {
    let [rate, decay, epsilon] = hyperparameters(call, &RMSPROP)?;
    Ok(params(call, &[rate, decay, epsilon]))
}

fn adadelta(call: &Call) -> Result<Params> {
    let [decay, epsilon] = hyperparameters(call, &ADADELTA)?;
    Ok(params(call, &[decay, epsilon]))
}

/// The share of a moving average that has come from data by this step.
fn bias_correction(call: &Call, decay: f64) -> f64 {
    1.0 - decay.powf(call.int_or(0, 0) as f64 + 1.0)
}

/// ND4J falls back on epsilon where a corrected rate degenerates.
fn usable_rate(rate: f64, epsilon: f64) -> f64 {
    if rate.is_finite() && rate != 0.0 { rate } else { epsilon }
}

fn with_both_moments_corrected(call: &Call, formula: &Formula) -> Result<Params> {
    let [rate, beta1, beta2, epsilon] = hyperparameters(call, formula)?;
    let rate = rate * bias_correction(call, beta2).sqrt() / bias_correction(call, beta1);
    Ok(params(call, &[usable_rate(rate, epsilon), beta1, beta2, epsilon]))
}

fn adam(call: &Call) -> Result<Params> {
    with_both_moments_corrected(call, &ADAM)
}

fn amsgrad(call: &Call) -> Result<Params> {
    with_both_moments_corrected(call, &AMSGRAD)
}

fn adamax(call: &Call) -> Result<Params> {
    let [rate, beta1, beta2, epsilon] = hyperparameters(call, &ADAMAX)?;
    let rate = rate / bias_correction(call, beta1);
    Ok(params(call, &[usable_rate(rate, epsilon), beta1, beta2, epsilon]))
}

fn nadam(call: &Call) -> Result<Params> {
    let [rate, beta1, beta2, epsilon] = hyperparameters(call, &NADAM)?;
    Ok(params(call, &[rate / bias_correction(call, beta1), beta1, beta2, epsilon]))
}
