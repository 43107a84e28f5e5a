use nd4rs_core::{Result, ensure};
use nd4rs_cpu::lanes;
use nd4rs_op::{AxisMarks, Behaviour, Call, Spec, Specs, Traits, mark_axes};

/// The integer argument names the axis, by default the last.
fn lane_axis(call: &Call) -> Result<AxisMarks> {
    mark_axes(&[call.int_or(0, -1)], call.inputs[0].rank())
}

pub struct Softmax;

impl Behaviour for Softmax {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        lane_axis(call)?;
        ensure!(call.inputs[0].dtype().is_float(), "the input must have a floating-point type");
        Spec::like(call.inputs[0]).alone()
    }

    fn run_on_cpu(&self, call: &Call) -> Result<()> {
        lanes::softmax(call.inputs[0], &lane_axis(call)?, call.outputs[0])
    }

    fn traits(&self, _: &Call) -> Traits {
        Traits::IN_PLACE
    }
}

pub struct SoftmaxGradient;

impl Behaviour for SoftmaxGradient {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        ensure!(call.inputs[0].shape() == call.inputs[1].shape(), "the input and the gradient differ in shape");
        Softmax.shapes(call)
    }

    fn run_on_cpu(&self, call: &Call) -> Result<()> {
        lanes::softmax_gradient(call.inputs[0], call.inputs[1], &lane_axis(call)?, call.outputs[0])
    }

    fn traits(&self, _: &Call) -> Traits {
        Traits::IN_PLACE
    }
}
