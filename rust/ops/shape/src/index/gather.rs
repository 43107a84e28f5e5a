use nd4rs_core::memory::scratch;
use nd4rs_core::{Dims, Output, Result, Subview, View, ensure};
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_op::arguments::{ensure_shape, input_or, last_input, without_last_input};
use nd4rs_op::plan::write_reshaped;
use nd4rs_op::{Call, Plan, Reshaped, Spec, resolve_axis};
use nd4rs_spec::Picks;

use super::places::{Coordinates, Negatives, along, checked, places_in};

/// Fills `output` with the picked slices. They are numbered by any count of its axes, which start
/// at `axis`.
pub fn gather_into(
    cx: &Context,
    x: View,
    picks: &Picks,
    output: Output,
    axis: usize,
) -> Result<()> {
    let mut shape = Dims::from_slice(picks.each.shape());
    shape.insert(axis, picks.starts.len());
    write_reshaped(cx, output, &shape, |output| cx.gather(x, picks, output, axis))
}

/// Fills a vector with the elements at `places`, which count in row-major order.
pub fn gather_elements(cx: &Context, x: View, places: Vec<i64>, output: Output) -> Result<()> {
    let flat = Reshaped::new(cx, x, &[x.len()])?;
    cx.gather(flat.view(), &along(&flat.view(), 0, places)?, output, 0)
}

/// Replaces `axis` with the axes of the indices.
fn slices<'a>(
    x: View<'a>,
    axis: i64,
    indices: Vec<i64>,
    shape: &[usize],
    negatives: Negatives,
) -> Result<Plan<'a>> {
    let axis = resolve_axis(axis, x.rank())?;
    let places = checked(indices, &[x.shape()[axis]], negatives)?;
    let spec = Spec::new(x.dtype(), &[&x.shape()[..axis], shape, &x.shape()[axis + 1..]].concat());
    Plan::one(spec, move |cx, output| gather_into(cx, x, &along(&x, axis, places)?, output, axis))
}

/// The axis is a third input or the first integer argument. The indices are a second input or the
/// other integers.
pub fn gather(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let axis = input_or(call, 2, call.ints)?.first().copied().unwrap_or(0);
    if let Some(&indices) = call.inputs.get(1) {
        return slices(x, axis, elements_of(indices)?, indices.shape(), Negatives::Refused);
    }
    ensure!(call.ints.len() > 1, "the indices are missing");
    let indices = scratch::copy_of(&call.ints[1..])?;
    let shape: &[usize] = if indices.len() == 1 { &[] } else { &[indices.len()] };
    slices(x, axis, indices, shape, Negatives::Refused)
}

/// Copies the slices that the second input lists, along the axis in the integer argument.
pub fn take(call: Call) -> Result<Plan> {
    let [x, indices] = call.first_inputs()?;
    let [axis] = call.first_ints()?;
    slices(x, axis, elements_of(indices)?, &[indices.len()], Negatives::FromEnd)
}

/// The last input picks rows of the one before it, or else picks among several before it.
pub fn look_up(call: Call) -> Result<Plan> {
    let tables = without_last_input(call).inputs;
    let indices = last_input(call);
    if let [table] = *tables {
        return slices(table, 0, elements_of(indices)?, &[indices.len()], Negatives::Refused);
    }
    tables.iter().try_for_each(|&table| ensure_shape(table, tables[0].shape()))?;
    let places = places_in(indices, tables.len(), Negatives::Refused)?;
    let shape = [&[places.len()], tables[0].shape()].concat();
    Plan::one(Spec::new(tables[0].dtype(), &shape), move |cx, output| {
        let pair = |(row, &place): (usize, &i64)| {
            Ok((Subview::new(tables[place as usize]), Subview::new(output).at(0, row)?))
        };
        cx.copy_each(&scratch::try_collect(places.iter().enumerate().map(pair))?)
    })
}

fn by_coordinates(call: Call, negatives: Negatives) -> Result<Plan> {
    let [x, indices] = call.first_inputs()?;
    let coordinates = Coordinates::new(indices, x.shape(), negatives)?;
    Plan::one(Spec::new(x.dtype(), &coordinates.shape), move |cx, output| {
        gather_into(cx, x, &coordinates.picks(&x)?, output, 0)
    })
}

pub fn at_coordinates(call: Call) -> Result<Plan> {
    by_coordinates(call, Negatives::Refused)
}

pub fn take_at(call: Call) -> Result<Plan> {
    by_coordinates(call, Negatives::FromEnd)
}
