//! Scaled dot-product attention.

use nd4rs_core::View;

/// softmax(scale·queries·keys + the biases)·values, over the last two axes. All operands have the
/// same other axes, and any float types.
#[derive(Clone, Copy)]
pub struct Attention<'a> {
    pub queries: View<'a>,
    /// Transposed: a column for each key.
    pub keys: View<'a>,
    pub values: View<'a>,
    /// Each has the shape of the scores.
    pub biases: &'a [View<'a>],
    pub scale: f64,
    pub undefined_rows: UndefinedRows,
}

/// The weights of a query whose scores have no softmax.
#[derive(Clone, Copy, PartialEq)]
pub enum UndefinedRows {
    Nan,
    Zero,
    /// Zero if every score is minus infinity, and else NaN.
    ZeroIfMasked,
}
