//! Kernels that only the CPU has. Those of the same names there have the contracts.

use nd4rs_core::{Output, Result, View};
use nd4rs_cpu as cpu;
pub use nd4rs_cpu::ctc;
pub use nd4rs_cpu::embedding::tsne;
use nd4rs_spec::resample::Taps;
use nd4rs_spec::word2vec::{Model, Rounds};

use crate::Context;

impl Context {
    /// It only reads `x` on the host, which is no fallback.
    pub fn hash(&self, x: View, output: Output) -> Result<()> {
        let hash = cpu::hash::hash(self.on_cpu(&[], &[])?, x.fetched()?)?;
        self.copy(View::scalar(&hash), output)
    }

    pub fn fingerprint(&self, arrays: &[View]) -> Result<u64> {
        cpu::fingerprint::fingerprint(self.on_cpu(arrays, &[])?, arrays)
    }

    pub fn resample(
        &self,
        images: View,
        taps: [&Taps; 2],
        fill: f64,
        output: Output,
    ) -> Result<()> {
        cpu::resample::resample(self.on_cpu(&[images], &[output])?, images, taps, fill, output)
    }

    pub fn train_word2vec(&self, model: &Model, rounds: &Rounds) -> Result<()> {
        let weights = [model.words, model.nodes, model.predicted, model.inferred];
        let host = self.on_host(&[model.sigmoids, model.unigrams], &weights)?;
        cpu::embedding::word2vec::train(host, model, rounds)
    }

    pub fn statistics(&self, x: View) -> Result<[f64; 9]> {
        self.on_cpu(&[x], &[])?;
        Ok(cpu::inspect::statistics(x))
    }
}
