//! Checks indices, and turns them into the picks that kernels take.

use nd4rs_core::memory::scratch;
use nd4rs_core::{Dims, Layout, Result, View, ensure, invalid};
use nd4rs_dispatch::elements_of;
use nd4rs_spec::{Picks, offset_of};

use crate::axes::axes_with;

/// What a negative index means: nothing to an op, and a count from the end to `INDArray`'s own
/// methods.
#[derive(Clone, Copy, PartialEq)]
pub enum Negatives {
    Refused,
    FromEnd,
}

/// Checks that the indices cycle through axes of these sides, and makes all of them count from the
/// start.
pub fn checked(mut indices: Vec<i64>, sides: &[usize], negatives: Negatives) -> Result<Vec<i64>> {
    for (axis, &side) in sides.iter().enumerate() {
        let side = side as i64;
        let lowest = if negatives == Negatives::FromEnd { -side } else { 0 };
        for index in indices.iter_mut().skip(axis).step_by(sides.len()) {
            ensure!(
                (lowest..side).contains(index),
                "index {index} is outside an axis of length {side}"
            );
            *index += if *index < 0 { side } else { 0 };
        }
    }
    Ok(indices)
}

/// The checked places that an input lists along one axis.
pub fn places_in(indices: View, side: usize, negatives: Negatives) -> Result<Vec<i64>> {
    checked(elements_of(indices)?, &[side], negatives)
}

/// The slices at `places` along `axis`. The picks take over the list's memory.
pub fn along(array: &Layout, axis: usize, places: Vec<i64>) -> Result<Picks> {
    let stride = array.strides()[axis];
    Ok(Picks {
        each: array.select((0..array.rank()).filter(|&other| other != axis))?,
        starts: places.into_iter().map(|place| (place as isize).wrapping_mul(stride)).collect(),
    })
}

/// The sub-arrays that span the marked axes, by their numbers in row-major order.
pub fn sub_arrays(array: &Layout, spanned: &[bool], numbers: Vec<i64>) -> Result<Picks> {
    let each = array.select(axes_with(spanned, true))?;
    let others = array.select(axes_with(spanned, false))?;
    let starts = match others.reshaped(&[others.len()]) {
        Some(line) => {
            numbers.into_iter().map(|number| number as isize * line.strides()[0]).collect()
        }
        None => numbers
            .into_iter()
            .map(|number| offset_of(&others, others.rank(), number as usize))
            .collect(),
    };
    Ok(Picks { each, starts })
}

/// The places that the last axis of an input gives along the leading axes of an array.
pub struct Coordinates {
    values: Vec<i64>,
    depth: usize,
    pub count: usize,
    /// That of the picked slices, laid out as their coordinates are.
    pub shape: Dims,
}

impl Coordinates {
    pub fn new(indices: View, array_shape: &[usize], negatives: Negatives) -> Result<Self> {
        let Some((&depth, batch)) = indices.shape().split_last() else {
            return Err(invalid!("a scalar holds no coordinates"));
        };
        let Some((sides, each)) = array_shape.split_at_checked(depth) else {
            return Err(invalid!("{depth} coordinates are too many for shape {array_shape:?}"));
        };
        ensure!(depth > 0 || batch.contains(&0), "a place needs at least one coordinate");
        let values = checked(elements_of(indices)?, sides, negatives)?;
        Ok(Self {
            values,
            depth,
            count: batch.iter().product(),
            shape: [batch, each].concat().into(),
        })
    }

    pub fn picks(&self, array: &Layout) -> Result<Picks> {
        let offset = |place: &[i64]| {
            place.iter().zip(array.strides()).map(|(&index, stride)| index as isize * stride).sum()
        };
        let starts = scratch::collect(self.values.chunks(self.depth.max(1)).map(offset))?;
        Ok(Picks { each: array.select(self.depth..array.rank())?, starts })
    }
}
