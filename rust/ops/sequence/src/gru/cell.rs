//! The cell, which applies the reset gate before the state's product with its weights.

use nd4rs_core::Result;
use nd4rs_op::array::{Array, gradient_spec, real_shaped};
use nd4rs_op::{Call, Plan};
use nd4rs_spec::formulas::activation::{SIGMOID, TANH};
use nd4rs_spec::formulas::arithmetic::MULTIPLY;
use nd4rs_spec::formulas::gate::{LERP, MULTIPLY_ADD, SIGMOID_BACKWARD, TANH_BACKWARD};

use crate::arrays::{affine, concat};
use crate::format::{expect, sizes};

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
        let cx = call.cx;
        let [x, state, gate_weights, candidate_weights, gate_bias, candidate_bias] =
            call.first_inputs()?;
        let [examples, features] = sizes(x)?;
        let [_, units] = sizes(state)?;
        Ok(Self {
            x: Array::of(cx, x),
            state: expect(cx, state, &[examples, units])?,
            gate_weights: expect(cx, gate_weights, &[features + units, 2 * units])?,
            candidate_weights: expect(cx, candidate_weights, &[features + units, units])?,
            gate_bias: expect(cx, gate_bias, &[2 * units])?,
            candidate_bias: expect(cx, candidate_bias, &[units])?,
        })
    }

    /// What the gates' weights multiply.
    fn gate_input(&self) -> Result<Array<'a>> {
        concat(1, &[self.x.clone(), self.state.clone()])
    }

    /// What the candidate's weights multiply.
    fn candidate_input(&self, reset: &Array<'a>) -> Result<Array<'a>> {
        concat(1, &[self.x.clone(), reset.times(&self.state)?])
    }

    /// The gradients at the two parts of what `weights` multiply.
    fn input_gradients(&self, d_logits: &Array<'a>, weights: &Array<'a>) -> Result<[Array<'a>; 2]> {
        let (features, units) = (self.x.shape()[1], self.state.shape()[1]);
        let both = d_logits.dot(&weights.transposed()?)?;
        Ok([both.range(1, 0, features)?, both.range(1, features, units)?])
    }

    fn gates(&self) -> Result<[Array<'a>; 3]> {
        let logits = affine(&self.gate_input()?, &self.gate_weights, Some(&self.gate_bias))?;
        let [reset, update] = Array::map(&SIGMOID, &[&logits], &[])?.parts()?;
        let input = self.candidate_input(&reset)?;
        let logits = affine(&input, &self.candidate_weights, Some(&self.candidate_bias))?;
        Ok([reset, update, Array::map(&TANH, &[&logits], &[])?])
    }
}

pub fn forward(call: Call) -> Result<Plan> {
    let cell = Cell::new(call)?;
    let specs = [(); 4].map(|()| real_shaped(call.inputs[0], cell.state.shape()));
    Plan::computing(specs, move |_| {
        let [reset, update, candidate] = cell.gates()?;
        let state = Array::map(&LERP, &[&update, &cell.state, &candidate], &[])?;
        Ok([reset, update, candidate, state])
    })
}

/// The gradients given for the three gates are whole: the caller has added what reaches each
/// through later outputs.
pub fn gradients(call: Call) -> Result<Plan> {
    let cell = Cell::new(call)?;
    let given = |input: usize| expect(call.cx, call.inputs[input], cell.state.shape());
    let [d_reset, d_update, d_candidate, d_output] = [given(6)?, given(7)?, given(8)?, given(9)?];
    Plan::computing(call.inputs[..6].iter().copied().map(gradient_spec), move |_| {
        let [reset, update, candidate] = cell.gates()?;
        let gates = concat(1, &[reset.clone(), update.clone()])?;
        let d_gates = concat(1, &[d_reset, d_update])?;
        let d_gate_logits = Array::map(&SIGMOID_BACKWARD, &[&gates, &d_gates], &[])?;
        let d_candidate_logits = Array::map(&TANH_BACKWARD, &[&candidate, &d_candidate], &[])?;

        let [d_x, d_state] = cell.input_gradients(&d_gate_logits, &cell.gate_weights)?;
        let [more_d_x, more_d_state] =
            cell.input_gradients(&d_candidate_logits, &cell.candidate_weights)?;
        d_x.increase(&more_d_x)?;
        more_d_state.set(&MULTIPLY, &[&more_d_state, &reset], &[])?;
        let through_gates = d_state.plus(&more_d_state)?;
        Ok([
            d_x,
            Array::map(&MULTIPLY_ADD, &[&d_output, &update, &through_gates], &[])?,
            cell.gate_input()?.weight_gradient(&d_gate_logits)?,
            cell.candidate_input(&reset)?.weight_gradient(&d_candidate_logits)?,
            d_gate_logits.sum(&[0])?,
            d_candidate_logits.sum(&[0])?,
        ])
    })
}
