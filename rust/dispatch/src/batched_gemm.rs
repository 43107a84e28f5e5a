//! Matrix products of separate arrays.

use std::sync::OnceLock;

use nd4rs_core::{Output, Result, View};
use nd4rs_cpu as cpu;
use nd4rs_spec::Gemm;

use crate::Context;

/// This many multiply-adds cost about as much as a streamed element.
const MULTIPLY_ADDS_PER_ELEMENT: usize = 10;

impl Context {
    /// Writes each product to its output. The outputs share no element, and overlap no operand.
    pub fn gemm_each(&self, products: &[Gemm], outputs: &[Output]) -> Result<()> {
        assert_eq!(products.len(), outputs.len());
        let pairs = || products.iter().zip(outputs);
        if nd4rs_core::device::has_gpu() {
            return pairs().try_for_each(|(gemm, &c)| self.gemm(gemm, c));
        }
        let multiply_adds = pairs()
            .map(|(gemm, c)| c.len().saturating_mul(gemm.sides(c).1[2]))
            .fold(0, usize::saturating_add);
        let host = self.on_cpu(&[], &[])?;
        let targets = Output::views(outputs);
        let failure = OnceLock::new();
        let work = multiply_adds / MULTIPLY_ADDS_PER_ELEMENT;
        host.for_each_range(products.len(), work, &|range| {
            // SAFETY: these are views of outputs, whose elements no other task touches.
            let outputs = unsafe { View::as_outputs(&targets[range.clone()]) };
            let mut own = products[range].iter().zip(outputs);
            if let Err(error) = own.try_for_each(|(gemm, &c)| cpu::gemm::gemm(host, gemm, c)) {
                failure.get_or_init(|| error);
            }
        });
        failure.into_inner().map_or(Ok(()), Err)
    }
}
