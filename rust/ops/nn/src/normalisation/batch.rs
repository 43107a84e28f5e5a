//! Batch normalisation: (x − mean) / √(variance + ε) · gain + shift, with one of each for every channel.

use nd4rs_core::{Order, Result, Tensor, View, ensure};
use nd4rs_cpu::copy::copy;
use nd4rs_cpu::elementwise::{Params, apply};
use nd4rs_cpu::formulas::arithmetic::{MULTIPLY, SCALE, SQUARED_DIFFERENCE, SUBTRACT};
use nd4rs_cpu::formulas::layer::{BATCH_GRADIENT, OVER_DEVIATION, RESCALE};
use nd4rs_op::arguments::{ensure_shape, last_input, without_last_input};
use nd4rs_op::plan::{Plan, write_reshaped, zero};
use nd4rs_op::{Call, Spec, leading_params, resolve_axis};

use crate::channels::{Channels, PerChannel, ensure_float};

/// The fused op's default ε, and its least, which TensorFlow has from cuDNN.
const FUSED_EPSILON: f64 = 1e-3;
const LEAST_FUSED_EPSILON: f64 = 1.001e-5;

struct Normaliser<'a> {
    x: View<'a>,
    channels: PerChannel,
    gain: Option<View<'a>>,
    shift: Option<View<'a>>,
    epsilon: f64,
}

impl<'a> Normaliser<'a> {
    /// Inputs: x, the mean, the variance, and then the gain and the shift if the first two integer arguments say so.
    /// The other integer arguments are the channels' axes, by default the last.
    fn of(call: Call<'a>) -> Result<Self> {
        let (x, [has_gain, has_shift]) = (call.inputs[0], call.first_ints()?.map(|flag| flag != 0));
        ensure_float("input", x)?;
        let count = 3 + usize::from(has_gain) + usize::from(has_shift);
        ensure!(call.inputs.len() >= count, "{count} inputs are needed before any gradient");
        let named = if call.ints.len() > 2 { &call.ints[2..] } else { &[-1] };
        let axes: Vec<usize> = named.iter().map(|&axis| resolve_axis(axis, x.rank())).collect::<Result<_>>()?;
        let channels = PerChannel::along(x.shape(), &axes);
        check_all(&channels, &call.inputs[1..count])?;
        let (gain, shift) = (has_gain.then(|| call.inputs[3]), has_shift.then(|| call.inputs[count - 1]));
        Ok(Self { x, channels, gain, shift, epsilon: call.floats[0] })
    }

    fn room(&self) -> Result<Tensor> {
        Tensor::new(self.x.dtype().real(), &self.channels.shape, Order::RowMajor)
    }

    /// An array of one value for each channel, or else `default`, ready to broadcast.
    fn spread(&self, values: Option<View>, default: f64) -> Result<Tensor> {
        let spread = self.room()?;
        match values {
            Some(values) => copy(self.channels.spread(values)?.view(), spread.view()),
            None => copy(View::scalar(&default), spread.view()),
        }
        Ok(spread)
    }

    fn divide_by_deviation(&self, values: View, variance: View) -> Result<()> {
        let variance = self.channels.spread(variance)?;
        apply(&OVER_DEVIATION, &[values, variance.view()], &[values], &leading_params(&[self.epsilon]));
        Ok(())
    }

    fn slope(&self, variance: View) -> Result<Tensor> {
        let slope = self.spread(self.gain, 1.0)?;
        self.divide_by_deviation(slope.view(), variance)?;
        Ok(slope)
    }

    fn normalise(&self, mean: View, variance: View, output: View) -> Result<()> {
        let (mean, slope, shift) =
            (self.spread(Some(mean), 0.0)?, self.slope(variance)?, self.spread(self.shift, 0.0)?);
        apply(&RESCALE, &[self.x, mean.view(), slope.view(), shift.view()], &[output], &Params::default());
        Ok(())
    }

    /// The number of elements in each channel.
    fn samples(&self) -> f64 {
        (self.x.len() / self.channels.count().max(1)) as f64
    }

    fn write_scaled(&self, values: View, factor: f64, output: View) -> Result<()> {
        write_reshaped(output, &self.channels.shape, |output| {
            apply(&SCALE, &[values], &[output], &leading_params(&[factor]));
            Ok(())
        })
    }
}

fn check_all(channels: &PerChannel, arrays: &[View]) -> Result<()> {
    arrays.iter().try_for_each(|&array| channels.check("mean, variance, gain or shift", array))
}

pub fn forward(call: Call) -> Result<Plan> {
    let (layer, [x, mean, variance]) = (Normaliser::of(call)?, call.first_inputs()?);
    Plan::one(Spec::like(x), move |output| layer.normalise(mean, variance, output))
}

/// ND4J takes the mean and the variance to be those of the batch. So the gradient at x includes what passes through
/// them, and their own gradients are zero. A caller that gives only three outputs gets none for the gain and the shift.
pub fn gradients(call: Call) -> Result<Plan> {
    let (layer, gradient) = (Normaliser::of(without_last_input(call))?, last_input(call));
    let [x, mean, variance] = call.first_inputs()?;
    ensure_shape(gradient, x.shape())?;
    let [wants_gain, wants_shift] = [layer.gain, layer.shift].map(|given| given.is_some() && call.outputs.len() != 3);
    let count = 2 + usize::from(wants_gain) + usize::from(wants_shift);
    let per_channel = call.inputs[1..=count].iter().map(|input| Spec::new(x.dtype(), input.shape()));
    Plan::many([Spec::like(x)].into_iter().chain(per_channel), move |outputs| {
        let (channels, samples) = (&layer.channels, layer.samples());
        let (centre, shift, tilt) = (layer.room()?, layer.room()?, layer.room()?);
        let (centre, shift, tilt) = (centre.view(), shift.view(), tilt.view());
        outputs[1..3].iter().copied().for_each(zero);
        channels.sum(None, &[gradient], shift)?;
        let centred = Tensor::new(x.dtype().real(), x.shape(), x.order())?;
        channels.combine(&SUBTRACT, x, mean, centred.view())?;
        channels.sum(Some(&MULTIPLY), &[centred.view(), gradient], tilt)?;
        layer.divide_by_deviation(tilt, variance)?;
        if wants_gain {
            layer.write_scaled(tilt, 1.0, outputs[3])?;
        }
        if wants_shift {
            layer.write_scaled(shift, 1.0, outputs[count])?;
        }

        layer.divide_by_deviation(tilt, variance)?;
        [shift, tilt].into_iter().try_for_each(|sum| layer.write_scaled(sum, samples.recip(), sum))?;
        channels.mean(None, &[x], centre)?;
        let slope = layer.slope(variance)?;
        apply(&BATCH_GRADIENT, &[x, gradient, centre, shift, tilt, slope.view()], &outputs[..1], &Params::default());
        Ok(())
    })
}

/// TensorFlow's op. Inputs: images, the gain, the shift, and unless it trains the mean and the variance. Integer
/// arguments: whether the channels are first, and whether it trains. After the result come the batch's mean and unbiased
/// variance, which are zeros unless it trains.
pub fn fused(call: Call) -> Result<Plan> {
    let ([x, gain, shift], [is_first, trains]) = (call.first_inputs()?, call.first_ints()?.map(|flag| flag != 0));
    ensure!(x.dtype().is_float() && x.rank() == 4, "the input must be floating-point, of rank 4");
    let channels = Channels::last_if(!is_first).of(x);
    let given = if trains { None } else { Some(call.first_inputs::<5>()?) };
    check_all(&channels, &call.inputs[1..if trains { 3 } else { 5 }])?;
    let epsilon = call.float_or(0, FUSED_EPSILON).max(LEAST_FUSED_EPSILON);
    let layer = Normaliser { x, channels, gain: Some(gain), shift: Some(shift), epsilon };
    Plan::many([x, gain, gain].map(Spec::like), move |outputs| {
        if let Some([.., mean, variance]) = given {
            outputs[1..].iter().copied().for_each(zero);
            return layer.normalise(mean, variance, outputs[0]);
        }
        let (mean, variance, samples) = (layer.room()?, layer.room()?, layer.samples());
        layer.channels.mean(None, &[x], mean.view())?;
        layer.channels.mean(Some(&SQUARED_DIFFERENCE), &[x, mean.view()], variance.view())?;
        layer.write_scaled(mean.view(), 1.0, outputs[1])?;
        layer.write_scaled(variance.view(), samples / (samples - 1.0).max(1.0), outputs[2])?;
        layer.normalise(mean.view(), variance.view(), outputs[0])
    })
}
