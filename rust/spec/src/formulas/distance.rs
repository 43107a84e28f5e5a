//! Measures of how far apart two values or two distributions are, and the terms that such measures
//! sum.

use std::f64::consts::TAU;

use super::Subject;
use crate::formula::formulas;
use crate::number::Real;

const SUBJECT: Subject = Subject::Distance;

formulas!(
    pub static RELATIVE_ERROR: Real = |[x, y]| relative_error(x, y);
    /// 1 where the relative error is above the first param and the absolute error is at least the
    /// second, and else 0.
    pub static EXCEEDS_ERROR: Real = |[x, y], p| {
        T::ONE.only_if(relative_error(x, y) > T::of(p[0]) && (x - y).abs() >= T::of(p[1]))
    };
    /// From a dot product and the two norms.
    pub static COSINE: Real = |[dot, x, y]| dot / (x * y);
    pub static ONE_MINUS_COSINE: Real = |[dot, x, y]| T::ONE - dot / (x * y);
    pub static ONE_MINUS_RATIO: Real = |[x, y]| T::ONE - x / y;
    /// −x·ln x, which tends to 0 at 0.
    pub static ENTROPY_TERM: Real = |[x]| (-x * x.logarithm()).only_if(x != T::ZERO);
    pub static LOG_POISSON: Real = |[count, log_rate]| log_rate.exponential() - count * log_rate;
    /// Adds Stirling's estimate of ln(count!), unless the count is 0 and it has no value.
    pub static FULL_LOG_POISSON: Real = |[count, log_rate]| {
        let stirling = count * count.ln() - count + T::of(0.5) * (T::of(TAU) * count).ln();
        log_rate.exponential() - count * log_rate + stirling.only_if(count != T::ZERO)
    };
    /// Moves a label toward one half.
    pub static SMOOTH_LABEL: Real = |[label, share]| label * (T::ONE - share) + T::of(0.5) * share;
);

#[inline(always)]
fn relative_error<T: Real>(x: T, y: T) -> T {
    ((x - y).abs() / (x.abs() + y.abs())).only_if(x != y)
}
