//! The forward pass.

use nd4rs_core::Result;
use nd4rs_cpu::formulas::arithmetic::{AFFINE, CLIP};
use nd4rs_cpu::formulas::gate::{CELL_STATE, MULTIPLY_ADD};
use nd4rs_op::array::Array;

use super::activation::Activation;
use crate::schedule::Schedule;

#[derive(Clone, Copy)]
pub struct Rules {
    pub gate: Activation,
    pub candidate: Activation,
    /// Applied to the memory on its way out.
    pub squash: Activation,
    /// The memory's greatest magnitude.
    pub limit: f64,
    pub forget_bias: f64,
    /// Whether the weights have the candidate before the forget gate, which is TensorFlow's order.
    pub is_candidate_second: bool,
}

impl Rules {
    pub fn usual(clip: f64, forget_bias: f64) -> Self {
        let (gate, candidate, squash) = (Activation::SIGMOID, Activation::TANH, Activation::TANH);
        Self { gate, candidate, squash, limit: limit(clip), forget_bias, is_candidate_second: false }
    }
}

/// ND4J clips only to a positive value.
pub fn limit(clip: f64) -> f64 {
    if clip > 0.0 { clip } else { f64::INFINITY }
}

pub struct Cell<'a> {
    pub input_weights: Array<'a>,
    pub recurrent_weights: Array<'a>,
    pub bias: Option<Array<'a>>,
    /// The memory's weights in the input, forget and output gates.
    pub peepholes: Option<[Array<'a>; 3]>,
    /// Weights that the output passes through, and the result's greatest magnitude.
    pub projection: Option<(Array<'a>, f64)>,
    pub rules: Rules,
}

#[derive(Clone)]
pub struct State<'a> {
    pub output: Array<'a>,
    pub memory: Array<'a>,
}

pub struct Gates<'a> {
    pub input: Array<'a>,
    pub forget: Array<'a>,
    pub candidate: Array<'a>,
    pub output: Array<'a>,
}

pub struct Step<'a> {
    pub time: usize,
    pub before: State<'a>,
    pub logits: Gates<'a>,
    pub gates: Gates<'a>,
    pub squashed: Array<'a>,
    /// As if every example took the step.
    pub after: State<'a>,
}

impl<'a> Cell<'a> {
    pub fn quarters(&self, all: &Array<'a>) -> Result<Gates<'a>> {
        let [input, second, third, output] = all.parts()?;
        let (forget, candidate) = if self.rules.is_candidate_second { (third, second) } else { (second, third) };
        Ok(Gates { input, forget, candidate, output })
    }

    /// Shows `visit` each step, and returns the last state.
    pub fn run(
        &self,
        x: &Array<'a>,
        mut state: State<'a>,
        schedule: &Schedule<'a>,
        mut visit: impl FnMut(Step<'a>) -> Result<()>,
    ) -> Result<State<'a>> {
        let logits = x.dot(&self.input_weights)?;
        self.bias.iter().for_each(|bias| logits.increase(bias));
        if self.rules.forget_bias != 0.0 {
            let forget = self.quarters(&logits)?.forget;
            forget.set(&AFFINE, &[&forget], &[1.0, self.rules.forget_bias]);
        }
        for time in schedule.times() {
            let step = self.step(time, &logits.at(time)?, state)?;
            state = State {
                output: schedule.choose(time, &step.after.output, &step.before.output)?,
                memory: schedule.choose(time, &step.after.memory, &step.before.memory)?,
            };
            visit(step)?;
        }
        Ok(state)
    }

    /// `logits` come with the input's share, and are completed where they lie.
    fn step(&self, time: usize, logits: &Array<'a>, before: State<'a>) -> Result<Step<'a>> {
        logits.increase_by_dot(&before.output, &self.recurrent_weights)?;
        let (logits, rules) = (self.quarters(logits)?, &self.rules);
        let opened = |logits: &Array<'a>, peephole: usize, memory: &Array<'a>| {
            if let Some(peepholes) = &self.peepholes {
                logits.set(&MULTIPLY_ADD, &[memory, &peepholes[peephole], logits], &[]);
            }
            rules.gate.of(logits)
        };
        let (input, forget) = (opened(&logits.input, 0, &before.memory)?, opened(&logits.forget, 1, &before.memory)?);
        let candidate = rules.candidate.of(&logits.candidate)?;
        let memory = Array::map(&CELL_STATE, &[&forget, &before.memory, &input, &candidate], &[rules.limit])?;
        let gates = Gates { input, forget, candidate, output: opened(&logits.output, 2, &memory)? };
        let squashed = rules.squash.of(&memory)?;
        let mut output = gates.output.times(&squashed)?;
        if let Some((weights, limit)) = &self.projection {
            output = Array::map(&CLIP, &[&output.dot(weights)?], &[-limit, *limit])?;
        }
        Ok(Step { time, before, logits, gates, squashed, after: State { output, memory } })
    }
}
