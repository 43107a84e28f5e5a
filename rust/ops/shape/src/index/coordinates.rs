//! Lists of coordinates: matrices with a row for each place. The integer arguments are a shape,
//! then its strides.

use nd4rs_core::memory::scratch;
use nd4rs_core::{DType, Layout, Result, Strides, ensure, invalid};
use nd4rs_dispatch::elements_of;
use nd4rs_op::arguments::{ensure_shape, sizes};
use nd4rs_op::{Call, Plan, Spec};

use super::places::{Negatives, along, checked};

fn layout_in(call: Call) -> Result<Layout> {
    let (shape, strides) = call.ints.split_at(call.ints.len() / 2);
    let strides: Strides = strides.iter().map(|&stride| stride as isize).collect();
    let layout = Layout::new(&sizes(shape)?, &strides)?;
    ensure!(
        layout.rank() > 0 && !layout.is_empty(),
        "shape {shape:?} has no places with coordinates"
    );
    Ok(layout)
}

/// Sorts the rows of the first input, stably, and the vector that is the second along with them.
pub fn sort(call: Call) -> Result<Plan> {
    let [rows, values] = call.first_inputs()?;
    let &[len, rank] = rows.shape() else {
        return Err(invalid!("the coordinates must be a matrix"));
    };
    ensure_shape(values, &[len])?;
    Plan::many([rows, values].map(Spec::like), move |cx, outputs| {
        let coordinates = elements_of::<i64>(rows)?;
        let mut order: Vec<i64> = scratch::collect(0..len as i64)?;
        let row = |number: i64| &coordinates[number as usize * rank..][..rank];
        scratch::sort_by(&mut order, |&a, &b| row(a).cmp(row(b)))?;
        drop(coordinates);
        let picks = [along(&rows, 0, scratch::copy_of(&order)?)?, along(&values, 0, order)?];
        cx.gather(rows, &picks[0], outputs[0], 0)?;
        cx.gather(values, &picks[1], outputs[1], 0)
    })
}

/// The offset of each row. A coordinate outside its axis is refused, or wraps if the float is 1, or
/// is clipped if 2.
pub fn ravel(call: Call) -> Result<Plan> {
    let [rows] = call.first_inputs()?;
    let layout = layout_in(call)?;
    let mode = call.float_or(0, 0.0) as i64;
    ensure_shape(rows, &[rows.len() / layout.rank(), layout.rank()])?;
    let mut coordinates = elements_of::<i64>(rows)?;
    for (coordinate, &side) in coordinates.iter_mut().zip(layout.shape().iter().cycle()) {
        match mode {
            1 => *coordinate = coordinate.rem_euclid(side as i64),
            2 => *coordinate = (*coordinate).clamp(0, side as i64 - 1),
            _ => {}
        }
    }
    let offset = |row: &[i64]| {
        row.iter().zip(layout.strides()).map(|(place, &stride)| place * stride as i64).sum()
    };
    let coordinates = checked(coordinates, layout.shape(), Negatives::Refused)?;
    let offsets: Vec<i64> = scratch::collect(coordinates.chunks(layout.rank()).map(offset))?;
    Plan::listing(Spec::new(DType::I64, &[offsets.len()]), offsets)
}

/// The row of each offset.
pub fn unravel(call: Call) -> Result<Plan> {
    let [offsets] = call.first_inputs()?;
    let layout = layout_in(call)?;
    let mut axes: Vec<usize> = (0..layout.rank())
        .filter(|&axis| layout.shape()[axis] > 1 && layout.strides()[axis] > 0)
        .collect();
    axes.sort_by_key(|&axis| -layout.strides()[axis]);
    let mut rows = scratch::zeros::<i64>(offsets.len().saturating_mul(layout.rank()))?;
    for (row, offset) in rows.chunks_mut(layout.rank()).zip(elements_of::<i64>(offsets)?) {
        let mut rest = offset;
        for &axis in &axes {
            let stride = layout.strides()[axis] as i64;
            row[axis] = (rest / stride).clamp(0, layout.shape()[axis] as i64 - 1);
            rest -= row[axis] * stride;
        }
        ensure!(rest == 0, "no element of shape {:?} has offset {offset}", layout.shape());
    }
    Plan::listing(Spec::new(DType::I64, &[offsets.len(), layout.rank()]), rows)
}
