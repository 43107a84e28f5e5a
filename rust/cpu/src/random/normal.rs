//! Box and Muller's method. The first half of an array takes the cosines, and the second half the
//! sines.

use std::f64::consts::TAU;
use std::ops::Range;

use nd4rs_core::{Element, Generator};
use nd4rs_spec::random::bounds::{self, clamped};
use nd4rs_spec::random::{NormalKind, Pairing, TRUNCATION};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::elementary::{ln, sin_cos};
use super::pointwise::update;
use super::sampled::Stream;
use super::tiles::{RUN, Tiles};
use super::{Working, units};

/// The work of one draw, in streamed elements.
const WORK: usize = 8;

/// The least value that nd4j-native takes the logarithm of, which cuts off the tail beyond 4.8
/// deviations.
const LOG_FLOOR: f64 = 1e-5;

/// Pairs whose first unit value is here are drawn from that tail instead, so it has its share and
/// all others stay.
const TO_THE_TAIL: Range<f32> = 0.5..0.5 + LOG_FLOOR as f32;

pub fn fill<T: Working>(
    kind: NormalKind,
    mean: f64,
    deviation: f64,
    generator: Generator,
    tiles: &Tiles,
) {
    let pairing = Pairs(Pairing::new(generator, tiles.output().len()));
    let pairs = |start, cosines: &mut [T], sines: &mut [T]| {
        if generator.is_philox() {
            philox_pairs(generator, start, cosines, sines);
        } else {
            pairing.fill(kind, start, cosines, sines);
        }
    };
    let limits = bounds::around(mean, TRUNCATION * deviation, tiles.output().dtype())
        .map(Element::convert::<T>);
    let (mean, deviation): (T, T) = (mean.convert(), deviation.convert());
    tiles.fill_in_pairs(WORK, &pairs, &|start, values, [means, _]| {
        if kind == NormalKind::Truncated {
            redraw_outliers(generator, start, values);
            update(values, [], move |standard, []| clamped(standard * deviation + mean, limits));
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

/// The default algorithm.
struct Pairs(Pairing);

impl Pairs {
    /// Makes the standard draws of the pairs from `start`.
    fn fill<T: Working>(&self, kind: NormalKind, start: usize, cosines: &mut [T], sines: &mut [T]) {
        units::fill_coarsely(self.0.generator, start, cosines);
        units::fill_coarsely(self.0.generator, start + self.0.lag, sines);
        let needs_mending = T::IS_HALF || (self.0.has_tail && any_to_the_tail(cosines));
        // An exponential would magnify a difference from nd4j-native in the last place.
        if T::IS_HALF || kind == NormalKind::Log {
            for (first, second) in cosines.iter_mut().zip(&mut *sines) {
                (*second, *first) = box_muller(*first, *second, T::ln, T::sin_cos);
            }
        } else {
            vectorised_box_muller(cosines, sines);
        }
        if needs_mending {
            self.mend(start, cosines, sines);
        }
    }

    /// Replaces the pairs that belong to the tail, and those whose radius HALF has rounded to 0.
    fn mend<T: Working>(&self, start: usize, cosines: &mut [T], sines: &mut [T]) {
        let mut reaches = [0.0_f32; RUN];
        units::fill(self.0.generator, start, &mut reaches[..cosines.len()]);
        for (pair, ((cosine, sine), reach)) in
            (start..).zip(cosines.iter_mut().zip(sines).zip(reaches))
        {
            if self.0.has_tail && TO_THE_TAIL.contains(&reach) {
                let [depth, turn] = self.0.generator.branch(pair as u64).doubles(0);
                let radius = (-2.0 * (LOG_FLOOR * (1.0 - depth)).ln()).sqrt();
                (*cosine, *sine) = (
                    (radius * (TAU * turn).cos()).convert(),
                    (radius * (TAU * turn).sin()).convert(),
                );
            } else if cosine.is_zero() && sine.is_zero() {
                let wide = box_muller(
                    reach,
                    self.0.generator.unit((pair + self.0.lag) as u64),
                    f32::ln,
                    f32::sin_cos,
                );
                (*sine, *cosine) = (wide.0.convert(), wide.1.convert());
            }
        }
    }
}

/// nd4j-native's sine and cosine draws from two unit values.
#[inline(always)]
fn box_muller<T: Working>(
    first: T,
    second: T,
    ln: impl Fn(T) -> T,
    sin_cos: impl Fn(T) -> (T, T),
) -> (T, T) {
    let floor: T = LOG_FLOOR.convert();
    let span = T::one() - floor;
    let radius = ((-2.0).convert::<T>() * ln(floor + first * span)).sqrt();
    let (sine, cosine) = sin_cos(TAU.convert::<T>() * (floor + second * span));
    (radius * sine, radius * cosine)
}

fn any_to_the_tail<T: Working>(units: &[T]) -> bool {
    let (low, high, mut found): (T, T, _) =
        (TO_THE_TAIL.start.convert(), TO_THE_TAIL.end.convert(), false);
    T::vectorised(
        #[inline(always)]
        || found = units.iter().fold(false, |found, &unit| found | ((low <= unit) & (unit < high))),
    );
    found
}

fn vectorised_box_muller<T: Working>(cosines: &mut [T], sines: &mut [T]) {
    T::vectorised(
        #[inline(always)]
        || {
            for (first, second) in cosines.iter_mut().zip(sines) {
                (*second, *first) = box_muller(
                    *first,
                    *second,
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
fn philox_pairs<T: Working>(
    generator: Generator,
    start: usize,
    cosines: &mut [T],
    sines: &mut [T],
) {
    let mut units = [0.0_f64; 2 * RUN];
    units::fill(generator, 2 * start, &mut units[..2 * cosines.len()]);
    T::vectorised(
        #[inline(always)]
        || {
            for ((first, second), [reach, turn]) in
                cosines.iter_mut().zip(sines).zip(units.as_chunks().0)
            {
                let radius = (-2.0 * ln::<T>(1.0 - reach)).sqrt();
                let (sine, cosine) = sin_cos::<T>(TAU * turn);
                (*first, *second) = ((radius * cosine).convert(), (radius * sine).convert());
            }
        },
    );
}

/// Turns standard draws into truncated ones.
fn redraw_outliers<T: Working>(generator: Generator, start: usize, values: &mut [T]) {
    let (mut stream, truncation) = (Stream::new(generator, start), TRUNCATION.convert());
    for (i, value) in values.iter_mut().enumerate().filter(|(_, value)| value.abs() > truncation) {
        let inside = if generator.is_philox() {
            (&mut stream)
                .sample_iter(StandardNormal)
                .find(|standard: &f64| standard.abs() <= TRUNCATION)
        } else {
            truncated_by_rejection(generator.branch((start + i) as u64))
        };
        *value = inside.expect("the attempts never end").convert();
    }
}

/// Von Neumann's method, which needs no stream and so suits a GPU. Block 0 of a position's branch
/// is the tail's.
fn truncated_by_rejection(branch: Generator) -> Option<f64> {
    (1..u64::MAX).map(|attempt| branch.doubles(attempt)).find_map(|[place, height]| {
        let candidate = TRUNCATION * (2.0 * place - 1.0);
        (height < (-0.5 * candidate * candidate).exp()).then_some(candidate)
    })
}
