//! Matrix products.

use nd4rs_core::{DType, Layout, View, broadcasts_to};

use crate::Epilogue;

/// c = epilogue(alpha·a·b + beta·c), over the last two axes. The other axes of `a` and `b`
/// broadcast to those of `c`. With beta 0, `c` is not read. Each of the three has a type of its
/// own.
#[derive(Clone, Copy)]
pub struct Gemm<'a> {
    pub a: View<'a>,
    pub b: View<'a>,
    pub alpha: f64,
    pub beta: f64,
    pub epilogue: &'a Epilogue<'a>,
}

impl<'a> Gemm<'a> {
    /// The bare product.
    #[inline]
    pub fn new(a: View<'a>, b: View<'a>) -> Self {
        Self { a, b, alpha: 1.0, beta: 0.0, epilogue: Epilogue::NONE }
    }

    /// The type that products are summed in: FLOAT for halves, and LONG for integers.
    #[inline]
    pub fn computed(&self) -> DType {
        let shared = self.a.dtype().computed_with(self.b.dtype());
        if shared.is_float() { shared } else { DType::I64 }
    }

    /// The batch, and the sides m, n and k of a product into `c`.
    ///
    /// # Panics
    /// If the three shapes do not fit.
    #[inline]
    pub fn sides<'c>(&self, c: &'c Layout) -> (&'c [usize], [usize; 3]) {
        const NEEDED: &str = "a matrix has two axes";
        let (batch, &[m, n]) = c.shape().split_last_chunk().expect(NEEDED);
        let (a_batch, &[a_rows, k]) = self.a.shape().split_last_chunk().expect(NEEDED);
        let (b_batch, &b_sides) = self.b.shape().split_last_chunk().expect(NEEDED);
        assert!(a_rows == m && b_sides == [k, n], "the matrices do not fit");
        assert!(broadcasts_to(a_batch, batch) && broadcasts_to(b_batch, batch));
        (batch, [m, n, k])
    }
}

/// epilogue(rows·weights), for weights that meet many inputs and so are laid out once. The result is
/// row-major without gaps, and all its axes but the last count the rows.
#[derive(Clone, Copy)]
pub struct Dense<'a> {
    pub rows: View<'a>,
    /// The weights' columns in equal runs, as [run, row, column]. The last may have spare columns.
    pub panels: View<'a>,
    pub epilogue: &'a Epilogue<'a>,
}
