//! The natural logarithm, and the functions that are made of it.

use std::f64::consts::LN_2;

use super::Number;
use super::format::{Format, HEADROOM, SHRINKAGE};

/// From here on, 1 is lost beside a DOUBLE's square.
const HUGE: f64 = (1 << 28) as f64;

#[inline(always)]
pub(super) fn logarithm<T: Format>(x: T) -> T {
    let is_subnormal = x < T::min_positive_value();
    let normal = if is_subnormal { x / T::of(SHRINKAGE) } else { x };
    let [exponent, mantissa] = normal.exponent_and_mantissa();
    let exponent = exponent - T::of(HEADROOM).only_if(is_subnormal);
    special_logarithm_or(x, logarithm_of_parts([exponent, mantissa], T::ZERO))
}

#[inline(always)]
pub(super) fn logarithm_1p<T: Format>(x: T) -> T {
    let logarithm = special_logarithm_or(T::ONE + x, finite_logarithm_1p(x));
    if x == T::ZERO { x } else { logarithm }
}

#[inline(always)]
pub(super) fn inverse_sinh(x: f64) -> f64 {
    let root_less_one = x * x / (1.0 + (1.0 + x * x).sqrt());
    logarithm_near_twice(x.abs(), x.abs() + root_less_one).copysign(x)
}

#[inline(always)]
pub(super) fn inverse_cosh(x: f64) -> f64 {
    let above_one = if x < 1.0 { f64::NAN } else { x - 1.0 };
    logarithm_near_twice(x, above_one + (above_one * (x + 1.0)).sqrt())
}

#[inline(always)]
pub(super) fn inverse_tanh(x: f64) -> f64 {
    (0.5 * logarithm_1p(2.0 * x.abs() / (1.0 - x.abs()))).copysign(x)
}

/// The logarithm of 2ⁿ·m, plus a small correction. That of m = 1 + f is 2·atanh s, with
/// s = f / (2 + f), and it is summed so that its largest term, f, is exact.
#[inline(always)]
fn logarithm_of_parts<T: Format>([n, m]: [T; 2], correction: T) -> T {
    let f = m - T::ONE;
    let (s, half_square) = (f / (m + T::ONE), T::of(0.5) * f * f);
    let series = s * s * T::logarithm_tail(s * s);
    let small_terms = s * (half_square + series) + (n * T::LN_2[1] + correction);
    n * T::LN_2[0] + (f - (half_square - small_terms))
}

/// ln(1 + x), for a finite x above −1, or NaN.
#[inline(always)]
pub(super) fn finite_logarithm_1p<T: Format>(x: T) -> T {
    let sum = T::ONE + x;
    let rounding_error = x - (sum - T::ONE);
    logarithm_of_parts(sum.exponent_and_mantissa(), rounding_error / sum)
}

/// `usual`, if x is positive and finite.
#[inline(always)]
fn special_logarithm_or<T: Format>(x: T, usual: T) -> T {
    let unless_negative = if x == T::ZERO { T::LOWEST } else { x };
    let special = if x < T::ZERO { T::nan() } else { unless_negative };
    let unless_infinite = if x == T::HIGHEST { x } else { usual };
    if x > T::ZERO { unless_infinite } else { special }
}

/// ln(1 + y), for a y that tends to 2x, and overflows on the way there.
#[inline(always)]
fn logarithm_near_twice(x: f64, y: f64) -> f64 {
    let is_huge = x > HUGE;
    logarithm_1p(if is_huge { x - 1.0 } else { y }) + LN_2.only_if(is_huge)
}
