//! The distributions that a call's floating-point arguments describe.

use nd4rs_core::Result;
use nd4rs_op::Call;
use nd4rs_spec::random::Distribution::{self, *};
use nd4rs_spec::random::NormalKind;

/// Reads a distribution from a call's arguments.
pub type Parameters = fn(&Call) -> Result<Distribution>;

pub fn uniform(call: &Call) -> Result<Distribution> {
    call.first_floats().map(|[from, to]| Uniform { from, to })
}

pub fn dropout(call: &Call) -> Result<Distribution> {
    call.first_floats().map(|[keep]| Dropout { keep })
}

pub fn inverted_dropout(call: &Call) -> Result<Distribution> {
    call.first_floats().map(|[keep]| InvertedDropout { keep })
}

pub fn alpha_dropout(call: &Call) -> Result<Distribution> {
    let [keep, scale, shift, dropped] = call.first_floats()?;
    Ok(AlphaDropout { keep, scale, shift, dropped })
}

pub fn merge(call: &Call) -> Result<Distribution> {
    call.first_floats().map(|[probability]| Merge { probability })
}

pub fn linspace(call: &Call) -> Result<Distribution> {
    call.first_floats().map(|[from, to]| Linspace { from, to, step: call.float_or(2, 0.0) })
}

pub fn bernoulli(call: &Call) -> Result<Distribution> {
    call.first_floats().map(|[probability]| Bernoulli { probability })
}

fn normal(call: &Call, kind: NormalKind) -> Result<Distribution> {
    call.first_floats().map(|[mean, deviation]| Normal { kind, mean, deviation })
}

pub fn gaussian(call: &Call) -> Result<Distribution> {
    normal(call, NormalKind::Plain)
}

pub fn log_normal(call: &Call) -> Result<Distribution> {
    normal(call, NormalKind::Log)
}

pub fn truncated_normal(call: &Call) -> Result<Distribution> {
    normal(call, NormalKind::Truncated)
}

pub fn exponential(call: &Call) -> Result<Distribution> {
    call.first_floats().map(|[rate]| Exponential { rate, is_mirrored: false })
}

pub fn mirrored_exponential(call: &Call) -> Result<Distribution> {
    call.first_floats().map(|[rate]| Exponential { rate, is_mirrored: true })
}
