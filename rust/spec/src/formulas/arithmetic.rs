//! Functions that integers have too.

use super::Subject;
use crate::formula::formulas;

const SUBJECT: Subject = Subject::Arithmetic;

formulas!(
    pub static ADD: Number = |[x, y]| x.plus(y);
    pub static SUBTRACT: Number = |[x, y]| x.minus(y);
    pub static MULTIPLY: Number = |[x, y]| x.times(y);
    pub static DIVIDE: Number = |[x, y]| x.over(y);
    pub static REVERSE_SUBTRACT: Number = |[x, y]| y.minus(x);
    pub static REVERSE_DIVIDE: Number = |[x, y]| y.over(x);
    pub static SQUARED_DIFFERENCE: Number = |[x, y]| x.minus(y).times(x.minus(y));
    pub static ABSOLUTE_DIFFERENCE: Number = |[x, y]| x.larger(y).minus(x.smaller(y));
    pub static MAXIMUM: Number = |[x, y]| x.larger(y);
    pub static MINIMUM: Number = |[x, y]| x.smaller(y);
    /// Whichever has the larger magnitude, with its sign.
    pub static FARTHER_FROM_ZERO: Number =
        |[x, y]| if x.magnitude() > y.magnitude() || x.is_unordered() { x } else { y };
    pub static NEARER_TO_ZERO: Number =
        |[x, y]| if x.magnitude() < y.magnitude() || x.is_unordered() { x } else { y };
    pub static CLIP_MAGNITUDE: Number = |[x, limit]| x.larger(limit.negated()).smaller(limit);
    /// Params: the factor of x.
    pub static AXPY: Number = |[x, y], p| T::of(p[0]).times(x).plus(y);
    /// Params: the factors of x and of y.
    pub static WEIGHTED_SUM: Number = |[x, y], p| T::of(p[0]).times(x).plus(T::of(p[1]).times(y));
    pub static REPLACE_NAN: Number = |[x, y]| if x.is_unordered() { y } else { x };
    pub static ABS: Number = |[x]| x.magnitude();
    pub static SIGN: Number = |[x]| x.sign();
    pub static NEGATE: Number = |[x]| x.negated();
    pub static SQUARE: Number = |[x]| x.times(x);
    pub static CUBE: Number = |[x]| x.times(x).times(x);
    pub static ONE_MINUS: Number = |[x]| T::ONE.minus(x);
    pub static TIMES_ONE_MINUS: Number = |[x]| x.times(T::ONE.minus(x));
    pub static RECIPROCAL: Number = |[x]| T::ONE.over(x);
    pub static FLOOR: Number = |[x]| x.rounded(f64::floor);
    pub static CEILING: Number = |[x]| x.rounded(f64::ceil);
    /// Halves go away from zero.
    pub static ROUND: Number = |[x]| x.rounded(f64::round);
    pub static ROUND_TO_EVEN: Number = |[x]| x.rounded(f64::round_ties_even);
    /// Params: the factor, and what is added.
    pub static AFFINE: Number = |[x], p| x.times(T::of(p[0])).plus(T::of(p[1]));
    /// Params: the factor.
    pub static SCALE: Number = |[x], p| x.times(T::of(p[0]));
    /// Params: the lowest and highest values.
    pub static CLIP: Number = |[x], p| {
        // A negative bound would wrap in an unsigned type.
        let lowest = T::of(p[0]).only_if(T::LOWEST != T::ZERO || p[0] > 0.0);
        x.larger(lowest).smaller(T::of(p[1]))
    };
);
