//! The steps that a pass has moved into a product or a convolution.

use nd4rs_core::{DType, Output, Result};
use nd4rs_op::array::Array;
use nd4rs_spec::formulas::activation::{GELU, SIGMOID, SWISH, TANH};
use nd4rs_spec::formulas::arithmetic::{ADD, CLIP};
use nd4rs_spec::{Epilogue, Formula, Params, formulas, leading_params};

use super::activations::{RELU_BOUNDS, gelu_formula};
use crate::arrays::{apply, fits_into};
use crate::call::Call;
use crate::{Attribute, Node};

/// The inputs of a node that has an epilogue, after its two factors.
pub const BIAS: usize = 2;
pub const RESIDUAL: usize = 3;

/// Not in any operator's list, so no file can have them.
const FORMULA: &str = "fused formula";
const PARAMS: &str = "fused params";

#[derive(Clone, Copy)]
pub struct Activation(&'static Formula, Params);

impl Activation {
    /// What a node does, if an epilogue can. `bounds` are its later inputs, if those are known.
    pub fn of(node: &Node, bounds: Option<[f64; 2]>) -> Option<Self> {
        let (formula, params) = match node.operator.name {
            "Relu" => (&CLIP, RELU_BOUNDS),
            "Clip" => (&CLIP, bounds?),
            "Gelu" => (gelu_formula(node).ok()?, [0.0; 2]),
            "QuickGelu" => (&GELU, [0.0; 2]),
            "Sigmoid" => (&SIGMOID, [0.0; 2]),
            "Swish" if node.attributes.is_empty() => (&SWISH, [0.0; 2]),
            "Tanh" => (&TANH, [0.0; 2]),
            _ => return None,
        };
        Some(Self(formula, leading_params(&params)))
    }

    pub fn attach_to(self, node: &mut Node) {
        node.attributes.push((FORMULA.into(), Attribute::Int(self.0.id() as i64)));
        node.attributes.push((PARAMS.into(), Attribute::Floats(self.1.into())));
    }

    pub fn attached_to(node: &Node) -> Option<Self> {
        let (id, params) = (node.int(FORMULA).ok()??, node.floats(PARAMS).ok()??);
        Some(Self(formulas::all().nth(id as usize - 1)?, leading_params(params)))
    }
}

/// Has `multiply` write a product and the node's steps after it. A term that would make the result
/// larger than the product cannot be in an epilogue, so then the steps follow one by one.
pub fn with_steps<'a>(
    call: &Call<'a>,
    (dtype, shape): (DType, &[usize]),
    bias: Option<&Array<'a>>,
    multiply: impl FnOnce(&Epilogue, Output) -> Result<()>,
) -> Result<Array<'a>> {
    let (residual, activation) = (call.optional(RESIDUAL), Activation::attached_to(call));
    let mut result = Array::new(call.cx, dtype, shape)?;
    let terms = || bias.into_iter().chain(residual);
    if terms().all(|term| fits_into(term, shape)) {
        let epilogue = Epilogue {
            scale: None,
            bias: bias.map(Array::view),
            residual: residual.map(Array::view),
            activation: activation.as_ref().map(|Activation(formula, params)| (*formula, params)),
        };
        return multiply(&epilogue, result.output()).map(|()| result);
    }
    multiply(Epilogue::NONE, result.output())?;
    for term in terms() {
        result = apply(&ADD, &[&result, term], &[])?;
    }
    activation.map_or(Ok(result.clone()), |Activation(formula, params)| {
        apply(formula, &[&result], &params)
    })
}
