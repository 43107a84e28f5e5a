//! The losses that have a term for each prediction.

use nd4rs_core::{Result, ensure};
use nd4rs_cpu::elementwise::Formula;
use nd4rs_cpu::formulas::arithmetic::{ABSOLUTE_DIFFERENCE, SQUARED_DIFFERENCE};
use nd4rs_cpu::formulas::distance::{FULL_LOG_POISSON, LOG_POISSON};
use nd4rs_cpu::formulas::loss::*;
use nd4rs_op::Call;
use nd4rs_op::arguments::ensure_shape;
use nd4rs_op::array::{Array, gradient_spec};
use nd4rs_op::plan::Plan;

use crate::weighted::Terms;

pub struct Pointwise {
    value: &'static Formula,
    slopes: &'static Formula,
    param: f64,
}

impl Terms for Pointwise {
    fn values<'a>(&self, predictions: &Array<'a>, labels: &Array<'a>) -> Result<Array<'a>> {
        Array::map(self.value, &[predictions, labels], &[self.param])
    }

    fn slopes<'a>(&self, predictions: &Array<'a>, labels: &Array<'a>) -> Result<[Array<'a>; 2]> {
        Array::map_many(self.slopes, &[predictions, labels], &[self.param])
    }
}

/// For formulas that take the label before the prediction.
pub struct LabelFirst(Pointwise);

impl Terms for LabelFirst {
    fn values<'a>(&self, predictions: &Array<'a>, labels: &Array<'a>) -> Result<Array<'a>> {
        self.0.values(labels, predictions)
    }

    fn slopes<'a>(&self, predictions: &Array<'a>, labels: &Array<'a>) -> Result<[Array<'a>; 2]> {
        self.0.slopes(labels, predictions).map(|[by_labels, by_predictions]| [by_predictions, by_labels])
    }
}

pub fn absolute_error(_: Call) -> Result<Pointwise> {
    Ok(Pointwise { value: &ABSOLUTE_DIFFERENCE, slopes: &ABSOLUTE_ERROR_SLOPES, param: 0.0 })
}

pub fn squared_error(_: Call) -> Result<Pointwise> {
    Ok(Pointwise { value: &SQUARED_DIFFERENCE, slopes: &SQUARED_ERROR_SLOPES, param: 0.0 })
}

pub fn hinge(_: Call) -> Result<Pointwise> {
    Ok(Pointwise { value: &HINGE, slopes: &HINGE_SLOPES, param: 0.0 })
}

pub fn huber(call: Call) -> Result<Pointwise> {
    Ok(Pointwise { value: &HUBER, slopes: &HUBER_SLOPES, param: call.floats[0] })
}

pub fn log(call: Call) -> Result<Pointwise> {
    Ok(Pointwise { value: &LOG_LOSS, slopes: &LOG_LOSS_SLOPES, param: call.floats[0] })
}

pub fn sigmoid_cross_entropy(call: Call) -> Result<Pointwise> {
    Ok(Pointwise { value: &SIGMOID_CROSS_ENTROPY, slopes: &SIGMOID_CROSS_ENTROPY_SLOPES, param: call.floats[0] })
}

pub fn log_poisson(call: Call) -> Result<LabelFirst> {
    let is_full = call.int_or(1, 0) != 0;
    let value = if is_full { &FULL_LOG_POISSON } else { &LOG_POISSON };
    Ok(LabelFirst(Pointwise { value, slopes: &LOG_POISSON_SLOPES, param: is_full.into() }))
}

/// The sigmoid's cross-entropy, with one weight for all positive labels, or one for each place of the last axis.
pub fn favouring_positives(call: Call) -> Result<Plan> {
    let [labels, logits, weights] = call.first_inputs()?;
    ensure_shape(logits, labels.shape())?;
    let is_single = weights.len() == 1;
    ensure!(
        is_single || labels.shape().last() == Some(&weights.len()),
        "the weights must be one value, or one for each place of the last axis"
    );
    Plan::computing([gradient_spec(labels)], move || {
        let weights = Array::from(weights).reshaped(&[weights.len()])?;
        Ok([Array::map(&WEIGHTED_CROSS_ENTROPY, &[&logits.into(), &labels.into(), &weights], &[])?])
    })
}
