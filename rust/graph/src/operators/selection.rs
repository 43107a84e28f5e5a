//! Operators that keep some of their candidates, so that their results' sizes depend on the data.

use nd4rs_core::memory::scratch;
use nd4rs_core::{DType, Dims, Result, ensure};
use nd4rs_op::array::Array;

use super::Operator;
use crate::arrays::{Arrays, listed};
use crate::call::Call;

pub static OPERATORS: &[Operator] = &[
    Operator::one("NonMaxSuppression", suppress).inputs(5).attributes("center_point_box"),
    Operator::many("Unique", unique).attributes("axis sorted"),
];

/// Along each of its two axes, where a box starts and ends.
fn extents(numbers: &[f32], is_centred: bool) -> [[f32; 2]; 2] {
    [0, 1].map(|axis| match (numbers[axis], numbers[axis + 2]) {
        (centre, side) if is_centred => [centre - side / 2.0, centre + side / 2.0],
        (one, other) => [one.min(other), one.max(other)],
    })
}

/// The intersection over the union, which is 0 if a box has no area.
fn overlap(a: [[f32; 2]; 2], b: [[f32; 2]; 2]) -> f32 {
    let area = |it: [[f32; 2]; 2]| it.iter().map(|[start, end]| (end - start).max(0.0)).product();
    let shared: f32 = area([0, 1].map(|i| [a[i][0].max(b[i][0]), a[i][1].min(b[i][1])]));
    if shared > 0.0 { shared / (area(a) + area(b) - shared) } else { 0.0 }
}

fn suppress<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let [examples, classes, count] = call.at(1)?.sides()?;
    ensure!(call.at(0)?.shape() == [examples, count, 4], "it needs a box for each score");
    let (boxes, scores) = (call.at(0)?.values::<f32>()?, call.at(1)?.values::<f32>()?);
    let (most, most_overlap) = (call.item::<i64>(2)?.unwrap_or(0), call.item(3)?.unwrap_or(0.0));
    let (floor, is_centred) = (call.item::<f32>(4)?, call.flag("center_point_box")?);
    let mut rows = Vec::new();
    for (lane, scores) in scores.chunks(count.max(1)).enumerate() {
        let (example, class) = (lane / classes, lane % classes);
        let box_at = |place: usize| extents(&boxes[4 * (example * count + place)..], is_centred);
        let mut order = scratch::collect(
            (0..count).filter(|&it| floor.is_none_or(|floor| scores[it] > floor)),
        )?;
        scratch::sort_by(&mut order, |&a, &b| scores[b].total_cmp(&scores[a]).then(a.cmp(&b)))?;
        let mut kept = Vec::new();
        for place in order {
            if kept.len() as i64 >= most {
                break;
            }
            if kept.iter().all(|&other| overlap(other, box_at(place)) <= most_overlap) {
                scratch::push(&mut kept, box_at(place))?;
                scratch::push(&mut rows, [example, class, place].map(|it| it as i64))?;
            }
        }
    }
    listed(call.cx, &[rows.len(), 3], rows.as_flattened())
}

/// Words that are in the order of the elements, with one word for both zeros and the last for NaN.
fn sort_keys(x: &Array) -> Result<Vec<u64>> {
    const SIGN: u64 = 1 << 63;
    let of_float = |value: f64| match (value + 0.0).to_bits() {
        _ if value.is_nan() => u64::MAX,
        bits if bits & SIGN == 0 => bits | SIGN,
        bits => !bits,
    };
    match x.dtype() {
        DType::U64 => x.values(),
        dtype if dtype.is_float() => scratch::collect(x.values()?.into_iter().map(of_float)),
        _ => scratch::collect(x.values::<i64>()?.into_iter().map(|it| it as u64 ^ SIGN)),
    }
}

fn unique<'a>(call: &Call<'a>) -> Result<Vec<Array<'a>>> {
    let (x, axis) = match call.int("axis")? {
        Some(_) => (call.at(0)?.clone(), call.axis_or(0)?),
        None => (call.at(0)?.shaped(&[call.at(0)?.count()])?, 0),
    };
    let axes: Dims = [axis].into_iter().chain((0..x.rank()).filter(|&it| it != axis)).collect();
    let (keys, len) = (sort_keys(&x.permuted(&axes)?)?, x.shape()[axis]);
    let width = keys.len() / len.max(1);
    let slice = |place: usize| &keys[place * width..][..width];
    let mut order = scratch::collect(0..len)?;
    scratch::sort_by(&mut order, |&a, &b| slice(a).cmp(slice(b)).then(a.cmp(&b)))?;
    let mut groups = scratch::collect(order.chunk_by(|&a, &b| slice(a) == slice(b)))?;
    if call.int_or("sorted", 1)? == 0 {
        groups.sort_unstable_by_key(|group| group[0]);
    }
    let mut inverse = scratch::zeros::<i64>(len)?;
    for (group, number) in groups.iter().zip(0..) {
        group.iter().for_each(|&place| inverse[place] = number);
    }
    let firsts = scratch::collect(groups.iter().map(|group| group[0] as i64))?;
    let counts = scratch::collect(groups.iter().map(|group| group.len() as i64))?;
    let list = |values: &[i64]| listed(call.cx, &[values.len()], values);
    Ok(vec![x.taken(axis, &firsts)?, list(&firsts)?, list(&inverse)?, list(&counts)?])
}
