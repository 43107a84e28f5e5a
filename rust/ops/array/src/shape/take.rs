use nd4rs_core::{Result, ensure};
use nd4rs_cpu::copy::copy;
use nd4rs_op::{Behaviour, Call, Spec, Specs, elements_of, resolve_axis};

/// Copies the slices that the second input lists, along the axis in the integer argument.
pub struct Take;

fn axis_and_indices(call: &Call) -> Result<(usize, Vec<i64>)> {
    let ([x, indices], [axis]) = (call.first_inputs()?, call.first_ints()?);
    let (axis, indices) = (resolve_axis(axis, x.rank())?, elements_of::<i64>(indices)?);
    let size = x.shape()[axis] as i64;
    for index in &indices {
        ensure!((0..size).contains(index), "index {index} is outside an axis of length {size}");
    }
    Ok((axis, indices))
}

impl Behaviour for Take {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let (axis, indices) = axis_and_indices(call)?;
        let mut spec = Spec::new(call.inputs[0].dtype(), call.inputs[0].shape());
        spec.shape[axis] = indices.len();
        spec.alone()
    }

    fn run_on_cpu(&self, call: &Call) -> Result<()> {
        let ((axis, indices), x, output) = (axis_and_indices(call)?, call.inputs[0], call.outputs[0]);
        let other_axes = || (0..x.rank()).filter(|&other| other != axis);
        let (source, target) = (x.select(other_axes())?, output.select(other_axes())?);
        for (place, index) in indices.into_iter().enumerate() {
            let (from, to) = (index as isize * x.strides()[axis], place as isize * output.strides()[axis]);
            copy(x.part(from, &source), output.part(to, &target));
        }
        Ok(())
    }
}
