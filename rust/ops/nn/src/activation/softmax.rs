//! Softmax and its logarithm. The integer argument names the axis, by default the last.

use nd4rs_core::{Dims, Result, Tensor, View};
use nd4rs_dispatch::Context;
use nd4rs_op::{AxisMarks, Behaviour, Call, Plan, Spec, Traits, mark_axes};
use nd4rs_spec::formulas::layer::{EXP_OF_DIFFERENCE, MINUS_BOTH, MINUS_PRODUCT};
use nd4rs_spec::formulas::totals::LOGARITHM;
use nd4rs_spec::{Fold, Params, Reduction};

use super::gradient_layout;
use crate::channels::ensure_float;

fn lane_axis(call: &Call, x: View) -> Result<AxisMarks> {
    mark_axes(&[call.int_or(0, -1)], x.rank())
}

pub struct Softmax;

impl Behaviour for Softmax {
    fn plan<'a>(&'a self, call: Call<'a>) -> Result<Plan<'a>> {
        let x = call.inputs[0];
        let along = lane_axis(&call, x)?;
        ensure_float("input", x)?;
        Plan::one(Spec::like(x), move |cx, output| cx.softmax(x, &along, output))
    }

    fn run_if_plain(&self, call: &Call) -> Option<Result<()>> {
        let (&[x], &[output]) = (call.inputs, call.outputs) else { return None };
        let along = lane_axis(call, x).ok()?;
        let is_plain = x.dtype().is_float() && x.shape() == output.shape();
        is_plain.then(|| call.cx.softmax(x, &along, output))
    }

    fn traits(&self, _: &Call) -> Traits {
        Traits::IN_PLACE
    }
}

pub fn gradient(call: Call) -> Result<Plan> {
    let [x, gradient] = call.first_inputs()?;
    let layout = gradient_layout(gradient, x.shape())?;
    let along = lane_axis(&call, x)?;
    ensure_float("input", x)?;
    Plan::one(Spec::like(x), move |cx, output| {
        cx.softmax_gradient(x, gradient.relaid(&layout), &along, output)
    })
}

/// One value for each lane, in a shape that broadcasts to the first input.
fn per_lane(cx: &Context, reduction: Reduction, inputs: &[View], along: &[bool]) -> Result<Tensor> {
    let x = inputs[0];
    let shape: Dims =
        x.shape().iter().zip(along).map(|(&size, &marked)| if marked { 1 } else { size }).collect();
    let values = cx.scratch(x.dtype().real(), &shape, x.order())?;
    cx.reduce(reduction, inputs, along, &Params::default(), values.output())?;
    Ok(values)
}

/// It never takes the logarithm of a probability, which could have rounded to zero.
pub fn log_softmax(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let along = lane_axis(&call, x)?;
    ensure_float("input", x)?;
    Plan::one(Spec::like(x), move |cx, output| {
        let max = Reduction { map: None, fold: Fold::Max, finish: None };
        let log_sum_exp =
            Reduction { map: Some(&EXP_OF_DIFFERENCE), fold: Fold::Sum, finish: Some(&LOGARITHM) };
        let largest = per_lane(cx, max, &[x], &along)?;
        let log_sum = per_lane(cx, log_sum_exp, &[x, largest.view()], &along)?;
        cx.map(&MINUS_BOTH, &[x, largest.view(), log_sum.view()], &[output], &Params::default())
    })
}

pub fn log_softmax_gradient(call: Call) -> Result<Plan> {
    let [x, gradient] = call.first_inputs()?;
    let along = lane_axis(&call, x)?;
    let layout = gradient_layout(gradient, x.shape())?;
    ensure_float("input", x)?;
    Plan::one(Spec::like(x), move |cx, output| {
        let gradient = gradient.relaid(&layout);
        let probabilities = cx.scratch(x.dtype().real(), x.shape(), x.order())?;
        cx.softmax(x, &along, probabilities.output())?;
        let total = per_lane(cx, Reduction::SUM, &[gradient], &along)?;
        let inputs = [gradient, probabilities.view(), total.view()];
        cx.map(&MINUS_PRODUCT, &inputs, &[output], &Params::default())
    })
}
