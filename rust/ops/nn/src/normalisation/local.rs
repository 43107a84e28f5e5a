//! Local response normalisation along the last axis: x / (bias + α·Σx²)^β, summed over the channels
//! that are within the integer argument of each. The floating-point arguments are the bias, α and
//! β.

use nd4rs_core::{Order, Output, Result, Tensor, View, ensure};
use nd4rs_dispatch::Context;
use nd4rs_op::arguments::{count, ensure_shape};
use nd4rs_op::{Call, Plan, Spec};
use nd4rs_spec::formulas::arithmetic::MULTIPLY;
use nd4rs_spec::formulas::layer::{LRN, LRN_GRADIENTS, MINUS_PRODUCT};
use nd4rs_spec::{Params, Pooling, Slide, Window, leading_params};

struct LocalResponseNorm<'a> {
    x: View<'a>,
    window: Window,
    /// For [`LRN`], which is given the mean square in place of the sum.
    params: Params,
}

impl<'a> LocalResponseNorm<'a> {
    fn of(call: Call<'a>) -> Result<Self> {
        let x = call.inputs[0];
        let [bias, alpha, beta] = call.first_floats()?;
        ensure!(
            x.dtype().is_float() && x.rank() == 4,
            "the input must be floating-point, of rank 4"
        );
        let (columns, channels) = (x.shape()[2], x.shape()[3]);
        let radius = count(call.ints[0])?.min(channels);
        let kernel = 2 * radius + 1;
        let across_channels =
            Slide { kernel, padding: radius as isize, ..Slide::identity(channels) };
        let window = [Slide::identity(columns), across_channels];
        Ok(Self { x, window, params: leading_params(&[bias, alpha * kernel as f64, beta]) })
    }

    fn scratch(&self, cx: &Context) -> Result<Tensor> {
        cx.scratch(self.x.dtype().real(), self.x.shape(), Order::RowMajor)
    }

    /// Channels beyond the ends count as zeros.
    fn average_in_place(&self, cx: &Context, values: Output) -> Result<()> {
        cx.pool(Pooling::Average { counts_padding: true }, values.view(), self.window, values)
    }

    fn mean_squares(&self, cx: &Context) -> Result<Tensor> {
        let squares = self.scratch(cx)?;
        cx.map(&MULTIPLY, &[self.x, self.x], &[squares.output()], &Params::default())?;
        self.average_in_place(cx, squares.output())?;
        Ok(squares)
    }
}

pub fn forward(call: Call) -> Result<Plan> {
    let layer = LocalResponseNorm::of(call)?;
    Plan::one(Spec::like(layer.x), move |cx, output| {
        let mean_squares = layer.mean_squares(cx)?;
        cx.map(&LRN, &[layer.x, mean_squares.view()], &[output], &layer.params)
    })
}

pub fn gradient(call: Call) -> Result<Plan> {
    let layer = LocalResponseNorm::of(call)?;
    let [x, gradient] = call.first_inputs()?;
    ensure_shape(gradient, x.shape())?;
    Plan::one(Spec::like(x), move |cx, output| {
        let (direct, shared) = (layer.scratch(cx)?, layer.scratch(cx)?);
        let mean_squares = layer.mean_squares(cx)?;
        let inputs = [x, mean_squares.view(), gradient];
        cx.map(&LRN_GRADIENTS, &inputs, &[direct.output(), shared.output()], &layer.params)?;
        // The window is symmetric, so averaging is its own transpose.
        layer.average_in_place(cx, shared.output())?;
        cx.map(&MINUS_PRODUCT, &[direct.view(), x, shared.view()], &[output], &Params::default())
    })
}
