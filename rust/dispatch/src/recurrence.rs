//! A recurrent layer's steps. They are one kernel on the CPU, and on a GPU a product and a cell each.

use nd4rs_core::{Order, Output, Read, Result, Subview, Tensor, View, Write};
use nd4rs_cpu as cpu;
use nd4rs_cuda as cuda;
use nd4rs_spec::recurrence::{Gradients, Recurrence, Trace};

use crate::Context;

const STAYS: &str = "a recurrence that has begun on a GPU stays there";

impl Context {
    pub fn recur(&self, spec: &Recurrence, trace: Trace<Write>) -> Result<()> {
        let written = [trace.gates, trace.hidden, trace.memory];
        if self.recurs_on_gpu(spec, &written) {
            return self.recur_on_gpu(spec, trace, &written);
        }
        cpu::recurrence::forward(self.on_host(&inputs_of(spec), &written)?, spec, trace)
    }

    pub fn recur_backward(
        &self,
        spec: &Recurrence,
        trace: Trace<Read>,
        gradients: Gradients,
    ) -> Result<()> {
        let written = [trace.gates, gradients.hidden, gradients.memory, gradients.products];
        if self.recurs_on_gpu(spec, &written) {
            return self.recur_backward_on_gpu(spec, trace, gradients, &written);
        }
        self.on_cpu(&[trace.hidden, trace.memory, gradients.outputs], &[])?;
        let host = self.on_host(&inputs_of(spec), &written)?;
        cpu::recurrence::backward(host, spec, trace, gradients)
    }

    /// The gates come first among what is written.
    fn recurs_on_gpu(&self, spec: &Recurrence, written: &[Output]) -> bool {
        self.gpu_for(written).is_some() && cuda::recurrence::takes(&spec.cell, written[0].view())
    }

    /// A dense copy of weights that each step's product might otherwise copy for itself.
    fn copy_for_steps(&self, weights: View) -> Result<Option<Tensor>> {
        let suits = weights.is_placed() && weights.strides().contains(&1);
        (!suits).then(|| self.duplicate(weights, weights.dtype(), Order::RowMajor)).transpose()
    }

    fn recur_on_gpu(
        &self,
        spec: &Recurrence,
        trace: Trace<Write>,
        written: &[Output],
    ) -> Result<()> {
        let copy = self.copy_for_steps(spec.weights)?;
        let weights = copy.as_ref().map_or(spec.weights, Tensor::view);
        let products =
            self.scratch(trace.gates.dtype(), &trace.gates.shape()[1..], Order::RowMajor)?;
        for step in 0..trace.gates.shape()[0] {
            let state = Subview::new(trace.hidden.view()).at(0, step)?;
            self.matmul(state.view(), weights, products.output(), 1.0, 0.0)?;
            let cell = |gpu: &_| cuda::recurrence::forward(gpu, spec, trace, step, products.view());
            self.offload(written, cell)?.expect(STAYS);
        }
        Ok(())
    }

    fn recur_backward_on_gpu(
        &self,
        spec: &Recurrence,
        trace: Trace<Read>,
        gradients: Gradients,
        written: &[Output],
    ) -> Result<()> {
        let copy = self.copy_for_steps(spec.weights)?;
        let weights = Subview::new(copy.as_ref().map_or(spec.weights, Tensor::view));
        let turned = weights.permuted([1, 0])?;
        for step in (0..trace.gates.shape()[0]).rev() {
            let cell = |gpu: &_| cuda::recurrence::backward(gpu, spec, trace, step, gradients);
            self.offload(written, cell)?.expect(STAYS);
            if step > 0 {
                let d_products = Subview::new(gradients.products.view()).at(0, step)?;
                self.matmul(d_products.view(), turned.view(), gradients.hidden, 1.0, 1.0)?;
            }
        }
        Ok(())
    }
}

fn inputs_of<'a>(spec: &Recurrence<'a>) -> Vec<View<'a>> {
    let optional = [spec.bias, spec.mask.map(|(_, mask)| mask)].into_iter().flatten();
    optional.chain(spec.peepholes.into_iter().flatten()).chain([spec.weights]).collect()
}
