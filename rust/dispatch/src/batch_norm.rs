//! Batch normalisation in the fewest passes.

use nd4rs_core::{Output, Result};
use nd4rs_cpu as cpu;
use nd4rs_cuda as cuda;
use nd4rs_spec::{BatchNorm, BatchNormPass};

use crate::Context;

impl Context {
    /// Returns false if the caller must compose the pass of maps and reductions instead. Only
    /// outputs that are apart from the inputs may have been written then.
    pub fn batch_norm(
        &self,
        norm: &BatchNorm,
        pass: BatchNormPass,
        output: Output,
    ) -> Result<bool> {
        if nd4rs_core::device::has_gpu() {
            let queue = |gpu: &_| cuda::batch_norm::batch_norm(gpu, norm, pass, output);
            return Ok(self.offload(&[output], queue)?.is_some());
        }
        cpu::batch_norm::batch_norm(self.on_cpu(&[], &[])?, norm, pass, output)
    }
}
