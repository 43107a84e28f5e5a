//! Steps of reductions that take more than one pass, and of what is done with their results.

use super::Subject;
use crate::formula::formulas;
use crate::number::Real;

const SUBJECT: Subject = Subject::Norm;

formulas!(
    /// Shrinks x with a lane whose norm is too large. Params: the largest norm.
    pub static CLIP_BY_NORM: Real =
        |[x, norm], p| if norm > T::of(p[0]) { x / norm * T::of(p[0]) } else { x };
    // Squares that vanish only if what is squared is zero. Params: the least normal number.
    pub static LASTING_SQUARE: Real = |[x], p| x * x + T::of(p[0]).only_if(x != T::ZERO);
    pub static LASTING_SQUARED_GAP: Real =
        |[x, y], p| (x - y) * (x - y) + T::of(p[0]).only_if(x != y);
    /// A term of a sum that is done again in another range. Params: the factor of x and y, the
    /// factor of the gap between them, and 1 for the gap's magnitude or 2 for its square.
    pub static RESCALED_TERM: Real = |[x, y], p| {
        let gap = (x * T::of(p[0]) - y * T::of(p[0])) * T::of(p[1]);
        if p[2] == 2.0 {
            gap * gap
        } else if p[2] == 1.0 {
            gap.abs()
        } else {
            gap
        }
    };
    // The two halves of a p-norm, measured in units of the lane's largest magnitude. Params: p.
    pub static POWER_OF_SHARE: Real = |[x, peak], p| (x.abs() / unit(peak, p[0])).powf(T::of(p[0]));
    pub static ROOT_OF_SHARES: Real =
        |[sum, peak], p| sum.powf(T::of(1.0 / p[0])) * unit(peak, p[0]);
    // The two halves of a log-sum-exp that cannot overflow. A peak that is not finite shifts
    // nothing.
    pub static EXP_BELOW_PEAK: Real =
        |[x, peak]| (x - peak.only_if(peak.is_finite())).exponential();
    pub static LOG_ABOVE_PEAK: Real = |[sum, peak]| sum.ln() + peak.only_if(peak.is_finite());
);

/// Only a power above 1 can leave the range that the norm is in.
#[inline(always)]
fn unit<T: Real>(peak: T, power: f64) -> T {
    if power > 1.0 && peak > T::ZERO && peak.is_finite() { peak } else { T::ONE }
}
