//! Kernels that need a whole lane at once. A lane is all that lies along the marked axes, in
//! row-major order. An output may coincide with an input.

mod bundled;

use std::sync::atomic::{AtomicBool, Ordering};

use nd4rs_core::walk::{Patch, TILE_LEN};
use nd4rs_core::{DType, Element, Layout, Order, Output, Result, View};
use nd4rs_host::{Host, simd};
use nd4rs_spec::number::Real;
use nd4rs_spec::number::exponentials::exponential_of_negative;
use nd4rs_spec::{LEAST_PLAIN_SPREAD, with_real};

use crate::bundles::{Source, Target, for_each_bundle};
use crate::fold::{MaxOfNumbers, Sum, fold_run};
use crate::items::for_each_item;
use crate::rescue::{MAGNIFIER, least_safe_total};

/// The work of one element, in streamed elements.
const WORK: usize = 8;

/// In a row this long, the last vector of a softmax wastes little.
const LONG_ROW: usize = 128;

/// An output with one element for each lane has size one on the marked axes.
pub(crate) fn for_each_lane<I: Element, O: Element, const N: usize>(
    host: &Host,
    along: &[bool],
    inputs: [View; N],
    output: Output,
    kernel: impl Fn([&[I]; N], &mut [O]) + Sync,
) -> Result<()> {
    let work = WORK * inputs[0].len();
    if along.is_sorted() {
        let batch_rank = along.partition_point(|marked| !marked);
        return for_each_item(host, batch_rank, inputs, output, work, kernel);
    }
    let axes = |marked: bool| (0..along.len()).filter(move |&axis| along[axis] == marked);
    let lanes_last = |view: &View| view.select(axes(false).chain(axes(true)));
    let layouts: Vec<Layout> = inputs.iter().map(lanes_last).collect::<Result<_>>()?;
    let output_layout = lanes_last(&output.view())?;
    let moved = std::array::from_fn(|i| inputs[i].relaid(&layouts[i]));
    for_each_item(host, axes(false).count(), moved, output.relaid(&output_layout), work, kernel)
}

/// Runs whichever form of a kernel suits the lanes. The one for bundles is `#[inline(always)]`.
fn for_each_bundle_or_lane<T: Element, const N: usize>(
    host: &Host,
    along: &[bool],
    inputs: [View; N],
    output: Output,
    on_lane: impl Fn([&[T]; N], &mut [T]) + Sync,
    on_bundle: impl Fn([Source<T>; N], &mut Target<T>, bool) + Sync,
) -> Result<()> {
    if for_each_bundle(host, along, inputs, output, WORK * inputs[0].len(), on_bundle)? {
        return Ok(());
    }
    for_each_lane(host, along, inputs, output, on_lane)
}

#[inline(always)]
fn scale_to_one<T: Real>(values: &mut [T]) {
    let scale = T::of(fold_run::<T, f64, Sum>(values).recip());
    simd::map_slice(
        None,
        values,
        #[inline(always)]
        |value| value * scale,
    );
}

/// Sums in DOUBLE, in independent lanes.
#[inline(always)]
pub(crate) fn sum_of<T: Real, Term: Real>(a: &[T], b: &[T], term: impl Fn(T, T) -> Term) -> f64 {
    let ((a_groups, a_rest), (b_groups, b_rest)) =
        (a.as_chunks::<{ simd::GROUP }>(), b.as_chunks::<{ simd::GROUP }>());
    let mut lanes = [0.0; simd::GROUP];
    for (a, b) in a_groups.iter().zip(b_groups) {
        simd::keep_loop_whole();
        for i in 0..simd::GROUP {
            lanes[i] += term(a[i], b[i]).to_f64();
        }
    }
    let mut total = fold_run::<f64, f64, Sum>(&lanes);
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        total += term(a, b).to_f64();
    }
    total
}

#[inline(always)]
fn mean_of<T: Real>(a: &[T], b: &[T], term: impl Fn(T, T) -> T) -> T {
    T::of(sum_of(a, b, term) / a.len() as f64)
}

/// e to the power of x − `largest`, which is not above zero.
#[inline(always)]
fn exponential_below<T: Real>(x: T, largest: T, has_fma: bool) -> T {
    if has_fma {
        exponential_of_negative::<T, true>(x - largest)
    } else {
        exponential_of_negative::<T, false>(x - largest)
    }
}

/// A NaN need not be the largest value to spoil the whole lane, which it does through the sum.
///
/// # Safety
/// Both runs are valid for `len` elements, and are the same or apart.
unsafe fn softmax_run<T: Real>(x: *const T, output: *mut T, len: usize) {
    // SAFETY: the caller's guarantees; no slice of one run is alive while the other is written.
    simd::dispatch_with_fma(
        #[inline(always)]
        move |has_fma| unsafe {
            let largest = fold_run::<T, T, MaxOfNumbers>(std::slice::from_raw_parts(x, len));
            simd::map(
                [x],
                [output],
                len,
                #[inline(always)]
                |[x]| [exponential_below(x, largest, has_fma)],
            );
            scale_to_one(std::slice::from_raw_parts_mut(output, len));
        },
    );
}

fn softmax_lane<T: Real>(x: &[T], output: &mut [T]) {
    // SAFETY: both have this length, and the output is exclusive.
    unsafe { softmax_run(x[..output.len()].as_ptr(), output.as_mut_ptr(), output.len()) }
}

/// As [`softmax_run`] on each of `count` rows that adjoin. Their exponentials are taken as one run,
/// which fills vectors however short the rows are.
///
/// # Safety
/// As for [`softmax_run`], with `count * len` elements.
unsafe fn softmax_short_rows<T: Real>(x: *const T, output: *mut T, len: usize, count: usize) {
    // SAFETY: the caller's guarantees; no slice of one run is alive while the other is written.
    simd::dispatch_with_fma(
        #[inline(always)]
        move |has_fma| unsafe {
            for row in 0..count {
                let (source, target) = (x.add(row * len), output.add(row * len));
                let largest =
                    fold_run::<T, T, MaxOfNumbers>(std::slice::from_raw_parts(source, len));
                simd::map(
                    [source],
                    [target],
                    len,
                    #[inline(always)]
                    |[x]| [x - largest],
                );
            }
            let rows = std::slice::from_raw_parts_mut(output, count * len);
            simd::map_slice(
                None,
                rows,
                #[inline(always)]
                |x| exponential_below(x, T::ZERO, has_fma),
            );
            for row in rows.chunks_exact_mut(len) {
                scale_to_one(row);
            }
        },
    );
}

/// The softmax of each row of dense views.
fn softmax_rows<T: Real>(host: &Host, x: View, len: usize, output: Output) {
    let [x_rows, output_rows] = [x, output.view()].map(|view| Patch::of_dense(view, len));
    let rows_at_once = if len < LONG_ROW { TILE_LEN / len } else { 1 };
    host.for_each_range(x.len() / len, WORK * x.len(), &|rows| {
        for top in rows.clone().step_by(rows_at_once) {
            let [x, output] =
                [&x_rows, &output_rows].map(|rows| rows.first.cast::<T>().wrapping_add(top * len));
            // SAFETY: the rows are inside both views and this task's alone. The views coincide or
            // are apart.
            unsafe {
                match rows_at_once.min(rows.end - top) {
                    1 => softmax_run(x, output, len),
                    count => softmax_short_rows(x, output, len, count),
                }
            }
        }
    });
}

pub fn softmax(host: &Host, x: View, along: &[bool], output: Output) -> Result<()> {
    with_real!(x.dtype().real(), T => softmax_as::<T>(host, x, along, output))
}

fn softmax_as<T: Real>(host: &Host, x: View, along: &[bool], output: Output) -> Result<()> {
    if for_each_bundle(
        host,
        along,
        [x],
        output,
        WORK * x.len(),
        #[inline(always)]
        |x, output, has_fma| bundled::softmax::<T>(x, output, has_fma),
    )? {
        return Ok(());
    }
    let lane_len: usize =
        x.shape().iter().zip(along).map(|(&size, &marked)| if marked { size } else { 1 }).product();
    let lie_ready = [x.dtype(), output.dtype()] == [T::DTYPE; 2]
        && x.is_dense(Order::RowMajor)
        && output.is_dense_like(&x);
    if lie_ready && along.is_sorted() && !x.is_empty() {
        softmax_rows::<T>(host, x, lane_len, output);
        return Ok(());
    }
    for_each_lane(host, along, [x], output, |[x], output| softmax_lane::<T>(x, output))
}

pub fn softmax_gradient(
    host: &Host,
    x: View,
    gradient: View,
    along: &[bool],
    output: Output,
) -> Result<()> {
    fn lane<T: Real>([x, gradient]: [&[T]; 2], output: &mut [T]) {
        softmax_lane(x, output);
        simd::dispatch(
            #[inline(always)]
            || {
                let expected = T::of(sum_of(output, gradient, |p, g| p * g));
                simd::update_slice(output, gradient, |p, g| p * (g - expected));
            },
        );
    }
    with_real!(x.dtype().real(), T => for_each_bundle_or_lane(
        host,
        along,
        [x, gradient],
        output,
        lane::<T>,
        #[inline(always)]
        #[allow(clippy::redundant_closure, reason = "a bare function's shim may not be inlined")]
        |inputs, output, has_fma| bundled::softmax_gradient(inputs, output, has_fma),
    ))
}

/// For lanes that lie packed and fit the cache, writes the sum of each one's squared distances from
/// its mean, reading memory once. Returns false for others, and if a sum has overflowed or
/// vanished.
pub fn squared_deviations(host: &Host, x: View, along: &[bool], output: Output) -> Result<bool> {
    fn lane<T: Real>(x: &[T], output: &mut [f64], has_failed: &AtomicBool) {
        output[0] = simd::dispatch(
            #[inline(always)]
            || {
                let mean = fold_run::<T, f64, Sum>(x) / x.len() as f64;
                sum_of(
                    x,
                    x,
                    #[inline(always)]
                    |x, _| (x.to_f64() - mean) * (x.to_f64() - mean),
                )
            },
        );
        let may_have_vanished =
            T::DTYPE == DType::F64 && output[0] < least_safe_total(T::DTYPE, x.len() as f64);
        if !output[0].is_finite() || (may_have_vanished && !is_constant(x)) {
            has_failed.store(true, Ordering::Relaxed);
        }
    }
    let lie_ready =
        x.dtype() == x.dtype().real() && x.is_dense(Order::RowMajor) && along.is_sorted();
    if !lie_ready || !(simd::GROUP..=16 << 10).contains(&(x.len() / output.len().max(1))) {
        return Ok(false);
    }
    let has_failed = AtomicBool::new(false);
    with_real!(x.dtype(), T => {
        for_each_lane(host, along, [x], output, |[x], output| lane::<T>(x, output, &has_failed))
    })?;
    Ok(!has_failed.into_inner())
}

#[inline(always)]
fn is_constant<T: Real>(x: &[T]) -> bool {
    x.iter().fold(true, |all, &value| all & (value == x[0]))
}

/// Whether a variance has neither overflowed nor vanished, and is more than its mean's rounding.
#[inline(always)]
fn is_plain_spread<T: Real>(mean: T, variance: T) -> bool {
    let least = T::of(least_safe_total(T::DTYPE, 1.0));
    let is_in_range = (least <= variance) & (variance < T::HIGHEST);
    is_in_range & (variance.sqrt() > T::of(LEAST_PLAIN_SPREAD) * mean.abs())
}

/// Writes (x − mean) / deviation, or zeros for a constant lane, and returns the deviation.
fn standardise_lane<T: Real>(x: &[T], output: &mut [T]) -> T {
    simd::dispatch(
        #[inline(always)]
        || {
            let mean = mean_of(x, x, |x, _| x);
            let variance = mean_of(x, x, |x, _| (x - mean) * (x - mean));
            let deviation = variance.sqrt();
            if is_plain_spread(mean, variance) {
                simd::map_slice(Some(x), output, |x| (x - mean) / deviation);
                deviation
            } else if is_constant(x) && x.first().is_none_or(|first| first.is_finite()) {
                output.fill(T::ZERO);
                T::ZERO
            } else {
                standardise_rescaled(x, output)
            }
        },
    )
}

/// As [`standardise_lane`] in DOUBLE, on the distances from the first value, at a scale where their
/// squares are in range.
#[cold]
fn standardise_rescaled<T: Real>(x: &[T], output: &mut [T]) -> T {
    let peak = x.iter().fold(0.0, |peak, &x| Element::to_f64(x).abs().max(peak));
    let count = x.len() as f64;
    let scale = match peak {
        ..1e-100 => MAGNIFIER,
        1e100.. => MAGNIFIER.recip(),
        _ => 1.0,
    };
    let moved = |value: T| Element::to_f64(value) * scale - Element::to_f64(x[0]) * scale;
    let mean = sum_of(x, x, |x, _| moved(x)) / count;
    let deviation = (sum_of(x, x, |x, _| (moved(x) - mean).powi(2)) / count).sqrt();
    output
        .iter_mut()
        .zip(x)
        .for_each(|(standard, &x)| *standard = T::of((moved(x) - mean) / deviation));
    T::of(deviation / scale)
}

/// Gives each lane mean 0 and (biased) standard deviation 1.
pub fn standardise(host: &Host, x: View, along: &[bool], output: Output) -> Result<()> {
    with_real!(x.dtype().real(), T => for_each_bundle_or_lane(
        host,
        along,
        [x],
        output,
        |[x], output| _ = standardise_lane::<T>(x, output),
        #[inline(always)]
        |[x], output, _| _ = bundled::standardise(x, output),
    ))
}

pub fn standardise_gradient(
    host: &Host,
    x: View,
    gradient: View,
    along: &[bool],
    output: Output,
) -> Result<()> {
    fn lane<T: Real>([x, gradient]: [&[T]; 2], output: &mut [T]) {
        let deviation = standardise_lane(x, output);
        // A constant lane has no gradient.
        if deviation == T::ZERO {
            return output.fill(T::ZERO);
        }
        simd::dispatch(
            #[inline(always)]
            || {
                let (shift, tilt) = (
                    mean_of(gradient, gradient, |g, _| g),
                    mean_of(output, gradient, |y, g| y * g),
                );
                simd::update_slice(output, gradient, |y, g| (g - shift - y * tilt) / deviation);
            },
        );
    }
    with_real!(x.dtype().real(), T => for_each_bundle_or_lane(
        host,
        along,
        [x, gradient],
        output,
        lane::<T>,
        #[inline(always)]
        |inputs, output, _| bundled::standardise_gradient(inputs, output),
    ))
}
