//! The backward pass, for a cell without a projection.

use nd4rs_core::Result;
use nd4rs_core::memory::scratch;
use nd4rs_op::array::Array;
use nd4rs_spec::formulas::gate::{CLIPPED_GRADIENT, MULTIPLY_ADD};

use super::cell::{Cell, Peepholes, State, Step};
use crate::format::sequence_sizes;
use crate::schedule::Schedule;

pub struct Gradients<'a> {
    pub x: Array<'a>,
    pub input_weights: Array<'a>,
    pub recurrent_weights: Array<'a>,
    pub bias: Array<'a>,
    pub initial: State<'a>,
    pub peepholes: Array<'a>,
}

impl<'a> Cell<'a> {
    /// `d_outputs` is the gradient at every step's output, and `d_state` that at the last state.
    pub fn gradients(
        &self,
        x: &Array<'a>,
        initial: State<'a>,
        schedule: &Schedule<'a>,
        d_outputs: &Array<'a>,
        mut d_state: State<'a>,
    ) -> Result<Gradients<'a>> {
        let cx = x.cx();
        let x = schedule.masked(x)?;
        let mut trace = Vec::new();
        self.run(&x, initial, schedule, |step| scratch::push(&mut trace, step))?;
        let dtype = Array::real_type(&[&x, &self.input_weights]);
        let [steps, examples, units] = sequence_sizes(d_outputs);
        let d_logits = Array::new(cx, dtype, &[steps, examples, 4 * units])?;
        let earlier_hidden = Array::new(cx, dtype, d_outputs.shape())?;
        let d_all_peepholes = Array::zeros(cx, dtype, &[examples, 3 * units])?;
        let d_peepholes = Peepholes::split(&d_all_peepholes)?;
        while let Some(step) = trace.pop() {
            let time = step.time;
            let d_after = State {
                hidden: schedule.masked_at(time, &d_state.hidden.plus(&d_outputs.at(time)?)?)?,
                cell: schedule.masked_at(time, &d_state.cell)?,
            };
            let d_before = self.step_back(&step, &d_after, &d_logits.at(time)?, &d_peepholes)?;
            d_state = d_before.or_if_masked(schedule, time, &d_state)?;
            earlier_hidden.at(time)?.assign(&step.before.hidden)?;
        }
        Ok(Gradients {
            x: d_logits.dot(&self.input_weights.transposed()?)?,
            input_weights: x.weight_gradient(&d_logits)?,
            recurrent_weights: earlier_hidden.weight_gradient(&d_logits)?,
            bias: d_logits.sum(&[0, 1])?,
            initial: d_state,
            peepholes: d_all_peepholes.sum(&[0])?,
        })
    }

    /// From the gradient at the state after a step to that before it. Writes `d_all_logits`, and
    /// adds to `d_peepholes`.
    fn step_back(
        &self,
        step: &Step<'a>,
        d_after: &State<'a>,
        d_all_logits: &Array<'a>,
        d_peepholes: &Peepholes<'a>,
    ) -> Result<State<'a>> {
        let Step { before, logits, gates, activated_cell, after, .. } = step;
        let config = &self.config;
        let d_logits = self.split_gates(d_all_logits)?;

        let d_output = d_after.hidden.times(activated_cell)?;
        config.gate_activation.backward(&logits.output, &d_output, &d_logits.output)?;
        let d_cell = d_after.hidden.times(&gates.output)?;
        config.output_activation.backward(&after.cell, &d_cell, &d_cell)?;
        d_cell.increase(&d_after.cell)?;
        if let Some(peepholes) = &self.peepholes {
            add_product(&d_cell, &d_logits.output, &peepholes.output)?;
            add_product(&d_peepholes.output, &d_logits.output, &after.cell)?;
        }
        if config.cell_clip.is_finite() {
            d_cell.set(&CLIPPED_GRADIENT, &[&after.cell, &d_cell], &[config.cell_clip])?;
        }

        let d_input = d_cell.times(&gates.candidate)?;
        config.gate_activation.backward(&logits.input, &d_input, &d_logits.input)?;
        let d_forget = d_cell.times(&before.cell)?;
        config.gate_activation.backward(&logits.forget, &d_forget, &d_logits.forget)?;
        let d_candidate = d_cell.times(&gates.input)?;
        config.candidate_activation.backward(
            &logits.candidate,
            &d_candidate,
            &d_logits.candidate,
        )?;

        let d_earlier_cell = d_cell.times(&gates.forget)?;
        if let Some(peepholes) = &self.peepholes {
            add_product(&d_earlier_cell, &d_logits.input, &peepholes.input)?;
            add_product(&d_peepholes.input, &d_logits.input, &before.cell)?;
            add_product(&d_earlier_cell, &d_logits.forget, &peepholes.forget)?;
            add_product(&d_peepholes.forget, &d_logits.forget, &before.cell)?;
        }
        let d_earlier_hidden = d_all_logits.dot(&self.recurrent_weights.transposed()?)?;
        Ok(State { hidden: d_earlier_hidden, cell: d_earlier_cell })
    }
}

fn add_product(total: &Array, x: &Array, y: &Array) -> Result<()> {
    total.set(&MULTIPLY_ADD, &[x, y, total], &[])
}
