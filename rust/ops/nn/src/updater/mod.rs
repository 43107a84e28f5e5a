//! Gradient updaters. Each turns a gradient into the step to subtract, and renews its state. The settings are either
//! floating-point arguments or further inputs, and the integer argument counts the steps before this one.

use nd4rs_core::{DType, Result, ensure, f16};
use nd4rs_cpu::elementwise::{Formula, Params};
use nd4rs_cpu::formulas::arithmetic::SCALE;
use nd4rs_cpu::formulas::updater::*;
use nd4rs_op::{Call, Elementwise, Op, elements_of, leading_params};

pub static OPS: &[Op] = &[
    Op::custom("sgd_updater", [1, 1, 0, 0], &updater(&SCALE, plain::<1, 1>)).in_place(),
    Op::custom("nesterovs_updater", [2, 2, 0, 0], &updater(&NESTEROV, plain::<2, 2>)).in_place(),
    Op::custom("ada_grad_updater", [2, 2, 0, 0], &updater(&ADAGRAD, plain::<2, 2>)).in_place(),
    Op::custom("rms_prop_updater", [2, 2, 0, 0], &updater(&RMSPROP, plain::<2, 3>)).in_place(),
    Op::custom("ada_delta_updater", [3, 3, 0, 0], &updater(&ADADELTA, plain::<3, 2>)).in_place(),
    Op::custom("adam_updater", [3, 3, 0, 0], &updater(&ADAM, corrected::<3, true>)).in_place(),
    Op::custom("adabelief_updater", [3, 3, 0, 0], &updater(&ADABELIEF, corrected::<3, true>)).in_place(),
    Op::custom("ams_grad_updater", [4, 4, 0, 0], &updater(&AMSGRAD, corrected::<4, true>)).in_place(),
    Op::custom("ada_max_updater", [3, 3, 0, 0], &updater(&ADAMAX, corrected::<3, false>)).in_place(),
    Op::custom("nadam_updater", [3, 3, 0, 0], &updater(&NADAM, nadam)).in_place(),
];

const fn updater(formula: &'static Formula, params: fn(&Call) -> Result<Params>) -> Elementwise {
    Elementwise::broadcast(formula).params(params)
}

/// The settings of an updater whose first `arrays` inputs are the gradient and its state.
fn settings<const N: usize>(call: &Call, arrays: usize) -> Result<[f64; N]> {
    let (state, scalars) = call.inputs.split_at(arrays.min(call.inputs.len()));
    ensure!(state.iter().all(|input| input.shape() == state[0].shape()), "the gradient and the state differ in shape");
    if scalars.is_empty() {
        return call.first_floats();
    }
    ensure!(scalars.len() == N && scalars.iter().all(|scalar| scalar.len() == 1), "the settings must be {N} scalars");
    let mut values = [0.0; N];
    for (value, &scalar) in values.iter_mut().zip(scalars) {
        *value = elements_of(scalar)?[0];
    }
    Ok(values)
}

fn params(call: &Call, settings: &[f64]) -> Params {
    let mut params = leading_params(settings);
    let is_half = call.inputs.get(1).is_some_and(|state| state.dtype() == DType::F16);
    params[4] = if is_half { f16::MAX.to_f64() } else { f64::INFINITY };
    params
}

fn plain<const ARRAYS: usize, const SETTINGS: usize>(call: &Call) -> Result<Params> {
    settings::<SETTINGS>(call, ARRAYS).map(|values| params(call, &values))
}

/// The share of a moving average that has come from data by this step.
fn warmth(call: &Call, decay: f64) -> f64 {
    1.0 - decay.powf(call.int_or(0, 0) as f64 + 1.0)
}

/// Corrects the rate for the bias of the first moment, and perhaps of the second.
fn corrected<const ARRAYS: usize, const BOTH: bool>(call: &Call) -> Result<Params> {
    let [rate, beta1, beta2, epsilon] = settings(call, ARRAYS)?;
    let corrected = if BOTH { rate * warmth(call, beta2).sqrt() } else { rate } / warmth(call, beta1);
    // ND4J falls back on epsilon where the correction degenerates.
    let corrected = if corrected.is_finite() && corrected != 0.0 { corrected } else { epsilon };
    Ok(params(call, &[corrected, beta1, beta2, epsilon]))
}

fn nadam(call: &Call) -> Result<Params> {
    let [rate, beta1, beta2, epsilon] = settings(call, 3)?;
    Ok(params(call, &[rate / warmth(call, beta1), beta1, beta2, epsilon]))
}
