//! With NEON.

use std::arch::aarch64::*;

use super::{Lines, starts};
use crate::simd::{self, Level};

/// Writes word `j` of each line `i` of `from` to word `i` of line `j` of `to`. Returns false,
/// having done nothing, if the words, the sides or the processor do not suit.
///
/// # Safety
/// `from` has `lines` lines of `len` words, `to` has `len` lines of `lines` words, and the two are
/// disjoint.
#[inline]
pub unsafe fn transpose<W>(from: Lines, to: Lines, lines: usize, len: usize) -> bool {
    let side = size_of::<uint32x4_t>() / size_of::<W>();
    if size_of::<W>() < 4 || lines.min(len) < side || simd::level() != Level::Neon {
        return false;
    }
    for word in starts(len, side) {
        for line in starts(lines, side) {
            // SAFETY: the square is inside both.
            unsafe {
                let load = |row: usize| vld1q_u32(from.at::<W>(line + row, word).cast());
                let store = |column: usize, halves| {
                    vst1q_u32(to.at::<W>(word + column, line).cast(), vreinterpretq_u32_u64(halves))
                };
                let store_pair = |columns: [usize; 2], upper, lower| {
                    let (upper, lower) =
                        (vreinterpretq_u64_u32(upper), vreinterpretq_u64_u32(lower));
                    store(columns[0], vzip1q_u64(upper, lower));
                    store(columns[1], vzip2q_u64(upper, lower));
                };
                if side == 2 {
                    store_pair([0, 1], load(0), load(1));
                } else {
                    let [a, b, c, d] = [0, 1, 2, 3].map(load);
                    store_pair([0, 2], vtrn1q_u32(a, b), vtrn1q_u32(c, d));
                    store_pair([1, 3], vtrn2q_u32(a, b), vtrn2q_u32(c, d));
                }
            }
        }
    }
    true
}
