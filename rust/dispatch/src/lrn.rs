//! Local response normalisation. The operands are all [example, row, column, channel], and the
//! output may coincide with an input.

use nd4rs_core::{Output, Result, View};
use nd4rs_spec::Lrn;
use {nd4rs_cpu as cpu, nd4rs_cuda as cuda};

use crate::Context;

impl Context {
    pub fn lrn(&self, spec: Lrn, x: View, output: Output) -> Result<()> {
        self.run(
            &[x],
            &[output],
            |gpu| cuda::lrn::lrn(gpu, spec, x, output),
            |host| cpu::lrn::lrn(host, spec, x, output),
        )
    }

    /// From the gradient at the output of [`Self::lrn`] to the gradient at its input.
    pub fn lrn_gradient(&self, spec: Lrn, x: View, gradient: View, output: Output) -> Result<()> {
        self.run(
            &[x, gradient],
            &[output],
            |gpu| cuda::lrn::lrn_gradient(gpu, spec, x, gradient, output),
            |host| cpu::lrn::lrn_gradient(host, spec, x, gradient, output),
        )
    }
}
