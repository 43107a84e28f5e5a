//! The instructions of AVX2 and AVX-512.

use std::arch::x86_64::*;

use nd4rs_host::simd;

use super::{Kernel, Product, Vector, kernel, tile};

/// VNNI takes unsigned bytes on the left and signed ones on the right.
pub const ARE_BYTES_SIGNED: [bool; 2] = [false, true];

/// Without VNNI, bytes are widened, because `pmaddubsw` saturates.
pub fn multiplies_bytes() -> bool {
    simd::level() == simd::Level::Avx512 && is_x86_feature_detected!("avx512vnni")
}

/// The kernel for factors of this width. It is 1 only if [`multiplies_bytes`].
pub(super) fn kernel_for(width: usize) -> Kernel {
    match (simd::level() == simd::Level::Avx512, width) {
        (_, 1) => {
            kernel!(__m512i, "avx512f,avx512vnni", 8, |sum, a, b| _mm512_dpbusd_epi32(sum, a, b))
        }
        (true, 2) => kernel!(__m512i, "avx512f,avx512bw", 8, |sum, a, b| {
            _mm512_add_epi32(sum, _mm512_madd_epi16(a, b))
        }),
        (true, _) => kernel!(__m512i, "avx512f", 8, |sum, a, b| a.times_plus(b, sum)),
        (false, 2) => kernel!(__m256i, "avx2", 4, |sum, a, b| {
            _mm256_add_epi32(sum, _mm256_madd_epi16(a, b))
        }),
        (false, _) => kernel!(__m256i, "avx2", 4, |sum, a, b| a.times_plus(b, sum)),
    }
}
