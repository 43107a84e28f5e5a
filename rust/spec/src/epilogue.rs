//! What follows a product or a convolution.

use nd4rs_core::{DType, View};

use crate::formulas::arithmetic::{ADD, MULTIPLY};
use crate::{Formula, Params};

/// result = activation(scale·product + bias + residual). A part that is absent does nothing.
///
/// The arrays broadcast to the result, have any types, and do not overlap it. The result is rounded
/// to its own type only after the last step.
#[derive(Clone, Copy, Default)]
pub struct Epilogue<'a> {
    pub scale: Option<View<'a>>,
    pub bias: Option<View<'a>>,
    pub residual: Option<View<'a>>,
    /// A formula of one input and one output.
    pub activation: Option<(&'a Formula, &'a Params)>,
}

/// One step of an [`Epilogue`]: a formula of the value so far, and perhaps of an array.
pub struct Step<'a> {
    pub formula: &'a Formula,
    pub operand: Option<View<'a>>,
    pub params: &'a Params,
}

impl<'a> Epilogue<'a> {
    pub const NONE: &'static Epilogue<'static> =
        &Epilogue { scale: None, bias: None, residual: None, activation: None };

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.operands().next().is_none() && self.activation.is_none()
    }

    #[inline]
    pub fn operands(&self) -> impl Iterator<Item = &View<'a>> {
        [&self.scale, &self.bias, &self.residual].into_iter().flatten()
    }

    /// The type that the steps work in, after a product in `computed`.
    pub fn working_type(&self, computed: DType) -> DType {
        let shared = self.operands().fold(computed, |so_far, it| so_far.computed_with(it.dtype()));
        self.activation.map_or(shared, |(formula, _)| formula.computed(shared))
    }

    pub fn steps(&self) -> impl Iterator<Item = Step<'a>> {
        let with = |formula, operand: Option<View<'a>>| {
            operand.map(|_| Step { formula, operand, params: &[0.0; _] })
        };
        let activation =
            self.activation.map(|(formula, params)| Step { formula, operand: None, params });
        [with(&MULTIPLY, self.scale), with(&ADD, self.bias), with(&ADD, self.residual), activation]
            .into_iter()
            .flatten()
    }
}
