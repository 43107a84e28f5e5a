//! L·Lᵀ of positive definite matrices.

use faer::dyn_stack::MemStack;
use faer::linalg::cholesky::llt::factor::{LltError, cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use nd4rs_core::{Output, Result, View, ensure, invalid};
use nd4rs_host::Host;

use crate::blocks::for_column_blocks;
use crate::stack::{Real, Stack, clear_above_diagonal, for_each_matrix, scratch, sides, with_real};
use crate::triangular::{Triangle, substitute};

/// A larger matrix is halved, so that the update between its halves can be shared out.
const LARGEST_WHOLE: usize = 384;

/// LAPACK's `potrf`, of the lower triangle of one matrix, with zeros above the factor. If a leading
/// minor is not positive definite, this writes nothing and returns the index of its last row.
pub fn factor_lower(host: &Host, a: View, factor: Output) -> Result<Option<usize>> {
    with_real!(a.dtype(), T => {
        let mut work = Stack::<T>::copy_of(host, a)?;
        let failure = factor_in_place(host, work.only())?;
        if failure.is_none() {
            work.write_to(host, factor)?;
        }
        Ok(failure)
    })
}

/// Refuses matrices that are not symmetric and positive definite.
pub fn factor_symmetric(host: &Host, a: View, factor: Output) -> Result<()> {
    with_real!(a.dtype(), T => {
        let mut work = Stack::<T>::copy_of(host, a)?;
        for_each_matrix(host, [&mut work], &|[matrix]| factor_or_refuse(host, matrix))?;
        work.write_to(host, factor)
    })
}

/// Refuses what [`factor_symmetric`] does.
pub fn log_determinant(host: &Host, a: View, output: Output) -> Result<()> {
    with_real!(a.dtype(), T => {
        let mut work = Stack::<T>::copy_of(host, a)?;
        let mut result = Stack::new(host, sides(a).0, 1, 1)?;
        for_each_matrix(host, [&mut work, &mut result], &|[mut matrix, mut result]| {
            factor_or_refuse(host, matrix.as_mut())?;
            let logs = (0..matrix.nrows()).map(|step| Into::<f64>::into(matrix[(step, step)]).ln());
            result[(0, 0)] = (2.0 * logs.sum::<f64>()) as T;
            Ok(())
        })?;
        result.write_to(host, output)
    })
}

fn factor_or_refuse<T: Real>(host: &Host, matrix: MatMut<T>) -> Result<()> {
    ensure!(is_nearly_symmetric(matrix.as_ref()), "the matrix is not symmetric");
    factor_in_place(host, matrix)?.map_or(Ok(()), |row| {
        Err(invalid!("the matrix is not positive definite: its minor of order {} is not", row + 1))
    })
}

/// Allows for the rounding of a product such as A·B·Aᵀ, against the bound that the diagonal sets on
/// each element.
fn is_nearly_symmetric<T: Real>(matrix: MatRef<T>) -> bool {
    let bounds: Vec<T> =
        matrix.diagonal().column_vector().iter().map(|element| element.abs().sqrt()).collect();
    let tolerance = T::epsilon().sqrt();
    let differs = |i: usize, j: usize| {
        (matrix[(i, j)] - matrix[(j, i)]).abs() > tolerance * bounds[i] * bounds[j]
    };
    !(0..bounds.len()).any(|j| (0..j).any(|i| differs(i, j)))
}

fn factor_in_place<T: Real>(host: &Host, mut matrix: MatMut<T>) -> Result<Option<usize>> {
    let size = matrix.nrows().min(LARGEST_WHOLE);
    let mut memory = scratch(cholesky_in_place_scratch::<T>(size, Par::Seq, Default::default()))?;
    let failure = factor_halves(host, matrix.as_mut(), MemStack::new(&mut memory)).err();
    clear_above_diagonal(matrix);
    Ok(failure)
}

/// Leaves arbitrary values above the diagonal.
fn factor_halves<T: Real>(
    host: &Host,
    matrix: MatMut<T>,
    stack: &mut MemStack,
) -> Result<(), usize> {
    let size = matrix.nrows();
    if size <= LARGEST_WHOLE {
        let outcome =
            cholesky_in_place(matrix, Default::default(), Par::Seq, stack, Default::default());
        return outcome.map(drop).map_err(|LltError::NonPositivePivot { index }| index);
    }
    let half = size / 2;
    let (mut first, _, mut below, mut second) = matrix.split_at_mut(half, half);
    factor_halves(host, first.as_mut(), stack)?;
    substitute(
        host,
        first.as_ref(),
        Triangle { is_lower: true, has_unit_diagonal: false },
        below.as_mut().transpose_mut(),
    );
    for_column_blocks(host, second.as_mut(), half * half / 2, &|start, block| {
        let rows = below.as_ref().get(start.., ..);
        let own_rows = rows.get(..block.ncols(), ..);
        matmul(
            block.get_mut(start.., ..),
            Accum::Add,
            rows,
            own_rows.transpose(),
            -T::one(),
            Par::Seq,
        );
    });
    factor_halves(host, second, stack).map_err(|row| half + row)
}
