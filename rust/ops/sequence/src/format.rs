//! The shapes of operands. Recurrent code sees every sequence as [time, example, feature].

use nd4rs_core::{Result, View, invalid};
use nd4rs_dispatch::Context;
use nd4rs_op::arguments::ensure_shape;
use nd4rs_op::array::Array;

/// The axes of an operand.
#[derive(Clone, Copy)]
pub struct Format {
    time: usize,
    example: usize,
    feature: usize,
}

impl Format {
    pub const TIME_FIRST: Self = Self { time: 0, example: 1, feature: 2 };
    pub const TIME_SECOND: Self = Self { time: 1, example: 0, feature: 2 };
    pub const TIME_LAST: Self = Self { time: 2, example: 0, feature: 1 };

    /// A sequence with time first.
    pub fn read<'a>(self, cx: &'a Context, operand: View<'a>) -> Result<Array<'a>> {
        sizes::<3>(operand)?;
        self.time_first(&Array::of(cx, operand))
    }

    /// As [`Self::read`], for a sequence whose sizes are known.
    pub fn expect<'a>(
        self,
        cx: &'a Context,
        operand: View<'a>,
        sizes: [usize; 3],
    ) -> Result<Array<'a>> {
        self.time_first(&expect(cx, operand, &self.shape(sizes))?)
    }

    /// The shape of an operand with these sizes.
    pub fn shape(self, [steps, examples, features]: [usize; 3]) -> [usize; 3] {
        let mut shape = [0; 3];
        shape[self.time] = steps;
        shape[self.example] = examples;
        shape[self.feature] = features;
        shape
    }

    pub fn time_first<'a>(self, sequence: &Array<'a>) -> Result<Array<'a>> {
        sequence.permuted(&[self.time, self.example, self.feature])
    }

    /// Undoes [`Self::time_first`].
    pub fn restore<'a>(self, sequence: &Array<'a>) -> Result<Array<'a>> {
        sequence.permuted(&self.shape([0, 1, 2]))
    }
}

/// Steps, examples and features.
pub fn sequence_sizes(sequence: &Array) -> [usize; 3] {
    sequence.shape().try_into().expect("a sequence has three axes")
}

pub fn sizes<const RANK: usize>(operand: View) -> Result<[usize; RANK]> {
    operand.shape().try_into().map_err(|_| invalid!("{operand:?} must have rank {RANK}"))
}

pub fn expect<'a>(cx: &'a Context, operand: View<'a>, shape: &[usize]) -> Result<Array<'a>> {
    ensure_shape(operand, shape)?;
    Ok(Array::of(cx, operand))
}

/// A cell's input [example, feature] as a sequence of one step.
pub fn single_step<'a>(cx: &'a Context, operand: View<'a>) -> Result<Array<'a>> {
    sizes::<2>(operand)?;
    Array::of(cx, operand).with_axis(0)
}
