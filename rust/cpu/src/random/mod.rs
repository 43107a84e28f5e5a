//! Random arrays. An element depends only on the generator's state and on its position, never on the thread count.
//!
//! With an ordinary seed, [`draw`] gives nd4j-native's numbers where those are sound. The position counts in memory
//! order if the output and any inputs are dense alike, and else in row-major order. Every step is rounded to the
//! [`working_type`], left to right.

mod binomial;
mod bounds;
mod elementary;
mod normal;
mod offload;
mod pointwise;
pub mod rearranged;
pub mod sampled;
#[cfg(test)]
mod tests;
mod tiles;
mod units;

use nd4rs_core::{DType, Element, Generator, Order, Result, Tensor, View, f16};
use num_traits::Float;

pub use self::binomial::{Chances, binomial};
use self::tiles::Tiles;
pub use self::tiles::first_outside;
use crate::copy::copy;
use crate::number::with_real;

/// The inputs that a variant names have the output's length, and pair with it in row-major order.
#[derive(Clone, Copy, Debug)]
pub enum Distribution {
    Uniform {
        from: f64,
        to: f64,
    },
    /// An input replaces the probability.
    Bernoulli {
        probability: f64,
    },
    /// An input is added to the mean.
    Normal {
        kind: NormalKind,
        mean: f64,
        deviation: f64,
    },
    /// -ln(u) / rate, or -ln(1 - u) / rate if mirrored.
    Exponential {
        rate: f64,
        is_mirrored: bool,
    },
    /// Not random at all, but ND4J counts it so. With step 0, it ends at `to`.
    Linspace {
        from: f64,
        to: f64,
        step: f64,
    },
    /// Keeps each element of an input with this probability and zeroes the rest.
    Dropout {
        keep: f64,
    },
    /// As `Dropout`, dividing what it keeps by the probability.
    InvertedDropout {
        keep: f64,
    },
    /// As `Dropout`, with `dropped` for zero, and then scaled and shifted.
    AlphaDropout {
        keep: f64,
        scale: f64,
        shift: f64,
        dropped: f64,
    },
    /// Takes the second input's element with this probability, and else the first's.
    Merge {
        probability: f64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NormalKind {
    Plain,
    /// The exponential of a plain draw.
    Log,
    /// Within two deviations of the mean.
    Truncated,
}

/// A dropout whose arithmetic is in DOUBLE. It multiplies and then divides what it keeps.
#[derive(Clone, Copy, Debug)]
pub struct Mask {
    pub keep: f64,
    pub factor: f64,
    pub divisor: f64,
}

/// Halves compute in FLOAT, since unit values of 8 or 11 bits would bend every probability. Only HALF's uniform and
/// normal draws do well enough in their own type to keep nd4j-native's numbers.
fn working_type(distribution: Distribution, generator: Generator, dtype: DType) -> DType {
    let can_stay_half = matches!(distribution, Distribution::Uniform { .. } | Distribution::Normal { .. });
    if dtype == DType::F16 && can_stay_half && generator.is_ordinary() { dtype } else { dtype.real() }
}

/// Fills `output`, which has a floating-point type. An input may coincide with it.
pub fn draw(distribution: Distribution, generator: Generator, inputs: &[View], output: View) -> Result<()> {
    let order = drawing_order(inputs, output);
    let working = working_type(distribution, generator, output.dtype());
    if output.can_be_on_device() && offload::draw(distribution, generator, working, order, inputs, output) {
        return Ok(());
    }
    let tiles = Tiles::new(inputs, output, order)?;
    if working == DType::F16 {
        pointwise::fill::<f16>(distribution, generator, &tiles);
    } else {
        with_real!(working, T => pointwise::fill::<T>(distribution, generator, &tiles));
    }
    Ok(())
}

/// Each element of `output` is one of `values`, with the probability at its place. What those lack of 1 goes to the
/// last that is possible. Both lists have the same length, which is not 0.
pub fn choose(generator: Generator, values: &[f64], probabilities: &[f64], output: View) -> Result<()> {
    if !offload::choose(generator, values, probabilities, output) {
        pointwise::choose(generator, values, probabilities, &Tiles::new(&[], output, output.order())?);
    }
    Ok(())
}

/// Drops elements of `values`, which may coincide with `output`. Which ones depends on `dtype` and on the row-major
/// position in the shape `noise`, which broadcasts to theirs.
pub fn apply_mask(
    mask: Mask,
    generator: Generator,
    dtype: DType,
    noise: &[usize],
    values: View,
    output: View,
) -> Result<()> {
    let mut shared = None;
    if noise != values.shape() {
        let units = Tensor::new(dtype.real(), noise, Order::RowMajor)?;
        draw(Distribution::Uniform { from: 0.0, to: 1.0 }, generator, &[], units.view())?;
        copy(units.view(), shared.insert(Tensor::new(dtype.real(), values.shape(), Order::RowMajor)?).view());
    }
    let inputs: Vec<View> = [values].into_iter().chain(shared.as_ref().map(Tensor::view)).collect();
    if output.can_be_on_device() && offload::apply_mask(mask, generator, dtype, &inputs, output) {
        return Ok(());
    }
    let tiles = Tiles::new(&inputs, output, Order::RowMajor)?;
    with_real!(dtype.real(), T => pointwise::apply_mask::<T>(mask, generator, &tiles));
    Ok(())
}

fn drawing_order(inputs: &[View], output: View) -> Order {
    if inputs.iter().all(|input| output.is_dense_like(input)) { output.order() } else { Order::RowMajor }
}

/// A type that draws are computed in.
trait Working: Element + Float {
    const IS_HALF: bool = size_of::<Self>() == 2;

    /// Arithmetic on halves does not vectorise, so it is compiled once.
    #[inline(always)]
    fn vectorised(kernel: impl FnOnce()) {
        if const { Self::IS_HALF } { kernel() } else { crate::simd::dispatch(kernel) }
    }
}

impl<T: Element + Float> Working for T {}
