//! A product's operands, by address.

use std::ops::Range;

use nd4rs_core::walk::{Patch, TileSize};
use nd4rs_core::{Element, View};
use nd4rs_spec::number::Number;

/// Strides count elements.
#[derive(Clone, Copy)]
pub struct Matrix<T> {
    pub first: *mut T,
    pub row_stride: isize,
    pub column_stride: isize,
}

// SAFETY: a matrix is only an address. Whoever dereferences it answers for that.
unsafe impl<T> Sync for Matrix<T> {}

impl<T> Matrix<T> {
    /// The strides of the last two axes of `view`, with no address.
    #[inline(always)]
    pub(super) fn strided_as(view: &View) -> Self {
        let &[row_stride, column_stride] =
            view.strides().last_chunk().expect("a matrix has two axes");
        Self { first: std::ptr::null_mut(), row_stride, column_stride }
    }

    #[inline(always)]
    pub(crate) fn from(self, row: usize, column: usize) -> Self {
        let first = self
            .first
            .wrapping_offset(row as isize * self.row_stride + column as isize * self.column_stride);
        Self { first, ..self }
    }

    #[inline(always)]
    pub(crate) fn transposed(self) -> Self {
        Self { first: self.first, row_stride: self.column_stride, column_stride: self.row_stride }
    }
}

/// The offset of one index of the `batch` that all but the last two axes of `view` broadcast to.
#[inline(always)]
fn batch_offset(view: &View, batch: &[usize], mut number: usize) -> isize {
    let mut offset = 0;
    for (axis, size) in batch.iter().enumerate().rev() {
        offset += (number % size) as isize * view.broadcast_stride(axis, batch.len() + 2);
        number /= size;
    }
    offset
}

/// The last two axes of `view`, at one index of the `batch` that its other axes broadcast to.
#[inline]
pub(super) fn matrix_of<T: Element>(view: &View, batch: &[usize], number: usize) -> Matrix<T> {
    let first = view.typed::<T>().cast_mut().wrapping_offset(batch_offset(view, batch, number));
    Matrix { first, ..Matrix::strided_as(view) }
}

impl Matrix<u8> {
    /// As [`matrix_of`], for a view of any type: the strides count bytes.
    pub(super) fn bytes_of(view: &View, batch: &[usize], number: usize) -> Self {
        let (width, strides) = (view.dtype().width() as isize, Self::strided_as(view));
        let offset = batch_offset(view, batch, number) * width;
        Self {
            first: view.first().cast_mut().wrapping_offset(offset),
            row_stride: strides.row_stride * width,
            column_stride: strides.column_stride * width,
        }
    }
}

impl<T: Element> Matrix<T> {
    #[inline(always)]
    pub(super) fn transposed_if(self, is_transposed: bool) -> Self {
        if is_transposed { self.transposed() } else { self }
    }

    /// Is quickest into packed columns.
    ///
    /// # Safety
    /// Both matrices have these sides, they are disjoint, and `target` is writable.
    #[inline]
    pub(crate) unsafe fn copy_to(self, target: Self, rows: usize, columns: usize) {
        let by_columns = |matrix: Self| Patch {
            first: matrix.first.cast(),
            dtype: T::DTYPE,
            row_stride: matrix.column_stride * size_of::<T>() as isize,
            column_stride: matrix.row_stride * size_of::<T>() as isize,
        };
        let size = TileSize { rows: columns, columns: rows };
        // SAFETY: the caller's guarantees.
        unsafe { nd4rs_host::transfer::rearrange(by_columns(self), by_columns(target), size) };
    }
}

/// c = alpha·a·b + beta·c, where a is m×k and b is k×n. With beta 0, c is not read.
///
/// It is valid if the matrices have these sides, and nothing else touches `c` while it is worked
/// out.
#[derive(Clone, Copy)]
pub struct Product<T> {
    pub a: Matrix<T>,
    pub b: Matrix<T>,
    pub c: Matrix<T>,
    pub m: usize,
    pub n: usize,
    pub k: usize,
    pub alpha: T,
    pub beta: T,
}

impl<T: Number> Product<T> {
    #[inline(always)]
    pub(super) fn block(
        self,
        rows: Range<usize>,
        columns: Range<usize>,
        depth: Range<usize>,
    ) -> Self {
        Self {
            a: self.a.from(rows.start, depth.start),
            b: self.b.from(depth.start, columns.start),
            c: self.c.from(rows.start, columns.start),
            m: rows.len(),
            n: columns.len(),
            k: depth.len(),
            ..self
        }
    }

    /// The same work, as cᵀ = bᵀ·aᵀ.
    #[inline(always)]
    pub(super) fn transposed(self) -> Self {
        Self {
            a: self.b.transposed(),
            b: self.a.transposed(),
            c: self.c.transposed(),
            m: self.n,
            n: self.m,
            ..self
        }
    }

    /// Scales one element of the bare product, and adds it to `c`.
    ///
    /// # Safety
    /// The product is valid, and has this row and column.
    #[inline(always)]
    pub(super) unsafe fn store_one(&self, row: usize, column: usize, element: T) {
        let target = self.c.from(row, column).first;
        // SAFETY: the caller's guarantees.
        unsafe {
            let old = if self.beta == T::ZERO { T::ZERO } else { self.beta.times(*target) };
            *target = old.plus(self.alpha.times(element));
        }
    }

    /// # Safety
    /// The product is valid.
    #[inline(always)]
    pub(super) unsafe fn store(&self, element: impl Fn(usize, usize) -> T) {
        for row in 0..self.m {
            for column in 0..self.n {
                // SAFETY: the caller's guarantee.
                unsafe { self.store_one(row, column, element(row, column)) };
            }
        }
    }
}
