//! Sorting, and the values at given ranks. NaN comes last in either direction.

use nd4rs_core::memory::scratch;
use nd4rs_core::{
    Bool, DType, Dims, Order, Output, Result, Subview, Tensor, View, ensure, invalid,
};
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_op::arguments::{count, ensure_shape, input_or, scalar_of};
use nd4rs_op::plan::{copy_reshaped, shaped, write_reshaped};
use nd4rs_op::{AxisMarks, Call, Plan, Spec, mark_axes};
use nd4rs_spec::Direction;

use crate::axes::{marked_last, sides_with};
use crate::index::gather::gather_elements;
use crate::index::places::{Negatives, places_in};

fn direction(is_descending: bool) -> Direction {
    if is_descending { Direction::Descending } else { Direction::Ascending }
}

/// Sorts the lanes along the axes in the integer arguments, downwards if the flag is set.
pub fn sort(call: Call) -> Result<Plan> {
    let [x] = call.first_inputs()?;
    let along = mark_axes(call.ints, x.rank())?;
    Plan::one(Spec::like(x), move |cx, output| {
        cx.sort(x, &along, direction(call.flag_or(0, false)), output)
    })
}

/// The float is the percentage, and the integer arguments are the axes. `position` takes its
/// fraction and a lane's length.
fn ranked<'a>(
    call: Call<'a>,
    dtype: DType,
    keeps_axes: bool,
    position: impl Fn(f64, f64) -> f64,
) -> Result<Plan<'a>> {
    let [x] = call.first_inputs()?;
    let [percent] = call.first_floats()?;
    ensure!((0.0..=100.0).contains(&percent), "the percentage {percent} is not between 0 and 100");
    let along = mark_axes(call.ints, x.rank())?;
    let len = sides_with(x, &along, true).iter().product::<usize>() as f64;
    ensure!(len > 0.0, "an empty lane has no percentile");
    let position = position(percent / 100.0, len).clamp(0.0, len - 1.0);
    let kept: Dims =
        (0..x.rank()).map(|axis| if along[axis] { 1 } else { x.shape()[axis] }).collect();
    let shape = if keeps_axes { kept.clone() } else { sides_with(x, &along, false) };
    let spec = Spec::new(dtype, &shape);
    if matches!(dtype, DType::I64 | DType::U64) && position.fract() == 0.0 {
        return Plan::one(spec, move |cx, output| {
            pick_ranked(cx, x, &along, position as usize, output)
        });
    }
    Plan::one(spec, move |cx, output| {
        write_reshaped(cx, output, &kept, |output| cx.quantile(x, &along, position, output))
    })
}

/// Writes the element of each lane that has this rank. It keeps the digits that a quantile in
/// DOUBLE would lose.
fn pick_ranked(cx: &Context, x: View, along: &[bool], rank: usize, output: Output) -> Result<()> {
    if output.is_empty() {
        return Ok(());
    }
    let lanes_last = Subview::new(x).permuted(marked_last(along))?;
    let lanes = cx.scratch(x.dtype(), &[output.len(), x.len() / output.len()], Order::RowMajor)?;
    copy_reshaped(cx, lanes_last.view(), lanes.output())?;
    cx.sort(lanes.view(), &[false, true], Direction::Ascending, lanes.output())?;
    copy_reshaped(cx, Subview::new(lanes.view()).at(1, rank)?.view(), output)
}

/// `INDArray.percentile`, which is NumPy's with the Weibull method.
pub fn interpolated_percentile(call: Call) -> Result<Plan> {
    let keeps_axes = false;
    ranked(call, call.dtype_or(DType::F64)?, keeps_axes, |fraction, len| {
        fraction * (len + 1.0) - 1.0
    })
}

/// The median of a whole array of integers, in their type, with all its digits and rounded toward
/// zero.
pub fn integer_median(call: Call) -> Result<Plan> {
    let [x] = call.first_inputs()?;
    ensure!(!x.dtype().is_float(), "the elements must be integers");
    ensure!(!x.is_empty(), "an empty array has no median");
    Plan::one(Spec::new(x.dtype(), &[]), move |cx, output| {
        let sorted = cx.scratch(x.dtype(), &[x.len()], Order::RowMajor)?;
        copy_reshaped(cx, x, sorted.output())?;
        cx.sort(sorted.view(), &[true], Direction::Ascending, sorted.output())?;
        let lower = Subview::new(sorted.view()).at(0, (x.len() - 1) / 2)?;
        let upper = Subview::new(sorted.view()).at(0, x.len() / 2)?;
        if x.dtype() == DType::U64 {
            let median = u64::midpoint(scalar_of(lower.view())?, scalar_of(upper.view())?);
            cx.write_values(&[median], output)
        } else {
            let median = i64::midpoint(scalar_of(lower.view())?, scalar_of(upper.view())?);
            cx.write_values(&[median], output)
        }
    })
}

/// The second float picks the lower (0), higher (1) or nearest (2) element, and the third keeps the
/// axes.
pub fn percentile(call: Call) -> Result<Plan> {
    let round: fn(f64) -> f64 = match call.float_or(1, 2.0) {
        0.0 => f64::floor,
        1.0 => f64::ceil,
        2.0 => |position| (position - 0.5).ceil(),
        other => return Err(invalid!("{other} is not a kind of interpolation")),
    };
    let keeps_axes = call.float_or(2, 0.0) != 0.0;
    ranked(call, call.inputs[0].dtype(), keeps_axes, |fraction, len| round(fraction * (len - 1.0)))
}

/// Marks the last axis, and checks that it has at least `needed` places.
fn last_axis(x: View, needed: usize) -> Result<AxisMarks> {
    ensure!(
        x.shape().last().is_some_and(|&side| needed <= side),
        "the last axis has fewer than {needed} places"
    );
    mark_axes(&[-1], x.rank())
}

/// The second input is a rank along the last axis, from the top if the integer argument is set.
pub fn nth(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let rank = count(scalar_of(call.inputs[1])?)?;
    let along = last_axis(x, rank + 1)?;
    Plan::one(shaped(x, &x.shape()[..x.rank() - 1]), move |cx, output| {
        let sorted = cx.scratch(x.dtype(), x.shape(), Order::RowMajor)?;
        cx.sort(x, &along, direction(call.int_or(0, 0) != 0), sorted.output())?;
        cx.copy(Subview::new(sorted.view()).at(x.rank() - 1, rank)?.view(), output)
    })
}

/// The places of the `k` largest values in each row, which has at least that many.
fn top_places(cx: &Context, x: View, k: usize, by_value: bool) -> Result<Tensor> {
    let shape = [&x.shape()[..x.rank() - 1], &[k]].concat();
    let places = cx.scratch(DType::I64, &shape, Order::RowMajor)?;
    let along = mark_axes(&[-1], x.rank())?;
    cx.leading_places(x, &along, Direction::Descending, by_value, places.output())?;
    Ok(places)
}

/// The largest values along the last axis, and their places. Their number is a second input or the
/// first integer argument. They are sorted unless the flag is false. ND4J's `TopK` class sends that
/// flag as an integer before the number.
pub fn top(call: Call) -> Result<Plan> {
    let (ints, by_value) = match (call.ints, call.flags) {
        ([sorted @ (0 | 1), (1..)], []) => (&call.ints[1..], *sorted == 1),
        _ => (call.ints, call.flag_or(0, true)),
    };
    let x = call.inputs[0];
    let k = count(input_or(call, 1, ints)?.first().copied().unwrap_or(1))?;
    last_axis(x, k)?;
    let (&side, batch) = x.layout().shape().split_last().expect("the last axis was checked");
    let shape = [batch, &[k]].concat();
    Plan::many([x.dtype(), DType::I64].map(|dtype| Spec::new(dtype, &shape)), move |cx, outputs| {
        let within_rows = top_places(cx, x, k, by_value)?;
        let mut places: Vec<i64> = elements_of(within_rows.view())?;
        for (row, places) in places.chunks_mut(k.max(1)).enumerate() {
            places.iter_mut().for_each(|place| *place += (row * side) as i64);
        }
        write_reshaped(cx, outputs[0], &[places.len()], |values| {
            gather_elements(cx, x, places, values)
        })?;
        cx.copy(within_rows.view(), outputs[1])
    })
}

/// Whether each row's target column is among the largest, of which the integer argument gives the
/// number.
pub fn is_in_top(call: Call) -> Result<Plan> {
    let [x, targets] = call.first_inputs()?;
    let k = count(call.ints[0])?;
    let &[rows, columns] = x.shape() else {
        return Err(invalid!("the predictions must be a matrix"));
    };
    ensure_shape(targets, &[rows])?;
    let targets = places_in(targets, columns, Negatives::Refused)?;
    let k = k.min(columns);
    Plan::one(Spec::new(DType::Bool, &[rows]), move |cx, output| {
        let by_value = false;
        let places: Vec<i64> = elements_of(top_places(cx, x, k, by_value)?.view())?;
        let is_in =
            |(row, target): (usize, &i64)| Bool::from(places[row * k..][..k].contains(target));
        let answers: Vec<Bool> = scratch::collect(targets.iter().enumerate().map(is_in))?;
        cx.write_values(&answers, output)
    })
}
