//! Transposes blocks in registers, which compilers do not find by themselves.

#[cfg_attr(target_arch = "aarch64", path = "neon.rs")]
#[cfg_attr(target_arch = "x86_64", path = "x86.rs")]
mod instructions;

pub use self::instructions::transpose;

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

/// Covers `0..len` with runs of `run`, of which the last may repeat part of the one before.
#[inline(always)]
fn starts(len: usize, run: usize) -> impl Iterator<Item = usize> {
    (0..len.div_ceil(run)).map(move |number| (number * run).min(len - run))
}
