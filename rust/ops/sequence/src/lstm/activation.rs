//! The activations that a call can choose by number.

use nd4rs_core::{Result, invalid};
use nd4rs_op::array::Array;
use nd4rs_spec::formulas::activation::*;
use nd4rs_spec::formulas::arithmetic::AFFINE;
use nd4rs_spec::formulas::gate::{AFFINE_GRADIENT, LEAKY, SCALED_TANH_GRADIENT};
use nd4rs_spec::{Formula, leading_params, recurrence};

struct Kind {
    function: &'static Formula,
    gradient: &'static Formula,
    /// How many of its params the caller gives.
    constants: usize,
}

/// In the order of ND4J's `LSTMActivations`.
static KINDS: [Kind; 11] = [
    Kind { function: &TANH, gradient: &TANH_GRADIENT, constants: 0 },
    Kind { function: &LEAKY, gradient: &RELU_GRADIENT, constants: 0 },
    Kind { function: &SIGMOID, gradient: &SIGMOID_GRADIENT, constants: 0 },
    Kind { function: &AFFINE, gradient: &AFFINE_GRADIENT, constants: 2 },
    Kind { function: &LEAKY, gradient: &LEAKY_RELU_GRADIENT, constants: 1 },
    Kind { function: &THRESHOLDED_RELU, gradient: &RELU_GRADIENT, constants: 1 },
    Kind { function: &SCALED_TANH, gradient: &SCALED_TANH_GRADIENT, constants: 2 },
    Kind { function: &HARD_SIGMOID, gradient: &HARD_SIGMOID_GRADIENT, constants: 0 },
    Kind { function: &ELU, gradient: &ELU_GRADIENT, constants: 1 },
    Kind { function: &SOFTSIGN, gradient: &SOFTSIGN_GRADIENT, constants: 0 },
    Kind { function: &SOFTPLUS, gradient: &SOFTPLUS_GRADIENT, constants: 0 },
];

/// No slope or threshold, and a scale of one.
const DEFAULT_PARAMS: [f64; 2] = [0.0, 1.0];

#[derive(Clone, Copy)]
pub struct Activation {
    kind: &'static Kind,
    params: [f64; 2],
}

impl Activation {
    pub const TANH: Self = Self { kind: &KINDS[0], params: DEFAULT_PARAMS };
    pub const SIGMOID: Self = Self { kind: &KINDS[2], params: DEFAULT_PARAMS };

    /// Takes the constants that it needs off the front of `constants`.
    pub fn numbered(number: i64, constants: &mut &[f64]) -> Result<Self> {
        let kind = usize::try_from(number).ok().and_then(|place| KINDS.get(place));
        let kind = kind.ok_or_else(|| invalid!("there is no activation {number}"))?;
        let count = kind.constants;
        let own = constants.split_off(..count).ok_or_else(|| {
            invalid!("activation {number} needs {count} more floating-point arguments")
        })?;
        let mut params = DEFAULT_PARAMS;
        params[..count].copy_from_slice(own);
        Ok(Self { kind, params })
    }

    pub fn spec(&self) -> recurrence::Activation {
        let Kind { function, gradient, .. } = *self.kind;
        recurrence::Activation { function, gradient, params: leading_params(&self.params) }
    }

    pub fn forward<'a>(&self, x: &Array<'a>) -> Result<Array<'a>> {
        Array::map(self.kind.function, &[x], &self.params)
    }

    /// Writes the gradient at `x`, given that at the result.
    pub fn backward(&self, x: &Array, d_result: &Array, d_x: &Array) -> Result<()> {
        d_x.set(self.kind.gradient, &[x, d_result], &self.params)
    }
}
