//! Draws that take one unit value for each element.

use nd4rs_core::{Element, Generator, Result};
use nd4rs_spec::random::bounds::{self, clamped};
use nd4rs_spec::random::running_sums;

use super::elementary::ln;
use super::tiles::Tiles;
use super::{Distribution, Mask, Working, normal, units};

/// The work of one draw, in streamed elements.
const WORK: usize = 4;

/// Stands in for a unit value of 0, whose logarithm is infinite.
const HALF_A_STEP: f64 = 1.0 / (1 << 24) as f64;

/// Replaces each value by a function of it and of the inputs at its place.
#[inline(always)]
pub fn update<T: Working, const N: usize>(
    values: &mut [T],
    inputs: [&[T]; N],
    formula: impl Fn(T, [T; N]) -> T,
) {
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
        units::fill(generator, start, values);
        update(values, std::array::from_fn(|input| inputs[input]), formula);
    });
}

pub fn fill<T: Working>(distribution: Distribution, generator: Generator, tiles: &Tiles) {
    let (of, zero, one) = (Element::convert::<T>, T::zero(), T::one());
    match distribution {
        Distribution::Uniform { from, to } => {
            let limits = bounds::half_open(from, to, tiles.output().dtype()).map(of);
            let (from, span) = (of(from), of(to) - of(from));
            map_units(generator, tiles, move |unit: T, []| clamped(from + unit * span, limits));
        }
        Distribution::Bernoulli { probability } => {
            let trial = move |unit: T, probability: T| if unit < probability { one } else { zero };
            let probability = of(probability);
            match tiles.input_count() {
                0 => map_units(generator, tiles, move |unit, []| trial(unit, probability)),
                _ => {
                    map_units(generator, tiles, move |unit, [probability]| trial(unit, probability))
                }
            }
        }
        Distribution::Dropout { keep } | Distribution::InvertedDropout { keep } => {
            let keep = of(keep);
            let divisor =
                if matches!(distribution, Distribution::Dropout { .. }) { one } else { keep };
            map_units(
                generator,
                tiles,
                move |unit: T, [x]| if unit < keep { x / divisor } else { zero },
            );
        }
        Distribution::AlphaDropout { keep, scale, shift, dropped } => {
            let [keep, scale, shift, dropped] = [keep, scale, shift, dropped].map(of);
            map_units(generator, tiles, move |unit: T, [x]| {
                scale * (if unit < keep { x } else { dropped }) + shift
            });
        }
        Distribution::Merge { probability } => {
            let probability = of(probability);
            map_units(
                generator,
                tiles,
                move |unit: T, [x, y]| if unit < probability { y } else { x },
            );
        }
        Distribution::Exponential { rate, is_mirrored } => {
            let (rate, least) = (of(rate), of(HALF_A_STEP));
            let is_mirrored = is_mirrored || generator.is_philox();
            map_units(
                generator,
                tiles,
                #[inline(always)]
                move |unit: T, []| {
                    let unit = if is_mirrored { one - unit } else { unit };
                    let unit = if unit > zero { unit } else { least };
                    (zero - ln::<T>(unit.convert()).convert()) / rate
                },
            );
        }
        Distribution::Normal { kind, mean, deviation } => {
            normal::fill::<T>(kind, mean, deviation, generator, tiles)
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

/// Computes in DOUBLE for any output, since sums of many probabilities need its digits.
pub fn choose(
    generator: Generator,
    values: &[f64],
    probabilities: &[f64],
    tiles: &Tiles,
) -> Result<()> {
    let sums = running_sums(probabilities)?;
    tiles.fill(8 * WORK, &|start, units: &mut [f64], _| {
        units::fill(generator, start, units);
        for unit in units {
            *unit = values[sums.partition_point(|&sum| sum <= *unit)];
        }
    });
    Ok(())
}

/// A second input holds the unit values.
pub fn apply_mask<T: Working>(
    Mask { keep, factor, divisor }: Mask,
    generator: Generator,
    tiles: &Tiles,
) {
    tiles.fill(WORK, &|start, units: &mut [T], [values, shared]| {
        if shared.is_empty() {
            units::fill(generator, start, units);
        } else {
            units.copy_from_slice(shared);
        }
        update(units, [values], move |unit, [x]| {
            if unit.convert::<f64>() < keep {
                (x.convert::<f64>() * factor / divisor).convert()
            } else {
                T::zero()
            }
        });
    });
}
