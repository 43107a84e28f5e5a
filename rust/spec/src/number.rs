//! The five types that have arithmetic. Integer arithmetic wraps, and dividing an integer by zero
//! gives zero, as in NumPy.

pub mod exponentials;
pub mod format;
mod logarithms;
mod real;

use nd4rs_core::Element;

pub use self::real::Real;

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

/// Divides in DOUBLE, which vectorises. No quotient of two INTs is so near an integer that it
/// rounds to one.
#[inline(always)]
fn quotient_of_ints(x: i32, y: i32) -> i32 {
    let is_plain = (y != 0) & (y != -1);
    let quotient = f64::from(x) / f64::from(if is_plain { y } else { 1 });
    // SAFETY: the divisor is neither 0 nor -1, so the quotient is within the range of INT.
    let truncated = unsafe { quotient.to_int_unchecked() };
    if is_plain { truncated } else { x.wrapping_mul(y) }
}

/// As `%`, which takes a step for each bit of the quotient.
#[inline(always)]
fn float_remainder<T: Number + num_traits::Float>(x: T, y: T) -> T {
    let quotient = (x.abs() / y.abs()).trunc();
    if quotient < T::epsilon().recip() && y.is_finite() {
        // This is exact. It is negative if the division rounded up to an integer.
        let rest = (-quotient).mul_add(y.abs(), x.abs());
        (rest + y.abs().only_if(rest < T::ZERO)).copysign(x)
    } else {
        long_remainder(x, y)
    }
}

/// In line, a compiler would take this for cheap and work it out for every pair.
#[cold]
#[inline(never)]
fn long_remainder<T: num_traits::Float>(x: T, y: T) -> T {
    x % y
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
                if size_of::<Self>() == 4 {
                    quotient_of_ints(self as i32, other as i32) as Self
                } else if other == 0 {
                    0
                } else {
                    self.wrapping_div(other)
                }
            }
            #[inline(always)]
            fn raised(self, exponent: Self) -> Self { integer_power(self, exponent.into()) }
            #[inline(always)]
            fn truncated_remainder(self, other: Self) -> Self {
                self.minus(self.over(other).times(other)).only_if(other != 0)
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
            fn truncated_remainder(self, other: Self) -> Self { float_remainder(self, other) }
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
    fn quotients_of_ints_are_those_of_longs() {
        let sizes = [0, 1, 2, 3, 7, 46_341, 715_827_883, (1 << 30) - 1, 1 << 30, i32::MAX - 1];
        let values = || sizes.into_iter().flat_map(|size| [size, size + 1, -size, -size - 2]);
        for (x, y) in values().flat_map(|x| values().map(move |y| (x, y))).filter(|it| it.1 != 0) {
            assert_eq!(x.over(y), x.wrapping_div(y), "{x} / {y}");
            assert_eq!(x.truncated_remainder(y), x.wrapping_rem(y), "{x} % {y}");
        }
    }

    #[test]
    fn remainders_of_floats_are_exact() {
        fn check<T: Real>() {
            let sizes = [0.0, 5e-324, 1e-44, 0.1, 0.3, 0.9, 1.0, 3.0, 8e5, 4e14, 3e38, f64::MAX];
            let special = [f64::INFINITY, f64::NAN];
            let values = || sizes.into_iter().chain(special).flat_map(|x| [x, -x]).map(T::of);
            let multiples = |y: T| (1..50).map(move |times| y * T::of(times.into()));
            for y in values() {
                for x in values().chain(multiples(y)) {
                    let [found, exact] = [x.truncated_remainder(y), x % y].map(Element::to_f64);
                    let both_nan = found.is_nan() && exact.is_nan();
                    assert!(found.to_bits() == exact.to_bits() || both_nan, "{x:?} % {y:?}");
                }
            }
        }
        check::<f32>();
        check::<f64>();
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
