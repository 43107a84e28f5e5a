//! Layer normalisation.

use nd4rs_core::{Order, Output, Result, Tensor, View};
use nd4rs_cpu as cpu;
use nd4rs_cuda as cuda;
use nd4rs_spec::LayerNorm;

use crate::Context;

impl Context {
    pub fn layer_norm(&self, norm: &LayerNorm, output: Output) -> Result<()> {
        if self.is_on_gpu() && (output.is_empty() || self.layer_norm_on_gpu(norm, output)?) {
            return Ok(());
        }
        let inputs: Vec<View> =
            [Some(norm.x), norm.gain, norm.shift].into_iter().flatten().collect();
        cpu::layer_norm::layer_norm(self.on_cpu(&inputs, &[output])?, norm, output)
    }

    /// Operands that lie too oddly for the kernel are copied first.
    fn layer_norm_on_gpu(&self, norm: &LayerNorm, output: Output) -> Result<bool> {
        let offer = |norm: &LayerNorm, output: Output| {
            let queued =
                self.offload(&[output], |gpu| cuda::layer_norm::layer_norm(gpu, norm, output));
            queued.map(|queued| queued.is_some())
        };
        if offer(norm, output)? {
            return Ok(true);
        }
        let packed = |view: View| self.duplicate(view, view.dtype(), Order::RowMajor);
        let (x, gain, shift) = (
            packed(norm.x)?,
            norm.gain.map(packed).transpose()?,
            norm.shift.map(packed).transpose()?,
        );
        let result = self.scratch(output.dtype(), output.shape(), Order::RowMajor)?;
        let [gain, shift] = [&gain, &shift].map(|term| term.as_ref().map(Tensor::view));
        let is_queued = offer(&LayerNorm { x: x.view(), gain, shift, ..*norm }, result.output())?;
        if is_queued {
            self.copy(result.view(), output)?;
        }
        Ok(is_queued)
    }

    /// Standardises along the last axis, and applies vectors with an element for each place there,
    /// if the device has one kernel for that. Returns whether it has.
    pub fn standardise_rows(
        &self,
        x: View,
        gain: View,
        shift: Option<View>,
        output: Output,
    ) -> Result<bool> {
        let queued = self.offload(&[output], |gpu| {
            let batch_rank = x.rank() - 1;
            let as_row = |vector: View| vector.reshaped(&x.shape()[batch_rank..]);
            let is_alike = |view: &View| view.dtype() == x.dtype();
            let are_alike = [gain, output.view()].iter().chain(&shift).all(is_alike);
            let (true, Some(gain_row), Some(shift_row)) =
                (are_alike, as_row(gain), as_row(shift.unwrap_or(gain)))
            else {
                return Ok(None);
            };
            let (gain, shift) =
                (Some(gain.relaid(&gain_row)), shift.map(|it| it.relaid(&shift_row)));
            let norm = LayerNorm { x, batch_rank, gain, shift, epsilon: 0.0, is_centred: true };
            cuda::layer_norm::standardise(gpu, &norm, output)
        });
        queued.map(|queued| queued.is_some())
    }
}
