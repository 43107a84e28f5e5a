//! The pairs of sub-arrays that a distance is measured between.

use nd4rs_core::{DType, Order, Output, Result, Tensor, View};
use nd4rs_dispatch::Context;
use nd4rs_spec::formulas::arithmetic::{MULTIPLY, SQUARE};
use nd4rs_spec::formulas::totals::{ITSELF, ROOT};
use nd4rs_spec::{Params, Reduction};

use super::result::reduced_shape;
use super::sum_of;

const ALONG_ROWS: &[bool] = &[false, true];

#[derive(Clone, Copy)]
pub struct Pairs<'a> {
    pub x: View<'a>,
    pub y: View<'a>,
    pub pairing: Pairing<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pairing<'a> {
    /// `y` broadcasts to `x`.
    Aligned { reduced: &'a [bool] },
    /// Both are matrices, and each row of one pairs with each row of the other.
    All,
}

impl<'a> Pairs<'a> {
    /// The axes that a sub-array spans.
    pub fn reduced(&self) -> &'a [bool] {
        match self.pairing {
            Pairing::Aligned { reduced } => reduced,
            Pairing::All => ALONG_ROWS,
        }
    }

    pub fn reduce(
        &self,
        cx: &Context,
        reduction: Reduction,
        params: &Params,
        output: Output,
    ) -> Result<()> {
        let Self { x, y, pairing } = *self;
        if let Pairing::Aligned { reduced } = pairing {
            return cx.reduce(reduction, &[x, y], reduced, params, output);
        }
        // One pass over the taller matrix for each row of the other.
        let (tall, short, axis) = if x.shape()[0] > y.shape()[0] { (x, y, 1) } else { (y, x, 0) };
        let row_layout = short.select([1])?;
        let results_layout = output.select([1 - axis])?;
        (0..short.shape()[0] as isize).try_for_each(|i| {
            let row = short.part(i * short.strides()[0], &row_layout);
            let results = output.part(i * output.strides()[axis], &results_layout);
            cx.reduce(reduction, &[tall, row], ALONG_ROWS, params, results)
        })
    }

    pub fn dot(&self, cx: &Context, output: Output) -> Result<()> {
        if self.pairing == Pairing::All && self.x.dtype().is_float() {
            let transposed = self.y.select([1, 0])?;
            return cx.matmul(self.x, self.y.relaid(&transposed), output, 1.0, 0.0);
        }
        self.reduce(cx, sum_of(&MULTIPLY, &ITSELF), &Params::default(), output)
    }

    /// Room for a value of each pair, in a shape to which [`Self::norms`] broadcast.
    pub fn scratch(&self, cx: &Context) -> Result<Tensor> {
        let Self { x, y, pairing } = *self;
        match pairing {
            Pairing::Aligned { reduced } => {
                cx.scratch(DType::F64, &reduced_shape(x, reduced, true), x.order())
            }
            Pairing::All => {
                cx.scratch(x.dtype().real(), &[x.shape()[0], y.shape()[0]], Order::RowMajor)
            }
        }
    }

    /// The Euclidean norms of the sub-arrays of `x`, and of those of `y`.
    pub fn norms(&self, cx: &Context) -> Result<[Tensor; 2]> {
        let reduced = self.reduced();
        let norms = |array: View, keeps_axes| -> Result<Tensor> {
            let shape = reduced_shape(array, reduced, keeps_axes);
            let norms = cx.scratch(DType::F64, &shape, Order::RowMajor)?;
            let norm = sum_of(&SQUARE, &ROOT);
            cx.reduce(norm, &[array], reduced, &Params::default(), norms.output())?;
            Ok(norms)
        };
        // Among all pairs, the rows of `y` are the columns of the result.
        Ok([norms(self.x, true)?, norms(self.y, self.pairing != Pairing::All)?])
    }
}
