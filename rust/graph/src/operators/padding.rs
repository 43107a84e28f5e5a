//! Operators that add to the ends of axes, or cut from them.

use nd4rs_core::memory::scratch;
use nd4rs_core::{Dims, Result, ensure};
use nd4rs_op::array::Array;

use super::Operator;
use crate::arrays::{Arrays, distinct_axes, size};
use crate::call::Call;

pub static OPERATORS: &[Operator] = &[
    Operator::one("CenterCropPad", crop_or_pad).inputs(2).attributes("axes"),
    Operator::one("Pad", pad).inputs(4).since(2).attributes("mode pads value"),
];

/// For a place that may be outside an axis of so many, the place inside whose element it gets.
type Source = fn(i64, i64) -> i64;

/// An axis, and what is added before and after it. A negative number cuts.
type Margins = (usize, [i64; 2]);

fn axes_or_all(axes: Option<&[i64]>, rank: usize) -> Result<Dims> {
    axes.map_or(Ok((0..rank).collect()), |axes| distinct_axes(axes, rank))
}

fn reflected(place: i64, side: i64) -> i64 {
    let period = (2 * side - 2).max(1);
    place.rem_euclid(period).min(period - place.rem_euclid(period))
}

fn pad<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (x, pads) = (call.at(0)?, call.needed_list("pads", 1)?);
    let axes = axes_or_all(call.list("axes", 3)?.as_deref(), x.rank())?;
    ensure!(pads.len() == 2 * axes.len(), "it needs two pads for each of {} axes", axes.len());
    let margins_of = |(place, &axis)| (axis, [pads[place], pads[place + axes.len()]]);
    let margins: Vec<Margins> = axes.iter().enumerate().map(margins_of).collect();
    let modes: [(_, Option<Source>); 4] = [
        ("constant", None),
        ("edge", Some(|place, side| place.clamp(0, side - 1))),
        ("reflect", Some(reflected)),
        ("wrap", Some(i64::rem_euclid)),
    ];
    let Some(source) = call.choice("mode", &modes)? else {
        let filler = match call.optional(2).filter(|value| value.count() > 0) {
            Some(value) => value.shaped(&[])?,
            None => x.number(call.float_or("value", 0.0)?)?,
        };
        return padded(x, &margins, &filler);
    };
    let mut result = cut(x, &margins)?;
    for (axis, ends) in margins.into_iter().filter(|margins| margins.1.iter().any(|&end| end > 0)) {
        let ([before, after], side) = (ends.map(|end| end.max(0)), result.shape()[axis] as i64);
        ensure!(side > 0, "an empty axis has nothing to repeat");
        let places = (-before..side.saturating_add(after)).map(|place| source(place, side));
        result = result.taken(axis, &scratch::collect(places)?)?;
    }
    Ok(result)
}

fn cut<'a>(x: &Array<'a>, margins: &[Margins]) -> Result<Array<'a>> {
    margins.iter().try_fold(x.clone(), |so_far, &(axis, ends)| {
        let [before, after] = ends.map(|end| end.min(0).unsigned_abs() as usize);
        let side = so_far.shape()[axis];
        ensure!(before.saturating_add(after) <= side, "{ends:?} cut more than an axis of {side}");
        so_far.range(axis, before, side - before - after)
    })
}

/// One end may cut into what the other adds.
pub fn padded<'a>(x: &Array<'a>, margins: &[Margins], filler: &Array<'a>) -> Result<Array<'a>> {
    if margins.iter().all(|margins| margins.1.iter().all(|&end| end <= 0)) {
        return cut(x, margins);
    }
    let mut shape = Dims::from_slice(x.shape());
    for &(axis, [before, after]) in margins {
        shape[axis] = size((shape[axis] as i64).saturating_add(before).saturating_add(after))?;
    }
    let result = Array::new(x.cx(), x.dtype(), &shape)?;
    result.assign(filler)?;
    let (mut kept, mut inside) = (x.clone(), result.clone());
    for &(axis, [before, _]) in margins {
        let dropped = (before.min(0).unsigned_abs() as usize).min(x.shape()[axis]);
        let added = (before.max(0) as usize).min(shape[axis]);
        let len = (x.shape()[axis] - dropped).min(shape[axis] - added);
        (kept, inside) = (kept.range(axis, dropped, len)?, inside.range(axis, added, len)?);
    }
    inside.assign(&kept).map(|()| result)
}

fn crop_or_pad<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (x, sides) = (call.at(0)?, call.at(1)?.values::<i64>()?);
    let axes = axes_or_all(call.ints("axes")?, x.rank())?;
    ensure!(sides.len() == axes.len(), "it needs a size for each of {} axes", axes.len());
    let margins_of = |(axis, side): (usize, i64)| {
        let growth = size(side)? as i64 - x.shape()[axis] as i64;
        Ok((axis, [growth / 2, growth - growth / 2]))
    };
    let margins: Vec<Margins> =
        axes.into_iter().zip(sides).map(margins_of).collect::<Result<_>>()?;
    padded(x, &margins, &x.number(0.0)?)
}
