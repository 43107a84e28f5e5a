//! Elementary functions without branches or calls, so that they vectorise, which the standard
//! library's do not.

use nd4rs_core::Element;

use super::format::Format;
use super::{exponentials, logarithms};

/// FLOAT or DOUBLE. These functions use no fused multiply-add, so they suit any instruction set.
pub trait Real: Format + std::ops::AddAssign {
    fn error_function(self) -> Self;
    fn complementary_error_function(self) -> Self;

    #[inline(always)]
    fn exponential(self) -> Self {
        exponentials::exponential::<_, false>(self)
    }

    /// eˣ − 1.
    #[inline(always)]
    fn exponential_m1(self) -> Self {
        exponentials::exponential_m1(self)
    }

    #[inline(always)]
    fn sigmoid(self) -> Self {
        exponentials::sigmoid::<_, false>(self)
    }

    #[inline(always)]
    fn hyperbolic_tangent(self) -> Self {
        exponentials::hyperbolic_tangent::<_, false>(self)
    }

    /// The natural one.
    #[inline(always)]
    fn logarithm(self) -> Self {
        logarithms::logarithm(self)
    }

    /// ln(1 + x).
    #[inline(always)]
    fn logarithm_1p(self) -> Self {
        logarithms::logarithm_1p(self)
    }

    /// ln(1 + eˣ), without overflow.
    #[inline(always)]
    fn softplus(self) -> Self {
        let small = exponentials::exponential_of_negative::<_, false>(-self.abs());
        self.larger_number(Self::ZERO) + logarithms::finite_logarithm_1p(small)
    }

    #[inline(always)]
    fn inverse_sinh(self) -> Self {
        Self::of(logarithms::inverse_sinh(Element::to_f64(self)))
    }

    #[inline(always)]
    fn inverse_cosh(self) -> Self {
        Self::of(logarithms::inverse_cosh(Element::to_f64(self)))
    }

    #[inline(always)]
    fn inverse_tanh(self) -> Self {
        Self::of(logarithms::inverse_tanh(Element::to_f64(self)))
    }

    /// Applies a function that exists only for DOUBLE.
    #[inline(always)]
    fn through(self, function: impl Fn(f64) -> f64) -> Self {
        Self::of(function(Element::to_f64(self)))
    }
}

impl Real for f32 {
    #[inline(always)]
    fn error_function(self) -> Self {
        exponentials::error_function::<false>(self)
    }

    #[inline(always)]
    fn complementary_error_function(self) -> Self {
        exponentials::complementary_error_function(self)
    }
}

impl Real for f64 {
    #[inline(always)]
    fn error_function(self) -> Self {
        libm::erf(self)
    }

    #[inline(always)]
    fn complementary_error_function(self) -> Self {
        libm::erfc(self)
    }
}

#[cfg(test)]
mod tests;
