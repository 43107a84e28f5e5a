//! Packs the operands of a product of integers: neighbours along the inner dimension share a word.

use nd4rs_core::Element;
use nd4rs_host::simd;

use super::product::Matrix;

/// The lines in a panel: a cache line of words.
pub(super) const PANEL: usize = 16;

/// Rows of `a`, or columns of `b`: `count` lines of `len` factors, each `width` bytes wide.
#[derive(Clone, Copy)]
pub(super) struct Lines {
    /// Has a row for each line. Its strides count bytes.
    pub factors: Matrix<u8>,
    pub width: usize,
    pub count: usize,
    pub len: usize,
}

/// How bytes change their signedness, and what makes up for it. Wider factors have zeros here.
#[derive(Clone, Copy)]
pub(super) struct Bias {
    /// Is added to each byte, and is 0 or ±128.
    pub shift: i32,
    /// Whether the shifted bytes are signed.
    pub is_signed: bool,
    /// A line's term is `scale` times the sum of its shifted bytes, plus `term`.
    pub scale: i32,
    pub term: i32,
}

/// Each panel has `depth` rows with a word for each of its lines, and then a row of terms, which
/// every sum of that line starts from. Padding is zero.
#[derive(Clone, Copy)]
pub(super) struct Panels {
    pub first: *mut i32,
    pub depth: usize,
}

impl Panels {
    /// The words that hold so many lines, in whole panels.
    #[inline(always)]
    pub(super) fn len(lines: usize, depth: usize) -> usize {
        lines * (depth + 1)
    }

    /// The rest of the panel that has this line, with a row for each line.
    #[inline(always)]
    pub(super) fn lines_from(self, line: usize) -> Matrix<i32> {
        let offset = Self::len(line - line % PANEL, self.depth) + line % PANEL;
        Matrix { first: self.first.wrapping_add(offset), row_stride: 1, column_stride: PANEL as _ }
    }

    /// # Safety
    /// The lines are valid, and take `depth` words. The panels have room for `padded` lines, which
    /// are whole panels and no fewer, and `spare` for one panel.
    pub(super) unsafe fn pack(self, lines: Lines, padded: usize, bias: Bias, spare: *mut i32) {
        let ragged = lines.count - lines.count % PANEL;
        let flip = if bias.shift == 0 { 0 } else { 0x80 };
        // SAFETY: the caller's guarantees, and each type is as wide as the factors.
        unsafe {
            self.lines_from(ragged).first.write_bytes(0, Self::len(padded - ragged, self.depth));
            simd::dispatch(
                #[inline(always)]
                || {
                    match lines.width {
                        1 => self.fill::<u8>(lines, flip, spare),
                        2 => self.fill::<u16>(lines, 0, spare),
                        _ => self.fill::<u32>(lines, 0, spare),
                    }
                    for line in (0..lines.count).step_by(PANEL) {
                        write_terms(self.lines_from(line).first.cast(), self.depth, bias);
                    }
                },
            );
        }
    }

    /// Writes the words, with the bits of `flip` inverted in each factor.
    ///
    /// # Safety
    /// As for [`Self::pack`], and `F` is as wide as the factors.
    #[inline(always)]
    #[allow(clippy::needless_range_loop)] // Plain loops over a panel are vectorised.
    unsafe fn fill<F: Element + Into<u32>>(self, lines: Lines, flip: u32, spare: *mut i32) {
        let Lines { factors, count, len, .. } = lines;
        let (width, per_word) = (size_of::<F>(), 4 / size_of::<F>());
        let (whole_words, flips) = (len / per_word, flip * 0x0101_0101);
        // The lines and the words of them that a quick way has written.
        let mut done = (0, 0);
        // SAFETY: each address is a factor of a line, or a word of a panel or of the spare one.
        unsafe {
            if factors.row_stride == width as isize {
                done = (count - count % PANEL, whole_words);
                for word in 0..whole_words {
                    for line in (0..done.0).step_by(PANEL) {
                        simd::keep_loop_whole();
                        let mut words = [flips; PANEL];
                        for place in 0..per_word {
                            let run = factors.from(line, word * per_word + place);
                            simd::prefetch(run.from(0, 8).first);
                            let run = *run.first.cast::<[F; PANEL]>();
                            for lane in 0..PANEL {
                                words[lane] ^= run[lane].into() << (8 * width * place);
                            }
                        }
                        *self.lines_from(line).from(0, word).first.cast() = words;
                    }
                }
            } else if factors.column_stride == width as isize && whole_words > 0 {
                done = (count, whole_words);
                let by_lines =
                    Matrix { first: spare, row_stride: whole_words as isize, column_stride: 1 };
                for top in (0..count).step_by(PANEL) {
                    let height = PANEL.min(count - top);
                    for line in 0..height {
                        let source = factors.from(top + line, 0).first.cast::<i32>();
                        let target = by_lines.from(line, 0).first;
                        for word in 0..whole_words {
                            *target.add(word) = source.add(word).read_unaligned() ^ flips as i32;
                        }
                    }
                    by_lines.copy_to(self.lines_from(top), height, whole_words);
                }
            }
            for line in if done.1 == self.depth { done.0 } else { 0 }..count {
                for word in if line < done.0 { done.1 } else { 0 }..self.depth {
                    let mut bits = 0;
                    for place in 0..per_word.min(len - word * per_word) {
                        let factor = *factors.from(line, word * per_word + place).first.cast::<F>();
                        bits |= (factor.into() ^ flip) << (8 * width * place);
                    }
                    *self.lines_from(line).from(0, word).first = bits as i32;
                }
            }
        }
    }
}

/// # Safety
/// The panel has `depth` rows of words, at most 256 if they are summed, and room for its terms.
#[inline(always)]
#[allow(clippy::needless_range_loop)] // Plain loops over a panel are vectorised.
unsafe fn write_terms(panel: *mut [i32; PANEL], depth: usize, bias: Bias) {
    let mut terms = [bias.term; PANEL];
    if bias.scale != 0 {
        // Signed bytes are summed as unsigned ones, which are each 128 more.
        let (flips, excess) = if bias.is_signed { (0x8080_8080, 4 * 128) } else { (0, 0) };
        // Each half of a word sums 256 bytes without a carry.
        let [mut even, mut odd] = [[0_u32; PANEL]; 2];
        for row in 0..depth {
            simd::keep_loop_whole();
            // SAFETY: the caller's guarantee.
            let words = unsafe { *panel.add(row) };
            for lane in 0..PANEL {
                even[lane] += (words[lane] as u32 ^ flips) & 0x00ff_00ff;
                odd[lane] += (words[lane] as u32 ^ flips) >> 8 & 0x00ff_00ff;
            }
        }
        for lane in 0..PANEL {
            let sum = (even[lane] & 0xffff)
                + (even[lane] >> 16)
                + (odd[lane] & 0xffff)
                + (odd[lane] >> 16);
            terms[lane] += bias.scale * (sum as i32 - excess * depth as i32);
        }
    }
    // SAFETY: the caller's guarantee.
    unsafe { *panel.add(depth) = terms };
}
