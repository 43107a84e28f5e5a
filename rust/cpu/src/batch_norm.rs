//! Batch normalisation of FLOAT or DOUBLE planes that are runs. A task takes all the steps for one
//! channel while that is in the cache, so memory is read once.
//!
//! Values so extreme that a plain sum or product could overflow or vanish are left to the caller.

use std::sync::OnceLock;

use nd4rs_core::memory::scratch;
use nd4rs_core::{DType, Layout, Order, Output, Result, View};
use nd4rs_host::Host;
use nd4rs_host::simd::{self, GROUP};
use nd4rs_spec::number::Real;
use nd4rs_spec::{BatchNorm, BatchNormPass, with_real};

use crate::gemm::product::Matrix;

/// So many groups are summed in the batch's own type before their sums go on in DOUBLE.
const GROUPS_AT_ONCE: usize = 64;

/// Returns false if it declines. It may have written then, but not if the pass is `Given`.
pub fn batch_norm(
    host: &Host,
    norm: &BatchNorm,
    pass: BatchNormPass,
    output: Output,
) -> Result<bool> {
    let (x, axis) = (norm.x, norm.channel_axis);
    if !matches!(x.dtype(), DType::F32 | DType::F64) || x.is_empty() {
        return Ok(false);
    }
    let [examples, len] =
        [&x.shape()[..axis], &x.shape()[axis + 1..]].map(|sides| sides.iter().product());
    let batch = Batch { host, examples, channels: x.shape()[axis], len };
    with_real!(x.dtype(), T => batch.run::<T>(norm, pass, output))
}

struct Batch<'a> {
    host: &'a Host,
    examples: usize,
    channels: usize,
    /// Of a plane.
    len: usize,
}

/// Where each plane starts, as [example, channel].
type Planes<T> = Matrix<T>;

/// Whether sums of its squares stay in range, and gaps from it are finite wherever x is.
fn is_moderate<T: Real>(value: T) -> bool {
    value.abs() < T::max_value().sqrt()
}

impl Batch<'_> {
    fn run<T: Real>(&self, norm: &BatchNorm, pass: BatchNormPass, output: Output) -> Result<bool> {
        let (Some(x), Some(output)) = (self.planes::<T>(norm.x), self.planes::<T>(output.view()))
        else {
            return Ok(false);
        };
        let (gains, shifts) = (self.read(norm.gain, T::ONE)?, self.read(norm.shift, T::ZERO)?);
        let deviation = |variance: T| (variance + T::of(norm.epsilon)).sqrt();
        let count = (self.examples * self.len) as f64;
        let rescale = |channel: usize, mean: T, variance: T| {
            let (scale, shift) = (gains[channel] / deviation(variance), shifts[channel]);
            // SAFETY: the planes are the batch's, and one task has this channel.
            unsafe {
                self.map(
                    [x],
                    output,
                    channel,
                    #[inline(always)]
                    |[x]| (x - mean) * scale + shift,
                )
            }
        };
        let read_both = |[mean, variance]: [View; 2]| -> Result<[Vec<T>; 2]> {
            Ok([self.read(Some(mean), T::ZERO)?, self.read(Some(variance), T::ZERO)?])
        };
        match pass {
            BatchNormPass::Given { statistics } => {
                let [means, variances] = read_both(statistics)?;
                if !means.iter().all(|&mean| is_moderate(mean)) {
                    return Ok(false);
                }
                self.host.for_each_range(self.channels, 2 * norm.x.len(), &|channels| {
                    channels.for_each(|it| rescale(it, means[it], variances[it]));
                });
                Ok(true)
            }
            BatchNormPass::Training { statistics } => {
                self.for_each_channel(statistics.map(Some), &|channel| {
                    // SAFETY: the planes are the batch's.
                    let [mean, variance] = unsafe {
                        let [sum] = self.sums(
                            [x],
                            channel,
                            #[inline(always)]
                            |[x]| [x],
                        );
                        let rough = T::of(sum / count);
                        let [gaps, squares] = self.sums(
                            [x],
                            channel,
                            #[inline(always)]
                            |[x]| [x - rough, (x - rough) * (x - rough)],
                        );
                        // The first sum's rounding would be magnified where the spread is small.
                        let error = gaps / count;
                        let variance = squares / count - error * error;
                        [rough + T::of(error), T::of(if variance < 0.0 { 0.0 } else { variance })]
                    };
                    let is_plain = is_moderate(mean) && variance.is_finite();
                    is_plain.then(|| rescale(channel, mean, variance)).map(|()| [mean, variance])
                })
            }
            BatchNormPass::Backward { statistics, gradient, at_gain_and_shift } => {
                let Some(gradient) = self.planes::<T>(gradient) else { return Ok(false) };
                let [means, variances] = read_both(statistics)?;
                self.for_each_channel(at_gain_and_shift, &|channel| {
                    let (mean, factor) = (means[channel], deviation(variances[channel]).recip());
                    // SAFETY: the planes are the batch's.
                    let [gaps, at_gain, at_shift] = unsafe {
                        self.sums(
                            [x, gradient],
                            channel,
                            #[inline(always)]
                            |[x, gradient]| [x - mean, (x - mean) * factor * gradient, gradient],
                        )
                    };
                    let is_plain = is_moderate(mean)
                        && (factor * factor).is_normal()
                        && T::of(gaps + at_gain + at_shift).is_finite();
                    if !is_plain {
                        return None;
                    }
                    let (own_mean, scale) = (mean + T::of(gaps / count), gains[channel] * factor);
                    let (level, tilt) = (T::of(at_shift / count), T::of(at_gain / count) * factor);
                    // SAFETY: the planes are the batch's, and one task has this channel.
                    unsafe {
                        self.map(
                            [x, gradient],
                            output,
                            channel,
                            #[inline(always)]
                            |[x, gradient]| (gradient - level - (x - own_mean) * tilt) * scale,
                        );
                    }
                    Some([at_gain, at_shift].map(T::of))
                })
            }
        }
    }

    fn planes<T: Real>(&self, array: View) -> Option<Planes<T>> {
        let layout = array.reshaped(&[self.examples, self.channels, self.len])?;
        let &[row_stride, column_stride, 1] = layout.strides() else { return None };
        (array.dtype() == T::DTYPE && self.len >= GROUP).then(|| Matrix {
            first: array.typed::<T>().cast_mut(),
            row_stride,
            column_stride,
        })
    }

    /// One value for each channel.
    fn read<T: Real>(&self, array: Option<View>, default: T) -> Result<Vec<T>> {
        let mut values = scratch::filled(default, self.channels)?;
        if let Some(array) = array {
            let layout = Layout::dense(array.shape(), Order::RowMajor)?;
            self.host.copy(array, Output::of_slice(&mut values, &layout));
        }
        Ok(values)
    }

    /// Writes the two values that `task` gives for each channel, unless it declines any.
    fn for_each_channel<T: Real>(
        &self,
        outputs: [Option<Output>; 2],
        task: &(dyn Fn(usize) -> Option<[T; 2]> + Sync),
    ) -> Result<bool> {
        let pairs = scratch::collect((0..self.channels).map(|_| OnceLock::new()))?;
        self.host.for_each_range(
            self.channels,
            4 * self.examples * self.channels * self.len,
            &|channels| {
                for channel in channels {
                    let Some(pair) = task(channel) else { return };
                    pairs[channel].get_or_init(|| pair);
                }
            },
        );
        if pairs.iter().any(|pair| pair.get().is_none()) {
            return Ok(false);
        }
        for (side, output) in outputs.into_iter().enumerate() {
            let Some(output) = output else { continue };
            let values = scratch::collect(pairs.iter().filter_map(|pair| Some(pair.get()?[side])))?;
            let layout = Layout::dense(output.shape(), Order::RowMajor)?;
            self.host.copy(View::of_slice(&values, &layout), output);
        }
        Ok(true)
    }

    /// # Safety
    /// The planes have the batch's sizes, and no other thread has this channel of the output.
    #[inline(always)]
    unsafe fn map<T: Real, const IN: usize>(
        &self,
        inputs: [Planes<T>; IN],
        output: Planes<T>,
        channel: usize,
        function: impl Fn([T; IN]) -> T,
    ) {
        simd::dispatch(
            #[inline(always)]
            || {
                for example in 0..self.examples {
                    let runs =
                        inputs.map(|planes| planes.from(example, channel).first.cast_const());
                    let target = output.from(example, channel).first;
                    // SAFETY: the caller's guarantees.
                    unsafe {
                        simd::map(
                            runs,
                            [target],
                            self.len,
                            #[inline(always)]
                            |values| [function(values)],
                        )
                    };
                }
            },
        );
    }

    /// Sums each of the terms over a channel.
    ///
    /// # Safety
    /// The planes have the batch's sizes.
    #[inline(always)]
    #[allow(clippy::needless_range_loop)] // Iterators' closures would not be compiled for this SIMD level.
    unsafe fn sums<T: Real, const IN: usize, const OUT: usize>(
        &self,
        inputs: [Planes<T>; IN],
        channel: usize,
        terms: impl Fn([T; IN]) -> [T; OUT],
    ) -> [f64; OUT] {
        simd::dispatch(
            #[inline(always)]
            || {
                let mut totals = [[0.0; GROUP]; OUT];
                for example in 0..self.examples {
                    let runs =
                        inputs.map(|planes| planes.from(example, channel).first.cast_const());
                    let whole = self.len / GROUP * GROUP;
                    for start in (0..whole).step_by(GROUPS_AT_ONCE * GROUP) {
                        let mut sums = [[T::ZERO; GROUP]; OUT];
                        for at in (start..whole.min(start + GROUPS_AT_ONCE * GROUP)).step_by(GROUP)
                        {
                            simd::keep_loop_whole();
                            // SAFETY: the group is inside each plane.
                            unsafe { add_group(&mut sums, runs, at, &terms) };
                        }
                        for term in 0..OUT {
                            for lane in 0..GROUP {
                                totals[term][lane] += sums[term][lane].convert::<f64>();
                            }
                        }
                    }
                    for at in whole..self.len {
                        let mut one = [[T::ZERO]; OUT];
                        // SAFETY: the element is inside each plane.
                        unsafe { add_group(&mut one, runs, at, &terms) };
                        for term in 0..OUT {
                            totals[term][at - whole] += one[term][0].convert::<f64>();
                        }
                    }
                }
                totals.map(|lanes| lanes.iter().sum())
            },
        )
    }
}

/// # Safety
/// Each run has `N` elements from `at`.
#[inline(always)]
#[allow(clippy::needless_range_loop)] // Constant indices keep the sums in registers.
unsafe fn add_group<T: Real, const IN: usize, const OUT: usize, const N: usize>(
    sums: &mut [[T; N]; OUT],
    runs: [*const T; IN],
    at: usize,
    terms: &impl Fn([T; IN]) -> [T; OUT],
) {
    for lane in 0..N {
        let mut values = [T::ZERO; IN];
        for input in 0..IN {
            // SAFETY: the caller's guarantee.
            values[input] = unsafe { *runs[input].add(at + lane) };
        }
        let terms = terms(values);
        for term in 0..OUT {
            sums[term][lane] += terms[term];
        }
    }
}
