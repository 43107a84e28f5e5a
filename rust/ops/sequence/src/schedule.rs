//! The order of a layer's steps, and the examples that take part in each.

use nd4rs_core::memory::scratch;
use nd4rs_core::{DType, Result};
use nd4rs_op::array::Array;
use nd4rs_spec::formulas::activation::STEP;
use nd4rs_spec::formulas::selection::SELECT;

use crate::arrays::zeroed_unless;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Forward,
    /// From each example's last step to the first.
    Backward,
    /// From the sequence's last step, for as many steps as the example has.
    BackwardFromEnd,
}

/// An example keeps its state through a step at which it is masked.
pub struct Schedule<'a> {
    steps: usize,
    direction: Direction,
    /// [time, example, 1], unless all examples take all steps.
    mask: Option<Array<'a>>,
}

impl<'a> Schedule<'a> {
    /// For a layer whose states are as large as `sequence`, in which all examples take all steps.
    pub fn full(sequence: &Array, direction: Direction) -> Self {
        // An empty sequence may have any number of steps, and none has anything to do.
        let steps = if sequence.view().is_empty() { 0 } else { sequence.shape()[0] };
        Self { steps, direction, mask: None }
    }

    pub fn new(
        sequence: &Array<'a>,
        direction: Direction,
        lengths: Option<&[usize]>,
    ) -> Result<Self> {
        let full = Self::full(sequence, direction);
        let Some(lengths) = lengths.filter(|_| full.steps > 0) else { return Ok(full) };
        let cx = sequence.cx();
        let times = Array::new(cx, DType::I64, &[full.steps, 1, 1])?;
        let ends = Array::new(cx, DType::I64, &[lengths.len(), 1])?;
        cx.count_integers(0, &[1, 0, 0], times.output())?;
        let lengths = scratch::collect(lengths.iter().map(|&len| len as u64))?;
        cx.write_values(&lengths, ends.output())?;
        let mut mask = Array::map(&STEP, &[&ends, &times], &[])?.converted(sequence.dtype())?;
        if direction == Direction::BackwardFromEnd {
            mask = mask.subview(|all| all.flipped(0))?;
        }
        Ok(Self { mask: Some(mask), ..full })
    }

    pub fn times(&self) -> impl DoubleEndedIterator<Item = usize> + use<> {
        let steps = self.steps;
        let is_forward = self.direction == Direction::Forward;
        (0..steps).map(move |count| if is_forward { count } else { steps - 1 - count })
    }

    /// From the order of time to that of the steps, or back.
    pub fn reordered(&self, sequence: &Array<'a>) -> Result<Array<'a>> {
        match self.direction {
            Direction::Forward => Ok(sequence.clone()),
            _ => sequence.subview(|all| all.flipped(0)),
        }
    }

    /// [step, example], unless all examples take all steps.
    pub fn mask_by_step(&self) -> Result<Option<Array<'a>>> {
        let by_step = |mask| self.reordered(mask)?.subview(|all| all.at(2, 0));
        self.mask.as_ref().map(by_step).transpose()
    }

    fn mask_at(&self, time: usize) -> Result<Option<Array<'a>>> {
        self.mask.as_ref().map(|mask| mask.at(time)).transpose()
    }

    /// `new` for the examples that take the step, and `old` for the others.
    pub fn choose(&self, time: usize, new: &Array<'a>, old: &Array<'a>) -> Result<Array<'a>> {
        match self.mask_at(time)? {
            Some(mask) => Array::map(&SELECT, &[&mask, new, old], &[]),
            None => Ok(new.clone()),
        }
    }

    /// Zero for the examples that do not take the step.
    pub fn masked_at(&self, time: usize, values: &Array<'a>) -> Result<Array<'a>> {
        zeroed_unless(self.mask_at(time)?.as_ref(), values)
    }

    /// Zero in the padding, whatever that held.
    pub fn masked(&self, sequence: &Array<'a>) -> Result<Array<'a>> {
        zeroed_unless(self.mask.as_ref(), sequence)
    }

    /// Zero for the examples that take no step.
    pub fn masked_if_empty(&self, values: &Array<'a>) -> Result<Array<'a>> {
        let lengths = self.mask.as_ref().map(|mask| mask.sum(&[0])?.at(0)).transpose()?;
        zeroed_unless(lengths.as_ref(), values)
    }
}
