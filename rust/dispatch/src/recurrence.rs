//! A recurrent layer's steps as one kernel, which only the CPU has.

use nd4rs_core::{Read, Result, View, Write};
use nd4rs_cpu as cpu;
use nd4rs_spec::recurrence::{Gradients, Recurrence, Trace};

use crate::Context;

impl Context {
    /// Whether a recurrence would stay on the call's device. If not, an op composes its steps.
    pub fn has_recurrence(&self) -> bool {
        !self.is_on_gpu()
    }

    pub fn recur(&self, spec: &Recurrence, trace: Trace<Write>) -> Result<()> {
        let written = [trace.gates, trace.hidden, trace.memory];
        cpu::recurrence::forward(self.on_host(&inputs_of(spec), &written)?, spec, trace)
    }

    pub fn recur_backward(
        &self,
        spec: &Recurrence,
        trace: Trace<Read>,
        gradients: Gradients,
    ) -> Result<()> {
        self.on_cpu(&[trace.hidden, trace.memory, gradients.outputs], &[])?;
        let written = [trace.gates, gradients.hidden, gradients.memory, gradients.products];
        let host = self.on_host(&inputs_of(spec), &written)?;
        cpu::recurrence::backward(host, spec, trace, gradients)
    }
}

fn inputs_of<'a>(spec: &Recurrence<'a>) -> Vec<View<'a>> {
    let optional = [spec.bias, spec.mask.map(|(_, mask)| mask)].into_iter().flatten();
    optional.chain(spec.peepholes.into_iter().flatten()).chain([spec.weights]).collect()
}
