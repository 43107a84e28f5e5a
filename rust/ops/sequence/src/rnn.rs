//! The plain recurrent layer: h = tanh(x·Wx + h·Wh + b₁ + b₂).

use nd4rs_core::{Result, View};
use nd4rs_op::arguments::lengths;
use nd4rs_op::array::{Array, real_shaped};
use nd4rs_op::plan::Planned;
use nd4rs_op::{Call, Op, Plan};
use nd4rs_spec::formulas::activation::TANH;

use crate::arrays::{affine, concat};
use crate::format::{Format, expect, sequence_sizes, sizes};
use crate::schedule::{Direction, Schedule};

const UNIDIRECTIONAL: &[Direction] = &[Direction::Forward];
const BIDIRECTIONAL: &[Direction] = &[Direction::Forward, Direction::Backward];

pub static OPS: &[Op] = &[
    Op::custom("static_rnn", &Planned(|call| plan(call, Kind::Static, UNIDIRECTIONAL)))
        .inputs(4)
        .outputs(2),
    Op::custom("dynamic_rnn", &Planned(|call| plan(call, Kind::Dynamic, UNIDIRECTIONAL)))
        .inputs(4)
        .outputs(2),
    Op::custom(
        "static_bidirectional_rnn",
        &Planned(|call| plan(call, Kind::Static, BIDIRECTIONAL)),
    )
    .inputs(7)
    .outputs(3),
    Op::custom(
        "dynamic_bidirectional_rnn",
        &Planned(|call| plan(call, Kind::Dynamic, BIDIRECTIONAL)),
    )
    .inputs(7)
    .outputs(4),
];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Time is first, and the directions' sequences are one output, side by side.
    Static,
    /// The integer argument says whether time is first, and each direction has its own sequence.
    Dynamic,
}

struct Layer<'a> {
    input_weights: Array<'a>,
    recurrent_weights: Array<'a>,
    biases: Array<'a>,
    initial: Option<Array<'a>>,
    units: usize,
}

impl<'a> Layer<'a> {
    fn new(x: &Array<'a>, weights: &[View<'a>], initial: Option<&View<'a>>) -> Result<Self> {
        let cx = x.cx();
        let [_, examples, features] = sequence_sizes(x);
        let [_, units] = sizes(weights[0])?;
        Ok(Self {
            input_weights: expect(cx, weights[0], &[features, units])?,
            recurrent_weights: expect(cx, weights[1], &[units, units])?,
            biases: expect(cx, weights[2], &[2 * units])?,
            initial: initial.map(|&state| expect(cx, state, &[examples, units])).transpose()?,
            units,
        })
    }

    /// Every step's output, and the last state.
    fn run(
        &self,
        x: &Array<'a>,
        direction: Direction,
        lengths: Option<&[usize]>,
    ) -> Result<(Array<'a>, Array<'a>)> {
        let [first_bias, second_bias] = self.biases.parts()?;
        let outputs = affine(x, &self.input_weights, Some(&first_bias.plus(&second_bias)?))?;
        let schedule = Schedule::new(&outputs, direction, lengths)?;
        let mut state = match &self.initial {
            Some(initial) => initial.clone(),
            None => Array::zeros(x.cx(), outputs.dtype(), &outputs.shape()[1..])?,
        };
        for time in schedule.times() {
            let output = outputs.at(time)?;
            output.increase_by_dot(&state, &self.recurrent_weights)?;
            output.set(&TANH, &[&output], &[])?;
            state = schedule.choose(time, &output, &state)?;
        }
        Ok((schedule.masked(&outputs)?, state))
    }
}

/// The inputs are x, three weights for each direction, perhaps a first state for each, and perhaps
/// the lengths. The outputs are the directions' sequences, and then their last states.
fn plan<'a>(call: Call<'a>, kind: Kind, directions: &'static [Direction]) -> Result<Plan<'a>> {
    let is_time_first = kind == Kind::Static || call.int_or(0, 0) != 0;
    let format = if is_time_first { Format::TIME_FIRST } else { Format::TIME_SECOND };
    let input = call.inputs[0];
    let x = format.read(call.cx, input)?;
    let [steps, examples, _] = sequence_sizes(&x);
    let count = directions.len();
    let (weights, optional) = call.inputs[1..].split_at(3 * count);
    let has_states = optional.len() > count || (optional.len() == count && optional[0].rank() == 2);
    let (states, rest) = optional.split_at(if has_states { count } else { 0 });
    let lengths = rest.first().map(|&counts| lengths(counts, examples, steps)).transpose()?;
    let layer = |(i, weights)| Layer::new(&x, weights, states.get(i));
    let layers: Vec<Layer> = weights.chunks(3).enumerate().map(layer).collect::<Result<_>>()?;

    let units = layers.iter().map(|layer| layer.units);
    let widths = match kind {
        Kind::Static => vec![units.clone().sum()],
        Kind::Dynamic => units.clone().collect(),
    };
    let sequence_spec = |width| real_shaped(input, &format.shape([steps, examples, width]));
    let state_specs = units.map(|units| real_shaped(input, &[examples, units]));
    let specs: Vec<_> = widths.into_iter().map(sequence_spec).chain(state_specs).collect();
    Plan::computing(specs, move |_| {
        let run =
            |(layer, &direction): (&Layer<'a>, _)| layer.run(&x, direction, lengths.as_deref());
        let (mut sequences, states): (Vec<_>, Vec<_>) =
            layers.iter().zip(directions).map(run).collect::<Result<_>>()?;
        if kind == Kind::Static {
            sequences = vec![concat(2, &sequences)?];
        }
        let sequences: Vec<_> =
            sequences.iter().map(|sequence| format.restore(sequence)).collect::<Result<_>>()?;
        Ok(sequences.into_iter().chain(states))
    })
}
