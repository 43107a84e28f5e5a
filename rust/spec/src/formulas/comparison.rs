//! Comparisons, logic, and ND4J's conditions.

use super::Subject;
use crate::Params;
use crate::formula::formulas;
use crate::number::Number;

const SUBJECT: Subject = Subject::Comparison;

formulas!(
    pub static EQUAL: Number<bool> = |[x, y]| x == y;
    pub static NOT_EQUAL: Number<bool> = |[x, y]| x != y;
    pub static LESS: Number<bool> = |[x, y]| x < y;
    pub static LESS_OR_EQUAL: Number<bool> = |[x, y]| x <= y;
    pub static GREATER: Number<bool> = |[x, y]| x > y;
    pub static GREATER_OR_EQUAL: Number<bool> = |[x, y]| x >= y;
    pub static IS_ZERO: Number<bool> = |[x]| x == T::ZERO;
    pub static IS_NONZERO: Number<bool> = |[x]| x != T::ZERO;
    pub static IS_POSITIVE: Real<bool> = |[x]| x > T::ZERO;
    pub static IS_NEGATIVE: Real<bool> = |[x]| x < T::ZERO;
    pub static IS_NAN: Real<bool> = |[x]| x.is_nan();
    pub static IS_INFINITE: Real<bool> = |[x]| x.is_infinite();
    pub static IS_FINITE: Real<bool> = |[x]| x.is_finite();
    pub static IS_NOT_FINITE: Real<bool> = |[x]| !x.is_finite();
    /// Within ND4J's fixed epsilon.
    pub static NEAR: Number<bool> = |[x, y]| {
        let gap = x.larger(y).minus(x.smaller(y));
        x == y || (T::DTYPE.is_float() && gap <= T::of(1e-5))
    };
    /// Params: the value where the whole part of x equals y, and the value elsewhere.
    pub static PICK_BY_EQUALITY: Real = |[x, y], p| T::of(if x.trunc() == y { p[0] } else { p[1] });
    /// What `INDArray.equals` counts: a difference beyond the tolerance, both absolutely and
    /// relative to the larger value. Params: the tolerance.
    pub static DIFFERS: Number<bool> = |[x, y], p| {
        let is_near = if T::DTYPE.is_float() {
            let gap = x.minus(y).magnitude();
            let scale = x.magnitude().larger_number(y.magnitude()).larger_number(T::ONE);
            (gap.to_f64() <= p[0] * scale.to_f64()) & (gap < T::HIGHEST)
        } else {
            let gap = x.larger(y).minus(x.smaller(y));
            // A gap that is too wide for its type wraps to a negative one.
            (gap.larger(T::ZERO) == gap) & (gap <= T::of(p[0].larger(0.0)))
        };
        !(x == y || is_near)
    };
    /// x − y, given their exact difference modulo 2⁶⁴, which decides where they round to one value.
    pub static GAP: Real = |[x, y, residue]| if x == y { residue } else { x - y };
    /// Params: a [`Condition`].
    pub static MATCHES: Number<bool> = |[x], p| holds(x, p);
    /// Whether x matches a condition whose value is y. Params: a [`Condition`] on the gap between
    /// them, then [`GAP_OF_VALUE`], [`GAP_OF_MAGNITUDE`] or [`IGNORES_OPERAND`].
    pub static MATCHES_OPERAND: Real<bool> = |[x, y], p| {
        let x = if p[5] == GAP_OF_MAGNITUDE { x.abs() } else { x };
        holds(if p[5] == IGNORES_OPERAND { x } else { (x - y).only_if(x != y) }, p)
    };
    /// Params: a [`Condition`], with the replacement.
    pub static SET_WHERE_MATCHING: Number = |[x], p| if holds(x, p) { T::of(p[5]) } else { x };
    /// Takes y where x matches. Params: a [`Condition`].
    pub static REPLACE_WHERE_X_MATCHES: Number = |[x, y], p| if holds(x, p) { y } else { x };
    /// Takes y where y matches. Params: a [`Condition`].
    pub static REPLACE_WHERE_Y_MATCHES: Number = |[x, y], p| if holds(y, p) { y } else { x };
);

/// The last param of [`MATCHES_OPERAND`], for a condition on x − y.
pub const GAP_OF_VALUE: f64 = 0.0;
/// As [`GAP_OF_VALUE`], for a condition on |x| − y.
pub const GAP_OF_MAGNITUDE: f64 = 1.0;
/// As [`GAP_OF_VALUE`], for a condition on x alone.
pub const IGNORES_OPERAND: f64 = 2.0;

/// Every one of ND4J's conditions has this form, so one loop without branches serves them all:
/// whether x less `centre`, or the magnitude of that, lies between `low` and `high`, or else the
/// opposite.
#[derive(Clone, Copy)]
pub struct Condition {
    pub of_magnitude: bool,
    pub centre: f64,
    pub low: f64,
    pub high: f64,
    pub negated: bool,
}

impl Condition {
    pub fn params(self, replacement: f64) -> Params {
        [
            f64::from(self.of_magnitude),
            self.centre,
            self.low,
            self.high,
            f64::from(self.negated),
            replacement,
        ]
    }
}

#[inline(always)]
pub fn holds<T: Number>(x: T, &[of_magnitude, centre, low, high, negated, _]: &Params) -> bool {
    let value = if of_magnitude == 0.0 { x.to_f64() - centre } else { (x.to_f64() - centre).abs() };
    ((low <= value) & (value <= high)) != (negated != 0.0)
}
