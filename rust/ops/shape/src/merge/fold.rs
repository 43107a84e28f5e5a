use nd4rs_core::{DType, Order, Result, Tensor, View};
use nd4rs_cpu::copy::copy;
use nd4rs_cpu::elementwise::{Params, apply, apply_as, shared_type};
use nd4rs_cpu::formulas::arithmetic::{ADD, DIVIDE, MAXIMUM, WEIGHTED_SUM};
use nd4rs_cpu::formulas::comparison::EQUAL;
use nd4rs_cpu::search::{Sought, index_of};
use nd4rs_op::{Call, Spec, leading_params, mark_axes};

use crate::arguments::{dtype_or_int, ensure_shape, last_input, without_last_input};
use crate::index::mask::select_into;
use crate::plan::Plan;
use crate::window::Window;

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

fn divide(x: View, count: f64, output: View) {
    apply_as(x.dtype().computed_as(), &DIVIDE, &[x, View::scalar(&count)], &[output], &Params::default());
}

pub fn merge(call: Call, kind: Merge) -> Result<Plan> {
    Plan::one(Spec::like(model(call)?), move |output| {
        let (inputs, shared) = (call.inputs, shared_type(call.inputs));
        // The output can hold the running total if it has the working type, and no input that is read later lies there.
        let holds_total = output.dtype() == shared && !inputs.iter().skip(2).any(|input| input.overlaps(&output));
        let spare = (!holds_total).then(|| Tensor::new(shared, output.shape(), output.order())).transpose()?;
        let (total, mut so_far) = (spare.as_ref().map_or(output, Tensor::view), inputs[0]);
        // Scaling by a power of two is exact, and keeps the sum of a mean in range.
        let is_scaled = kind == Merge::Mean && shared.is_float();
        let weight = if is_scaled { (inputs.len().next_power_of_two() as f64).recip() } else { 1.0 };
        let formula = match kind {
            Merge::Max => &MAXIMUM,
            _ if is_scaled => &WEIGHTED_SUM,
            _ => &ADD,
        };
        for (step, &input) in inputs[1..].iter().enumerate() {
            let weights = leading_params(&[if step == 0 { weight } else { 1.0 }, weight]);
            apply_as(shared, formula, &[so_far, input], &[total], &weights);
            so_far = total;
        }
        if kind == Merge::Mean {
            divide(so_far, inputs.len() as f64 * weight, output)
        } else {
            copy(so_far, output)
        }
        Ok(())
    })
}

/// Writes the number of the first input that has the largest value.
fn write_winners(inputs: &[View], output: View) -> Result<()> {
    let stacked = Tensor::new(shared_type(inputs), &[output.shape(), &[inputs.len()]].concat(), Order::RowMajor)?;
    for (number, &input) in inputs.iter().enumerate() {
        copy(input, Window::new(stacked.view()).at(output.rank(), number)?.view());
    }
    let winners = Window::new(output).with_axis(output.rank(), 1)?;
    index_of(Sought::Largest, stacked.view(), &mark_axes(&[-1], output.rank() + 1)?, winners.view())
}

pub fn index_of_max(call: Call) -> Result<Plan> {
    let spec = Spec { dtype: dtype_or_int(call, 0, DType::I32)?, ..Spec::like(model(call)?) };
    Plan::one(spec, move |output| write_winners(call.inputs, output))
}

pub fn gradient(call: Call, kind: Merge) -> Result<Plan> {
    let (inputs, gradient, shape) = (without_last_input(call).inputs, last_input(call), model(call)?.layout().shape());
    Plan::many(inputs.iter().copied().map(Spec::like), move |outputs| {
        if kind != Merge::Max {
            let shares = if kind == Merge::Mean { inputs.len() } else { 1 };
            outputs.iter().for_each(|&output| divide(gradient, shares as f64, output));
            return Ok(());
        }
        let (winners, has_won) =
            (Tensor::new(DType::I64, shape, Order::RowMajor)?, Tensor::new(DType::Bool, shape, Order::RowMajor)?);
        write_winners(inputs, winners.view())?;
        for (&output, number) in outputs.iter().zip(0_i64..) {
            apply(&EQUAL, &[winners.view(), View::scalar(&number)], &[has_won.view()], &Params::default());
            select_into(has_won.view(), gradient, View::scalar(&0_u8), output);
        }
        Ok(())
    })
}
