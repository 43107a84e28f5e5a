//! Kernels that need a whole lane at once. A lane is all that lies along the marked axes, in row-major order.
//! An output may coincide with an input.

use nd4rs_core::{Element, Layout, Result, View};
use nd4rs_cuda::lanes::LaneTask;

use crate::items::for_each_item;
use crate::number::{Real, with_real};
use crate::reduce::{Max, Sum, fold_run};
use crate::simd;

/// The work of one element, in streamed elements.
const WORK: usize = 8;

/// Added to the standard deviation, so that a constant lane standardises to zeros.
const DEVIATION_FLOOR: f64 = 1e-12;

/// An output with one element for each lane has size one on the marked axes.
pub(crate) fn for_each_lane<I: Element, O: Element, const N: usize>(
    along: &[bool],
    inputs: [View; N],
    output: View,
    kernel: impl Fn([&[I]; N], &mut [O]) + Sync,
) -> Result<()> {
    let axes = |marked: bool| (0..along.len()).filter(move |&axis| along[axis] == marked);
    let lanes_last = |view: &View| view.select(axes(false).chain(axes(true)));
    let layouts: Vec<Layout> = inputs.iter().map(lanes_last).collect::<Result<_>>()?;
    let output_layout = lanes_last(&output)?;
    let moved = std::array::from_fn(|i| inputs[i].relaid(&layouts[i]));
    for_each_item(axes(false).count(), moved, output.relaid(&output_layout), WORK * inputs[0].len(), kernel)
}

fn offload(task: LaneTask, inputs: &[View], along: &[bool], output: View) -> bool {
    let params = [DEVIATION_FLOOR; 6];
    output.can_be_on_device() && nd4rs_cuda::lanes::run(task, inputs[0].dtype().real(), &params, inputs, along, output)
}

/// Writes eˣ⁻ᵐᵃˣ, and returns its sum.
#[inline(always)]
fn shifted_exponentials<T: Real>(x: &[T], output: &mut [T]) -> T {
    let largest = fold_run::<T, Max>(x);
    for (output, &x) in output.iter_mut().zip(x) {
        *output = (x - largest).exponential();
    }
    sum(output)
}

#[inline(always)]
fn sum<T: Real>(values: &[T]) -> T {
    let mut total = 0.0;
    for block in values.chunks(1024) {
        total += fold_run::<T, Sum>(block).to_f64();
    }
    T::of(total)
}

fn mean_of<T: Real>(terms: impl ExactSizeIterator<Item = T>) -> T {
    let count = terms.len() as f64;
    T::of(terms.map(Element::to_f64).sum::<f64>() / count)
}

fn softmax_lane<T: Real>(x: &[T], output: &mut [T]) {
    simd::dispatch(
        #[inline(always)]
        || {
            let total = shifted_exponentials(x, output);
            for value in output {
                *value = *value / total;
            }
        },
    );
}

pub fn softmax(x: View, along: &[bool], output: View) -> Result<()> {
    if offload(LaneTask::Softmax, &[x], along, output) {
        return Ok(());
    }
    with_real!(x.dtype().real(), T => for_each_lane(along, [x], output, |[x], output| softmax_lane::<T>(x, output)))
}

pub fn softmax_gradient(x: View, gradient: View, along: &[bool], output: View) -> Result<()> {
    fn lane<T: Real>([x, gradient]: [&[T]; 2], output: &mut [T]) {
        softmax_lane(x, output);
        let expected = T::of(output.iter().zip(gradient).map(|(&p, &g)| (p * g).to_f64()).sum());
        output.iter_mut().zip(gradient).for_each(|(p, &g)| *p = *p * (g - expected));
    }
    if offload(LaneTask::SoftmaxGradient, &[x, gradient], along, output) {
        return Ok(());
    }
    with_real!(x.dtype().real(), T => for_each_lane(along, [x, gradient], output, lane::<T>))
}

/// Writes (x − mean) / deviation, and returns the deviation.
fn standardise_lane<T: Real>(x: &[T], output: &mut [T]) -> T {
    let mean = mean_of(x.iter().copied());
    let deviation = mean_of(x.iter().map(|&x| (x - mean) * (x - mean))).sqrt() + T::of(DEVIATION_FLOOR);
    output.iter_mut().zip(x).for_each(|(output, &x)| *output = (x - mean) / deviation);
    deviation
}

/// Gives each lane mean 0 and (biased) standard deviation 1.
pub fn standardise(x: View, along: &[bool], output: View) -> Result<()> {
    if offload(LaneTask::Standardise, &[x], along, output) {
        return Ok(());
    }
    with_real!(x.dtype().real(), T => for_each_lane(along, [x], output, |[x], output| _ = standardise_lane::<T>(x, output)))
}

pub fn standardise_gradient(x: View, gradient: View, along: &[bool], output: View) -> Result<()> {
    fn lane<T: Real>([x, gradient]: [&[T]; 2], output: &mut [T]) {
        let deviation = standardise_lane(x, output);
        // A constant lane has no gradient; the formula would give one of 10¹².
        if deviation <= T::of(DEVIATION_FLOOR) {
            return output.fill(T::ZERO);
        }
        let (shift, tilt) =
            (mean_of(gradient.iter().copied()), mean_of(output.iter().zip(gradient).map(|(&y, &g)| y * g)));
        output.iter_mut().zip(gradient).for_each(|(y, &g)| *y = (g - shift - *y * tilt) / deviation);
    }
    if offload(LaneTask::StandardiseGradient, &[x, gradient], along, output) {
        return Ok(());
    }
    with_real!(x.dtype().real(), T => for_each_lane(along, [x, gradient], output, lane::<T>))
}
