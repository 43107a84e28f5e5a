//! The part of a recurrent layer that must go step by step. The input's product and the weights'
//! gradients are no part of it, since one matrix product does each for all steps.
//!
//! All arrays of a call have one type, FLOAT or DOUBLE. A sequence is [step, example, column], and
//! has a run of columns for each gate.

use nd4rs_core::{Access, Output, Strided, View};

use crate::{Formula, Params};

#[derive(Clone, Copy)]
pub struct Activation {
    pub function: &'static Formula,
    /// Takes the function's input, and the gradient at its result.
    pub gradient: &'static Formula,
    pub params: Params,
}

#[derive(Clone, Copy)]
pub struct Lstm {
    pub gate: Activation,
    pub candidate: Activation,
    /// Applied to the cell state on its way out.
    pub output: Activation,
    /// The cell state's greatest magnitude.
    pub clip: f64,
    /// Which run of columns the input gate, the forget gate, the candidate and the output gate have.
    pub places: [usize; 4],
}

#[derive(Clone, Copy)]
#[expect(clippy::large_enum_variant, reason = "a call has one")]
pub enum Cell {
    Lstm(Lstm),
    /// Has a reset gate, an update gate and a candidate, in that order. The reset gate follows the
    /// state's product with the weights, and the update gate keeps the old state.
    Gru,
}

impl Cell {
    pub fn gates(&self) -> usize {
        match self {
            Self::Lstm(_) => 4,
            Self::Gru => 3,
        }
    }
}

/// What the number that a mask has for a step and an example does.
#[derive(Clone, Copy, PartialEq)]
pub enum Masking {
    /// At zero the example keeps its states, and the gradient at the step's output is ignored.
    Skips,
    /// It multiplies both states after the step, as in DL4J.
    Scales,
}

#[derive(Clone, Copy)]
pub struct Recurrence<'a> {
    pub cell: Cell,
    /// [unit, gate × unit].
    pub weights: View<'a>,
    /// [gate × unit]. The backward pass does not read it.
    pub bias: Option<View<'a>>,
    /// For an LSTM, the cell state's weights in the input, forget and output gates, each [unit].
    pub peepholes: Option<[View<'a>; 3]>,
    /// For an LSTM, [step, example].
    pub mask: Option<(Masking, View<'a>)>,
}

/// What the forward pass writes and the backward pass reads. All are dense and row-major, and
/// overlap nothing.
#[derive(Clone, Copy)]
pub struct Trace<'a, A: Access> {
    /// Comes to the forward pass as the input's product, and leaves the backward pass as the
    /// gradient there. What it holds in between is the kernel's own.
    pub gates: Output<'a>,
    /// The state before the first step, which is given, and then that after each.
    pub hidden: Strided<'a, A>,
    /// As `hidden`, for an LSTM's cell state. A GRU has its own use for it.
    pub memory: Strided<'a, A>,
}

/// The gradients of the loss. Those that are written are dense and row-major.
#[derive(Clone, Copy)]
pub struct Gradients<'a> {
    /// At each step's output.
    pub outputs: View<'a>,
    /// Comes as that at the last state, [example, unit]. It leaves as that at the first, but for
    /// what reaches it through the first step's product.
    pub hidden: Output<'a>,
    /// As `hidden`, for an LSTM's cell state, of which it leaves as the whole gradient.
    pub memory: Output<'a>,
    /// Receives that at each step's product of the state and the weights. An LSTM's is that at the
    /// input's product, so this must be [`Trace::gates`] itself.
    pub products: Output<'a>,
}
