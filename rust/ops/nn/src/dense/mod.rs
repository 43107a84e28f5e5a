//! Biases and fully connected layers. A `_bp` op takes the forward op's inputs and the gradient at
//! its output.

use nd4rs_core::{Access, Result, Strided, Subview, View, ensure};
use nd4rs_op::arguments::ensure_shape;
use nd4rs_op::plan::{Planned, PlannedInPlace};
use nd4rs_op::{Call, Op, Plan, Spec};
use nd4rs_spec::formulas::arithmetic::{ADD, CLIP};
use nd4rs_spec::{Channels, Epilogue, Formula, Gemm, Params, leading_params};

use crate::channels::{PerChannel, ensure_float};

pub static OPS: &[Op] = &[
    Op::custom("biasadd", &PlannedInPlace(add_bias)).inputs(2).in_place().also(&["bias_add"]),
    Op::custom("biasadd_bp", &Planned(bias_gradients)).inputs(3).outputs(2).also(&["BiasAddGrad"]),
    Op::custom("xw_plus_b", &Planned(affine)).inputs(3),
    Op::custom("xw_plus_b_bp", &Planned(affine_gradients)).inputs(4).outputs(3),
    Op::custom("relu_layer", &Planned(relu_layer)).inputs(3),
];

/// The channels are the last axis, or axis 1 if the flag is true.
fn biased_channels(call: Call, x: View, bias: View) -> Result<PerChannel> {
    let is_first = call.flag_or(0, false);
    ensure!(x.rank() > usize::from(is_first), "the input has no axis for the channels");
    let channels = PerChannel::new(Channels::last_if(!is_first), x.shape());
    channels.check("bias", bias)?;
    Ok(channels)
}

fn add_bias(call: Call) -> Result<Plan> {
    let [x, bias] = call.first_inputs()?;
    let channels = biased_channels(call, x, bias)?;
    let spec = Spec { dtype: bias.dtype().result_with(x.dtype()), ..Spec::like(x) };
    Plan::one(spec, move |cx, output| channels.map(cx, &ADD, x, bias, output))
}

fn bias_gradients(call: Call) -> Result<Plan> {
    let [x, bias, gradient] = call.first_inputs()?;
    let channels = biased_channels(call, x, bias)?;
    ensure_shape(gradient, x.shape())?;
    Plan::many([x, bias].map(Spec::like), move |cx, outputs| {
        cx.copy(gradient, outputs[0])?;
        channels.sum(cx, None, &[gradient], outputs[1])
    })
}

/// x·weights + bias.
struct Affine<'a> {
    x: View<'a>,
    weights: Subview<'a>,
    bias: View<'a>,
    shape: [usize; 2],
    columns: PerChannel,
}

fn transposed_if<A: Access>(is_transposed: bool, matrix: Strided<A>) -> Result<Subview<A>> {
    Subview::new(matrix).permuted(if is_transposed { [1, 0] } else { [0, 1] })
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
        let weights = transposed_if(is_transposed, weights)?;
        let (given, taken) = (x.shape()[1], weights.shape()[0]);
        ensure!(given == taken, "the input has {given} columns, but the weights take {taken}");
        let shape = [x.shape()[0], weights.shape()[1]];
        let columns = PerChannel::along(&shape, &[1]);
        columns.check("bias", bias)?;
        Ok(Self { x, weights, bias, shape, columns })
    }

    fn plan(self, activation: Option<(&'static Formula, Params)>) -> Result<Plan<'a>> {
        Plan::one(Spec::new(self.x.dtype(), &self.shape), move |cx, output| {
            let bias = self.columns.aligned(cx, self.bias)?;
            let epilogue = &Epilogue {
                bias: Some(bias.view()),
                activation: activation.as_ref().map(|(formula, params)| (*formula, params)),
                ..Epilogue::default()
            };
            cx.gemm(&Gemm { epilogue, ..Gemm::new(self.x, self.weights.view()) }, output)
        })
    }
}

fn affine(call: Call) -> Result<Plan> {
    Affine::of(call, has_transposed_weights(call))?.plan(None)
}

/// The floating-point argument is the least output.
fn relu_layer(call: Call) -> Result<Plan> {
    let range = leading_params(&[call.float_or(0, 0.0), f64::INFINITY]);
    Affine::of(call, false)?.plan(Some((&CLIP, range)))
}

fn affine_gradients(call: Call) -> Result<Plan> {
    let is_transposed = has_transposed_weights(call);
    let layer = Affine::of(call, is_transposed)?;
    let [x, weights, bias, gradient] = call.first_inputs()?;
    ensure_shape(gradient, &layer.shape)?;
    Plan::many([x, weights, bias].map(Spec::like), move |cx, outputs| {
        let weights_transposed = layer.weights.permuted([1, 0])?;
        cx.gemm(&Gemm::new(gradient, weights_transposed.view()), outputs[0])?;
        let x_transposed = Subview::new(x).permuted([1, 0])?;
        let d_weights = transposed_if(is_transposed, outputs[1])?;
        cx.gemm(&Gemm::new(x_transposed.view(), gradient), d_weights.output())?;
        layer.columns.sum(cx, None, &[gradient], outputs[2])
    })
}
