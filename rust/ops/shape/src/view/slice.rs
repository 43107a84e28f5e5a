//! Boxes within an array. A gradient is zero outside the box.

use nd4rs_core::{Result, View, ensure, invalid};
use nd4rs_cpu::copy::copy;
use nd4rs_op::{Call, Spec, elements_of};

use crate::arguments::{count, ensure_fits, last_input, without_last_input};
use crate::plan::{Plan, copy_reshaped, zero};
use crate::window::Window;

/// Finds a box in an array of the input's shape, given lists of bounds and the integer arguments.
type Cut = for<'a> fn(View<'a>, &[Vec<i64>], &[i64]) -> Result<Window<'a>>;

/// The lists that are the inputs, or else the `count` equal parts of `ints`.
fn bounds(inputs: &[View], ints: &[i64], count: usize) -> Result<Vec<Vec<i64>>> {
    if inputs.len() >= 2 {
        let lists: Vec<Vec<i64>> = inputs.iter().map(|&input| elements_of(input)).collect::<Result<_>>()?;
        ensure!(lists.iter().all(|list| list.len() == lists[0].len()), "the bounds {lists:?} differ in length");
        return Ok(lists);
    }
    ensure!(ints.len().is_multiple_of(count), "the bounds {ints:?} are not {count} lists of one length");
    Ok((0..count).map(|list| ints[list * ints.len() / count..][..ints.len() / count].to_vec()).collect())
}

fn forward<'a>(call: Call<'a>, cut: Cut, lists: &[Vec<i64>]) -> Result<Plan<'a>> {
    let window = cut(call.inputs[0], lists, call.ints)?;
    Plan::one(Spec::new(call.inputs[0].dtype(), window.shape()), move |output| {
        copy(window.view(), output);
        Ok(())
    })
}

fn backward<'a>(call: Call<'a>, cut: Cut, lists: Vec<Vec<i64>>, gradient: View<'a>) -> Result<Plan<'a>> {
    ensure_fits(gradient, cut(call.inputs[0], &lists, call.ints)?.shape())?;
    Plan::one(Spec::like(call.inputs[0]), move |output| {
        zero(output);
        copy_reshaped(gradient, cut(output, &lists, call.ints)?.view())
    })
}

/// The lists are of starts and of sizes, where -1 reaches the end.
fn sized_box<'a>(x: View<'a>, lists: &[Vec<i64>], _: &[i64]) -> Result<Window<'a>> {
    ensure!(lists[0].len() == x.rank(), "each axis needs one start and one size, but they are {lists:?}");
    (0..x.rank()).try_fold(Window::new(x), |window, axis| {
        let (start, size, side) = (count(lists[0][axis])?, lists[1][axis], x.shape()[axis]);
        let len = if size == -1 { side.saturating_sub(start) } else { count(size)? };
        ensure!(start + len <= side, "{len} places from {start} do not fit axis {axis}");
        window.range(axis, start, len)
    })
}

pub fn slice(call: Call) -> Result<Plan> {
    forward(call, sized_box, &bounds(&call.inputs[1..], call.ints, 2)?)
}

pub fn slice_gradient(call: Call) -> Result<Plan> {
    backward(call, sized_box, bounds(&without_last_input(call).inputs[1..], call.ints, 2)?, last_input(call))
}

/// The start and length of a Python slice.
fn python_range(begin: Option<i64>, end: Option<i64>, step: i64, side: i64) -> (usize, usize) {
    let (first, beyond) = if step > 0 { (0, side) } else { (side - 1, -1) };
    let clamped =
        |place: i64| (if place < 0 { place + side } else { place }).clamp(first.min(beyond), first.max(beyond));
    let (begin, end) = (begin.map_or(first, clamped), end.map_or(beyond, clamped));
    let span = ((end - begin) * step.signum()).max(0) as u64;
    (begin.max(0) as usize, span.div_ceil(step.unsigned_abs()) as usize)
}

/// TensorFlow's strided slice. The lists are of begins, ends and perhaps steps. The first five integers have a bit for
/// each entry: its begin is open, it is an ellipsis, its end is open, it is a new axis, it is a single index.
fn strided_box<'a>(x: View<'a>, lists: &[Vec<i64>], masks: &[i64]) -> Result<Window<'a>> {
    let entries = lists[0].len();
    let flags = |entry: usize| std::array::from_fn(|mask| entry < 64 && masks[mask] >> entry & 1 == 1);
    ensure!(masks[1].count_ones() <= 1, "there is more than one ellipsis");
    let named = (0..entries).filter(|&entry| matches!(flags(entry), [_, false, _, false, _])).count();
    let unnamed = x.rank().checked_sub(named).ok_or_else(|| invalid!("{named} ranges are too many"))?;
    let (mut window, mut axis) = (Window::new(x), 0);
    for entry in 0..entries {
        let [is_begin_open, is_ellipsis, is_end_open, is_new, is_index] = flags(entry);
        let (begin, end, step) = (lists[0][entry], lists[1][entry], lists.get(2).map_or(1, |steps| steps[entry]));
        if is_ellipsis {
            axis += unnamed;
        } else if is_new {
            window = window.with_axis(axis, 1)?;
            axis += 1;
        } else if is_index {
            let side = window.shape()[axis] as i64;
            ensure!((-side..side).contains(&begin), "index {begin} is outside an axis of length {side}");
            window = window.at(axis, begin.rem_euclid(side) as usize)?;
        } else {
            ensure!(step != 0, "a step is 0");
            let (begin, end) = ((!is_begin_open).then_some(begin), (!is_end_open).then_some(end));
            let (start, len) = python_range(begin, end, step, window.shape()[axis] as i64);
            window = window.stepped(axis, start, len, step as isize)?;
            axis += 1;
        }
    }
    Ok(window)
}

pub fn strided(call: Call) -> Result<Plan> {
    forward(call, strided_box, &bounds(&call.inputs[1..], &call.ints[5..], 3)?)
}

pub fn strided_gradient(call: Call) -> Result<Plan> {
    backward(call, strided_box, bounds(&call.inputs[2..], &call.ints[5..], 3)?, call.inputs[1])
}
