//! Functions of real numbers.

use crate::elementwise::{Formula, formula};
use crate::number::Real;

pub static EXP: Formula = formula!(Real, |x| x.exponential());
pub static EXPM1: Formula = formula!(Real, |x| x.exp_m1());
pub static LOG: Formula = formula!(Real, |x| x.ln());
pub static LOG1P: Formula = formula!(Real, |x| x.ln_1p());
pub static LOG_TO_BASE: Formula = formula!(Real, |x, base| x.ln() / base.ln());
pub static SQRT: Formula = formula!(Real, |x| x.sqrt());
pub static RECIPROCAL_SQRT: Formula = formula!(Real, |x| x.sqrt().recip());
pub static POWER: Formula = formula!(Number, |x, y| x.raised(y));
pub static REVERSE_POWER: Formula = formula!(Number, |x, y| y.raised(x));
pub static POWER_DERIVATIVE: Formula = formula!(Real, |x, y| (y * x.powf(y - T::ONE)).only_if(y != T::ZERO));

pub static SIN: Formula = formula!(Real, |x| x.sin());
pub static COS: Formula = formula!(Real, |x| x.cos());
pub static TAN: Formula = formula!(Real, |x| x.tan());
pub static TAN_DERIVATIVE: Formula = formula!(Real, |x| x.cos().powi(2).recip());
pub static ASIN: Formula = formula!(Real, |x| x.asin());
pub static ACOS: Formula = formula!(Real, |x| x.acos());
pub static ATAN: Formula = formula!(Real, |x| x.atan());
/// The angle of the point (x, y).
pub static ANGLE: Formula = formula!(Real, |x, y| y.atan2(x));
pub static ATAN2: Formula = formula!(Real, |y, x| y.atan2(x));

pub static SINH: Formula = formula!(Real, |x| x.sinh());
pub static COSH: Formula = formula!(Real, |x| x.cosh());
// The standard library's inverses overflow early, or lose digits near 1.
pub static ASINH: Formula = formula!(Real, |x| x.through(libm::asinh));
pub static ACOSH: Formula = formula!(Real, |x| x.through(libm::acosh));
pub static ATANH: Formula = formula!(Real, |x| x.through(libm::atanh));
pub static ASINH_DERIVATIVE: Formula = formula!(Real, |x| x.hypot(T::ONE).recip());
pub static ACOSH_DERIVATIVE: Formula = formula!(Real, |x| ((x - T::ONE).sqrt() * (x + T::ONE).sqrt()).recip());

/// Keeps k·x within the cutoff either way. Params: k, and the cutoff.
pub static STABILISE: Formula = formula!(Real, |x; p| {
    let limit = T::of((p[1] / p[0]).abs());
    x.larger(-limit).smaller(limit)
});
/// Params: the value that stands in for all that are not positive.
pub static POSITIVE_OR: Formula = formula!(Real, |x; p| if x <= T::ZERO { T::of(p[0]) } else { x });
/// ND4J's `SetRange`. It moves a value that is outside the range, though not always into it. Params: the two ends.
pub static SET_RANGE: Formula = formula!(Real, |x; p| set_range(x, T::of(p[0]), T::of(p[1])));

#[inline(always)]
fn set_range<T: Real>(x: T, low: T, high: T) -> T {
    let scaled = if low == T::ZERO && high == T::ONE { x.sigmoid() } else { x * (high - low) };
    if low <= x && x <= high { x } else { scaled.floor() + low }
}
