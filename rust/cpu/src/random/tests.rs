//! nd4j-native's numbers, and each generator against the true distributions. Scores are in standard
//! deviations.

use std::f64::consts::TAU;

use nd4rs_core::{Algorithm, Layout, bf16};
use nd4rs_spec::random::{NormalKind, Probabilities};

use super::Distribution::*;
use super::*;

const UNIT: Distribution = Uniform { from: 0.0, to: 1.0 };
const SIGNIFICANT: f64 = 4.5;

fn nd4j(seed: i64) -> Generator {
    Generator::default().seeded(seed)
}

fn philox(seed: i64) -> Generator {
    Generator { algorithm: Algorithm::Philox, ..Generator::default() }.seeded(seed)
}

/// An ordinary seed, one that is not, and Philox.
fn generators() -> [Generator; 3] {
    [nd4j(42), nd4j(-1), philox(1)]
}

/// An ordinary state whose multiplier has this many factors of 2, each of which weakens
/// nd4j-native's hash.
fn with_even_multiplier(twos: u32) -> Generator {
    nd4j(42).with_states(42, (0x9E37_79B9_u32 << twos).wrapping_sub(24_243_287).into())
}

fn units_at(generator: Generator, start: usize, len: usize) -> Vec<f64> {
    let mut values = vec![0.0; len];
    units::fill(generator, start, &mut values);
    values
}

fn standard(kind: NormalKind) -> Distribution {
    Normal { kind, mean: 0.0, deviation: 1.0 }
}

/// The array starts as ones.
fn filled<T: Element>(len: usize, fill: impl FnOnce(&Host, Output) -> Result<()>) -> Vec<T> {
    let mut values = vec![1.convert(); len];
    let layout = Layout::dense(&[len], Order::RowMajor).unwrap();
    fill(&Host::default(), Output::of_slice(&mut values, &layout)).unwrap();
    values
}

fn drawn<T: Element>(distribution: Distribution, generator: Generator, len: usize) -> Vec<T> {
    filled(len, |host, output| draw(host, distribution, generator, &[], output))
}

/// Pearson's test of cell numbers against the cells' probabilities.
fn misfit(cells: impl Iterator<Item = usize>, probabilities: &[f64]) -> f64 {
    let mut counts = vec![0.0; probabilities.len()];
    cells.for_each(|cell| counts[cell] += 1.0);
    let (total, freedom) = (counts.iter().sum::<f64>(), (counts.len() - 1) as f64);
    let squares: f64 = counts
        .iter()
        .zip(probabilities)
        .map(|(seen, p)| (seen - total * p).powi(2) / (total * p))
        .sum();
    // Wilson and Hilferty's cube root makes it normal.
    ((squares / freedom).cbrt() - 1.0 + 2.0 / (9.0 * freedom)) / (2.0 / (9.0 * freedom)).sqrt()
}

fn moments(values: &[f64]) -> (f64, f64) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (mean, values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64)
}

fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let ((a_mean, a_variance), (b_mean, b_variance)) = (moments(a), moments(b));
    let sum: f64 = a.iter().zip(b).map(|(a, b)| (a - a_mean) * (b - b_mean)).sum();
    (sum / (a_variance * b_variance * a.len() as f64).sqrt()).abs()
}

#[track_caller]
fn assert_moments(values: &[f64], mean: f64, variance: f64) {
    let seen = moments(values);
    assert!(
        (seen.0 - mean).abs() < SIGNIFICANT * (variance / values.len() as f64).sqrt(),
        "{seen:?}"
    );
    assert!((seen.1 / variance - 1.0).abs() < 0.04, "{seen:?}");
}

#[test]
fn seed_42_gives_nd4j_natives_numbers() {
    assert_eq!(drawn::<f32>(UNIT, nd4j(42), 4), [0.19913864, 0.3783244, 0.93401515, 0.14693034]);
    assert_eq!(
        drawn::<f32>(standard(NormalKind::Plain), nd4j(42), 3),
        [1.6443068, 0.84107053, -0.7236594]
    );
    let dropped = filled::<f32>(8, |host, ones| {
        draw(host, InvertedDropout { keep: 0.5 }, nd4j(42), &[ones.view()], ones)
    });
    assert_eq!(dropped, [2.0, 2.0, 0.0, 2.0, 0.0, 0.0, 0.0, 0.0]);
}

/// Tests two runs of unit values for independence, on a grid of 16 by 16.
fn dependence(a: &[f64], b: &[f64]) -> f64 {
    misfit(
        a.iter().zip(b).map(|(a, b)| (a * 16.0) as usize * 16 + (b * 16.0) as usize),
        &[1.0 / 256.0; 256],
    )
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn seeds_that_people_choose_are_ordinary() {
    let chosen = [
        12_345,
        123_456,
        1_234_567,
        12_345_678,
        20_240_101,
        123_456_789,
        987_654_321,
        1_234_567_890,
    ];
    assert!((1..1 << 20).chain(chosen).all(|seed| nd4j(seed).is_ordinary()));
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn no_seed_is_poor() {
    let masks = (8..64).step_by(4).map(|ones| (1 << ones) - 1);
    for seed in
        [0, 42, -1, -7, -42, -12_345, i32::MAX.into(), i64::MAX, i64::MIN].into_iter().chain(masks)
    {
        for generator in [nd4j(seed), philox(seed)] {
            let first = units_at(generator, 0, 1 << 13);
            for lag in [1 << 13, 1 << 18] {
                assert!(
                    dependence(&first, &units_at(generator, lag, 1 << 13)) < SIGNIFICANT,
                    "{generator:?} {lag}"
                );
            }
            let (even, odd): (Vec<_>, Vec<_>) =
                first.chunks(2).map(|pair| (pair[0], pair[1])).unzip();
            assert!(dependence(&even, &odd) < SIGNIFICANT, "{generator:?}");
        }
    }
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn every_bit_of_a_seed_counts() {
    for algorithm in [nd4j, philox] {
        let draws = |seed| units_at(algorithm(seed), 0, 4096);
        for seed in [0, 5, 12_345, -3] {
            let first = draws(seed);
            for bit in 0..64 {
                assert!(
                    correlation(&first, &draws(seed ^ (1 << bit))) < SIGNIFICANT,
                    "{seed}, bit {bit}"
                );
            }
        }
    }
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn a_long_draw_does_not_echo_its_start() {
    for generator in generators().into_iter().chain([8, 16, 24].map(with_even_multiplier)) {
        let first = units_at(generator, 0, 1 << 13);
        for start in
            (24..40).map(|power| 1 << power).chain([generator.nd4j_length().max(1 << 13) as usize])
        {
            assert!(
                dependence(&first, &units_at(generator, start, 1 << 13)) < SIGNIFICANT,
                "{generator:?} {start}"
            );
        }
    }
}

#[test]
fn a_unit_value_depends_on_its_position_and_not_on_its_run() {
    for generator in [with_even_multiplier(16), nd4j(-1)] {
        for start in [1000, (1 << 16) - 30] {
            let alone: Vec<_> =
                (start..start + 60).map(|position| units_at(generator, position, 1)[0]).collect();
            assert_eq!(units_at(generator, start, 60), alone);
        }
    }
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn doubles_have_53_random_bits() {
    for generator in generators() {
        let values = drawn::<f64>(UNIT, generator, 1 << 14);
        for bit in 0..53 {
            let bits =
                values.iter().map(|value| ((value * (1_u64 << 53) as f64) as usize >> bit) & 1);
            assert!(misfit(bits, &[0.5; 2]) < SIGNIFICANT, "{generator:?}, bit {bit}");
        }
    }
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn draws_stay_within_their_bounds_in_every_type() {
    fn check<T: Element>(generator: Generator) {
        for (from, to) in
            [(0.0, 1.0), (-1.0, 0.0), (-130.0, -128.0), (128.0, 130.0), (0.7, 0.9), (-0.1, 0.1)]
        {
            let values = drawn::<T>(Uniform { from, to }, generator, 1 << 14);
            assert!(
                values.iter().all(|value| (from..to).contains(&value.convert())),
                "{from} {to} {generator:?}"
            );
        }
        let values = drawn::<T>(
            Normal { kind: NormalKind::Truncated, mean: 0.7, deviation: 0.1 },
            generator,
            1 << 14,
        );
        assert!(values.iter().all(|value| (0.7 - 0.2..=0.7 + 0.2).contains(&value.convert())));
        assert_eq!(
            drawn::<T>(Uniform { from: 3.0, to: 3.0 }, generator, 1)[0].convert::<f64>(),
            3.0
        );
    }
    for generator in generators() {
        [check::<f16>, check::<bf16>, check::<f32>, check::<f64>]
            .iter()
            .for_each(|check| check(generator));
        assert!(
            drawn::<f32>(Uniform { from: 1e7, to: 1e7 + 2.0 }, generator, 1000)
                .iter()
                .all(|&x| x < 1e7 + 2.0)
        );
    }
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn gaussians_have_their_tails() {
    // The probabilities of whole numbers of deviations, with 4 standing for all beyond.
    const SIZES: [f64; 5] =
        [0.682_689_492, 0.271_810_244, 0.042_800_468, 0.002_636_454, 0.000_063_342];
    for generator in generators() {
        let values = drawn::<f32>(standard(NormalKind::Plain), generator, 1 << 23);
        assert!(
            misfit(values.iter().map(|value| (value.abs() as usize).min(4)), &SIZES) < SIGNIFICANT
        );
        // Of 2²³ values, 13.3 are expected there.
        let beyond = values.iter().filter(|value| value.abs() > 4.8).count();
        assert!((3..30).contains(&beyond), "{beyond} with {generator:?}");
        let values = drawn::<f64>(
            Normal { kind: NormalKind::Plain, mean: 3.0, deviation: 2.0 },
            generator,
            1 << 16,
        );
        assert_moments(&values, 3.0, 4.0);
        assert!(correlation(&values[..1 << 15], &values[1 << 15..]) < SIGNIFICANT);
    }
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn a_gaussians_angle_is_independent_of_its_radius_at_any_length() {
    for twos in [8, 9, 10, 16] {
        let values = drawn::<f64>(standard(NormalKind::Plain), with_even_multiplier(twos), 1 << 17);
        let (cosines, sines) = values.split_at(1 << 16);
        let to_units = |(x, y): (&f64, &f64)| {
            (-(-0.5 * (x * x + y * y)).exp_m1(), (y.atan2(*x) / TAU).rem_euclid(1.0))
        };
        let (reaches, turns): (Vec<_>, Vec<_>) = cosines.iter().zip(sines).map(to_units).unzip();
        assert!(dependence(&reaches, &turns) < SIGNIFICANT, "{twos}");
    }
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn gaussian_halves_do_not_pile_up_at_the_mean() {
    fn zeros<T: Element>(generator: Generator) -> usize {
        let values = drawn::<T>(standard(NormalKind::Plain), generator, 1 << 16);
        values.iter().filter(|value| value.convert::<f64>() == 0.0).count()
    }
    assert!(
        generators()
            .into_iter()
            .all(|generator| zeros::<f16>(generator) + zeros::<bf16>(generator) == 0)
    );
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn truncation_has_no_bias_and_keeps_the_draws_inside() {
    let halves_of_deviations =
        [0.382_924_923, 0.299_764_570, 0.183_696_105, 0.088_114_139].map(|p| p / 0.954_499_736);
    for generator in generators() {
        let [plain, values] = [NormalKind::Plain, NormalKind::Truncated]
            .map(|kind| drawn::<f64>(standard(kind), generator, 1 << 18));
        let (kept, redrawn): (Vec<_>, Vec<_>) =
            plain.iter().zip(&values).partition(|(plain, _)| plain.abs() <= 2.0);
        assert!(kept.iter().all(|(plain, value)| plain == value));
        let size = |value: &f64| (2.0 * value.abs()) as usize;
        assert!(misfit(values.iter().map(size), &halves_of_deviations) < SIGNIFICANT);
        assert!(
            misfit(redrawn.iter().map(|(_, value)| size(value)), &halves_of_deviations)
                < SIGNIFICANT
        );
    }
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn binomials_share_no_draws() {
    for generator in generators() {
        let counts = filled::<f64>(1 << 15, |host, output| {
            binomial(host, generator, 2, Probabilities::Same(0.5), output)
        });
        assert!(
            misfit(counts.iter().map(|&count| count as usize), &[0.25, 0.5, 0.25]) < SIGNIFICANT
        );
        // In nd4j-native, the second trial of element i is the first of element 2i + 1.
        let sharers: Vec<_> = counts.iter().copied().skip(1).step_by(2).collect();
        assert!(correlation(&counts[..1 << 14], &sharers) < SIGNIFICANT);
    }
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn nothing_of_probability_0_happens_even_at_the_extreme_unit_values() {
    fn check<T: Element + PartialEq + std::fmt::Debug>(generator: Generator) {
        let [zero, one] = [0, 1].map(|value| vec![value.convert::<T>(); 2]);
        assert_eq!(drawn::<T>(Bernoulli { probability: 0.0 }, generator, 2), zero);
        assert_eq!(drawn::<T>(Bernoulli { probability: 1.0 }, generator, 2), one);
        assert_eq!(
            filled::<T>(2, |host, ones| draw(
                host,
                Dropout { keep: 0.0 },
                generator,
                &[ones.view()],
                ones
            )),
            zero
        );
        assert_eq!(
            filled::<T>(2, |host, ones| draw(
                host,
                InvertedDropout { keep: 1.0 },
                generator,
                &[ones.view()],
                ones
            )),
            one
        );
        assert_eq!(
            filled::<T>(2, |host, output| choose(
                host,
                generator,
                &[5.0, 1.0, 7.0],
                &[0.0, 0.99, 0.0],
                output
            )),
            one
        );
        assert_eq!(
            filled::<T>(2, |host, output| binomial(
                host,
                generator,
                1,
                Probabilities::Same(1.0),
                output
            )),
            one
        );
        assert_eq!(
            filled::<T>(2, |host, output| binomial(
                host,
                generator,
                1,
                Probabilities::Same(0.0),
                output
            )),
            zero
        );
    }
    for (position, unit) in [(0, 0.0), (1, 0.0), (0, 1.0 - f32::EPSILON), (1, 1.0 - f32::EPSILON)] {
        let generator = state_with(position, unit);
        [check::<f16>, check::<bf16>, check::<f32>, check::<f64>]
            .iter()
            .for_each(|check| check(generator));
        let whole = filled::<i32>(2, |host, output| {
            sampled::uniform_integers(host, generator, 1 << 24, 3, output)
        });
        assert!(whole.iter().all(|value| (1 << 24..(1 << 24) + 3).contains(value)));
    }
}

/// Finds a state that has this unit value at this position.
fn state_with(position: u64, unit: f32) -> Generator {
    let mut states = (1..u64::MAX).map(|node| nd4j(1).with_states(1 + node % 61, node));
    states.find(|generator| generator.unit(position) == unit).unwrap()
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn negative_integers_are_as_likely_as_the_others() {
    let values = filled::<i32>(1 << 14, |host, output| {
        sampled::uniform_integers(host, nd4j(42), -3, 6, output)
    });
    assert!(misfit(values.iter().map(|value| (value + 3) as usize), &[1.0 / 6.0; 6]) < SIGNIFICANT);
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn every_law_has_its_mean_and_variance() {
    const LEN: usize = 200_000;
    for generator in generators() {
        let counts = |trials, probabilities| {
            filled::<f64>(LEN, |host, output| {
                binomial(host, generator, trials, probabilities, output)
            })
        };
        assert_moments(
            &counts(1 << 40, Probabilities::Same(0.25)),
            (1_u64 << 38) as f64,
            (3_u64 << 36) as f64,
        );
        assert_moments(&counts(3, Probabilities::ByTrial(&[0.0, 0.5, 1.0])), 1.5, 0.25);
        for is_mirrored in [false, true] {
            assert_moments(
                &drawn(Exponential { rate: 4.0, is_mirrored }, generator, LEN),
                0.25,
                0.0625,
            );
        }
        assert_moments(&drawn(Bernoulli { probability: 0.2 }, generator, LEN), 0.2, 0.16);
        assert_moments(
            &filled(LEN, |host, output| {
                choose(host, generator, &[1.0, 5.0, 9.0], &[0.75, 0.25, 0.0], output)
            }),
            2.0,
            3.0,
        );
        assert_moments(
            &filled(LEN, |host, output| sampled::integers(host, generator, -3, 9, output)),
            1.5,
            8.25,
        );
        let every_third = |values: &[f64], first| {
            values.iter().copied().skip(first).step_by(3).collect::<Vec<_>>()
        };
        let (parameters, rates) = ([0.7, 20.0, 1e9], [1.0, 4.0, 0.5]);
        let gammas = filled(LEN, |host, output| {
            sampled::gamma(host, generator, &parameters, &rates, output)
        });
        let poissons =
            filled(LEN, |host, output| sampled::poisson(host, generator, &parameters, output));
        for (i, (parameter, rate)) in parameters.into_iter().zip(rates).enumerate() {
            assert_moments(&every_third(&gammas, i), parameter / rate, parameter / rate / rate);
            assert_moments(&every_third(&poissons, i), parameter, parameter);
        }
    }
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn a_shuffle_reaches_every_order_equally() {
    let layout = Layout::dense(&[4], Order::RowMajor).unwrap();
    let order_number = |generator| {
        let mut values = [0, 1, 2, 3];
        let output = Output::of_slice(&mut values, &layout);
        rearranged::shuffle(&Host::default(), generator, output.view(), output).unwrap();
        (0..4).fold(0, |number, i| {
            number * (4 - i) + values[i..].iter().filter(|&&later| later < values[i]).count()
        })
    };
    for first in [nd4j(1), philox(1)] {
        let states = std::iter::successors(Some(first), |generator| Some(generator.advanced(4)));
        assert!(misfit(states.take(20_000).map(order_number), &[1.0 / 24.0; 24]) < SIGNIFICANT);
    }
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn an_exponential_draw_is_finite_even_from_a_unit_value_of_zero() {
    let generator = state_with(0, 0.0);
    let value = drawn::<f32>(Exponential { rate: 1.0, is_mirrored: false }, generator, 1)[0];
    assert_eq!(value, 24.0 * std::f32::consts::LN_2);
}
