//! Gradient updaters. Each turns a gradient into the step to subtract, and renews its state.

use nd4rs_core::{Result, ensure, unsupported};
use nd4rs_cpu::elementwise::Params;
use nd4rs_cpu::formulas::arithmetic::SCALE;
use nd4rs_cpu::formulas::updater::ADAM;
use nd4rs_op::{Call, Elementwise, Op, leading_params};

pub static OPS: &[Op] = &[
    Op::custom("sgd_updater", [1, 1, 0, 0], &Elementwise::broadcast(&SCALE).params(sgd)).in_place(),
    Op::custom("adam_updater", [3, 3, 0, 0], &Elementwise::broadcast(&ADAM).params(adam)).in_place(),
];

/// The settings of an updater whose first `arrays` inputs are the gradient and its state.
fn settings<const N: usize>(call: &Call, arrays: usize) -> Result<[f64; N]> {
    if call.inputs.len() > arrays {
        return Err(unsupported!("an updater with its settings as inputs"));
    }
    let has_one_shape = call.inputs.iter().all(|input| input.shape() == call.inputs[0].shape());
    ensure!(has_one_shape, "the gradient and the state differ in shape");
    call.first_floats()
}

fn sgd(call: &Call) -> Result<Params> {
    settings::<1>(call, 1).map(|rate| leading_params(&rate))
}

/// The integer argument counts the steps before this one.
fn adam(call: &Call) -> Result<Params> {
    let [rate, beta1, beta2, epsilon] = settings(call, 3)?;
    let step = call.int_or(0, 0) as f64 + 1.0;
    let corrected = rate * (1.0 - beta2.powf(step)).sqrt() / (1.0 - beta1.powf(step));
    // ND4J falls back on epsilon where the correction degenerates.
    let corrected = if corrected.is_finite() && corrected != 0.0 { corrected } else { epsilon };
    Ok(leading_params(&[corrected, beta1, beta2, epsilon]))
}
