//! Random arrays. An element depends only on the generator's state and on its position, never on
//! the thread count.
//!
//! With an ordinary seed, [`draw`] gives nd4j-native's numbers where those are sound. The position
//! counts in memory order if the output and any inputs are dense alike, and else in row-major
//! order. Every step is rounded to the [`working_type`], left to right.

mod binomial;
mod elementary;
mod normal;
mod pointwise;
pub mod rearranged;
pub mod sampled;
#[cfg(test)]
mod tests;
mod tiles;
mod units;

use nd4rs_core::{DType, Element, Generator, Order, Output, Result, View, f16};
use nd4rs_host::Host;
use nd4rs_spec::random::{Distribution, Mask, drawing_order, working_type};
use nd4rs_spec::with_real;
use num_traits::Float;

pub use self::binomial::binomial;
use self::tiles::Tiles;
pub use self::tiles::first_outside;

/// Fills `output`, which has a floating-point type. An input may coincide with it.
pub fn draw(
    host: &Host,
    distribution: Distribution,
    generator: Generator,
    inputs: &[View],
    output: Output,
) -> Result<()> {
    let order = drawing_order(inputs, &output);
    let working = working_type(distribution, generator, output.dtype());
    let tiles = Tiles::new(host, inputs, output, order)?;
    if working == DType::F16 {
        pointwise::fill::<f16>(distribution, generator, &tiles);
    } else {
        with_real!(working, T => pointwise::fill::<T>(distribution, generator, &tiles));
    }
    Ok(())
}

/// Each element of `output` is one of `values`, with the probability at its place. What those lack
/// of 1 goes to the last that is possible. Both lists have the same length, which is not 0.
pub fn choose(
    host: &Host,
    generator: Generator,
    values: &[f64],
    probabilities: &[f64],
    output: Output,
) -> Result<()> {
    let tiles = Tiles::new(host, &[], output, output.order())?;
    pointwise::choose(generator, values, probabilities, &tiles)
}

/// Drops elements of the first input, which may coincide with `output`. A second input gives the
/// unit values that decide which; without one they are drawn in `dtype`, by row-major position.
pub fn apply_mask(
    host: &Host,
    mask: Mask,
    generator: Generator,
    dtype: DType,
    inputs: &[View],
    output: Output,
) -> Result<()> {
    let tiles = Tiles::new(host, inputs, output, Order::RowMajor)?;
    with_real!(dtype.real(), T => pointwise::apply_mask::<T>(mask, generator, &tiles));
    Ok(())
}

/// A type that draws are computed in.
trait Working: Element + Float {
    const IS_HALF: bool = size_of::<Self>() == 2;

    /// Arithmetic on halves does not vectorise, so it is compiled once.
    #[inline(always)]
    fn vectorised(kernel: impl FnOnce()) {
        if const { Self::IS_HALF } { kernel() } else { nd4rs_host::simd::dispatch(kernel) }
    }
}

impl<T: Element + Float> Working for T {}
