//! nd4j-native's numbers, and the statistics that tell its generator from Philox. Scores are in standard deviations.

use nd4rs_core::{Algorithm, Layout, f16};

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

fn standard(kind: NormalKind) -> Distribution {
    Normal { kind, mean: 0.0, deviation: 1.0 }
}

/// The array starts as ones.
fn filled<T: Element>(len: usize, fill: impl FnOnce(View) -> Result<()>) -> Vec<T> {
    let (mut values, layout) = (vec![1.convert(); len], Layout::dense(&[len], Order::RowMajor).unwrap());
    fill(View::of_slice(&mut values, &layout)).unwrap();
    values
}

fn drawn<T: Element>(distribution: Distribution, generator: Generator, len: usize) -> Vec<T> {
    filled(len, |output| draw(distribution, generator, &[], output))
}

/// Pearson's test of cell numbers against the cells' probabilities.
fn misfit(cells: impl Iterator<Item = usize>, probabilities: &[f64]) -> f64 {
    let mut counts = vec![0.0; probabilities.len()];
    cells.for_each(|cell| counts[cell] += 1.0);
    let (total, freedom) = (counts.iter().sum::<f64>(), (counts.len() - 1) as f64);
    let squares: f64 = counts.iter().zip(probabilities).map(|(seen, p)| (seen - total * p).powi(2) / (total * p)).sum();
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
    assert!((seen.0 - mean).abs() < SIGNIFICANT * (variance / values.len() as f64).sqrt(), "{seen:?}");
    assert!((seen.1 / variance - 1.0).abs() < 0.04, "{seen:?}");
}

#[test]
fn seed_42_gives_nd4j_natives_numbers() {
    assert_eq!(drawn::<f32>(UNIT, nd4j(42), 4), [0.19913864, 0.3783244, 0.93401515, 0.14693034]);
    assert_eq!(drawn::<f32>(standard(NormalKind::Plain), nd4j(42), 3), [1.6443068, 0.84107053, -0.7236594]);
    let dropped = filled::<f32>(8, |ones| draw(InvertedDropout { keep: 0.5 }, nd4j(42), &[ones], ones));
    assert_eq!(dropped, [2.0, 2.0, 0.0, 2.0, 0.0, 0.0, 0.0, 0.0]);
}

#[test]
fn philox_has_no_poor_seeds() {
    let pair_misfit = |generator| {
        let values = drawn::<f32>(UNIT, generator, 1 << 20);
        let cell = |pair: &[f32]| (pair[0] * 64.0) as usize * 64 + (pair[1] * 64.0) as usize;
        misfit(values.chunks(2).map(cell), &[1.0 / 4096.0; 4096]).abs()
    };
    let far_correlation = |generator| {
        let values = drawn::<f64>(UNIT, generator, 1 << 20);
        correlation(&values[..3 << 18], &values[1 << 18..])
    };
    assert!(pair_misfit(nd4j(-1)) > 50.0 && far_correlation(nd4j(-7)) > 50.0);
    for seed in [-1, -7, 0, 42] {
        assert!(pair_misfit(philox(seed)) < SIGNIFICANT && far_correlation(philox(seed)) < SIGNIFICANT, "{seed}");
    }
}

#[test]
fn philox_uses_the_whole_seed_and_the_whole_position() {
    let units = |generator, start| {
        let mut units = vec![0.0; 4096];
        f64::fill_units(generator, start, &mut units);
        units
    };
    assert_eq!(units(nd4j(5), 0), units(nd4j(5 + (1 << 40)), 0));
    assert_eq!(units(nd4j(5), 0), units(nd4j(5), 1 << 32));
    let first = units(philox(5), 0);
    let neighbours = [(philox(5 + (1 << 40)), 0), (philox(6), 0), (philox(5).advanced(4096), 0)];
    for (generator, start) in neighbours.into_iter().chain([1 << 32, 1 << 33, 1 << 34].map(|far| (philox(5), far))) {
        assert!(correlation(&first, &units(generator, start)) < SIGNIFICANT);
    }
}

#[test]
fn philox_doubles_have_53_random_bits() {
    let values = drawn::<f64>(UNIT, philox(1), 1 << 14);
    for bit in 0..53 {
        let bits = values.iter().map(|value| ((value * (1_u64 << 53) as f64) as usize >> bit) & 1);
        assert!(misfit(bits, &[0.5; 2]) < SIGNIFICANT, "bit {bit}");
    }
}

#[test]
fn philox_uniforms_stay_below_their_bound() {
    assert!(drawn::<f16>(UNIT, nd4j(1), 1 << 16).contains(&f16::ONE));
    assert!(!drawn::<f16>(UNIT, philox(1), 1 << 16).contains(&f16::ONE));
    for (from, to) in [(-1.0, 0.0), (-130.0, -128.0), (128.0, 130.0)] {
        let values = drawn::<nd4rs_core::bf16>(Uniform { from, to }, philox(1), 1000);
        assert!(values.iter().all(|value| (from..to).contains(&value.convert())));
    }
    assert!(drawn::<f32>(Uniform { from: 1e7, to: 1e7 + 2.0 }, philox(1), 1000).iter().all(|&value| value < 1e7 + 2.0));
}

#[test]
fn philox_gaussians_have_their_tails() {
    // The probabilities of whole numbers of deviations, with 4 standing for all beyond.
    const SIZES: [f64; 5] = [0.682_689_492, 0.271_810_244, 0.042_800_468, 0.002_636_454, 0.000_063_342];
    let largest = |values: &[f32]| values.iter().fold(0.0, |largest, value| value.abs().max(largest));
    let values = drawn::<f32>(standard(NormalKind::Plain), philox(1), 1 << 23);
    assert!(misfit(values.iter().map(|value| (value.abs() as usize).min(4)), &SIZES) < SIGNIFICANT);
    assert!(largest(&values) > 4.9 && largest(&drawn(standard(NormalKind::Plain), nd4j(1), 1 << 23)) < 4.8);
    let values = drawn::<f64>(Normal { kind: NormalKind::Plain, mean: 3.0, deviation: 2.0 }, philox(2), 1 << 16);
    assert_moments(&values, 3.0, 4.0);
    assert!(correlation(&values[..1 << 15], &values[1 << 15..]) < SIGNIFICANT);
}

#[test]
fn philox_truncates_without_bias() {
    let halves_of_deviations = [0.382_924_923, 0.299_764_570, 0.183_696_105, 0.088_114_139].map(|p| p / 0.954_499_736);
    let bias = |generator| {
        let values = drawn::<f64>(standard(NormalKind::Truncated), generator, 1 << 18);
        misfit(values.iter().map(|value| (2.0 * value.abs()) as usize), &halves_of_deviations)
    };
    assert!(bias(nd4j(1)) > 2.0 * SIGNIFICANT && bias(philox(1)) < SIGNIFICANT);
}

#[test]
fn philox_binomials_share_no_draws() {
    // In nd4j-native, the second trial of element i is the first of element 2i + 1.
    let sharing = |generator| {
        let counts = filled::<f64>(1 << 15, |output| binomial(generator, 2, Chances::Same(0.5), output));
        correlation(&counts[..1 << 14], &counts.iter().copied().skip(1).step_by(2).collect::<Vec<_>>())
    };
    assert!(sharing(nd4j(1)) > 50.0 && sharing(philox(1)) < SIGNIFICANT);
}

#[test]
fn every_law_has_its_mean_and_variance() {
    const LEN: usize = 200_000;
    for generator in [nd4j(1), philox(1)] {
        let counts = |trials, chances| filled::<f64>(LEN, |output| binomial(generator, trials, chances, output));
        assert_moments(&counts(1 << 40, Chances::Same(0.25)), (1_u64 << 38) as f64, (3_u64 << 36) as f64);
        assert_moments(&counts(3, Chances::ByTrial(&[0.0, 0.5, 1.0])), 1.5, 0.25);
        for is_mirrored in [false, true] {
            assert_moments(&drawn(Exponential { rate: 4.0, is_mirrored }, generator, LEN), 0.25, 0.0625);
        }
        assert_moments(&drawn(Bernoulli { probability: 0.2 }, generator, LEN), 0.2, 0.16);
        assert_moments(
            &filled(LEN, |output| choose(generator, &[1.0, 5.0, 9.0], &[0.75, 0.25, 0.0], output)),
            2.0,
            3.0,
        );
        assert_moments(&filled(LEN, |output| sampled::integers(generator, -3, 9, output)), 1.5, 8.25);
        let every_third = |values: &[f64], first| values.iter().copied().skip(first).step_by(3).collect::<Vec<_>>();
        let (parameters, rates) = ([0.7, 20.0, 1e9], [1.0, 4.0, 0.5]);
        let gammas = filled(LEN, |output| sampled::gamma(generator, &parameters, &rates, output));
        let poissons = filled(LEN, |output| sampled::poisson(generator, &parameters, output));
        for (i, (parameter, rate)) in parameters.into_iter().zip(rates).enumerate() {
            assert_moments(&every_third(&gammas, i), parameter / rate, parameter / rate / rate);
            assert_moments(&every_third(&poissons, i), parameter, parameter);
        }
    }
}

#[test]
fn a_shuffle_reaches_every_order_equally() {
    let layout = Layout::dense(&[4], Order::RowMajor).unwrap();
    let order_number = |generator| {
        let mut values = [0, 1, 2, 3];
        let view = View::of_slice(&mut values, &layout);
        rearranged::shuffle(generator, view, view).unwrap();
        (0..4).fold(0, |number, i| number * (4 - i) + values[i..].iter().filter(|&&later| later < values[i]).count())
    };
    for first in [nd4j(1), philox(1)] {
        let states = std::iter::successors(Some(first), |generator| Some(generator.advanced(4)));
        assert!(misfit(states.take(20_000).map(order_number), &[1.0 / 24.0; 24]) < SIGNIFICANT);
    }
}

#[test]
fn an_exponential_draw_is_finite_even_from_a_unit_value_of_zero() {
    let generator = (1..).map(nd4j).find(|generator| generator.unit(0) == 0.0).unwrap();
    let value = drawn::<f32>(Exponential { rate: 1.0, is_mirrored: false }, generator, 1)[0];
    assert_eq!(value, 24.0 * std::f32::consts::LN_2);
}
