//! The lanes of a reduction, and the reductions that several ops share.

use nd4rs_core::{DType, Dims, Output, Result, Tensor, View};
use nd4rs_dispatch::Context;
use nd4rs_op::arguments::input_or;
use nd4rs_op::{AxisMarks, Call, Spec, mark_axes};
use nd4rs_spec::formulas::arithmetic::{ABS, SQUARE, SQUARED_DIFFERENCE};
use nd4rs_spec::formulas::totals;
use nd4rs_spec::{Fold, Params, Reduction};

use crate::steps::sum_of;

pub const MEAN: Reduction = Reduction { finish: Some(&totals::MEAN), ..Reduction::SUM };
pub const NORM1: Reduction = Reduction { finish: Some(&totals::ITSELF), ..sum_of(&ABS) };
pub const SQUARED_NORM: Reduction = Reduction { map: Some(&SQUARE), ..NORM1 };
pub const NORM2: Reduction = Reduction { finish: Some(&totals::ROOT), ..SQUARED_NORM };
pub const LARGEST_MAGNITUDE: Reduction =
    Reduction { map: Some(&ABS), fold: Fold::Max, finish: Some(&totals::NOT_NEGATIVE) };

/// An array, seen as the groups of elements that a reduction folds.
#[derive(Clone)]
pub struct Lanes<'a> {
    pub x: View<'a>,
    pub along: AxisMarks,
    pub keeps_axes: bool,
    pub is_corrected: bool,
}

impl<'a> Lanes<'a> {
    /// The lanes of the first input. The axes may be the input at `axes_input`.
    pub fn of(call: Call<'a>, axes_input: usize) -> Result<Self> {
        let [x] = call.first_inputs()?;
        let switch = |i| {
            if call.flags.is_empty() {
                call.float_or(i, 0.0) != 0.0
            } else {
                call.flag_or(i, false)
            }
        };
        let along = mark_axes(&input_or(call, axes_input, call.ints)?, x.rank())?;
        Ok(Self { x, along, keeps_axes: switch(0), is_corrected: switch(1) })
    }

    /// For an op whose other arguments are no switches.
    pub fn without_switches(call: Call<'a>, axes_input: usize) -> Result<Self> {
        Ok(Self { keeps_axes: false, is_corrected: false, ..Self::of(call, axes_input)? })
    }

    fn sizes(&self) -> impl Iterator<Item = (usize, bool)> {
        self.x.shape().iter().copied().zip(self.along.iter().copied())
    }

    /// The number of elements in each.
    pub fn length(&self) -> f64 {
        self.sizes().filter(|&(_, is_reduced)| is_reduced).map(|(size, _)| size as f64).product()
    }

    /// What a variance divides by. A single value has variance 0 even when corrected, as on
    /// nd4j-native.
    pub fn degrees_of_freedom(&self) -> f64 {
        if self.is_corrected && self.length() > 1.0 { self.length() - 1.0 } else { self.length() }
    }

    /// The shape of one value for each lane, that broadcasts to the array.
    pub fn kept_shape(&self) -> Dims {
        self.sizes().map(|(size, is_reduced)| if is_reduced { 1 } else { size }).collect()
    }

    pub fn result(&self, dtype: DType) -> Spec {
        let remaining =
            || self.sizes().filter(|&(_, is_reduced)| !is_reduced).map(|(size, _)| size).collect();
        Spec::new(dtype, &if self.keeps_axes { self.kept_shape() } else { remaining() })
    }

    /// `other` is the second operand of the reduction's map, if it has two.
    pub fn fold_into(
        &self,
        cx: &Context,
        reduction: Reduction,
        other: Option<View>,
        output: Output,
    ) -> Result<()> {
        let inputs: &[View] = match other {
            Some(other) => &[self.x, other],
            None => &[self.x],
        };
        cx.reduce(reduction, inputs, &self.along, &Params::default(), output)
    }

    /// Room for one value for each lane, in [`Self::kept_shape`].
    pub fn scratch(&self, cx: &Context, dtype: DType) -> Result<Tensor> {
        cx.scratch(dtype, &self.kept_shape(), self.x.order())
    }

    pub fn fold(&self, cx: &Context, reduction: Reduction, other: Option<View>) -> Result<Tensor> {
        let result = self.scratch(cx, self.x.dtype().real())?;
        self.fold_into(cx, reduction, other, result.output())?;
        Ok(result)
    }

    /// Writes the variances, or their roots, and returns the means. Two passes let a large mean
    /// cancel before anything is squared.
    pub fn variance_into(&self, cx: &Context, is_rooted: bool, output: Output) -> Result<Tensor> {
        let means = self.scratch(cx, DType::F64)?;
        self.fold_into(cx, MEAN, None, means.output())?;
        let finish = Some(totals::of_variance(self.is_corrected, is_rooted));
        let variance = Reduction { finish, ..sum_of(&SQUARED_DIFFERENCE) };
        self.fold_into(cx, variance, Some(means.view()), output)?;
        Ok(means)
    }
}
