//! Layer normalisation: each lane along the axes in the integer arguments is standardised, then
//! each channel is scaled and perhaps shifted. The channels are axis 1, or the last axis if the
//! flag is false.

use nd4rs_core::{Result, View, ensure};
use nd4rs_op::arguments::{ensure_shape, input_or, last_input, without_last_input};
use nd4rs_op::{AxisMarks, Call, Plan, Spec, mark_axes};
use nd4rs_spec::Channels;
use nd4rs_spec::formulas::arithmetic::{ADD, MULTIPLY};

use crate::channels::{PerChannel, ensure_float};

struct LayerNorm<'a> {
    x: View<'a>,
    gain: View<'a>,
    bias: Option<View<'a>>,
    lanes: AxisMarks,
    channels: PerChannel,
}

impl<'a> LayerNorm<'a> {
    fn of(call: Call<'a>) -> Result<Self> {
        let [x, gain] = call.first_inputs()?;
        ensure!(
            x.dtype().is_float() && x.rank() >= 2,
            "the input must be floating-point, of rank 2 or more"
        );
        let channels = PerChannel::new(Channels::last_if(!call.flag_or(0, true)), x.shape());
        let count = channels.count();
        ensure!(
            call.inputs[1..].iter().all(|vector| vector.len() == count),
            "gain and bias need {count} elements"
        );
        let lanes = mark_axes(call.ints, x.rank())?;
        Ok(Self { x, gain, bias: call.inputs.get(2).copied(), lanes, channels })
    }
}

/// Inputs: x, the gain, and perhaps the bias.
pub fn forward(call: Call) -> Result<Plan> {
    let LayerNorm { x, gain, bias, lanes, channels } = LayerNorm::of(call)?;
    let has_channels_last = x.rank() == 2 || !call.flag_or(0, true);
    Plan::one(Spec::like(x), move |cx, output| {
        let last = x.rank() - 1;
        let is_by_rows = !lanes[..last].contains(&true) && lanes[last] && has_channels_last;
        if is_by_rows && cx.standardise_rows(x, gain, bias, output)? {
            return Ok(());
        }
        cx.standardise(x, &lanes, output)?;
        channels.map(cx, &MULTIPLY, output.view(), gain, output)?;
        bias.map_or(Ok(()), |bias| channels.map(cx, &ADD, output.view(), bias, output))
    })
}

/// Inputs: those of [`forward`], then the gradient at its output. Outputs: the gradient at each of
/// its inputs.
pub fn gradients(call: Call) -> Result<Plan> {
    let (forward_call, gradient) = (without_last_input(call), last_input(call));
    let LayerNorm { x, gain, lanes, channels, .. } = LayerNorm::of(forward_call)?;
    ensure!(forward_call.inputs.len() <= 3, "there are too many inputs");
    ensure!(gradient.shape() == x.shape(), "the input and the gradient differ in shape");
    Plan::many(forward_call.inputs.iter().copied().map(Spec::like), move |cx, outputs| {
        let standardised = cx.scratch(x.dtype().real(), x.shape(), x.order())?;
        cx.standardise(x, &lanes, standardised.output())?;
        channels.sum(cx, Some(&MULTIPLY), &[standardised.view(), gradient], outputs[1])?;
        if let Some(&d_bias) = outputs.get(2) {
            channels.sum(cx, None, &[gradient], d_bias)?;
        }
        // The gradient at the standardised values takes their place.
        let d_standardised = standardised.output();
        channels.map(cx, &MULTIPLY, gradient, gain, d_standardised)?;
        cx.standardise_gradient(x, d_standardised.view(), &lanes, outputs[0])
    })
}

/// The axes are a second input, or else the integer arguments.
fn standardised_lanes(call: Call) -> Result<AxisMarks> {
    ensure_float("input", call.inputs[0])?;
    let axes = input_or(call, 1, call.ints)?;
    ensure!(!axes.is_empty(), "an axis is needed");
    mark_axes(&axes, call.inputs[0].rank())
}

/// The first step of [`forward`] alone.
pub fn standardize(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let lanes = standardised_lanes(call)?;
    Plan::one(Spec::like(x), move |cx, output| cx.standardise(x, &lanes, output))
}

pub fn standardize_gradient(call: Call) -> Result<Plan> {
    let (x, gradient) = (call.inputs[0], last_input(call));
    let lanes = standardised_lanes(without_last_input(call))?;
    ensure_shape(gradient, x.shape())?;
    Plan::one(Spec::like(x), move |cx, output| cx.standardise_gradient(x, gradient, &lanes, output))
}
