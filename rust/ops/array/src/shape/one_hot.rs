use nd4rs_core::{DType, Layout, Order, Result, View, invalid};
use nd4rs_cpu::elementwise::apply;
use nd4rs_cpu::formulas::comparison::PICK_BY_EQUALITY;
use nd4rs_op::{Behaviour, Call, Reshaped, Spec, Specs, leading_params, resolve_axis};

/// Integer arguments: the new axis, and its length. Floats: the value at each index, and the value elsewhere.
/// An index outside the axis marks nothing.
pub struct OneHot;

fn axis_and_depth(call: &Call) -> Result<(usize, usize)> {
    if call.inputs.len() > 1 {
        return Err(nd4rs_core::unsupported!("onehot with its depth or values as inputs"));
    }
    let [axis, depth] = call.first_ints()?;
    let depth = usize::try_from(depth).map_err(|_| invalid!("the depth {depth} is negative"))?;
    Ok((resolve_axis(axis, call.inputs[0].rank() + 1)?, depth))
}

impl Behaviour for OneHot {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let (axis, depth) = axis_and_depth(call)?;
        let mut spec = Spec::new(call.dtype_or(DType::F32)?, call.inputs[0].shape());
        spec.shape.insert(axis, depth);
        spec.alone()
    }

    fn run_on_cpu(&self, call: &Call) -> Result<()> {
        let ((axis, depth), output) = (axis_and_depth(call)?, call.outputs[0]);
        if output.is_empty() {
            return Ok(());
        }
        let shape_with = |size_of: &dyn Fn(usize) -> usize| (0..output.rank()).map(size_of).collect::<Vec<_>>();
        let indices = Reshaped::new(call.inputs[0], &shape_with(&|i| if i == axis { 1 } else { output.shape()[i] }))?;
        let layout = Layout::dense(&shape_with(&|i| if i == axis { depth } else { 1 }), Order::RowMajor)?;
        let mut places: Vec<f64> = (0..depth).map(|place| place as f64).collect();
        let params = leading_params(&[call.float_or(0, 1.0), call.float_or(1, 0.0)]);
        apply(&PICK_BY_EQUALITY, &[indices.view(), View::of_slice(&mut places, &layout)], &[output], &params);
        Ok(())
    }
}
