use nd4rs_core::{Result, View, ensure};
use nd4rs_op::{Call, elements_of, mark_axes, resolve_axis};

use crate::arguments::{count, ints_or, output_count, scalar_of};
use crate::plan::{Plan, shaped};
use crate::window::{Window, copy_each};

/// Each output is a copy of one piece of `x`.
fn pieces<'a>(x: View, pieces: impl Iterator<Item = Result<Window<'a>>>) -> Result<Plan<'a>> {
    let pieces: Vec<Window> = pieces.collect::<Result<_>>()?;
    let specs: Vec<_> = pieces.iter().map(|piece| shaped(x, piece.shape())).collect();
    Plan::many(specs, move |outputs| {
        copy_each(&pieces.into_iter().zip(outputs.iter().copied().map(Window::new)).collect::<Vec<_>>());
        Ok(())
    })
}

pub fn unstack(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let axis = resolve_axis(call.ints[0], x.rank())?;
    pieces(x, (0..output_count(x.shape()[axis])?).map(|place| Window::new(x).at(axis, place)))
}

/// The integer arguments are the number of parts and the axis. The axis may instead be a scalar on either side of the
/// input.
pub fn evenly(call: Call) -> Result<Plan> {
    let (x, axis) = match *call.inputs {
        [axis, x] if axis.len() == 1 && (axis.rank() == 0 || x.len() != 1) => (x, scalar_of(axis)?),
        [x, axis] => (x, scalar_of(axis)?),
        _ => (call.inputs[0], 0),
    };
    let (parts, axis) = (output_count(count(call.ints[0])?)?, resolve_axis(call.int_or(1, axis), x.rank())?);
    ensure!(parts > 0 && x.shape()[axis].is_multiple_of(parts), "axis {axis} does not split into {parts} equal parts");
    let size = x.shape()[axis] / parts;
    pieces(x, (0..parts).map(|part| Window::new(x).range(axis, part * size, size)))
}

/// The second input lists the sizes, of which one may be -1 for all that is left.
pub fn by_sizes(call: Call) -> Result<Plan> {
    let (x, mut sizes) = (call.inputs[0], elements_of::<i64>(call.inputs[1])?);
    let axis = resolve_axis(ints_or(call, 2)?.first().copied().unwrap_or(0), x.rank())?;
    let (side, mut end) = (x.shape()[axis], 0);
    if let Some(open) = sizes.iter().position(|&size| size == -1) {
        sizes[open] = sizes.iter().fold(side as i64 - 1, |left, &size| left.saturating_sub(size)).max(0);
    }
    output_count(sizes.len())?;
    let piece = |&size: &i64| {
        let size = count(size)?;
        end += size;
        ensure!(end <= side, "the sizes add up to more than the {side} places of axis {axis}");
        Window::new(x).range(axis, end - size, size)
    };
    pieces(x, sizes.iter().map(piece))
}

/// Copies every sub-array that spans the axes in the integer arguments.
pub fn tear(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let spanned = mark_axes(call.ints, x.rank())?;
    let others = || (0..x.rank()).rev().filter(|&axis| !spanned[axis]);
    let sub_array = |mut number: usize| {
        others().try_fold(Window::new(x), |window, axis| {
            let place = number % x.shape()[axis];
            number /= x.shape()[axis];
            window.at(axis, place)
        })
    };
    pieces(x, (0..output_count(others().map(|axis| x.shape()[axis]).product())?).map(sub_array))
}
