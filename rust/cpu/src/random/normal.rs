//! Box and Muller's method. The first half of an array takes the cosines, and the second half the sines.

use std::f64::consts::TAU;

use nd4rs_core::{Element, Generator};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::elementary::{ln, sin_cos};
use super::pointwise::update;
use super::sampled::Stream;
use super::tiles::Tiles;
use super::{NormalKind, Working};

/// The work of one draw, in streamed elements.
const WORK: usize = 8;

/// The least value that nd4j-native takes the logarithm of.
const LOG_FLOOR: f64 = 1e-5;

/// A standard draw below this size is inside the truncation, however its last bits fall.
const SAFELY_INSIDE: f64 = 1.99;

pub fn fill<T: Working>(kind: NormalKind, mean: f64, deviation: f64, generator: Generator, tiles: &Tiles) {
    let (mean, deviation) = (T::parameter(mean), T::parameter(deviation));
    let draws = Draws { generator, half: tiles.output().len().div_ceil(2), mean, deviation };
    let pairs = |start, cosines: &mut [T], sines: &mut [T]| {
        if generator.is_philox() {
            return philox_pairs(generator, start, cosines, sines);
        }
        T::fill_units(generator, start, cosines);
        T::fill_units(generator, start + draws.half, sines);
        // An exponential would magnify a difference from nd4j-native in the last place.
        if T::IS_HALF || kind == NormalKind::Log {
            for (first, second) in cosines.iter_mut().zip(sines) {
                (*second, *first) = box_muller(*first, *second, LOG_FLOOR.convert(), T::ln, T::sin_cos);
            }
        } else {
            nd4j_pairs(cosines, sines);
        }
    };
    tiles.fill_in_pairs(WORK, &pairs, &|start, values, [means, _]| {
        if kind == NormalKind::Truncated {
            draws.truncate(start, values);
        } else {
            update(values, [], move |standard, []| standard * deviation + mean);
        }
        if !means.is_empty() {
            update(values, [means], |value, [mean]| value + mean);
        }
        if kind == NormalKind::Log {
            values.iter_mut().for_each(|value| *value = value.exp());
        }
    });
}

/// nd4j-native's sine and cosine draws from two unit values.
#[inline(always)]
fn box_muller<T: Working>(first: T, second: T, floor: T, ln: impl Fn(T) -> T, sin_cos: impl Fn(T) -> (T, T)) -> (T, T) {
    let span = T::one() - floor;
    let radius = ((-2.0).convert::<T>() * ln(floor + first * span)).sqrt();
    let (sine, cosine) = sin_cos(TAU.convert::<T>() * (floor + second * span));
    (radius * sine, radius * cosine)
}

/// Turns unit values into standard draws.
fn nd4j_pairs<T: Working>(cosines: &mut [T], sines: &mut [T]) {
    T::vectorised(
        #[inline(always)]
        || {
            for (first, second) in cosines.iter_mut().zip(sines) {
                (*second, *first) = box_muller(
                    *first,
                    *second,
                    LOG_FLOOR.convert(),
                    #[inline(always)]
                    |x: T| ln::<T>(x.convert()).convert(),
                    #[inline(always)]
                    |angle: T| {
                        let (sine, cosine) = sin_cos::<T>(angle.convert());
                        (sine.convert(), cosine.convert())
                    },
                );
            }
        },
    );
}

/// A pair takes 53 bits for its radius in any type, and so reaches 8.57 deviations.
fn philox_pairs<T: Working>(generator: Generator, start: usize, cosines: &mut [T], sines: &mut [T]) {
    let mut units = [0.0; 2 * super::tiles::RUN];
    f64::fill_units(generator, 2 * start, &mut units[..2 * cosines.len()]);
    T::vectorised(
        #[inline(always)]
        || {
            for ((first, second), [reach, turn]) in cosines.iter_mut().zip(sines).zip(units.as_chunks().0) {
                let radius = (-2.0 * ln::<T>(1.0 - reach)).sqrt();
                let (sine, cosine) = sin_cos::<T>(TAU * turn);
                (*first, *second) = ((radius * cosine).convert(), (radius * sine).convert());
            }
        },
    );
}

struct Draws<T> {
    generator: Generator,
    half: usize,
    mean: T,
    deviation: T,
}

impl<T: Working> Draws<T> {
    /// Turns standard draws into truncated ones.
    fn truncate(&self, start: usize, values: &mut [T]) {
        let (mut stream, safely_inside) = (Stream::new(self.generator, start), SAFELY_INSIDE.convert());
        for (i, value) in values.iter_mut().enumerate() {
            *value = if value.abs() < safely_inside {
                *value * self.deviation + self.mean
            } else if self.generator.is_philox() {
                let mut standard: f64 = value.convert();
                while standard.abs() > 2.0 {
                    standard = stream.sample(StandardNormal);
                }
                standard.convert::<T>() * self.deviation + self.mean
            } else {
                self.truncated_as_nd4j(start + i)
            };
        }
    }

    /// Uses the C library's functions as nd4j-native does, because the last place decides whether a draw is kept.
    fn truncated_as_nd4j(&self, i: usize) -> T {
        let unit = |position: usize| self.generator.unit(position as u32).convert::<T>();
        let pair = |at: usize, floor: T| box_muller(unit(at), unit(at + self.half), floor, T::ln, T::sin_cos);
        let reach = self.deviation.abs() + self.deviation.abs();
        let if_inside = |standard: T| {
            Some(standard * self.deviation + self.mean)
                .filter(|value| !(*value > self.mean + reach || *value < self.mean - reach))
        };
        let floor = LOG_FLOOR.convert();
        if_inside(if i < self.half { pair(i, floor).1 } else { pair(i - self.half, floor).0 })
            .or_else(|| if_inside(pair(i, (LOG_FLOOR as f32).convert()).1))
            .unwrap_or(self.mean + T::tiny())
    }
}
