//! Running sums and products along lanes. Totals are kept in 64 bits. An output may coincide with
//! an input.

use nd4rs_core::{Dims, Element, Order, Output, Result, View};
use nd4rs_host::Host;
use nd4rs_spec::number::Number;
use nd4rs_spec::{Scan, with_wide_number};

use crate::items::for_each_item;
use crate::lanes::for_each_lane;

/// The work of one element, in streamed elements.
const WORK: usize = 4;

/// The most lanes that advance together, which bounds the memory of their totals.
const MOST_LANES: usize = 16 << 10;

/// The place of a lane that comes `number`th.
#[inline(always)]
fn place_of(scan: Scan, number: usize, len: usize) -> usize {
    if scan.is_reversed { len - 1 - number } else { number }
}

/// Scans `width` lanes that lie side by side.
#[inline(always)]
fn block<T: Number, W: Number>(
    scan: Scan,
    x: &[T],
    output: &mut [T],
    width: usize,
    start: W,
    step: impl Fn(W, W) -> W,
) {
    let advance = |total: &mut W, x: T| {
        let before = std::mem::replace(total, step(*total, x.convert()));
        (if scan.is_exclusive { before } else { *total }).convert::<T>()
    };
    let len = x.len() / width;
    let places = (0..len).map(|number| place_of(scan, number, len));
    if width == 1 {
        let mut total = start;
        return places.for_each(|place| output[place] = advance(&mut total, x[place]));
    }
    for first in (0..width).step_by(MOST_LANES) {
        let mut totals = vec![start; MOST_LANES.min(width - first)];
        for at in places.clone().map(|place| place * width + first) {
            let row = x[at..][..totals.len()].iter().zip(&mut output[at..][..totals.len()]);
            totals
                .iter_mut()
                .zip(row)
                .for_each(|(total, (&x, output))| *output = advance(total, x));
        }
    }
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
