//! The layer, which applies the reset gate after the state's product with its weights.

use nd4rs_core::memory::scratch;
use nd4rs_core::{Result, View};
use nd4rs_op::array::{Array, gradient_spec, real_shaped};
use nd4rs_op::{Call, Plan};
use nd4rs_spec::formulas::activation::TANH;
use nd4rs_spec::formulas::gate::{
    LERP, LERP_GRADIENTS, MULTIPLY_ADD, SIGMOID_BACKWARD, SIGMOID_OF_SUM, TANH_BACKWARD,
};
use nd4rs_spec::recurrence::Cell;

use crate::arrays::{affine, concat};
use crate::format::{Format, expect, sequence_sizes, sizes};
use crate::fused::{self, Fused, dense, typed};
use crate::schedule::{Direction, Schedule};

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
    recurrent_candidate: Array<'a>,
}

impl<'a> Layer<'a> {
    fn new(call: Call<'a>) -> Result<Self> {
        let cx = call.cx;
        let [x, initial, input_weights, recurrent_weights, bias] = call.first_inputs()?;
        let x = Format::TIME_FIRST.read(cx, x)?;
        let [steps, examples, features] = sequence_sizes(&x);
        let [_, units] = sizes(initial)?;
        Ok(Self {
            x,
            initial: expect(cx, initial, &[examples, units])?,
            input_weights: expect(cx, input_weights, &[features, 3 * units])?,
            recurrent_weights: expect(cx, recurrent_weights, &[units, 3 * units])?,
            bias: expect(cx, bias, &[3 * units])?,
            output_shape: [steps, examples, units],
        })
    }

    /// Unless the steps are to be composed.
    fn fused(&self) -> Result<Option<Fused<'a>>> {
        if !fused::suits(self.output_shape) {
            return Ok(None);
        }
        let dtype = Array::real_type(&[&self.x, &self.input_weights]);
        Ok(Some(Fused {
            cell: Cell::Gru,
            dtype,
            input_weights: self.input_weights.clone(),
            recurrent_weights: typed(&self.recurrent_weights, dtype)?,
            bias: Some(dense(&self.bias, dtype)?),
            peepholes: None,
            mask: None,
        }))
    }

    /// Zeros that take no room, shaped as the state.
    fn no_state(&self) -> Result<Array<'a>> {
        Array::of(self.x.cx(), View::scalar(&0_u8)).broadcast(self.initial.shape())
    }

    fn outputs(&self) -> Result<Array<'a>> {
        match self.fused()? {
            Some(layer) => {
                layer.run_from(&self.x, &[self.initial.clone(), self.no_state()?])?.outputs()
            }
            None => self.run(|_| Ok(())),
        }
    }

    fn fused_gradients(&self, layer: &Fused<'a>, d_outputs: &Array<'a>) -> Result<[Array<'a>; 5]> {
        let (x, zeros) = (dense(&self.x, layer.dtype)?, self.no_state()?);
        let trace = layer.run_from(&x, &[self.initial.clone(), zeros.clone()])?;
        let backward = layer.run_backward(&trace, d_outputs, &[zeros.clone(), zeros])?;
        let [d_input_weights, d_recurrent_weights, d_bias] = backward.d_parameters(layer, &x)?;
        let (d_x, d_state) = (backward.d_x(layer)?, backward.d_first_hidden(layer)?);
        Ok([d_x, d_state, d_input_weights, d_recurrent_weights, d_bias])
    }

    fn run(&self, mut visit: impl FnMut(Step<'a>) -> Result<()>) -> Result<Array<'a>> {
        let all_gates = affine(&self.x, &self.input_weights, Some(&self.bias))?;
        let outputs = Array::new(self.x.cx(), all_gates.dtype(), &self.output_shape)?;
        let mut state = self.initial.clone();
        for time in Schedule::full(&outputs, Direction::Forward).times() {
            let (gates, output) = (all_gates.at(time)?, outputs.at(time)?);
            let [reset, update, candidate] = gates.parts()?;
            let [recurrent_reset, recurrent_update, recurrent_candidate] =
                state.dot(&self.recurrent_weights)?.parts()?;
            reset.set(&SIGMOID_OF_SUM, &[&reset, &recurrent_reset], &[])?;
            update.set(&SIGMOID_OF_SUM, &[&update, &recurrent_update], &[])?;
            let logit =
                Array::map(&MULTIPLY_ADD, &[&reset, &recurrent_candidate, &candidate], &[])?;
            candidate.set(&TANH, &[&logit], &[])?;
            output.set(&LERP, &[&update, &state, &candidate], &[])?;
            let before = std::mem::replace(&mut state, output);
            visit(Step { before, gates, recurrent_candidate })?;
        }
        Ok(outputs)
    }

    fn gradients(&self, d_outputs: &Array<'a>) -> Result<[Array<'a>; 5]> {
        if let Some(layer) = self.fused()? {
            return self.fused_gradients(&layer, d_outputs);
        }
        let cx = self.x.cx();
        let mut trace = Vec::new();
        let dtype = self.run(|step| scratch::push(&mut trace, step))?.dtype();
        let [steps, examples, units] = self.output_shape;
        let d_logits = Array::new(cx, dtype, &[steps, examples, 3 * units])?;
        let d_recurrent_weights = Array::zeros(cx, dtype, self.recurrent_weights.shape())?;
        let mut d_state = Array::zeros(cx, dtype, self.initial.shape())?;
        for (time, step) in trace.iter().enumerate().rev() {
            let [reset, update, candidate] = step.gates.parts()?;
            let [d_reset_logit, d_update_logit, d_candidate_logit] = d_logits.at(time)?.parts()?;
            d_state.increase(&d_outputs.at(time)?)?;
            let blended = [&update, &step.before, &candidate, &d_state];
            let [d_update, d_before, d_candidate] =
                Array::map_many(&LERP_GRADIENTS, &blended, &[])?;
            d_update_logit.set(&SIGMOID_BACKWARD, &[&update, &d_update], &[])?;
            d_candidate_logit.set(&TANH_BACKWARD, &[&candidate, &d_candidate], &[])?;
            let d_reset = d_candidate_logit.times(&step.recurrent_candidate)?;
            d_reset_logit.set(&SIGMOID_BACKWARD, &[&reset, &d_reset], &[])?;
            let d_recurrent_candidate = d_candidate_logit.times(&reset)?;
            let d_product = concat(1, &[d_reset_logit, d_update_logit, d_recurrent_candidate])?;
            d_recurrent_weights.increase_by_dot(&step.before.transposed()?, &d_product)?;
            d_state = d_before;
            d_state.increase_by_dot(&d_product, &self.recurrent_weights.transposed()?)?;
        }
        let d_x = d_logits.dot(&self.input_weights.transposed()?)?;
        let d_input_weights = self.x.weight_gradient(&d_logits)?;
        let d_bias = d_logits.sum(&[0, 1])?;
        Ok([d_x, d_state, d_input_weights, d_recurrent_weights, d_bias])
    }
}

pub fn forward(call: Call) -> Result<Plan> {
    let layer = Layer::new(call)?;
    let spec = real_shaped(call.inputs[0], &layer.output_shape);
    Plan::computing([spec], move |_| Ok([layer.outputs()?]))
}

pub fn gradients(call: Call) -> Result<Plan> {
    let layer = Layer::new(call)?;
    let d_outputs = expect(call.cx, call.inputs[5], &layer.output_shape)?;
    let specs = call.inputs[..5].iter().copied().map(gradient_spec);
    Plan::computing(specs, move |_| layer.gradients(&d_outputs))
}
