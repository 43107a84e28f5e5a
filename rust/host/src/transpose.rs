//! Transposes blocks in registers, which compilers do not find by themselves.

use std::arch::x86_64::*;

use crate::simd::{self, Level};

/// Runs of words that lie side by side, so many bytes from each other.
#[derive(Clone, Copy)]
pub struct Lines {
    pub first: *mut u8,
    pub stride: isize,
}

impl Lines {
    #[inline(always)]
    fn at<W>(self, line: usize, word: usize) -> *mut W {
        self.first.wrapping_offset(line as isize * self.stride).cast::<W>().wrapping_add(word)
    }
}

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
        if size_of::<W>() == 4 {
            words_of_four(from, to, lines, len)
        } else {
            words_of_eight(from, to, lines, len)
        }
    };
    true
}

/// Covers `0..len` with runs of `run`, of which the last may repeat part of the one before.
#[inline(always)]
fn starts(len: usize, run: usize) -> impl Iterator<Item = usize> {
    (0..len.div_ceil(run)).map(move |number| (number * run).min(len - run))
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
