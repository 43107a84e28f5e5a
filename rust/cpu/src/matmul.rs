//! Matrix products on the `gemm` crate.
//!
//! The product is cut into blocks here, by its size alone, and each block is one single-threaded call. That keeps
//! results independent of the thread count, and lets a long inner dimension be shared out too.

use std::ops::Range;

use nd4rs_core::{DType, Dims, Layout, Order, Result, Tensor, View, broadcasts_to};

use crate::copy::{copy, duplicate};
use crate::number::Number;
use crate::parallel;

/// Multiply-adds in the smallest block that is worth a task: about 25 µs.
const MIN_BLOCK_WORK: usize = 1 << 20;
const MAX_BLOCKS: usize = 64;
/// Every block packs its own operands, which costs little once its sides are this long.
const EFFICIENT_SIDE: usize = 256;
/// Block edges fall on multiples of this, so that only the last block has a ragged micro-kernel.
const SIDE_GRAIN: usize = 48;
/// An inner dimension is shared out only in pieces this long, as each piece needs a result of its own.
const MIN_DEPTH: usize = 1024;

#[derive(Clone, Copy)]
struct Matrix<T> {
    first: *mut T,
    row_stride: isize,
    column_stride: isize,
}

// SAFETY: a matrix is part of a view, which is `Sync`.
unsafe impl<T> Sync for Matrix<T> {}

impl<T: Number> Matrix<T> {
    /// The last two axes of `view`, at one index of the `batch` that its other axes broadcast to.
    fn of(view: &View, batch: &[usize], mut number: usize) -> Self {
        let mut offset = 0;
        for (axis, size) in batch.iter().enumerate().rev() {
            offset += (number % size) as isize * view.broadcast_stride(axis, batch.len() + 2);
            number /= size;
        }
        let &[row_stride, column_stride] = view.strides().last_chunk().expect("a matrix has two axes");
        Self { first: view.typed::<T>().wrapping_offset(offset), row_stride, column_stride }
    }

    fn from(self, row: usize, column: usize) -> Self {
        let first = self.first.wrapping_offset(row as isize * self.row_stride + column as isize * self.column_stride);
        Self { first, ..self }
    }
}

/// c = alpha·a·b + beta·c, where a is m×k and b is k×n. With beta 0, c is not read.
#[derive(Clone, Copy)]
struct Product<T> {
    a: Matrix<T>,
    b: Matrix<T>,
    c: Matrix<T>,
    m: usize,
    n: usize,
    k: usize,
    alpha: T,
    beta: T,
}

/// c = alpha·a·b + beta·c over the last two axes. The other axes of `a` and `b` broadcast to those of `c`.
/// With beta 0, `c` is not read. Halves are multiplied as FLOAT, and integers as LONG.
pub fn matmul(a: View, b: View, c: View, alpha: f64, beta: f64) -> Result<()> {
    let (batch, &[m, n]) = c.shape().split_last_chunk().expect("a matrix has two axes");
    let (a_batch, &[a_rows, k]) = a.shape().split_last_chunk().expect("a matrix has two axes");
    let (b_batch, &b_sides) = b.shape().split_last_chunk().expect("a matrix has two axes");
    assert!(a_rows == m && b_sides == [k, n] && broadcasts_to(a_batch, batch) && broadcasts_to(b_batch, batch));
    if c.is_empty() || (c.can_be_on_device() && nd4rs_cuda::blas::matmul(a, b, c, alpha, beta)) {
        return Ok(());
    }
    let shared = a.dtype().computed_with(b.dtype());
    let dtype = if shared.is_float() { shared } else { DType::I64 };
    let converted = |view: View| (view.dtype() != dtype).then(|| duplicate(view, dtype, view.order())).transpose();
    let copies = [converted(a)?, converted(b)?, converted(c)?];
    let [a_used, b_used, c_used] = [(a, &copies[0]), (b, &copies[1]), (c, &copies[2])]
        .map(|(view, copy)| copy.as_ref().map_or(view, Tensor::view));
    match dtype {
        DType::F32 => multiply_batch::<f32>([a_used, b_used, c_used], batch, [m, n, k], alpha, beta),
        DType::F64 => multiply_batch::<f64>([a_used, b_used, c_used], batch, [m, n, k], alpha, beta),
        _ => multiply_batch::<i64>([a_used, b_used, c_used], batch, [m, n, k], alpha, beta),
    }?;
    copy(c_used, c);
    Ok(())
}

fn multiply_batch<T: Number>(
    views: [View; 3],
    batch: &[usize],
    [m, n, k]: [usize; 3],
    alpha: f64,
    beta: f64,
) -> Result<()> {
    let product = |number: usize| {
        let [a, b, c] = views.each_ref().map(|view| Matrix::of(view, batch, number));
        Product { a, b, c, m, n, k, alpha: T::of(alpha), beta: T::of(beta) }
    };
    let count: usize = batch.iter().product();
    if product(0).work() >= 2 * MIN_BLOCK_WORK {
        return (0..count).try_for_each(|number| product(number).run_in_blocks());
    }
    // A multiply-add costs about a tenth of a streamed element.
    let work = product(0).work().saturating_mul(count) / 10;
    parallel::for_each_range(count, work, &|numbers| numbers.for_each(|number| product(number).run()));
    Ok(())
}

impl<T: Number> Product<T> {
    /// In multiply-adds. A thin product is bound by memory instead, which the floor on each side stands for.
    fn work(&self) -> usize {
        self.m.max(8).saturating_mul(self.n.max(8)).saturating_mul(self.k)
    }

    fn block(self, rows: Range<usize>, columns: Range<usize>, depth: Range<usize>) -> Self {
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

    fn run_in_blocks(self) -> Result<()> {
        let wanted = (self.work() / MIN_BLOCK_WORK).min(MAX_BLOCKS);
        let depth_parts = (self.k / MIN_DEPTH.max(self.m).max(self.n)).min(wanted);
        if depth_parts >= 4 {
            return self.run_in_depths(1 << depth_parts.ilog2());
        }
        // Halve the longer side while blocks stay efficient, but make at least two.
        let (mut row_parts, mut column_parts) = (1, 1);
        while 2 * row_parts * column_parts <= wanted {
            let (rows, columns) = (self.m / row_parts, self.n / column_parts);
            if rows.max(columns) < 2 * EFFICIENT_SIDE && row_parts * column_parts > 1 {
                break;
            }
            *(if rows >= columns { &mut row_parts } else { &mut column_parts }) *= 2;
        }
        parallel::for_each(row_parts * column_parts, &|index| {
            let rows = side_part(self.m, row_parts, index % row_parts);
            self.block(rows, side_part(self.n, column_parts, index / row_parts), 0..self.k).run();
        });
        Ok(())
    }

    fn run_in_depths(self, parts: usize) -> Result<()> {
        // Each partial result lies as `c` does, since the kernel's speed depends on that.
        let order = if self.c.row_stride.abs() < self.c.column_stride.abs() { [1, 2, 0] } else { [2, 1, 0] };
        let shape: Dims = [parts, self.m, self.n].into_iter().collect();
        let (memory, layout) =
            (Tensor::new(T::DTYPE, &shape, Order::RowMajor)?, Layout::dense_along(&shape, order.into_iter())?);
        let partials = memory.view().relaid(&layout);
        let partial = |part: usize| Matrix::<T>::of(&partials, &[parts], part);
        parallel::for_each(parts, &|part| {
            let block = self.block(0..self.m, 0..self.n, parallel::part(self.k, parts, part));
            Self { c: partial(part), alpha: T::ONE, beta: T::ZERO, ..block }.run();
        });
        let partials: Vec<Matrix<T>> = (0..parts).map(partial).collect();
        self.store(|row, column| {
            // SAFETY: each partial result is m×n.
            partials.iter().fold(T::ZERO, |sum, part| sum.plus(unsafe { *part.from(row, column).first }))
        });
        Ok(())
    }

    /// Scales each element of the bare product and adds it to `c`.
    fn store(&self, element: impl Fn(usize, usize) -> T) {
        for row in 0..self.m {
            for column in 0..self.n {
                // SAFETY: `c` is m×n, and this product's alone.
                let target = unsafe { &mut *self.c.from(row, column).first };
                let old = if self.beta == T::ZERO { T::ZERO } else { self.beta.times(*target) };
                *target = old.plus(self.alpha.times(element(row, column)));
            }
        }
    }

    #[rustfmt::skip]
    fn run(self) {
        let Self { a, b, c, m, n, k, alpha, beta } = self;
        if !T::DTYPE.is_float() {
            // SAFETY: `a` is m×k and `b` is k×n.
            let term = |row, column, i| unsafe { (*a.from(row, i).first).times(*b.from(i, column).first) };
            return self.store(|row, column| (0..k).fold(T::ZERO, |sum, i| sum.plus(term(row, column, i))));
        }
        // The crate's alpha scales the old result, and its beta the product: the reverse of BLAS.
        // SAFETY: the matrices have these sides, `c` overlaps neither input, and `T` is a type that `gemm` knows.
        unsafe {
            gemm::gemm(
                m, n, k,
                c.first, c.column_stride, c.row_stride, beta != T::ZERO,
                a.first, a.column_stride, a.row_stride,
                b.first, b.column_stride, b.row_stride,
                beta, alpha, false, false, false, gemm::Parallelism::None,
            );
        }
    }
}

fn side_part(side: usize, parts: usize, index: usize) -> Range<usize> {
    let grain = if side >= 4 * SIDE_GRAIN * parts { SIDE_GRAIN } else { 8 };
    let grains = parallel::part(side.div_ceil(grain), parts, index);
    (grains.start * grain).min(side)..(grains.end * grain).min(side)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Sample, indices};

    #[test]
    fn every_way_of_cutting_gives_the_plain_product() {
        parallel::set_threads(3);
        let mut random = fastrand::Rng::with_seed(9);
        let sizes = [
            [1, 1, 1],
            [3, 0, 2],
            [5, 7, 3],
            [1, 33, 17],
            [17, 33, 1],
            [9, 60_000, 8],
            [1025, 8, 257],
            [129, 129, 131],
        ];
        for (round, [m, k, n]) in sizes.into_iter().cycle().take(13).enumerate() {
            let dtype = [DType::F32, DType::F64, DType::I32][round % 3];
            let batch = if k < 40 && m < 40 { 2 } else { 1 };
            let a = Sample::new(&mut random, dtype, &[batch, m, k], -3..4);
            let b = Sample::new(&mut random, dtype, &[k, n], -3..4);
            let c = Sample::new(&mut random, dtype, &[batch, m, n], -3..4);
            let (a_values, b_values, beta) = (a.values(), b.values(), f64::from(random.u8(0..3)));
            let dot =
                |i: &[usize]| (0..k).map(|j| a_values[(i[0] * m + i[1]) * k + j] * b_values[j * n + i[2]]).sum::<f64>();
            let expected: Vec<f64> = indices(&[batch, m, n]).iter().map(|i| 2.0 * dot(i) + beta * c.at(i)).collect();
            matmul(a.view(), b.view(), c.view(), 2.0, beta).unwrap();
            assert!(c.values() == expected, "{dtype} {m}x{k}x{n}");
            c.assert_gaps_untouched();
        }
    }
}
