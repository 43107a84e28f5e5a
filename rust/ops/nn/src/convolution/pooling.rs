//! After the window's nine integer arguments come one for the kind of pooling, and one that is 1 for channels last.

use nd4rs_core::{Layout, Result, View, ensure};
use nd4rs_cpu::convolution::Window;
use nd4rs_cpu::pooling::{Pooling, pool, pool_gradient};
use nd4rs_op::{Behaviour, Call, Spec, Specs};

use super::window::{SamePadding, setting, window_of};

#[derive(Clone, Copy)]
pub enum Kind {
    Max,
    /// Its argument is 1 if the padding counts in the divisor.
    Average,
    /// Its argument is the power.
    Norm,
}

struct Plan {
    pooling: Pooling,
    window: Window,
    /// Where the example, channel, row and column axes are.
    axes: [usize; 4],
}

impl Plan {
    fn of(kind: Kind, call: &Call) -> Result<Self> {
        let image = call.inputs[0];
        ensure!(image.rank() == 4, "the input must have rank 4");
        let axes = if call.int_or(10, 0) == 0 { [0, 1, 2, 3] } else { [0, 3, 1, 2] };
        let window = window_of(call, [image.shape()[axes[2]], image.shape()[axes[3]]], SamePadding::Centred)?;
        let pooling = match kind {
            Kind::Max => Pooling::Max,
            Kind::Average => Pooling::Average { counts_padding: call.ints[9] == 1 },
            Kind::Norm => Pooling::Norm { power: setting("power", call.ints[9], 1)? as f64 },
        };
        Ok(Self { pooling, window, axes })
    }

    fn pooled(&self, image: View) -> Spec {
        let mut spec = Spec::new(image.dtype(), image.shape());
        spec.shape[self.axes[2]] = self.window[0].output;
        spec.shape[self.axes[3]] = self.window[1].output;
        spec
    }

    fn channels_first(&self, view: View) -> Result<Layout> {
        view.select(self.axes)
    }
}

pub struct Pool(pub Kind);

impl Behaviour for Pool {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        Plan::of(self.0, call)?.pooled(call.inputs[0]).alone()
    }

    fn run_on_cpu(&self, call: &Call) -> Result<()> {
        let (plan, image, output) = (Plan::of(self.0, call)?, call.inputs[0], call.outputs[0]);
        let layouts = [plan.channels_first(image)?, plan.channels_first(output)?];
        pool(plan.pooling, image.relaid(&layouts[0]), plan.window, output.relaid(&layouts[1]))
    }
}

/// Inputs: the image, and the gradient at the pooled image.
pub struct PoolGradient(pub Kind);

impl Behaviour for PoolGradient {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let [image, gradient] = call.first_inputs()?;
        let pooled = Plan::of(self.0, call)?.pooled(image).shape;
        ensure!(gradient.shape() == pooled.as_slice(), "the gradient must have shape {pooled:?}");
        Spec::new(image.dtype(), image.shape()).alone()
    }

    fn run_on_cpu(&self, call: &Call) -> Result<()> {
        let (plan, [image, gradient], output) = (Plan::of(self.0, call)?, call.first_inputs()?, call.outputs[0]);
        let layouts = [plan.channels_first(image)?, plan.channels_first(gradient)?, plan.channels_first(output)?];
        let (image, gradient) = (image.relaid(&layouts[0]), gradient.relaid(&layouts[1]));
        pool_gradient(plan.pooling, image, gradient, plan.window, output.relaid(&layouts[2]))
    }
}
