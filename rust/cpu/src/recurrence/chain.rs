//! Steps of which each needs a product of what the one before wrote, and how threads share them.

use nd4rs_core::{Order, Result, Subview, View};
use nd4rs_host::Host;
use nd4rs_spec::Gemm;

use super::block::Block;
use super::operands::Sequence;
use super::packed::Packed;
use crate::gemm::gemm;

/// What a cell costs for one unit, in streamed elements.
pub(super) const CELL_WORK: usize = 24;

/// Finishes a block of a step. The products are the parts of step 0 of the sequence.
pub(super) type Finish<'a> = dyn Fn(usize, &Sequence, &Block) + Sync + 'a;

#[derive(Clone, Copy)]
pub(super) struct Chain<'a> {
    pub steps: usize,
    pub units: usize,
    /// [step, example, depth], packed along the depth. If a step is lacking, it is the first, whose
    /// products are zero.
    pub factors: View<'a>,
    /// [depth, part × unit].
    pub weights: View<'a>,
}

impl Chain<'_> {
    pub(super) fn examples(&self) -> usize {
        self.factors.shape()[1]
    }

    /// Which of the factors a step multiplies.
    pub(super) fn factors_of(&self, step: usize) -> Option<usize> {
        (step + self.factors.shape()[0]).checked_sub(self.steps)
    }

    /// Multiplies, and then finishes each block, step by step. Examples may be at different steps.
    ///
    /// # Safety
    /// Different blocks of a step may be finished at once. None writes the weights, or any factors
    /// but its own examples' for a later step.
    pub(super) unsafe fn run(&self, host: &Host, finish: &Finish) -> Result<()> {
        if self.steps == 0 || self.examples() == 0 || self.units == 0 {
            return Ok(());
        }
        if let Some(packed) = Packed::if_worthwhile(host, *self)? {
            // SAFETY: the caller's guarantees.
            return unsafe { packed.run(host, finish) };
        }
        self.run_unpacked(host, finish)
    }

    fn run_unpacked(&self, host: &Host, finish: &Finish) -> Result<()> {
        let (dtype, examples) = (self.weights.dtype(), self.examples());
        let memory = host.scratch(dtype, &[examples, self.weights.shape()[1]], Order::RowMajor)?;
        let products = Sequence::new(memory.view(), self.units);
        for step in 0..self.steps {
            if let Some(place) = self.factors_of(step) {
                let factors = Subview::new(self.factors).at(0, place)?;
                gemm(host, &Gemm::new(factors.view(), self.weights), memory.output())?;
            } else {
                host.copy(View::scalar(&0_u8), memory.output());
            }
            host.for_each_range(examples, examples * self.units * CELL_WORK, &|rows| {
                Block::for_each(dtype, rows, 0..self.units, |block| finish(step, &products, block));
            });
        }
        Ok(())
    }
}
