//! Random arrays, with the numbers that nd4j-native draws from the same state.
//!
//! Element i depends only on the generator's state and on i, which counts in memory order if the output and any inputs
//! are dense alike, and else in row-major order. Every step is rounded to the output's type, left to right.

use std::ops::Range;

use nd4rs_core::{DType, Element, Generator, Order, Result, Tensor, View, bf16, f16};
use num_traits::Float;

use crate::copy::{copy, duplicate};
use crate::{parallel, simd};

/// The work of one draw, in streamed elements.
const WORK: usize = 16;

/// The least value that a Gaussian draw takes the logarithm of.
const LOG_FLOOR: f64 = 1e-5;

#[derive(Clone, Copy, Debug)]
pub enum Distribution {
    Uniform {
        from: f64,
        to: f64,
    },
    Bernoulli {
        probability: f64,
    },
    Gaussian {
        mean: f64,
        deviation: f64,
    },
    LogNormal {
        mean: f64,
        deviation: f64,
    },
    /// Within two deviations of the mean.
    TruncatedNormal {
        mean: f64,
        deviation: f64,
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
}

impl Distribution {
    pub fn needs_input(self) -> bool {
        matches!(self, Self::Dropout { .. } | Self::InvertedDropout { .. })
    }
}

/// Fills `output`. `input`, where the distribution has one, has the same shape and may coincide with it.
pub fn draw(distribution: Distribution, generator: Generator, input: Option<View>, output: View) -> Result<()> {
    let is_dense_alike = output.is_dense_like(&input.unwrap_or(output));
    let order = if is_dense_alike { output.order() } else { Order::RowMajor };
    let scratch = match input {
        _ if is_dense_alike => None,
        Some(input) => Some(duplicate(input, output.dtype(), order)?),
        None => Some(Tensor::new(output.dtype(), output.shape(), order)?),
    };
    let values = scratch.as_ref().map_or(output, Tensor::view);
    if let Some(input) = input.filter(|_| is_dense_alike) {
        copy(input, output);
    }
    match output.dtype() {
        DType::F16 => draw_all::<f16>(distribution, generator, values),
        DType::BF16 => draw_all::<bf16>(distribution, generator, values),
        DType::F32 => draw_all::<f32>(distribution, generator, values),
        _ => draw_all::<f64>(distribution, generator, values),
    }
    copy(values, output);
    Ok(())
}

/// `values` is dense, and holds the input if there is one.
fn draw_all<T: Element + Float>(distribution: Distribution, generator: Generator, values: View) {
    let draws = Draws { generator, len: values.len() };
    parallel::for_each_range(values.len(), WORK * values.len(), &|range| {
        // SAFETY: the view is dense, and tasks have different ranges of it.
        let part = unsafe { std::slice::from_raw_parts_mut(values.typed::<T>().add(range.start), range.len()) };
        draws.fill(distribution, range, part);
    });
}

struct Draws {
    generator: Generator,
    len: usize,
}

impl Draws {
    #[inline(always)]
    fn unit<T: Element>(&self, i: usize) -> T {
        self.generator.unit(i as u32).convert()
    }

    #[inline(always)]
    fn uniform<T: Element + Float>(&self, i: usize, from: T, to: T) -> T {
        from + self.unit::<T>(i) * (to - from)
    }

    /// Box and Muller's method: the first half of the array takes the cosines, and the second half the sines.
    fn gaussian<T: Element + Float>(&self, i: usize, mean: T, deviation: T) -> T {
        let half = self.len.div_ceil(2);
        let (pair, wave): (usize, fn(T) -> T) = if i < half { (i, T::cos) } else { (i - half, T::sin) };
        self.box_muller(pair, wave, LOG_FLOOR.convert()) * deviation + mean
    }

    fn box_muller<T: Element + Float>(&self, pair: usize, wave: fn(T) -> T, floor: T) -> T {
        let radius = ((-2.0).convert::<T>() * self.uniform(pair, floor, T::one()).ln()).sqrt();
        let turn = self.uniform(pair + self.len.div_ceil(2), floor, T::one());
        radius * wave(std::f64::consts::TAU.convert::<T>() * turn)
    }

    fn truncated<T: Element + Float>(&self, i: usize, mean: T, deviation: T) -> T {
        let reach = deviation.abs() + deviation.abs();
        let is_inside = |value: &T| !(*value > mean + reach || *value < mean - reach);
        let second_try = || self.box_muller(i, T::cos, (LOG_FLOOR as f32).convert()) * deviation + mean;
        // The last resort is the mean, nudged as nd4j-native nudges it.
        let nudge = if matches!(T::DTYPE, DType::F16 | DType::F64) { T::min_positive_value() } else { T::zero() };
        Some(self.gaussian(i, mean, deviation))
            .filter(is_inside)
            .or_else(|| Some(second_try()).filter(is_inside))
            .unwrap_or(mean + nudge)
    }

    fn fill<T: Element + Float>(&self, distribution: Distribution, range: Range<usize>, values: &mut [T]) {
        let of = |parameter: f64| -> T {
            // nd4j-native cuts BFLOAT16 parameters short instead of rounding them.
            if T::DTYPE == DType::BF16 {
                f32::from_bits((parameter as f32).to_bits() & !0xFFFF).convert()
            } else {
                parameter.convert()
            }
        };
        let start = range.start;
        match distribution {
            Distribution::Uniform { from, to } => {
                let (from, to) = (of(from), of(to));
                set_each(start, values, |i, _| self.uniform(i, from, to));
            }
            Distribution::Bernoulli { probability } => {
                let probability = of(probability);
                set_each(start, values, |i, _| if self.unit::<T>(i) <= probability { T::one() } else { T::zero() });
            }
            Distribution::Dropout { keep } | Distribution::InvertedDropout { keep } => {
                let keep = of(keep);
                let divisor = if matches!(distribution, Distribution::Dropout { .. }) { T::one() } else { keep };
                set_each(start, values, |i, x| if self.unit::<T>(i) < keep { x / divisor } else { T::zero() });
            }
            Distribution::Gaussian { mean, deviation } => {
                set_each(start, values, |i, _| self.gaussian(i, of(mean), of(deviation)));
            }
            Distribution::LogNormal { mean, deviation } => {
                set_each(start, values, |i, _| self.gaussian(i, of(mean), of(deviation)).exp());
            }
            Distribution::TruncatedNormal { mean, deviation } => {
                set_each(start, values, |i, _| self.truncated(i, of(mean), of(deviation)));
            }
            Distribution::Linspace { from, to, step: 0.0 } => set_each(start, values, |i, _| {
                let share = (i as u64).convert::<T>() / ((self.len - 1).max(1) as u64).convert();
                of(from) * (T::one() - share) + share * of(to)
            }),
            Distribution::Linspace { from, step, .. } => {
                set_each(start, values, |i, _| of(from) + (i as u64).convert::<T>() * of(step));
            }
        }
    }
}

/// Replaces each value by a function of it and of its number, counted from `start`.
#[inline(always)]
fn set_each<T: Copy>(start: usize, values: &mut [T], value: impl Fn(usize, T) -> T) {
    simd::dispatch(
        #[inline(always)]
        || {
            for (i, target) in values.iter_mut().enumerate() {
                *target = value(start + i, *target);
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use nd4rs_core::Layout;

    use super::*;

    const SEED_42: Generator = Generator { root: 42, node: 0xFFFF_FFFF_DEAD_BEC5 };

    fn drawn<const N: usize>(distribution: Distribution) -> [f32; N] {
        let (mut values, layout) = ([1.0; N], Layout::dense(&[N], Order::RowMajor).unwrap());
        let view = View::of_slice(&mut values, &layout);
        draw(distribution, SEED_42, Some(view), view).unwrap();
        values
    }

    #[test]
    fn seed_42_gives_nd4j_natives_numbers() {
        assert_eq!(
            drawn(Distribution::Uniform { from: 0.0, to: 1.0 }),
            [0.19913864, 0.3783244, 0.93401515, 0.14693034]
        );
        assert_eq!(drawn(Distribution::Gaussian { mean: 0.0, deviation: 1.0 }), [1.6443068, 0.84107053, -0.7236594]);
        assert_eq!(drawn(Distribution::InvertedDropout { keep: 0.5 }), [2.0, 2.0, 0.0, 2.0, 0.0, 0.0, 0.0, 0.0]);
    }
}
