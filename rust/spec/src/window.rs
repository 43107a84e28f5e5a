//! The geometry of a sliding window.

use std::ops::Range;

use nd4rs_core::Result;
use nd4rs_core::memory::scratch;

/// How a window slides along one axis of an image. A GPU's kernel reads it as it is.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Slide {
    pub input: usize,
    pub output: usize,
    pub kernel: usize,
    pub stride: usize,
    pub dilation: usize,
    /// Before the first element. Negative if the first window starts inside the image.
    pub padding: isize,
}

impl Slide {
    /// Leaves an axis as it is.
    pub fn identity(side: usize) -> Self {
        Self { input: side, output: side, kernel: 1, stride: 1, dilation: 1, padding: 0 }
    }

    pub fn is_identity(&self) -> bool {
        (self.kernel, self.stride, self.padding, self.output) == (1, 1, 0, self.input)
    }

    /// The place in the image of one tap of one window. It may lie in the padding.
    #[inline(always)]
    pub fn place(&self, window: usize, tap: usize) -> isize {
        (window * self.stride + tap * self.dilation) as isize - self.padding
    }

    /// The i below `count` for which `start + i * step` is inside the image.
    fn inside(&self, start: isize, step: usize, count: usize) -> Range<usize> {
        let first_at_or_after =
            |place: isize| ((place - start).max(0) as usize).div_ceil(step).min(count);
        first_at_or_after(0)..first_at_or_after(self.input as isize)
    }

    /// For each window, its taps that are inside the image.
    pub fn taps_inside(&self) -> Result<Vec<Range<usize>>> {
        let taps = |window| self.inside(self.place(window, 0), self.dilation, self.kernel);
        scratch::collect((0..self.output).map(taps))
    }

    /// For each tap, the windows in which it is inside the image.
    pub fn windows_inside(&self) -> Result<Vec<Range<usize>>> {
        let windows = |tap| self.inside(self.place(0, tap), self.stride, self.output);
        scratch::collect((0..self.kernel).map(windows))
    }
}

/// Down the image, then across it.
pub type Window = [Slide; 2];
