//! The principal square root of a matrix.

mod schur;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use nd4rs_core::{DType, Output, Result, View, ensure};
use nd4rs_host::Host;

use crate::eigen::decompose_symmetric;
use crate::scaling::{normalise, scale};
use crate::stack::{Stack, for_each_matrix, sides};

/// Refuses a matrix whose principal root is not real, or does not exist. Eigenvalues that only
/// rounding has made negative count as zero.
pub fn square_root(host: &Host, a: View, root: Output) -> Result<()> {
    let tolerance = match a.dtype() {
        DType::F64 => f64::EPSILON.sqrt(),
        DType::F32 => f64::from(f32::EPSILON.sqrt()),
        _ => nd4rs_core::bf16::EPSILON.to_f64(),
    };
    let mut work = Stack::copy_of(host, a)?;
    let mut roots = Stack::room_for(host, sides(a).0, Some(root))?;
    for_each_matrix(host, [&mut work, &mut roots], &|[mut matrix, mut root]| {
        let Some(divisor) = normalise(matrix.as_mut(), &mut [root.as_mut()]) else { return Ok(()) };
        if matrix.as_ref() == matrix.as_ref().transpose() {
            symmetric_root(host, matrix.as_ref(), root.as_mut())?;
        } else {
            schur::real_part_of_root(matrix.as_ref(), root.as_mut())?;
        }
        let allowed = tolerance * matrix.norm_l2();
        matmul(matrix.as_mut(), Accum::Add, root.as_ref(), root.as_ref(), -1.0, Par::Seq);
        ensure!(
            matrix.is_all_finite() && matrix.norm_l2() <= allowed,
            "the matrix has no real principal square root"
        );
        scale(root, divisor.sqrt());
        Ok(())
    })?;
    roots.write_to(host, root)
}

fn symmetric_root(host: &Host, matrix: MatRef<f64>, mut root: MatMut<f64>) -> Result<()> {
    let size = matrix.nrows();
    let mut values = Stack::new(host, &[], size, 1)?;
    let mut vectors = Stack::new(host, &[], size, size)?;
    let (mut values, mut vectors) = (values.only(), vectors.only());
    root.copy_from(matrix);
    decompose_symmetric(host, root.as_mut(), values.as_mut(), vectors.as_mut())?;
    for index in 0..size {
        scale(vectors.as_mut().subcols_mut(index, 1), values[(index, 0)].max(0.0).sqrt().sqrt());
    }
    matmul(root, Accum::Replace, vectors.as_ref(), vectors.as_ref().transpose(), 1.0, Par::Seq);
    Ok(())
}
