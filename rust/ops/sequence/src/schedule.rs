//! The order of a layer's steps, and the examples that take part in each.

use nd4rs_core::{DType, Result, View};
use nd4rs_cpu::formulas::activation::STEP;
use nd4rs_cpu::formulas::selection::SELECT;
use nd4rs_cpu::sequence::count_integers;
use nd4rs_op::array::Array;
use nd4rs_op::plan::write_values;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Forward,
    /// From each example's last step to the first.
    Backward,
    /// From the sequence's last step, for as many steps as the example has.
    BackwardFromEnd,
}

/// An example that sits a step out keeps its state.
pub struct Schedule<'a> {
    steps: usize,
    direction: Direction,
    /// [time, example, 1], unless all examples take all steps.
    active: Option<Array<'a>>,
}

impl<'a> Schedule<'a> {
    /// For a layer whose states are as large as `sequence`, in which all examples take all steps.
    pub fn full(sequence: &Array, direction: Direction) -> Self {
        // An empty sequence may have any number of steps, and none has anything to do.
        Self { steps: if sequence.view().is_empty() { 0 } else { sequence.shape()[0] }, direction, active: None }
    }

    pub fn new(sequence: &Array, direction: Direction, lengths: Option<&[usize]>) -> Result<Self> {
        let full = Self::full(sequence, direction);
        let Some(lengths) = lengths.filter(|_| full.steps > 0) else { return Ok(full) };
        let (times, ends) =
            (Array::new(DType::I64, &[full.steps, 1, 1])?, Array::new(DType::I64, &[lengths.len(), 1])?);
        count_integers(0, &[1, 0, 0], times.view())?;
        write_values(&mut lengths.iter().map(|&len| len as u64).collect::<Vec<_>>(), ends.view())?;
        let mut active = Array::map(&STEP, &[&ends, &times], &[])?.converted(sequence.dtype())?;
        if direction == Direction::BackwardFromEnd {
            active = active.window(|all| all.flipped(0))?;
        }
        Ok(Self { active: Some(active), ..full })
    }

    pub fn times(&self) -> impl DoubleEndedIterator<Item = usize> + use<> {
        let (steps, is_forward) = (self.steps, self.direction == Direction::Forward);
        (0..steps).map(move |count| if is_forward { count } else { steps - 1 - count })
    }

    /// `new` for the examples that take the step, and `old` for the others.
    pub fn choose(&self, time: usize, new: &Array<'a>, old: &Array<'a>) -> Result<Array<'a>> {
        select(self.active.as_ref().map(|active| active.at(time)).transpose()?, new, old)
    }

    /// Zero for the examples that sit the step out.
    pub fn silenced_at(&self, time: usize, values: &Array<'a>) -> Result<Array<'a>> {
        self.choose(time, values, &nothing())
    }

    /// Zero wherever an example sits a step out, whatever the padding held.
    pub fn silenced(&self, sequence: &Array<'a>) -> Result<Array<'a>> {
        select(self.active.clone(), sequence, &nothing())
    }

    /// Zero for the examples that take no step.
    pub fn silenced_if_idle(&self, values: &Array<'a>) -> Result<Array<'a>> {
        select(self.active.as_ref().map(|active| active.sum(&[0])?.at(0)).transpose()?, values, &nothing())
    }
}

fn nothing() -> Array<'static> {
    View::scalar(&0_u8).into()
}

fn select<'a>(mask: Option<Array<'a>>, chosen: &Array<'a>, other: &Array<'a>) -> Result<Array<'a>> {
    mask.map_or_else(|| Ok(chosen.clone()), |mask| Array::map(&SELECT, &[&mask, chosen, other], &[]))
}
