//! The plain recurrent layer: h = tanh(x·Wx + h·Wh + b₁ + b₂).

use nd4rs_core::{Result, View};
use nd4rs_cpu::formulas::activation::TANH;
use nd4rs_op::arguments::lengths;
use nd4rs_op::array::{Array, real_shaped};
use nd4rs_op::plan::{Plan, Planned};
use nd4rs_op::{Call, Op};

use crate::format::{Format, expect, joined, sizes};
use crate::schedule::{Direction, Schedule};

pub static OPS: &[Op] = &[
    Op::custom("static_rnn", [4, 2, 0, 0], &Planned(|call| layers(call, 1, Format::TIME_FIRST, true))),
    Op::custom("dynamic_rnn", [4, 2, 0, 0], &Planned(|call| layers(call, 1, chosen_format(call), false))),
    Op::custom("static_bidirectional_rnn", [7, 3, 0, 0], &Planned(|call| layers(call, 2, Format::TIME_FIRST, true))),
    Op::custom("dynamic_bidirectional_rnn", [7, 4, 0, 0], &Planned(|call| layers(call, 2, chosen_format(call), false))),
];

fn chosen_format(call: Call) -> Format {
    if call.int_or(0, 0) == 0 { Format::TIME_SECOND } else { Format::TIME_FIRST }
}

struct Layer<'a> {
    input_weights: Array<'a>,
    recurrent_weights: Array<'a>,
    biases: Array<'a>,
    initial: Option<Array<'a>>,
    units: usize,
}

impl<'a> Layer<'a> {
    fn new(weights: &[View<'a>], initial: Option<&View<'a>>, examples: usize, features: usize) -> Result<Self> {
        let [_, units] = sizes(weights[0])?;
        Ok(Self {
            input_weights: expect(weights[0], &[features, units])?,
            recurrent_weights: expect(weights[1], &[units, units])?,
            biases: expect(weights[2], &[2 * units])?,
            initial: initial.map(|&state| expect(state, &[examples, units])).transpose()?,
            units,
        })
    }

    /// Every step's output, and the last state.
    fn run(&self, x: &Array<'a>, direction: Direction, lengths: Option<&[usize]>) -> Result<(Array<'a>, Array<'a>)> {
        let (outputs, [first_bias, second_bias]) = (x.dot(&self.input_weights)?, self.biases.parts()?);
        outputs.increase(&first_bias.plus(&second_bias)?);
        let schedule = Schedule::new(&outputs, direction, lengths)?;
        let mut state =
            self.initial.clone().map_or_else(|| Array::zeros(outputs.dtype(), &outputs.shape()[1..]), Ok)?;
        for time in schedule.times() {
            let output = outputs.at(time)?;
            output.increase_by_dot(&state, &self.recurrent_weights)?;
            output.set(&TANH, &[&output], &[]);
            state = schedule.choose(time, &output, &state)?;
        }
        Ok((schedule.silenced(&outputs)?, state))
    }
}

/// The inputs are x, three weights for each direction, perhaps a first state for each, and perhaps the lengths. The
/// outputs are the directions' sequences, side by side or apart, and then their last states.
fn layers(call: Call, directions: usize, format: Format, is_joined: bool) -> Result<Plan> {
    let model = call.inputs[0];
    let (x, [steps, examples, features]) = format.read(model)?;
    let (weights, optional) = call.inputs[1..].split_at(3 * directions);
    let has_states = optional.len() > directions || (optional.len() == directions && optional[0].rank() == 2);
    let (states, rest) = optional.split_at(if has_states { directions } else { 0 });
    let lengths = rest.first().map(|&counts| lengths(counts, examples, steps)).transpose()?;
    let layer = |(i, weights)| Layer::new(weights, states.get(i), examples, features);
    let layers: Vec<Layer> = weights.chunks(3).enumerate().map(layer).collect::<Result<_>>()?;

    let units = layers.iter().map(|layer| layer.units);
    let widths = if is_joined { vec![units.clone().sum()] } else { units.clone().collect() };
    let sequence_specs = widths.into_iter().map(|width| real_shaped(model, &format.shape([steps, examples, width])));
    let specs: Vec<_> = sequence_specs.chain(units.map(|units| real_shaped(model, &[examples, units]))).collect();
    Plan::computing(specs, move || {
        let runs = layers.iter().zip([Direction::Forward, Direction::Backward]);
        let (mut sequences, states): (Vec<_>, Vec<_>) =
            runs.map(|(layer, direction)| layer.run(&x, direction, lengths.as_deref())).collect::<Result<_>>()?;
        if is_joined {
            sequences = vec![joined(2, &sequences)?];
        }
        sequences.iter().map(|all| format.restore(all)).chain(states.into_iter().map(Ok)).collect::<Result<Vec<_>>>()
    })
}
