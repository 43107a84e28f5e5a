//! The ops that follow TensorFlow's `BlockLSTM`, which return every gate.

use nd4rs_core::{Result, View, invalid};
use nd4rs_op::arguments::{ensure_fits, scalar_of};
use nd4rs_op::array::{Array, real_shaped};
use nd4rs_op::{Call, Plan};

use super::cell::{Cell, Config, Peepholes, State, Step, clip_limit};
use crate::format::{Format, expect, sequence_sizes, single_step, sizes};
use crate::schedule::{Direction, Schedule};

/// The first input is the greatest number of steps, after which every output is zero. One below 1
/// sets no limit.
pub fn layer(call: Call) -> Result<Plan> {
    let format = match call.ints[1] {
        0 => Format::TIME_FIRST,
        1 => Format::TIME_LAST,
        2 => Format::TIME_SECOND,
        other => return Err(invalid!("the data format is {other}, but must be 0 to 2")),
    };
    let limit: i64 = scalar_of(call.inputs[0])?;
    let most_steps = usize::try_from(limit).ok().filter(|&steps| steps > 0);
    let x = format.read(call.cx, call.inputs[1])?;
    plan(Call { inputs: &call.inputs[1..], ..call }, x, format, most_steps)
}

pub fn cell(call: Call) -> Result<Plan> {
    plan(call, single_step(call.cx, call.inputs[0])?, Format::TIME_FIRST, None)
}

/// In the order of the outputs.
fn results<'s, 'a>(step: &'s Step<'a>) -> [&'s Array<'a>; 7] {
    let Step { gates, after, activated_cell, .. } = step;
    [
        &gates.input,
        &after.cell,
        &gates.forget,
        &gates.output,
        &gates.candidate,
        activated_cell,
        &after.hidden,
    ]
}

/// `x` is the first input, as a sequence.
fn plan<'a>(
    call: Call<'a>,
    x: Array<'a>,
    format: Format,
    most_steps: Option<usize>,
) -> Result<Plan<'a>> {
    let cx = call.cx;
    let [
        input,
        cell_state,
        hidden,
        weights,
        input_peephole,
        forget_peephole,
        output_peephole,
        bias,
    ] = call.first_inputs()?;
    let [steps, examples, features] = sequence_sizes(&x);
    let [_, units] = sizes(cell_state)?;
    let initial = State {
        hidden: expect(cx, hidden, &[examples, units])?,
        cell: expect(cx, cell_state, &[examples, units])?,
    };
    let weights = expect(cx, weights, &[features + units, 4 * units])?;
    let peephole = |weights: View<'a>| {
        ensure_fits(weights, &[units])?;
        Array::of(cx, weights).reshaped(&[units])
    };
    let cell = Cell {
        input_weights: weights.range(0, 0, features)?,
        recurrent_weights: weights.range(0, features, units)?,
        bias: Some(expect(cx, bias, &[4 * units])?),
        peepholes: match call.ints[0] {
            0 => None,
            _ => Some(Peepholes {
                input: peephole(input_peephole)?,
                forget: peephole(forget_peephole)?,
                output: peephole(output_peephole)?,
            }),
        },
        projection: None,
        config: Config {
            forget_bias: call.floats[0],
            cell_clip: clip_limit(call.floats[1]),
            is_candidate_second: true,
            ..Config::STANDARD
        },
    };
    let has_time = input.rank() == 3;
    let shape = format.shape([steps, examples, units]);
    let shape = if has_time { &shape[..] } else { &shape[1..] };
    Plan::many([(); 7].map(|()| real_shaped(input, shape)), move |cx, outputs| {
        let as_sequence = |&output| {
            let output = Array::of_output(cx, output);
            if has_time { format.time_first(&output) } else { output.with_axis(0) }
        };
        let sequences: Vec<Array> = outputs.iter().map(as_sequence).collect::<Result<_>>()?;
        let taken = most_steps.unwrap_or(steps).min(steps);
        for sequence in &sequences {
            cx.zero(sequence.range(0, taken, steps - taken)?.output())?;
        }
        let schedule = Schedule::full(&sequences[0].range(0, 0, taken)?, Direction::Forward);
        cell.run(&x, initial, &schedule, |step| {
            for (sequence, result) in sequences.iter().zip(results(&step)) {
                sequence.at(step.time)?.assign(result)?;
            }
            Ok(())
        })?;
        Ok(())
    })
}
