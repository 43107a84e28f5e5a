use nd4rs_core::{Dims, Layout, Result, Tensor, View, ensure};
use nd4rs_cpu::elementwise::{Formula, Params, apply};
use nd4rs_cpu::formulas::layer::{EXP_OF_DIFFERENCE, MINUS_BOTH, MINUS_PRODUCT};
use nd4rs_cpu::formulas::totals::LOGARITHM;
use nd4rs_cpu::lanes;
use nd4rs_cpu::reduce::{Fold, Reduction, reduce};
use nd4rs_op::plan::Plan;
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

    fn run_kernels(&self, call: &Call) -> Result<()> {
        lanes::softmax(call.inputs[0], &lane_axis(call)?, call.outputs[0])
    }

    fn traits(&self, _: &Call) -> Traits {
        Traits::IN_PLACE
    }
}

fn gradient_layout(call: &Call) -> Result<Layout> {
    super::gradient_layout(call.inputs[1], call.inputs[0].shape())
}

pub struct SoftmaxGradient;

impl Behaviour for SoftmaxGradient {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        gradient_layout(call)?;
        Softmax.shapes(call)
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        lanes::softmax_gradient(
            call.inputs[0],
            call.inputs[1].relaid(&gradient_layout(call)?),
            &lane_axis(call)?,
            call.outputs[0],
        )
    }

    fn traits(&self, _: &Call) -> Traits {
        Traits::IN_PLACE
    }
}

/// One value for each lane, in a shape that broadcasts to the first input.
fn per_lane(reduction: Reduction, inputs: &[View], along: &[bool]) -> Result<Tensor> {
    let x = inputs[0];
    let shape: Dims = x.shape().iter().zip(along).map(|(&size, &marked)| if marked { 1 } else { size }).collect();
    let values = Tensor::new(x.dtype().real(), &shape, x.order())?;
    reduce(reduction, inputs, along, &Params::default(), values.view())?;
    Ok(values)
}

fn sum_of(map: Option<&'static Formula>) -> Reduction {
    Reduction { map, fold: Fold::Sum, finish: None }
}

/// It never takes the logarithm of a share, which could have rounded to zero.
pub fn logarithm(call: Call) -> Result<Plan> {
    let (x, along) = (call.inputs[0], lane_axis(&call)?);
    Plan::many(Softmax.shapes(&call)?, move |outputs| {
        let largest = per_lane(Reduction { fold: Fold::Max, ..sum_of(None) }, &[x], &along)?;
        let log_of_sum = Reduction { finish: Some(&LOGARITHM), ..sum_of(Some(&EXP_OF_DIFFERENCE)) };
        let excess = per_lane(log_of_sum, &[x, largest.view()], &along)?;
        apply(&MINUS_BOTH, &[x, largest.view(), excess.view()], outputs, &Params::default());
        Ok(())
    })
}

pub fn logarithm_gradient(call: Call) -> Result<Plan> {
    let ([x, gradient], along) = (call.first_inputs()?, lane_axis(&call)?);
    Plan::many(SoftmaxGradient.shapes(&call)?, move |outputs| {
        let layout = gradient_layout(&call)?;
        let gradient = gradient.relaid(&layout);
        let shares = Tensor::new(x.dtype().real(), x.shape(), x.order())?;
        lanes::softmax(x, &along, shares.view())?;
        let total = per_lane(sum_of(None), &[gradient], &along)?;
        apply(&MINUS_PRODUCT, &[gradient, shares.view(), total.view()], outputs, &Params::default());
        Ok(())
    })
}
