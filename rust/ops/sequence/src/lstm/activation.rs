use nd4rs_core::{Result, invalid};
use nd4rs_cpu::elementwise::Formula;
use nd4rs_cpu::formulas::activation::*;
use nd4rs_cpu::formulas::arithmetic::AFFINE;
use nd4rs_cpu::formulas::gate::{AFFINE_GRADIENT, LEAKY, SCALED_TANH_GRADIENT};
use nd4rs_op::array::Array;

/// In the order of ND4J's `LSTMActivations`: the function, its gradient, and how many constants the caller gives it.
static KINDS: [(&Formula, &Formula, usize); 11] = [
    (&TANH, &TANH_GRADIENT, 0),
    (&LEAKY, &RELU_GRADIENT, 0),
    (&SIGMOID, &SIGMOID_GRADIENT, 0),
    (&AFFINE, &AFFINE_GRADIENT, 2),
    (&LEAKY, &LEAKY_RELU_GRADIENT, 1),
    (&THRESHOLDED_RELU, &RELU_GRADIENT, 1),
    (&SCALED_TANH, &SCALED_TANH_GRADIENT, 2),
    (&HARD_SIGMOID, &HARD_SIGMOID_GRADIENT, 0),
    (&ELU, &ELU_GRADIENT, 1),
    (&SOFTSIGN, &SOFTSIGN_GRADIENT, 0),
    (&SOFTPLUS, &SOFTPLUS_GRADIENT, 0),
];

/// No slope or threshold, and a scale of one.
const USUAL_PARAMS: [f64; 2] = [0.0, 1.0];

#[derive(Clone, Copy)]
pub struct Activation {
    kind: usize,
    params: [f64; 2],
}

impl Activation {
    pub const TANH: Self = Self { kind: 0, params: USUAL_PARAMS };
    pub const SIGMOID: Self = Self { kind: 2, params: USUAL_PARAMS };

    /// Takes the constants that it needs off the front of `constants`.
    pub fn numbered(number: i64, constants: &mut &[f64]) -> Result<Self> {
        let kind = usize::try_from(number).ok().filter(|&kind| kind < KINDS.len());
        let kind = kind.ok_or_else(|| invalid!("there is no activation {number}"))?;
        let (count, mut params) = (KINDS[kind].2, USUAL_PARAMS);
        let own = constants.split_off(..count);
        let own = own.ok_or_else(|| invalid!("activation {number} needs {count} more floating-point arguments"))?;
        params[..count].copy_from_slice(own);
        Ok(Self { kind, params })
    }

    pub fn of<'a>(&self, x: &Array<'a>) -> Result<Array<'a>> {
        Array::map(KINDS[self.kind].0, &[x], &self.params)
    }

    /// Writes the gradient at `x`, given that at the result.
    pub fn pass_back(&self, x: &Array, at_result: &Array, at_x: &Array) {
        at_x.set(KINDS[self.kind].1, &[x, at_result], &self.params);
    }
}
