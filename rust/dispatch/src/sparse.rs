//! Sparse arrays with dense ones. The namesakes in `nd4rs_sparse` have the contracts. A GPU does
//! axpy, dot and products, and keeps the entries from their first use until they change.

use std::sync::OnceLock;

use nd4rs_core::{Constant, DType, Order, Output, Result, View};
use nd4rs_cuda::sparse::{self, Listed, Rows};
use nd4rs_host::Host;
use nd4rs_sparse::{Entries, Format, RowPointers, level1, product};

use crate::{Context, fetch};

/// The forms of some entries that a GPU's kernels have needed so far.
#[derive(Default)]
struct GpuCopies {
    /// Positions and values.
    listed: OnceLock<[Constant; 2]>,
    /// Pointers, columns and values: of the matrix, and of its transpose.
    rows: [OnceLock<[Constant; 3]>; 2],
}

fn get_or_make<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get().map_or_else(|| make().map(|made| cell.get_or_init(|| made)), Ok)
}

/// Arithmetic.
impl Context {
    /// See [`level1::axpy`].
    pub fn sparse_axpy(&self, alpha: f64, x: &Entries, y: Output) -> Result<()> {
        if self.suits_gpu(x, y.view()) {
            level1::check_pair(x, y.view())?;
            let listed = self.listed(x)?;
            // SAFETY: the positions are distinct, and lie inside the shape that `y` has.
            let queue = |gpu: &_| unsafe { sparse::axpy(gpu, alpha, listed, y) };
            if self.offload(&[y], queue)?.is_some() {
                return Ok(());
            }
        }
        self.on_host(&[], &[y])?;
        level1::axpy(alpha, x, y)
    }

    /// See [`level1::dot`].
    pub fn sparse_dot(&self, x: &Entries, y: View) -> Result<f64> {
        if self.suits_gpu(x, y) {
            level1::check_pair(x, y)?;
            let listed = self.listed(x)?;
            let sum = self.scratch(DType::F64, &[], Order::RowMajor)?;
            // SAFETY: there is an entry, and the positions lie inside the shape that `y` has.
            let queue = |gpu: &_| unsafe { sparse::dot(gpu, listed, y, sum.output()) };
            if self.offload(&[sum.output()], queue)?.is_some() {
                let mut fetched = [0.0];
                return fetch(sum.view(), &mut fetched).map(|()| fetched[0]);
            }
        }
        self.on_host(&[y], &[])?;
        level1::dot(x, y)
    }

    /// See [`product::gemm`].
    pub fn sparse_gemm(
        &self,
        a: &Entries,
        is_transposed: bool,
        scales: [f64; 2],
        b: View,
        c: Output,
    ) -> Result<()> {
        if c.is_empty() {
            return product::check(a, is_transposed, b, c.view());
        }
        if self.suits_gpu(a, c.view()) {
            product::check(a, is_transposed, b, c.view())?;
            let rows = self.rows(a, is_transposed)?;
            // SAFETY: these rows are those of `c`, and their columns lie among the rows of `b`.
            let queue = |gpu: &_| unsafe { sparse::multiply(gpu, rows, scales, b, c) };
            if self.offload(&[c], queue)?.is_some() {
                return Ok(());
            }
        }
        product::gemm(self.on_host(&[b], &[c])?, a, is_transposed, scales, b, c)
    }

    fn suits_gpu(&self, x: &Entries, dense: View) -> bool {
        dense.is_placed() && self.gpu_for(&[]).is_some() && x.nnz() > 0
    }

    fn uploaded(&self, vector: View) -> Result<Constant> {
        Ok(self.duplicate(vector, vector.dtype(), Order::RowMajor)?.freeze())
    }

    fn listed<'a>(&self, x: &'a Entries) -> Result<Listed<'a>> {
        let parts = get_or_make(&x.cache::<GpuCopies>().listed, || {
            x.with_positions(|[positions, values]| {
                Ok([self.uploaded(positions)?, self.uploaded(values)?])
            })
        })?;
        let [positions, values] = parts.each_ref().map(Constant::view);
        Ok(Listed { positions, values })
    }

    fn rows<'a>(&self, a: &'a Entries, is_transposed: bool) -> Result<Rows<'a>> {
        let parts = get_or_make(&a.cache::<GpuCopies>().rows[usize::from(is_transposed)], || {
            a.with_rows(self.on_host(&[], &[])?, is_transposed, |[pointers, columns, values]| {
                Ok([self.uploaded(pointers)?, self.uploaded(columns)?, self.uploaded(values)?])
            })
        })?;
        let [pointers, columns, values] = parts.each_ref().map(Constant::view);
        Ok(Rows { pointers, columns, values })
    }
}

/// Conversions. Entries live on the host, so copying them in or out is no fallback.
impl Context {
    /// See [`Entries::coo`].
    pub fn sparse_coo(&self, values: View, coordinates: View, shape: &[i64]) -> Result<Entries> {
        Entries::coo(self.on_host(&[], &[])?, values.fetched()?, coordinates.fetched()?, shape)
    }

    /// See [`Entries::csr`].
    pub fn sparse_csr(
        &self,
        values: View,
        columns: View,
        pointers: RowPointers,
        shape: &[i64],
    ) -> Result<Entries> {
        let pointers = match pointers {
            RowPointers::Joined(all) => RowPointers::Joined(all.fetched()?),
            RowPointers::Apart(begins, ends) => {
                RowPointers::Apart(begins.fetched()?, ends.fetched()?)
            }
        };
        let host = self.on_host(&[], &[])?;
        Entries::csr(host, values.fetched()?, columns.fetched()?, pointers, shape)
    }

    /// See [`Entries::of_dense`]. A row-major array is searched where it lies, which is a fallback.
    pub fn sparse_of_dense(&self, dense: View, format: Format) -> Result<Entries> {
        let dense = if dense.is_dense(Order::RowMajor) { dense } else { dense.fetched()? };
        Entries::of_dense(self.on_host(&[dense], &[])?, dense, format)
    }

    /// Lets `export` fill all of `output` from entries, without reading it.
    pub fn sparse_export(
        &self,
        output: Output,
        export: impl FnOnce(&Host, Output) -> Result<()>,
    ) -> Result<()> {
        if self.gpu_for(&[output]).is_none() {
            return export(self.on_host(&[], &[output])?, output);
        }
        let host = self.on_host(&[], &[])?;
        let staged = host.scratch(output.dtype(), output.shape(), Order::RowMajor)?;
        export(host, staged.output())?;
        self.copy(staged.view(), output)
    }
}
