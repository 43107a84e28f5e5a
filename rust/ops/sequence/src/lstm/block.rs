//! The ops that follow TensorFlow's `BlockLSTM`, which return every gate.

use nd4rs_core::{Result, View, invalid};
use nd4rs_op::Call;
use nd4rs_op::arguments::{ensure_fits, scalar_of};
use nd4rs_op::array::{Array, real_shaped};
use nd4rs_op::plan::{Plan, zero};

use super::cell::{Cell, Rules, State};
use crate::format::{Format, expect, single_step, sizes};
use crate::schedule::{Direction, Schedule};

/// The first input is the greatest number of steps, after which every output is zero. One below 1 sets no limit.
pub fn layer(call: Call) -> Result<Plan> {
    let format = match call.ints[1] {
        0 => Format::TIME_FIRST,
        1 => Format::TIME_LAST,
        2 => Format::TIME_SECOND,
        other => return Err(invalid!("the data format is {other}, but must be 0 to 2")),
    };
    let most_steps = usize::try_from(scalar_of::<i64>(call.inputs[0])?).ok().filter(|&steps| steps > 0);
    run(Call { inputs: &call.inputs[1..], ..call }, format.read(call.inputs[1])?, format, most_steps)
}

pub fn cell(call: Call) -> Result<Plan> {
    run(call, single_step(call.inputs[0])?, Format::TIME_FIRST, None)
}

fn run<'a>(
    call: Call<'a>,
    (x, [steps, examples, features]): (Array<'a>, [usize; 3]),
    format: Format,
    most_steps: Option<usize>,
) -> Result<Plan<'a>> {
    let [model, memory, output, weights, to_input, to_forget, to_output, bias] = call.first_inputs()?;
    let [_, units] = sizes(memory)?;
    let initial = State { output: expect(output, &[examples, units])?, memory: expect(memory, &[examples, units])? };
    let weights = expect(weights, &[features + units, 4 * units])?;
    let peephole =
        |weights: View<'a>| ensure_fits(weights, &[units]).and_then(|()| Array::from(weights).reshaped(&[units]));
    let cell = Cell {
        input_weights: weights.range(0, 0, features)?,
        recurrent_weights: weights.range(0, features, units)?,
        bias: Some(expect(bias, &[4 * units])?),
        peepholes: match call.ints[0] {
            0 => None,
            _ => Some([peephole(to_input)?, peephole(to_forget)?, peephole(to_output)?]),
        },
        projection: None,
        rules: Rules { is_candidate_second: true, ..Rules::usual(call.floats[1], call.floats[0]) },
    };
    let shape = format.shape([steps, examples, units]);
    Plan::many([(); 7].map(|()| real_shaped(model, &shape[3 - model.rank()..])), move |outputs| {
        let as_sequence = |&output| if model.rank() == 3 { format.read(output) } else { single_step(output) };
        let sequences: Vec<Array> = outputs.iter().map(|output| Ok(as_sequence(output)?.0)).collect::<Result<_>>()?;
        let taken = most_steps.unwrap_or(steps).min(steps);
        for sequence in &sequences {
            zero(sequence.range(0, taken, steps - taken)?.view());
        }
        let schedule = Schedule::full(&sequences[0].range(0, 0, taken)?, Direction::Forward);
        let last = cell.run(&x, initial, &schedule, |step| {
            let (gates, after) = (step.gates, step.after);
            let results =
                [gates.input, after.memory, gates.forget, gates.output, gates.candidate, step.squashed, after.output];
            sequences
                .iter()
                .zip(results)
                .try_for_each(|(all, result)| all.at(step.time).map(|slot| slot.assign(&result)))
        });
        last.map(drop)
    })
}
