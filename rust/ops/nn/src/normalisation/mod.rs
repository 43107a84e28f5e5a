//! Layer normalisation: each lane along the axes in the integer arguments is standardised, then each channel is scaled
//! and perhaps shifted. The channels are axis 1, or the last axis if the flag is false.

use nd4rs_core::{Dims, Result, Tensor, View, ensure};
use nd4rs_cpu::elementwise::{Formula, Params, apply};
use nd4rs_cpu::formulas::arithmetic::{ADD, MULTIPLY};
use nd4rs_cpu::lanes::{standardise, standardise_gradient};
use nd4rs_cpu::reduce::{Fold, Reduction, reduce};
use nd4rs_op::{AxisMarks, Behaviour, Call, Op, Reshaped, Spec, Specs, mark_axes};

pub static OPS: &[Op] = &[
    Op::custom("layer_norm", [2, 1, 0, -1], &LayerNorm),
    Op::custom("layer_norm_bp", [3, -1, 0, -1], &LayerNormGradient),
];

struct Geometry {
    lanes: AxisMarks,
    /// Every axis but the channels'.
    across_channels: AxisMarks,
    /// The shape in which a vector of one value for each channel broadcasts to the input.
    per_channel: Dims,
}

impl Geometry {
    fn of(call: &Call, per_channel: &[View]) -> Result<Self> {
        let x = call.inputs[0];
        ensure!(x.dtype().is_float() && x.rank() >= 2, "the input must be floating-point, of rank 2 or more");
        let channel_axis = if call.flag_or(0, true) { 1 } else { x.rank() - 1 };
        let channels = x.shape()[channel_axis];
        ensure!(per_channel.iter().all(|vector| vector.len() == channels), "gain and bias need {channels} elements");
        Ok(Self {
            lanes: mark_axes(call.ints, x.rank())?,
            across_channels: (0..x.rank()).map(|axis| axis != channel_axis).collect(),
            per_channel: (0..x.rank()).map(|axis| if axis == channel_axis { channels } else { 1 }).collect(),
        })
    }

    fn combine(&self, formula: &Formula, x: View, per_channel: View, output: View) -> Result<()> {
        apply(formula, &[x, Reshaped::new(per_channel, &self.per_channel)?.view()], &[output], &Params::default());
        Ok(())
    }

    fn sum_by_channel(&self, map: Option<&'static Formula>, inputs: &[View], output: View) -> Result<()> {
        let sums = Reshaped::new(output, &self.per_channel)?;
        let sum = Reduction { map, fold: Fold::Sum, finish: None };
        reduce(sum, inputs, &self.across_channels, &Params::default(), sums.view())?;
        sums.write_back();
        Ok(())
    }
}

/// Inputs: x, the gain, and perhaps the bias.
struct LayerNorm;

impl Behaviour for LayerNorm {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        Geometry::of(call, &call.inputs[1..])?;
        Spec::like(call.inputs[0]).alone()
    }

    fn run_on_cpu(&self, call: &Call) -> Result<()> {
        let (geometry, output) = (Geometry::of(call, &[])?, call.outputs[0]);
        standardise(call.inputs[0], &geometry.lanes, output)?;
        geometry.combine(&MULTIPLY, output, call.inputs[1], output)?;
        call.inputs.get(2).map_or(Ok(()), |&bias| geometry.combine(&ADD, output, bias, output))
    }
}

/// Inputs: those of [`LayerNorm`], then the gradient at its output. Outputs: the gradient at each of its inputs.
struct LayerNormGradient;

impl Behaviour for LayerNormGradient {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let (gradient, forward) = call.inputs.split_last().expect("the row asks for three inputs");
        Geometry::of(call, &forward[1..])?;
        ensure!(forward.len() <= 3, "there are too many inputs");
        ensure!(gradient.shape() == forward[0].shape(), "the input and the gradient differ in shape");
        Ok(forward.iter().copied().map(Spec::like).collect())
    }

    fn run_on_cpu(&self, call: &Call) -> Result<()> {
        let (x, gradient, geometry) = (call.inputs[0], call.inputs[call.inputs.len() - 1], Geometry::of(call, &[])?);
        let scratch = Tensor::new(x.dtype().real(), x.shape(), x.order())?;
        standardise(x, &geometry.lanes, scratch.view())?;
        geometry.sum_by_channel(Some(&MULTIPLY), &[scratch.view(), gradient], call.outputs[1])?;
        if let Some(&bias_gradient) = call.outputs.get(2) {
            geometry.sum_by_channel(None, &[gradient], bias_gradient)?;
        }
        geometry.combine(&MULTIPLY, gradient, call.inputs[1], scratch.view())?;
        standardise_gradient(x, scratch.view(), &geometry.lanes, call.outputs[0])
    }
}
