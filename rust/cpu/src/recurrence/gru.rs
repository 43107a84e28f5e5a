//! One step of a gated recurrent unit. The trace has the gates, and as its memory the state's share
//! of the candidate, before the reset gate.

use nd4rs_spec::formulas::activation::TANH;
use nd4rs_spec::formulas::arithmetic::{ADD, MULTIPLY};
use nd4rs_spec::formulas::gate::{
    LERP, LERP_GRADIENTS, MULTIPLY_ADD, SIGMOID_BACKWARD, SIGMOID_OF_SUM, TANH_BACKWARD,
};

use super::block::{Block, NO_PARAMS};
use super::operands::{GradientOperands, Operands, Sequence};

const RESET: usize = 0;
const UPDATE: usize = 1;
const CANDIDATE: usize = 2;

/// # Safety
/// The operands have this step and this block, where nothing else touches them, and the trace is
/// writable. `products` are those of the state before the step.
pub(super) unsafe fn forward(all: &Operands, step: usize, products: &Sequence, block: &Block) {
    // SAFETY: the caller's guarantees, and each formula has its operands.
    unsafe {
        let input_share = |gate| {
            let bare = block.read(all.gates.part(step, gate));
            all.bias.map_or(bare, |bias| block.map(&ADD, &[bare, block.read(bias.part(0, gate))]))
        };
        let state_share = |gate| block.read(products.part(0, gate));
        let [reset, update] = [RESET, UPDATE].map(|gate| {
            let shares = [input_share(gate), state_share(gate)];
            block.write(all.gates.part(step, gate), &SIGMOID_OF_SUM, &shares, NO_PARAMS)
        });
        let recalled = state_share(CANDIDATE);
        block.store(all.memory.at(step + 1), recalled);
        let logit = block.map(&MULTIPLY_ADD, &[reset, recalled, input_share(CANDIDATE)]);
        let candidate = block.write(all.gates.part(step, CANDIDATE), &TANH, &[logit], NO_PARAMS);
        let before = block.read(all.hidden.at(step));
        block.write(all.hidden.at(step + 1), &LERP, &[update, before, candidate], NO_PARAMS);
    }
}

/// # Safety
/// As for [`forward`], but the gates and the gradients are what is writable. `products` is the
/// gradient that reaches the state through the next step's product.
pub(super) unsafe fn backward(
    all: &Operands,
    d_all: &GradientOperands,
    step: usize,
    products: &Sequence,
    block: &Block,
) {
    // SAFETY: the caller's guarantees, and each formula has its operands.
    unsafe {
        let [reset, update, candidate] =
            [RESET, UPDATE, CANDIDATE].map(|gate| block.read(all.gates.part(step, gate)));
        let d_later = block.map(&ADD, &[block.read(d_all.hidden), block.read(products.at(0))]);
        let d_after = block.map(&ADD, &[d_later, block.read(d_all.outputs.at(step))]);
        let blended = [update, block.read(all.hidden.at(step)), candidate, d_after];
        let [d_update, d_before, d_candidate] =
            block.map_many(&LERP_GRADIENTS, &blended, NO_PARAMS);
        block.store(d_all.hidden, d_before);

        // From here on, gradients take the places of the gates.
        let target = all.gates.part(step, CANDIDATE);
        let d_logit = block.write(target, &TANH_BACKWARD, &[candidate, d_candidate], NO_PARAMS);
        block.write(d_all.products.part(step, CANDIDATE), &MULTIPLY, &[d_logit, reset], NO_PARAMS);
        let d_reset = block.map(&MULTIPLY, &[d_logit, block.read(all.memory.at(step + 1))]);
        for (gate, terms) in [(RESET, [reset, d_reset]), (UPDATE, [update, d_update])] {
            let d_logit = block.map(&SIGMOID_BACKWARD, &terms);
            block.store(all.gates.part(step, gate), d_logit);
            block.store(d_all.products.part(step, gate), d_logit);
        }
    }
}
