//! Hands axpy, dot and products to a GPU. The entries stay there from their first use until they change.

use std::sync::OnceLock;

use nd4rs_core::{DType, Layout, Order, Result, Tensor, View, device};
use nd4rs_cpu::copy::duplicate;
use nd4rs_cuda::sparse::{self, Listed, Rows};

use crate::buffer::with_input;
use crate::stored::{with_indices, with_values};
use crate::{Entries, Format};

/// The forms of some entries that kernels have needed so far.
#[derive(Default)]
pub struct GpuCopies {
    /// Positions and values.
    listed: OnceLock<[Tensor; 2]>,
    /// Pointers, columns and values: of the matrix, and of its transpose.
    rows: [OnceLock<[Tensor; 3]>; 2],
}

fn kept<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get().map_or_else(|| make().map(|made| cell.get_or_init(|| made)), Ok)
}

fn uploaded<T: nd4rs_core::Element>(elements: &[T]) -> Result<Tensor> {
    with_input(elements, &[elements.len()], |view| duplicate(view, T::DTYPE, Order::RowMajor))
}

fn is_for_gpu(x: &Entries, dense: View) -> bool {
    dense.can_be_on_device() && device::engaged().is_some() && x.nnz() > 0
}

/// The dense operand has as many elements as `x` has places, so the positions cannot overflow.
fn listed(x: &Entries) -> Result<Listed<'_>> {
    let [positions, values] = kept(&x.on_gpu.listed, || {
        let positions = x.offsets(Layout::dense(&x.shape, Order::RowMajor)?.strides())?;
        Ok([uploaded(&positions)?, with_values!(&x.values, values => uploaded(values))?])
    })?;
    Ok(Listed { positions: positions.view(), values: values.view() })
}

/// `y` pairs with `x`.
pub fn axpy(alpha: f64, x: &Entries, y: View) -> Result<bool> {
    // SAFETY: no two entries have the same place, and each lies inside the shape that `y` has.
    Ok(is_for_gpu(x, y) && unsafe { sparse::axpy(alpha, listed(x)?, y) })
}

/// `y` pairs with `x`.
pub fn dot(x: &Entries, y: View) -> Result<Option<f64>> {
    if !is_for_gpu(x, y) {
        return Ok(None);
    }
    let sum = Tensor::new(DType::F64, &[], Order::RowMajor)?;
    // SAFETY: as in `axpy`. The sum is one DOUBLE.
    unsafe { sparse::dot(listed(x)?, y, sum.view()).then(|| Ok(*sum.view().fetched()?.typed::<f64>())).transpose() }
}

fn compressed(a: &Entries, is_transposed: bool) -> Result<[Tensor; 3]> {
    let mut triplets = a.triplets(0..a.nnz())?;
    if triplets.shape.len() == 1 {
        triplets.shape.insert(0, 1);
        triplets.axes.insert(0, crate::buffer::Buffer::zeros(a.nnz())?);
    }
    if is_transposed {
        triplets.shape.reverse();
        triplets.axes.reverse();
    }
    let rows = triplets.store(a.dtype(), Format::Csr)?;
    let columns = with_indices!(&rows.axes[0], columns => uploaded(columns))?;
    Ok([uploaded(rows.row_pointers()?)?, columns, with_values!(&rows.values, values => uploaded(values))?])
}

/// The shapes fit, and `c` is not empty.
pub fn gemm(a: &Entries, is_transposed: bool, scales: [f64; 2], b: View, c: View) -> Result<bool> {
    if !is_for_gpu(a, c) {
        return Ok(false);
    }
    let parts = kept(&a.on_gpu.rows[usize::from(is_transposed)], || compressed(a, is_transposed))?;
    let [pointers, columns, values] = parts.each_ref().map(Tensor::view);
    // SAFETY: these rows are those of `c`, and their columns lie inside the side that `b` shares.
    Ok(unsafe { sparse::multiply(Rows { pointers, columns, values }, scales, b, c) })
}
