//! Reductions to which the elements' places matter.

use nd4rs_core::{DType, Output, Result, View, ensure};
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_op::plan::write_reshaped;
use nd4rs_op::{AxisMarks, Behaviour, Call, Plan, Spec, mark_axes};
use nd4rs_spec::IndexReduction;

use super::result::{axes_if_plain, reduced_shape, result_spec};

/// The axes come from a second input if there is one, and else from the integer arguments.
fn lane_axes(call: &Call) -> Result<AxisMarks> {
    let [x] = call.first_inputs()?;
    match call.inputs.get(1) {
        Some(&axes) => mark_axes(&elements_of(axes)?, x.rank()),
        None => mark_axes(call.ints, x.rank()),
    }
}

fn search(
    cx: &Context,
    reduction: IndexReduction,
    x: View,
    along: &[bool],
    output: Output,
) -> Result<()> {
    write_reshaped(cx, output, &reduced_shape(x, along, true), |output| {
        cx.index_of(reduction, x, along, output)
    })
}

/// Holds how a call says what it seeks.
pub struct IndexOf(pub fn(&Call) -> Result<IndexReduction>);

impl Behaviour for IndexOf {
    fn plan<'a>(&'a self, call: Call<'a>) -> Result<Plan<'a>> {
        let along = lane_axes(&call)?;
        let x = call.inputs[0];
        let reduction = self.0(&call)?;
        let has_empty_lanes =
            x.shape().iter().zip(&along).any(|(&size, &marked)| marked && size == 0);
        let may_find_nothing =
            matches!(reduction, IndexReduction::FirstMatch(_) | IndexReduction::LastMatch(_));
        ensure!(may_find_nothing || !has_empty_lanes, "an axis of length 0 has no extreme value");
        let spec = result_spec(&call, &along, DType::I64)?;
        Plan::one(spec, move |cx, output| search(cx, reduction, x, &along, output))
    }

    fn run_if_plain(&self, call: &Call) -> Option<Result<()>> {
        let (&[x], &[output]) = (call.inputs, call.outputs) else { return None };
        let along = axes_if_plain(call).filter(|_| !x.is_empty())?;
        let reduction = self.0(call).ok()?;
        Some(search(call.cx, reduction, x, &along, output))
    }
}

pub fn mark_largest(call: Call) -> Result<Plan> {
    let along = lane_axes(&call)?;
    let x = call.inputs[0];
    Plan::one(Spec::like(x), move |cx, output| cx.mark_largest(x, &along, output))
}

/// Behind `INDArray.hashCode`.
pub fn hash(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    Plan::one(Spec::new(DType::I64, &[]), move |cx, output| cx.hash(x, output))
}
