//! Attention. A GPU composes it of batched products and a softmax, for some queries at a time.

use nd4rs_core::{DType, Dims, Order, Output, Result, Subview, Tensor, View};
use nd4rs_cpu as cpu;
use nd4rs_spec::formulas::arithmetic::{ADD, REPLACE_NAN};
use nd4rs_spec::formulas::comparison::EQUAL;
use nd4rs_spec::formulas::selection::SELECT;
use nd4rs_spec::{Attention, Fold, Params, Reduction, UndefinedRows};

use crate::Context;

/// A block has about so many scores over all its heads,
const BLOCK_SCORES: usize = 32 << 20;
/// but enough queries to fill a product's tiles.
const LEAST_BLOCK_QUERIES: usize = 64;

impl Context {
    pub fn attention(&self, attention: &Attention, output: Output) -> Result<()> {
        if self.is_on_gpu() {
            let (batch, _) = output.shape().split_at(output.rank() - 2);
            let keys = attention.keys.shape()[batch.len() + 1];
            let scores_per_query = batch.iter().fold(keys, |all, &side| all.saturating_mul(side));
            if output.is_empty() || keys == 0 {
                return self.zero(output);
            }
            let height = (BLOCK_SCORES / scores_per_query).max(LEAST_BLOCK_QUERIES);
            return self.attend_in_blocks(attention, height, output);
        }
        let inputs = [&[attention.queries, attention.keys, attention.values], attention.biases];
        cpu::attention::attention(self.on_cpu(&inputs.concat(), &[output])?, attention, output)
    }

    /// A block has up to `height` queries.
    pub(crate) fn attend_in_blocks(
        &self,
        attention: &Attention,
        height: usize,
        output: Output,
    ) -> Result<()> {
        let (axis, dtype) = (output.rank() - 2, attention.queries.dtype().real());
        let count = output.shape()[axis];
        // Keys are copied with a row for each, as they are made, so that the copy transposes nothing.
        let turned = || (0..axis).chain([axis + 1, axis]);
        let key_rows = Subview::new(attention.keys).permuted(turned())?;
        let key_copy = self.copy_for_products(key_rows.view(), dtype)?;
        let key_rows = key_copy.as_ref().map_or(key_rows.view(), Tensor::view);
        let keys = Subview::new(key_rows).permuted(turned())?;
        let value_copy = self.copy_for_products(attention.values, dtype)?;
        let values = value_copy.as_ref().map_or(attention.values, Tensor::view);

        for top in (0..count).step_by(height) {
            let len = height.min(count - top);
            let mut shape = Dims::from_slice(output.shape());
            (shape[axis], shape[axis + 1]) = (len, keys.shape()[axis + 1]);
            let scores = self.scratch(dtype, &shape, Order::RowMajor)?;
            let queries = Subview::new(attention.queries).range(axis, top, len)?;
            self.matmul(queries.view(), keys.view(), scores.output(), attention.scale, 0.0)?;
            for &bias in attention.biases {
                let bias = Subview::new(bias).range(axis, top, len)?;
                let terms = [scores.view(), bias.view()];
                self.map_as(dtype, &ADD, &terms, &[scores.output()], &Params::default())?;
            }
            self.weigh(scores.output(), attention.undefined_rows)?;
            let target = Subview::new(output).range(axis, top, len)?;
            self.matmul(scores.view(), values, target.output(), 1.0, 0.0)?;
        }
        Ok(())
    }

    /// A dense copy of matrices that each product would otherwise copy for itself.
    fn copy_for_products(&self, matrices: View, dtype: DType) -> Result<Option<Tensor>> {
        let (batch, sides) = matrices.shape().split_at(matrices.rank() - 2);
        let is_evenly_spaced =
            matrices.reshaped(&[batch.iter().product(), sides[0], sides[1]]).is_some();
        let suits = is_evenly_spaced && matrices.dtype() == dtype;
        (!suits).then(|| self.duplicate(matrices, dtype, Order::RowMajor)).transpose()
    }

    /// Turns each row of scores into weights.
    fn weigh(&self, scores: Output, undefined_rows: UndefinedRows) -> Result<()> {
        let (dtype, last, params) = (scores.dtype(), scores.rank() - 1, &Params::default());
        let along: Vec<bool> = (0..=last).map(|axis| axis == last).collect();
        let softmax = || self.softmax(scores.view(), &along, scores);
        let zero = View::scalar(&0.0_f32);
        match undefined_rows {
            UndefinedRows::Nan => softmax(),
            // One NaN among the scores makes all their weights NaN.
            UndefinedRows::Zero => {
                softmax()?;
                self.map_as(dtype, &REPLACE_NAN, &[scores.view(), zero], &[scores], params)
            }
            UndefinedRows::ZeroIfMasked => {
                let shape = [&scores.shape()[..last], &[1]].concat();
                let masked = self.scratch(dtype, &shape, Order::RowMajor)?;
                let largest = Reduction { map: None, fold: Fold::Max, finish: None };
                self.reduce(largest, &[scores.view()], &along, params, masked.output())?;
                let pair = [masked.view(), View::scalar(&f32::NEG_INFINITY)];
                self.map_as(dtype, &EQUAL, &pair, &[masked.output()], params)?;
                softmax()?;
                self.map_as(
                    dtype,
                    &SELECT,
                    &[masked.view(), zero, scores.view()],
                    &[scores],
                    params,
                )
            }
        }
    }
}
