//! Local response normalisation and its gradient, on [example, row, column, channel].
//!
//! An element is first worked out in its own type. If a step of that leaves the normal range, it is
//! done again in DOUBLE, in units of its largest neighbour. `kernels/lrn.cu` does the same.

use std::ops::Range;

use nd4rs_core::memory::scratch;
use nd4rs_core::{Output, Result, View};
use nd4rs_host::Host;
use nd4rs_spec::number::Real;
use nd4rs_spec::{Lrn, shared_type, with_real};

use crate::failure::Failure;
use crate::items::for_each_item;

/// The work of a power, in streamed elements.
const POWER_WORK: usize = 16;

pub fn lrn(host: &Host, spec: Lrn, x: View, output: Output) -> Result<()> {
    let channels = x.shape()[3];
    with_real!(x.dtype().real(), T => {
        let layer = Layer::<T>::new(spec, channels);
        for_each_item(host, 2, [x], output, work(spec, x), |[x], output| {
            for (x, output) in x.chunks(channels).zip(output.chunks_mut(channels)) {
                layer.forward(x, output);
            }
        })
    })
}

/// From the gradient at the output of [`lrn`] to the gradient at its input.
pub fn lrn_gradient(host: &Host, spec: Lrn, x: View, gradient: View, output: Output) -> Result<()> {
    let channels = x.shape()[3];
    let inputs = [x, gradient];
    let failure = Failure::default();
    with_real!(shared_type(&inputs).real(), T => {
        let layer = Layer::<T>::new(spec, channels);
        for_each_item(host, 2, inputs, output, 2 * work(spec, x), |[x, gradient], output| {
            failure.attempt(|| {
                let mut shared = scratch::zeros(channels)?;
                let pixels = x.chunks(channels).zip(gradient.chunks(channels));
                for ((x, gradient), output) in pixels.zip(output.chunks_mut(channels)) {
                    layer.backward(x, gradient, &mut shared, output);
                }
                Ok(())
            });
        })
    })?;
    failure.into_result()
}

fn work(spec: Lrn, x: View) -> usize {
    x.len().saturating_mul(POWER_WORK + 2 * spec.radius).min(usize::MAX / 2)
}

/// Its methods take the channels of one pixel.
struct Layer<T> {
    spec: Lrn,
    channels: usize,
    /// Of a window, in which channels beyond the ends count as zeros.
    width: T,
    bias: T,
    exponent: T,
    /// The factor of a window's mean square.
    gain: T,
    /// That of its gradient.
    gradient_gain: T,
    /// Squares below the normal range do not change a base that is at least this.
    least_base: T,
}

impl<T: Real> Layer<T> {
    fn new(spec: Lrn, channels: usize) -> Self {
        let width = (2 * spec.radius + 1) as f64;
        let gain = spec.alpha * width;
        Self {
            spec,
            channels,
            width: T::of(width),
            bias: T::of(spec.bias),
            exponent: T::of(-spec.beta),
            gain: T::of(gain),
            gradient_gain: T::of(2.0 * gain * spec.beta),
            least_base: T::of(gain.abs().max(1.0)) * T::min_positive_value(),
        }
    }

    #[inline(always)]
    fn window(&self, channel: usize) -> Range<usize> {
        let radius = self.spec.radius;
        channel.saturating_sub(radius)..self.channels.min(channel + radius + 1)
    }

    #[inline(always)]
    fn window_mean(&self, values: &[T], channel: usize, term: impl Fn(T) -> T) -> T {
        values[self.window(channel)].iter().fold(T::ZERO, |sum, &x| sum + term(x)) / self.width
    }

    /// Writes bias + α·Σx². In a pass of its own, since a power that waits for its base is slow.
    #[inline(always)]
    fn write_bases(&self, x: &[T], bases: &mut [T]) {
        for (channel, base) in bases.iter_mut().enumerate() {
            *base = self.bias + self.gain * self.window_mean(x, channel, |x| x * x);
        }
    }

    /// A base's power, which is NaN if either is out of range.
    #[inline(always)]
    fn factor(&self, base: T) -> T {
        let factor = base.powf(self.exponent);
        if base.abs() >= self.least_base && factor.is_normal() { factor } else { T::nan() }
    }

    fn forward(&self, x: &[T], output: &mut [T]) {
        self.write_bases(x, output);
        for (channel, result) in output.iter_mut().enumerate() {
            let factor = self.factor(*result);
            *result = if factor.is_nan() {
                T::of(self.scaled_base(x, channel).damp(x[channel].convert()))
            } else {
                x[channel] * factor
            };
        }
    }

    /// `shared` is room for what each channel passes to its neighbours through its base.
    fn backward(&self, x: &[T], gradient: &[T], shared: &mut [T], output: &mut [T]) {
        self.write_bases(x, shared);
        for channel in 0..self.channels {
            let base = shared[channel];
            let direct = gradient[channel] * self.factor(base);
            let weight = self.gradient_gain * x[channel];
            let share = weight * direct / base;
            let is_in_range =
                share.is_normal() || weight == T::ZERO || gradient[channel] == T::ZERO;
            output[channel] = direct;
            shared[channel] = if is_in_range { share } else { T::nan() };
        }
        // Windows are symmetric, so a channel is in those of its own neighbours.
        for (channel, result) in output.iter_mut().enumerate() {
            *result = *result - x[channel] * self.window_mean(shared, channel, |share| share);
            if !result.is_finite() {
                *result = T::of(self.scaled_gradient(x, gradient, channel));
            }
        }
    }

    #[cold]
    fn scaled_base(&self, x: &[T], channel: usize) -> ScaledBase {
        let Lrn { bias, alpha, beta, .. } = self.spec;
        let neighbours = x[self.window(channel)].iter().map(|x| x.convert::<f64>());
        let peak = neighbours.clone().map(f64::abs).fold(bias.abs().sqrt(), f64::max);
        let unit = if peak > 0.0 && peak.is_finite() { peak } else { 1.0 };
        let squares: f64 = neighbours.map(|x| (x / unit).powi(2)).sum();
        let size = bias / unit / unit + alpha * squares;
        ScaledBase { size, unit, root_of_factor: unit.powf(-beta) * size.powf(-beta / 2.0) }
    }

    #[cold]
    fn scaled_gradient(&self, x: &[T], gradient: &[T], channel: usize) -> f64 {
        let gain = 2.0 * self.spec.alpha * self.spec.beta;
        let through = |neighbour: usize| {
            let base = self.scaled_base(x, neighbour);
            let [own, other] = [channel, neighbour].map(|at| x[at].convert::<f64>() / base.unit);
            let direct = f64::from(neighbour == channel);
            base.damp(
                gradient[neighbour].convert::<f64>() * (direct - gain * own * other / base.size),
            )
        };
        self.window(channel).map(through).sum()
    }
}

/// A base of `size` times `unit` squared.
struct ScaledBase {
    size: f64,
    unit: f64,
    /// Of the base to the power −β, which itself may not fit.
    root_of_factor: f64,
}

impl ScaledBase {
    fn damp(&self, value: f64) -> f64 {
        value * self.root_of_factor * self.root_of_factor
    }
}
