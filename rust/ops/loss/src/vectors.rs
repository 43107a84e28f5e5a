//! The losses that have a term for each vector of predictions.

use nd4rs_core::{Dims, Result, ensure};
use nd4rs_op::array::{Array, real_shaped};
use nd4rs_op::{Call, Plan, resolve_axis};
use nd4rs_spec::Fold;
use nd4rs_spec::formulas::arithmetic::{
    AXPY, MULTIPLY, NEGATE, ONE_MINUS, SCALE, SQUARE, SUBTRACT,
};

use crate::weighted::{Terms, all_axes};

/// One less the dot product. The caller normalises the vectors.
pub struct CosineDistance {
    axis: usize,
}

pub fn cosine_distance(call: Call) -> Result<CosineDistance> {
    Ok(CosineDistance { axis: resolve_axis(call.ints[1], call.inputs[0].rank())? })
}

pub fn collapsed(shape: &[usize], axis: usize) -> Dims {
    let mut shape = Dims::from_slice(shape);
    shape[axis] = 1;
    shape
}

impl Terms for CosineDistance {
    fn shape(&self, predictions: &[usize]) -> Dims {
        collapsed(predictions, self.axis)
    }

    fn values<'a>(&self, predictions: &Array<'a>, labels: &Array<'a>) -> Result<Array<'a>> {
        let cosines =
            Array::reduce(Fold::Sum, Some(&MULTIPLY), &[predictions, labels], &[self.axis])?;
        Array::map(&ONE_MINUS, &[&cosines], &[])
    }

    fn derivatives<'a>(
        &self,
        predictions: &Array<'a>,
        labels: &Array<'a>,
    ) -> Result<[Array<'a>; 2]> {
        Ok([Array::map(&NEGATE, &[labels], &[])?, Array::map(&NEGATE, &[predictions], &[])?])
    }
}

/// Twice the mean, over the pairs of an example's elements, of the squared difference of their
/// errors. That is four times the errors' sample variance.
pub struct PairwiseSquaredError {
    /// The elements of one example.
    len: f64,
}

pub fn pairwise_squared_error(call: Call) -> Result<PairwiseSquaredError> {
    ensure!(call.inputs[0].rank() > 0, "the predictions need an axis of examples");
    Ok(PairwiseSquaredError { len: call.inputs[0].shape()[1..].iter().product::<usize>() as f64 })
}

impl PairwiseSquaredError {
    fn centred_errors<'a>(&self, predictions: &Array<'a>, labels: &Array<'a>) -> Result<Array<'a>> {
        let errors = Array::map(&SUBTRACT, &[predictions, labels], &[])?;
        let sums = errors.sum(&all_axes(&errors)[1..])?;
        Array::map(&AXPY, &[&sums, &errors], &[-self.len.recip()])
    }

    fn factor(&self) -> f64 {
        if self.len > 1.0 { 4.0 / (self.len - 1.0) } else { 0.0 }
    }
}

impl Terms for PairwiseSquaredError {
    fn shape(&self, predictions: &[usize]) -> Dims {
        predictions
            .iter()
            .enumerate()
            .map(|(axis, &size)| if axis == 0 { size } else { 1 })
            .collect()
    }

    fn values<'a>(&self, predictions: &Array<'a>, labels: &Array<'a>) -> Result<Array<'a>> {
        let centred = self.centred_errors(predictions, labels)?;
        let squares =
            Array::reduce(Fold::Sum, Some(&SQUARE), &[&centred], &all_axes(&centred)[1..])?;
        Array::map(&SCALE, &[&squares], &[self.factor()])
    }

    fn derivatives<'a>(
        &self,
        predictions: &Array<'a>,
        labels: &Array<'a>,
    ) -> Result<[Array<'a>; 2]> {
        let centred = self.centred_errors(predictions, labels)?;
        let scaled = |factor| Array::map(&SCALE, &[&centred], &[factor * self.factor()]);
        Ok([scaled(2.0)?, scaled(-2.0)?])
    }
}

pub fn half_squared_norm(call: Call) -> Result<Plan> {
    let [x] = call.first_inputs()?;
    Plan::computing([real_shaped(x, &[])], move |cx| {
        let x = Array::of(cx, x);
        let squared_norm = Array::reduce(Fold::Sum, Some(&SQUARE), &[&x], &all_axes(&x))?;
        Ok([Array::map(&SCALE, &[&squared_norm], &[0.5])?])
    })
}
