//! The backward pass, for a cell without a projection.

use nd4rs_core::Result;
use nd4rs_cpu::formulas::gate::{CLIPPED_GRADIENT, MULTIPLY_ADD};
use nd4rs_op::array::Array;

use super::cell::{Cell, State, Step};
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
    /// `at_outputs` is the gradient at every step's output, and `carried` that at the last state.
    pub fn gradients(
        &self,
        x: &Array<'a>,
        initial: State<'a>,
        schedule: &Schedule<'a>,
        at_outputs: &Array<'a>,
        mut carried: State<'a>,
    ) -> Result<Gradients<'a>> {
        let (x, mut trace) = (schedule.silenced(x)?, Vec::new());
        self.run(&x, initial, schedule, |step| {
            trace.push(step);
            Ok(())
        })?;
        let (dtype, &[steps, examples, units]) = (Array::real_type(&[&x, &self.input_weights]), at_outputs.shape())
        else {
            unreachable!("a sequence has three axes")
        };
        let at_logits = Array::new(dtype, &[steps, examples, 4 * units])?;
        let earlier_outputs = Array::new(dtype, at_outputs.shape())?;
        let at_peepholes = Array::zeros(dtype, &[examples, 3 * units])?;
        while let Some(step) = trace.pop() {
            let time = step.time;
            let after = State {
                output: schedule.silenced_at(time, &carried.output.plus(&at_outputs.at(time)?)?)?,
                memory: schedule.silenced_at(time, &carried.memory)?,
            };
            let before = self.step_back(&step, &after, &at_logits.at(time)?, &at_peepholes)?;
            carried = State {
                output: schedule.choose(time, &before.output, &carried.output)?,
                memory: schedule.choose(time, &before.memory, &carried.memory)?,
            };
            earlier_outputs.at(time)?.assign(&step.before.output);
        }
        Ok(Gradients {
            x: at_logits.dot(&self.input_weights.transposed()?)?,
            input_weights: x.weight_gradient(&at_logits)?,
            recurrent_weights: earlier_outputs.weight_gradient(&at_logits)?,
            bias: at_logits.sum(&[0, 1])?,
            initial: carried,
            peepholes: at_peepholes.sum(&[0])?,
        })
    }

    /// From the gradient at the state after a step to that before it. Writes `at_logits`, and adds to `at_peepholes`.
    fn step_back(
        &self,
        step: &Step<'a>,
        after: &State<'a>,
        at_logits: &Array<'a>,
        at_peepholes: &Array<'a>,
    ) -> Result<State<'a>> {
        let (Step { logits, gates, .. }, rules, at) = (step, &self.rules, self.quarters(at_logits)?);
        let at_peepholes = at_peepholes.parts::<3>()?;
        let through_peephole = |which: usize, at_gate: &Array, memory: &Array, at_memory: &Array| {
            if let Some(peepholes) = &self.peepholes {
                at_memory.set(&MULTIPLY_ADD, &[at_gate, &peepholes[which], at_memory], &[]);
                at_peepholes[which].set(&MULTIPLY_ADD, &[at_gate, memory, &at_peepholes[which]], &[]);
            }
        };
        rules.gate.pass_back(&logits.output, &after.output.times(&step.squashed)?, &at.output);
        let at_memory = after.output.times(&gates.output)?;
        rules.squash.pass_back(&step.after.memory, &at_memory, &at_memory);
        at_memory.increase(&after.memory);
        through_peephole(2, &at.output, &step.after.memory, &at_memory);
        if rules.limit.is_finite() {
            at_memory.set(&CLIPPED_GRADIENT, &[&step.after.memory, &at_memory], &[rules.limit]);
        }
        rules.gate.pass_back(&logits.input, &at_memory.times(&gates.candidate)?, &at.input);
        rules.gate.pass_back(&logits.forget, &at_memory.times(&step.before.memory)?, &at.forget);
        rules.candidate.pass_back(&logits.candidate, &at_memory.times(&gates.input)?, &at.candidate);
        let memory = at_memory.times(&gates.forget)?;
        through_peephole(0, &at.input, &step.before.memory, &memory);
        through_peephole(1, &at.forget, &step.before.memory, &memory);
        Ok(State { output: at_logits.dot(&self.recurrent_weights.transposed()?)?, memory })
    }
}
