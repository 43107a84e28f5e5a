//! The five types that have arithmetic. Integer arithmetic wraps, and dividing an integer by zero
//! gives zero, as in NumPy.

use nd4rs_core::Element;

pub trait Number: Element + PartialOrd {
    const ZERO: Self;
    const ONE: Self;
    const LOWEST: Self;
    const HIGHEST: Self;

    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    /// Truncates toward zero for integers.
    fn over(self, other: Self) -> Self;
    /// This to a power. For integers, a negative exponent gives one over the power.
    fn raised(self, exponent: Self) -> Self;
    /// What is left after a quotient that is rounded toward zero. It has the sign of `self`.
    fn truncated_remainder(self, other: Self) -> Self;
    /// What is left after a quotient that is rounded to nearest even, as in IEEE 754.
    fn nearest_remainder(self, other: Self) -> Self;
    /// Applies a rounding function to a float, and leaves an integer as it is.
    fn rounded(self, round: impl Fn(f64) -> f64) -> Self;

    /// What is left after a quotient that is rounded down. It has the sign of `other`.
    #[inline(always)]
    fn floored_remainder(self, other: Self) -> Self {
        let rest = self.truncated_remainder(other);
        if rest != Self::ZERO && (rest < Self::ZERO) != (other < Self::ZERO) {
            rest.plus(other)
        } else {
            rest
        }
    }

    #[inline(always)]
    fn floored_over(self, other: Self) -> Self {
        let quotient = self.over(other);
        let was_rounded_up = !Self::DTYPE.is_float()
            && self.floored_remainder(other) != self.truncated_remainder(other);
        quotient.rounded(f64::floor).minus(Self::ONE.only_if(was_rounded_up))
    }

    #[inline(always)]
    fn of(value: f64) -> Self {
        value.convert()
    }

    #[inline(always)]
    fn negated(self) -> Self {
        Self::ZERO.minus(self)
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        if self < Self::ZERO { self.negated() } else { self }
    }

    #[inline(always)]
    fn is_unordered(self) -> bool {
        false
    }

    /// NaN if either is.
    #[inline(always)]
    fn larger(self, other: Self) -> Self {
        if other > self || other.is_unordered() { other } else { self }
    }

    /// Overlooks a NaN in `other`, and so is one instruction.
    #[inline(always)]
    fn larger_number(self, other: Self) -> Self {
        if other > self { other } else { self }
    }

    /// NaN if either is.
    #[inline(always)]
    fn smaller(self, other: Self) -> Self {
        if other < self || other.is_unordered() { other } else { self }
    }

    /// -1, 0 or 1; NaN stays.
    #[inline(always)]
    fn sign(self) -> Self {
        let not_positive = if self < Self::ZERO { Self::ONE.negated() } else { self };
        if self > Self::ZERO { Self::ONE } else { not_positive }
    }

    /// This value where `condition` holds, and zero elsewhere.
    #[inline(always)]
    fn only_if(self, condition: bool) -> Self {
        if condition { self } else { Self::ZERO }
    }
}

fn nearest_remainder(x: i128, y: i128) -> i128 {
    let Some(rest) = x.checked_rem(y) else { return 0 };
    let rounds_away = 2 * rest.abs() + (x / y).abs() % 2 > y.abs();
    if rounds_away { rest - rest.signum() * y.abs() } else { rest }
}

/// By squaring. The standard library's exponents have only 32 bits.
fn integer_power<T: Number>(base: T, exponent: i128) -> T {
    let (mut power, mut square) = (T::ONE, if exponent < 0 { T::ONE.over(base) } else { base });
    let mut bits = exponent.unsigned_abs();
    while bits != 0 {
        power = if bits & 1 == 1 { power.times(square) } else { power };
        (square, bits) = (square.times(square), bits >> 1);
    }
    power
}

macro_rules! integers {
    ($($integer:ty),+) => {$(
        impl Number for $integer {
            const ZERO: Self = 0;
            const ONE: Self = 1;
            const LOWEST: Self = Self::MIN;
            const HIGHEST: Self = Self::MAX;

            #[inline(always)]
            fn plus(self, other: Self) -> Self { self.wrapping_add(other) }
            #[inline(always)]
            fn minus(self, other: Self) -> Self { self.wrapping_sub(other) }
            #[inline(always)]
            fn times(self, other: Self) -> Self { self.wrapping_mul(other) }
            #[inline(always)]
            fn over(self, other: Self) -> Self {
                if other == 0 { 0 } else { self.wrapping_div(other) }
            }
            #[inline(always)]
            fn raised(self, exponent: Self) -> Self { integer_power(self, exponent.into()) }
            #[inline(always)]
            fn truncated_remainder(self, other: Self) -> Self {
                self.checked_rem(other).unwrap_or(0)
            }
            #[inline(always)]
            fn nearest_remainder(self, other: Self) -> Self {
                nearest_remainder(self.into(), other.into()) as Self
            }
            #[inline(always)]
            fn rounded(self, _: impl Fn(f64) -> f64) -> Self { self }
        }
    )+};
}

macro_rules! floats {
    ($($float:ty),+) => {$(
        impl Number for $float {
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const LOWEST: Self = Self::NEG_INFINITY;
            const HIGHEST: Self = Self::INFINITY;

            #[inline(always)]
            fn plus(self, other: Self) -> Self { self + other }
            #[inline(always)]
            fn minus(self, other: Self) -> Self { self - other }
            #[inline(always)]
            fn times(self, other: Self) -> Self { self * other }
            #[inline(always)]
            fn over(self, other: Self) -> Self { self / other }
            #[inline(always)]
            fn raised(self, exponent: Self) -> Self { self.powf(exponent) }
            #[inline(always)]
            fn truncated_remainder(self, other: Self) -> Self { self % other }
            #[inline(always)]
            fn nearest_remainder(self, other: Self) -> Self {
                libm::remainder(self.into(), other.into()) as Self
            }
            #[inline(always)]
            fn rounded(self, round: impl Fn(f64) -> f64) -> Self { round(self.into()) as Self }
            #[inline(always)]
            fn negated(self) -> Self { -self }
            #[inline(always)]
            fn magnitude(self) -> Self { self.abs() }
            #[inline(always)]
            fn is_unordered(self) -> bool { self.is_nan() }
        }
    )+};
}

integers!(i32, i64, u64);
floats!(f32, f64);

/// FLOAT or DOUBLE. The functions here vectorise, which the standard library's do not. They use no
/// fused multiply-add, so every instruction set gives the same bits.
pub trait Real: Number + num_traits::Float + std::ops::AddAssign {
    fn exponential(self) -> Self;
    fn hyperbolic_tangent(self) -> Self;

    /// 1 / (1 + e⁻ˣ), with both terms scaled down so that e⁻ˣ does not overflow before the result
    /// has vanished.
    fn sigmoid(self) -> Self;

    /// Applies a function that exists only for DOUBLE.
    #[inline(always)]
    fn through(self, function: impl Fn(f64) -> f64) -> Self {
        Self::of(function(Element::to_f64(self)))
    }

    /// ln(1 + eˣ), without overflow.
    #[inline(always)]
    fn softplus(self) -> Self {
        self.larger(Self::ZERO) + (-self.abs()).exponential().ln_1p()
    }
}

#[inline(always)]
fn polynomial<T: Real, const N: usize>(x: T, highest_first: [T; N]) -> T {
    let mut sum = highest_first[0];
    for &coefficient in &highest_first[1..] {
        sum = sum * x + coefficient;
    }
    sum
}

/// Returns n and eʳ − 1, where x = n·ln 2 + r and |r| ≤ ln 2 / 2. Taylor's series to the thirteenth
/// power is exact there.
#[inline(always)]
fn reduced_exponential(x: f64) -> (i64, f64) {
    // Adding 1.5·2⁵² rounds to an integer and leaves it in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    // ln 2 in two parts; the first is short enough for its product with n to be exact.
    const LN_2: [f64; 2] = [2_977_044_471.0 / 4_294_967_296.0, 1.908_214_929_270_587_7e-10];
    const SERIES: [f64; 12] = {
        let (mut series, mut factorial, mut power) = ([0.0; 12], 1.0, 2);
        while power <= 13 {
            factorial *= power as f64;
            series[13 - power] = 1.0 / factorial;
            power += 1;
        }
        series
    };
    let shifted = x * std::f64::consts::LOG2_E + ROUNDER;
    let n = shifted - ROUNDER;
    let r = x - n * LN_2[0] - n * LN_2[1];
    (shifted.to_bits().wrapping_sub(ROUNDER.to_bits()) as i64, polynomial(r, SERIES) * r * r + r)
}

#[inline(always)]
fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits((exponent.wrapping_add(1023) as u64) << 52)
}

impl Real for f64 {
    #[inline(always)]
    fn exponential(self) -> Self {
        let (n, rest) = reduced_exponential(self.clamp(-746.0, 710.0));
        // Scaling in two halves reaches subnormal results and infinity.
        (rest + 1.0) * power_of_two(n >> 1) * power_of_two(n - (n >> 1))
    }

    #[inline(always)]
    fn sigmoid(self) -> Self {
        const SHIFT: i64 = -128;
        let (n, rest) = reduced_exponential((-self).clamp(-50.0, 746.0));
        power_of_two(SHIFT) / (power_of_two(SHIFT) + (rest + 1.0) * power_of_two(n + SHIFT))
    }

    /// t / (t + 2) with t = e²ˣ − 1, which is found without cancellation. From 20 on, the result
    /// rounds to 1.
    #[inline(always)]
    fn hyperbolic_tangent(self) -> Self {
        let (n, rest) = reduced_exponential((2.0 * self.abs()).clamp(0.0, 40.0));
        let grown = power_of_two(n) * rest + (power_of_two(n) - 1.0);
        (grown / (grown + 2.0)).copysign(self)
    }
}

/// Returns n and eʳ, where x = n·ln 2 + r and |r| ≤ ln 2 / 2. Taylor's series to the seventh power
/// is exact to a float there.
#[inline(always)]
fn reduced_float_exponential(x: f32) -> (i32, f32) {
    // Adding 1.5·2²³ rounds to an integer and leaves it in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    // ln 2 in two parts; the first is short enough for its product with n to be exact.
    const LN_2: [f32; 2] = [355.0 / 512.0, (std::f64::consts::LN_2 - 355.0 / 512.0) as f32];
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let n = shifted - ROUNDER;
    let r = x - n * LN_2[0] - n * LN_2[1];
    let tail = polynomial(r, [1.0 / 5040.0, 1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5]);
    (shifted.to_bits().wrapping_sub(ROUNDER.to_bits()) as i32, tail * r * r + r + 1.0)
}

#[inline(always)]
fn float_power_of_two(exponent: i32) -> f32 {
    f32::from_bits((exponent.wrapping_add(127) as u32) << 23)
}

impl Real for f32 {
    #[inline(always)]
    fn exponential(self) -> Self {
        let (n, rest) = reduced_float_exponential(self.clamp(-104.0, 89.0));
        // Scaling in two halves reaches subnormal results and infinity.
        rest * float_power_of_two(n >> 1) * float_power_of_two(n - (n >> 1))
    }

    #[inline(always)]
    fn sigmoid(self) -> Self {
        const SHIFT: i32 = -64;
        let (n, rest) = reduced_float_exponential((-self).clamp(-30.0, 104.0));
        float_power_of_two(SHIFT)
            / (float_power_of_two(SHIFT) + rest * float_power_of_two(n + SHIFT))
    }

    #[inline(always)]
    fn hyperbolic_tangent(self) -> Self {
        // Near zero the exponential form cancels, so Taylor's series takes over.
        const SERIES: [f32; 6] = [
            21844.0 / 6_081_075.0,
            -1382.0 / 155_925.0,
            62.0 / 2835.0,
            -17.0 / 315.0,
            2.0 / 15.0,
            -1.0 / 3.0,
        ];
        let (size, square) = (self.abs(), self * self);
        let near = size + size * square * polynomial(square, SERIES);
        let far = 1.0 - 2.0 / ((2.0 * size).exponential() + 1.0);
        (if size < 0.45 { near } else { far }).copysign(self)
    }
}

/// Evaluates the body with `T` standing for `f32` or `f64`, whichever a real [`nd4rs_core::DType`]
/// is.
#[macro_export]
macro_rules! with_real {
    ($dtype:expr, $T:ident => $body:expr) => {
        if $dtype == nd4rs_core::DType::F32 {
            type $T = f32;
            $body
        } else {
            type $T = f64;
            $body
        }
    };
}

/// As [`with_real`], adding the two 64-bit integer types. For kernels that have no use for a 32-bit
/// one.
#[macro_export]
macro_rules! with_wide_number {
    ($dtype:expr, $T:ident => $body:expr) => {
        match $dtype {
            nd4rs_core::DType::I32 | nd4rs_core::DType::I64 => {
                type $T = i64;
                $body
            }
            nd4rs_core::DType::U64 => {
                type $T = u64;
                $body
            }
            real => $crate::with_real!(real, $T => $body),
        }
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    fn worst_relative_error(ours: fn(f32) -> f32, exact: fn(f64) -> f64, limit: f32) -> f64 {
        let positives = (1e-30_f32.to_bits()..limit.to_bits()).step_by(4099).map(f32::from_bits);
        let error = |x: f32| (f64::from(ours(x)) / exact(f64::from(x)) - 1.0).abs();
        positives.map(|x| error(x).max(error(-x))).fold(0.0, f64::max)
    }

    #[test]
    fn float_exp_and_tanh_are_within_three_units_in_the_last_place() {
        assert!(worst_relative_error(f32::exponential, f64::exp, 87.0) < 1.2e-7);
        assert!(worst_relative_error(f32::hyperbolic_tangent, f64::tanh, 1e30) < 3.0e-7);
    }

    #[test]
    fn float_functions_keep_special_values() {
        assert_eq!([f32::NEG_INFINITY, 0.0, 88.8].map(f32::exponential), [0.0, 1.0, f32::INFINITY]);
        assert!(((-100.0_f32).exponential() - (-100.0_f32).exp()).abs() <= f32::from_bits(1));
        assert!(f32::NAN.exponential().is_nan() && f32::NAN.hyperbolic_tangent().is_nan());
        assert_eq!([-200.0_f32, 200.0].map(f32::hyperbolic_tangent), [-1.0, 1.0]);
        assert_eq!([-200.0_f32, 200.0].map(f32::sigmoid), [0.0, 1.0]);
        assert_eq!([-200.0_f32, 200.0].map(f32::softplus), [0.0, 200.0]);
    }

    #[test]
    fn integer_division_never_traps() {
        assert_eq!((7.over(0), i32::MIN.over(-1), (-7).over(2)), (0, i32::MIN, -3));
        for divisor in [0, -1] {
            let remainders =
                [i32::truncated_remainder, i32::floored_remainder, i32::nearest_remainder];
            assert_eq!(remainders.map(|remainder| remainder(i32::MIN, divisor)), [0; 3]);
        }
    }

    #[test]
    fn integers_and_floats_round_their_quotients_alike() {
        for (x, y) in (-9..10).flat_map(|x| [-4, -3, -2, 2, 3, 4].map(|y| (x, y))) {
            let (a, b) = (f64::from(x), f64::from(y));
            assert_eq!(f64::from(x.floored_over(y)), (a / b).floor());
            assert_eq!(f64::from(x.floored_remainder(y)), a - b * (a / b).floor());
            assert_eq!(f64::from(x.nearest_remainder(y)), a - b * (a / b).round_ties_even());
            assert_eq!(a.floored_remainder(b), a - b * a.floored_over(b));
        }
    }
}
