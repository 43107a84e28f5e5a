//! Triangles of full matrices.

use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_unit_lower_triangular_in_place};
use faer::{MatMut, MatRef, Par};
use nd4rs_core::{Layout, Result, View};
use nd4rs_cpu::copy::copy;

use crate::blocks::for_column_blocks;
use crate::stack::{Real, Stack, for_each_matrix, sides, with_real};

/// The part of a matrix that counts. The rest may hold anything.
#[derive(Clone, Copy)]
pub struct Triangle {
    pub is_lower: bool,
    /// The diagonal is taken to be ones, and is not read.
    pub has_unit_diagonal: bool,
}

/// Solves a·x = b. As in BLAS, a zero on the diagonal gives infinities or NaNs.
pub fn solve(a: View, triangle: Triangle, b: View, x: View) -> Result<()> {
    with_real!(a.dtype().computed_with(b.dtype()), T => {
        let (mut work, mut solution) = (Stack::<T>::copy_of(a)?, Stack::copy_of(b)?);
        for_each_matrix([&mut work, &mut solution], &|[matrix, right]| {
            substitute(matrix.as_ref(), triangle, right);
            Ok(())
        })?;
        solution.write_to(x)
    })
}

pub(crate) fn substitute<T: Real>(matrix: MatRef<T>, triangle: Triangle, right: MatMut<T>) {
    let (lower, right) =
        if triangle.is_lower { (matrix, right) } else { (matrix.reverse_rows_and_cols(), right.reverse_rows_mut()) };
    for_column_blocks(right, lower.nrows() * lower.nrows() / 2, &|_, block| {
        if triangle.has_unit_diagonal {
            solve_unit_lower_triangular_in_place(lower, block, Par::Seq);
        } else {
            solve_lower_triangular_in_place(lower, block, Par::Seq);
        }
    });
}

/// Copies a triangle of one matrix, which need not be square, and leaves the rest of `target` alone. A unit diagonal
/// is not copied. Unlike this crate's other functions, it needs views that do not overlap.
pub fn copy_triangle(source: View, triangle: Triangle, target: View) -> Result<()> {
    if target.strides()[1] == 1 {
        let (from, to) = (source.select([1, 0])?, target.select([1, 0])?);
        return copy_columns(
            source.relaid(&from),
            Triangle { is_lower: !triangle.is_lower, ..triangle },
            target.relaid(&to),
        );
    }
    copy_columns(source, triangle, target)
}

fn copy_columns(source: View, triangle: Triangle, target: View) -> Result<()> {
    let (_, rows, columns) = sides(target);
    let skipped = usize::from(triangle.has_unit_diagonal);
    for column in 0..columns {
        let run =
            if triangle.is_lower { (column + skipped).min(rows)..rows } else { 0..(column + 1 - skipped).min(rows) };
        let start = |view: View| run.start as isize * view.strides()[0] + column as isize * view.strides()[1];
        let layout = |view: View| Layout::new(&[run.len()], &view.strides()[..1]);
        copy(source.part(start(source), &layout(source)?), target.part(start(target), &layout(target)?));
    }
    Ok(())
}
