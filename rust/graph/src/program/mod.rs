//! SameDiff's front end: a graph of the registry's ops, whose weights arrive with each run.
//!
//! A program holds no array but single numbers, so nothing in it can go stale. Its owner keeps any
//! weights that were laid out in panels, and passes those too.

mod aliases;
mod lowering;
mod operators;
pub mod records;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use nd4rs_core::{Result, Subview, Tensor, View, ensure};
pub use records::OpCall;

use crate::Model;
use crate::passes::dense::panels_of;

/// Its model takes the inputs that the records name, and then one for each of the `factors`.
pub struct Program {
    pub model: Model,
    pub factors: Vec<Factor>,
}

/// Weights that are the second factor of a product. Their further input is [`lay_out`]'s result, or
/// else the weights again.
pub struct Factor {
    /// Its place among the inputs.
    pub input: usize,
    pub is_transposed: bool,
    is_wanted: Arc<AtomicBool>,
}

impl Factor {
    /// Whether any run so far would have used panels.
    pub fn wants_panels(&self) -> bool {
        self.is_wanted.load(Relaxed)
    }
}

impl Program {
    /// Takes the words of [`records`].
    pub fn new(words: &[i64]) -> Result<Self> {
        lowering::lower(records::Records::new(words))
    }
}

/// Lays out a matrix of weights as the products' kernel reads it.
pub fn lay_out(weights: View, is_transposed: bool) -> Result<Tensor> {
    ensure!(weights.rank() == 2 && !weights.is_empty(), "{weights:?} is no matrix of weights");
    panels_of(&Subview::new(weights).permuted(if is_transposed { [1, 0] } else { [0, 1] })?)
}

#[cfg(test)]
mod tests;
