//! Triangles of full matrices.

use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_unit_lower_triangular_in_place,
};
use faer::{MatMut, MatRef, Par};
use nd4rs_core::{Output, Result, View};
use nd4rs_host::Host;

use crate::blocks::for_column_blocks;
use crate::stack::{Real, Stack, for_each_matrix, with_real};

/// The part of a matrix that counts. The rest may hold anything.
#[derive(Clone, Copy)]
pub struct Triangle {
    pub is_lower: bool,
    /// The diagonal is taken to be ones, and is not read.
    pub has_unit_diagonal: bool,
}

/// Solves a·x = b. As in BLAS, a zero on the diagonal gives infinities or NaNs.
pub fn solve(host: &Host, a: View, triangle: Triangle, b: View, x: Output) -> Result<()> {
    with_real!(a.dtype().computed_with(b.dtype()), T => {
        let (mut work, mut solution) = (Stack::<T>::copy_of(host, a)?, Stack::copy_of(host, b)?);
        for_each_matrix(host, [&mut work, &mut solution], &|[matrix, right]| {
            substitute(host, matrix.as_ref(), triangle, right);
            Ok(())
        })?;
        solution.write_to(host, x)
    })
}

pub(crate) fn substitute<T: Real>(
    host: &Host,
    matrix: MatRef<T>,
    triangle: Triangle,
    right: MatMut<T>,
) {
    let (lower, right) = if triangle.is_lower {
        (matrix, right)
    } else {
        (matrix.reverse_rows_and_cols(), right.reverse_rows_mut())
    };
    for_column_blocks(host, right, lower.nrows() * lower.nrows() / 2, &|_, block| {
        if triangle.has_unit_diagonal {
            solve_unit_lower_triangular_in_place(lower, block, Par::Seq);
        } else {
            solve_lower_triangular_in_place(lower, block, Par::Seq);
        }
    });
}
