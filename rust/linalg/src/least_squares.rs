//! Least squares by singular values, which serves any shape and rank.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use nd4rs_core::{Result, View};

use crate::scaling::{normalise, scale};
use crate::stack::{Stack, for_each_matrix, sides};
use crate::{qr, svd};

/// The shortest x that minimises ‖a·x − b‖² + ridge·‖x‖².
pub fn solve(a: View, b: View, ridge: f64, x: View) -> Result<()> {
    let (batch, rows, columns) = sides(a);
    let (mut left, mut right) = (Stack::copy_of(a)?, Stack::copy_of(b)?);
    let mut solution = Stack::room_for(batch, Some(x))?;
    let negligible = f64::EPSILON * rows.max(columns) as f64;
    for_each_matrix([&mut left, &mut right, &mut solution], &|[mut a, mut b, mut x]| {
        let Some(a_divisor) = normalise(a.as_mut(), &mut [x.as_mut()]) else { return Ok(()) };
        let Some(b_divisor) = normalise(b.as_mut(), &mut [x.as_mut()]) else { return Ok(()) };
        let ridge = ridge / a_divisor / a_divisor;
        if rows >= 2 * (columns + b.ncols()) {
            let mut short = shortened(a.as_ref(), b.as_ref())?;
            let (a, b) = short.only().split_at_col_mut(columns);
            solve_by_svd(a, b.as_ref(), ridge, negligible, x.as_mut())?;
        } else {
            solve_by_svd(a, b.as_ref(), ridge, negligible, x.as_mut())?;
        }
        scale(x, b_divisor / a_divisor);
        Ok(())
    })?;
    solution.write_to(x)
}

/// The R of [a b] poses the same problem in few rows, and saves forming tall singular vectors.
fn shortened(a: MatRef<f64>, b: MatRef<f64>) -> Result<Stack<f64>> {
    let width = a.ncols() + b.ncols();
    let (mut joined, mut short) = (Stack::new(&[], a.nrows(), width)?, Stack::new(&[], width, width)?);
    let (mut left, mut right) = joined.only().split_at_col_mut(a.ncols());
    left.copy_from(a);
    right.copy_from(b);
    qr::decompose(joined.only(), None, short.only())?;
    Ok(short)
}

/// Singular values up to `negligible` times the largest count as zero.
fn solve_by_svd(a: MatMut<f64>, b: MatRef<f64>, ridge: f64, negligible: f64, x: MatMut<f64>) -> Result<()> {
    let count = a.nrows().min(a.ncols());
    let (mut values, mut weights) = (Stack::new(&[], count, 1)?, Stack::new(&[], count, b.ncols())?);
    let (mut u, mut v) = (Stack::new(&[], a.nrows(), count)?, Stack::new(&[], a.ncols(), count)?);
    svd::decompose(a, values.only(), u.only(), v.only())?;
    let (values, mut weights) = (values.only(), weights.only());
    matmul(weights.as_mut(), Accum::Replace, u.only().as_ref().transpose(), b, 1.0, Par::Seq);
    for index in 0..count {
        let value = values[(index, 0)];
        let factor = if value > negligible * values[(0, 0)] { value / (value * value + ridge) } else { 0.0 };
        scale(weights.as_mut().subrows_mut(index, 1), factor);
    }
    matmul(x, Accum::Replace, v.only().as_ref(), weights.as_ref(), 1.0, Par::Seq);
    Ok(())
}
