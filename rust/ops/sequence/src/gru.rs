//! Gated recurrent units. Gates lie in the order reset, update, candidate, and the update gate keeps the old state.
//!
//! The layer applies the reset gate after the state's product with its weights, and the cell before.

use nd4rs_core::Result;
use nd4rs_cpu::formulas::activation::{SIGMOID, TANH};
use nd4rs_cpu::formulas::arithmetic::MULTIPLY;
use nd4rs_cpu::formulas::gate::{BEFORE_SIGMOID, BEFORE_TANH, BLEND, BLEND_GRADIENTS, MULTIPLY_ADD, SIGMOID_OF_SUM};
use nd4rs_op::array::{Array, gradient_spec, real_shaped};
use nd4rs_op::plan::{Plan, Planned};
use nd4rs_op::{Call, Op};

use crate::format::{Format, expect, joined, sizes};
use crate::schedule::{Direction, Schedule};

pub static OPS: &[Op] = &[
    Op::custom("gru", [5, 1, 0, 0], &Planned(layer)),
    Op::custom("gru_bp", [6, 5, 0, 0], &Planned(layer_gradients)),
    Op::custom("gruCell", [6, 4, 0, 0], &Planned(cell)),
    Op::custom("gruCell_bp", [10, 6, 0, 0], &Planned(cell_gradients)),
];

struct Layer<'a> {
    x: Array<'a>,
    initial: Array<'a>,
    input_weights: Array<'a>,
    recurrent_weights: Array<'a>,
    bias: Array<'a>,
    output_shape: [usize; 3],
}

/// What the gradient needs of one step.
struct Step<'a> {
    before: Array<'a>,
    gates: Array<'a>,
    /// The state's share of the candidate, before the reset gate.
    recalled: Array<'a>,
}

impl<'a> Layer<'a> {
    fn new(call: Call<'a>) -> Result<Self> {
        let [x, initial, input_weights, recurrent_weights, bias] = call.first_inputs()?;
        let ((x, [steps, examples, features]), [_, units]) = (Format::TIME_FIRST.read(x)?, sizes(initial)?);
        Ok(Self {
            x,
            initial: expect(initial, &[examples, units])?,
            input_weights: expect(input_weights, &[features, 3 * units])?,
            recurrent_weights: expect(recurrent_weights, &[units, 3 * units])?,
            bias: expect(bias, &[3 * units])?,
            output_shape: [steps, examples, units],
        })
    }

    fn run(&self, mut visit: impl FnMut(Step<'a>)) -> Result<Array<'a>> {
        let all_gates = self.x.dot(&self.input_weights)?;
        all_gates.increase(&self.bias);
        let (outputs, mut state) = (Array::new(all_gates.dtype(), &self.output_shape)?, self.initial.clone());
        for time in Schedule::full(&outputs, Direction::Forward).times() {
            let (gates, output) = (all_gates.at(time)?, outputs.at(time)?);
            let [reset, update, candidate] = gates.parts()?;
            let [for_reset, for_update, recalled] = state.dot(&self.recurrent_weights)?.parts()?;
            reset.set(&SIGMOID_OF_SUM, &[&reset, &for_reset], &[]);
            update.set(&SIGMOID_OF_SUM, &[&update, &for_update], &[]);
            candidate.set(&TANH, &[&Array::map(&MULTIPLY_ADD, &[&reset, &recalled, &candidate], &[])?], &[]);
            output.set(&BLEND, &[&update, &state, &candidate], &[]);
            visit(Step { before: std::mem::replace(&mut state, output), gates, recalled });
        }
        Ok(outputs)
    }

    fn gradients(&self, at_outputs: &Array<'a>) -> Result<[Array<'a>; 5]> {
        let mut trace = Vec::new();
        let dtype = self.run(|step| trace.push(step))?.dtype();
        let [steps, examples, units] = self.output_shape;
        let at_logits = Array::new(dtype, &[steps, examples, 3 * units])?;
        let at_recurrent_weights = Array::zeros(dtype, self.recurrent_weights.shape())?;
        let mut at_state = Array::zeros(dtype, self.initial.shape())?;
        for (time, step) in trace.iter().enumerate().rev() {
            let [reset, update, candidate] = step.gates.parts()?;
            let [at_reset, at_update, at_candidate] = at_logits.at(time)?.parts()?;
            at_state.increase(&at_outputs.at(time)?);
            let [by_update, by_state, by_candidate] =
                Array::map_many(&BLEND_GRADIENTS, &[&update, &step.before, &candidate, &at_state], &[])?;
            at_update.set(&BEFORE_SIGMOID, &[&update, &by_update], &[]);
            at_candidate.set(&BEFORE_TANH, &[&candidate, &by_candidate], &[]);
            at_reset.set(&BEFORE_SIGMOID, &[&reset, &at_candidate.times(&step.recalled)?], &[]);
            let at_product = joined(1, &[at_reset, at_update, at_candidate.times(&reset)?])?;
            at_recurrent_weights.increase_by_dot(&step.before.transposed()?, &at_product)?;
            at_state = by_state;
            at_state.increase_by_dot(&at_product, &self.recurrent_weights.transposed()?)?;
        }
        let at_x = at_logits.dot(&self.input_weights.transposed()?)?;
        Ok([at_x, at_state, self.x.weight_gradient(&at_logits)?, at_recurrent_weights, at_logits.sum(&[0, 1])?])
    }
}

fn layer(call: Call) -> Result<Plan> {
    let layer = Layer::new(call)?;
    Plan::computing([real_shaped(call.inputs[0], &layer.output_shape)], move || Ok([layer.run(drop)?]))
}

fn layer_gradients(call: Call) -> Result<Plan> {
    let layer = Layer::new(call)?;
    let at_outputs = expect(call.inputs[5], &layer.output_shape)?;
    Plan::computing(call.inputs[..5].iter().copied().map(gradient_spec), move || layer.gradients(&at_outputs))
}

/// Each matrix of weights has rows for the input, and then rows for the state.
struct Cell<'a> {
    x: Array<'a>,
    state: Array<'a>,
    gate_weights: Array<'a>,
    candidate_weights: Array<'a>,
    gate_bias: Array<'a>,
    candidate_bias: Array<'a>,
}

impl<'a> Cell<'a> {
    fn new(call: Call<'a>) -> Result<Self> {
        let [x, state, gate_weights, candidate_weights, gate_bias, candidate_bias] = call.first_inputs()?;
        let ([examples, features], [_, units]) = (sizes(x)?, sizes(state)?);
        Ok(Self {
            x: x.into(),
            state: expect(state, &[examples, units])?,
            gate_weights: expect(gate_weights, &[features + units, 2 * units])?,
            candidate_weights: expect(candidate_weights, &[features + units, units])?,
            gate_bias: expect(gate_bias, &[2 * units])?,
            candidate_bias: expect(candidate_bias, &[units])?,
        })
    }

    fn beside_input(&self, state: Array<'a>) -> Result<Array<'a>> {
        joined(1, &[self.x.clone(), state])
    }

    /// Undoes [`Self::beside_input`].
    fn apart(&self, both: &Array<'a>) -> Result<[Array<'a>; 2]> {
        let features = self.x.shape()[1];
        Ok([both.range(1, 0, features)?, both.range(1, features, self.state.shape()[1])?])
    }

    fn gates(&self) -> Result<[Array<'a>; 3]> {
        let logits = self.beside_input(self.state.clone())?.dot(&self.gate_weights)?.plus(&self.gate_bias)?;
        let [reset, update] = Array::map(&SIGMOID, &[&logits], &[])?.parts()?;
        let logits = self.beside_input(reset.times(&self.state)?)?.dot(&self.candidate_weights)?;
        Ok([reset, update, Array::map(&TANH, &[&logits.plus(&self.candidate_bias)?], &[])?])
    }
}

fn cell(call: Call) -> Result<Plan> {
    let cell = Cell::new(call)?;
    let specs = [(); 4].map(|()| real_shaped(call.inputs[0], cell.state.shape()));
    Plan::computing(specs, move || {
        let [reset, update, candidate] = cell.gates()?;
        let state = Array::map(&BLEND, &[&update, &cell.state, &candidate], &[])?;
        Ok([reset, update, candidate, state])
    })
}

/// The gradients given for the three gates are whole: the caller has added what reaches each through later outputs.
fn cell_gradients(call: Call) -> Result<Plan> {
    let cell = Cell::new(call)?;
    let given = |input: usize| expect(call.inputs[input], cell.state.shape());
    let (at_gates, at_candidate, at_output) = ([given(6)?, given(7)?], given(8)?, given(9)?);
    Plan::computing(call.inputs[..6].iter().copied().map(gradient_spec), move || {
        let [reset, update, candidate] = cell.gates()?;
        let at_gates =
            Array::map(&BEFORE_SIGMOID, &[&joined(1, &[reset.clone(), update.clone()])?, &joined(1, &at_gates)?], &[])?;
        let at_candidate = Array::map(&BEFORE_TANH, &[&candidate, &at_candidate], &[])?;
        let [at_x, at_state] = cell.apart(&at_gates.dot(&cell.gate_weights.transposed()?)?)?;
        let [more_at_x, at_recalled] = cell.apart(&at_candidate.dot(&cell.candidate_weights.transposed()?)?)?;
        at_x.increase(&more_at_x);
        at_recalled.set(&MULTIPLY, &[&at_recalled, &reset], &[]);
        Ok([
            at_x,
            Array::map(&MULTIPLY_ADD, &[&at_output, &update, &at_state.plus(&at_recalled)?], &[])?,
            cell.beside_input(cell.state.clone())?.weight_gradient(&at_gates)?,
            cell.beside_input(reset.times(&cell.state)?)?.weight_gradient(&at_candidate)?,
            at_gates.sum(&[0])?,
            at_candidate.sum(&[0])?,
        ])
    })
}
