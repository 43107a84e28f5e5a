//! Each kernel that has a form for bundles, against plain arithmetic on each lane.

use nd4rs_spec::IndexReduction;
use nd4rs_spec::formulas::comparison::Condition;
use nd4rs_testing::{Sample, indices};

use super::*;
use crate::{lanes, search};

const CASES: [(&[usize], &[bool]); 7] = [
    (&[2, 3, 17, 19], &[false, true, false, false]),
    (&[401, 3], &[false, true]),
    (&[130, 10], &[false, true]),
    (&[300, 70], &[true, false]),
    (&[90, 7, 2], &[false, true, false]),
    (&[4, 5, 67], &[true, true, false]),
    (&[1030, 1], &[false, true]),
];

/// The sample's values, lane by lane.
fn lanes_of(sample: &Sample, along: &[bool]) -> Vec<Vec<f64>> {
    let shape = sample.view().shape().to_vec();
    let mut lanes = std::collections::BTreeMap::<Vec<usize>, Vec<f64>>::new();
    for index in indices(&shape) {
        let start = index.iter().zip(along).map(|(&i, &marked)| if marked { 0 } else { i });
        lanes.entry(start.collect()).or_default().push(sample.at(&index));
    }
    lanes.into_values().collect()
}

/// Calls `check` with two inputs and an output in random layouts, and the marked axes.
fn for_each_case(types: &[DType], mut check: impl FnMut([&Sample; 3], &[bool])) {
    let mut random = fastrand::Rng::with_seed(31);
    for (shape, along) in CASES {
        for &dtype in types {
            let samples = [(); 3].map(|()| Sample::new(&mut random, dtype, shape, -3..4));
            check(samples.each_ref(), along);
            samples[2].assert_gaps_untouched();
        }
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn softmax(x: &[f64]) -> Vec<f64> {
    let total: f64 = x.iter().map(|x| x.exp()).sum();
    x.iter().map(|x| x.exp() / total).collect()
}

/// The standardised lane, and one over its deviation. Both are zero for a constant lane.
fn standardised(x: &[f64]) -> (Vec<f64>, f64) {
    let mean = x.iter().sum::<f64>() / x.len() as f64;
    let centred: Vec<f64> = x.iter().map(|x| x - mean).collect();
    let deviation = (dot(&centred, &centred) / x.len() as f64).sqrt();
    let scale = if deviation == 0.0 { 0.0 } else { deviation.recip() };
    (centred.iter().map(|x| x * scale).collect(), scale)
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn lanes_in_any_layout_are_normalised() {
    type Oracle = fn(&[f64], &[f64]) -> Vec<f64>;
    let host = &Host::with_threads(3);
    for_each_case(&[DType::F32, DType::F64, DType::F16], |[x, gradient, output], along| {
        let tolerance = match x.view().dtype() {
            DType::F64 => 1e-13,
            DType::F32 => 5e-6,
            _ => 1e-3,
        };
        let (xs, gradients) = (lanes_of(x, along), lanes_of(gradient, along));
        let assert_lanes = |found: &Sample, expected: Oracle| {
            for ((found, x), gradient) in lanes_of(found, along).iter().zip(&xs).zip(&gradients) {
                for (found, expected) in found.iter().zip(expected(x, gradient)) {
                    let is_near = (found - expected).abs() <= tolerance * expected.abs().max(1.0);
                    assert!(is_near, "{found} is not {expected}, for {x:?}");
                }
            }
        };
        let (x_view, g_view) = (x.view(), gradient.view());
        lanes::softmax_gradient(host, x_view, g_view, along, output.output()).unwrap();
        assert_lanes(output, |x, g| {
            let p = softmax(x);
            p.iter().zip(g).map(|(own, slope)| own * (slope - dot(&p, g))).collect()
        });
        lanes::standardise(host, x_view, along, output.output()).unwrap();
        assert_lanes(output, |x, _| standardised(x).0);
        lanes::standardise_gradient(host, x_view, g_view, along, output.output()).unwrap();
        assert_lanes(output, |x, g| {
            let ((y, scale), count) = (standardised(x), x.len() as f64);
            let (shift, tilt) = (g.iter().sum::<f64>() / count, dot(&y, g) / count);
            y.iter().zip(g).map(|(y, g)| (g - shift - y * tilt) * scale).collect()
        });
        lanes::softmax(host, x_view, along, x.output()).unwrap();
        assert_lanes(x, |x, _| softmax(x));
    });
}

fn first_extreme(lane: &[f64], key: fn(f64) -> f64) -> Option<usize> {
    let largest = lane.iter().map(|&x| key(x)).fold(f64::MIN, f64::max);
    lane.iter().position(|&x| key(x) == largest)
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn lanes_in_any_layout_are_searched() {
    type Oracle = fn(&[f64]) -> Option<usize>;
    let is_two =
        Condition { of_magnitude: false, centre: 0.0, low: 2.0, high: 2.0, negated: false };
    let searches: [(IndexReduction, Oracle); 6] = [
        (IndexReduction::Largest, |lane| first_extreme(lane, |x| x)),
        (IndexReduction::Smallest, |lane| first_extreme(lane, |x| -x)),
        (IndexReduction::LargestMagnitude, |lane| first_extreme(lane, f64::abs)),
        (IndexReduction::SmallestMagnitude, |lane| first_extreme(lane, |x| -x.abs())),
        (IndexReduction::FirstMatch(is_two.params(0.0)), |lane| {
            lane.iter().position(|&x| x == 2.0)
        }),
        (IndexReduction::LastMatch(is_two.params(0.0)), |lane| {
            lane.iter().rposition(|&x| x == 2.0)
        }),
    ];
    let (host, mut random) = (&Host::with_threads(3), fastrand::Rng::with_seed(32));
    for_each_case(&[DType::F32, DType::F64, DType::I8], |[x, _, marks], along| {
        let (view, lanes) = (x.view(), lanes_of(x, along));
        let sides =
            view.shape().iter().zip(along).map(|(&size, &gone)| if gone { 1 } else { size });
        let places = Sample::new(&mut random, DType::I64, &sides.collect::<Vec<_>>(), 0..1);
        for (reduction, oracle) in searches {
            search::index_of(host, reduction, view, along, places.output()).unwrap();
            let expected = lanes.iter().map(|lane| oracle(lane).map_or(-1.0, |at| at as f64));
            assert_eq!(places.values(), expected.collect::<Vec<_>>(), "{view:?}");
        }
        search::mark_largest(host, view, along, marks.output()).unwrap();
        for (marks, lane) in lanes_of(marks, along).iter().zip(&lanes) {
            let largest = first_extreme(lane, |x| x).unwrap();
            assert_eq!((marks[largest], dot(marks, marks)), (1.0, 1.0));
        }
    });
}

#[test]
fn a_nan_wins_its_own_lane_and_spoils_no_other() {
    let (host, along) = (&Host::default(), &[true, false]);
    let [matrix, row] = [3, 1].map(|rows| Layout::dense(&[rows, 20], Order::RowMajor).unwrap());
    let mut values = [[1.0_f32; 20], [f32::NEG_INFINITY; 20], [1.0; 20]];
    (values[1][4], values[2][4], values[0][9]) = (f32::NAN, f32::NAN, f32::NAN);
    let x = View::of_slice(values.as_flattened(), &matrix);
    assert!(suits(x, along));
    for (reduction, usual) in [(IndexReduction::Largest, 0), (IndexReduction::Smallest, 1)] {
        let (mut places, mut expected) = ([-1_i64; 20], [usual; 20]);
        search::index_of(host, reduction, x, along, Output::of_slice(&mut places, &row)).unwrap();
        (expected[4], expected[9]) = (1, 0);
        assert_eq!(places, expected);
    }
    let mut shares = [0.0_f32; 60];
    lanes::softmax(host, x, along, Output::of_slice(&mut shares, &matrix)).unwrap();
    for (at, share) in shares.into_iter().enumerate() {
        let is_spoilt = [4, 9].contains(&(at % 20));
        assert!(if is_spoilt { share.is_nan() } else { share == [0.5, 0.0, 0.5][at / 20] });
    }
}
