//! Reductions along any axes.

use nd4rs_core::{Output, Result, View};
use nd4rs_cpu as cpu;
use nd4rs_cuda as cuda;
use nd4rs_spec::{Params, Reduction};

use crate::Context;

impl Context {
    /// See [`nd4rs_spec::reduction::Reduce`].
    #[inline]
    pub fn reduce(
        &self,
        reduction: Reduction,
        inputs: &[View],
        reduced: &[bool],
        params: &Params,
        output: Output,
    ) -> Result<()> {
        if output.is_empty() {
            return Ok(());
        }
        let spec = reduction.of(inputs, reduced, params);
        self.run(
            inputs,
            &[output],
            |gpu| cuda::reduce::reduce(gpu, &spec, output),
            |host| cpu::reduce::reduce(host, &spec, output),
        )
    }

    /// Writes the sum of each lane's squared distances from its mean, if the device can do that
    /// reading memory once. Returns whether it could.
    pub fn squared_deviations(&self, x: View, along: &[bool], output: Output) -> Result<bool> {
        if output.is_placed() {
            return Ok(false);
        }
        cpu::lanes::squared_deviations(self.on_cpu(&[x], &[output])?, x, along, output)
    }
}
