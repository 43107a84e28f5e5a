//! Björck and Hammarling's square root, from the complex Schur form. faer keeps its own Schur form
//! private.

use faer::{Mat, MatMut, MatRef, c64};
use nd4rs_core::memory::ensure_room_for;
use nd4rs_core::{Error, ErrorKind, Result, ensure};
use num_traits::Zero;

/// An eigenvalue takes two or three sweeps as a rule.
const MOST_SWEEPS: usize = 300;
/// A sweep now and then with another shift breaks the cycles of matrices such as permutations.
const ODD_SHIFT_EVERY: usize = 10;

/// The matrix is `basis`·`form`·`basis`ᴴ throughout.
struct Schur {
    form: Mat<c64>,
    basis: Mat<c64>,
}

pub fn real_part_of_root(matrix: MatRef<f64>, mut root: MatMut<f64>) -> Result<()> {
    let size = matrix.nrows();
    let mut schur = Schur {
        form: square(size, |row, column| matrix[(row, column)])?,
        basis: square(size, |row, column| f64::from(row == column))?,
    };
    schur.make_hessenberg();
    schur.make_triangular()?;
    let Schur { mut form, basis } = schur;
    take_triangular_root(form.as_mut());
    root.fill(0.0);
    for inner in 0..size {
        let mut product = vec![c64::zero(); size];
        for step in 0..=inner {
            product
                .iter_mut()
                .zip(basis.col_as_slice(step))
                .for_each(|(sum, q)| *sum += q * form[(step, inner)]);
        }
        for column in 0..size {
            let weight = basis[(column, inner)].conj();
            root.as_mut()
                .col_mut(column)
                .iter_mut()
                .zip(&product)
                .for_each(|(sum, p)| *sum += (p * weight).re);
        }
    }
    Ok(())
}

fn square(size: usize, element: impl Fn(usize, usize) -> f64) -> Result<Mat<c64>> {
    ensure_room_for::<c64>(size * size)?;
    let mut matrix = Mat::new();
    matrix
        .try_reserve(size, size)
        .map_err(|_| Error::new(ErrorKind::OutOfMemory, "no memory for a Schur form"))?;
    matrix.resize_with(size, size, |row, column| element(row, column).into());
    Ok(matrix)
}

/// Reads and writes the upper triangle only.
fn take_triangular_root(mut form: MatMut<c64>) {
    for column in 0..form.ncols() {
        form[(column, column)] = form[(column, column)].sqrt();
        for row in (0..column).rev() {
            // Two zero eigenvalues leave the element free, if there is a root at all.
            let sum = form[(row, row)] + form[(column, column)];
            let element = if sum.is_zero() { sum } else { form[(row, column)] / sum };
            form[(row, column)] = element;
            for above in 0..row {
                let term = form[(above, row)] * element;
                form[(above, column)] -= term;
            }
        }
    }
}

impl Schur {
    /// Applies to both sides the rotation of rows `row` and `row + 1` that turns (x, y) into (r,
    /// 0). Those rows are zero before column `from`, and those columns from row `until`.
    fn rotate(&mut self, row: usize, [x, y]: [c64; 2], from: usize, until: usize) {
        if y.is_zero() {
            return;
        }
        let length = x.norm().hypot(y.norm());
        let (c, s) = (x / length, y / length);
        for column in from..self.form.ncols() {
            let (upper, lower) = (self.form[(row, column)], self.form[(row + 1, column)]);
            self.form[(row, column)] = c.conj() * upper + s.conj() * lower;
            self.form[(row + 1, column)] = c * lower - s * upper;
        }
        for matrix in [self.form.get_mut(..until, ..), self.basis.as_mut()] {
            let (first, second) = matrix.two_cols_mut(row, row + 1);
            faer::zip!(first, second).for_each(|faer::unzip!(left, right)| {
                (*left, *right) = (*left * c + *right * s, *right * c.conj() - *left * s.conj());
            });
        }
    }

    fn clear_below(&mut self, row: usize, column: usize, until: usize) {
        self.rotate(row, [self.form[(row, column)], self.form[(row + 1, column)]], column, until);
        self.form[(row + 1, column)] = c64::zero();
    }

    fn make_hessenberg(&mut self) {
        let size = self.form.nrows();
        for column in 0..size {
            (column + 1..size - 1).rev().for_each(|row| self.clear_below(row, column, size));
        }
    }

    /// The QR iteration, with one implicit shift a sweep.
    fn make_triangular(&mut self) -> Result<()> {
        let negligible = f64::EPSILON
            * self.form.col_iter().flat_map(|c| c.iter()).fold(0.0, |m, x| x.norm().max(m));
        for last in (1..self.form.nrows()).rev() {
            for sweep in 1.. {
                let first = (1..=last)
                    .rev()
                    .find(|&row| self.form[(row, row - 1)].norm() <= negligible)
                    .unwrap_or(0);
                if first > 0 {
                    self.form[(first, first - 1)] = c64::zero();
                }
                if first == last {
                    break;
                }
                ensure!(sweep <= MOST_SWEEPS, "the eigenvalues did not converge");
                let shifted = self.form[(first, first)] - self.shift(last, sweep);
                let until = |row: usize| (row + 2).min(last) + 1;
                self.rotate(first, [shifted, self.form[(first + 1, first)]], first, until(first));
                (first + 1..last).for_each(|row| self.clear_below(row, row - 1, until(row)));
            }
        }
        Ok(())
    }

    /// Wilkinson's: the eigenvalue of the last 2×2 block that is nearer to its last element.
    fn shift(&self, last: usize, sweep: usize) -> c64 {
        let block = self.form.submatrix(last - 1, last - 1, 2, 2);
        if sweep.is_multiple_of(ODD_SHIFT_EVERY) {
            return block[(1, 1)] + c64::new(0.75, 0.5) * block[(1, 0)].norm();
        }
        let half_gap = (block[(0, 0)] - block[(1, 1)]) / 2.0;
        let radius = (half_gap * half_gap + block[(0, 1)] * block[(1, 0)]).sqrt();
        let (one, other) = (half_gap + radius, half_gap - radius);
        block[(1, 1)] + if one.norm() < other.norm() { one } else { other }
    }
}
