//! The losses that have a term for each prediction.

use nd4rs_core::{Result, ensure};
use nd4rs_op::arguments::ensure_shape;
use nd4rs_op::array::{Array, gradient_spec};
use nd4rs_op::{Call, Plan};
use nd4rs_spec::Formula;
use nd4rs_spec::formulas::arithmetic::{ABSOLUTE_DIFFERENCE, SQUARED_DIFFERENCE};
use nd4rs_spec::formulas::distance::{FULL_LOG_POISSON, LOG_POISSON};
use nd4rs_spec::formulas::loss::*;

use crate::weighted::Terms;

pub struct Pointwise {
    value: &'static Formula,
    derivatives: &'static Formula,
    param: f64,
}

impl Terms for Pointwise {
    fn values<'a>(&self, predictions: &Array<'a>, labels: &Array<'a>) -> Result<Array<'a>> {
        Array::map(self.value, &[predictions, labels], &[self.param])
    }

    fn derivatives<'a>(
        &self,
        predictions: &Array<'a>,
        labels: &Array<'a>,
    ) -> Result<[Array<'a>; 2]> {
        Array::map_many(self.derivatives, &[predictions, labels], &[self.param])
    }
}

/// For formulas that take the label before the prediction.
pub struct LabelFirst(Pointwise);

impl Terms for LabelFirst {
    fn values<'a>(&self, predictions: &Array<'a>, labels: &Array<'a>) -> Result<Array<'a>> {
        self.0.values(labels, predictions)
    }

    fn derivatives<'a>(
        &self,
        predictions: &Array<'a>,
        labels: &Array<'a>,
    ) -> Result<[Array<'a>; 2]> {
        let [by_labels, by_predictions] = self.0.derivatives(labels, predictions)?;
        Ok([by_predictions, by_labels])
    }
}

pub fn absolute_error(_: Call) -> Result<Pointwise> {
    Ok(Pointwise {
        value: &ABSOLUTE_DIFFERENCE,
        derivatives: &ABSOLUTE_ERROR_DERIVATIVES,
        param: 0.0,
    })
}

pub fn squared_error(_: Call) -> Result<Pointwise> {
    Ok(Pointwise {
        value: &SQUARED_DIFFERENCE,
        derivatives: &SQUARED_ERROR_DERIVATIVES,
        param: 0.0,
    })
}

pub fn hinge(_: Call) -> Result<Pointwise> {
    Ok(Pointwise { value: &HINGE, derivatives: &HINGE_DERIVATIVES, param: 0.0 })
}

pub fn huber(call: Call) -> Result<Pointwise> {
    Ok(Pointwise { value: &HUBER, derivatives: &HUBER_DERIVATIVES, param: call.floats[0] })
}

pub fn log(call: Call) -> Result<Pointwise> {
    Ok(Pointwise { value: &LOG_LOSS, derivatives: &LOG_LOSS_DERIVATIVES, param: call.floats[0] })
}

pub fn sigmoid_cross_entropy(call: Call) -> Result<Pointwise> {
    Ok(Pointwise {
        value: &SIGMOID_CROSS_ENTROPY,
        derivatives: &SIGMOID_CROSS_ENTROPY_DERIVATIVES,
        param: call.floats[0],
    })
}

pub fn log_poisson(call: Call) -> Result<LabelFirst> {
    let is_full = call.int_or(1, 0) != 0;
    let value = if is_full { &FULL_LOG_POISSON } else { &LOG_POISSON };
    Ok(LabelFirst(Pointwise {
        value,
        derivatives: &LOG_POISSON_DERIVATIVES,
        param: is_full.into(),
    }))
}

/// The sigmoid's cross-entropy, with one weight for all positive labels, or one for each place of
/// the last axis.
pub fn weighted_cross_entropy(call: Call) -> Result<Plan> {
    let [labels, logits, weights] = call.first_inputs()?;
    ensure_shape(logits, labels.shape())?;
    let is_single = weights.len() == 1;
    ensure!(
        is_single || labels.shape().last() == Some(&weights.len()),
        "the weights must be one value, or one for each place of the last axis"
    );
    Plan::computing([gradient_spec(labels)], move |cx| {
        let (logits, labels) = (Array::of(cx, logits), Array::of(cx, labels));
        let weights = Array::of(cx, weights).reshaped(&[weights.len()])?;
        Ok([Array::map(&WEIGHTED_CROSS_ENTROPY, &[&logits, &labels, &weights], &[])?])
    })
}
