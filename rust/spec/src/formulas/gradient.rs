//! The gradient `g` of a result, times the slope of that result in one operand.

use super::Subject;
use crate::formula::formulas;

const SUBJECT: Subject = Subject::Gradient;

formulas!(
    pub static BY_DIVISOR: Real = |[g, x, y]| -g * (x / y) / y;
    pub static BY_FLOORED_MODULUS: Real = |[g, x, y]| -g * (x / y).floor();
    pub static BY_TRUNCATED_MODULUS: Real = |[g, x, y]| -g * (x / y).trunc();
    pub static BY_BASE: Real = |[g, x, y]| g * (y * x.powf(y - T::ONE)).only_if(y != T::ZERO);
    /// Zero for a base that is not positive, where the power has no real slope.
    pub static BY_EXPONENT: Real =
        |[g, x, y]| g * (x.powf(y) * x.ln()).only_if(x > T::ZERO || x.is_nan());
    /// Half at a tie, so that the shares of two operands add up to the whole.
    pub static WHERE_LARGER: Real =
        |[g, x, y]| if x == y { g * T::of(0.5) } else { g.only_if(x > y) };
    pub static TIMES_SIGN: Real = |[g, x]| g * x.sign();
    /// Params: a factor.
    pub static TIMES_DIFFERENCE: Real = |[g, x, y], p| T::of(p[0]) * g * (x - y);
    /// Through [`super::norm::CLIP_BY_NORM`], given the dot product of the lane with its gradient.
    /// Params: the largest norm.
    pub static CLIP_BY_NORM_GRADIENT: Real = |[g, x, norm, dot], p| {
        if norm > T::of(p[0]) { (g - x / norm * (dot / norm)) * (T::of(p[0]) / norm) } else { g }
    };
);
