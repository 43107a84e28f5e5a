//! Level 2 BLAS on matrices of which a band or a triangle is stored.
//!
//! In each of BLAS's schemes, what is stored of a column lies side by side. So one kernel serves
//! them all, and takes time in proportion to what is stored.

use std::ops::Range;

use faer::linalg::matmul::dot::inner_prod;
use faer::{ColRef, Conj, RowRef};
use nd4rs_core::memory::scratch;
use nd4rs_core::{
    Access, Element, Layout, Order, Output, Read, Result, Strided, Tensor, View, Write,
};
use nd4rs_host::Host;

use crate::stack::{Real, with_real};

#[derive(Clone, Copy, PartialEq)]
pub enum Scheme {
    /// Every element has its own place.
    Full,
    /// Each diagonal is a row of the array, the highest first.
    Band,
    /// The columns of a triangle, end to end.
    Packed,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    /// What is not stored is zero.
    Plain,
    /// As `Plain`, with ones on the diagonal whatever is stored there.
    UnitDiagonal,
    /// One triangle is stored, and the other mirrors it.
    Symmetric,
}

/// A matrix, and the array that stores it.
#[derive(Clone, Copy)]
pub struct Compact<'a, A: Access = Read> {
    pub array: Strided<'a, A>,
    pub scheme: Scheme,
    pub meaning: Meaning,
    pub rows: usize,
    pub columns: usize,
    /// How many diagonals are stored under the main one, and over it.
    pub below: usize,
    pub above: usize,
}

/// What is stored of one column.
struct Column {
    rows: Range<usize>,
    /// Where the first of those rows is, among the array's elements in column-major order.
    start: usize,
}

impl Column {
    fn places(&self, rows: &Range<usize>) -> Range<usize> {
        let first = self.start + (rows.start - self.rows.start);
        first..first + rows.len()
    }
}

impl<A: Access> Compact<'_, A> {
    fn column(&self, index: usize) -> Column {
        let rows = index.saturating_sub(self.above).min(self.rows)
            ..(index + self.below + 1).min(self.rows);
        let start = match self.scheme {
            _ if rows.is_empty() => 0,
            Scheme::Full => index * self.rows + rows.start,
            Scheme::Band => index * self.array.shape()[0] + self.above + rows.start - index,
            Scheme::Packed if self.below == 0 => index * (index + 1) / 2,
            Scheme::Packed => index * (2 * self.rows + 1 - index) / 2,
        };
        Column { rows, start }
    }

    /// The diagonal element of a column of a triangle, the column's other stored elements, and
    /// their rows.
    fn split<'e, T: Real>(&self, elements: &'e [T], index: usize) -> (T, &'e [T], Range<usize>) {
        let column = self.column(index);
        let rows =
            if self.below == 0 { column.rows.start..index } else { index + 1..column.rows.end };
        let stored = elements[column.places(&(index..index + 1)).start];
        let diagonal = if self.meaning == Meaning::UnitDiagonal { T::one() } else { stored };
        (diagonal, &elements[column.places(&rows)], rows)
    }

    /// A column-major copy of the array as `T`s, unless its own memory will do.
    fn staged<T: Real>(&self, host: &Host) -> Result<Option<Tensor>> {
        let is_usable = self.array.dtype() == T::DTYPE && self.array.is_dense(Order::ColumnMajor);
        (!is_usable || self.array.is_empty())
            .then(|| host.duplicate(self.array.view(), T::DTYPE, Order::ColumnMajor))
            .transpose()
    }
}

impl Compact<'_> {
    /// Lends the array's elements in column-major order.
    fn read<T: Real>(&self, host: &Host, action: impl FnOnce(&[T])) -> Result<()> {
        let staged = self.staged::<T>(host)?;
        let used = staged.as_ref().map_or(self.array, Tensor::view);
        // SAFETY: the elements are dense and initialised, and the kernels write only to copies of
        // vectors meanwhile.
        action(unsafe { std::slice::from_raw_parts(used.typed(), used.len()) });
        Ok(())
    }

    /// y = alpha·A·x + beta·y, or the same with Aᵀ. With beta 0, the values of `y` do not matter.
    pub fn multiply(
        &self,
        host: &Host,
        transposed: bool,
        alpha: f64,
        x: View,
        beta: f64,
        y: Output,
    ) -> Result<()> {
        with_real!(self.array.dtype().computed_with(x.dtype()), T => {
            let (x, mut product) = (vector_of::<T>(host, x)?, scratch::zeros(y.len())?);
            self.read(host, |elements| self.add_product(elements, transposed, &x, &mut product))?;
            let old = if beta == 0.0 {
                scratch::zeros(y.len())?
            } else {
                vector_of::<T>(host, y.view())?
            };
            for (new, old) in product.iter_mut().zip(old) {
                *new = alpha as T * *new + beta as T * old;
            }
            write_vector(host, product, y)
        })
    }

    fn add_product<T: Real>(&self, elements: &[T], transposed: bool, x: &[T], product: &mut [T]) {
        let is_symmetric = self.meaning == Meaning::Symmetric;
        for index in 0..self.columns {
            let (stored, rows) = if self.meaning == Meaning::Plain {
                let column = self.column(index);
                (&elements[column.places(&column.rows)], column.rows)
            } else {
                let (diagonal, others, rows) = self.split(elements, index);
                product[index] += diagonal * x[index];
                (others, rows)
            };
            if transposed || is_symmetric {
                product[index] += dot(stored, &x[rows.clone()]);
            }
            if !transposed || is_symmetric {
                add_multiple(&mut product[rows], x[index], stored);
            }
        }
    }

    /// Solves A·x = b for a triangular A, or the same with Aᵀ.
    pub fn solve(&self, host: &Host, transposed: bool, b: View, x: Output) -> Result<()> {
        with_real!(self.array.dtype().computed_with(b.dtype()), T => {
            let mut solution = vector_of::<T>(host, b)?;
            self.read(host, |elements| self.substitute(elements, transposed, &mut solution))?;
            write_vector(host, solution, x)
        })
    }

    fn substitute<T: Real>(&self, elements: &[T], transposed: bool, x: &mut [T]) {
        let goes_forward = (self.below == 0) == transposed;
        for step in 0..self.columns {
            let index = if goes_forward { step } else { self.columns - 1 - step };
            let (diagonal, others, rows) = self.split(elements, index);
            if transposed {
                x[index] = (x[index] - dot(others, &x[rows])) / diagonal;
            } else {
                let found = x[index] / diagonal;
                x[index] = found;
                add_multiple(&mut x[rows], -found, others);
            }
        }
    }
}

impl Compact<'_, Write> {
    /// Adds alpha·x·xᵀ to what is stored, or alpha·(x·yᵀ + y·xᵀ).
    pub fn update(&self, host: &Host, alpha: f64, x: View, y: Option<View>) -> Result<()> {
        with_real!(self.array.dtype().computed_with(x.dtype()), T => {
            let x = vector_of::<T>(host, x)?;
            let y = y.map(|y| vector_of::<T>(host, y)).transpose()?;
            let terms = y.as_ref().map_or(vec![(&x, &x)], |y| vec![(&x, y), (y, &x)]);
            let staged = self.staged::<T>(host)?;
            let used = staged.as_ref().map_or(self.array, Tensor::output);
            // SAFETY: the elements are dense and initialised, and the other operands are copies.
            let elements = unsafe { std::slice::from_raw_parts_mut(used.typed(), used.len()) };
            for index in 0..self.columns {
                let column = self.column(index);
                for (left, right) in &terms {
                    let target = &mut elements[column.places(&column.rows)];
                    add_multiple(target, alpha as T * right[index], &left[column.rows.clone()]);
                }
            }
            host.copy(used.view(), self.array);
            Ok(())
        })
    }
}

fn dot<T: Real>(x: &[T], y: &[T]) -> T {
    inner_prod(RowRef::from_slice(x), Conj::No, ColRef::from_slice(y), Conj::No)
}

fn add_multiple<T: Real>(target: &mut [T], factor: T, x: &[T]) {
    target.iter_mut().zip(x).for_each(|(sum, &term)| *sum += factor * term);
}

fn vector_of<T: Element>(host: &Host, view: View) -> Result<Vec<T>> {
    let mut elements = scratch::zeros(view.len())?;
    let layout = Layout::dense(view.shape(), Order::RowMajor)?;
    host.copy(view, Output::of_slice(&mut elements, &layout));
    Ok(elements)
}

fn write_vector<T: Element>(host: &Host, elements: Vec<T>, target: Output) -> Result<()> {
    let layout = Layout::dense(target.shape(), Order::RowMajor)?;
    host.copy(View::of_slice(&elements, &layout), target);
    Ok(())
}
