//! The vectors of AVX2 and AVX-512.

use std::arch::x86_64::*;
use std::ops::Range;

use super::{RealVector, bits, real_vector};

/// # Safety
/// The processor has AVX2.
#[inline(always)]
unsafe fn words(range: Range<i32>) -> __m256i {
    // SAFETY: the caller's guarantee.
    unsafe {
        let places = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
        let before_start = _mm256_cmpgt_epi32(_mm256_set1_epi32(range.start), places);
        _mm256_andnot_si256(before_start, _mm256_cmpgt_epi32(_mm256_set1_epi32(range.end), places))
    }
}

real_vector! {
    __m512, _mm512_add_ps, _mm512_sub_ps,
    |range| bits(range) as u16,
    |first, next| {
        let places = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
        _mm512_permutex2var_ps(first, places, next)
    }
}

real_vector! {
    __m512d, _mm512_add_pd, _mm512_sub_pd,
    |range| bits(range) as u8,
    |first, next| _mm512_permutex2var_pd(first, _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14), next)
}

real_vector! {
    __m256, _mm256_add_ps, _mm256_sub_ps,
    |range| words(range),
    |first, next| {
        let pairs = _mm256_castps_pd(_mm256_shuffle_ps::<0x88>(first, next));
        _mm256_castpd_ps(_mm256_permute4x64_pd::<0xD8>(pairs))
    }
}

real_vector! {
    __m256d, _mm256_add_pd, _mm256_sub_pd,
    |range| words(2 * range.start..2 * range.end),
    |first, next| _mm256_permute4x64_pd::<0xD8>(_mm256_unpacklo_pd(first, next))
}
