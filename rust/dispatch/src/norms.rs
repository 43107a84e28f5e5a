//! Norms that take two passes, and steps for ops that must start again at another scale.

use nd4rs_core::{DType, Dims, Output, Result, Tensor, View};
use nd4rs_spec::formulas::arithmetic::{ABS, SCALE};
use nd4rs_spec::formulas::norm::{POWER_OF_SHARE, ROOT_OF_SHARES};
use nd4rs_spec::formulas::totals::{ITSELF, NOT_NEGATIVE};
use nd4rs_spec::{Fold, Params, Reduction};

use crate::{Context, fetch};

/// The largest magnitude of each lane. The reduced axes stay, with size one.
pub fn peaks(cx: &Context, x: View, reduced: &[bool]) -> Result<Tensor> {
    let kept: Dims =
        x.shape().iter().zip(reduced).map(|(&size, &gone)| if gone { 1 } else { size }).collect();
    let peaks = cx.scratch(x.dtype().real(), &kept, x.order())?;
    let largest = Reduction { map: Some(&ABS), fold: Fold::Max, finish: Some(&NOT_NEGATIVE) };
    cx.reduce(largest, &[x], reduced, &Params::default(), peaks.output()).map(|()| peaks)
}

/// What [`shrunk`] multiplies by. No sum of values that are so much smaller can overflow.
pub const SHRINKAGE: f64 = f64::from_bits((1023 - 64) << 52);

/// A DOUBLE copy, times [`SHRINKAGE`].
pub fn shrunk(cx: &Context, x: View) -> Result<Tensor> {
    let shrunk = cx.scratch(DType::F64, x.shape(), x.order())?;
    cx.map_as(DType::F64, &SCALE, &[x], &[shrunk.output()], &[SHRINKAGE; 6])?;
    Ok(shrunk)
}

pub fn is_all_finite(cx: &Context, x: View) -> Result<bool> {
    let peak = peaks(cx, x, &vec![true; x.rank()])?;
    let mut fetched = [0.0_f64];
    fetch(peak.view(), &mut fetched)?;
    Ok(fetched[0].is_finite())
}

/// The output has size one on the reduced axes.
pub fn p_norm(cx: &Context, x: View, reduced: &[bool], p: f64, output: Output) -> Result<()> {
    let (peaks, params) = (peaks(cx, x, reduced)?, [p; 6]);
    let sums = cx.scratch(DType::F64, output.shape(), x.order())?;
    let powers = Reduction { map: Some(&POWER_OF_SHARE), fold: Fold::Sum, finish: Some(&ITSELF) };
    cx.reduce(powers, &[x, peaks.view()], reduced, &params, sums.output())?;
    cx.map(&ROOT_OF_SHARES, &[sums.view(), peaks.view()], &[output], &params)
}
