//! A formula at every index.

use nd4rs_core::{DType, View};

use crate::{Formula, Params};

/// The inputs broadcast to the outputs' common shape. An output may coincide with an input.
#[derive(Clone, Copy)]
pub struct Map<'a> {
    formula: &'a Formula,
    computed: DType,
    pub params: &'a Params,
}

impl<'a> Map<'a> {
    /// It works in `shared` if the formula can, and else in DOUBLE.
    #[inline]
    pub fn new(formula: &'a Formula, shared: DType, params: &'a Params) -> Self {
        Self { formula, computed: formula.computed(shared), params }
    }

    #[inline]
    pub fn formula(&self) -> &'a Formula {
        self.formula
    }

    /// The type that it works in.
    #[inline]
    pub fn computed(&self) -> DType {
        self.computed
    }
}

/// The type that arithmetic on all of `inputs` works in.
#[inline]
pub fn shared_type(inputs: &[View]) -> DType {
    inputs.iter().fold(inputs[0].dtype(), |shared, input| shared.computed_with(input.dtype()))
}
