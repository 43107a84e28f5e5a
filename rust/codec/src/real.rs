//! The four floating types, with comparisons that compile to SIMD for all of them.

use std::ops::{Add, Neg};

use nd4rs_core::{Element, bf16, f16};

pub trait Real: Element + Add<Output = Self> + Neg<Output = Self> {
    /// Whether the processor adds whole registers of this type. If not, kernels add only where they
    /// must.
    const ADDS_IN_SIMD: bool;

    /// `self >= bound`, which is false for NaN. The bound is never NaN.
    fn reaches(self, bound: Self) -> bool;

    fn magnitude(self) -> Self;

    /// The bits of the magnitude, which order as it does, or zero unless it is finite.
    fn finite_magnitude_bits(self) -> u64;

    fn from_magnitude_bits(bits: u64) -> Self;
}

macro_rules! magnitudes {
    ($real:ty, $bits:ty) => {
        #[inline(always)]
        fn magnitude(self) -> Self {
            Self::from_bits(self.to_bits() & (<$bits>::MAX >> 1))
        }

        #[inline(always)]
        fn finite_magnitude_bits(self) -> u64 {
            let bits = self.magnitude().to_bits();
            if bits < <$real>::INFINITY.to_bits() { bits.into() } else { 0 }
        }

        fn from_magnitude_bits(bits: u64) -> Self {
            Self::from_bits(bits as $bits)
        }
    };
}

macro_rules! hardware_reals {
    ($($real:ty, $bits:ty;)+) => {$(
        impl Real for $real {
            const ADDS_IN_SIMD: bool = true;

            #[inline(always)]
            fn reaches(self, bound: Self) -> bool {
                self >= bound
            }

            magnitudes!($real, $bits);
        }
    )+};
}

macro_rules! half_reals {
    ($($real:ty),+) => {$(
        impl Real for $real {
            const ADDS_IN_SIMD: bool = false;

            /// Compares as integers, because `half`'s own comparison branches.
            #[inline(always)]
            fn reaches(self, bound: Self) -> bool {
                let size = |x: Self| x.magnitude().to_bits() as i16;
                let rank = |x: Self| if x.is_sign_negative() { -size(x) } else { size(x) };
                (size(self) <= size(Self::INFINITY)) & (rank(self) >= rank(bound))
            }

            magnitudes!($real, u16);
        }
    )+};
}

hardware_reals! {
    f32, u32;
    f64, u64;
}
half_reals!(f16, bf16);

/// Evaluates the body with `T` standing for a floating `DType`, which the caller has checked it to
/// be.
macro_rules! with_real {
    ($dtype:expr, $T:ident => $body:expr) => {
        $crate::real::with_real!(
            $dtype, $T, $body, F16 nd4rs_core::f16, BF16 nd4rs_core::bf16, F32 f32, F64 f64
        )
    };
    ($dtype:expr, $T:ident, $body:expr, $($variant:ident $real:ty),+) => {
        match $dtype {
            $(nd4rs_core::DType::$variant => { type $T = $real; $body })+
            other => unreachable!("{other} is not a floating type"),
        }
    };
}
pub(crate) use with_real;
