//! eˣ, and the functions that are made of it. With `FUSED` they take fused multiply-adds, which are
//! a third quicker where the processor has them, and far slower elsewhere.

use std::f64::consts::LOG2_E;

use super::format::{Format, HEADROOM, SHRINKAGE, multiply_add, polynomial};

#[inline(always)]
pub fn exponential<T: Format, const FUSED: bool>(x: T) -> T {
    let x = within(x, T::EXP_RANGE[0], T::EXP_RANGE[1]);
    let (rounded, rest) = reduced::<T, FUSED>(x, T::BIAS + T::BIAS);
    // Scaling in two halves reaches subnormal results and infinity.
    let [first, second] = T::powers_of_two(rounded);
    multiply_add::<T, FUSED>(rest, first, first) * second
}

/// As [`exponential`], and quicker, for a number that is not above zero.
#[inline(always)]
pub fn exponential_of_negative<T: Format, const FUSED: bool>(x: T) -> T {
    let x = x.larger_number(T::EXP_RANGE[0]);
    let (rounded, rest) = reduced::<T, FUSED>(x, T::BIAS + T::of(HEADROOM));
    let scale = T::of(SHRINKAGE);
    multiply_add::<T, FUSED>(rest, scale, scale) * T::power_of_two(rounded)
}

#[inline(always)]
pub(super) fn exponential_m1<T: Format>(x: T) -> T {
    let half = half_exponential_m1::<T, false>(within(x, -T::SATURATION, T::EXP_RANGE[1]));
    if x.abs() < T::epsilon() { x } else { half + half }
}

/// 1 / (1 + e⁻ˣ), with both terms scaled down so that e⁻ˣ does not overflow before the result has
/// vanished.
#[inline(always)]
pub fn sigmoid<T: Format, const FUSED: bool>(x: T) -> T {
    let negated = within(-x, -T::SATURATION, -T::EXP_RANGE[0]);
    let (rounded, rest) = reduced::<T, FUSED>(negated, T::BIAS - T::of(HEADROOM));
    let one = T::of(SHRINKAGE);
    one / multiply_add::<T, FUSED>(rest + T::ONE, T::power_of_two(rounded), one)
}

/// h / (h + 1) with h = (e²ˣ − 1) / 2, which is found without cancellation.
#[inline(always)]
pub fn hyperbolic_tangent<T: Format, const FUSED: bool>(x: T) -> T {
    let h = half_exponential_m1::<T, FUSED>(at_most(x.abs() + x.abs(), T::SATURATION));
    let quotient = h / (h + T::ONE);
    // This is the same, with the quotient's rounding errors scaled by h.
    let refined = multiply_add::<T, FUSED>(-h, quotient, h);
    (if h < T::of(0.5) { refined } else { quotient }).copysign(x)
}

/// 1 − e⁻ʸ, with y = −ln erfc x. From 4 on, it rounds to 1.
#[inline(always)]
pub fn error_function<const FUSED: bool>(x: f32) -> f32 {
    /// A minimax fit of y / x − 1, which leaves erf within 4.3e-9 of itself.
    const FIT: [f32; 9] = [
        0.12837917,
        0.63661957,
        0.1027763,
        -1.9147772e-2,
        -1.6962891e-4,
        1.675825e-3,
        -6.374547e-4,
        1.18889024e-4,
        -9.391237e-6,
    ];
    let size = at_most(x.abs(), 4.0);
    let y = multiply_add::<_, FUSED>(size, polynomial::<_, _, FUSED>(size, FIT), size);
    (2.0 * half_exponential_m1::<_, FUSED>(-y)).copysign(x)
}

/// It works in DOUBLE, which holds x² exactly. From 10.1 on, it rounds to 0.
#[inline(always)]
pub(super) fn complementary_error_function(x: f32) -> f32 {
    /// Chebyshev's fit of x² + ln(erfc x / t) in t − ½, to within 1e-8.
    const FIT: [f64; 11] = [
        -0.671794079408,
        1.3452865261,
        0.18937130467,
        -0.375170536138,
        -0.157833354722,
        0.28239042494,
        0.109529100992,
        -0.295692563885,
        -0.00995794760035,
        0.271560251191,
        -0.152162071282,
    ];
    let size = f64::from(at_most(x.abs(), 10.1));
    let t = 2.0 / (2.0 + size);
    let exponent = polynomial::<_, _, false>(t - 0.5, FIT) - size * size;
    let tail = t * exponential_of_negative::<_, false>(exponent);
    (if x < 0.0 { 2.0 - tail } else { tail }) as f32
}

/// NaN stays.
#[inline(always)]
fn at_most<T: Format>(x: T, highest: T) -> T {
    if x > highest { highest } else { x }
}

#[inline(always)]
fn within<T: Format>(x: T, lowest: T, highest: T) -> T {
    at_most(x.larger_number(lowest), highest)
}

/// With x = n·ln 2 + r and |r| ≤ ln 2 / 2, returns n + `bias` + [`Format::ROUNDER`], and eʳ − 1.
#[inline(always)]
fn reduced<T: Format, const FUSED: bool>(x: T, bias: T) -> (T, T) {
    let rounded = multiply_add::<T, FUSED>(x, T::of(LOG2_E), T::ROUNDER + bias);
    let n = rounded - (T::ROUNDER + bias);
    let nearly_r = multiply_add::<T, FUSED>(n, -T::LN_2[0], x);
    let r = multiply_add::<T, FUSED>(n, -T::LN_2[1], nearly_r);
    (rounded, multiply_add::<T, FUSED>(r * r, T::exponential_tail::<FUSED>(r), r))
}

/// Half of eˣ − 1, whose power of two is finite for as long as the whole is.
#[inline(always)]
fn half_exponential_m1<T: Format, const FUSED: bool>(x: T) -> T {
    let (rounded, rest) = reduced::<T, FUSED>(x, T::BIAS - T::ONE);
    let power = T::power_of_two(rounded);
    multiply_add::<T, FUSED>(power, rest, power - T::of(0.5))
}
