//! The factorisations that a GPU can do. Their namesakes in `nd4rs_linalg` have the contracts.

use nd4rs_core::{Output, Result, View};
use nd4rs_cuda::solver;
use nd4rs_linalg::{cholesky, eigen, lu, qr, svd};

use crate::Context;

impl Context {
    /// See [`lu::factor_with_swaps`].
    pub fn getrf(&self, a: View, factors: Output, swaps: Output) -> Result<Option<usize>> {
        let outputs = [factors, swaps];
        match self.offload(&outputs, |gpu| solver::getrf(gpu, a, factors, swaps))? {
            Some(zero_pivot) => Ok(zero_pivot),
            None => lu::factor_with_swaps(self.on_host(&[a], &outputs)?, a, factors, swaps),
        }
    }

    /// See [`cholesky::factor_lower`].
    pub fn potrf(&self, a: View, factor: Output) -> Result<Option<usize>> {
        match self.offload(&[factor], |gpu| solver::potrf(gpu, a, factor))? {
            Some(failed_row) => Ok(failed_row),
            None => cholesky::factor_lower(self.on_host(&[a], &[factor])?, a, factor),
        }
    }

    /// See [`qr::factor`].
    pub fn qr(&self, a: View, q: Output, r: Output) -> Result<()> {
        match self.offload(&[q, r], |gpu| solver::qr(gpu, a, q, r))? {
            Some(()) => Ok(()),
            None => qr::factor(self.on_host(&[a], &[q, r])?, a, q, r),
        }
    }

    /// See [`svd::factor`].
    pub fn svd(&self, a: View, values: Output, u: Option<Output>, v: Option<Output>) -> Result<()> {
        let outputs: Vec<Output> = [Some(values), u, v].into_iter().flatten().collect();
        match self.offload(&outputs, |gpu| solver::svd(gpu, a, values, u, v))? {
            Some(()) => Ok(()),
            None => svd::factor(self.on_host(&[a], &outputs)?, a, values, u, v),
        }
    }

    /// See [`eigen::symmetric`].
    pub fn syev(&self, a: View, values: Output, vectors: Option<Output>) -> Result<()> {
        let outputs: Vec<Output> = [Some(values), vectors].into_iter().flatten().collect();
        match self.offload(&outputs, |gpu| solver::syev(gpu, a, values, vectors))? {
            Some(()) => Ok(()),
            None => eigen::symmetric(self.on_host(&[a], &outputs)?, a, values, vectors),
        }
    }
}
