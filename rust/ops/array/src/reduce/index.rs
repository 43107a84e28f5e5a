//! Reductions to which the elements' places matter.

use nd4rs_core::{DType, Result, ensure};
use nd4rs_cpu::search::{self, Sought};
use nd4rs_op::{AxisMarks, Behaviour, Call, Reshaped, Spec, Specs, Traits, elements_of, mark_axes};

use super::reduced_shape;

/// The axes come from a second input if there is one, and else from the integer arguments.
fn lane_axes(call: &Call) -> Result<AxisMarks> {
    let [x] = call.first_inputs()?;
    match call.inputs.get(1) {
        Some(&axes) => mark_axes(&elements_of(axes)?, x.rank()),
        None => mark_axes(call.ints, x.rank()),
    }
}

/// Holds how a call says what it seeks.
pub struct IndexOf(pub fn(&Call) -> Result<Sought>);

impl Behaviour for IndexOf {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let (along, x) = (lane_axes(call)?, call.inputs[0]);
        let has_empty_lanes = x.shape().iter().zip(&along).any(|(&size, &marked)| marked && size == 0);
        let may_find_nothing = matches!((self.0)(call)?, Sought::FirstMatch(_) | Sought::LastMatch(_));
        ensure!(may_find_nothing || !has_empty_lanes, "an axis of length 0 has no extreme value");
        Spec::new(call.dtype_or(DType::I64)?, &reduced_shape(x, &along, call.flag_or(0, false))).alone()
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        let (x, along) = (call.inputs[0], lane_axes(call)?);
        let output = Reshaped::new(call.outputs[0], &reduced_shape(x, &along, true))?;
        search::index_of((self.0)(call)?, x, &along, output.view())?;
        output.write_back();
        Ok(())
    }
}

pub struct MarkLargest;

impl Behaviour for MarkLargest {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        lane_axes(call)?;
        Spec::like(call.inputs[0]).alone()
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        search::mark_largest(call.inputs[0], &lane_axes(call)?, call.outputs[0])
    }

    fn traits(&self, _: &Call) -> Traits {
        Traits::IN_PLACE
    }
}

/// Behind `INDArray.hashCode`.
pub struct Hash;

impl Behaviour for Hash {
    fn shapes(&self, _: &Call) -> Result<Specs> {
        Spec::new(DType::I64, &[]).alone()
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        search::hash(call.inputs[0], call.outputs[0])
    }
}
