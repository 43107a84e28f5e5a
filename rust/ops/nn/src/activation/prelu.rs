//! A leaky ReLU with learned slopes. All examples share them, and so do the axes in the integer arguments.

use nd4rs_core::{Dims, Result, Tensor, ensure};
use nd4rs_cpu::elementwise::{Params, apply};
use nd4rs_cpu::formulas::activation::{LEAKY_RELU, PRELU_GRADIENTS};
use nd4rs_op::{Behaviour, Call, Reshaped, Spec, Specs, Traits, sum_to_shape};

/// The shape in which the slopes broadcast to the input.
fn slopes_shape(call: &Call) -> Result<Dims> {
    let [x, slopes] = call.first_inputs()?;
    ensure!(x.dtype().is_float() && x.rank() > 1, "the input must be floating-point, of rank 2 or more");
    let (mut shape, last) = (Dims::from_slice(x.shape()), x.rank() as i64 - 1);
    shape[0] = 1;
    for &axis in call.ints {
        // ND4J counts back from 0 here, which is the last axis.
        let shared = if axis <= 0 { axis + last } else { axis };
        ensure!((1..=last).contains(&shared), "axis {axis} cannot be shared");
        shape[shared as usize] = 1;
    }
    ensure!(slopes.len() == shape.iter().product(), "the slopes must have shape {:?}", &shape[1..]);
    Ok(shape)
}

pub struct Prelu;

impl Behaviour for Prelu {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        slopes_shape(call)?;
        Spec::like(call.inputs[0]).alone()
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        let slopes = Reshaped::new(call.inputs[1], &slopes_shape(call)?)?;
        apply(&LEAKY_RELU, &[call.inputs[0], slopes.view()], call.outputs, &Params::default());
        Ok(())
    }

    fn traits(&self, _: &Call) -> Traits {
        Traits::IN_PLACE
    }
}

pub struct PreluGradient;

impl Behaviour for PreluGradient {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        slopes_shape(call)?;
        super::gradient_layout(call.inputs[2], call.inputs[0].shape())?;
        Ok(call.inputs[..2].iter().copied().map(Spec::like).collect())
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        let ([x, slopes, gradient], shape) = (call.first_inputs()?, slopes_shape(call)?);
        let (slopes, sums) = (Reshaped::new(slopes, &shape)?, Reshaped::new(call.outputs[1], &shape)?);
        let terms = Tensor::new(x.dtype().real(), x.shape(), x.order())?;
        let layout = super::gradient_layout(gradient, x.shape())?;
        apply(
            &PRELU_GRADIENTS,
            &[x, slopes.view(), gradient.relaid(&layout)],
            &[call.outputs[0], terms.view()],
            &Params::default(),
        );
        sum_to_shape(terms.view(), sums.view())?;
        sums.write_back();
        Ok(())
    }
}
