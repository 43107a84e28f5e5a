//! Functions of real numbers.

use super::Subject;
use crate::formula::formulas;
use crate::number::Real;

const SUBJECT: Subject = Subject::Math;

formulas!(
    pub static EXP: Real = |[x]| x.exponential();
    pub static EXPM1: Real = |[x]| x.exponential_m1();
    pub static LOG: Real = |[x]| x.logarithm();
    pub static LOG1P: Real = |[x]| x.logarithm_1p();
    pub static LOG_TO_BASE: Real = |[x, base]| x.ln() / base.ln();
    pub static SQRT: Real = |[x]| x.sqrt();
    pub static RECIPROCAL_SQRT: Real = |[x]| x.sqrt().recip();
    pub static POWER: Number = |[x, y]| x.raised(y);
    pub static REVERSE_POWER: Number = |[x, y]| y.raised(x);
    pub static POWER_DERIVATIVE: Real = |[x, y]| (y * x.powf(y - T::ONE)).only_if(y != T::ZERO);
    pub static SIN: Real = |[x]| x.sin();
    pub static COS: Real = |[x]| x.cos();
    pub static TAN: Real = |[x]| x.tan();
    pub static TAN_DERIVATIVE: Real = |[x]| x.cos().powi(2).recip();
    pub static ASIN: Real = |[x]| x.asin();
    pub static ACOS: Real = |[x]| x.acos();
    pub static ATAN: Real = |[x]| x.atan();
    /// The angle of the point (x, y).
    pub static ANGLE: Real = |[x, y]| y.atan2(x);
    pub static ATAN2: Real = |[y, x]| y.atan2(x);
    pub static SINH: Real = |[x]| x.sinh();
    pub static COSH: Real = |[x]| x.cosh();
    pub static ASINH: Real = |[x]| x.inverse_sinh();
    pub static ACOSH: Real = |[x]| x.inverse_cosh();
    pub static ATANH: Real = |[x]| x.inverse_tanh();
    pub static ASINH_DERIVATIVE: Real = |[x]| x.hypot(T::ONE).recip();
    pub static ACOSH_DERIVATIVE: Real = |[x]| ((x - T::ONE).sqrt() * (x + T::ONE).sqrt()).recip();
    /// Keeps k·x within the cutoff either way. Params: k, and the cutoff.
    pub static STABILISE: Real = |[x], p| {
        let limit = T::of((p[1] / p[0]).abs());
        x.larger(-limit).smaller(limit)
    };
    /// Params: the value that stands in for all that are not positive.
    pub static POSITIVE_OR: Real = |[x], p| if x <= T::ZERO { T::of(p[0]) } else { x };
    /// ND4J's `SetRange`. It moves a value that is outside the range, though not always into it.
    /// Params: the two ends.
    pub static SET_RANGE: Real = |[x], p| set_range(x, T::of(p[0]), T::of(p[1]));
);

#[inline(always)]
fn set_range<T: Real>(x: T, low: T, high: T) -> T {
    let scaled = if low == T::ZERO && high == T::ONE { x.sigmoid() } else { x * (high - low) };
    if low <= x && x <= high { x } else { scaled.floor() + low }
}
