//! The vectors that products are worked in.

#[cfg(target_arch = "aarch64")]
mod neon;
#[cfg(target_arch = "x86_64")]
mod x86;

use nd4rs_spec::number::Number;

#[cfg(target_arch = "x86_64")]
pub(super) use self::x86::Widens;

/// # Safety
/// Every method needs the vector's instruction set, and must be inlined into [`Vector::enabled`] to
/// be quick. Pointers are valid for all lanes, or for those of the mask.
pub(crate) trait Vector: Copy {
    type Element: Number;
    type Mask: Copy;
    const LANES: usize;
    /// The most vectors in a column of a tile, such that the tile and one column of `a` fit the
    /// registers.
    const TALLEST: usize;
    /// The bytes of `a` that are packed at once: under half the second-level cache of the
    /// processors with this vector.
    const PACKED_BYTES: usize;

    unsafe fn enabled<R>(kernel: impl FnOnce() -> R) -> R;
    unsafe fn splat(value: Self::Element) -> Self;
    unsafe fn load(first: *const Self::Element) -> Self;
    unsafe fn store(self, first: *mut Self::Element);
    /// `count` is from 1 to the number of lanes.
    unsafe fn first_lanes(count: usize) -> Self::Mask;
    /// The other lanes are zero.
    unsafe fn load_masked(first: *const Self::Element, mask: Self::Mask) -> Self;
    #[cfg(target_arch = "x86_64")]
    unsafe fn store_masked(self, first: *mut Self::Element, mask: Self::Mask);
    unsafe fn times(self, other: Self) -> Self;
    unsafe fn times_plus(self, other: Self, term: Self) -> Self;
    unsafe fn sum(self) -> Self::Element;
}

/// Evaluates the body with `V` standing for the widest vector of FLOAT or DOUBLE that is in use.
/// There is no value if the processor has none.
macro_rules! with_real_vector {
    ($dtype:expr, $V:ident => $body:expr) => {{
        use nd4rs_core::DType::F32;
        use nd4rs_host::simd::{Level, level};
        macro_rules! with {
            ($vector:ty) => {{
                type $V = $vector;
                Some($body)
            }};
        }
        match (level(), $dtype) {
            #[cfg(target_arch = "x86_64")]
            (Level::Avx512, F32) => with!(std::arch::x86_64::__m512),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx512, _) => with!(std::arch::x86_64::__m512d),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx2, F32) => with!(std::arch::x86_64::__m256),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx2, _) => with!(std::arch::x86_64::__m256d),
            #[cfg(target_arch = "aarch64")]
            (Level::Neon, F32) => with!(std::arch::aarch64::float32x4_t),
            #[cfg(target_arch = "aarch64")]
            (Level::Neon, _) => with!(std::arch::aarch64::float64x2_t),
            _ => None,
        }
    }};
}
pub(crate) use with_real_vector;
