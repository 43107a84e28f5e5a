//! Gathers and scatters. A negative index counts from the end, and one outside its axis is refused.

use nd4rs_core::memory::scratch;
use nd4rs_core::{Bool, Dims, Layout, Order, Result, Strides, View, ensure, invalid};
use nd4rs_op::array::Array;
use nd4rs_op::resolve_axis;
use nd4rs_spec::offset_of;
use nd4rs_spec::{Combine, Picks};

use super::Operator;
use crate::arrays::{Arrays, listed, resolve_place, size};
use crate::call::Call;

pub static OPERATORS: &[Operator] = &[
    Operator::one("Compress", compress).inputs(2).attributes("axis"),
    Operator::one("Gather", gather).inputs(2).attributes("axis"),
    Operator::one("GatherElements", |call| {
        gather_elements(call.at(0)?, call.at(1)?, call.axis_or(0)?)
    })
    .inputs(2)
    .attributes("axis"),
    Operator::one("GatherND", gather_slices).inputs(2).attributes("batch_dims"),
    Operator::one("NonZero", non_zero),
    Operator::one("ReverseSequence", reverse_sequences)
        .inputs(2)
        .attributes("batch_axis time_axis"),
    Operator::one("Scatter", scatter_elements).inputs(3).attributes("axis"),
    Operator::one("ScatterElements", scatter_elements).inputs(3).attributes("axis reduction"),
    Operator::one("ScatterND", scatter_slices).inputs(3).attributes("reduction"),
];

fn gather<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (x, indices, axis) = (call.at(0)?, call.at(1)?, call.axis_or(0)?);
    if indices.rank() == 0 {
        let place = resolve_place(indices.item()?, x.shape()[axis])?;
        return x.subview(|all| all.at(axis, place));
    }
    let shape = [&x.shape()[..axis], indices.shape(), &x.shape()[axis + 1..]].concat();
    x.taken(axis, &indices.values()?)?.shaped(&shape)
}

fn places_of_truths(truths: &Array) -> Result<Vec<i64>> {
    let places = (0..).zip(truths.values::<Bool>()?);
    scratch::collect(places.filter(|place| place.1 != Bool::from(false)).map(|place| place.0))
}

fn compress<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (x, places) = (call.at(0)?, places_of_truths(call.at(1)?)?);
    match call.int("axis")? {
        Some(axis) => x.taken(resolve_axis(axis, x.rank())?, &places),
        None => x.shaped(&[x.count()])?.taken(0, &places),
    }
}

fn non_zero<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let x = call.at(0)?;
    let (places, layout) = (places_of_truths(x)?, Layout::dense(x.shape(), Order::RowMajor)?);
    let along = |(&side, &stride): (&usize, &isize)| {
        places.iter().map(move |place| place / stride as i64 % side as i64)
    };
    let indices = scratch::collect(x.shape().iter().zip(layout.strides()).flat_map(along))?;
    listed(call.cx, &[x.rank(), places.len()], &indices)
}

/// For each index, the element of `x` that is at its own place, but for `axis`.
fn picked_elements(x: View, indices: &Array, axis: usize) -> Result<Picks> {
    let is_within = |other: usize| other == axis || indices.shape()[other] <= x.shape()[other];
    let fits = indices.rank() == x.rank() && (0..x.rank()).all(is_within);
    ensure!(fits, "the indices {:?} do not fit {x:?}", indices.view());
    let mut strides = Strides::from_slice(x.strides());
    let stride = std::mem::take(&mut strides[axis]);
    let own_places = Layout::new(indices.shape(), &strides)?;
    let start_of = |(number, index): (usize, i64)| {
        let along = resolve_place(index, x.shape()[axis])? as isize * stride;
        Ok(offset_of(&own_places, x.rank(), number) + along)
    };
    let starts = scratch::try_collect(indices.values()?.into_iter().enumerate().map(start_of))?;
    Ok(Picks { each: x.select([])?, starts })
}

/// For each row of indices, the slice of `x` that it names, and the shape of all those slices.
fn picked_slices(x: View, indices: &Array, batch_rank: usize) -> Result<(Picks, Dims)> {
    let (&depth, outer) =
        indices.shape().split_last().ok_or_else(|| invalid!("indices need an axis"))?;
    let end = batch_rank.saturating_add(depth);
    let fits = depth > 0 && end <= x.rank() && outer.starts_with(&x.shape()[..batch_rank]);
    ensure!(fits, "the indices {:?} do not fit {x:?}", indices.view());
    let per_batch: usize = outer[batch_rank..].iter().product();
    let start_of = |(number, row): (usize, &[i64])| {
        let batch_start = offset_of(&x, batch_rank, number / per_batch);
        row.iter().zip(batch_rank..).try_fold(batch_start, |start, (&index, axis)| {
            Ok(start + resolve_place(index, x.shape()[axis])? as isize * x.strides()[axis])
        })
    };
    let starts = scratch::try_collect(indices.values()?.chunks(depth).enumerate().map(start_of))?;
    let shape = outer.iter().chain(&x.shape()[end..]).copied().collect();
    Ok((Picks { each: x.select(end..x.rank())?, starts }, shape))
}

/// The picks, one after another along a first axis.
fn listing_shape(picks: &Picks) -> Vec<usize> {
    [&[picks.starts.len()], picks.each.shape()].concat()
}

fn gathered<'a>(x: &Array<'a>, picks: &Picks, shape: &[usize]) -> Result<Array<'a>> {
    let result = Array::new(x.cx(), x.dtype(), &listing_shape(picks))?;
    x.cx().gather(x.view(), picks, result.output(), 0)?;
    result.shaped(shape)
}

pub fn gather_elements<'a>(x: &Array<'a>, indices: &Array, axis: usize) -> Result<Array<'a>> {
    gathered(x, &picked_elements(x.view(), indices, axis)?, indices.shape())
}

fn gather_slices<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (x, batch_rank) = (call.at(0)?, size(call.int_or("batch_dims", 0)?)?);
    let (picks, shape) = picked_slices(x.view(), call.at(1)?, batch_rank)?;
    gathered(x, &picks, &shape)
}

/// Combines the third input, which must have this shape, into the picks of `target`.
fn scatter(call: &Call, target: &Array, picks: &Picks, shape: &[usize]) -> Result<()> {
    let combinations = [
        ("none", Combine::Replace),
        ("add", Combine::Add),
        ("mul", Combine::Multiply),
        ("max", Combine::Max),
        ("min", Combine::Min),
    ];
    let (combine, updates) = (call.choice("reduction", &combinations)?, call.at(2)?);
    ensure!(updates.shape() == shape, "the updates must have the shape {shape:?}");
    let updates = updates.shaped(&listing_shape(picks))?;
    call.cx.scatter(combine, updates.view(), 0, target.output(), picks)
}

fn scatter_elements<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (result, indices) = (call.at(0)?.converted(call.at(0)?.dtype())?, call.at(1)?);
    let picks = picked_elements(result.view(), indices, call.axis_or(0)?)?;
    scatter(call, &result, &picks, indices.shape()).map(|()| result)
}

fn scatter_slices<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let result = call.at(0)?.converted(call.at(0)?.dtype())?;
    let (picks, shape) = picked_slices(result.view(), call.at(1)?, 0)?;
    scatter(call, &result, &picks, &shape).map(|()| result)
}

fn reverse_sequences<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let x = call.at(0)?;
    let axis_of = |name, default| resolve_axis(call.int_or(name, default)?, x.rank());
    let (batch_axis, time_axis) = (axis_of("batch_axis", 1)?, axis_of("time_axis", 0)?);
    ensure!(batch_axis != time_axis, "the two axes are the same");
    reversed_within(x, &call.at(1)?.values()?, batch_axis, time_axis)
}

/// Reverses the first steps of each example, as many as its length says.
pub fn reversed_within<'a>(
    x: &Array<'a>,
    lengths: &[i64],
    batch_axis: usize,
    time_axis: usize,
) -> Result<Array<'a>> {
    ensure!(lengths.len() == x.shape()[batch_axis], "it needs a length for each example");
    let result = x.converted(x.dtype())?;
    for (example, &len) in lengths.iter().enumerate() {
        let len = size(len)?;
        ensure!(len <= x.shape()[time_axis], "a sequence has no {len} steps");
        let steps_of =
            |all: &Array<'a>| all.range(batch_axis, example, 1)?.range(time_axis, 0, len);
        steps_of(&result)?.assign(&steps_of(x)?.subview(|all| all.flipped(time_axis))?)?;
    }
    Ok(result)
}
