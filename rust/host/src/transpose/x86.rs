//! With AVX2 or AVX-512.

use std::arch::x86_64::*;

use super::{Lines, starts};
use crate::simd::{self, Level};

/// The words of four bytes in a cache line.
const SQUARE: usize = 16;

/// With a shorter side, too much of a square would be idle.
const FEWEST_FOR_SQUARES: usize = 12;

/// Writes word `j` of each line `i` of `from` to word `i` of line `j` of `to`. Returns false,
/// having done nothing, if the words, the sides or the processor do not suit.
///
/// # Safety
/// `from` has `lines` lines of `len` words, `to` has `len` lines of `lines` words, and the two are
/// disjoint.
#[inline]
pub unsafe fn transpose<W>(from: Lines, to: Lines, lines: usize, len: usize) -> bool {
    let suits = size_of::<W>() >= 4 && lines * size_of::<W>() >= 32 && len * size_of::<W>() >= 16;
    if !suits || simd::level() < Level::Avx2 {
        return false;
    }
    // SAFETY: the caller's guarantees, and the checks above.
    unsafe {
        if size_of::<W>() == 8 {
            words_of_eight(from, to, lines, len)
        } else if lines.min(len) >= FEWEST_FOR_SQUARES && simd::level() == Level::Avx512 {
            squares(from, to, lines, len)
        } else {
            words_of_four(from, to, lines, len)
        }
    };
    true
}

/// Reads and writes each cache line once, so lines that share a cache set do not evict each other.
///
/// # Safety
/// As for [`transpose`], with words of four bytes, and the processor has AVX-512.
#[target_feature(enable = "avx512f")]
#[allow(clippy::needless_range_loop)] // Constant indices keep the square in registers.
unsafe fn squares(from: Lines, to: Lines, lines: usize, len: usize) {
    let (height, width) = (lines.min(SQUARE), len.min(SQUARE));
    let [column_mask, row_mask] = [height, width].map(|side| u16::MAX >> (SQUARE - side));
    for word in starts(len, width) {
        for line in starts(lines, height) {
            let mut square = [_mm512_setzero_ps(); SQUARE];
            for row in 0..SQUARE {
                let source = from.at(line + row.min(height - 1), word);
                // SAFETY: the line is one of `from`, and the mask keeps to its words.
                square[row] = unsafe { _mm512_maskz_loadu_ps(row_mask, source) };
            }
            let square = transposed(square);
            for column in 0..SQUARE {
                if column < width {
                    let target = to.at(word + column, line);
                    // SAFETY: the line is one of `to`, and the mask keeps to its words.
                    unsafe { _mm512_mask_storeu_ps(target, column_mask, square[column]) };
                }
            }
        }
    }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn transposed(mut rows: [__m512; SQUARE]) -> [__m512; SQUARE] {
    // Each quarter of four rows is transposed in its place,
    for first in [0, 4, 8, 12] {
        let [a, b, c, d] = [rows[first], rows[first + 1], rows[first + 2], rows[first + 3]];
        let (low_ab, low_cd) = (_mm512_unpacklo_ps(a, b), _mm512_unpacklo_ps(c, d));
        let (high_ab, high_cd) = (_mm512_unpackhi_ps(a, b), _mm512_unpackhi_ps(c, d));
        rows[first] = _mm512_shuffle_ps::<0x44>(low_ab, low_cd);
        rows[first + 1] = _mm512_shuffle_ps::<0xEE>(low_ab, low_cd);
        rows[first + 2] = _mm512_shuffle_ps::<0x44>(high_ab, high_cd);
        rows[first + 3] = _mm512_shuffle_ps::<0xEE>(high_ab, high_cd);
    }
    // and then the quarters change places.
    for first in 0..4 {
        let [a, b, c, d] = [rows[first], rows[first + 4], rows[first + 8], rows[first + 12]];
        let (even_ab, even_cd) =
            (_mm512_shuffle_f32x4::<0x88>(a, b), _mm512_shuffle_f32x4::<0x88>(c, d));
        let (odd_ab, odd_cd) =
            (_mm512_shuffle_f32x4::<0xDD>(a, b), _mm512_shuffle_f32x4::<0xDD>(c, d));
        rows[first] = _mm512_shuffle_f32x4::<0x88>(even_ab, even_cd);
        rows[first + 4] = _mm512_shuffle_f32x4::<0x88>(odd_ab, odd_cd);
        rows[first + 8] = _mm512_shuffle_f32x4::<0xDD>(even_ab, even_cd);
        rows[first + 12] = _mm512_shuffle_f32x4::<0xDD>(odd_ab, odd_cd);
    }
    rows
}

/// # Safety
/// As for [`transpose`], with at least 8 lines of at least 4 words.
#[target_feature(enable = "avx2")]
unsafe fn words_of_four(from: Lines, to: Lines, lines: usize, len: usize) {
    for word in starts(len, 4) {
        for line in starts(lines, 8) {
            // SAFETY: the block of 8 lines by 4 words is inside both.
            unsafe {
                let pair = |i: usize| {
                    _mm256_loadu2_m128(from.at(line + i + 4, word), from.at(line + i, word))
                };
                let (a, b, c, d) = (pair(0), pair(1), pair(2), pair(3));
                let (low_ab, low_cd) = (_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d));
                let (high_ab, high_cd) = (_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d));
                _mm256_storeu_ps(to.at(word, line), _mm256_shuffle_ps::<0x44>(low_ab, low_cd));
                _mm256_storeu_ps(to.at(word + 1, line), _mm256_shuffle_ps::<0xEE>(low_ab, low_cd));
                _mm256_storeu_ps(
                    to.at(word + 2, line),
                    _mm256_shuffle_ps::<0x44>(high_ab, high_cd),
                );
                _mm256_storeu_ps(
                    to.at(word + 3, line),
                    _mm256_shuffle_ps::<0xEE>(high_ab, high_cd),
                );
            }
        }
    }
}

/// # Safety
/// As for [`transpose`], with at least 4 lines of at least 2 words.
#[target_feature(enable = "avx2")]
unsafe fn words_of_eight(from: Lines, to: Lines, lines: usize, len: usize) {
    for word in starts(len, 2) {
        for line in starts(lines, 4) {
            // SAFETY: the block of 4 lines by 2 words is inside both.
            unsafe {
                let pair = |i: usize| {
                    _mm256_loadu2_m128d(from.at(line + i + 2, word), from.at(line + i, word))
                };
                let (a, b) = (pair(0), pair(1));
                _mm256_storeu_pd(to.at(word, line), _mm256_unpacklo_pd(a, b));
                _mm256_storeu_pd(to.at(word + 1, line), _mm256_unpackhi_pd(a, b));
            }
        }
    }
}
