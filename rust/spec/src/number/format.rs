//! What the elementary functions need to know of FLOAT and of DOUBLE: their bits, their ranges, and
//! how many terms of a series they take.

use num_traits::Float;

use super::Number;

pub trait Format: Number + Float {
    /// 1.5 times two to the number of fraction bits. Adding it rounds to an integer, and leaves
    /// that in the low bits.
    const ROUNDER: Self;
    /// The bits of the exponent of 1.
    const BIAS: Self;
    /// ln 2 in two parts. The first is short enough for its product with an exponent to be exact.
    const LN_2: [Self; 2];
    /// Below the first eˣ is zero, and above the second infinite.
    const EXP_RANGE: [Self; 2];
    /// From here on, e⁻ˣ is lost beside 1.
    const SATURATION: Self;

    /// (eʳ − 1 − r) / r², for |r| ≤ ln 2 / 2.
    fn exponential_tail<const FUSED: bool>(r: Self) -> Self;
    /// (2·atanh s − 2s) / s³, given s², for |s| ≤ 3 − 2√2.
    fn logarithm_tail(square: Self) -> Self;
    /// The power of two whose biased exponent was added to [`Self::ROUNDER`].
    fn power_of_two(rounded: Self) -> Self;
    /// Two nearly equal powers of two, the sum of whose biased exponents was added to
    /// [`Self::ROUNDER`].
    fn powers_of_two(rounded: Self) -> [Self; 2];
    /// For a positive normal number, n and m such that it is 2ⁿ·m, with m from √½ to √2.
    fn exponent_and_mantissa(self) -> [Self; 2];
}

/// a·b + c, rounded once if it is `FUSED`.
#[inline(always)]
pub(super) fn multiply_add<T: Float, const FUSED: bool>(a: T, b: T, c: T) -> T {
    if FUSED { a.mul_add(b, c) } else { a * b + c }
}

/// The coefficients start with the constant. Estrin's scheme sums them in pairs, so that few steps
/// wait for one another.
#[inline(always)]
pub fn polynomial<T: Float, const N: usize, const FUSED: bool>(x: T, mut terms: [T; N]) -> T {
    const { assert!(N <= 16) };
    let square = x * x;
    let fourth = square * square;
    add_pairs::<T, N, 1, FUSED>(&mut terms, x);
    add_pairs::<T, N, 2, FUSED>(&mut terms, square);
    add_pairs::<T, N, 4, FUSED>(&mut terms, fourth);
    add_pairs::<T, N, 8, FUSED>(&mut terms, fourth * fourth);
    terms[0]
}

/// Joins each two partial sums that are `GAP` terms apart. `power` is x to that number.
#[inline(always)]
fn add_pairs<T: Float, const N: usize, const GAP: usize, const FUSED: bool>(
    terms: &mut [T; N],
    power: T,
) {
    let mut low = 0;
    while low + GAP < N {
        terms[low] = multiply_add::<T, FUSED>(terms[low + GAP], power, terms[low]);
        low += 2 * GAP;
    }
}

macro_rules! bit_methods {
    ($float:ident) => {
        #[inline(always)]
        fn power_of_two(rounded: Self) -> Self {
            Self::from_bits(rounded.to_bits() << (Self::MANTISSA_DIGITS - 1))
        }

        #[inline(always)]
        fn powers_of_two(rounded: Self) -> [Self; 2] {
            let first = Self::power_of_two(Self::from_bits(rounded.to_bits() >> 1));
            let rest = Self::power_of_two(rounded).to_bits().wrapping_sub(first.to_bits());
            [first, Self::from_bits(rest)]
        }

        #[inline(always)]
        fn exponent_and_mantissa(self) -> [Self; 2] {
            const FRACTION: u32 = $float::MANTISSA_DIGITS - 1;
            let least = std::$float::consts::FRAC_1_SQRT_2.to_bits();
            // This carries into the exponent from a mantissa of √2 on.
            let moved = self.to_bits().wrapping_add(Self::ONE.to_bits() - least);
            let rounded = Self::from_bits(Self::ROUNDER.to_bits() | moved >> FRACTION);
            let mantissa = Self::from_bits((moved & ((1 << FRACTION) - 1)) + least);
            [rounded - (Self::ROUNDER + Self::BIAS), mantissa]
        }
    };
}

impl Format for f32 {
    const ROUNDER: Self = 12_582_912.0;
    const BIAS: Self = 127.0;
    const LN_2: [Self; 2] = [355.0 / 512.0, (std::f64::consts::LN_2 - 355.0 / 512.0) as f32];
    const EXP_RANGE: [Self; 2] = [-104.0, 89.0];
    const SATURATION: Self = 20.0;

    /// A minimax fit, which leaves eʳ − 1 within 1.4e-8 of itself.
    #[inline(always)]
    fn exponential_tail<const FUSED: bool>(r: Self) -> Self {
        polynomial::<_, _, FUSED>(
            r,
            [0.49999997, 0.16666545, 0.041667454, 0.0083664125, 0.0013869023],
        )
    }

    #[inline(always)]
    fn logarithm_tail(square: Self) -> Self {
        polynomial::<_, _, false>(square, [2.0 / 3.0, 2.0 / 5.0, 2.0 / 7.0, 2.0 / 9.0])
    }

    bit_methods!(f32);
}

impl Format for f64 {
    const ROUNDER: Self = 6_755_399_441_055_744.0;
    const BIAS: Self = 1023.0;
    const LN_2: [Self; 2] = [2_977_044_471.0 / 4_294_967_296.0, 1.908_214_929_270_587_7e-10];
    const EXP_RANGE: [Self; 2] = [-746.0, 710.0];
    const SATURATION: Self = 40.0;

    /// Taylor's series, to the thirteenth power of eʳ.
    #[inline(always)]
    fn exponential_tail<const FUSED: bool>(r: Self) -> Self {
        const SERIES: [f64; 12] = {
            let (mut series, mut factorial, mut power) = ([0.0; 12], 1.0, 2);
            while power <= 13 {
                factorial *= power as f64;
                series[power - 2] = 1.0 / factorial;
                power += 1;
            }
            series
        };
        polynomial::<_, _, FUSED>(r, SERIES)
    }

    #[inline(always)]
    fn logarithm_tail(square: Self) -> Self {
        const SERIES: [f64; 10] = {
            let (mut series, mut term) = ([0.0; 10], 0);
            while term < 10 {
                series[term] = 2.0 / (2 * term + 3) as f64;
                term += 1;
            }
            series
        };
        polynomial::<_, _, false>(square, SERIES)
    }

    bit_methods!(f64);
}

/// A number that would be subnormal or infinite is scaled by two to this power, up or down.
pub(super) const HEADROOM: f64 = 64.0;
/// Two to the minus [`HEADROOM`].
pub(super) const SHRINKAGE: f64 = 1.0 / (1_u128 << 64) as f64;
