//! From queries and keys to attention weights, and back.

use nd4rs_core::{DType, Dims, Result, View};
use nd4rs_op::arguments::ensure_fits;
use nd4rs_op::array::Array;
use nd4rs_op::{Call, mark_axes};
use nd4rs_spec::Fold;
use nd4rs_spec::formulas::arithmetic::MULTIPLY;
use nd4rs_spec::formulas::gate::SOFTMAX_BACKWARD;
use nd4rs_spec::formulas::selection::SELECT;

use crate::arrays::zeroed_unless;

/// Queries, keys and values, or their gradients.
pub type Qkv<'a> = [Array<'a>; 3];

pub struct Scoring<'a> {
    scale: f64,
    /// One for each example and key. Zero removes the key and its value, whatever they hold.
    mask: Option<Array<'a>>,
}

impl<'a> Scoring<'a> {
    /// `features` is the size of the vectors that are multiplied.
    pub fn new(call: Call<'a>, mask: Option<&View<'a>>, features: usize) -> Result<Self> {
        if let Some(&mask) = mask {
            let keys = call.inputs[1];
            ensure_fits(mask, &[keys.shape()[0], keys.shape()[keys.rank() - 1]])?;
        }
        let is_scaled = call.ints[0] != 0;
        let scale = if is_scaled { (features.max(1) as f64).sqrt().recip() } else { 1.0 };
        Ok(Self { scale, mask: mask.map(|&mask| Array::of(call.cx, mask)) })
    }

    /// The mask in the type of `array`, and in a shape that broadcasts to it if its keys lie along
    /// `key_axis`.
    fn mask_for(&self, array: &Array, key_axis: usize) -> Result<Option<Array<'a>>> {
        let Some(mask) = &self.mask else { return Ok(None) };
        let side =
            |(axis, &size): (usize, &usize)| if axis == 0 || axis == key_axis { size } else { 1 };
        let shape: Dims = array.shape().iter().enumerate().map(side).collect();
        mask.converted(Array::real_type(&[array]))?.reshaped(&shape).map(Some)
    }

    /// Zero at the masked keys of [example, .., key, feature].
    pub fn masked(&self, array: &Array<'a>) -> Result<Array<'a>> {
        let key_axis = array.shape().len() - 2;
        zeroed_unless(self.mask_for(array, key_axis)?.as_ref(), array)
    }

    pub fn masked_qkv(&self, [queries, keys, values]: Qkv<'a>) -> Result<Qkv<'a>> {
        Ok([queries, self.masked(&keys)?, self.masked(&values)?])
    }

    /// As [.., query, key].
    pub fn weights(&self, [queries, keys, _]: &Qkv<'a>) -> Result<Array<'a>> {
        let cx = queries.cx();
        let scores = queries.scaled_dot(&keys.transposed()?, self.scale)?;
        let rank = scores.shape().len();
        if let Some(mask) = self.mask_for(&scores, rank - 1)? {
            // It is finite, so that a query whose keys are all masked still has weights.
            let lowest = match scores.dtype() {
                DType::F64 => View::scalar(&f64::MIN),
                _ => View::scalar(&f32::MIN),
            };
            scores.set(&SELECT, &[&mask, &scores, &Array::of(cx, lowest)], &[])?;
        }
        let weights = Array::new(cx, scores.dtype(), scores.shape())?;
        cx.softmax(scores.view(), &mark_axes(&[-1], rank)?, weights.output())?;
        Ok(weights)
    }

    pub fn gradients(
        &self,
        [queries, keys, values]: &Qkv<'a>,
        weights: &Array<'a>,
        d_output: &Array<'a>,
    ) -> Result<Qkv<'a>> {
        let key_axis = weights.shape().len() - 1;
        let d_weights = d_output.dot(&values.transposed()?)?;
        let mean = Array::reduce(Fold::Sum, Some(&MULTIPLY), &[weights, &d_weights], &[key_axis])?;
        let d_scores = Array::map(&SOFTMAX_BACKWARD, &[weights, &d_weights, &mean], &[])?;
        let d_queries = d_scores.scaled_dot(keys, self.scale)?;
        let d_keys = d_scores.transposed()?.scaled_dot(queries, self.scale)?;
        let d_values = weights.transposed()?.dot(d_output)?;
        self.masked_qkv([d_queries, d_keys, d_values])
    }
}
