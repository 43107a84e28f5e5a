//! Layer normalisation: each lane along the axes in the integer arguments is standardised, then each channel is scaled
//! and perhaps shifted. The channels are axis 1, or the last axis if the flag is false.

use nd4rs_core::{Result, Tensor, View, ensure};
use nd4rs_cpu::formulas::arithmetic::MULTIPLY;
use nd4rs_cpu::lanes::{standardise, standardise_gradient};
use nd4rs_op::arguments::{ensure_shape, input_or, last_input, without_last_input};
use nd4rs_op::plan::Plan;
use nd4rs_op::{AxisMarks, Behaviour, Call, Spec, Specs, mark_axes};

use crate::channels::{Channels, PerChannel, ensure_float};

struct Geometry {
    lanes: AxisMarks,
    channels: PerChannel,
}

impl Geometry {
    fn of(call: &Call, per_channel: &[View]) -> Result<Self> {
        let x = call.inputs[0];
        ensure!(x.dtype().is_float() && x.rank() >= 2, "the input must be floating-point, of rank 2 or more");
        let channels = Channels::last_if(!call.flag_or(0, true)).of(x);
        let count = channels.count();
        ensure!(per_channel.iter().all(|vector| vector.len() == count), "gain and bias need {count} elements");
        Ok(Self { lanes: mark_axes(call.ints, x.rank())?, channels })
    }
}

/// Inputs: x, the gain, and perhaps the bias.
pub struct LayerNorm;

impl Behaviour for LayerNorm {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        Geometry::of(call, &call.inputs[1..])?;
        Spec::like(call.inputs[0]).alone()
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        let (geometry, output) = (Geometry::of(call, &[])?, call.outputs[0]);
        standardise(call.inputs[0], &geometry.lanes, output)?;
        geometry.channels.combine(&MULTIPLY, output, call.inputs[1], output)?;
        geometry.channels.add(call.inputs.get(2).copied(), output)
    }
}

/// Inputs: those of [`LayerNorm`], then the gradient at its output. Outputs: the gradient at each of its inputs.
pub struct LayerNormGradient;

impl Behaviour for LayerNormGradient {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let (gradient, forward) = call.inputs.split_last().expect("the row asks for three inputs");
        Geometry::of(call, &forward[1..])?;
        ensure!(forward.len() <= 3, "there are too many inputs");
        ensure!(gradient.shape() == forward[0].shape(), "the input and the gradient differ in shape");
        Ok(forward.iter().copied().map(Spec::like).collect())
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        let (x, gradient, geometry) = (call.inputs[0], call.inputs[call.inputs.len() - 1], Geometry::of(call, &[])?);
        let scratch = Tensor::new(x.dtype().real(), x.shape(), x.order())?;
        standardise(x, &geometry.lanes, scratch.view())?;
        geometry.channels.sum(Some(&MULTIPLY), &[scratch.view(), gradient], call.outputs[1])?;
        if let Some(&bias_gradient) = call.outputs.get(2) {
            geometry.channels.sum(None, &[gradient], bias_gradient)?;
        }
        geometry.channels.combine(&MULTIPLY, gradient, call.inputs[1], scratch.view())?;
        standardise_gradient(x, scratch.view(), &geometry.lanes, call.outputs[0])
    }
}

/// The axes are a second input, or else the integer arguments.
fn standardised_lanes(call: Call) -> Result<AxisMarks> {
    ensure_float("input", call.inputs[0])?;
    let axes = input_or(call, 1, call.ints)?;
    ensure!(!axes.is_empty(), "an axis is needed");
    mark_axes(&axes, call.inputs[0].rank())
}

/// The first step of [`LayerNorm`] alone.
pub fn standardize(call: Call) -> Result<Plan> {
    let (x, lanes) = (call.inputs[0], standardised_lanes(call)?);
    Plan::one(Spec::like(x), move |output| standardise(x, &lanes, output))
}

pub fn standardize_gradient(call: Call) -> Result<Plan> {
    let (x, gradient, lanes) = (call.inputs[0], last_input(call), standardised_lanes(without_last_input(call))?);
    ensure_shape(gradient, x.shape())?;
    Plan::one(Spec::like(x), move |output| standardise_gradient(x, gradient, &lanes, output))
}
