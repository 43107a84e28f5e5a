//! Keeps means, norms and variances right when their sums overflow or vanish, though they
//! themselves would fit.
//!
//! The quick sum comes first. Only if a total is then out of range is the sum done again, in
//! DOUBLE, and for DOUBLE inputs also scaled by a power of two. `kernels/include/rescue.cuh` does
//! the same.

use nd4rs_core::memory::scratch;
use nd4rs_core::{DType, Element, Output, Result, View};
use nd4rs_host::{Host, simd};
use nd4rs_spec::formulas::norm::RESCALED_TERM;
use nd4rs_spec::formulas::totals::MEAN_OR_MINUS_ROOT;
use nd4rs_spec::reduction::{Rescue, Term};
use nd4rs_spec::{Formula, Map, Reduction};

use crate::map::map;
use crate::reduce::reduce;

/// Brings any DOUBLE whose square vanishes into range, and its reciprocal any whose square
/// overflows.
pub(crate) const MAGNIFIER: f64 = f64::from_bits((1023 + 600) << 52);

#[inline]
fn least_normal(computed: DType) -> f64 {
    if computed == DType::F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE }
}

/// The least sum of `count` squares that is not changed by those below the normal range.
#[inline]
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
        (has_vanished | !total.is_finite()).then_some(if self.computed == DType::F32 {
            1.0
        } else {
            scale
        })
    }

    #[inline]
    pub fn needs_rescue<Total: Element>(&self, totals: &[Total]) -> bool {
        let least = least_safe_total(self.computed, self.count);
        // Marks as wide as the totals stay in vectors, where truths would go through mask registers.
        let mark = |total: &Total| u64::from(self.scale_for(total.to_f64(), least).is_some());
        simd::dispatch(
            #[inline(always)]
            || totals.iter().fold(0, |marks, total| marks | mark(total)) != 0,
        )
    }

    /// Returns false, having done nothing, if the totals are all in range. They are dense, DOUBLE
    /// and on the host.
    #[inline]
    pub fn finish_if_out_of_range(
        &self,
        host: &Host,
        totals: View,
        output: Output,
    ) -> Result<bool> {
        // SAFETY: the view is `len` packed doubles, which nothing writes while this slice is in
        // use.
        let quick = unsafe { std::slice::from_raw_parts(totals.typed::<f64>(), totals.len()) };
        if !self.needs_rescue(quick) {
            return Ok(false);
        }
        self.redo(host, quick, totals, output).map(|()| true)
    }

    #[cold]
    fn redo(&self, host: &Host, quick: &[f64], totals: View, output: Output) -> Result<()> {
        let (least, layout) = (least_safe_total(self.computed, self.count), totals.layout());
        let (mut results, mut again) =
            (scratch::copy_of(quick)?, scratch::zeros::<f64>(quick.len())?);
        let scales = || quick.iter().map(|&total| self.scale_for(total, least));
        let terms = Reduction { map: Some(&RESCALED_TERM), ..Reduction::SUM };
        let inputs =
            [self.inputs[0], self.inputs.get(1).copied().unwrap_or(View::scalar(&0.0_f64))];
        for scale in [1.0, MAGNIFIER, MAGNIFIER.recip()]
            .into_iter()
            .filter(|&s| scales().any(|own| own == Some(s)))
        {
            // Shrinking comes before the subtraction and magnifying after it, so that neither
            // overflows.
            let params =
                [scale.min(1.0), scale.max(1.0), self.rescue.term as i64 as f64, 0.0, 0.0, 0.0];
            let sum = terms.working_in(DType::F64, &inputs, self.reduced, &params);
            reduce(host, &sum, Output::of_slice(&mut again, layout))?;
            for ((result, &total), own) in results.iter_mut().zip(&again).zip(scales()) {
                *result = if own == Some(scale) { total } else { *result };
            }
        }
        let finished = Output::of_slice(&mut results, layout);
        let finish = Map::new(self.finish, DType::F64, &[0.0; _]);
        map(host, finish, &[finished.view(), View::scalar(&self.count)], &[finished]);
        let is_scaled_twice = matches!(self.rescue.term, Term::Square) && !self.rescue.is_rooted;
        let highest = if output.dtype() == DType::F32 { f32::MAX.into() } else { f64::MAX };
        for (result, scale) in results.iter_mut().zip(scales().map(|scale| scale.unwrap_or(1.0))) {
            let unscaled = *result / scale / if is_scaled_twice { scale } else { 1.0 };
            let is_rooted_instead = self.finish == &MEAN_OR_MINUS_ROOT && unscaled > highest;
            *result = if is_rooted_instead { -result.sqrt() / scale } else { unscaled };
        }
        host.copy(View::of_slice(&results, layout), output);
        Ok(())
    }
}
