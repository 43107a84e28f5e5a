use nd4rs_core::{Dims, Result, View, ensure};
use nd4rs_cpu::picks::{self, Picks};
use nd4rs_op::{Call, Spec, elements_of, resolve_axis};

use super::places::{Coordinates, Negatives, along, checked, places_in};
use crate::arguments::{ensure_shape, input_or, last_input, without_last_input};
use crate::plan::{Plan, write_reshaped};
use crate::window::{Window, copy_each};

/// Fills `output` with the picked slices. They are numbered by any count of its axes, which start at `axis`.
pub fn gather_into(x: View, picks: &Picks, output: View, axis: usize) -> Result<()> {
    let mut shape = Dims::from_slice(picks.each.shape());
    shape.insert(axis, picks.starts.len());
    write_reshaped(output, &shape, |output| picks::gather(x, picks, output, axis))
}

/// Replaces `axis` with the axes of the indices.
fn slices<'a>(x: View<'a>, axis: i64, indices: Vec<i64>, shape: &[usize], negatives: Negatives) -> Result<Plan<'a>> {
    let axis = resolve_axis(axis, x.rank())?;
    let places = checked(indices, &[x.shape()[axis]], negatives)?;
    let spec = Spec::new(x.dtype(), &[&x.shape()[..axis], shape, &x.shape()[axis + 1..]].concat());
    Plan::one(spec, move |output| gather_into(x, &along(x, axis, places)?, output, axis))
}

/// The axis is a third input or the first integer argument. The indices are a second input or the other integers.
pub fn gather(call: Call) -> Result<Plan> {
    let (x, axis) = (call.inputs[0], input_or(call, 2, call.ints)?.first().copied().unwrap_or(0));
    if let Some(&indices) = call.inputs.get(1) {
        return slices(x, axis, elements_of(indices)?, indices.shape(), Negatives::Refused);
    }
    ensure!(call.ints.len() > 1, "the indices are missing");
    let shape = [call.ints.len() - 1];
    slices(x, axis, call.ints[1..].to_vec(), if shape == [1] { &[] } else { &shape }, Negatives::Refused)
}

/// Copies the slices that the second input lists, along the axis in the integer argument.
pub fn take(call: Call) -> Result<Plan> {
    let ([x, indices], [axis]) = (call.first_inputs()?, call.first_ints()?);
    slices(x, axis, elements_of(indices)?, &[indices.len()], Negatives::FromEnd)
}

/// The last input picks rows of the one before it, or else picks among several before it.
pub fn look_up(call: Call) -> Result<Plan> {
    let (tables, indices) = (without_last_input(call).inputs, last_input(call));
    if let [table] = *tables {
        return slices(table, 0, elements_of(indices)?, &[indices.len()], Negatives::Refused);
    }
    tables.iter().try_for_each(|&table| ensure_shape(table, tables[0].shape()))?;
    let places = places_in(indices, tables.len(), Negatives::Refused)?;
    Plan::one(Spec::new(tables[0].dtype(), &[&[places.len()], tables[0].shape()].concat()), move |output| {
        let pair =
            |(row, &place): (usize, &i64)| Ok((Window::new(tables[place as usize]), Window::new(output).at(0, row)?));
        copy_each(&places.iter().enumerate().map(pair).collect::<Result<Vec<_>>>()?);
        Ok(())
    })
}

fn by_coordinates(call: Call, negatives: Negatives) -> Result<Plan> {
    let [x, indices] = call.first_inputs()?;
    let coordinates = Coordinates::new(indices, x.shape(), negatives)?;
    Plan::one(Spec::new(x.dtype(), &coordinates.shape), move |output| gather_into(x, &coordinates.picks(x)?, output, 0))
}

pub fn at_coordinates(call: Call) -> Result<Plan> {
    by_coordinates(call, Negatives::Refused)
}

pub fn take_at(call: Call) -> Result<Plan> {
    by_coordinates(call, Negatives::FromEnd)
}
