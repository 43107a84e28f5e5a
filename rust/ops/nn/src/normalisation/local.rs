//! Local response normalisation along the last axis: x / (bias + α·Σx²)^β, summed over the channels that are within the
//! integer argument of each. The floating-point arguments are the bias, α and β.

use nd4rs_core::{Order, Result, Tensor, View, ensure};
use nd4rs_cpu::convolution::{Slide, Window};
use nd4rs_cpu::elementwise::{Params, apply};
use nd4rs_cpu::formulas::arithmetic::MULTIPLY;
use nd4rs_cpu::formulas::layer::{DAMPED, DAMPED_GRADIENTS, MINUS_PRODUCT};
use nd4rs_cpu::pooling::{Pooling, pool};
use nd4rs_op::arguments::{count, ensure_shape};
use nd4rs_op::plan::Plan;
use nd4rs_op::{Call, Spec, leading_params};

use crate::convolution::unmoved;

struct Neighbours<'a> {
    x: View<'a>,
    window: Window,
    /// For [`DAMPED`], whose energy is the mean square.
    params: Params,
}

impl<'a> Neighbours<'a> {
    fn of(call: Call<'a>) -> Result<Self> {
        let (x, [bias, alpha, beta]) = (call.inputs[0], call.first_floats()?);
        ensure!(x.dtype().is_float() && x.rank() == 4, "the input must be floating-point, of rank 4");
        let (columns, channels) = (x.shape()[2], x.shape()[3]);
        let radius = count(call.ints[0])?.min(channels);
        let kernel = 2 * radius + 1;
        let window = [unmoved(columns), Slide { kernel, padding: radius as isize, ..unmoved(channels) }];
        Ok(Self { x, window, params: leading_params(&[bias, alpha * kernel as f64, beta]) })
    }

    fn room(&self) -> Result<Tensor> {
        Tensor::new(self.x.dtype().real(), self.x.shape(), Order::RowMajor)
    }

    /// Channels beyond the ends count as zeros.
    fn average(&self, values: View) -> Result<()> {
        pool(Pooling::Average { counts_padding: true }, values, self.window, values)
    }

    fn energy(&self) -> Result<Tensor> {
        let energy = self.room()?;
        apply(&MULTIPLY, &[self.x, self.x], &[energy.view()], &Params::default());
        self.average(energy.view())?;
        Ok(energy)
    }
}

pub fn forward(call: Call) -> Result<Plan> {
    let layer = Neighbours::of(call)?;
    Plan::many([Spec::like(layer.x)], move |outputs| {
        apply(&DAMPED, &[layer.x, layer.energy()?.view()], outputs, &layer.params);
        Ok(())
    })
}

pub fn gradient(call: Call) -> Result<Plan> {
    let (layer, [x, gradient]) = (Neighbours::of(call)?, call.first_inputs()?);
    ensure_shape(gradient, x.shape())?;
    Plan::many([Spec::like(x)], move |outputs| {
        let (direct, shared) = (layer.room()?, layer.room()?);
        apply(
            &DAMPED_GRADIENTS,
            &[x, layer.energy()?.view(), gradient],
            &[direct.view(), shared.view()],
            &layer.params,
        );
        // The window is symmetric, so averaging is its own transpose.
        layer.average(shared.view())?;
        apply(&MINUS_PRODUCT, &[direct.view(), x, shared.view()], outputs, &Params::default());
        Ok(())
    })
}
