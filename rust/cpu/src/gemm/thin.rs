//! Products of a large matrix and a few vectors, which are bound by memory. The matrix is read
//! once, in long runs and in the type that it is stored in. Tasks depend on the sides alone.

use std::arch::x86_64::*;

use nd4rs_core::{DType, Element, Order, Output, Result, View, bf16, f16};
use nd4rs_host::{Host, parallel, simd};
use nd4rs_spec::Gemm;
use nd4rs_spec::number::Number;

use super::product::{Matrix, Product, matrix_of};
use super::staged;
use super::streams::{self, MOST_LANES, MOST_VECTORS, Stream};
use super::vector::Widens;

/// Tiles are as quick on a matrix of floats that needs no conversion and may be in a cache.
const CACHED_BYTES: usize = 8 << 20;
/// With fewer elements than this for each vector, converting or packing the matrix is quicker.
const LEAST_ELEMENTS: usize = 16 << 10;
/// Tiles of integers take several factors at once, and so overtake sooner.
const MOST_INTEGER_VECTORS: usize = 8;
/// The tiles of AVX-512 read packed columns in runs long enough to overtake from here.
const MOST_BESIDE_TALL_TILES: usize = 8;
/// Shorter runs are mostly ends.
const SHORTEST_RUN: usize = 128;
/// The matrix has at least this many rows for each vector, or it would not be the large operand.
const ROWS_PER_VECTOR: usize = 16;
/// The bytes of the matrix in the smallest task.
const TASK_BYTES: usize = 256 << 10;
/// The sums that columns are added to stay in the second-level cache. Fitting the first would cut
/// the runs, which costs more.
const SUMS_BYTES: usize = 128 << 10;
/// The vectors that rows are multiplied by stay in the second-level cache.
const VECTORS_BYTES: usize = 256 << 10;
/// Once there are so many tasks they grow, up to 16 times, as longer runs are read faster.
const ENOUGH_TASKS: usize = 32;

type Multiply = unsafe fn(&Host, &[View; 3], &[usize], bool, [f64; 2]) -> Result<()>;

/// How a thin product is worked out.
pub(super) struct Thin {
    multiply: Multiply,
    types: [DType; 3],
    /// Whether the matrix is `b`.
    is_transposed: bool,
}

impl Thin {
    /// The plan for a product that is summed in `summed`, if it is thin.
    #[inline]
    pub(super) fn of(gemm: &Gemm, summed: DType, [m, n, k]: [usize; 3]) -> Option<Self> {
        let is_transposed = n > m;
        let (matrix, rows, vectors) = if is_transposed { (gemm.b, n, m) } else { (gemm.a, m, n) };
        let is_native = summed.is_float() && matrix.dtype() == summed;
        let most = if summed.is_float() { MOST_VECTORS } else { MOST_INTEGER_VECTORS };
        if vectors > most || rows < ROWS_PER_VECTOR * vectors {
            return None;
        }
        let least =
            if is_native { CACHED_BYTES / summed.width() } else { LEAST_ELEMENTS * vectors };
        if rows * k < least {
            return None;
        }
        let operand = Matrix::<u8>::strided_as(&matrix).transposed_if(is_transposed);
        let (by_rows, run) = run_of(operand, rows, k);
        // The tiles' own dot products already stream the rows past one packed vector.
        let vector = if is_transposed { gemm.a } else { gemm.b };
        let step = Matrix::<u8>::strided_as(&vector).transposed_if(is_transposed).row_stride;
        let is_one_run = vectors == 1 && step == 1;
        let tiles_suit = if by_rows {
            is_one_run
        } else {
            vectors > MOST_BESIDE_TALL_TILES && simd::level() == simd::Level::Avx512
        };
        if run < SHORTEST_RUN || (is_native && tiles_suit) {
            return None;
        }
        let multiply = match simd::level() {
            simd::Level::Avx512 => kernel::<__m512, __m512d, __m512i>(matrix.dtype(), summed),
            simd::Level::Avx2 => kernel::<__m256, __m256d, __m256i>(matrix.dtype(), summed),
            _ => None,
        }?;
        let mut types = [summed; 3];
        types[usize::from(is_transposed)] = matrix.dtype();
        Some(Self { multiply, types, is_transposed })
    }

    /// `gemm` is the product that was planned.
    pub(super) fn multiply(&self, host: &Host, gemm: &Gemm, c: Output) -> Result<()> {
        staged::multiply(host, self.types, [gemm.a, gemm.b], gemm.beta, c, &|views, beta| {
            let batch = &views[2].shape()[..views[2].rank() - 2];
            // SAFETY: the kernel is one for this processor and these types, and the views fit.
            unsafe { (self.multiply)(host, views, batch, self.is_transposed, [gemm.alpha, beta]) }
        })
    }
}

fn kernel<Floats, Doubles, Ints>(stored: DType, summed: DType) -> Option<Multiply>
where
    Floats: Widens<f32> + Widens<f16> + Widens<bf16>,
    Doubles: Widens<f64>,
    Ints: Widens<i32> + Widens<i8> + Widens<u8>,
{
    Some(match (stored, summed) {
        (DType::F32, DType::F32) => multiply_batch::<Floats, f32>,
        (DType::F16, DType::F32) => multiply_batch::<Floats, f16>,
        (DType::BF16, DType::F32) => multiply_batch::<Floats, bf16>,
        (DType::F64, DType::F64) => multiply_batch::<Doubles, f64>,
        (DType::I32, DType::I32) => multiply_batch::<Ints, i32>,
        (DType::I8, DType::I32) => multiply_batch::<Ints, i8>,
        (DType::U8, DType::I32) => multiply_batch::<Ints, u8>,
        _ => return None,
    })
}

/// Whether a matrix's packed runs are its rows, and how long they are: 0 if it has none.
fn run_of<T>(matrix: Matrix<T>, rows: usize, columns: usize) -> (bool, usize) {
    let along = |stride: isize, len: usize| if stride == 1 { len } else { 0 };
    let (row, column) = (along(matrix.column_stride, columns), along(matrix.row_stride, rows));
    (row >= column, row.max(column))
}

/// # Safety
/// The processor has `V`, the views are those of a product, and the last is of an output. The
/// matrix has packed runs of at least a vector.
unsafe fn multiply_batch<V: Widens<S>, S: Element>(
    host: &Host,
    views: &[View; 3],
    batch: &[usize],
    is_transposed: bool,
    scales: [f64; 2],
) -> Result<()> {
    let kernels = [streams::add_columns::<V, S>, streams::dot_rows::<V, S>];
    // SAFETY: the caller's guarantees.
    unsafe { share_out(host, views, batch, is_transposed, scales, kernels) }
}

/// # Safety
/// As for [`multiply_batch`], and the kernels are those for its packed columns and packed rows.
#[inline(never)]
unsafe fn share_out<T: Number>(
    host: &Host,
    [a, b, c]: &[View; 3],
    batch: &[usize],
    is_transposed: bool,
    [alpha, beta]: [f64; 2],
    kernels: [unsafe fn(&Stream<T>); 2],
) -> Result<()> {
    let (&[mut m, mut n], k) =
        (c.shape().last_chunk().expect("a matrix has two axes"), a.shape()[a.rank() - 1]);
    let (a, b) = if is_transposed { (b, a) } else { (a, b) };
    if is_transposed {
        (m, n) = (n, m);
    }
    let width = a.dtype().width();
    let (by_rows, run) = run_of(Matrix::<u8>::strided_as(a).transposed_if(is_transposed), m, k);
    assert!(run >= MOST_LANES, "a piece of a thin product keeps its runs");
    let bytes = m * k * width;
    let most_tasks = (bytes / TASK_BYTES).clamp(1, ENOUGH_TASKS + bytes / (16 * TASK_BYTES));
    let (row_parts, depth_parts) = if by_rows {
        let depth_parts = (n * k * size_of::<T>()).div_ceil(VECTORS_BYTES);
        (most_tasks.div_ceil(depth_parts).min(m.div_ceil(MOST_LANES)), depth_parts)
    } else {
        let row_parts = (m * n * size_of::<T>()).div_ceil(SUMS_BYTES);
        (row_parts, most_tasks.div_ceil(row_parts).min(k.div_ceil(64 * n)))
    };
    // The odd line keeps the columns of sums out of each other's cache sets.
    let height = m.next_multiple_of(2 * MOST_LANES) + MOST_LANES;
    let packs_b =
        by_rows && Matrix::<T>::strided_as(b).transposed_if(is_transposed).row_stride != 1;
    let sums_len = depth_parts * n * height;
    let len = sums_len + if packs_b { n * k } else { 0 };
    let scratch = host.scratch(T::DTYPE, &[len], Order::RowMajor)?;
    let first = scratch.output().typed::<T>();
    let sums = Matrix { first, row_stride: 1, column_stride: height as isize };
    for number in 0..batch.iter().product() {
        let stored = Matrix::bytes_of(a, batch, number).transposed_if(is_transposed);
        let [mut b, c] =
            [b, c].map(|view| matrix_of::<T>(view, batch, number).transposed_if(is_transposed));
        if packs_b {
            let first = first.wrapping_add(sums_len);
            let packed = Matrix { first, row_stride: 1, column_stride: k as isize };
            // SAFETY: `b` is k×n, and the scratch has that much room after the sums.
            unsafe { b.copy_to(packed, k, n) };
            b = packed;
        }
        host.for_each(row_parts * depth_parts, &|index| {
            let rows = parallel::part(m.div_ceil(MOST_LANES), row_parts, index % row_parts);
            let rows = rows.start * MOST_LANES..m.min(rows.end * MOST_LANES);
            let depth = parallel::part(k, depth_parts, index / row_parts);
            let stream = Stream {
                a: stored.from(rows.start, depth.start),
                b: b.from(depth.start, 0),
                sums: sums.from(rows.start, index / row_parts * n),
                m: rows.len(),
                n,
                k: depth.len(),
            };
            // SAFETY: the block is part of the product and has sums of its own. Only the last rows
            // are not whole vectors, and their sums have room to spare.
            unsafe { kernels[usize::from(by_rows)](&stream) };
        });
        let total = Product { a: sums, b, c, m, n, k, alpha: T::of(alpha), beta: T::of(beta) };
        host.for_each_range(m, m * n * (depth_parts + 4), &|rows| {
            // SAFETY: these rows of the sums and of `c` are this task's alone.
            unsafe { store_total(total.block(rows, 0..n, 0..k), depth_parts) }
        });
    }
    Ok(())
}

/// Adds up the parts in order, and stores that as the bare product.
///
/// # Safety
/// `c` is valid, and `a` has m rows and n packed columns for each part, which nothing else uses.
unsafe fn store_total<T: Number>(total: Product<T>, parts: usize) {
    let Product { a: sums, m, n, .. } = total;
    for column in 0..n {
        // SAFETY: the caller's guarantees, and each part has a different column.
        unsafe {
            let run = |part: usize| sums.from(0, part * n + column).first;
            let first = std::slice::from_raw_parts_mut(run(0), m);
            for part in 1..parts {
                let terms = std::slice::from_raw_parts(run(part), m);
                first.iter_mut().zip(terms).for_each(|(sum, &term)| *sum = sum.plus(term));
            }
            first.iter().enumerate().for_each(|(row, &sum)| total.store_one(row, column, sum));
        }
    }
}
