//! Least squares by singular values, which serves any shape and rank.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use nd4rs_core::{Output, Result, View};
use nd4rs_host::Host;

use crate::scaling::{normalise, scale};
use crate::stack::{Stack, for_each_matrix, sides};
use crate::{qr, svd};

/// The shortest x that minimises ‖a·x − b‖² + ridge·‖x‖².
pub fn solve(host: &Host, a: View, b: View, ridge: f64, x: Output) -> Result<()> {
    let (batch, rows, columns) = sides(a);
    let (mut left, mut right) = (Stack::copy_of(host, a)?, Stack::copy_of(host, b)?);
    let mut solution = Stack::room_for(host, batch, Some(x))?;
    let negligible = f64::EPSILON * rows.max(columns) as f64;
    for_each_matrix(host, [&mut left, &mut right, &mut solution], &|[mut a, mut b, mut x]| {
        let Some(a_divisor) = normalise(a.as_mut(), &mut [x.as_mut()]) else { return Ok(()) };
        let Some(b_divisor) = normalise(b.as_mut(), &mut [x.as_mut()]) else { return Ok(()) };
        let ridge = ridge / a_divisor / a_divisor;
        if rows >= 2 * (columns + b.ncols()) {
            let mut short = shortened(host, a.as_ref(), b.as_ref())?;
            let (a, b) = short.only().split_at_col_mut(columns);
            solve_by_svd(host, a, b.as_ref(), ridge, negligible, x.as_mut())?;
        } else {
            solve_by_svd(host, a, b.as_ref(), ridge, negligible, x.as_mut())?;
        }
        scale(x, b_divisor / a_divisor);
        Ok(())
    })?;
    solution.write_to(host, x)
}

/// The R of [a b] poses the same problem in few rows, and saves forming tall singular vectors.
fn shortened(host: &Host, a: MatRef<f64>, b: MatRef<f64>) -> Result<Stack<f64>> {
    let width = a.ncols() + b.ncols();
    let mut joined = Stack::new(host, &[], a.nrows(), width)?;
    let mut short = Stack::new(host, &[], width, width)?;
    let (mut left, mut right) = joined.only().split_at_col_mut(a.ncols());
    left.copy_from(a);
    right.copy_from(b);
    qr::decompose(host, joined.only(), None, short.only())?;
    Ok(short)
}

/// Singular values up to `negligible` times the largest count as zero.
fn solve_by_svd(
    host: &Host,
    a: MatMut<f64>,
    b: MatRef<f64>,
    ridge: f64,
    negligible: f64,
    x: MatMut<f64>,
) -> Result<()> {
    let count = a.nrows().min(a.ncols());
    let mut values = Stack::new(host, &[], count, 1)?;
    let mut weights = Stack::new(host, &[], count, b.ncols())?;
    let mut u = Stack::new(host, &[], a.nrows(), count)?;
    let mut v = Stack::new(host, &[], a.ncols(), count)?;
    svd::decompose(host, a, values.only(), u.only(), v.only())?;
    let (values, mut weights) = (values.only(), weights.only());
    matmul(weights.as_mut(), Accum::Replace, u.only().as_ref().transpose(), b, 1.0, Par::Seq);
    for index in 0..count {
        let value = values[(index, 0)];
        let factor =
            if value > negligible * values[(0, 0)] { value / (value * value + ridge) } else { 0.0 };
        scale(weights.as_mut().subrows_mut(index, 1), factor);
    }
    matmul(x, Accum::Replace, v.only().as_ref(), weights.as_ref(), 1.0, Par::Seq);
    Ok(())
}
