//! Reversals and rotations along axes.

use nd4rs_core::{Dims, Result, View, ensure, invalid};
use nd4rs_cpu::copy::copy;
use nd4rs_op::{Call, Reshaped, Spec, elements_of, mark_axes, resolve_axis};

use crate::arguments::{ensure_shape, input_or, last_input, without_last_input};
use crate::plan::{Plan, write_reshaped};
use crate::window::{Window, copy_each};

/// Reverses along no axis if none is named.
fn reversed<'a>(x: View<'a>, axes: &[i64]) -> Result<Plan<'a>> {
    let marks = mark_axes(axes, x.rank())?;
    let mut marked = (0..x.rank()).filter(|&axis| marks[axis] && !axes.is_empty());
    let window = marked.try_fold(Window::new(x), |window, axis| window.flipped(axis))?;
    Plan::one(Spec::like(x), move |output| {
        copy(window.view(), output);
        Ok(())
    })
}

pub fn reverse(call: Call) -> Result<Plan> {
    reversed(call.inputs[0], &input_or(call, 1, call.ints)?)
}

pub fn reverse_gradient(call: Call) -> Result<Plan> {
    ensure_shape(last_input(call), call.inputs[0].shape())?;
    reversed(last_input(call), &input_or(without_last_input(call), 1, call.ints)?)
}

/// Reverses the start of each sequence. The integer arguments are the axes of time and of the batch.
pub fn reverse_sequences(call: Call) -> Result<Plan> {
    let [x, lengths] = call.first_inputs()?;
    let (time, batch) = (resolve_axis(call.ints[0], x.rank())?, resolve_axis(call.ints[1], x.rank())?);
    ensure!(time != batch, "time and the batch share axis {time}");
    ensure_shape(lengths, &[x.shape()[batch]])?;
    let (lengths, steps) = (elements_of::<i64>(lengths)?, x.shape()[time]);
    ensure!(lengths.iter().all(|&len| (0..=steps as i64).contains(&len)), "a length is not between 0 and {steps}");
    Plan::one(Spec::like(x), move |output| {
        let mut pairs = Vec::new();
        for (number, len) in lengths.into_iter().map(|len| len as usize).enumerate() {
            let (source, target) =
                (Window::new(x).range(batch, number, 1)?, Window::new(output).range(batch, number, 1)?);
            pairs.push((source.range(time, 0, len)?.flipped(time)?, target.range(time, 0, len)?));
            pairs.push((source.range(time, len, steps - len)?, target.range(time, len, steps - len)?));
        }
        copy_each(&pairs);
        Ok(())
    })
}

/// Each shift is less than its side.
fn rotate(source: View, shifts: &[usize], target: View) -> Result<()> {
    let mut pairs = vec![(Window::new(source), Window::new(target))];
    for (axis, &shift) in shifts.iter().enumerate().filter(|(_, shift)| **shift != 0) {
        let rest = source.shape()[axis] - shift;
        for (source, target) in std::mem::take(&mut pairs) {
            pairs.push((source.range(axis, 0, rest)?, target.range(axis, shift, rest)?));
            pairs.push((source.range(axis, rest, shift)?, target.range(axis, 0, shift)?));
        }
    }
    copy_each(&pairs);
    Ok(())
}

/// The shifts and axes are inputs, or the integer arguments are one shift and its axes. Without axes, the elements
/// rotate in row-major order.
pub fn roll(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let (shifts, axes): (Vec<i64>, Vec<i64>) = match (call.inputs, call.ints) {
        (&[_, shifts, axes], _) => (elements_of(shifts)?, elements_of(axes)?),
        (&[_], &[shift]) => {
            let shift = shift.rem_euclid(x.len().max(1) as i64) as usize;
            return Plan::one(Spec::like(x), move |output| {
                let flat = Reshaped::new(x, &[x.len()])?;
                write_reshaped(output, &[x.len()], |output| rotate(flat.view(), &[shift], output))
            });
        }
        (&[_], [shift, axes @ ..]) => (vec![*shift; axes.len()], axes.to_vec()),
        _ => return Err(invalid!("the shifts and axes must be two more inputs, or integer arguments")),
    };
    ensure!(shifts.len() == axes.len(), "the shifts {shifts:?} do not pair with the axes {axes:?}");
    let mut totals = Dims::from_elem(0, x.rank());
    for (shift, axis) in shifts.into_iter().zip(axes) {
        let axis = resolve_axis(axis, x.rank())?;
        let side = if x.is_empty() { 1 } else { x.shape()[axis] };
        totals[axis] = (totals[axis] + shift.rem_euclid(side as i64) as usize) % side;
    }
    Plan::one(Spec::like(x), move |output| rotate(x, &totals, output))
}
