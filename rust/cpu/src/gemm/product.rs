//! A product's operands, by address.

use std::ops::Range;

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
    #[inline(always)]
    pub(super) fn from(self, row: usize, column: usize) -> Self {
        let first = self
            .first
            .wrapping_offset(row as isize * self.row_stride + column as isize * self.column_stride);
        Self { first, ..self }
    }

    #[inline(always)]
    pub(super) fn transposed(self) -> Self {
        Self { first: self.first, row_stride: self.column_stride, column_stride: self.row_stride }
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
