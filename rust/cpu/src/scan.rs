//! Running sums and products along lanes. Totals are kept in 64 bits. An output may coincide with
//! an input.

use nd4rs_core::{Dims, Element, Order, Output, Result, View};
use nd4rs_host::{Host, simd};
use nd4rs_spec::number::Number;
use nd4rs_spec::{Scan, with_wide_number};

use crate::items::for_each_item;
use crate::lanes::for_each_lane;

/// The work of one element, in streamed elements.
const WORK: usize = 4;

/// The most lanes that advance together, which bounds the memory of their totals.
const MOST_LANES: usize = 16 << 10;

/// So few lanes go one after another, each with its total in a register.
const FEW_LANES: usize = 4;

/// The place of a lane that comes `number`th.
#[inline(always)]
fn place_of(scan: Scan, number: usize, len: usize) -> usize {
    if scan.is_reversed { len - 1 - number } else { number }
}

/// Takes `x` into a lane's total, and returns what is written in its place.
#[inline(always)]
fn advance<T: Number, W: Number>(scan: Scan, total: &mut W, x: T, step: impl Fn(W, W) -> W) -> T {
    let before = std::mem::replace(total, step(*total, x.convert()));
    (if scan.is_exclusive { before } else { *total }).convert()
}

/// As arguments, the slices are known to be apart, which lets the loop be vectorised.
#[inline(always)]
fn advance_row<T: Number, W: Number>(
    scan: Scan,
    totals: &mut [W],
    x: &[T],
    output: &mut [T],
    step: impl Fn(W, W) -> W + Copy,
) {
    for (total, (&x, output)) in totals.iter_mut().zip(x.iter().zip(output)) {
        *output = advance(scan, total, x, step);
    }
}

/// Scans `width` lanes that lie side by side.
#[inline(always)]
fn block<T: Number, W: Number>(
    scan: Scan,
    x: &[T],
    output: &mut [T],
    width: usize,
    start: W,
    step: impl Fn(W, W) -> W + Copy,
) {
    let len = x.len() / width;
    let places = (0..len).map(|number| place_of(scan, number, len));
    if width <= FEW_LANES {
        for lane in 0..width {
            let mut total = start;
            for at in places.clone().map(|place| place * width + lane) {
                output[at] = advance(scan, &mut total, x[at], step);
            }
        }
        return;
    }
    let mut totals = vec![start; MOST_LANES.min(width)];
    simd::dispatch(
        #[inline(always)]
        || {
            for first in (0..width).step_by(MOST_LANES) {
                let totals = &mut totals[..MOST_LANES.min(width - first)];
                totals.fill(start);
                for at in places.clone().map(|place| place * width + first) {
                    advance_row(scan, totals, &x[at..], &mut output[at..], step);
                }
            }
        },
    );
}

fn run<T: Number, W: Number>(scan: Scan, x: &[T], output: &mut [T], width: usize) {
    if scan.multiplies {
        block(scan, x, output, width, W::ONE, W::times);
    } else {
        block(scan, x, output, width, W::ZERO, W::plus);
    }
}

/// Writes the running totals of each lane.
pub fn scan(host: &Host, scan: Scan, x: View, along: &[bool], output: Output) -> Result<()> {
    let with_mark = |marked: bool| (0..along.len()).filter(move |&axis| along[axis] == marked);
    // The lanes that lie between one element of a lane and the next advance together, so memory is
    // read in order.
    let is_inner = |&axis: &usize| match output.order() {
        Order::RowMajor => with_mark(true).all(|marked| marked < axis),
        Order::ColumnMajor => with_mark(true).all(|marked| marked > axis),
    };
    let (mut inner, outer): (Dims, Dims) = with_mark(false).partition(is_inner);
    if output.order() == Order::ColumnMajor {
        inner.reverse();
    }
    let width: usize = inner.iter().map(|&axis| x.shape()[axis]).product();
    let axes = || outer.iter().copied().chain(with_mark(true)).chain(inner.iter().copied());
    let (source, target) = (x.select(axes())?, output.select(axes())?);
    let (source, target) = (x.relaid(&source), output.relaid(&target));
    with_wide_number!(x.dtype().computed_as(), T => {
        let run = if T::DTYPE.is_float() { run::<T, f64> } else { run::<T, T> };
        for_each_item(host, outer.len(), [source], target, WORK * x.len(), |[x], output| {
            run(scan, x, output, width);
        })
    })
}

/// Writes the gradient of running products. It divides by nothing, so zeros in `x` are no special
/// case.
pub fn product_gradient(
    host: &Host,
    scan: Scan,
    x: View,
    gradient: View,
    along: &[bool],
    output: Output,
) -> Result<()> {
    for_each_lane(
        host,
        along,
        [x, gradient],
        output,
        |[x, gradient]: [&[f64]; 2], output: &mut [f64]| {
            run::<f64, f64>(Scan { is_exclusive: true, ..scan }, x, output, 1);
            // What the later totals pass back, for each unit of the product up to and with this
            // element.
            let mut later = 0.0;
            for place in (0..x.len()).rev().map(|number| place_of(scan, number, x.len())) {
                let (own, passed_on) =
                    if scan.is_exclusive { (0.0, gradient[place]) } else { (gradient[place], 0.0) };
                output[place] *= later + own;
                later = (later + own) * x[place] + passed_on;
            }
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg_attr(miri, ignore = "too slow")]
    fn each_group_of_lanes_starts_afresh() {
        let (mut random, len, width) = (fastrand::Rng::with_seed(13), 3, 2 * MOST_LANES + 5);
        let x: Vec<f32> = (0..len * width).map(|_| random.i8(-9..10).into()).collect();
        for bits in 0..8 {
            let [multiplies, is_exclusive, is_reversed] = [1, 2, 4].map(|bit| bits & bit != 0);
            let mut output = vec![f32::NAN; x.len()];
            run::<f32, f64>(Scan { multiplies, is_exclusive, is_reversed }, &x, &mut output, width);
            for (at, &total) in output.iter().enumerate() {
                let own = at / width;
                let terms = (0..len)
                    .filter(
                        |&row| if row == own { !is_exclusive } else { (row > own) == is_reversed },
                    )
                    .map(|row| x[row * width + at % width]);
                assert_eq!(total, if multiplies { terms.product::<f32>() } else { terms.sum() });
            }
        }
    }
}
