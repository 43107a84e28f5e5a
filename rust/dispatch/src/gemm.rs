//! Matrix products.

use nd4rs_core::{Output, Result, View};
use nd4rs_cpu as cpu;
use nd4rs_cuda as cuda;
use nd4rs_spec::Gemm;

use crate::Context;

impl Context {
    #[inline]
    pub fn gemm(&self, gemm: &Gemm, c: Output) -> Result<()> {
        if nd4rs_core::device::has_gpu() {
            return self.gemm_placed(gemm, c);
        }
        cpu::gemm::gemm(self.on_cpu(&[], &[])?, gemm, c)
    }

    #[cold]
    fn gemm_placed(&self, gemm: &Gemm, c: Output) -> Result<()> {
        if c.is_empty() {
            return Ok(());
        }
        if !gemm.epilogue.is_empty() {
            return cpu::composite::gemm_then_epilogue(self, gemm, c);
        }
        self.run(
            &[gemm.a, gemm.b],
            &[c],
            |gpu| cuda::blas::gemm(gpu, gemm, c),
            |host| cpu::gemm::gemm(host, gemm, c),
        )
    }

    /// c = alpha·a·b + beta·c, as a [`Gemm`] without an epilogue.
    #[inline]
    pub fn matmul(&self, a: View, b: View, c: Output, alpha: f64, beta: f64) -> Result<()> {
        self.gemm(&Gemm { alpha, beta, ..Gemm::new(a, b) }, c)
    }
}
