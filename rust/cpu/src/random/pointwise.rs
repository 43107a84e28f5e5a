//! Draws that take one unit value for each element.

use nd4rs_core::{DType, Element, Generator, bf16, f16};

use super::elementary::ln;
use super::tiles::Tiles;
use super::{Distribution, Mask, Working, normal};

/// The work of one draw, in streamed elements.
const WORK: usize = 4;

/// Stands in for a unit value of 0, whose logarithm is infinite.
const HALF_A_STEP: f64 = 1.0 / (1 << 24) as f64;

/// Replaces each value by a function of it and of the inputs at its place.
#[inline(always)]
pub fn update<T: Working, const N: usize>(values: &mut [T], inputs: [&[T]; N], formula: impl Fn(T, [T; N]) -> T) {
    T::vectorised(
        #[inline(always)]
        move || {
            let inputs = inputs.map(|input| &input[..values.len()]);
            for (i, value) in values.iter_mut().enumerate() {
                *value = formula(*value, std::array::from_fn(|input| inputs[input][i]));
            }
        },
    );
}

/// Sets each element to a function of its unit value and of the first `N` inputs.
fn map_units<T: Working, const N: usize>(
    generator: Generator,
    tiles: &Tiles,
    formula: impl Fn(T, [T; N]) -> T + Sync + Copy,
) {
    tiles.fill(WORK, &|start, values, inputs| {
        T::fill_units(generator, start, values);
        update(values, std::array::from_fn(|input| inputs[input]), formula);
    });
}

/// nd4j-native lets a unit value of 0 succeed even with probability 0.
#[inline(always)]
fn succeeds<T: Working>(generator: Generator, unit: T, probability: T) -> bool {
    (unit < probability) | (!generator.is_philox() & (unit == probability))
}

pub fn fill<T: Working>(distribution: Distribution, generator: Generator, tiles: &Tiles) {
    let (of, zero, one) = (T::parameter, T::zero(), T::one());
    match distribution {
        Distribution::Uniform { from, to } => {
            let highest = uniform_ceiling(generator, from, to, tiles.output().dtype());
            let (from, span, highest) = (of(from), of(to) - of(from), of(highest));
            map_units(generator, tiles, move |unit: T, []| {
                let value = from + unit * span;
                if value > highest { highest } else { value }
            });
        }
        Distribution::Bernoulli { probability } => {
            let trial = move |unit, probability| if succeeds(generator, unit, probability) { one } else { zero };
            let probability = of(probability);
            match tiles.input_count() {
                0 => map_units(generator, tiles, move |unit, []| trial(unit, probability)),
                _ => map_units(generator, tiles, move |unit, [probability]| trial(unit, probability)),
            }
        }
        Distribution::Dropout { keep } | Distribution::InvertedDropout { keep } => {
            let keep = of(keep);
            let divisor = if matches!(distribution, Distribution::Dropout { .. }) { one } else { keep };
            map_units(generator, tiles, move |unit: T, [x]| if unit < keep { x / divisor } else { zero });
        }
        Distribution::AlphaDropout { keep, scale, shift, dropped } => {
            let [keep, scale, shift, dropped] = [keep, scale, shift, dropped].map(of);
            map_units(generator, tiles, move |unit: T, [x]| scale * (if unit < keep { x } else { dropped }) + shift);
        }
        Distribution::Merge { probability } => {
            let probability = of(probability);
            map_units(generator, tiles, move |unit, [x, y]| if succeeds(generator, unit, probability) { y } else { x });
        }
        Distribution::Exponential { rate, is_mirrored } => {
            let (rate, tiny, least) = (of(rate), T::tiny(), HALF_A_STEP.convert::<T>());
            let is_mirrored = is_mirrored || generator.is_philox();
            map_units(
                generator,
                tiles,
                #[inline(always)]
                move |unit: T, []| {
                    let unit = if is_mirrored { one - unit } else { unit };
                    let unit = if unit > zero { unit + tiny } else { least };
                    (zero - ln::<T>(unit.convert()).convert()) / rate
                },
            );
        }
        Distribution::Normal { kind, mean, deviation } => normal::fill::<T>(kind, mean, deviation, generator, tiles),
        // HALF cannot count so far.
        Distribution::Linspace { from, to, step } if T::DTYPE == DType::F16 && tiles.output().len() > 65_504 => {
            linspace(from as f32, to as f32, step as f32, tiles);
        }
        Distribution::Linspace { from, to, step } => linspace(of(from), of(to), of(step), tiles),
    }
}

fn linspace<T: Working>(from: T, to: T, step: T, tiles: &Tiles) {
    let last: T = (tiles.output().len().saturating_sub(1).max(1) as i64).convert();
    tiles.fill(WORK, &|start, values: &mut [T], _| {
        for (i, value) in values.iter_mut().enumerate() {
            *value = (start as f64 + f64::from(i as i32)).convert();
        }
        if step == T::zero() {
            update(values, [], move |i, []| from * (T::one() - i / last) + i / last * to);
        } else {
            update(values, [], move |i, []| from + i * step);
        }
    });
}

/// The most that a uniform draw may be. Only Philox keeps rounding from reaching the upper bound.
pub fn uniform_ceiling(generator: Generator, from: f64, to: f64, dtype: DType) -> f64 {
    if generator.is_philox() { below(to, dtype).max(from) } else { f64::INFINITY }
}

/// The value of a floating-point type that comes before the one nearest to `bound`.
fn below(bound: f64, dtype: DType) -> f64 {
    let before = |bits: u16| match bits {
        0 => 0x8001,
        1..0x8000 => bits - 1,
        _ => bits + 1,
    };
    match dtype {
        DType::F16 => f16::from_bits(before(bound.convert::<f16>().to_bits())).convert(),
        DType::BF16 => bf16::from_bits(before(bound.convert::<bf16>().to_bits())).convert(),
        DType::F32 => (bound as f32).next_down().into(),
        _ => bound.next_down(),
    }
}

/// The sums of the first probabilities, up to that of the value which takes what is left.
pub fn running_sums<T: Working>(generator: Generator, probabilities: &[f64]) -> Vec<T> {
    let last_possible = probabilities.iter().rposition(|&probability| probability > 0.0);
    let last = last_possible.filter(|_| generator.is_philox()).unwrap_or(probabilities.len() - 1);
    let add = |sum: &mut T, probability: &f64| {
        *sum = *sum + probability.convert();
        Some(*sum)
    };
    probabilities[..last].iter().scan(T::zero(), add).collect()
}

pub fn choose<T: Working>(generator: Generator, values: &[f64], probabilities: &[f64], tiles: &Tiles) {
    let sums = running_sums::<T>(generator, probabilities);
    tiles.fill(8 * WORK, &|start, units: &mut [T], _| {
        T::fill_units(generator, start, units);
        for unit in units {
            *unit = values[sums.partition_point(|&sum| !succeeds(generator, *unit, sum))].convert();
        }
    });
}

/// A second input holds the unit values.
pub fn apply_mask<T: Working>(Mask { keep, factor, divisor }: Mask, generator: Generator, tiles: &Tiles) {
    tiles.fill(WORK, &|start, units: &mut [T], [values, shared]| {
        if shared.is_empty() {
            T::fill_units(generator, start, units);
        } else {
            units.copy_from_slice(shared);
        }
        update(units, [values], move |unit, [x]| {
            let is_kept = (unit.convert::<f64>() < keep) | (keep == 1.0);
            if is_kept { (x.convert::<f64>() * factor / divisor).convert() } else { T::zero() }
        });
    });
}
