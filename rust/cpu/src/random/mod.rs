//! Random arrays. An element depends only on the generator's state and on its position, never on the thread count.
//!
//! With nd4j-native's algorithm, [`draw`] gives that backend's numbers: the position counts in memory order if the
//! output and any inputs are dense alike and else in row-major order, and every step is rounded to the output's type,
//! left to right. With Philox, halves compute in FLOAT.

mod binomial;
mod elementary;
mod normal;
mod offload;
mod pointwise;
pub mod rearranged;
pub mod sampled;
#[cfg(test)]
mod tests;
mod tiles;

use nd4rs_core::{DType, Element, Generator, Order, Result, Tensor, View};
use num_traits::Float;

pub use self::binomial::{Chances, binomial};
use self::tiles::Tiles;
pub use self::tiles::first_outside;
use crate::copy::copy;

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

/// Evaluates the body with `T` standing for the type in which a generator computes arrays of a floating-point type.
macro_rules! with_working_type {
    ($generator:expr, $dtype:expr, $T:ident => $body:expr) => {
        match if $generator.is_philox() { $dtype.real() } else { $dtype } {
            nd4rs_core::DType::F16 => {
                type $T = nd4rs_core::f16;
                $body
            }
            nd4rs_core::DType::BF16 => {
                type $T = nd4rs_core::bf16;
                $body
            }
            real => $crate::number::with_real!(real, $T => $body),
        }
    };
}

use with_working_type;

/// Fills `output`, which has a floating-point type. An input may coincide with it.
pub fn draw(distribution: Distribution, generator: Generator, inputs: &[View], output: View) -> Result<()> {
    let order = drawing_order(inputs, output);
    if output.can_be_on_device() && offload::draw(distribution, generator, order, inputs, output) {
        return Ok(());
    }
    let tiles = Tiles::new(inputs, output, order)?;
    with_working_type!(generator, output.dtype(), T => pointwise::fill::<T>(distribution, generator, &tiles));
    Ok(())
}

/// Each element of `output` is one of `values`, with the probability at its place. What those lack of 1 goes to the
/// last. Both lists have the same length, which is not 0.
pub fn choose(generator: Generator, values: &[f64], probabilities: &[f64], output: View) -> Result<()> {
    // Sums of many probabilities need the digits of DOUBLE.
    let dtype = if generator.is_philox() { DType::F64 } else { output.dtype() };
    with_working_type!(generator, dtype, T => if !offload::choose::<T>(generator, values, probabilities, output) {
        pointwise::choose::<T>(generator, values, probabilities, &Tiles::new(&[], output, output.order())?);
    });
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
    with_working_type!(generator, dtype, T => pointwise::apply_mask::<T>(mask, generator, &tiles));
    Ok(())
}

fn drawing_order(inputs: &[View], output: View) -> Order {
    if inputs.iter().all(|input| output.is_dense_like(input)) { output.order() } else { Order::RowMajor }
}

/// A type that draws are computed in.
trait Working: Element + Float {
    const IS_HALF: bool = size_of::<Self>() == 2;

    /// nd4j-native cuts BFLOAT16 parameters short instead of rounding them.
    fn parameter(value: f64) -> Self {
        if Self::DTYPE == DType::BF16 {
            f32::from_bits((value as f32).to_bits() & !0xFFFF).convert()
        } else {
            value.convert()
        }
    }

    /// What nd4j-native takes for the least positive value.
    fn tiny() -> Self {
        if matches!(Self::DTYPE, DType::F16 | DType::F64) { Self::min_positive_value() } else { Self::zero() }
    }

    /// Arithmetic on halves does not vectorise, so it is compiled once.
    #[inline(always)]
    fn vectorised(kernel: impl FnOnce()) {
        if const { Self::IS_HALF } { kernel() } else { crate::simd::dispatch(kernel) }
    }

    /// Sets `units` to the values in [0, 1) from position `start`, which for Philox is a multiple of 4. Only
    /// nd4j-native's halves can round to 1.
    fn fill_units(generator: Generator, start: usize, units: &mut [Self]) {
        Self::vectorised(
            #[inline(always)]
            || compute_units(generator, start, units),
        );
    }
}

impl<T: Element + Float> Working for T {}

/// Takes the state by value. A loop that reads it through a closure's reference vectorises at half the width.
#[inline(always)]
fn compute_units<T: Element>(generator: Generator, start: usize, units: &mut [T]) {
    if !generator.is_philox() {
        for (i, unit) in units.iter_mut().enumerate() {
            *unit = generator.unit((start as u32).wrapping_add(i as u32)).convert();
        }
    } else if T::DTYPE == DType::F64 {
        fill_blocks(
            start,
            units,
            #[inline(always)]
            |index| generator.doubles(index),
        );
    } else {
        fill_blocks(
            start,
            units,
            #[inline(always)]
            |index| generator.floats(index),
        );
    }
}

#[inline(always)]
fn fill_blocks<T: Element, U: Element, const N: usize>(start: usize, units: &mut [T], block: impl Fn(u64) -> [U; N]) {
    let first = (start / N) as u64;
    let (whole, rest) = units.as_chunks_mut::<N>();
    for (i, chunk) in whole.iter_mut().enumerate() {
        let values = block(first + i as u64);
        for lane in 0..N {
            chunk[lane] = values[lane].convert();
        }
    }
    if !rest.is_empty() {
        rest.iter_mut().zip(block(first + whole.len() as u64)).for_each(|(unit, value)| *unit = value.convert());
    }
}
