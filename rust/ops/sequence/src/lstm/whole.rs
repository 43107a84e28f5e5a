//! One direction of `lstmLayer`, fused. Its cell has no projection and no forget bias.

use nd4rs_core::Result;
use nd4rs_op::array::Array;
use nd4rs_spec::Fold;
use nd4rs_spec::formulas::arithmetic::MULTIPLY;
use nd4rs_spec::recurrence::{self, Lstm, Masking};

use super::backward::Gradients;
use super::cell::{Cell, Peepholes, State};
use crate::arrays::concat;
use crate::fused::{Fused, dense, typed};
use crate::schedule::Schedule;

impl<'a> Cell<'a> {
    fn fused(&self, x: &Array<'a>, schedule: &Schedule<'a>) -> Result<Fused<'a>> {
        let (config, dtype) = (&self.config, Array::real_type(&[x, &self.input_weights]));
        let cell = Lstm {
            gate: config.gate_activation.spec(),
            candidate: config.candidate_activation.spec(),
            output: config.output_activation.spec(),
            clip: config.cell_clip,
            places: [0, 1, 2, 3],
        };
        let peepholes = |Peepholes { input, forget, output }: &Peepholes<'a>| {
            Ok([dense(input, dtype)?, dense(forget, dtype)?, dense(output, dtype)?])
        };
        Ok(Fused {
            cell: recurrence::Cell::Lstm(cell),
            dtype,
            input_weights: self.input_weights.clone(),
            recurrent_weights: typed(&self.recurrent_weights, dtype)?,
            bias: self.bias.as_ref().map(|bias| dense(bias, dtype)).transpose()?,
            peepholes: self.peepholes.as_ref().map(peepholes).transpose()?,
            mask: schedule.mask_by_step()?.map(|mask| (Masking::Skips, mask)),
        })
    }

    /// The outputs, in which a masked step repeats a state, and the last state.
    pub fn run_fused(
        &self,
        x: &Array<'a>,
        initial: State<'a>,
        schedule: &Schedule<'a>,
    ) -> Result<(Array<'a>, State<'a>)> {
        let layer = self.fused(x, schedule)?;
        let trace = layer.run_from(&schedule.reordered(x)?, &[initial.hidden, initial.cell])?;
        let [hidden, cell] = trace.states(trace.steps())?;
        Ok((schedule.reordered(&trace.outputs()?)?, State { hidden, cell }))
    }

    /// As [`Self::gradients`].
    pub fn fused_gradients(
        &self,
        x: &Array<'a>,
        initial: State<'a>,
        schedule: &Schedule<'a>,
        d_outputs: &Array<'a>,
        d_state: State<'a>,
    ) -> Result<Gradients<'a>> {
        let layer = self.fused(x, schedule)?;
        let x = dense(&schedule.reordered(&schedule.masked(x)?)?, layer.dtype)?;
        let trace = layer.run_from(&x, &[initial.hidden, initial.cell])?;
        let d_last = [d_state.hidden, d_state.cell];
        let backward = layer.run_backward(&trace, &schedule.reordered(d_outputs)?, &d_last)?;

        let peepholes = if layer.peepholes.is_some() {
            let d_logits = self.split_gates(&backward.d_logits)?;
            // The output gate looks at the cell state after its step, and the others at that before.
            let d_peephole = |d_logit, first_state| {
                let seen = trace.memory.range(0, first_state, trace.steps())?;
                Array::reduce(Fold::Sum, Some(&MULTIPLY), &[d_logit, &seen], &[0, 1])
            };
            let (input, forget) =
                (d_peephole(&d_logits.input, 0)?, d_peephole(&d_logits.forget, 0)?);
            concat(2, &[input, forget, d_peephole(&d_logits.output, 1)?])?
        } else {
            Array::zeros(x.cx(), layer.dtype, &[3 * trace.hidden.shape()[2]])?
        };
        let [input_weights, recurrent_weights, bias] = backward.d_parameters(&layer, &x)?;
        let hidden = backward.d_first_hidden(&layer)?;
        Ok(Gradients {
            x: schedule.reordered(&backward.d_x(&layer)?)?,
            input_weights,
            recurrent_weights,
            bias,
            initial: State { hidden, cell: backward.d_first_memory },
            peepholes,
        })
    }
}
