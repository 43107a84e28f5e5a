//! The forward pass.

use nd4rs_core::Result;
use nd4rs_op::array::Array;
use nd4rs_spec::formulas::arithmetic::{AFFINE, CLIP};
use nd4rs_spec::formulas::gate::{CELL_STATE, MULTIPLY_ADD};

use super::activation::Activation;
use crate::arrays::affine;
use crate::schedule::Schedule;

/// All that defines a cell but its weights.
#[derive(Clone, Copy)]
pub struct Config {
    pub gate_activation: Activation,
    pub candidate_activation: Activation,
    /// Applied to the cell state on its way out.
    pub output_activation: Activation,
    /// The cell state's greatest magnitude.
    pub cell_clip: f64,
    pub forget_bias: f64,
    /// Whether the weights have the candidate before the forget gate, which is TensorFlow's order.
    pub is_candidate_second: bool,
}

impl Config {
    pub const STANDARD: Self = Self {
        gate_activation: Activation::SIGMOID,
        candidate_activation: Activation::TANH,
        output_activation: Activation::TANH,
        cell_clip: f64::INFINITY,
        forget_bias: 0.0,
        is_candidate_second: false,
    };
}

/// The greatest magnitude that an argument allows. ND4J clips only to a positive value.
pub fn clip_limit(clip: f64) -> f64 {
    if clip > 0.0 { clip } else { f64::INFINITY }
}

/// The cell state's weights in each gate.
pub struct Peepholes<'a> {
    pub input: Array<'a>,
    pub forget: Array<'a>,
    pub output: Array<'a>,
}

impl<'a> Peepholes<'a> {
    /// From the three side by side.
    pub fn split(all: &Array<'a>) -> Result<Self> {
        let [input, forget, output] = all.parts()?;
        Ok(Self { input, forget, output })
    }
}

/// What the hidden state passes through.
pub struct Projection<'a> {
    pub weights: Array<'a>,
    /// The result's greatest magnitude.
    pub clip: f64,
}

pub struct Cell<'a> {
    pub input_weights: Array<'a>,
    pub recurrent_weights: Array<'a>,
    pub bias: Option<Array<'a>>,
    pub peepholes: Option<Peepholes<'a>>,
    pub projection: Option<Projection<'a>>,
    pub config: Config,
}

pub struct State<'a> {
    /// h, which is also a step's output.
    pub hidden: Array<'a>,
    /// c.
    pub cell: Array<'a>,
}

impl<'a> State<'a> {
    /// This state for the examples that take the step, and `old` for the others.
    pub fn or_if_masked(&self, schedule: &Schedule<'a>, time: usize, old: &Self) -> Result<Self> {
        Ok(Self {
            hidden: schedule.choose(time, &self.hidden, &old.hidden)?,
            cell: schedule.choose(time, &self.cell, &old.cell)?,
        })
    }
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
    /// The output activation of the new cell state.
    pub activated_cell: Array<'a>,
    /// As if every example took the step.
    pub after: State<'a>,
}

impl<'a> Cell<'a> {
    pub fn split_gates(&self, all: &Array<'a>) -> Result<Gates<'a>> {
        let [input, second, third, output] = all.parts()?;
        let (forget, candidate) =
            if self.config.is_candidate_second { (third, second) } else { (second, third) };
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
        let logits = affine(x, &self.input_weights, self.bias.as_ref())?;
        if self.config.forget_bias != 0.0 {
            let forget = self.split_gates(&logits)?.forget;
            forget.set(&AFFINE, &[&forget], &[1.0, self.config.forget_bias])?;
        }
        for time in schedule.times() {
            let step = self.step(time, &logits.at(time)?, state)?;
            state = step.after.or_if_masked(schedule, time, &step.before)?;
            visit(step)?;
        }
        Ok(state)
    }

    /// `logits` come with the input's share, and are completed where they lie.
    fn step(&self, time: usize, logits: &Array<'a>, before: State<'a>) -> Result<Step<'a>> {
        let config = &self.config;
        logits.increase_by_dot(&before.hidden, &self.recurrent_weights)?;
        let logits = self.split_gates(logits)?;
        let gate = |logits: &Array<'a>, peephole: Option<&Array<'a>>, cell: &Array<'a>| {
            if let Some(peephole) = peephole {
                logits.set(&MULTIPLY_ADD, &[cell, peephole, logits], &[])?;
            }
            config.gate_activation.forward(logits)
        };
        let peepholes = self.peepholes.as_ref();
        let input = gate(&logits.input, peepholes.map(|it| &it.input), &before.cell)?;
        let forget = gate(&logits.forget, peepholes.map(|it| &it.forget), &before.cell)?;
        let candidate = config.candidate_activation.forward(&logits.candidate)?;
        let factors = [&forget, &before.cell, &input, &candidate];
        let cell = Array::map(&CELL_STATE, &factors, &[config.cell_clip])?;
        let output = gate(&logits.output, peepholes.map(|it| &it.output), &cell)?;
        let activated_cell = config.output_activation.forward(&cell)?;
        let mut hidden = output.times(&activated_cell)?;
        if let Some(Projection { weights, clip }) = &self.projection {
            hidden = Array::map(&CLIP, &[&hidden.dot(weights)?], &[-clip, *clip])?;
        }
        let gates = Gates { input, forget, candidate, output };
        Ok(Step { time, before, logits, gates, activated_cell, after: State { hidden, cell } })
    }
}
