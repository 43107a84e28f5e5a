//! Whole steps of a graph's run, which only the CPU has.

use nd4rs_core::{DType, Output, Result, View};
use nd4rs_cpu as cpu;
use nd4rs_spec::{Attention, Dense, LayerNorm};

use crate::Context;

impl Context {
    /// The columns in a panel that suit [`Self::dense`].
    pub fn panel_width(&self, dtype: DType) -> usize {
        cpu::dense::panel_width(dtype)
    }

    pub fn dense(&self, dense: &Dense, output: Output) -> Result<()> {
        let factors = [dense.rows, dense.panels];
        let inputs: Vec<View> = factors.iter().chain(dense.epilogue.operands()).copied().collect();
        cpu::dense::dense(self.on_cpu(&inputs, &[output])?, dense, output)
    }

    pub fn attention(&self, attention: &Attention, output: Output) -> Result<()> {
        let inputs = [&[attention.queries, attention.keys, attention.values], attention.biases];
        cpu::attention::attention(self.on_cpu(&inputs.concat(), &[output])?, attention, output)
    }

    pub fn layer_norm(&self, norm: &LayerNorm, output: Output) -> Result<()> {
        let inputs: Vec<View> =
            [Some(norm.x), norm.gain, norm.shift].into_iter().flatten().collect();
        cpu::layer_norm::layer_norm(self.on_cpu(&inputs, &[output])?, norm, output)
    }
}
