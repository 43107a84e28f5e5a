//! The oldest ops, whose output may pass through a projection. They give every step's hidden state
//! and cell state.

use nd4rs_core::{Result, ensure};
use nd4rs_op::array::{Array, real_shaped};
use nd4rs_op::{Call, Plan};

use super::cell::{Cell, Config, Peepholes, Projection, State, clip_limit};
use crate::format::{Format, expect, sequence_sizes, single_step, sizes};
use crate::schedule::{Direction, Schedule};

pub fn layer(call: Call) -> Result<Plan> {
    plan(call, Format::TIME_FIRST.read(call.cx, call.inputs[0])?)
}

pub fn cell(call: Call) -> Result<Plan> {
    plan(call, single_step(call.cx, call.inputs[0])?)
}

/// `x` is the first input, as a sequence.
fn plan<'a>(call: Call<'a>, x: Array<'a>) -> Result<Plan<'a>> {
    let cx = call.cx;
    let [input, hidden, cell_state, input_weights, recurrent_weights, peepholes, projection, bias] =
        call.first_inputs()?;
    let [has_peepholes, is_projected] = call.first_ints()?.map(|flag| flag != 0);
    let [cell_clip, projection_clip, forget_bias] = call.first_floats()?;
    let [steps, examples, features] = sequence_sizes(&x);
    let [_, width] = sizes(hidden)?;
    let [_, units] = sizes(cell_state)?;
    ensure!(
        is_projected || width == units,
        "without a projection, the output and the memory must have one shape"
    );
    let initial = State {
        hidden: expect(cx, hidden, &[examples, width])?,
        cell: expect(cx, cell_state, &[examples, units])?,
    };
    // The peepholes and the projection are checked even where they are not used.
    let cell = Cell {
        input_weights: expect(cx, input_weights, &[features, 4 * units])?,
        recurrent_weights: expect(cx, recurrent_weights, &[width, 4 * units])?,
        bias: Some(expect(cx, bias, &[4 * units])?),
        peepholes: has_peepholes.then_some(Peepholes::split(&expect(
            cx,
            peepholes,
            &[3 * units],
        )?)?),
        projection: is_projected.then_some(Projection {
            weights: expect(cx, projection, &[units, width])?,
            clip: clip_limit(projection_clip),
        }),
        config: Config { cell_clip: clip_limit(cell_clip), forget_bias, ..Config::STANDARD },
    };
    let spec = |size| match input.rank() {
        3 => real_shaped(input, &[steps, examples, size]),
        _ => real_shaped(input, &[examples, size]),
    };
    Plan::computing([spec(width), spec(units)], move |cx| {
        let dtype = Array::real_type(&[&x, &cell.input_weights]);
        let both = Array::new(cx, dtype, &[steps, examples, width + units])?;
        let hidden_states = both.range(2, 0, width)?;
        let cell_states = both.range(2, width, units)?;
        cell.run(&x, initial, &Schedule::full(&both, Direction::Forward), |step| {
            hidden_states.at(step.time)?.assign(&step.after.hidden)?;
            cell_states.at(step.time)?.assign(&step.after.cell)
        })?;
        Ok([hidden_states, cell_states])
    })
}
