//! The x86 vectors that products are worked in.

use std::arch::x86_64::*;

use nd4rs_spec::number::Real;

/// # Safety
/// Every method needs the vector's instruction set, and must be inlined into [`Vector::enabled`] to
/// be quick. Pointers are valid for all lanes, or for those of the mask.
pub(super) trait Vector: Copy {
    type Element: Real;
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
    unsafe fn store_masked(self, first: *mut Self::Element, mask: Self::Mask);
    unsafe fn times(self, other: Self) -> Self;
    unsafe fn times_plus(self, other: Self, term: Self) -> Self;
    unsafe fn sum(self) -> Self::Element;
}

macro_rules! vector {
    ($vector:ty, $element:ty, $mask:ty, $features:literal, $tallest:literal, $packed:expr,
     [$splat:ident, $load:ident, $store:ident, $times:ident, $fused:ident],
     |$count:ident| $first_lanes:expr, |$first:ident, $lanes:ident| $load_masked:expr,
     $store_masked:ident, |$all:ident| $sum:expr) => {
        #[allow(unsafe_op_in_unsafe_fn)] // Each method is one intrinsic.
        impl Vector for $vector {
            type Element = $element;
            type Mask = $mask;
            const LANES: usize = size_of::<Self>() / size_of::<$element>();
            const TALLEST: usize = $tallest;
            const PACKED_BYTES: usize = $packed;

            #[target_feature(enable = $features)]
            #[inline]
            unsafe fn enabled<R>(kernel: impl FnOnce() -> R) -> R {
                kernel()
            }
            #[inline(always)]
            unsafe fn splat(value: $element) -> Self {
                $splat(value)
            }
            #[inline(always)]
            unsafe fn load(first: *const $element) -> Self {
                $load(first)
            }
            #[inline(always)]
            unsafe fn store(self, first: *mut $element) {
                $store(first, self)
            }
            #[inline(always)]
            unsafe fn first_lanes($count: usize) -> $mask {
                $first_lanes
            }
            #[inline(always)]
            unsafe fn load_masked($first: *const $element, $lanes: $mask) -> Self {
                $load_masked
            }
            #[inline(always)]
            unsafe fn store_masked(self, first: *mut $element, mask: $mask) {
                $store_masked(first, mask, self)
            }
            #[inline(always)]
            unsafe fn times(self, other: Self) -> Self {
                $times(self, other)
            }
            #[inline(always)]
            unsafe fn times_plus(self, other: Self, term: Self) -> Self {
                $fused(self, other, term)
            }
            #[inline(always)]
            unsafe fn sum(self) -> $element {
                let $all = self;
                $sum
            }
        }
    };
}

vector! {
    __m512, f32, u16, "avx512f", 4, 384 << 10,
    [_mm512_set1_ps, _mm512_loadu_ps, _mm512_storeu_ps, _mm512_mul_ps, _mm512_fmadd_ps],
    |count| u16::MAX >> (16 - count),
    |first, mask| _mm512_maskz_loadu_ps(mask, first),
    _mm512_mask_storeu_ps,
    |all| _mm512_reduce_add_ps(all)
}

vector! {
    __m512d, f64, u8, "avx512f", 4, 384 << 10,
    [_mm512_set1_pd, _mm512_loadu_pd, _mm512_storeu_pd, _mm512_mul_pd, _mm512_fmadd_pd],
    |count| u8::MAX >> (8 - count),
    |first, mask| _mm512_maskz_loadu_pd(mask, first),
    _mm512_mask_storeu_pd,
    |all| _mm512_reduce_add_pd(all)
}

vector! {
    __m256, f32, __m256i, "avx2,fma", 2, 192 << 10,
    [_mm256_set1_ps, _mm256_loadu_ps, _mm256_storeu_ps, _mm256_mul_ps, _mm256_fmadd_ps],
    |count| {
        let places = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
        _mm256_cmpgt_epi32(_mm256_set1_epi32(count as i32), places)
    },
    |first, mask| _mm256_maskload_ps(first, mask),
    _mm256_maskstore_ps,
    |all| {
        let four = _mm_add_ps(_mm256_castps256_ps128(all), _mm256_extractf128_ps::<1>(all));
        let two = _mm_add_ps(four, _mm_movehl_ps(four, four));
        _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)))
    }
}

vector! {
    __m256d, f64, __m256i, "avx2,fma", 2, 192 << 10,
    [_mm256_set1_pd, _mm256_loadu_pd, _mm256_storeu_pd, _mm256_mul_pd, _mm256_fmadd_pd],
    |count| _mm256_cmpgt_epi64(_mm256_set1_epi64x(count as i64), _mm256_setr_epi64x(0, 1, 2, 3)),
    |first, mask| _mm256_maskload_pd(first, mask),
    _mm256_maskstore_pd,
    |all| {
        let two = _mm_add_pd(_mm256_castpd256_pd128(all), _mm256_extractf128_pd::<1>(all));
        _mm_cvtsd_f64(_mm_add_sd(two, _mm_unpackhi_pd(two, two)))
    }
}
