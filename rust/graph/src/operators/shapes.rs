//! Operators that rearrange. Most give views.

use nd4rs_core::{Dims, Layout, Order, Result, broadcast_shapes, ensure, invalid};
use nd4rs_op::array::Array;
use nd4rs_op::resolve_axis;

use super::Operator;
use crate::arrays::{Arrays, distinct_axes, joined, listed, size, sizes};
use crate::call::Call;

pub static OPERATORS: &[Operator] = &[
    Operator::one("Concat", concatenate).variadic().attributes("axis"),
    Operator::one("DepthToSpace", depth_to_space).attributes("blocksize mode"),
    Operator::one("Expand", expand).inputs(2),
    Operator::one("Flatten", flatten).attributes("axis"),
    Operator::one("Identity", |call| call.at(0).cloned()),
    Operator::one("Reshape", reshape).inputs(2).attributes("allowzero"),
    Operator::one("Shape", shape).attributes("start end"),
    Operator::one("Size", |call| listed(call.cx, &[], &[call.at(0)?.count() as i64])),
    Operator::one("Slice", slice).inputs(5).attributes("starts ends axes"),
    Operator::one("SpaceToDepth", space_to_depth).attributes("blocksize mode"),
    Operator::many("Split", split).inputs(2).attributes("axis split num_outputs"),
    Operator::one("Squeeze", squeeze).inputs(2).attributes("axes"),
    Operator::one("Tile", tile).inputs(2).since(6),
    Operator::one("Transpose", transpose).attributes("perm"),
    Operator::one("Unsqueeze", unsqueeze).inputs(2).attributes("axes"),
];

/// A negative place counts from the end, and may still be negative.
fn from_start(place: i64, side: usize) -> i64 {
    if place < 0 { place + side as i64 } else { place }
}

fn shape<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let all = call.at(0)?.shape();
    let bound = |place| from_start(place, all.len()).clamp(0, all.len() as i64) as usize;
    let (start, end) = (bound(call.int_or("start", 0)?), bound(call.int_or("end", i64::MAX)?));
    let sides: Vec<i64> = all[start..end.max(start)].iter().map(|&side| side as i64).collect();
    listed(call.cx, &[sides.len()], &sides)
}

fn concatenate<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (axis, mut parts) = (call.axis_or(1)?, call.rest(0)?);
    // A cache that starts empty may have any other sides.
    let adds_nothing = |part: &&Array| part.shape().get(axis) == Some(&0);
    if !parts.iter().all(adds_nothing) {
        parts.retain(|part| !adds_nothing(part));
    }
    joined(&parts, axis)
}

fn reshape<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (x, asked) = (call.at(0)?, call.at(1)?.values::<i64>()?);
    let keeps_zeros = call.flag("allowzero")?;
    let side_at = |(axis, &side): (usize, &i64)| match side {
        -1 => Ok(1),
        0 if !keeps_zeros => {
            x.shape().get(axis).copied().ok_or_else(|| invalid!("there is no axis {axis} to copy"))
        }
        _ => size(side),
    };
    let mut shape: Dims = asked.iter().enumerate().map(side_at).collect::<Result<_>>()?;
    if let Some(free) = asked.iter().position(|&side| side == -1) {
        let known = Layout::dense(&shape, Order::RowMajor)?.len();
        let is_settled = known > 0 && !asked[free + 1..].contains(&-1);
        ensure!(is_settled && x.count() % known == 0, "it cannot take the shape {asked:?}");
        shape[free] = x.count() / known;
    }
    x.shaped(&shape)
}

fn flatten<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (x, axis) = (call.at(0)?, call.int_or("axis", 1)?);
    let cut = if axis == x.rank() as i64 { x.rank() } else { resolve_axis(axis, x.rank())? };
    let (outer, inner) = x.shape().split_at(cut);
    x.shaped(&[outer, inner].map(|sides| sides.iter().product()))
}

fn squeeze<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let x = call.at(0)?;
    let gone = match call.list("axes", 1)? {
        Some(axes) => distinct_axes(&axes, x.rank())?,
        None => (0..x.rank()).filter(|&axis| x.shape()[axis] == 1).collect(),
    };
    ensure!(gone.iter().all(|&axis| x.shape()[axis] == 1), "axes {gone:?} must have size 1");
    x.permuted(&(0..x.rank()).filter(|axis| !gone.contains(axis)).collect::<Dims>())
}

fn unsqueeze<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (x, axes) = (call.at(0)?, call.needed_list("axes", 1)?);
    nd4rs_core::shape_cache::check_rank(x.rank() + axes.len())?;
    let mut axes = distinct_axes(&axes, x.rank() + axes.len())?;
    axes.sort_unstable();
    x.subview(|all| axes.iter().try_fold(all, |so_far, &axis| so_far.with_axis(axis, 1)))
}

fn transpose<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let x = call.at(0)?;
    let axes = match call.ints("perm")? {
        Some(axes) => distinct_axes(axes, x.rank())?,
        None => (0..x.rank()).rev().collect(),
    };
    ensure!(axes.len() == x.rank(), "'perm' must name every axis");
    x.permuted(&axes)
}

fn expand<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let x = call.at(0)?;
    x.stretched(&broadcast_shapes(x.shape(), &sizes(&call.at(1)?.values()?)?)?)
}

fn tile<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (x, repeats) = (call.at(0)?, sizes(&call.at(1)?.values()?)?);
    ensure!(repeats.len() == x.rank(), "it needs a count for each axis");
    let repeated = x.subview(|all| {
        (0..x.rank()).try_fold(all, |so_far, axis| so_far.with_axis(2 * axis, repeats[axis]))
    })?;
    repeated.shaped(&repeated.shape().chunks(2).map(|pair| pair[0] * pair[1]).collect::<Dims>())
}

fn slice<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let mut result = call.at(0)?.clone();
    let (starts, ends) = (call.needed_list("starts", 1)?, call.needed_list("ends", 2)?);
    let axes = call.list("axes", 3)?.unwrap_or_else(|| (0..starts.len() as i64).collect());
    let steps = call.list("steps", 4)?.unwrap_or_else(|| vec![1; starts.len()]);
    let are_alike = [&ends, &axes, &steps].iter().all(|list| list.len() == starts.len());
    ensure!(are_alike, "the starts, ends, axes and steps differ in number");
    for (place, axis) in distinct_axes(&axes, result.rank())?.into_iter().enumerate() {
        let (side, step) = (result.shape()[axis], steps[place]);
        ensure!(step != 0, "a step is 0");
        let [start, end] = [starts[place], ends[place]].map(|place| from_start(place, side));
        let last = side as i64 - 1;
        let (start, span) = if step > 0 {
            let start = start.clamp(0, last + 1);
            (start, end.clamp(0, last + 1) - start)
        } else {
            let start = start.max(0).min(last);
            (start, start - end.clamp(-1, last))
        };
        let len = (span.max(0) as u64).div_ceil(step.unsigned_abs()) as usize;
        result = result.subview(|all| all.stepped(axis, start as usize, len, step as isize))?;
    }
    Ok(result)
}

fn split<'a>(call: &Call<'a>) -> Result<Vec<Array<'a>>> {
    let (x, axis, count) = (call.at(0)?, call.axis_or(0)?, call.outputs.len());
    let side = x.shape()[axis];
    let lengths: Vec<usize> = match call.list("split", 1)?.filter(|list| !list.is_empty()) {
        Some(lengths) => lengths.into_iter().map(size).collect::<Result<_>>()?,
        None => {
            ensure!(
                call.int_or("num_outputs", count as i64)? == count as i64,
                "'num_outputs' is wrong"
            );
            let longest = side.div_ceil(count.max(1));
            (0..count).map(|part| longest.min(side.saturating_sub(part * longest))).collect()
        }
    };
    let total = lengths.iter().fold(0_usize, |total, &len| total.saturating_add(len));
    ensure!(total == side && lengths.len() == count, "{lengths:?} do not split {side} in {count}");
    let mut end = 0;
    let part_of = |len: usize| {
        end += len;
        x.range(axis, end - len, len)
    };
    lengths.into_iter().map(part_of).collect()
}

/// The side of a block, and whether its places lie outside the channels in the depth.
fn blocks(call: &Call) -> Result<(usize, bool)> {
    let side = size(call.needed_int("blocksize")?)?;
    ensure!((1..1 << 16).contains(&side), "'blocksize' is {side}");
    Ok((side, call.choice("mode", &[("DCR", true), ("CRD", false)])?))
}

fn depth_to_space<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (x, (block, is_block_major)) = (call.at(0)?, blocks(call)?);
    let [examples, depth, height, width] = x.sides()?;
    let channels = depth / (block * block);
    let spread = if is_block_major {
        x.shaped(&[examples, block, block, channels, height, width])?.permuted(&[0, 3, 4, 1, 5, 2])
    } else {
        x.shaped(&[examples, channels, block, block, height, width])?.permuted(&[0, 1, 4, 2, 5, 3])
    };
    spread?.shaped(&[examples, channels, height * block, width * block])
}

fn space_to_depth<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (x, (block, is_block_major)) = (call.at(0)?, blocks(call)?);
    let [examples, channels, height, width] = x.sides()?;
    let (rows, columns) = (height / block, width / block);
    let cut = x.shaped(&[examples, channels, rows, block, columns, block])?;
    let stacked =
        cut.permuted(if is_block_major { &[0, 3, 5, 1, 2, 4] } else { &[0, 1, 3, 5, 2, 4] })?;
    stacked.shaped(&[examples, channels * block * block, rows, columns])
}
