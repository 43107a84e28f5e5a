//! The shapes of operands. Recurrent code sees every sequence as [time, example, feature].

use nd4rs_core::{Result, View, invalid};
use nd4rs_op::arguments::ensure_shape;
use nd4rs_op::array::Array;

/// The axes of an operand that are time, example and feature.
#[derive(Clone, Copy)]
pub struct Format([usize; 3]);

impl Format {
    pub const TIME_FIRST: Self = Self([0, 1, 2]);
    pub const TIME_SECOND: Self = Self([1, 0, 2]);
    pub const TIME_LAST: Self = Self([2, 0, 1]);

    /// A sequence with time first, and its sizes.
    pub fn read(self, operand: View) -> Result<(Array, [usize; 3])> {
        let sizes = sizes::<3>(operand)?;
        Ok((self.time_first(&operand.into())?, self.0.map(|axis| sizes[axis])))
    }

    /// As [`Self::read`], for a sequence whose sizes are known.
    pub fn expect(self, operand: View, sizes: [usize; 3]) -> Result<Array> {
        self.time_first(&expect(operand, &self.shape(sizes))?)
    }

    /// The shape of an operand with these steps, examples and features.
    pub fn shape(self, sizes: [usize; 3]) -> [usize; 3] {
        let mut shape = [0; 3];
        self.0.iter().zip(sizes).for_each(|(&axis, size)| shape[axis] = size);
        shape
    }

    pub fn time_first<'a>(self, sequence: &Array<'a>) -> Result<Array<'a>> {
        sequence.permuted(&self.0)
    }

    /// Undoes [`Self::time_first`].
    pub fn restore<'a>(self, sequence: &Array<'a>) -> Result<Array<'a>> {
        sequence.permuted(&self.shape([0, 1, 2]))
    }
}

pub fn sizes<const RANK: usize>(operand: View) -> Result<[usize; RANK]> {
    operand.shape().try_into().map_err(|_| invalid!("{operand:?} must have rank {RANK}"))
}

pub fn expect<'a>(operand: View<'a>, shape: &[usize]) -> Result<Array<'a>> {
    ensure_shape(operand, shape).map(|()| operand.into())
}

/// A cell's input [example, feature] as a sequence of one step, and its sizes.
pub fn single_step(operand: View) -> Result<(Array, [usize; 3])> {
    let [examples, features] = sizes(operand)?;
    Ok((Array::from(operand).with_axis(0)?, [1, examples, features]))
}

/// Arrays that differ in shape along `axis` alone, end to end.
pub fn joined<'a>(axis: usize, parts: &[Array<'a>]) -> Result<Array<'a>> {
    if let [only] = parts {
        return Ok(only.clone());
    }
    let mut shape = parts[0].shape().to_vec();
    shape[axis] = parts.iter().map(|part| part.shape()[axis]).sum();
    let (whole, mut start) = (Array::new(Array::real_type(&parts.iter().collect::<Vec<_>>()), &shape)?, 0);
    for part in parts {
        whole.range(axis, start, part.shape()[axis])?.assign(part);
        start += part.shape()[axis];
    }
    Ok(whole)
}

/// Arrays of one shape, along a new first axis.
pub fn stacked<'a: 'b, 'b>(parts: impl IntoIterator<Item = &'b Array<'a>>) -> Result<Array<'a>> {
    joined(0, &parts.into_iter().map(|part| part.with_axis(0)).collect::<Result<Vec<_>>>()?)
}
