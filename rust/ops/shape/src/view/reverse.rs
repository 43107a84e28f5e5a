//! Reversals and rotations along axes.

use nd4rs_core::memory::scratch;
use nd4rs_core::{Dims, Output, Result, Subview, View, ensure, invalid};
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_op::arguments::{ensure_shape, input_or, last_input, without_last_input};
use nd4rs_op::plan::write_reshaped;
use nd4rs_op::{Call, Plan, Reshaped, Spec, mark_axes, resolve_axis};

/// Reverses along no axis if none is named.
fn reversed<'a>(x: View<'a>, axes: &[i64]) -> Result<Plan<'a>> {
    let marks = mark_axes(axes, x.rank())?;
    let mut marked = (0..x.rank()).filter(|&axis| marks[axis] && !axes.is_empty());
    let subview = marked.try_fold(Subview::new(x), |subview, axis| subview.flipped(axis))?;
    Plan::one(Spec::like(x), move |cx, output| cx.copy(subview.view(), output))
}

pub fn reverse(call: Call) -> Result<Plan> {
    reversed(call.inputs[0], &input_or(call, 1, call.ints)?)
}

pub fn reverse_gradient(call: Call) -> Result<Plan> {
    ensure_shape(last_input(call), call.inputs[0].shape())?;
    reversed(last_input(call), &input_or(without_last_input(call), 1, call.ints)?)
}

/// Reverses the start of each sequence. The integer arguments are the axes of time and of the
/// batch.
pub fn reverse_sequences(call: Call) -> Result<Plan> {
    let [x, lengths] = call.first_inputs()?;
    let time = resolve_axis(call.ints[0], x.rank())?;
    let batch = resolve_axis(call.ints[1], x.rank())?;
    ensure!(time != batch, "time and the batch share axis {time}");
    ensure_shape(lengths, &[x.shape()[batch]])?;
    let lengths = elements_of::<i64>(lengths)?;
    let steps = x.shape()[time];
    ensure!(
        lengths.iter().all(|&len| (0..=steps as i64).contains(&len)),
        "a length is not between 0 and {steps}"
    );
    Plan::one(Spec::like(x), move |cx, output| {
        let mut pairs = scratch::with_capacity(2 * lengths.len())?;
        for (number, len) in lengths.into_iter().map(|len| len as usize).enumerate() {
            let source = Subview::new(x).range(batch, number, 1)?;
            let target = Subview::new(output).range(batch, number, 1)?;
            let rest = steps - len;
            pairs.push((source.range(time, 0, len)?.flipped(time)?, target.range(time, 0, len)?));
            pairs.push((source.range(time, len, rest)?, target.range(time, len, rest)?));
        }
        cx.copy_each(&pairs)
    })
}

/// Each shift is less than its side.
fn rotate(cx: &Context, source: View, shifts: &[usize], target: Output) -> Result<()> {
    let mut pairs = vec![(Subview::new(source), Subview::new(target))];
    for (axis, &shift) in shifts.iter().enumerate().filter(|(_, shift)| **shift != 0) {
        let rest = source.shape()[axis] - shift;
        let doubled = scratch::with_capacity(2 * pairs.len())?;
        for (source, target) in std::mem::replace(&mut pairs, doubled) {
            pairs.push((source.range(axis, 0, rest)?, target.range(axis, shift, rest)?));
            pairs.push((source.range(axis, rest, shift)?, target.range(axis, 0, shift)?));
        }
    }
    cx.copy_each(&pairs)
}

/// The shifts and axes are inputs, or the integer arguments are one shift and its axes. Without
/// axes, the elements rotate in row-major order.
pub fn roll(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let (shifts, axes): (Vec<i64>, Vec<i64>) = match (call.inputs, call.ints) {
        (&[_, shifts, axes], _) => (elements_of(shifts)?, elements_of(axes)?),
        (&[_], &[shift]) => {
            let shift = shift.rem_euclid(x.len().max(1) as i64) as usize;
            return Plan::one(Spec::like(x), move |cx, output| {
                let flat = Reshaped::new(cx, x, &[x.len()])?;
                write_reshaped(cx, output, &[x.len()], |output| {
                    rotate(cx, flat.view(), &[shift], output)
                })
            });
        }
        (&[_], [shift, axes @ ..]) => (vec![*shift; axes.len()], axes.to_vec()),
        _ => {
            return Err(invalid!(
                "the shifts and axes must be two more inputs, or integer arguments"
            ));
        }
    };
    ensure!(shifts.len() == axes.len(), "the shifts {shifts:?} do not pair with the axes {axes:?}");
    let mut totals = Dims::from_elem(0, x.rank());
    for (shift, axis) in shifts.into_iter().zip(axes) {
        let axis = resolve_axis(axis, x.rank())?;
        let side = if x.is_empty() { 1 } else { x.shape()[axis] };
        totals[axis] = (totals[axis] + shift.rem_euclid(side as i64) as usize) % side;
    }
    Plan::one(Spec::like(x), move |cx, output| rotate(cx, x, &totals, output))
}
