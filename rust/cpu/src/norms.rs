//! Norms that take two passes, and steps for ops that must start again at another scale.

use nd4rs_core::{DType, Dims, Result, Tensor, View};

use crate::copy::copy;
use crate::elementwise::{Params, apply, apply_as};
use crate::formulas::arithmetic::{ABS, SCALE};
use crate::formulas::norm::{POWER_OF_SHARE, ROOT_OF_SHARES};
use crate::formulas::totals::{ITSELF, NOT_NEGATIVE};
use crate::reduce::{Fold, Reduction, reduce};

/// The largest magnitude of each lane. The reduced axes stay, with size one.
pub fn peaks(x: View, reduced: &[bool]) -> Result<Tensor> {
    let kept: Dims = x.shape().iter().zip(reduced).map(|(&size, &gone)| if gone { 1 } else { size }).collect();
    let peaks = Tensor::new(x.dtype().real(), &kept, x.order())?;
    let largest = Reduction { map: Some(&ABS), fold: Fold::Max, finish: Some(&NOT_NEGATIVE) };
    reduce(largest, &[x], reduced, &Params::default(), peaks.view()).map(|()| peaks)
}

/// What [`shrunk`] multiplies by. No sum of values that are so much smaller can overflow.
pub const SHRINKAGE: f64 = f64::from_bits((1023 - 64) << 52);

/// A DOUBLE copy, times [`SHRINKAGE`].
pub fn shrunk(x: View) -> Result<Tensor> {
    let shrunk = Tensor::new(DType::F64, x.shape(), x.order())?;
    apply_as(DType::F64, &SCALE, &[x], &[shrunk.view()], &[SHRINKAGE; 6]);
    Ok(shrunk)
}

pub fn is_all_finite(x: View) -> Result<bool> {
    let (peak, mut fetched) = (peaks(x, &vec![true; x.rank()])?, [0.0_f64]);
    copy(peak.view(), View::of_slice(&mut fetched, peak.view().layout()));
    Ok(fetched[0].is_finite())
}

/// The output has size one on the reduced axes.
pub fn p_norm(x: View, reduced: &[bool], p: f64, output: View) -> Result<()> {
    let (peaks, params) = (peaks(x, reduced)?, [p; 6]);
    let sums = Tensor::new(DType::F64, output.shape(), x.order())?;
    let powers = Reduction { map: Some(&POWER_OF_SHARE), fold: Fold::Sum, finish: Some(&ITSELF) };
    reduce(powers, &[x, peaks.view()], reduced, &params, sums.view())?;
    apply(&ROOT_OF_SHARES, &[sums.view(), peaks.view()], &[output], &params);
    Ok(())
}
