//! Batch normalisation: (x − mean) / √(variance + ε) · gain + shift, with one of each for every
//! channel.

use nd4rs_core::{Order, Output, Result, Tensor, View, ensure};
use nd4rs_dispatch::Context;
use nd4rs_op::arguments::{ensure_shape, last_input, without_last_input};
use nd4rs_op::plan::write_reshaped;
use nd4rs_op::{Call, Plan, Spec, resolve_axis};
use nd4rs_spec::formulas::arithmetic::{MULTIPLY, SCALE};
use nd4rs_spec::formulas::layer::{
    BATCH_NORM_GRADIENT, GAP_FACTOR, OVER_DEVIATION, OVER_SCALED_DEVIATION, OVER_SPREAD, RESCALE,
    SCALED_GAP, SCALED_VARIANCE,
};
use nd4rs_spec::{BatchNormPass, Channels, Params, leading_params};

use crate::channels::{PerChannel, ensure_float};

/// The fused op's default ε, and its least, which TensorFlow has from cuDNN.
const FUSED_EPSILON: f64 = 1e-3;
const LEAST_FUSED_EPSILON: f64 = 1.001e-5;

struct BatchNorm<'a> {
    x: View<'a>,
    channels: PerChannel,
    gain: Option<View<'a>>,
    shift: Option<View<'a>>,
    epsilon: f64,
}

impl<'a> BatchNorm<'a> {
    /// Inputs: x, so many statistics, and then the gain and the shift if the first two integer
    /// arguments say so. The other integer arguments are the channels' axes, by default the last.
    fn of(call: Call<'a>, statistics: usize) -> Result<Self> {
        let x = call.inputs[0];
        let [has_gain, has_shift] = call.first_ints()?.map(|flag| flag != 0);
        ensure_float("input", x)?;
        let first = 1 + statistics;
        let count = first + usize::from(has_gain) + usize::from(has_shift);
        ensure!(call.inputs.len() >= count, "{count} inputs are needed before any gradient");
        let named = if call.ints.len() > 2 { &call.ints[2..] } else { &[-1] };
        let axes: Vec<usize> =
            named.iter().map(|&axis| resolve_axis(axis, x.rank())).collect::<Result<_>>()?;
        let channels = PerChannel::along(x.shape(), &axes);
        check_all(&channels, &call.inputs[1..count])?;
        let gain = has_gain.then(|| call.inputs[first]);
        let shift = has_shift.then(|| call.inputs[count - 1]);
        Ok(Self { x, channels, gain, shift, epsilon: call.float_or(0, 0.0) })
    }

    /// Returns whether one kernel has done the whole pass.
    fn is_fused(&self, cx: &Context, pass: BatchNormPass, output: Output) -> Result<bool> {
        let Some(channel_axis) = self.channels.only_axis() else { return Ok(false) };
        let Self { x, gain, shift, epsilon, .. } = *self;
        cx.batch_norm(
            &nd4rs_spec::BatchNorm { x, channel_axis, gain, shift, epsilon },
            pass,
            output,
        )
    }

    /// Holds one value for each channel, and broadcasts to the batch.
    fn scratch(&self, cx: &Context) -> Result<Tensor> {
        cx.scratch(self.x.dtype().real(), &self.channels.shape, Order::RowMajor)
    }

    /// A [`Self::scratch`] with these values, or else with `default`.
    fn copy_or(&self, cx: &Context, values: Option<View>, default: f64) -> Result<Tensor> {
        let copy = self.scratch(cx)?;
        match values {
            Some(values) => cx.copy(self.channels.aligned(cx, values)?.view(), copy.output())?,
            None => cx.copy(View::scalar(&default), copy.output())?,
        }
        Ok(copy)
    }

    fn divide_by_deviation(&self, cx: &Context, values: Output, variance: View) -> Result<()> {
        let variance = self.channels.aligned(cx, variance)?;
        let params = leading_params(&[self.epsilon]);
        cx.map(&OVER_DEVIATION, &[values.view(), variance.view()], &[values], &params)
    }

    /// gain / √(variance + ε).
    fn scale(&self, cx: &Context, variance: View) -> Result<Tensor> {
        let scale = self.copy_or(cx, self.gain, 1.0)?;
        self.divide_by_deviation(cx, scale.output(), variance)?;
        Ok(scale)
    }

    fn normalise(&self, cx: &Context, mean: View, variance: View, output: Output) -> Result<()> {
        if self.is_fused(cx, BatchNormPass::Given { statistics: [mean, variance] }, output)? {
            return Ok(());
        }
        self.rescale(cx, mean, self.scale(cx, variance)?.view(), output)
    }

    fn rescale(&self, cx: &Context, mean: View, scale: View, output: Output) -> Result<()> {
        let mean = self.copy_or(cx, Some(mean), 0.0)?;
        let shift = self.copy_or(cx, self.shift, 0.0)?;
        let inputs = [self.x, mean.view(), scale, shift.view()];
        cx.map(&RESCALE, &inputs, &[output], &Params::default())
    }

    /// Σ gradient·(x − mean) / √(variance + ε), into a [`Self::scratch`].
    fn gain_gradient(
        &self,
        cx: &Context,
        [mean, variance]: [View; 2],
        gradient: View,
        output: Output,
    ) -> Result<()> {
        let params = &leading_params(&[self.epsilon]);
        let factor = self.copy_or(cx, Some(variance), 0.0)?;
        cx.map(&GAP_FACTOR, &[factor.view()], &[factor.output()], params)?;
        let mean = self.channels.aligned(cx, mean)?;
        let gaps = cx.scratch(self.x.dtype().real(), self.x.shape(), self.x.order())?;
        cx.map(&SCALED_GAP, &[self.x, mean.view(), factor.view()], &[gaps.output()], params)?;
        self.channels.sum(cx, Some(&MULTIPLY), &[gaps.view(), gradient], output)?;
        let variance = self.channels.aligned(cx, variance)?;
        let inputs = [output.view(), variance.view(), factor.view()];
        cx.map(&OVER_SCALED_DEVIATION, &inputs, &[output], params)
    }

    fn backward(
        &self,
        cx: &Context,
        [mean, variance]: [View; 2],
        gradient: View,
        at_x: Output,
        at_gain_and_shift: [Option<Output>; 2],
    ) -> Result<()> {
        let pass =
            BatchNormPass::Backward { statistics: [mean, variance], gradient, at_gain_and_shift };
        if self.is_fused(cx, pass, at_x)? {
            return Ok(());
        }
        let channels = &self.channels;
        let batch_mean = self.scratch(cx)?;
        let d_shift = self.scratch(cx)?;
        let d_gain = self.scratch(cx)?;
        channels.sum(cx, None, &[gradient], d_shift.output())?;
        self.gain_gradient(cx, [mean, variance], gradient, d_gain.output())?;
        for (sums, output) in [&d_gain, &d_shift].into_iter().zip(at_gain_and_shift) {
            output.map_or(Ok(()), |output| self.write_scaled(cx, sums.view(), 1.0, output))?;
        }

        // The two sums become the terms that reach x through the mean and the variance.
        let (mean_term, variance_term) = (d_shift.output(), d_gain.output());
        self.divide_by_deviation(cx, variance_term, variance)?;
        for term in [mean_term, variance_term] {
            self.write_scaled(cx, term.view(), self.samples().recip(), term)?;
        }
        channels.mean(cx, self.x, batch_mean.output())?;
        let scale = self.scale(cx, variance)?;
        let inputs = [
            self.x,
            gradient,
            batch_mean.view(),
            mean_term.view(),
            variance_term.view(),
            scale.view(),
        ];
        cx.map(&BATCH_NORM_GRADIENT, &inputs, &[at_x], &Params::default())
    }

    /// The number of elements in each channel.
    fn samples(&self) -> f64 {
        (self.x.len() / self.channels.count().max(1)) as f64
    }

    fn write_scaled(&self, cx: &Context, values: View, factor: f64, output: Output) -> Result<()> {
        write_reshaped(cx, output, &self.channels.shape, |output| {
            cx.map(&SCALE, &[values], &[output], &leading_params(&[factor]))
        })
    }
}

fn check_all(channels: &PerChannel, arrays: &[View]) -> Result<()> {
    arrays.iter().try_for_each(|&array| channels.check("mean, variance, gain or shift", array))
}

pub fn forward(call: Call) -> Result<Plan> {
    let layer = BatchNorm::of(call, 2)?;
    let [x, mean, variance] = call.first_inputs()?;
    Plan::one(Spec::like(x), move |cx, output| layer.normalise(cx, mean, variance, output))
}

/// As [`forward`], but by the batch's own mean and biased variance. Those are not among the inputs,
/// and follow the output.
pub fn training(call: Call) -> Result<Plan> {
    let [x] = call.first_inputs()?;
    let layer = BatchNorm::of(call, 0)?;
    let statistic = || Spec::new(x.dtype(), &[layer.channels.count()]);
    Plan::many([Spec::like(x), statistic(), statistic()], move |cx, outputs| {
        let statistics @ [mean, variance] = [outputs[1], outputs[2]];
        if layer.is_fused(cx, BatchNormPass::Training { statistics }, outputs[0])? {
            return Ok(());
        }
        let exact_mean = layer.scratch(cx)?;
        layer.channels.mean(cx, x, exact_mean.output())?;
        layer.channels.variance(cx, x, exact_mean.view(), variance)?;
        layer.write_scaled(cx, exact_mean.view(), 1.0, mean)?;
        layer.normalise(cx, mean.view(), variance.view(), outputs[0])
    })
}

/// ND4J takes the mean and the variance to be those of the batch. So the gradient at x includes
/// what passes through them, and their own gradients are zero. A caller that gives only three
/// outputs gets none for the gain and the shift.
pub fn gradients(call: Call) -> Result<Plan> {
    let layer = BatchNorm::of(without_last_input(call), 2)?;
    let [x, mean, variance] = call.first_inputs()?;
    let gradient = last_input(call);
    ensure_shape(gradient, x.shape())?;
    let [returns_gain, returns_shift] =
        [layer.gain, layer.shift].map(|given| given.is_some() && call.outputs.len() != 3);
    let last = 2 + usize::from(returns_gain) + usize::from(returns_shift);
    let per_channel = call.inputs[1..=last].iter().map(|input| Spec::new(x.dtype(), input.shape()));
    Plan::many([Spec::like(x)].into_iter().chain(per_channel), move |cx, outputs| {
        outputs[1..3].iter().try_for_each(|&statistic| cx.zero(statistic))?;
        let at_gain_and_shift =
            [returns_gain.then(|| outputs[3]), returns_shift.then(|| outputs[last])];
        layer.backward(cx, [mean, variance], gradient, outputs[0], at_gain_and_shift)
    })
}

/// As [`gradients`], but the outputs are only those at x, the gain and the shift.
pub fn training_gradients(call: Call) -> Result<Plan> {
    let [x, mean, variance] = call.first_inputs()?;
    let layer = BatchNorm::of(without_last_input(call), 2)?;
    let gradient = last_input(call);
    ensure_shape(gradient, x.shape())?;
    let per_channel = || Spec::new(x.dtype(), mean.shape());
    Plan::many([Spec::like(x), per_channel(), per_channel()], move |cx, outputs| {
        layer.backward(
            cx,
            [mean, variance],
            gradient,
            outputs[0],
            [Some(outputs[1]), Some(outputs[2])],
        )
    })
}

/// TensorFlow's op. Inputs: images, the gain, the shift, and unless it trains the mean and the
/// variance. Integer arguments: whether the channels are first, and whether it trains. After the
/// result come the batch's mean and unbiased variance, which are zeros unless it trains.
pub fn fused(call: Call) -> Result<Plan> {
    let [x, gain, shift] = call.first_inputs()?;
    let [is_first, is_training] = call.first_ints()?.map(|flag| flag != 0);
    ensure!(x.dtype().is_float() && x.rank() == 4, "the input must be floating-point, of rank 4");
    let channels = PerChannel::new(Channels::last_if(!is_first), x.shape());
    let given = if is_training { None } else { Some(call.first_inputs::<5>()?) };
    check_all(&channels, &call.inputs[1..if is_training { 3 } else { 5 }])?;
    let epsilon = call.float_or(0, FUSED_EPSILON).max(LEAST_FUSED_EPSILON);
    let layer = BatchNorm { x, channels, gain: Some(gain), shift: Some(shift), epsilon };
    Plan::many([x, gain, gain].map(Spec::like), move |cx, outputs| {
        if let Some([.., mean, variance]) = given {
            outputs[1..].iter().try_for_each(|&statistic| cx.zero(statistic))?;
            return layer.normalise(cx, mean, variance, outputs[0]);
        }
        let mean = layer.scratch(cx)?;
        let spread = layer.scratch(cx)?;
        layer.channels.mean(cx, x, mean.output())?;
        layer.channels.spread(cx, x, mean.view(), spread.output())?;
        layer.write_scaled(cx, mean.view(), 1.0, outputs[1])?;
        let bessel_correction = layer.samples() / (layer.samples() - 1.0).max(1.0);
        write_reshaped(cx, outputs[2], &layer.channels.shape, |variance| {
            let params = leading_params(&[bessel_correction]);
            cx.map(&SCALED_VARIANCE, &[spread.view()], &[variance], &params)
        })?;
        let scale = layer.copy_or(cx, layer.gain, 1.0)?;
        let inputs = [scale.view(), spread.view()];
        cx.map(&OVER_SPREAD, &inputs, &[scale.output()], &leading_params(&[epsilon]))?;
        layer.rescale(cx, mean.view(), scale.view(), outputs[0])
    })
}
