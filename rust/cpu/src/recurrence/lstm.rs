//! One step of long short-term memory. The trace has each gate's value if that gives its slope, and
//! else its logit.

use nd4rs_core::walk::Patch;
use nd4rs_spec::Formula;
use nd4rs_spec::formulas::activation::{SIGMOID, TANH};
use nd4rs_spec::formulas::arithmetic::{ADD, MULTIPLY};
use nd4rs_spec::formulas::gate::{
    CELL_STATE, CLIPPED_GRADIENT, MULTIPLY_ADD, SIGMOID_BACKWARD, TANH_BACKWARD,
};
use nd4rs_spec::formulas::selection::SELECT;
use nd4rs_spec::leading_params;
use nd4rs_spec::recurrence::{Activation, Lstm, Masking};

use super::block::{Block, NO_PARAMS, Term};
use super::operands::{GradientOperands, Operands, Sequence};

/// The gradient at an activation's input from its result, if there is a formula for that.
fn gradient_from_result(activation: &Activation) -> Option<&'static Formula> {
    match activation.function {
        function if function == &SIGMOID => Some(&SIGMOID_BACKWARD),
        function if function == &TANH => Some(&TANH_BACKWARD),
        _ => None,
    }
}

/// # Safety
/// As for the block's methods.
#[inline(always)]
unsafe fn activate(block: &Block, activation: &Activation, logit: Term) -> Term {
    // SAFETY: the caller's guarantees, and an activation has one input.
    let [value] = unsafe { block.map_many(activation.function, &[logit], &activation.params) };
    value
}

/// A gate or the candidate, at one step.
///
/// # Safety
/// Of every method: as for the block's methods, and the trace is writable.
#[derive(Clone, Copy)]
struct Gate<'a> {
    activation: &'a Activation,
    place: usize,
    trace: Patch,
    peephole: Option<Patch>,
}

impl<'a> Gate<'a> {
    /// The input gate, the forget gate, the candidate and the output gate.
    fn all(cell: &'a Lstm, all: &Operands, step: usize) -> [Self; 4] {
        let gate = |number: usize, activation, peephole: Option<usize>| Self {
            activation,
            place: cell.places[number],
            trace: all.gates.part(step, cell.places[number]),
            peephole: all.peepholes.as_ref().zip(peephole).map(|(three, which)| three[which]),
        };
        [
            gate(0, &cell.gate, Some(0)),
            gate(1, &cell.gate, Some(1)),
            gate(2, &cell.candidate, None),
            gate(3, &cell.gate, Some(2)),
        ]
    }

    /// Returns its value, and fills its trace. A peephole looks at `memory`.
    unsafe fn open(
        &self,
        block: &Block,
        all: &Operands,
        products: &Sequence,
        memory: Term,
    ) -> Term {
        // SAFETY: the caller's guarantees, and each formula has its operands.
        unsafe {
            let mut input_share = block.read(self.trace);
            if let Some(bias) = &all.bias {
                input_share = block.map(&ADD, &[input_share, block.read(bias.part(0, self.place))]);
            }
            let logit = block.map(&ADD, &[input_share, block.read(products.part(0, self.place))]);
            let logit = self.plus_through_peephole(block, memory, logit);
            let Activation { function, params, .. } = self.activation;
            if gradient_from_result(self.activation).is_some() {
                return block.write(self.trace, function, &[logit], params);
            }
            block.store(self.trace, logit);
            activate(block, self.activation, logit)
        }
    }

    /// `total`, and the product of `term` and the peephole if there is one.
    #[inline(always)]
    unsafe fn plus_through_peephole(&self, block: &Block, term: Term, total: Term) -> Term {
        let Some(peephole) = self.peephole else { return total };
        // SAFETY: the caller's guarantees.
        unsafe { block.map(&MULTIPLY_ADD, &[term, block.read(peephole), total]) }
    }

    /// Its trace, and its value.
    unsafe fn recall(&self, block: &Block) -> [Term; 2] {
        // SAFETY: the caller's guarantees.
        unsafe {
            let kept = block.read(self.trace);
            match gradient_from_result(self.activation) {
                Some(_) => [kept, kept],
                None => [kept, activate(block, self.activation, kept)],
            }
        }
    }

    /// Returns the gradient at its logit, which takes the place of what [`Self::recall`] gave.
    unsafe fn close(&self, block: &Block, kept: Term, d_value: Term) -> Term {
        let formula = gradient_from_result(self.activation).unwrap_or(self.activation.gradient);
        // SAFETY: the caller's guarantees, and either formula has these two inputs.
        unsafe { block.write(self.trace, formula, &[kept, d_value], &self.activation.params) }
    }
}

/// # Safety
/// The operands have this step and this block, where nothing else touches them, and the trace is
/// writable. `products` are those of the state before the step.
pub(super) unsafe fn forward(
    cell: &Lstm,
    all: &Operands,
    step: usize,
    products: &Sequence,
    block: &Block,
) {
    let [input_gate, forget_gate, candidate_gate, output_gate] = Gate::all(cell, all, step);
    let (next_hidden, next_memory) = (all.hidden.at(step + 1), all.memory.at(step + 1));
    // SAFETY: the caller's guarantees, and each formula has its operands.
    unsafe {
        let before = block.read(all.memory.at(step));
        let [input, forget, candidate] = [&input_gate, &forget_gate, &candidate_gate]
            .map(|gate| gate.open(block, all, products, before));
        let clip = leading_params(&[cell.clip]);
        let memory =
            block.write(next_memory, &CELL_STATE, &[forget, before, input, candidate], &clip);
        let output = output_gate.open(block, all, products, memory);
        let shown = activate(block, &cell.output, memory);
        let hidden = block.write(next_hidden, &MULTIPLY, &[output, shown], NO_PARAMS);

        let Some((masking, mask)) = &all.mask else { return };
        let mask = block.read(mask.at(step));
        for (states, new) in [(&all.hidden, hidden), (&all.memory, memory)] {
            let (target, old) = (states.at(step + 1), states.at(step));
            match masking {
                Masking::Skips => {
                    block.write(target, &SELECT, &[mask, new, block.read(old)], NO_PARAMS)
                }
                Masking::Scales => block.write(target, &MULTIPLY, &[mask, new], NO_PARAMS),
            };
        }
    }
}

/// # Safety
/// As for [`forward`], but the gates and the gradients are what is writable. `products` is the
/// gradient that reaches the state through the next step's product.
pub(super) unsafe fn backward(
    cell: &Lstm,
    all: &Operands,
    d_all: &GradientOperands,
    step: usize,
    products: &Sequence,
    block: &Block,
) {
    // SAFETY: the caller's guarantees, and each formula has its operands.
    unsafe {
        let d_later = block.map(&ADD, &[block.read(d_all.hidden), block.read(products.at(0))]);
        let d_hidden = block.map(&ADD, &[d_later, block.read(d_all.outputs.at(step))]);
        let (d_memory, zeros) = (block.read(d_all.memory), block.zeros());
        if let Some((Masking::Skips, mask)) = &all.mask {
            let mask = block.read(mask.at(step));
            let d_taken = [d_hidden, d_memory].map(|term| block.map(&SELECT, &[mask, term, zeros]));
            let d_before = step_back(cell, all, step, d_taken, block);
            block.write(d_all.hidden, &SELECT, &[mask, zeros, d_later], NO_PARAMS);
            block.write(d_all.memory, &SELECT, &[mask, d_before, d_memory], NO_PARAMS);
        } else {
            let mut d_states = [d_hidden, d_memory];
            if let Some((Masking::Scales, mask)) = &all.mask {
                let mask = block.read(mask.at(step));
                d_states = d_states.map(|term| block.map(&MULTIPLY, &[mask, term]));
            }
            let d_before = step_back(cell, all, step, d_states, block);
            block.store(d_all.hidden, zeros);
            block.store(d_all.memory, d_before);
        }
    }
}

/// From the gradients at the two states after a step, writes those at its logits, and returns that
/// at the cell state before it.
///
/// # Safety
/// As for [`backward`], and the terms are the block's.
unsafe fn step_back(
    cell: &Lstm,
    all: &Operands,
    step: usize,
    [d_hidden, d_after]: [Term; 2],
    block: &Block,
) -> Term {
    let gates = Gate::all(cell, all, step);
    let [input_gate, forget_gate, candidate_gate, output_gate] = &gates;
    let clip = leading_params(&[cell.clip]);
    // SAFETY: the caller's guarantees, and each formula has its operands.
    unsafe {
        let times = |x, y| block.map(&MULTIPLY, &[x, y]);
        let [kept_input, input] = input_gate.recall(block);
        let [kept_forget, forget] = forget_gate.recall(block);
        let [kept_candidate, candidate] = candidate_gate.recall(block);
        let [kept_output, output] = output_gate.recall(block);
        let before = block.read(all.memory.at(step));

        // The output came from the cell state as it was before a mask scaled it.
        let [after] = match all.mask {
            Some((Masking::Scales, _)) => {
                block.map_many(&CELL_STATE, &[forget, before, input, candidate], &clip)
            }
            _ => [block.read(all.memory.at(step + 1))],
        };
        let shown = activate(block, &cell.output, after);
        let d_shown = times(d_hidden, output);
        let [d_through_output] = match gradient_from_result(&cell.output) {
            Some(formula) => block.map_many(formula, &[shown, d_shown], NO_PARAMS),
            None => block.map_many(cell.output.gradient, &[after, d_shown], &cell.output.params),
        };
        let d_output_logit = output_gate.close(block, kept_output, times(d_hidden, shown));
        let d_memory = block.map(&ADD, &[d_through_output, d_after]);
        let mut d_memory = output_gate.plus_through_peephole(block, d_output_logit, d_memory);
        if cell.clip.is_finite() {
            [d_memory] = block.map_many(&CLIPPED_GRADIENT, &[after, d_memory], &clip);
        }

        // Closing a gate may overwrite its value, so every use of one comes first.
        let [d_input, d_forget, d_candidate, d_before] =
            [candidate, before, input, forget].map(|factor| times(d_memory, factor));
        candidate_gate.close(block, kept_candidate, d_candidate);
        let d_input_logit = input_gate.close(block, kept_input, d_input);
        let d_forget_logit = forget_gate.close(block, kept_forget, d_forget);
        let d_before = input_gate.plus_through_peephole(block, d_input_logit, d_before);
        forget_gate.plus_through_peephole(block, d_forget_logit, d_before)
    }
}
