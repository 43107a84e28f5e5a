//! The cross-entropy of labels and the softmax of logits.

use nd4rs_core::memory::scratch;
use nd4rs_core::{Dims, Layout, Order, Result, View, ensure};
use nd4rs_dispatch::elements_of;
use nd4rs_op::arguments::ensure_shape;
use nd4rs_op::array::{Array, gradient_spec, real_shaped};
use nd4rs_op::{Call, Plan, mark_axes, resolve_axis};
use nd4rs_spec::formulas::arithmetic::{AFFINE, SCALE};
use nd4rs_spec::formulas::loss::{
    CROSS_ENTROPY_DERIVATIVE, CROSS_ENTROPY_TERM, SHIFTED_EXP, SURPRISAL,
};
use nd4rs_spec::formulas::math::LOG;
use nd4rs_spec::{Combine, Fold, Picks};

use crate::vectors::collapsed;
use crate::weighted::{Terms, gradient_specs};

pub struct CrossEntropy {
    axis: usize,
    /// The share of each label that is spread over all classes.
    smoothing: f64,
}

impl CrossEntropy {
    pub fn along(logits: View, axis: i64) -> Result<Self> {
        Ok(Self { axis: resolve_axis(axis, logits.rank())?, smoothing: 0.0 })
    }

    /// Each lane's largest logit, and the logarithm of what [`SHIFTED_EXP`] sums to.
    fn normalisers<'a>(&self, logits: &Array<'a>) -> Result<[Array<'a>; 2]> {
        let largest = Array::reduce(Fold::Max, None, &[logits], &[self.axis])?;
        let sums = Array::reduce(Fold::Sum, Some(&SHIFTED_EXP), &[logits, &largest], &[self.axis])?;
        Ok([largest, Array::map(&LOG, &[&sums], &[])?])
    }

    pub fn surprisals<'a>(&self, logits: &Array<'a>) -> Result<Array<'a>> {
        let [largest, log_sums] = self.normalisers(logits)?;
        Array::map(&SURPRISAL, &[logits, &largest, &log_sums], &[])
    }

    fn targets<'a>(&self, labels: &Array<'a>) -> Result<Array<'a>> {
        if self.smoothing == 0.0 {
            return Ok(labels.clone());
        }
        let share_per_class = self.smoothing / labels.shape()[self.axis] as f64;
        Array::map(&AFFINE, &[labels], &[1.0 - self.smoothing, share_per_class])
    }

    fn without_axis(&self, logits: &[usize]) -> Dims {
        let mut shape = Dims::from_slice(logits);
        shape.remove(self.axis);
        shape
    }
}

impl Terms for CrossEntropy {
    fn shape(&self, logits: &[usize]) -> Dims {
        collapsed(logits, self.axis)
    }

    /// ND4J returns at least a matrix here.
    fn output_shape(&self, logits: &[usize]) -> Dims {
        let mut shape = self.without_axis(logits);
        shape.resize(shape.len().max(2), 1);
        shape
    }

    fn values<'a>(&self, logits: &Array<'a>, labels: &Array<'a>) -> Result<Array<'a>> {
        let factors = [&self.surprisals(logits)?, &self.targets(labels)?];
        Array::reduce(Fold::Sum, Some(&CROSS_ENTROPY_TERM), &factors, &[self.axis])
    }

    fn derivatives<'a>(&self, logits: &Array<'a>, labels: &Array<'a>) -> Result<[Array<'a>; 2]> {
        let surprisals = self.surprisals(logits)?;
        let targets = self.targets(labels)?;
        let target_sums = targets.sum(&[self.axis])?;
        let by_logits =
            Array::map(&CROSS_ENTROPY_DERIVATIVE, &[&surprisals, &targets, &target_sums], &[])?;
        surprisals.set(&SCALE, &[&surprisals], &[1.0 - self.smoothing])?;
        Ok([by_logits, surprisals])
    }
}

pub fn smoothed(call: Call) -> Result<CrossEntropy> {
    Ok(CrossEntropy { smoothing: call.floats[0], ..CrossEntropy::along(call.inputs[0], -1)? })
}

fn dense_operands(call: Call) -> Result<(CrossEntropy, Array, Array)> {
    let [logits, labels] = call.first_inputs()?;
    ensure_shape(labels, logits.shape())?;
    let entropy = CrossEntropy::along(logits, call.int_or(0, -1))?;
    Ok((entropy, Array::of(call.cx, logits), Array::of(call.cx, labels)))
}

pub fn dense(call: Call) -> Result<Plan> {
    let (entropy, logits, labels) = dense_operands(call)?;
    let spec = real_shaped(call.inputs[0], &entropy.without_axis(logits.shape()));
    Plan::computing([spec], move |_| Ok([entropy.values(&logits, &labels)?]))
}

pub fn dense_gradients(call: Call) -> Result<Plan> {
    let (entropy, logits, labels) = dense_operands(call)?;
    Plan::computing(gradient_specs(&call.inputs[..2]), move |_| {
        entropy.derivatives(&logits, &labels)
    })
}

/// The class that each lane is labelled with.
fn sparse_labels(labels: View, logits: View) -> Result<Vec<i64>> {
    let entropy = CrossEntropy::along(logits, -1)?;
    ensure_shape(labels, &entropy.without_axis(logits.shape()))?;
    let classes = logits.shape()[entropy.axis] as i64;
    let labels: Vec<i64> = elements_of(labels)?;
    for label in &labels {
        ensure!((0..classes).contains(label), "label {label} is not one of the {classes} classes");
    }
    Ok(labels)
}

/// The labelled element of each row of a matrix.
fn labelled(rows: &Array, labels: &[i64]) -> Result<Picks> {
    let strides = rows.view().layout().strides();
    let start = |(&label, row): (&i64, isize)| row * strides[0] + label as isize * strides[1];
    let starts = scratch::collect(labels.iter().zip(0..).map(start))?;
    Ok(Picks { each: Layout::dense(&[], Order::RowMajor)?, starts })
}

pub fn sparse(call: Call) -> Result<Plan> {
    let [labels, logits] = call.first_inputs()?;
    let classes = sparse_labels(labels, logits)?;
    Plan::computing([real_shaped(logits, labels.shape())], move |cx| {
        let rows = Array::of(cx, logits).rows()?;
        let chosen = Array::new(cx, rows.dtype(), &[classes.len()])?;
        cx.gather(rows.view(), &labelled(&rows, &classes)?, chosen.output(), 0)?;
        let [largest, log_sums] = CrossEntropy::along(rows.view(), -1)?.normalisers(&rows)?;
        Ok([Array::map(&SURPRISAL, &[&chosen.with_axis(1)?, &largest, &log_sums], &[])?])
    })
}

pub fn sparse_gradient(call: Call) -> Result<Plan> {
    let [labels, logits] = call.first_inputs()?;
    let classes = sparse_labels(labels, logits)?;
    Plan::computing([gradient_spec(logits)], move |cx| {
        let probabilities = Array::new(cx, logits.dtype().real(), logits.shape())?;
        cx.softmax(logits, &mark_axes(&[-1], logits.rank())?, probabilities.output())?;
        let rows = probabilities.rows()?;
        let ones = Array::of(cx, View::scalar(&1_u8)).broadcast(&[classes.len()])?;
        cx.scatter(Combine::Subtract, ones.view(), 0, rows.output(), &labelled(&rows, &classes)?)?;
        Ok([probabilities])
    })
}
