//! P·L·U, and the solutions, inverses and determinants that come of it.

use faer::{MatMut, MatRef};
use nd4rs_core::{Element, Layout, Order, Output, Result, View, ensure};
use nd4rs_host::Host;

use crate::elimination::{eliminate, swap_rows};
use crate::stack::{Real, Stack, for_each_matrix, set_identity, sides, with_real};
use crate::triangular::{Triangle, substitute};

/// LAPACK's `getrf`, of one matrix: `swaps` gets the one-based row that each step swapped in.
/// Returns the index of the first zero on U's diagonal.
pub fn factor_with_swaps(
    host: &Host,
    a: View,
    factors: Output,
    swaps: Output,
) -> Result<Option<usize>> {
    with_real!(a.dtype(), T => {
        let mut work = Stack::<T>::copy_of(host, a)?;
        let swapped_in = eliminate(host, work.only());
        let rows: Vec<i64> = swapped_in.into_iter().map(|row| row as i64 + 1).collect();
        work.write_to(host, factors)?;
        let layout = Layout::dense(swaps.shape(), Order::RowMajor)?;
        host.copy(View::of_slice(&rows, &layout), swaps);
        Ok(first_zero_pivot(work.only().as_ref()))
    })
}

/// Factors square matrices. Row `i` of L·U is row `permutation[i]` of `a`.
pub fn factor_with_permutation(
    host: &Host,
    a: View,
    factors: Output,
    permutation: Output,
) -> Result<()> {
    let (batch, size, _) = sides(a);
    with_real!(a.dtype(), T => {
        // A square matrix that fits in memory has row numbers that FLOAT holds exactly.
        let mut work = Stack::<T>::copy_of(host, a)?;
        let mut rows = Stack::new(host, batch, size, 1)?;
        for_each_matrix(host, [&mut work, &mut rows], &|[matrix, mut rows]| {
            (0..size).for_each(|row| rows[(row, 0)] = row as T);
            swap_rows(rows, &eliminate(host, matrix));
            Ok(())
        })?;
        work.write_to(host, factors)?;
        rows.write_to(host, permutation)
    })
}

/// Solves a·x = b. Only a zero pivot is refused, since a nearly singular system has its uses.
pub fn solve(host: &Host, a: View, b: View, x: Output) -> Result<()> {
    with_real!(a.dtype().computed_with(b.dtype()), T => {
        let (mut work, mut solution) = (Stack::<T>::copy_of(host, a)?, Stack::copy_of(host, b)?);
        for_each_matrix(host, [&mut work, &mut solution], &|[mut matrix, right]| {
            let swaps = eliminate(host, matrix.as_mut());
            solve_factored(host, matrix.as_ref(), &swaps, right)
        })?;
        solution.write_to(host, x)
    })
}

/// Refuses a matrix that is singular to working precision, whatever its scale.
pub fn invert(host: &Host, a: View, inverse: Output) -> Result<()> {
    with_real!(a.dtype(), T => {
        let mut work = Stack::<T>::copy_of(host, a)?;
        let mut result = Stack::room_for(host, sides(a).0, Some(inverse))?;
        for_each_matrix(host, [&mut work, &mut result], &|[mut matrix, mut result]| {
            let swaps = eliminate(host, matrix.as_mut());
            ensure!(
                !has_lost_pivot(matrix.as_ref()),
                "the matrix is singular to working precision"
            );
            set_identity(result.as_mut());
            solve_factored(host, matrix.as_ref(), &swaps, result)
        })?;
        result.write_to(host, inverse)
    })
}

/// LAPACK's `getrs`, of one matrix, with zero-based swaps. Without `b` it is `getri`.
pub fn solve_from_factors(
    host: &Host,
    factors: View,
    swaps: &[usize],
    b: Option<View>,
    x: Output,
) -> Result<()> {
    with_real!(factors.dtype(), T => {
        let mut solution = match b {
            Some(b) => Stack::<T>::copy_of(host, b)?,
            None => Stack::room_for(host, &[], Some(x))?,
        };
        if b.is_none() {
            set_identity(solution.only());
        }
        let mut factors = Stack::copy_of(host, factors)?;
        solve_factored(host, factors.only().as_ref(), swaps, solution.only())?;
        solution.write_to(host, x)
    })
}

#[derive(Clone, Copy)]
pub enum Determinant {
    Plain,
    LogOfMagnitude,
}

pub fn determinant(host: &Host, kind: Determinant, a: View, output: Output) -> Result<()> {
    with_real!(a.dtype(), T => {
        let mut work = Stack::<T>::copy_of(host, a)?;
        let mut result = Stack::new(host, sides(a).0, 1, 1)?;
        for_each_matrix(host, [&mut work, &mut result], &|[mut matrix, mut result]| {
            let swaps = eliminate(host, matrix.as_mut());
            let signed_pivot = |(step, &row)| {
                let sign = if row == step { 1.0 } else { -1.0 };
                matrix[(step, step)].to_f64() * sign
            };
            let pivots: Vec<f64> = swaps.iter().enumerate().map(signed_pivot).collect();
            result[(0, 0)] = kind.of(&pivots).convert();
            Ok(())
        })?;
        result.write_to(host, output)
    })
}

impl Determinant {
    fn of(self, pivots: &[f64]) -> f64 {
        let log = || pivots.iter().map(|pivot| pivot.abs().ln()).sum::<f64>();
        let product_in_range =
            |product: f64, pivot: &f64| Some(product * pivot).filter(|next| next.is_normal());
        match self {
            Self::LogOfMagnitude => log(),
            // A running product can leave the range of DOUBLE although the whole is within it.
            // Adding 0 turns -0 to 0.
            Self::Plain => pivots.iter().try_fold(1.0, product_in_range).unwrap_or_else(|| {
                pivots.iter().map(|pivot| pivot.signum()).product::<f64>() * log().exp() + 0.0
            }),
        }
    }
}

fn first_zero_pivot<T: Real>(factors: MatRef<T>) -> Option<usize> {
    factors.diagonal().column_vector().iter().position(|&pivot| pivot == T::zero())
}

/// Whether a pivot is no larger than the rounding error of the terms that were subtracted to make
/// it.
fn has_lost_pivot<T: Real>(factors: MatRef<T>) -> bool {
    (0..factors.nrows()).any(|step| {
        let term =
            |earlier| (factors[(step, earlier)] * factors[(earlier, step)]).abs() * T::epsilon();
        let noise = (0..step).fold(T::zero(), |sum, earlier| sum + term(earlier));
        noise.is_finite() && factors[(step, step)].abs() <= noise
    })
}

fn solve_factored<T: Real>(
    host: &Host,
    factors: MatRef<T>,
    swaps: &[usize],
    mut right: MatMut<T>,
) -> Result<()> {
    ensure!(first_zero_pivot(factors).is_none(), "the matrix is singular");
    swap_rows(right.as_mut(), swaps);
    substitute(host, factors, Triangle { is_lower: true, has_unit_diagonal: true }, right.as_mut());
    substitute(host, factors, Triangle { is_lower: false, has_unit_diagonal: false }, right);
    Ok(())
}
