//! Each op here returns its first input with some places changed, in the order of the indices.

use nd4rs_core::memory::scratch;
use nd4rs_core::{
    Dims, Layout, Output, Result, Subview, Tensor, View, broadcasts_to, ensure, invalid,
};
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_op::arguments::{count, ensure_fits, ensure_shape, input_or, sizes};
use nd4rs_op::{AxisMarks, Call, Plan, Reshaped, Spec, mark_axes, resolve_axis};
use nd4rs_spec::{Combine, Picks};

use super::places::{Coordinates, Negatives, along, checked, places_in, sub_arrays};
use crate::axes::{axes_with, marked_last, sides_with};

/// `updates` holds one slice after another in row-major order.
pub fn scatter_into(
    cx: &Context,
    combine: Combine,
    updates: View,
    picks: &Picks,
    output: Output,
) -> Result<()> {
    let shape = [&[picks.starts.len()], picks.each.shape()].concat();
    let updates = Reshaped::new(cx, updates, &shape)?;
    cx.scatter(combine, updates.view(), 0, output, picks)
}

/// A copy of `x`, with `updates` combined into the slices that `picks` finds in it.
fn updated<'a>(
    x: View<'a>,
    combine: Combine,
    updates: Subview<'a>,
    picks: impl FnOnce(&Layout) -> Result<Picks> + 'a,
) -> Result<Plan<'a>> {
    Plan::one(Spec::like(x), move |cx, output| {
        let given = updates.view();
        // These ops may run in place, so the updates can be the very elements of the output.
        let save = || cx.duplicate(given, given.dtype(), given.order());
        let saved = given.overlaps(&output).then(save).transpose()?;
        let updates = saved.as_ref().map_or(given, Tensor::view);
        cx.copy(x, output)?;
        scatter_into(cx, combine, updates, &picks(&output)?, output)
    })
}

/// The inputs are the array, indices along its first axis, and a slice for each.
pub fn into_slices(call: Call, combine: Combine) -> Result<Plan> {
    let [x, indices, updates] = call.first_inputs()?;
    let (&side, each) =
        x.shape().split_first().ok_or_else(|| invalid!("a scalar has no slices"))?;
    ensure_fits(updates, &[indices.shape(), each].concat())?;
    let places = places_in(indices, side, Negatives::Refused)?;
    updated(x, combine, Subview::new(updates), |output| along(output, 0, places))
}

pub fn at_coordinates(call: Call, combine: Combine) -> Result<Plan> {
    let [x, indices, updates] = call.first_inputs()?;
    let coordinates = Coordinates::new(indices, x.shape(), Negatives::Refused)?;
    ensure_shape(updates, &coordinates.shape)?;
    updated(x, combine, Subview::new(updates), move |output| coordinates.picks(output))
}

/// The inputs are coordinates, what to add there, and the shape of the zeros to add it to.
pub fn into_zeros(call: Call) -> Result<Plan> {
    let [indices, updates, shape] = call.first_inputs()?;
    let shape = sizes(&elements_of(shape)?)?;
    let coordinates = Coordinates::new(indices, &shape, Negatives::Refused)?;
    ensure_shape(updates, &coordinates.shape)?;
    Plan::one(Spec::new(updates.dtype(), &shape), move |cx, output| {
        cx.zero(output)?;
        scatter_into(cx, Combine::Add, updates, &coordinates.picks(&output)?, output)
    })
}

/// The number of sub-arrays that span the marked axes.
fn sub_array_count(x: View, spanned: &[bool]) -> usize {
    sides_with(x, spanned, false).iter().product()
}

/// The inputs are the array and the updates. The integer arguments are ND4J's `UpdateOp`, then the
/// axes that a sub-array spans and the sub-arrays' numbers, each list after its length. A third
/// input may hold the numbers instead. ND4J's `ScatterUpdate` class sends this op's name with the
/// inputs of `scatter_upd`, and no integers.
pub fn into_sub_arrays(call: Call) -> Result<Plan> {
    use Combine::{Add, Divide, Multiply, Replace, ReverseDivide, ReverseSubtract, Subtract};
    if call.ints.is_empty() {
        return into_slices(call, Replace);
    }
    let [x, updates] = call.first_inputs()?;
    let [code, axis_count] = call.first_ints()?;
    let combines = [Add, Subtract, Multiply, Divide, ReverseSubtract, ReverseDivide, Replace];
    let combine =
        *combines.get(count(code)?).ok_or_else(|| invalid!("{code} is not a kind of update"))?;
    let Some((axes, rest)) = call.ints[2..].split_at_checked(count(axis_count)?) else {
        return Err(invalid!("axes are missing"));
    };
    let spanned = mark_axes(axes, x.rank())?;
    let spanned_in_updates = mark_axes(axes, updates.rank())?;
    let numbers = input_or(call, 2, rest.get(1..).unwrap_or_default())?;
    let numbers = checked(numbers, &[sub_array_count(x, &spanned)], Negatives::Refused)?;
    let given = sub_array_count(updates, &spanned_in_updates);
    ensure!(given == numbers.len(), "{given} updates do not pair with {} indices", numbers.len());
    ensure!(
        sides_with(updates, &spanned_in_updates, true) == sides_with(x, &spanned, true),
        "the sub-arrays differ in shape"
    );
    let updates = Subview::new(updates).permuted(marked_last(&spanned_in_updates))?;
    updated(x, combine, updates, move |output| sub_arrays(output, &spanned, numbers))
}

/// Writes the second input, broadcast, at every combination of the indices in the further inputs.
/// The integer arguments are the axes of those, in rising order.
pub fn put(call: Call) -> Result<Plan> {
    let [x, values] = call.first_inputs()?;
    ensure!(call.ints.len() + 2 == call.inputs.len(), "each list of indices needs one axis");
    let picked = mark_axes(call.ints, x.rank())?;
    let mut shape = Dims::from_slice(x.shape());
    let mut lists = Vec::new();
    let are_distinct = picked.iter().filter(|&&is_picked| is_picked).count() == call.ints.len();
    ensure!(
        !call.ints.is_empty() && are_distinct,
        "the lists need different axes, and there must be one"
    );
    for (&axis, &indices) in call.ints.iter().zip(&call.inputs[2..]) {
        let axis = resolve_axis(axis, x.rank())?;
        shape[axis] = indices.len();
        lists.push((axis, places_in(indices, x.shape()[axis], Negatives::FromEnd)?));
    }
    ensure!(
        broadcasts_to(values.shape(), &shape),
        "{values:?} does not broadcast to the {shape:?} picked places"
    );
    let kept: Dims = axes_with(&picked, false).collect();
    let picked_first = lists.iter().map(|&(axis, _)| axis).chain(kept.clone());
    let values = Subview::new(values).broadcast(&shape)?.permuted(picked_first)?;
    updated(x, Combine::Replace, values, move |output| {
        let mut starts: Vec<isize> = vec![0];
        for (axis, places) in &lists {
            let stride = output.strides()[*axis];
            let from = |start| places.iter().map(move |&place| start + place as isize * stride);
            let mut longer = scratch::with_capacity(starts.len().saturating_mul(places.len()))?;
            longer.extend(starts.into_iter().flat_map(from));
            starts = longer;
        }
        Ok(Picks { each: output.select(kept)?, starts })
    })
}

/// The inputs are the array, coordinates, and values that broadcast to the places.
pub fn put_at(call: Call) -> Result<Plan> {
    let [x, indices, values] = call.first_inputs()?;
    let coordinates = Coordinates::new(indices, x.shape(), Negatives::FromEnd)?;
    ensure!(
        broadcasts_to(values.shape(), &coordinates.shape),
        "{values:?} does not fill {} places",
        coordinates.count
    );
    let values = Subview::new(values).broadcast(&coordinates.shape)?;
    updated(x, Combine::Replace, values, move |output| coordinates.picks(output))
}

/// The second input lists pairs of sub-arrays to swap, and none twice. They span the axes in the
/// integer arguments, or are single elements if there are none.
pub fn swap_sub_arrays(call: Call) -> Result<Plan> {
    let [x, pairs] = call.first_inputs()?;
    let spanned = if call.ints.is_empty() {
        AxisMarks::from_elem(false, x.rank())
    } else {
        mark_axes(call.ints, x.rank())?
    };
    let numbers = places_in(pairs, sub_array_count(x, &spanned), Negatives::Refused)?;
    Plan::one(Spec::like(x), move |cx, output| {
        cx.copy(x, output)?;
        let long_axes = axes_with(&spanned, false).filter(|&axis| x.shape()[axis] > 1);
        let strides = long_axes.map(|axis| output.strides()[axis]);
        let step = strides.min_by_key(|stride| stride.abs()).unwrap_or(0);
        cx.swap(output, &sub_arrays(&output, &spanned, numbers)?, step)
    })
}
