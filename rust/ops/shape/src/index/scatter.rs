//! Each op here returns its first input with some places changed, in the order of the indices.

use nd4rs_core::{Dims, Result, View, broadcasts_to, ensure, invalid};
use nd4rs_cpu::copy::{copy, duplicate};
use nd4rs_cpu::picks::{Combine, Picks, scatter, swap};
use nd4rs_op::{AxisMarks, Call, Reshaped, Spec, elements_of, mark_axes, resolve_axis};

use super::places::{Coordinates, Negatives, along, checked, places_in, sub_arrays};
use crate::arguments::{count, ensure_fits, ensure_shape, input_or, sizes};
use crate::plan::{Plan, zero};
use crate::window::Window;

/// `updates` holds one slice after another in row-major order.
pub fn scatter_into(combine: Combine, updates: View, picks: &Picks, output: View) -> Result<()> {
    let updates = Reshaped::new(updates, &[&[picks.starts.len()], picks.each.shape()].concat())?;
    scatter(combine, updates.view(), 0, output, picks)
}

fn updated<'a>(
    x: View<'a>,
    combine: Combine,
    updates: Window<'a>,
    picks: impl FnOnce(View) -> Result<Picks> + 'a,
) -> Result<Plan<'a>> {
    Plan::one(Spec::like(x), move |output| {
        let given = updates.view();
        // These ops may run in place, so the updates can be the very elements of the output.
        let saved = given.overlaps(&output).then(|| duplicate(given, given.dtype(), given.order())).transpose()?;
        copy(x, output);
        scatter_into(combine, saved.as_ref().map_or(given, |saved| saved.view()), &picks(output)?, output)
    })
}

/// The inputs are the array, indices along its first axis, and a slice for each.
pub fn into_slices(call: Call, combine: Combine) -> Result<Plan> {
    let [x, indices, updates] = call.first_inputs()?;
    let (&side, each) = x.shape().split_first().ok_or_else(|| invalid!("a scalar has no slices"))?;
    ensure_fits(updates, &[indices.shape(), each].concat())?;
    let places = places_in(indices, side, Negatives::Refused)?;
    updated(x, combine, Window::new(updates), |output| along(output, 0, places))
}

pub fn at_coordinates(call: Call, combine: Combine) -> Result<Plan> {
    let [x, indices, updates] = call.first_inputs()?;
    let coordinates = Coordinates::new(indices, x.shape(), Negatives::Refused)?;
    ensure_shape(updates, &coordinates.shape)?;
    updated(x, combine, Window::new(updates), move |output| coordinates.picks(output))
}

/// The inputs are coordinates, what to add there, and the shape of the zeros to add it to.
pub fn into_zeros(call: Call) -> Result<Plan> {
    let [indices, updates, shape] = call.first_inputs()?;
    let shape = sizes(&elements_of(shape)?)?;
    let coordinates = Coordinates::new(indices, &shape, Negatives::Refused)?;
    ensure_shape(updates, &coordinates.shape)?;
    Plan::one(Spec::new(updates.dtype(), &shape), move |output| {
        zero(output);
        scatter_into(Combine::Add, updates, &coordinates.picks(output)?, output)
    })
}

fn sides_with(x: View, marks: &AxisMarks, marked: bool) -> Dims {
    (0..x.rank()).filter(|&axis| marks[axis] == marked).map(|axis| x.shape()[axis]).collect()
}

/// The inputs are the array and the updates. The integer arguments are ND4J's `UpdateOp`, then the axes that a
/// sub-array spans and the sub-arrays' numbers, each list after its length. A third input may hold the numbers instead.
/// ND4J's `ScatterUpdate` class sends this op's name with the inputs of `scatter_upd`, and no integers.
pub fn into_sub_arrays(call: Call) -> Result<Plan> {
    use Combine::{Add, Divide, Multiply, Replace, ReverseDivide, ReverseSubtract, Subtract};
    if call.ints.is_empty() {
        return into_slices(call, Replace);
    }
    let ([x, updates], [code, axis_count]) = (call.first_inputs()?, call.first_ints()?);
    let combines = [Add, Subtract, Multiply, Divide, ReverseSubtract, ReverseDivide, Replace];
    let combine = *combines.get(count(code)?).ok_or_else(|| invalid!("{code} is not a kind of update"))?;
    let (axes, rest) =
        call.ints[2..].split_at_checked(count(axis_count)?).ok_or_else(|| invalid!("axes are missing"))?;
    let (spanned, own) = (mark_axes(axes, x.rank())?, mark_axes(axes, updates.rank())?);
    let numbers = input_or(call, 2, rest.get(1..).unwrap_or_default())?;
    let numbers = checked(numbers, &[sides_with(x, &spanned, false).iter().product()], Negatives::Refused)?;
    let given: usize = sides_with(updates, &own, false).iter().product();
    ensure!(given == numbers.len(), "{given} updates do not pair with {} indices", numbers.len());
    ensure!(sides_with(updates, &own, true) == sides_with(x, &spanned, true), "the sub-arrays differ in shape");
    let with_mark = |marked: bool| own.iter().enumerate().filter(move |axis| *axis.1 == marked).map(|axis| axis.0);
    let updates = Window::new(updates).permuted(with_mark(false).chain(with_mark(true)))?;
    updated(x, combine, updates, move |output| sub_arrays(output, &spanned, numbers))
}

/// Writes the second input, broadcast, at every combination of the indices in the further inputs. The integer arguments
/// are the axes of those, in rising order.
pub fn put(call: Call) -> Result<Plan> {
    let [x, values] = call.first_inputs()?;
    ensure!(call.ints.len() + 2 == call.inputs.len(), "each list of indices needs one axis");
    let (picked, mut shape, mut lists) = (mark_axes(call.ints, x.rank())?, Dims::from_slice(x.shape()), Vec::new());
    let are_distinct = picked.iter().filter(|&&is_picked| is_picked).count() == call.ints.len();
    ensure!(!call.ints.is_empty() && are_distinct, "the lists need different axes, and there must be one");
    for (&axis, &indices) in call.ints.iter().zip(&call.inputs[2..]) {
        let axis = resolve_axis(axis, x.rank())?;
        shape[axis] = indices.len();
        lists.push((axis, places_in(indices, x.shape()[axis], Negatives::FromEnd)?));
    }
    ensure!(broadcasts_to(values.shape(), &shape), "{values:?} does not broadcast to the {shape:?} picked places");
    let kept: Dims = (0..x.rank()).filter(|&axis| !picked[axis]).collect();
    let values =
        Window::new(values).broadcast(&shape)?.permuted(lists.iter().map(|list| list.0).chain(kept.clone()))?;
    updated(x, Combine::Replace, values, move |output| {
        let starts = lists.iter().fold(vec![0], |outer: Vec<isize>, (axis, places)| {
            let stride = output.strides()[*axis];
            outer.iter().flat_map(|start| places.iter().map(move |&place| start + place as isize * stride)).collect()
        });
        Ok(Picks { each: output.select(kept)?, starts })
    })
}

/// The inputs are the array, coordinates, and values that broadcast to the places.
pub fn put_at(call: Call) -> Result<Plan> {
    let [x, indices, values] = call.first_inputs()?;
    let coordinates = Coordinates::new(indices, x.shape(), Negatives::FromEnd)?;
    ensure!(broadcasts_to(values.shape(), &coordinates.shape), "{values:?} does not fill {} places", coordinates.count);
    let values = Window::new(values).broadcast(&coordinates.shape)?;
    updated(x, Combine::Replace, values, move |output| coordinates.picks(output))
}

/// The second input lists pairs of sub-arrays to swap, and none twice. They span the axes in the integer arguments, or
/// are single elements if there are none.
pub fn swap_sub_arrays(call: Call) -> Result<Plan> {
    let [x, pairs] = call.first_inputs()?;
    let spanned =
        if call.ints.is_empty() { AxisMarks::from_elem(false, x.rank()) } else { mark_axes(call.ints, x.rank())? };
    let numbers = places_in(pairs, sides_with(x, &spanned, false).iter().product(), Negatives::Refused)?;
    Plan::one(Spec::like(x), move |output| {
        copy(x, output);
        let steps =
            (0..x.rank()).filter(|&axis| !spanned[axis] && x.shape()[axis] > 1).map(|axis| output.strides()[axis]);
        swap(output, &sub_arrays(output, &spanned, numbers)?, steps.min_by_key(|step| step.abs()).unwrap_or(0));
        Ok(())
    })
}
