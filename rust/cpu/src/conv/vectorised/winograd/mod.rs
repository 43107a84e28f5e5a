//! Winograd's F(4 × 4, 3 × 3), which needs a quarter of the multiplications. Vectors run along the
//! channels.
//!
//! A transform mixes a whole tile, so a NaN or an infinity would reach windows that do not hold it.
//! Every value that is written is therefore checked, and one that is not finite spoils the pass.

mod convolve;
mod spectra;
mod transforms;
mod weights_gradient;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use nd4rs_core::Result;
use nd4rs_spec::Slide;
use nd4rs_spec::number::Number;

use self::spectra::{POINTS, Tiling};
use super::problem::{Problem, Sizes, Sought};
use super::vector::RealVector;

const TAPS: usize = 9;

/// With fewer, most lanes would be idle.
const FEWEST_CHANNELS: usize = 16;

/// Whether it can do a convolution of these sizes, and is quicker than the direct algorithm.
pub fn suits(sizes: &Sizes) -> bool {
    // In multiplications, for each channel of a tile, and for each kernel.
    const TILE_TRANSFORM: f64 = 250.0;
    const KERNEL_TRANSFORM: f64 = 200.0;
    let [_, down, across] = sizes.slides;
    let fits = |slide: Slide| (slide.kernel, slide.stride, slide.dilation) == (3, 1, 1);
    let is_wide = sizes.channels.min(sizes.filters) >= FEWEST_CHANNELS;
    if !(sizes.is_planar() && fits(down) && fits(across) && sizes.groups == 1 && is_wide) {
        return false;
    }
    let tiles = (sizes.examples * Tiling::of([down.output, across.output]).len()) as f64;
    let transforms = TILE_TRANSFORM / sizes.channels as f64 + TILE_TRANSFORM / sizes.filters as f64;
    let for_each_kernel = tiles * (POINTS as f64 + transforms) + KERNEL_TRANSFORM;
    for_each_kernel < (TAPS * sizes.examples * sizes.windows()) as f64
}

/// Notes whether any job has written a value that is not finite.
#[derive(Default)]
struct Soundness {
    is_spoiled: AtomicBool,
}

impl Soundness {
    /// `probe` is a sum of values times zero, which is NaN unless they are all finite.
    ///
    /// # Safety
    /// The processor has `V`.
    #[inline(always)]
    unsafe fn check<V: RealVector>(&self, probe: V) {
        // SAFETY: the caller's guarantee.
        if unsafe { probe.sum() }.is_unordered() {
            self.is_spoiled.store(true, Relaxed);
        }
    }

    fn is_spoiled(&self) -> bool {
        self.is_spoiled.load(Relaxed)
    }
}

/// Returns whether the output is sound.
///
/// # Safety
/// The processor has `V`, and the problem is valid and [`suits`].
pub unsafe fn solve<V: RealVector>(problem: &Problem<V::Element>) -> Result<bool> {
    let soundness = Soundness::default();
    // SAFETY: the caller's guarantees.
    unsafe {
        match problem.sought {
            Sought::Result | Sought::Image => convolve::solve::<V>(problem, &soundness)?,
            Sought::Weights => weights_gradient::solve::<V>(problem, &soundness)?,
        }
    }
    Ok(!soundness.is_spoiled())
}
