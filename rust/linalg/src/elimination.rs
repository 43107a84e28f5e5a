//! Gaussian elimination with partial pivoting, by halving the columns.
//!
//! faer's own turns a zero pivot into NaNs, where LAPACK's contract is to finish the factors of a
//! singular matrix.

use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::solve_unit_lower_triangular_in_place;
use faer::{Accum, MatMut, Par};
use nd4rs_host::{Host, simd};

use crate::blocks::for_column_blocks;
use crate::stack::{Real, column_of};

/// This many columns are eliminated by plain loops.
const PANEL: usize = 8;

/// Overwrites a column-major matrix with U and, below the diagonal, L. Returns the row that each
/// step swapped in.
pub fn eliminate<T: Real>(host: &Host, matrix: MatMut<T>) -> Vec<usize> {
    let mut swaps = vec![0; matrix.nrows().min(matrix.ncols())];
    eliminate_halves(host, matrix, &mut swaps);
    swaps
}

pub fn swap_rows<T>(mut matrix: MatMut<T>, swaps: &[usize]) {
    for index in 0..matrix.ncols() {
        let column = column_of(matrix.as_mut(), index);
        swaps.iter().enumerate().for_each(|(row, &other)| column.swap(row, other));
    }
}

fn eliminate_halves<T: Real>(host: &Host, matrix: MatMut<T>, swaps: &mut [usize]) {
    let (rows, steps) = (matrix.nrows(), swaps.len());
    if steps == 0 {
        return;
    }
    if matrix.ncols() <= PANEL {
        return simd::dispatch(
            #[inline(always)]
            || eliminate_panel(matrix, swaps),
        );
    }
    let half = if steps <= PANEL { steps } else { (steps / 2).next_multiple_of(PANEL) };
    let (mut left, mut right) = matrix.split_at_col_mut(half);
    let (left_swaps, right_swaps) = swaps.split_at_mut(half);
    eliminate_halves(host, left.as_mut(), left_swaps);
    let (triangle, below) = left.as_ref().split_at_row(half);
    for_column_blocks(host, right.as_mut(), rows * half, &|_, mut block| {
        swap_rows(block.as_mut(), left_swaps);
        let (mut top, bottom) = block.split_at_row_mut(half);
        solve_unit_lower_triangular_in_place(triangle, top.as_mut(), Par::Seq);
        matmul(bottom, Accum::Add, below, top.as_ref(), -T::one(), Par::Seq);
    });
    eliminate_halves(host, right.subrows_mut(half, rows - half), right_swaps);
    swap_rows(left.subrows_mut(half, rows - half), right_swaps);
    right_swaps.iter_mut().for_each(|row| *row += half);
}

#[inline(always)]
fn eliminate_panel<T: Real>(mut panel: MatMut<T>, swaps: &mut [usize]) {
    for (step, swap) in swaps.iter_mut().enumerate() {
        *swap = step + index_of_largest(&column_of(panel.as_mut(), step)[step..]);
        for index in 0..panel.ncols() {
            column_of(panel.as_mut(), index).swap(step, *swap);
        }
        let (done, mut rest) = panel.as_mut().split_at_col_mut(step + 1);
        let (&mut pivot, multipliers) =
            column_of(done, step)[step..].split_first_mut().expect("a step has a row");
        if pivot != T::zero() {
            for multiplier in multipliers.iter_mut() {
                *multiplier /= pivot;
            }
        }
        for index in 0..rest.ncols() {
            let (&mut head, tail) = column_of(rest.as_mut(), index)[step..]
                .split_first_mut()
                .expect("a step has a row");
            for (element, &multiplier) in tail.iter_mut().zip(multipliers.iter()) {
                *element -= multiplier * head;
            }
        }
    }
}

/// The first of the largest magnitudes.
#[inline(always)]
fn index_of_largest<T: Real>(values: &[T]) -> usize {
    let (mut found, mut largest) = (0, T::zero());
    for (index, value) in values.iter().enumerate() {
        if value.abs() > largest {
            (found, largest) = (index, value.abs());
        }
    }
    found
}
