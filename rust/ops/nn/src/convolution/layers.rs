//! The convolution ops. Inputs: the batch, the weights and perhaps a bias. A gradient op takes the
//! gradient at the output after those, and gives the gradient at each.

use nd4rs_core::{DType, Dims, Order, Output, Result, Tensor, View, ensure};
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_op::arguments::{ensure_shape, last_input, sizes, without_last_input};
use nd4rs_op::{Call, Plan, Reshaped, Spec};
use nd4rs_spec::{Conv, ConvPass, Epilogue};

use super::settings::{Kind, Settings};
use crate::channels::PerChannel;

struct Layer<'a> {
    conv: Conv,
    /// If so, the layer's input is the convolution's result, and its output is the image.
    is_transposed: bool,
    weights: View<'a>,
    bias: Option<View<'a>>,
    channels: PerChannel,
    output_shape: Dims,
}

impl<'a> Layer<'a> {
    /// `parameters` are the weights, and perhaps a bias.
    fn new(settings: Settings, input: &[usize], parameters: &[View<'a>]) -> Result<Self> {
        ensure!(parameters.len() <= 2, "there are too many inputs");
        let is_transposed = settings.is_transposed();
        let conv = settings.for_input(input)?;
        let output_shape = if is_transposed { conv.image_shape() } else { conv.result_shape() };
        let channels = PerChannel::new(conv.format, &output_shape);
        let (weights, bias) = (parameters[0], parameters.get(1).copied());
        if let Some(bias) = bias {
            channels.check("bias", bias)?;
        }
        Ok(Self { conv, is_transposed, weights, bias, channels, output_shape })
    }

    fn of(kind: Kind, ints: &[i64], input: View, parameters: &[View<'a>]) -> Result<Self> {
        Self::new(Settings::new(kind, ints, parameters[0])?, input.shape(), parameters)
    }

    fn forward(&self, cx: &Context, input: View, output: Output) -> Result<()> {
        let pass = if self.is_transposed {
            ConvPass::BackwardData { result: input, weights: self.weights }
        } else {
            ConvPass::Forward { image: input, weights: self.weights }
        };
        let bias = self.bias.map(|bias| self.channels.aligned(cx, bias)).transpose()?;
        let epilogue = Epilogue { bias: bias.as_ref().map(Reshaped::view), ..Epilogue::default() };
        cx.conv(&self.conv, pass, &epilogue, output)
    }

    fn backward(
        &self,
        cx: &Context,
        input: View,
        gradient: View,
        d_input: Output,
        d_parameters: &[Output],
    ) -> Result<()> {
        let [input_pass, weights_pass] = if self.is_transposed {
            [
                ConvPass::Forward { image: gradient, weights: self.weights },
                ConvPass::BackwardWeights { image: gradient, result: input },
            ]
        } else {
            [
                ConvPass::BackwardData { result: gradient, weights: self.weights },
                ConvPass::BackwardWeights { image: input, result: gradient },
            ]
        };
        cx.conv(&self.conv, input_pass, Epilogue::NONE, d_input)?;
        cx.conv(&self.conv, weights_pass, Epilogue::NONE, d_parameters[0])?;
        if let Some(&d_bias) = d_parameters.get(1) {
            self.channels.sum(cx, None, &[gradient], d_bias)?;
        }
        Ok(())
    }

    fn output_spec(&self) -> Spec {
        Spec::new(self.weights.dtype(), &self.output_shape)
    }

    fn plan(self, input: View<'a>) -> Result<Plan<'a>> {
        Plan::one(self.output_spec(), move |cx, output| self.forward(cx, input, output))
    }

    fn plan_gradients(
        self,
        input: View<'a>,
        parameters: &[View],
        gradient: View<'a>,
    ) -> Result<Plan<'a>> {
        Plan::many(self.gradient_specs(input, parameters, gradient)?, move |cx, outputs| {
            self.backward(cx, input, gradient, outputs[0], &outputs[1..])
        })
    }

    fn gradient_specs(
        &self,
        input: View,
        parameters: &[View],
        gradient: View,
    ) -> Result<Vec<Spec>> {
        ensure_shape(gradient, &self.output_shape)?;
        let dtype = gradient.dtype().result_with(self.weights.dtype());
        Ok([input].iter().chain(parameters).map(|array| Spec::new(dtype, array.shape())).collect())
    }

    /// Holds the output, where that is only a step on the way.
    fn scratch(&self, cx: &Context, input: DType) -> Result<Tensor> {
        cx.scratch(input.computed_with(self.weights.dtype()), &self.output_shape, Order::RowMajor)
    }
}

pub fn forward(kind: Kind, call: Call) -> Result<Plan> {
    let (input, parameters) = (call.inputs[0], &call.inputs[1..]);
    Layer::of(kind, call.ints, input, parameters)?.plan(input)
}

pub fn gradients(kind: Kind, call: Call) -> Result<Plan> {
    let (input, parameters) = (call.inputs[0], &without_last_input(call).inputs[1..]);
    let layer = Layer::of(kind, call.ints, input, parameters)?;
    layer.plan_gradients(input, parameters, last_input(call))
}

/// Its integer arguments are only the two formats.
pub fn pointwise(call: Call) -> Result<Plan> {
    let (input, parameters) = (call.inputs[0], &call.inputs[1..]);
    let settings = Settings::pointwise(call.ints, parameters[0])?;
    Layer::new(settings, input.shape(), parameters)?.plan(input)
}

/// The input that the output of [`input_gradient`] takes its type from.
pub enum TypedAs {
    Weights,
    Gradient,
}

/// Inputs: the image's shape, the weights, and the gradient at the result.
pub fn input_gradient(typed_as: TypedAs, call: Call) -> Result<Plan> {
    let [shape, weights, gradient] = call.first_inputs()?;
    ensure!(shape.len() == 4, "the first input must be a shape of rank 4");
    let shape = sizes(&elements_of(shape)?)?;
    let conv = Settings::new(Kind::Plain(2), call.ints, weights)?.for_input(&shape)?;
    ensure_shape(gradient, &conv.result_shape())?;
    let dtype = match typed_as {
        TypedAs::Weights => weights.dtype(),
        TypedAs::Gradient => gradient.dtype().result_with(weights.dtype()),
    };
    Plan::one(Spec::new(dtype, &shape), move |cx, image| {
        cx.conv(&conv, ConvPass::BackwardData { result: gradient, weights }, Epilogue::NONE, image)
    })
}

/// A depthwise layer, and a pointwise one after it if the second parameter has rank 4. The last has
/// the bias.
fn separable_layers<'a>(
    ints: &[i64],
    input: View,
    parameters: &[View<'a>],
) -> Result<(Layer<'a>, Option<Layer<'a>>)> {
    let Some(&pointwise_weights) = parameters.get(1).filter(|second| second.rank() == 4) else {
        return Ok((Layer::of(Kind::Depthwise, ints, input, parameters)?, None));
    };
    let depthwise = Layer::of(Kind::Depthwise, ints, input, &parameters[..1])?;
    let formats = &ints[9..];
    let settings = Settings::pointwise(formats, pointwise_weights)?;
    let pointwise = Layer::new(settings, &depthwise.output_shape, &parameters[1..])?;
    Ok((depthwise, Some(pointwise)))
}

pub fn separable(call: Call) -> Result<Plan> {
    let input = call.inputs[0];
    let (depthwise, pointwise) = separable_layers(call.ints, input, &call.inputs[1..])?;
    let Some(pointwise) = pointwise else { return depthwise.plan(input) };
    Plan::one(pointwise.output_spec(), move |cx, output| {
        let hidden = depthwise.scratch(cx, input.dtype())?;
        depthwise.forward(cx, input, hidden.output())?;
        pointwise.forward(cx, hidden.view(), output)
    })
}

/// Unlike the other gradient ops, this takes the gradient as its second input.
pub fn separable_gradients(call: Call) -> Result<Plan> {
    let [input, gradient] = call.first_inputs()?;
    let parameters = &call.inputs[2..];
    let (depthwise, pointwise) = separable_layers(call.ints, input, parameters)?;
    let Some(pointwise) = pointwise else {
        return depthwise.plan_gradients(input, parameters, gradient);
    };
    Plan::many(pointwise.gradient_specs(input, parameters, gradient)?, move |cx, outputs| {
        let hidden = depthwise.scratch(cx, input.dtype())?;
        let d_hidden = depthwise.scratch(cx, gradient.dtype())?;
        depthwise.forward(cx, input, hidden.output())?;
        pointwise.backward(cx, hidden.view(), gradient, d_hidden.output(), &outputs[2..])?;
        depthwise.backward(cx, input, d_hidden.view(), outputs[0], &outputs[1..2])
    })
}
