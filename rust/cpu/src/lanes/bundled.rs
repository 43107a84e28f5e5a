//! The kernels of [`super`], on bundles of lanes. Like those, they sum in DOUBLE.

use nd4rs_core::Element;
use nd4rs_host::simd::GROUP;
use nd4rs_spec::number::Real;

use super::{exponential_below, is_plain_spread, standardise_lane};
use crate::bundles::{Group, Source, Target, each};

/// For each lane, the sum of a function of the place and the lane.
#[inline(always)]
fn sums<T: Real>(len: usize, terms: impl Fn(usize) -> Group<T>) -> Group<f64> {
    let mut totals = [0.0; GROUP];
    for place in 0..len {
        let terms = terms(place);
        totals = each(|i| totals[i] + Element::to_f64(terms[i]));
    }
    totals
}

#[inline(always)]
fn means<T: Real>(len: usize, terms: impl Fn(usize) -> Group<T>) -> Group<T> {
    let totals = sums(len, terms);
    each(|i| T::of(totals[i] / len as f64))
}

#[inline(always)]
fn products<T: Real>(a: Group<T>, b: Group<T>) -> Group<T> {
    each(|i| a[i] * b[i])
}

#[inline(always)]
pub(super) fn softmax<T: Real>([x]: [Source<T>; 1], output: &mut Target<T>, has_fma: bool) {
    let mut largest = [T::LOWEST; GROUP];
    for place in 0..x.len {
        let values = x[place];
        largest = each(|i| largest[i].larger_number(values[i]));
    }
    for place in 0..x.len {
        let values = x[place];
        output[place] = each(
            #[inline(always)]
            |i| exponential_below(values[i], largest[i], has_fma),
        );
    }
    let totals = sums(x.len, |place| output[place]);
    let scales = each(|i| T::of(totals[i].recip()));
    for place in 0..x.len {
        output[place] = products(output[place], scales);
    }
}

#[inline(always)]
pub(super) fn softmax_gradient<T: Real>(
    [x, gradient]: [Source<T>; 2],
    output: &mut Target<T>,
    has_fma: bool,
) {
    softmax([x], output, has_fma);
    let expected = sums(
        x.len,
        #[inline(always)]
        |place| products(output[place], gradient[place]),
    );
    let expected = each(|i| T::of(expected[i]));
    for place in 0..x.len {
        let (shares, slopes) = (output[place], gradient[place]);
        output[place] = each(|i| shares[i] * (slopes[i] - expected[i]));
    }
}

/// Returns the deviations.
#[inline(always)]
pub(super) fn standardise<T: Real>(x: Source<T>, output: &mut Target<T>) -> Group<T> {
    let mean = means(x.len, |place| x[place]);
    let centred = |values: Group<T>| each(|i| values[i] - mean[i]);
    let variance = means(
        x.len,
        #[inline(always)]
        |place| {
            let gaps = centred(x[place]);
            products(gaps, gaps)
        },
    );
    let mut deviation = each(|i| variance[i].sqrt());
    for place in 0..x.len {
        let gaps = centred(x[place]);
        output[place] = each(|i| gaps[i] / deviation[i]);
    }
    let is_plain = each(|i| is_plain_spread(mean[i], variance[i]));
    if is_plain != [true; GROUP] {
        for lane in (0..x.count).filter(|&lane| !is_plain[lane]) {
            deviation[lane] = standardise_alone(x, lane, output);
        }
    }
    deviation
}

#[cold]
fn standardise_alone<T: Real>(x: Source<T>, lane: usize, output: &mut Target<T>) -> T {
    let values: Vec<T> = (0..x.len).map(|place| x[place][lane]).collect();
    let mut results = values.clone();
    let deviation = standardise_lane(&values, &mut results);
    results.into_iter().enumerate().for_each(|(place, result)| output[place][lane] = result);
    deviation
}

#[inline(always)]
pub(super) fn standardise_gradient<T: Real>([x, gradient]: [Source<T>; 2], output: &mut Target<T>) {
    let deviation = standardise(x, output);
    let shift = means(x.len, |place| gradient[place]);
    let tilt = means(
        x.len,
        #[inline(always)]
        |place| products(output[place], gradient[place]),
    );
    for place in 0..x.len {
        let (y, slopes) = (output[place], gradient[place]);
        let results = each(|i| (slopes[i] - shift[i] - y[i] * tilt[i]) / deviation[i]);
        // A constant lane has no gradient.
        output[place] = each(|i| results[i].only_if(deviation[i] != T::ZERO));
    }
}
