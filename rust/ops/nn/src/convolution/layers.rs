//! The convolution ops. Inputs: the batch, the weights and perhaps a bias. A gradient op takes the gradient at the
//! output after those, and gives the gradient at each.

use nd4rs_core::{DType, Dims, Order, Result, Tensor, View, ensure};
use nd4rs_op::arguments::{ensure_shape, last_input, sizes, without_last_input};
use nd4rs_op::plan::Plan;
use nd4rs_op::{Call, Spec, elements_of};

use super::product::Convolution;
use super::settings::{Kind, Settings};
use crate::channels::PerChannel;

struct Layer<'a> {
    convolution: Convolution,
    is_transposed: bool,
    weights: View<'a>,
    bias: Option<View<'a>>,
    per_channel: PerChannel,
    output_shape: Dims,
}

impl<'a> Layer<'a> {
    /// `parameters` are the weights, and perhaps a bias.
    fn new(settings: Settings, input: &[usize], parameters: &[View<'a>]) -> Result<Self> {
        ensure!(parameters.len() <= 2, "there are too many inputs");
        let is_transposed = settings.is_transposed();
        let convolution = settings.for_input(input)?;
        let output_shape = if is_transposed { convolution.image_shape() } else { convolution.result_shape() };
        let per_channel = PerChannel::along(&output_shape, &[convolution.format.axis(output_shape.len())]);
        let bias = parameters.get(1).copied();
        bias.map_or(Ok(()), |bias| per_channel.check("bias", bias))?;
        Ok(Self { convolution, is_transposed, weights: parameters[0], bias, per_channel, output_shape })
    }

    fn of(kind: Kind, ints: &[i64], input: View, parameters: &[View<'a>]) -> Result<Self> {
        Self::new(Settings::new(kind, ints, parameters[0])?, input.shape(), parameters)
    }

    fn forward(&self, input: View, output: View) -> Result<()> {
        if self.is_transposed {
            self.convolution.to_image(input, self.weights, output)?;
        } else {
            self.convolution.convolve(input, self.weights, output)?;
        }
        self.per_channel.add(self.bias, output)
    }

    fn backward(&self, input: View, gradient: View, at_input: View, at_parameters: &[View]) -> Result<()> {
        if self.is_transposed {
            self.convolution.convolve(gradient, self.weights, at_input)?;
            self.convolution.to_weights(gradient, input, at_parameters[0])?;
        } else {
            self.convolution.to_image(gradient, self.weights, at_input)?;
            self.convolution.to_weights(input, gradient, at_parameters[0])?;
        }
        at_parameters.get(1).map_or(Ok(()), |&at_bias| self.per_channel.sum(None, &[gradient], at_bias))
    }

    fn output(&self) -> Spec {
        Spec::new(self.weights.dtype(), &self.output_shape)
    }

    fn plan(self, input: View<'a>) -> Result<Plan<'a>> {
        Plan::one(self.output(), move |output| self.forward(input, output))
    }

    fn plan_gradients(self, input: View<'a>, parameters: &[View], gradient: View<'a>) -> Result<Plan<'a>> {
        let specs = self.gradient_specs(input, parameters, gradient)?;
        Plan::many(specs, move |outputs| self.backward(input, gradient, outputs[0], &outputs[1..]))
    }

    fn gradient_specs(&self, input: View, parameters: &[View], gradient: View) -> Result<Vec<Spec>> {
        ensure_shape(gradient, &self.output_shape)?;
        let dtype = gradient.dtype().result_with(self.weights.dtype());
        Ok([input].iter().chain(parameters).map(|array| Spec::new(dtype, array.shape())).collect())
    }

    /// Room for the output, where that is only a step on the way.
    fn scratch(&self, input: DType) -> Result<Tensor> {
        Tensor::new(input.computed_with(self.weights.dtype()), &self.output_shape, Order::RowMajor)
    }
}

pub fn forward(kind: Kind, call: Call) -> Result<Plan> {
    Layer::of(kind, call.ints, call.inputs[0], &call.inputs[1..])?.plan(call.inputs[0])
}

pub fn gradients(kind: Kind, call: Call) -> Result<Plan> {
    let (input, parameters) = (call.inputs[0], &without_last_input(call).inputs[1..]);
    Layer::of(kind, call.ints, input, parameters)?.plan_gradients(input, parameters, last_input(call))
}

/// Its integer arguments are only the two formats.
pub fn pointwise(call: Call) -> Result<Plan> {
    let (input, parameters) = (call.inputs[0], &call.inputs[1..]);
    Layer::new(Settings::pointwise(call.ints, parameters[0])?, input.shape(), parameters)?.plan(input)
}

/// Inputs: the image's shape, the weights, and the gradient at the result. The output has the type of input `typed_as`.
pub fn image_gradient(typed_as: usize, call: Call) -> Result<Plan> {
    let [shape, weights, gradient] = call.first_inputs()?;
    ensure!(shape.len() == 4, "the first input must be a shape of rank 4");
    let shape = sizes(&elements_of(shape)?)?;
    let convolution = Settings::new(Kind::Plain(2), call.ints, weights)?.for_input(&shape)?;
    ensure_shape(gradient, &convolution.result_shape())?;
    let spec = Spec::new(call.inputs[typed_as].dtype().result_with(weights.dtype()), &shape);
    Plan::one(spec, move |image| convolution.to_image(gradient, weights, image))
}

/// A depthwise layer, and a pointwise one after it if the second parameter has rank 4. The last has the bias.
fn separated<'a>(call: Call, input: View, parameters: &[View<'a>]) -> Result<(Layer<'a>, Option<Layer<'a>>)> {
    let Some(&mixing) = parameters.get(1).filter(|second| second.rank() == 4) else {
        return Ok((Layer::of(Kind::Depthwise, call.ints, input, parameters)?, None));
    };
    let depthwise = Layer::of(Kind::Depthwise, call.ints, input, &parameters[..1])?;
    let pointwise =
        Layer::new(Settings::pointwise(&call.ints[9..], mixing)?, &depthwise.output_shape, &parameters[1..])?;
    Ok((depthwise, Some(pointwise)))
}

pub fn separable(call: Call) -> Result<Plan> {
    let input = call.inputs[0];
    let (depthwise, pointwise) = separated(call, input, &call.inputs[1..])?;
    let Some(pointwise) = pointwise else { return depthwise.plan(input) };
    Plan::one(pointwise.output(), move |output| {
        let between = depthwise.scratch(input.dtype())?;
        depthwise.forward(input, between.view())?;
        pointwise.forward(between.view(), output)
    })
}

/// Unlike the other gradient ops, this takes the gradient as its second input.
pub fn separable_gradients(call: Call) -> Result<Plan> {
    let ([input, gradient], parameters) = (call.first_inputs()?, &call.inputs[2..]);
    let (depthwise, pointwise) = separated(call, input, parameters)?;
    let Some(pointwise) = pointwise else { return depthwise.plan_gradients(input, parameters, gradient) };
    Plan::many(pointwise.gradient_specs(input, parameters, gradient)?, move |outputs| {
        let (between, at_between) = (depthwise.scratch(input.dtype())?, depthwise.scratch(gradient.dtype())?);
        depthwise.forward(input, between.view())?;
        pointwise.backward(between.view(), gradient, at_between.view(), &outputs[2..])?;
        depthwise.backward(input, at_between.view(), outputs[0], &outputs[1..2])
    })
}
