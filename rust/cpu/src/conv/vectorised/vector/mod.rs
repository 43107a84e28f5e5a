//! What convolutions need of a vector, beyond what products do.

#[cfg(target_arch = "aarch64")]
mod neon;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::ops::Range;

use nd4rs_spec::number::{Number, Real};

use crate::gemm::vector::Vector;

/// # Safety
/// As for [`Vector`].
pub trait RealVector: Vector<Element: Real> {
    /// The elements in a column of a whole tile.
    const PANEL: usize = Self::TALLEST * Self::LANES;

    unsafe fn plus(self, other: Self) -> Self;
    unsafe fn minus(self, other: Self) -> Self;
    /// The range may be empty, and may reach outside the vector.
    unsafe fn lanes(range: Range<i32>) -> Self::Mask;
    /// The even lanes of this vector, and then those of the next.
    unsafe fn evens(self, next: Self) -> Self;

    #[inline(always)]
    unsafe fn zero() -> Self {
        // SAFETY: the caller's guarantee.
        unsafe { Self::splat(Self::Element::ZERO) }
    }

    #[inline(always)]
    unsafe fn scaled(self, factor: f64) -> Self {
        // SAFETY: the caller's guarantee.
        unsafe { self.times(Self::splat(Self::Element::of(factor))) }
    }

    #[inline(always)]
    unsafe fn scaled_plus(self, factor: f64, term: Self) -> Self {
        // SAFETY: the caller's guarantee.
        unsafe { self.times_plus(Self::splat(Self::Element::of(factor)), term) }
    }
}

macro_rules! real_vector {
    ($vector:ty, $plus:ident, $minus:ident, |$range:ident| $lanes:expr,
     |$first:ident, $next:ident| $evens:expr) => {
        #[allow(unsafe_op_in_unsafe_fn)] // Each method is only intrinsics.
        impl RealVector for $vector {
            #[inline(always)]
            unsafe fn plus(self, other: Self) -> Self {
                $plus(self, other)
            }
            #[inline(always)]
            unsafe fn minus(self, other: Self) -> Self {
                $minus(self, other)
            }
            #[inline(always)]
            unsafe fn lanes($range: Range<i32>) -> Self::Mask {
                $lanes
            }
            #[inline(always)]
            unsafe fn evens(self, $next: Self) -> Self {
                let $first = self;
                $evens
            }
        }
    };
}

use real_vector;

#[inline(always)]
fn bits(lanes: Range<i32>) -> u32 {
    let below = |lane: i32| (1_u32 << lane.clamp(0, 16)) - 1;
    below(lanes.end) & !below(lanes.start)
}
