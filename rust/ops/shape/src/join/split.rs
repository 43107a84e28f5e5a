use nd4rs_core::memory::scratch;
use nd4rs_core::{Result, Subview, View, ensure};
use nd4rs_dispatch::elements_of;
use nd4rs_op::arguments::{count, ints_or, output_count, scalar_of};
use nd4rs_op::plan::shaped;
use nd4rs_op::{Call, Plan, mark_axes, resolve_axis};

use crate::axes::axes_with;

/// Each output is a copy of one piece of `x`.
fn pieces<'a>(x: View, pieces: impl Iterator<Item = Result<Subview<'a>>>) -> Result<Plan<'a>> {
    let pieces = scratch::try_collect(pieces)?;
    let specs = scratch::collect(pieces.iter().map(|piece| shaped(x, piece.shape())))?;
    Plan::many(specs, move |cx, outputs| {
        let targets = outputs.iter().copied().map(Subview::new);
        let pairs = scratch::collect(pieces.into_iter().zip(targets))?;
        cx.copy_each(&pairs)
    })
}

pub fn unstack(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let axis = resolve_axis(call.ints[0], x.rank())?;
    pieces(x, (0..output_count(x.shape()[axis])?).map(|place| Subview::new(x).at(axis, place)))
}

/// The integer arguments are the number of parts and the axis. The axis may instead be a scalar on
/// either side of the input.
pub fn evenly(call: Call) -> Result<Plan> {
    let (x, axis) = match *call.inputs {
        [axis, x] if axis.len() == 1 && (axis.rank() == 0 || x.len() != 1) => (x, scalar_of(axis)?),
        [x, axis] => (x, scalar_of(axis)?),
        _ => (call.inputs[0], 0),
    };
    let parts = output_count(count(call.ints[0])?)?;
    let axis = resolve_axis(call.int_or(1, axis), x.rank())?;
    ensure!(
        parts > 0 && x.shape()[axis].is_multiple_of(parts),
        "axis {axis} does not split into {parts} equal parts"
    );
    let size = x.shape()[axis] / parts;
    pieces(x, (0..parts).map(|part| Subview::new(x).range(axis, part * size, size)))
}

/// The second input lists the sizes, of which one may be -1 for all that is left.
pub fn by_sizes(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let mut sizes = elements_of::<i64>(call.inputs[1])?;
    let axis = resolve_axis(ints_or(call, 2)?.first().copied().unwrap_or(0), x.rank())?;
    let side = x.shape()[axis];
    if let Some(open) = sizes.iter().position(|&size| size == -1) {
        // Starting one short cancels the -1 among the sizes.
        let left = sizes.iter().fold(side as i64 - 1, |left, &size| left.saturating_sub(size));
        sizes[open] = left.max(0);
    }
    output_count(sizes.len())?;
    let mut end = 0;
    let piece = |&size: &i64| {
        let size = count(size)?;
        end += size;
        ensure!(end <= side, "the sizes add up to more than the {side} places of axis {axis}");
        Subview::new(x).range(axis, end - size, size)
    };
    pieces(x, sizes.iter().map(piece))
}

/// Copies every sub-array that spans the axes in the integer arguments.
pub fn tear(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let spanned = mark_axes(call.ints, x.rank())?;
    let others = || axes_with(&spanned, false).rev();
    let sub_array = |mut number: usize| {
        others().try_fold(Subview::new(x), |subview, axis| {
            let place = number % x.shape()[axis];
            number /= x.shape()[axis];
            subview.at(axis, place)
        })
    };
    let len = output_count(others().map(|axis| x.shape()[axis]).product())?;
    pieces(x, (0..len).map(sub_array))
}
