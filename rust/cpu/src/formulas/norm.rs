//! Steps of reductions that take more than one pass, and of what is done with their results.

use crate::elementwise::{Formula, formula};

/// Shrinks x with a lane whose norm is too large. Params: the largest norm.
pub static WITHIN_NORM: Formula =
    formula!(Real, |x, norm; p| if norm > T::of(p[0]) { x * (T::of(p[0]) / norm) } else { x });

// The two halves of a log-sum-exp that cannot overflow. A peak that is not finite shifts nothing.
pub static EXP_BELOW_PEAK: Formula = formula!(Real, |x, peak| (x - peak.only_if(peak.is_finite())).exponential());
pub static LOG_ABOVE_PEAK: Formula = formula!(Real, |sum, peak| sum.ln() + peak.only_if(peak.is_finite()));
