//! Biases and fully connected layers. A `_bp` op takes the forward op's inputs and the gradient at its output.

use nd4rs_core::{Result, View, ensure};
use nd4rs_cpu::copy::copy;
use nd4rs_cpu::elementwise::apply;
use nd4rs_cpu::formulas::arithmetic::{ADD, CLIP};
use nd4rs_cpu::matmul::matmul;
use nd4rs_op::arguments::ensure_shape;
use nd4rs_op::plan::{Plan, Planned, PlannedInPlace};
use nd4rs_op::window::Window as Part;
use nd4rs_op::{Call, Op, Spec, leading_params};

use crate::channels::{Channels, PerChannel, ensure_float};

pub static OPS: &[Op] = &[
    Op::custom("biasadd", [2, 1, 0, 0], &PlannedInPlace(add_bias)).in_place().also(&["bias_add"]),
    Op::custom("biasadd_bp", [3, 2, 0, 0], &Planned(bias_gradients)).also(&["BiasAddGrad"]),
    Op::custom("xw_plus_b", [3, 1, 0, 0], &Planned(affine)),
    Op::custom("xw_plus_b_bp", [4, 3, 0, 0], &Planned(affine_gradients)),
    Op::custom("relu_layer", [3, 1, 0, 0], &Planned(rectified)),
];

/// The channels are the last axis, or axis 1 if the flag is true.
fn biased_channels(call: Call) -> Result<PerChannel> {
    let ([x, bias], format) = (call.first_inputs()?, Channels::last_if(!call.flag_or(0, false)));
    ensure!(x.rank() > usize::from(format == Channels::First), "the input has no axis for the channels");
    let channels = format.of(x);
    channels.check("bias", bias)?;
    Ok(channels)
}

fn add_bias(call: Call) -> Result<Plan> {
    let ([x, bias], channels) = (call.first_inputs()?, biased_channels(call)?);
    let spec = Spec { dtype: bias.dtype().result_with(x.dtype()), ..Spec::like(x) };
    Plan::one(spec, move |output| channels.combine(&ADD, x, bias, output))
}

fn bias_gradients(call: Call) -> Result<Plan> {
    let ([x, bias, gradient], channels) = (call.first_inputs()?, biased_channels(call)?);
    ensure_shape(gradient, x.shape())?;
    Plan::many([x, bias].map(Spec::like), move |outputs| {
        copy(gradient, outputs[0]);
        channels.sum(None, &[gradient], outputs[1])
    })
}

/// x·weights + bias.
struct Affine<'a> {
    x: View<'a>,
    weights: Part<'a>,
    bias: View<'a>,
    shape: [usize; 2],
    columns: PerChannel,
}

fn oriented(matrix: View, is_transposed: bool) -> Result<Part> {
    Part::new(matrix).permuted(if is_transposed { [1, 0] } else { [0, 1] })
}

/// The integer argument is 1 if the weights have a row for each output.
fn has_transposed_weights(call: Call) -> bool {
    call.int_or(0, 0) == 1
}

impl<'a> Affine<'a> {
    fn of(call: Call<'a>, is_transposed: bool) -> Result<Self> {
        let [x, weights, bias] = call.first_inputs()?;
        ensure_float("input", x)?;
        ensure!(x.rank() == 2 && weights.rank() == 2, "the input and the weights must be matrices");
        let weights = oriented(weights, is_transposed)?;
        let (given, taken) = (x.shape()[1], weights.shape()[0]);
        ensure!(given == taken, "the input has {given} columns, but the weights take {taken}");
        let shape = [x.shape()[0], weights.shape()[1]];
        let columns = PerChannel::along(&shape, &[1]);
        columns.check("bias", bias)?;
        Ok(Self { x, weights, bias, shape, columns })
    }

    fn plan(self, floor: Option<f64>) -> Result<Plan<'a>> {
        Plan::one(Spec::new(self.x.dtype(), &self.shape), move |output| {
            copy(self.columns.spread(self.bias)?.view(), output);
            matmul(self.x, self.weights.view(), output, 1.0, 1.0)?;
            if let Some(floor) = floor {
                apply(&CLIP, &[output], &[output], &leading_params(&[floor, f64::INFINITY]));
            }
            Ok(())
        })
    }
}

fn affine(call: Call) -> Result<Plan> {
    Affine::of(call, has_transposed_weights(call))?.plan(None)
}

/// The floating-point argument is the least output.
fn rectified(call: Call) -> Result<Plan> {
    Affine::of(call, false)?.plan(Some(call.float_or(0, 0.0)))
}

fn affine_gradients(call: Call) -> Result<Plan> {
    let (is_transposed, gradient) = (has_transposed_weights(call), call.inputs[3]);
    let layer = Affine::of(call, is_transposed)?;
    ensure_shape(gradient, &layer.shape)?;
    Plan::many(call.first_inputs::<3>()?.map(Spec::like), move |outputs| {
        matmul(gradient, layer.weights.permuted([1, 0])?.view(), outputs[0], 1.0, 0.0)?;
        matmul(oriented(layer.x, true)?.view(), gradient, oriented(outputs[1], is_transposed)?.view(), 1.0, 0.0)?;
        layer.columns.sum(None, &[gradient], outputs[2])
    })
}
