//! Boxes within an array. A gradient is zero outside the box.

use nd4rs_core::{Access, Result, Strided, Subview, View, ensure, invalid};
use nd4rs_dispatch::elements_of;
use nd4rs_op::arguments::{count, ensure_fits, last_input, without_last_input};
use nd4rs_op::plan::copy_reshaped;
use nd4rs_op::{Call, Plan, Spec};

/// A box in any array of the input's shape.
enum Slicing<'a> {
    /// See [`sized_box`].
    Sized { lists: Vec<Vec<i64>> },
    /// See [`strided_box`].
    Strided { lists: Vec<Vec<i64>>, masks: &'a [i64] },
}

impl Slicing<'_> {
    fn of<'a, A: Access>(&self, x: Strided<'a, A>) -> Result<Subview<'a, A>> {
        match self {
            Self::Sized { lists } => sized_box(x, lists),
            Self::Strided { lists, masks } => strided_box(x, lists, masks),
        }
    }
}

/// The lists that are the inputs, or else the `count` equal parts of `ints`.
fn bounds(inputs: &[View], ints: &[i64], count: usize) -> Result<Vec<Vec<i64>>> {
    if inputs.len() >= 2 {
        let lists: Vec<Vec<i64>> =
            inputs.iter().map(|&input| elements_of(input)).collect::<Result<_>>()?;
        ensure!(
            lists.iter().all(|list| list.len() == lists[0].len()),
            "the bounds {lists:?} differ in length"
        );
        return Ok(lists);
    }
    ensure!(
        ints.len().is_multiple_of(count),
        "the bounds {ints:?} are not {count} lists of one length"
    );
    let len = ints.len() / count;
    Ok((0..count).map(|list| ints[list * len..][..len].to_vec()).collect())
}

fn forward<'a>(x: View<'a>, slicing: &Slicing) -> Result<Plan<'a>> {
    let slice = slicing.of(x)?;
    Plan::one(Spec::new(x.dtype(), slice.shape()), move |cx, output| cx.copy(slice.view(), output))
}

fn backward<'a>(x: View, slicing: Slicing<'a>, gradient: View<'a>) -> Result<Plan<'a>> {
    ensure_fits(gradient, slicing.of(x)?.shape())?;
    Plan::one(Spec::like(x), move |cx, output| {
        cx.zero(output)?;
        copy_reshaped(cx, gradient, slicing.of(output)?.output())
    })
}

/// The lists are of starts and of sizes, where -1 reaches the end.
fn sized_box<'a, A: Access>(x: Strided<'a, A>, lists: &[Vec<i64>]) -> Result<Subview<'a, A>> {
    ensure!(
        lists[0].len() == x.rank(),
        "each axis needs one start and one size, but they are {lists:?}"
    );
    (0..x.rank()).try_fold(Subview::new(x), |subview, axis| {
        let start = count(lists[0][axis])?;
        let size = lists[1][axis];
        let side = x.shape()[axis];
        let len = if size == -1 { side.saturating_sub(start) } else { count(size)? };
        ensure!(start + len <= side, "{len} places from {start} do not fit axis {axis}");
        subview.range(axis, start, len)
    })
}

pub fn slice(call: Call) -> Result<Plan> {
    let lists = bounds(&call.inputs[1..], call.ints, 2)?;
    forward(call.inputs[0], &Slicing::Sized { lists })
}

pub fn slice_gradient(call: Call) -> Result<Plan> {
    let lists = bounds(&without_last_input(call).inputs[1..], call.ints, 2)?;
    backward(call.inputs[0], Slicing::Sized { lists }, last_input(call))
}

/// The start and length of a Python slice.
fn python_range(begin: Option<i64>, end: Option<i64>, step: i64, side: i64) -> (usize, usize) {
    let (first, beyond) = if step > 0 { (0, side) } else { (side - 1, -1) };
    let clamped = |place: i64| {
        let from_start = if place < 0 { place + side } else { place };
        from_start.clamp(first.min(beyond), first.max(beyond))
    };
    let begin = begin.map_or(first, clamped);
    let end = end.map_or(beyond, clamped);
    let span = ((end - begin) * step.signum()).max(0) as u64;
    (begin.max(0) as usize, span.div_ceil(step.unsigned_abs()) as usize)
}

/// TensorFlow's strided slice. The lists are of begins, ends and perhaps steps. The first five
/// integers have a bit for each entry: its begin is open, it is an ellipsis, its end is open, it is
/// a new axis, it is a single index.
fn strided_box<'a, A: Access>(
    x: Strided<'a, A>,
    lists: &[Vec<i64>],
    masks: &[i64],
) -> Result<Subview<'a, A>> {
    let entries = lists[0].len();
    let flags =
        |entry: usize| std::array::from_fn(|mask| entry < 64 && masks[mask] >> entry & 1 == 1);
    ensure!(masks[1].count_ones() <= 1, "there is more than one ellipsis");
    let named =
        (0..entries).filter(|&entry| matches!(flags(entry), [_, false, _, false, _])).count();
    let unnamed =
        x.rank().checked_sub(named).ok_or_else(|| invalid!("{named} ranges are too many"))?;
    let mut subview = Subview::new(x);
    let mut axis = 0;
    for entry in 0..entries {
        let [is_begin_open, is_ellipsis, is_end_open, is_new, is_index] = flags(entry);
        let begin = lists[0][entry];
        let end = lists[1][entry];
        let step = lists.get(2).map_or(1, |steps| steps[entry]);
        if is_ellipsis {
            axis += unnamed;
        } else if is_new {
            subview = subview.with_axis(axis, 1)?;
            axis += 1;
        } else if is_index {
            let side = subview.shape()[axis] as i64;
            ensure!(
                (-side..side).contains(&begin),
                "index {begin} is outside an axis of length {side}"
            );
            subview = subview.at(axis, begin.rem_euclid(side) as usize)?;
        } else {
            ensure!(step != 0, "a step is 0");
            let begin = (!is_begin_open).then_some(begin);
            let end = (!is_end_open).then_some(end);
            let (start, len) = python_range(begin, end, step, subview.shape()[axis] as i64);
            subview = subview.stepped(axis, start, len, step as isize)?;
            axis += 1;
        }
    }
    Ok(subview)
}

pub fn strided(call: Call) -> Result<Plan> {
    let (masks, ints) = call.arguments.ints.split_at(5);
    let lists = bounds(&call.inputs[1..], ints, 3)?;
    forward(call.inputs[0], &Slicing::Strided { lists, masks })
}

pub fn strided_gradient(call: Call) -> Result<Plan> {
    let (masks, ints) = call.arguments.ints.split_at(5);
    let lists = bounds(&call.inputs[2..], ints, 3)?;
    backward(call.inputs[0], Slicing::Strided { lists, masks }, call.inputs[1])
}
