//! Keeps means, norms and variances right when their sums overflow or vanish, though they themselves would fit.
//!
//! The quick sum comes first. Only if a total is then out of range is the sum done again, in DOUBLE, and for DOUBLE inputs
//! also scaled by a power of two. `kernels/include/rescue.cuh` does the same.

use nd4rs_core::{DType, Result, View};
pub(crate) use nd4rs_cuda::reduce::{Rescue, Term};

use crate::copy::copy;
use crate::elementwise::{Formula, Params, apply_as};
use crate::formulas::arithmetic::{ABS, SQUARE, SQUARED_DIFFERENCE};
use crate::formulas::norm::{LASTING_SQUARE, LASTING_SQUARED_GAP, RESCALED_TERM};
use crate::formulas::totals::{CORRECTED_MEAN, MEAN, ROOT, ROOT_OF_CORRECTED_MEAN, ROOT_OF_MEAN};
use crate::reduce::{Fold, Reduction, reduce_as};

/// Brings any DOUBLE whose square vanishes into range, and its reciprocal any whose square overflows.
pub(crate) const MAGNIFIER: f64 = f64::from_bits((1023 + 600) << 52);

fn is(formula: Option<&Formula>, other: &Formula) -> bool {
    formula.is_some_and(|formula| std::ptr::eq(formula, other))
}

/// How to rescue a reduction whose last step can bring a total back into range.
#[inline]
pub(crate) fn of(Reduction { map, fold, finish }: Reduction) -> Option<Rescue> {
    let is_rooted = is(finish, &ROOT) || is(finish, &ROOT_OF_MEAN) || is(finish, &ROOT_OF_CORRECTED_MEAN);
    if !matches!(fold, Fold::Sum) || !(is_rooted || is(finish, &MEAN) || is(finish, &CORRECTED_MEAN)) {
        return None;
    }
    let term = match map {
        _ if is(map, &SQUARE) || is(map, &SQUARED_DIFFERENCE) => Term::Square,
        _ if is_rooted => return None,
        None => Term::Value,
        _ if is(map, &ABS) => Term::Magnitude,
        _ => return None,
    };
    Some(Rescue { term, is_rooted })
}

fn least_normal(computed: DType) -> f64 {
    if computed == DType::F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE }
}

/// The same sum of squares and its params, such that a total of zero is exact. Lanes of zeros then need no second pass.
#[inline]
pub(crate) fn lasting(squares: Reduction, computed: DType) -> (Reduction, Params) {
    let map = if is(squares.map, &SQUARE) { &LASTING_SQUARE } else { &LASTING_SQUARED_GAP };
    (Reduction { map: Some(map), ..squares }, [least_normal(computed); 6])
}

/// The least sum of `count` squares that is not changed by those below the normal range.
pub(crate) fn least_safe_total(computed: DType, count: f64) -> f64 {
    let epsilon = if computed == DType::F32 { f32::EPSILON.into() } else { f64::EPSILON };
    count * (least_normal(computed) * (8.0 / epsilon))
}

/// A reduction whose quick pass is done.
pub(crate) struct Summed<'a> {
    pub rescue: Rescue,
    pub finish: &'a Formula,
    pub inputs: &'a [View<'a>],
    pub reduced: &'a [bool],
    pub computed: DType,
    /// The length of a lane.
    pub count: f64,
}

impl Summed<'_> {
    /// The scale at which a total must be summed again, if it must.
    #[inline]
    fn scale_for(&self, total: f64, least: f64) -> Option<f64> {
        let has_vanished = self.rescue.is_rooted & (total != 0.0) & (total < least);
        let scale = if has_vanished { MAGNIFIER } else { MAGNIFIER.recip() };
        (has_vanished | !total.is_finite()).then_some(if self.computed == DType::F32 { 1.0 } else { scale })
    }

    /// Returns false, having done nothing, if the totals are all in range. They are dense, DOUBLE and on the host.
    #[inline]
    pub fn finish_if_out_of_range(&self, totals: View, output: View) -> Result<bool> {
        let least = least_safe_total(self.computed, self.count);
        // SAFETY: the view is `len` packed doubles, which nothing writes while this slice is in use.
        let quick = unsafe { std::slice::from_raw_parts(totals.typed::<f64>(), totals.len()) };
        if !quick.iter().fold(false, |any, &total| any | self.scale_for(total, least).is_some()) {
            return Ok(false);
        }
        self.redo(quick, least, totals, output).map(|()| true)
    }

    #[cold]
    fn redo(&self, quick: &[f64], least: f64, totals: View, output: View) -> Result<()> {
        let (mut results, mut again, layout) = (quick.to_vec(), quick.to_vec(), totals.layout());
        let scales = || quick.iter().map(|&total| self.scale_for(total, least));
        let terms = Reduction { map: Some(&RESCALED_TERM), fold: Fold::Sum, finish: None };
        let inputs = [self.inputs[0], self.inputs.get(1).copied().unwrap_or(View::scalar(&0.0_f64))];
        for scale in [1.0, MAGNIFIER, MAGNIFIER.recip()].into_iter().filter(|&s| scales().any(|own| own == Some(s))) {
            // Shrinking comes before the subtraction and magnifying after it, so that neither overflows.
            let params = [scale.min(1.0), scale.max(1.0), self.rescue.term as i64 as f64, 0.0, 0.0, 0.0];
            reduce_as(DType::F64, terms, &inputs, self.reduced, &params, View::of_slice(&mut again, layout))?;
            for ((result, &total), own) in results.iter_mut().zip(&again).zip(scales()) {
                *result = if own == Some(scale) { total } else { *result };
            }
        }
        let finished = View::of_slice(&mut results, layout);
        apply_as(DType::F64, self.finish, &[finished, View::scalar(&self.count)], &[finished], &Params::default());
        let is_scaled_twice = matches!(self.rescue.term, Term::Square) && !self.rescue.is_rooted;
        for (result, scale) in results.iter_mut().zip(scales().map(|scale| scale.unwrap_or(1.0))) {
            *result = *result / scale / if is_scaled_twice { scale } else { 1.0 };
        }
        copy(View::of_slice(&mut results, layout), output);
        Ok(())
    }
}
