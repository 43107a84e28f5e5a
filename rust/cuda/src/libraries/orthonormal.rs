//! A check on cuSOLVER's orthogonal factors. For some matrices of low rank it reports success, and
//! gives vectors that are not orthogonal.

use nd4rs_core::memory::scratch;
use nd4rs_core::{DType, Layout, Order, Result, Subview, Tensor, View};
use nd4rs_spec::Gemm;

use super::blas::multiply;
use crate::kernels::launcher::{Launcher, fetch};

/// An error would have to be orthogonal to all of them to pass.
const PROBES: usize = 4;
/// In units of the type's epsilon, times the root of the number of rows.
const TOLERANCE: f64 = 32.0;

/// Whether Qᵀ·Q leaves a few irregular vectors as they are, which reads Q only twice.
pub fn has_orthonormal_columns(launcher: &Launcher, q: View) -> Result<bool> {
    let [rows, columns] = [q.shape()[0], q.shape()[1]];
    let probes = scratch::collect((1..=columns * PROBES).map(|i| (i as f32).powf(1.5).sin()))?;
    let layout = Layout::dense(&[columns, PROBES], Order::RowMajor)?;
    let images = Tensor::mirrored(q.dtype(), &[rows, PROBES], Order::RowMajor)?;
    let returned = Tensor::mirrored(q.dtype(), layout.shape(), Order::RowMajor)?;
    let transposed = Subview::new(q).permuted([1, 0])?;
    let there = multiply(
        launcher,
        &Gemm::new(q, View::of_slice(&probes, &layout)),
        images.output(),
        false,
    )?;
    let back =
        multiply(launcher, &Gemm::new(transposed.view(), images.view()), returned.output(), false)?;
    let epsilon = if q.dtype() == DType::F32 { f32::EPSILON.into() } else { f64::EPSILON };
    let allowed = TOLERANCE * epsilon * (rows as f64).sqrt();
    let is_close = |(found, &probe): (f64, &f32)| (found - f64::from(probe)).abs() <= allowed;
    Ok(there.and(back).is_some() && fetch(returned.view())?.into_iter().zip(&probes).all(is_close))
}
