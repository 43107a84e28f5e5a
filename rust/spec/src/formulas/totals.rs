//! The last steps of reductions. Each takes the folded value and the number of elements folded.

use std::f64::consts::LOG2_E;

use super::Subject;
use crate::Formula;
use crate::formula::formulas;
use crate::number::Real;

const SUBJECT: Subject = Subject::Totals;

formulas!(
    pub static ITSELF: Real = |[total, _count]| total;
    pub static MEAN: Real = |[sum, count]| sum / count;
    /// For a mean of squares. Where that is too large for the output, the reduction gives minus its
    /// root instead, so that a deviation is not lost with its variance.
    pub static MEAN_OR_MINUS_ROOT: Real = |[sum, count]| sum / count;
    pub static ROOT: Real = |[sum, _count]| sum.sqrt();
    pub static ROOT_OF_MEAN: Real = |[sum, count]| (sum / count).sqrt();
    pub static CORRECTED_MEAN: Real = |[sum, count]| corrected_mean(sum, count);
    pub static ROOT_OF_CORRECTED_MEAN: Real = |[sum, count]| corrected_mean(sum, count).sqrt();
    pub static LOGARITHM: Real = |[total, _count]| total.ln();
    pub static NATS_TO_BITS: Real = |[nats, _count]| nats * T::of(LOG2_E);
    /// The largest of no magnitudes is 0.
    pub static NOT_NEGATIVE: Real = |[largest, _count]| largest.larger(T::ZERO);
    pub static ANY: Real = |[matches, _count]| T::ONE.only_if(matches > T::ZERO);
    pub static NONE: Real = |[matches, _count]| T::ONE.only_if(matches == T::ZERO);
);

/// The last step of a variance or a standard deviation.
pub fn of_variance(is_corrected: bool, is_rooted: bool) -> &'static Formula {
    match (is_corrected, is_rooted) {
        (false, false) => &MEAN,
        (false, true) => &ROOT_OF_MEAN,
        (true, false) => &CORRECTED_MEAN,
        (true, true) => &ROOT_OF_CORRECTED_MEAN,
    }
}

/// A single value has variance 0 even when corrected, as on nd4j-native.
#[inline(always)]
fn corrected_mean<T: Real>(sum: T, count: T) -> T {
    sum / (count - T::ONE).larger(count.smaller(T::ONE))
}
