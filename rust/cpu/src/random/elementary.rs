//! The logarithm, sine and cosine on the ranges that draws need, without branches so that they
//! vectorise.
//!
//! They compute in DOUBLE, with as many terms as the type `T` needs. A FLOAT result is therefore
//! nearly always the nearest one, as the C library's is. There is no fused multiply-add, so every
//! instruction set gives the same bits.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, FRAC_PI_2, LN_2};

/// Adding 1.5·2⁵² rounds to an integer and leaves it in the low bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;

/// What the nearest doubles lack of π/2 and ln 2.
const FRAC_PI_2_REST: f64 = 6.123_233_995_736_766e-17;
const LN_2_REST: f64 = 2.319_046_813_846_299_6e-17;

/// A constant's leading bits, whose product with a small integer is exact, and the others.
const fn split(value: f64, rest: f64) -> [f64; 2] {
    let head = f64::from_bits(value.to_bits() & !0xF_FFFF);
    [head, value - head + rest]
}

/// -1/first!, +1/(first + 2)!, and so on.
const fn taylor(first: usize) -> [f64; 8] {
    let (mut terms, mut factorial, mut n) = ([0.0; 8], 1.0, 1);
    while n < first + 2 * terms.len() {
        factorial *= n as f64;
        if n >= first && (n - first).is_multiple_of(2) {
            terms[(n - first) / 2] =
                if (n - first).is_multiple_of(4) { -1.0 } else { 1.0 } / factorial;
        }
        n += 1;
    }
    terms
}

/// Five terms reach 2⁻³³ in each of the series here.
#[inline(always)]
fn series<T, const N: usize>(x: f64, lowest_first: [f64; N]) -> f64 {
    let last = if size_of::<T>() == 8 { N - 1 } else { 4 };
    let mut sum = lowest_first[last];
    for power in (0..last).rev() {
        sum = sum * x + lowest_first[power];
    }
    sum
}

/// For a positive, normal `x`. With x = 2ⁿ·(1 + f) and s = f / (2 + f), ln(1 + f) is 2·atanh s.
#[inline(always)]
pub fn ln<T>(x: f64) -> f64 {
    const ATANH: [f64; 10] = [
        2. / 3.,
        2. / 5.,
        2. / 7.,
        2. / 9.,
        2. / 11.,
        2. / 13.,
        2. / 15.,
        2. / 17.,
        2. / 19.,
        2. / 21.,
    ];
    const PARTS: [f64; 2] = split(LN_2, LN_2_REST);
    // The shift makes the exponent turn at √½ instead of 1.
    let shifted = x.to_bits().wrapping_add(1_f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let n = f64::from_bits(ROUNDER.to_bits() | shifted >> 52) - (ROUNDER + 1023.0);
    let f = f64::from_bits((shifted & ((1 << 52) - 1)) + FRAC_1_SQRT_2.to_bits()) - 1.0;
    let s = f / (2.0 + f);
    let correction = s * (f - s * s * series::<T, _>(s * s, ATANH));
    n * PARTS[0] + f - (correction - n * PARTS[1])
}

/// For an angle from 0 to a little over 2π.
#[inline(always)]
pub fn sin_cos<T>(angle: f64) -> (f64, f64) {
    const PARTS: [f64; 2] = split(FRAC_PI_2, 0.0);
    let shifted = angle * FRAC_2_PI + ROUNDER;
    let (quarters, bits) = (shifted - ROUNDER, shifted.to_bits());
    let r = angle - quarters * PARTS[0] - quarters * PARTS[1] - quarters * FRAC_PI_2_REST;
    let square = r * r;
    let sine = r + r * square * series::<T, _>(square, const { taylor(3) });
    let cosine = 1.0 + square * series::<T, _>(square, const { taylor(2) });
    let (sine, cosine) = if bits & 1 == 0 { (sine, cosine) } else { (cosine, -sine) };
    let sign = (bits & 2) << 62;
    (f64::from_bits(sine.to_bits() ^ sign), f64::from_bits(cosine.to_bits() ^ sign))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg_attr(miri, ignore = "Miri adds errors to the standard library's results")]
    fn results_are_the_standard_librarys_to_the_last_place_or_two() {
        let mut random = fastrand::Rng::with_seed(1);
        let edges = [1.0, 0.75, 0.5, 0.25, 1_f64.next_down(), f64::EPSILON / 2.0];
        for x in (0..100_000).map(|i| (1.0 - random.f64()).powi(1 + i % 4)).chain(edges) {
            let angle = x * std::f64::consts::TAU;
            let (wide, narrow) = (sin_cos::<f64>(angle), sin_cos::<f32>(angle));
            for (exact, wide, narrow) in [
                (x.ln(), ln::<f64>(x), ln::<f32>(x)),
                (angle.sin(), wide.0, narrow.0),
                // A compiler would join the two into `sincos`, which in MinGW is x87's rough one.
                (std::hint::black_box(angle).cos(), wide.1, narrow.1),
            ] {
                assert!(
                    exact.to_bits().abs_diff(wide.to_bits()) <= 2,
                    "{wide} is not {exact}, at {x}"
                );
                assert!(
                    (narrow - exact).abs() <= 2e-10 * exact.abs(),
                    "{narrow} is not {exact}, at {x}"
                );
            }
        }
    }
}
