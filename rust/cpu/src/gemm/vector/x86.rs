//! The vectors of AVX2 and AVX-512.

use std::arch::x86_64::*;

use nd4rs_core::{bf16, f16};

use super::Vector;

/// A vector that can be loaded from elements of `S`, each of which it holds exactly.
pub trait Widens<S>: Vector {
    /// # Safety
    /// As for [`Vector::load`].
    unsafe fn widen(first: *const S) -> Self;
}

macro_rules! widens {
    ($vector:ty, $stored:ty, |$first:ident| $widened:expr) => {
        #[allow(unsafe_op_in_unsafe_fn)] // The method is one load and its conversion.
        impl Widens<$stored> for $vector {
            #[inline(always)]
            unsafe fn widen($first: *const $stored) -> Self {
                $widened
            }
        }
    };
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
                $load(first.cast())
            }
            #[inline(always)]
            unsafe fn store(self, first: *mut $element) {
                $store(first.cast(), self)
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

        widens!($vector, $element, |first| Self::load(first));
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
    __m256, f32, __m256i, "avx2,fma,f16c", 2, 192 << 10,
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

/// # Safety
/// The processor has AVX-512.
#[inline(always)]
unsafe fn times_plus_512(x: __m512i, y: __m512i, term: __m512i) -> __m512i {
    // SAFETY: the caller's guarantee.
    unsafe { _mm512_add_epi32(_mm512_mullo_epi32(x, y), term) }
}

vector! {
    __m512i, i32, u16, "avx512f", 4, 384 << 10,
    [_mm512_set1_epi32, _mm512_loadu_si512, _mm512_storeu_si512, _mm512_mullo_epi32,
     times_plus_512],
    |count| __m512::first_lanes(count),
    |first, mask| _mm512_maskz_loadu_epi32(mask, first),
    _mm512_mask_storeu_epi32,
    |all| _mm512_reduce_add_epi32(all)
}

/// # Safety
/// The processor has AVX2.
#[inline(always)]
unsafe fn times_plus_256(x: __m256i, y: __m256i, term: __m256i) -> __m256i {
    // SAFETY: the caller's guarantee.
    unsafe { _mm256_add_epi32(_mm256_mullo_epi32(x, y), term) }
}

vector! {
    __m256i, i32, __m256i, "avx2", 2, 192 << 10,
    [_mm256_set1_epi32, _mm256_loadu_si256, _mm256_storeu_si256, _mm256_mullo_epi32,
     times_plus_256],
    |count| __m256::first_lanes(count),
    |first, mask| _mm256_maskload_epi32(first, mask),
    _mm256_maskstore_epi32,
    |all| {
        let four = _mm_add_epi32(_mm256_castsi256_si128(all), _mm256_extracti128_si256::<1>(all));
        let two = _mm_add_epi32(four, _mm_unpackhi_epi64(four, four));
        _mm_cvtsi128_si32(_mm_add_epi32(two, _mm_srli_epi64::<32>(two)))
    }
}

widens!(__m512, f16, |first| _mm512_cvtph_ps(_mm256_loadu_si256(first.cast())));
widens!(__m512, bf16, |first| {
    let words = _mm512_cvtepu16_epi32(_mm256_loadu_si256(first.cast()));
    _mm512_castsi512_ps(_mm512_slli_epi32::<16>(words))
});
widens!(__m512i, i8, |first| _mm512_cvtepi8_epi32(_mm_loadu_si128(first.cast())));
widens!(__m512i, u8, |first| _mm512_cvtepu8_epi32(_mm_loadu_si128(first.cast())));
widens!(__m256, f16, |first| _mm256_cvtph_ps(_mm_loadu_si128(first.cast())));
widens!(__m256, bf16, |first| {
    let words = _mm256_cvtepu16_epi32(_mm_loadu_si128(first.cast()));
    _mm256_castsi256_ps(_mm256_slli_epi32::<16>(words))
});
widens!(__m256i, i8, |first| _mm256_cvtepi8_epi32(_mm_loadl_epi64(first.cast())));
widens!(__m256i, u8, |first| _mm256_cvtepu8_epi32(_mm_loadl_epi64(first.cast())));
