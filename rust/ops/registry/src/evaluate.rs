//! Ops as nodes of a graph, whose values are Rust's own arrays.

use nd4rs_core::{DType, Dims, Order, Output, Result, Tensor, View, ensure};
use nd4rs_dispatch::Context;
use nd4rs_op::{Arguments, Call, Op, Spec};
use smallvec::SmallVec;

use crate::execute::plan_without_outputs;

/// Runs an op into new row-major arrays of these types. It refuses an op that would change an input.
pub fn evaluate(
    cx: &Context,
    op: &Op,
    inputs: &[View],
    arguments: &Arguments,
    dtypes: &[DType],
) -> Result<SmallVec<[Tensor; 1]>> {
    ensure!(op.changed_inputs == 0, "it changes an input");
    let call = Call { inputs, outputs: &[], changed: &[], arguments, cx };
    let plan = plan_without_outputs(op, call)?;
    ensure!(plan.specs().len() == dtypes.len(), "it has {} outputs", plan.specs().len());
    let allocate = |(spec, &dtype): (&Spec, _)| cx.scratch(dtype, &spec.shape, Order::RowMajor);
    let results: SmallVec<[Tensor; 1]> =
        plan.specs().iter().zip(dtypes).map(allocate).collect::<Result<_>>()?;
    let outputs: SmallVec<[Output; 1]> = results.iter().map(Tensor::output).collect();
    if plan.specs().iter().map(|spec| &spec.dtype).eq(dtypes) {
        plan.run(cx, &outputs)?;
    } else {
        // Some ops adapt to other outputs than they would ask for, but only if they see them.
        let plan = op.behaviour.plan(Call { outputs: &outputs, ..call })?;
        let shapes = plan.specs().iter().map(|spec| spec.shape.as_slice());
        ensure!(shapes.eq(outputs.iter().map(|it| it.shape())), "its outputs' shapes changed");
        plan.run(cx, &outputs)?;
    }
    drop(outputs);
    Ok(results)
}

/// Checks a call, and returns the shape of its first output.
pub fn shape_of_result(
    cx: &Context,
    op: &Op,
    inputs: &[View],
    arguments: &Arguments,
) -> Result<Dims> {
    let call = Call { inputs, outputs: &[], changed: &[], arguments, cx };
    Ok(plan_without_outputs(op, call)?.into_specs().swap_remove(0).shape)
}
