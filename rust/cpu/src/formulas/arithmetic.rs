//! Functions that integers have too.

use crate::elementwise::{Formula, formula};

pub static ADD: Formula = formula!(Number, |x, y| x.plus(y));
pub static SUBTRACT: Formula = formula!(Number, |x, y| x.minus(y));
pub static MULTIPLY: Formula = formula!(Number, |x, y| x.times(y));
pub static DIVIDE: Formula = formula!(Number, |x, y| x.over(y));
pub static REVERSE_SUBTRACT: Formula = formula!(Number, |x, y| y.minus(x));
pub static REVERSE_DIVIDE: Formula = formula!(Number, |x, y| y.over(x));
pub static SQUARED_DIFFERENCE: Formula = formula!(Number, |x, y| x.minus(y).times(x.minus(y)));
pub static ABSOLUTE_DIFFERENCE: Formula = formula!(Number, |x, y| x.larger(y).minus(x.smaller(y)));
pub static MAXIMUM: Formula = formula!(Number, |x, y| x.larger(y));
pub static MINIMUM: Formula = formula!(Number, |x, y| x.smaller(y));
/// Whichever has the larger magnitude, with its sign.
pub static FARTHER_FROM_ZERO: Formula =
    formula!(Number, |x, y| if x.magnitude() > y.magnitude() || x.is_unordered() { x } else { y });
pub static NEARER_TO_ZERO: Formula =
    formula!(Number, |x, y| if x.magnitude() < y.magnitude() || x.is_unordered() { x } else { y });
pub static CLIP_MAGNITUDE: Formula = formula!(Number, |x, limit| x.larger(limit.negated()).smaller(limit));
/// Params: the factor of x.
pub static AXPY: Formula = formula!(Number, |x, y; p| T::of(p[0]).times(x).plus(y));
/// Params: the factors of x and of y.
pub static WEIGHTED_SUM: Formula = formula!(Number, |x, y; p| T::of(p[0]).times(x).plus(T::of(p[1]).times(y)));
pub static REPLACE_NAN: Formula = formula!(Number, |x, y| if x.is_unordered() { y } else { x });

pub static ABS: Formula = formula!(Number, |x| x.magnitude());
pub static SIGN: Formula = formula!(Number, |x| x.sign());
pub static NEGATE: Formula = formula!(Number, |x| x.negated());
pub static SQUARE: Formula = formula!(Number, |x| x.times(x));
pub static CUBE: Formula = formula!(Number, |x| x.times(x).times(x));
pub static ONE_MINUS: Formula = formula!(Number, |x| T::ONE.minus(x));
pub static TIMES_ONE_MINUS: Formula = formula!(Number, |x| x.times(T::ONE.minus(x)));
pub static RECIPROCAL: Formula = formula!(Number, |x| T::ONE.over(x));
pub static FLOOR: Formula = formula!(Number, |x| x.rounded(f64::floor));
pub static CEILING: Formula = formula!(Number, |x| x.rounded(f64::ceil));
/// Halves go away from zero.
pub static ROUND: Formula = formula!(Number, |x| x.rounded(f64::round));
pub static ROUND_TO_EVEN: Formula = formula!(Number, |x| x.rounded(f64::round_ties_even));
/// Params: the factor, and what is added.
pub static AFFINE: Formula = formula!(Number, |x; p| x.times(T::of(p[0])).plus(T::of(p[1])));
/// Params: the factor.
pub static SCALE: Formula = formula!(Number, |x; p| x.times(T::of(p[0])));
/// Params: the lowest and highest values.
pub static CLIP: Formula = formula!(Number, |x; p| x.larger(T::of(p[0])).smaller(T::of(p[1])));
