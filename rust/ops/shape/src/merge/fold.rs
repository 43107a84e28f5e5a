use nd4rs_core::{DType, Order, Output, Result, Subview, Tensor, View};
use nd4rs_dispatch::Context;
use nd4rs_op::arguments::{dtype_or_int, ensure_shape, last_input, without_last_input};
use nd4rs_op::{Call, Plan, Spec, mark_axes};
use nd4rs_spec::formulas::arithmetic::{ADD, DIVIDE, MAXIMUM, WEIGHTED_SUM};
use nd4rs_spec::formulas::comparison::EQUAL;
use nd4rs_spec::{IndexReduction, Params, leading_params, shared_type};

use crate::index::mask::select_into;

#[derive(Clone, Copy, PartialEq)]
pub enum Merge {
    Sum,
    Mean,
    Max,
}

/// The first input, whose shape all must have.
fn model<'a>(call: Call<'a>) -> Result<View<'a>> {
    let [first] = call.first_inputs()?;
    call.inputs.iter().try_for_each(|&input| ensure_shape(input, first.shape()))?;
    Ok(first)
}

fn divide(cx: &Context, x: View, count: f64, output: Output) -> Result<()> {
    let inputs = [x, View::scalar(&count)];
    cx.map_as(x.dtype().computed_as(), &DIVIDE, &inputs, &[output], &Params::default())
}

pub fn merge(call: Call, kind: Merge) -> Result<Plan> {
    Plan::one(Spec::like(model(call)?), move |cx, output| {
        let (inputs, shared) = (call.inputs, shared_type(call.inputs));
        // The output can hold the running total if it has the working type, and no input that is
        // read later lies there.
        let holds_total =
            output.dtype() == shared && !inputs.iter().skip(2).any(|input| input.overlaps(&output));
        let spare = (!holds_total)
            .then(|| cx.scratch(shared, output.shape(), output.order()))
            .transpose()?;
        let total = spare.as_ref().map_or(output, Tensor::output);
        let mut so_far = inputs[0];
        // Scaling by a power of two is exact, and keeps the sum of a mean in range.
        let is_scaled = kind == Merge::Mean && shared.is_float();
        let weight =
            if is_scaled { (inputs.len().next_power_of_two() as f64).recip() } else { 1.0 };
        let formula = match kind {
            Merge::Max => &MAXIMUM,
            _ if is_scaled => &WEIGHTED_SUM,
            _ => &ADD,
        };
        for (step, &input) in inputs[1..].iter().enumerate() {
            let weights = leading_params(&[if step == 0 { weight } else { 1.0 }, weight]);
            cx.map_as(shared, formula, &[so_far, input], &[total], &weights)?;
            so_far = total.view();
        }
        if kind == Merge::Mean {
            divide(cx, so_far, inputs.len() as f64 * weight, output)
        } else {
            cx.copy(so_far, output)
        }
    })
}

/// Writes the number of the first input that has the largest value.
fn write_winners(cx: &Context, inputs: &[View], output: Output) -> Result<()> {
    let new_axis = output.rank();
    let shape = [output.shape(), &[inputs.len()]].concat();
    let stacked = cx.scratch(shared_type(inputs), &shape, Order::RowMajor)?;
    for (number, &input) in inputs.iter().enumerate() {
        cx.copy(input, Subview::new(stacked.output()).at(new_axis, number)?.output())?;
    }
    let winners = Subview::new(output).with_axis(new_axis, 1)?;
    let along = mark_axes(&[-1], shape.len())?;
    cx.index_of(IndexReduction::Largest, stacked.view(), &along, winners.output())
}

pub fn index_of_max(call: Call) -> Result<Plan> {
    let spec = Spec { dtype: dtype_or_int(call, 0, DType::I32)?, ..Spec::like(model(call)?) };
    Plan::one(spec, move |cx, output| write_winners(cx, call.inputs, output))
}

pub fn gradient(call: Call, kind: Merge) -> Result<Plan> {
    let inputs = without_last_input(call).inputs;
    let gradient = last_input(call);
    let shape = model(call)?.layout().shape();
    Plan::many(inputs.iter().copied().map(Spec::like), move |cx, outputs| {
        if kind != Merge::Max {
            let shares = if kind == Merge::Mean { inputs.len() } else { 1 };
            let write_share = |&output| divide(cx, gradient, shares as f64, output);
            return outputs.iter().try_for_each(write_share);
        }
        let winners = cx.scratch(DType::I64, shape, Order::RowMajor)?;
        let has_won = cx.scratch(DType::Bool, shape, Order::RowMajor)?;
        write_winners(cx, inputs, winners.output())?;
        for (&output, number) in outputs.iter().zip(0_i64..) {
            let compared = [winners.view(), View::scalar(&number)];
            cx.map(&EQUAL, &compared, &[has_won.output()], &Params::default())?;
            select_into(cx, has_won.view(), gradient, View::scalar(&0_u8), output)?;
        }
        Ok(())
    })
}
