//! Batches whose channels come first or last, and vectors of one value for each channel.

use nd4rs_core::{Dims, Output, Result, View, ensure};
use nd4rs_dispatch::Context;
use nd4rs_op::plan::write_reshaped;
use nd4rs_op::{AxisMarks, Reshaped};
use nd4rs_spec::formulas::arithmetic::SQUARED_DIFFERENCE;
use nd4rs_spec::formulas::totals::{MEAN, MEAN_OR_MINUS_ROOT};
use nd4rs_spec::{Channels, Fold, Formula, Params, Reduction};

/// The sizes of a batch of images, in any format.
pub struct Images {
    pub examples: usize,
    pub channels: usize,
    pub sides: Dims,
}

impl Images {
    pub fn new(format: Channels, shape: &[usize], dimensions: usize) -> Result<Self> {
        let rank = dimensions + 2;
        ensure!(shape.len() == rank, "the images have shape {shape:?}, but must have rank {rank}");
        let mut sides = Dims::from_slice(&shape[1..]);
        let channels = sides.remove(format.axis(rank) - 1);
        Ok(Self { examples: shape[0], channels, sides })
    }
}

/// Relates a batch to arrays that have one value for each of its channels.
pub struct PerChannel {
    /// The shape in which such an array broadcasts to the batch.
    pub shape: Dims,
    other_axes: AxisMarks,
}

impl PerChannel {
    pub fn new(format: Channels, batch: &[usize]) -> Self {
        Self::along(batch, &[format.axis(batch.len())])
    }

    /// Each index of `axes` is a channel.
    pub fn along(batch: &[usize], axes: &[usize]) -> Self {
        let other_axes: AxisMarks = (0..batch.len()).map(|axis| !axes.contains(&axis)).collect();
        let side = |(&size, &is_other)| if is_other { 1 } else { size };
        Self { shape: batch.iter().zip(&other_axes).map(side).collect(), other_axes }
    }

    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    /// The axis of the channels, unless they have several.
    pub fn only_axis(&self) -> Option<usize> {
        let mut axes = (0..self.shape.len()).filter(|&axis| !self.other_axes[axis]);
        axes.next().filter(|_| axes.next().is_none())
    }

    pub fn check(&self, name: &str, values: View) -> Result<()> {
        let is_long = |size: &&usize| **size != 1;
        let fits = values.shape().iter().filter(is_long).eq(self.shape.iter().filter(is_long));
        ensure!(
            fits,
            "the {name} must have one value for each of {} channels, but is {values:?}",
            self.count()
        );
        Ok(())
    }

    /// `values` in the shape that broadcasts to the batch.
    pub fn aligned<'a>(&self, cx: &Context, values: View<'a>) -> Result<Reshaped<'a>> {
        Reshaped::new(cx, values, &self.shape)
    }

    /// Writes `formula` of each element of the batch and the value of its channel.
    pub fn map(
        &self,
        cx: &Context,
        formula: &Formula,
        batch: View,
        values: View,
        output: Output,
    ) -> Result<()> {
        let values = self.aligned(cx, values)?;
        cx.map(formula, &[batch, values.view()], &[output], &Params::default())
    }

    pub fn sum(
        &self,
        cx: &Context,
        map: Option<&'static Formula>,
        inputs: &[View],
        output: Output,
    ) -> Result<()> {
        self.reduce(cx, Reduction { map, ..Reduction::SUM }, inputs, output)
    }

    pub fn mean(&self, cx: &Context, batch: View, output: Output) -> Result<()> {
        self.reduce(cx, Reduction { finish: Some(&MEAN), ..Reduction::SUM }, &[batch], output)
    }

    /// Writes each channel's biased variance.
    pub fn variance(&self, cx: &Context, batch: View, mean: View, output: Output) -> Result<()> {
        let variance =
            Reduction { map: Some(&SQUARED_DIFFERENCE), fold: Fold::Sum, finish: Some(&MEAN) };
        self.reduce(cx, variance, &[batch, mean], output)
    }

    /// Writes each channel's biased variance or, where that is too large, minus its root.
    pub fn spread(&self, cx: &Context, batch: View, mean: View, output: Output) -> Result<()> {
        let spread = Reduction {
            map: Some(&SQUARED_DIFFERENCE),
            fold: Fold::Sum,
            finish: Some(&MEAN_OR_MINUS_ROOT),
        };
        self.reduce(cx, spread, &[batch, mean], output)
    }

    fn reduce(
        &self,
        cx: &Context,
        reduction: Reduction,
        inputs: &[View],
        output: Output,
    ) -> Result<()> {
        write_reshaped(cx, output, &self.shape, |totals| {
            cx.reduce(reduction, inputs, &self.other_axes, &Params::default(), totals)
        })
    }
}

pub fn ensure_float(name: &str, array: View) -> Result<()> {
    ensure!(array.dtype().is_float(), "the {name} must have a floating-point type");
    Ok(())
}
