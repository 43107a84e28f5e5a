//! Products of integers modulo 2³². One instruction multiplies the one, two or four
//! factors in each word of a vector, and adds their products to it. Nothing rounds or saturates, so
//! the work may be cut in any way.

#[cfg_attr(target_arch = "aarch64", path = "neon.rs")]
#[cfg_attr(target_arch = "x86_64", path = "x86.rs")]
mod instructions;

use nd4rs_core::{DType, Order, Output, Result, View};
use nd4rs_host::{Host, parallel, simd};
use nd4rs_spec::Gemm;

use self::instructions::{ARE_BYTES_SIGNED, kernel_for, multiplies_bytes};
use super::panels::{self, Bias, PANEL, Panels};
use super::product::{Matrix, Product, matrix_of};
use super::staged;
use super::vector::Vector;

/// A panel of `b` stays in the first-level cache if it is so many words deep.
const DEEPEST: usize = 256;
/// The rows of `a` that are packed at once stay in the second-level cache.
const PACKED_ROWS: usize = 256;
const PACKED_COLUMNS: usize = 128;
/// The rows of the tallest tile.
const TALLEST: usize = 2 * PANEL;
/// Multiply-adds of words in the smallest block that is worth a task.
const MIN_BLOCK_WORK: usize = 1 << 19;

/// Whether a product of integers into this type loses nothing by being summed in INT, and is large
/// enough to pay for packing.
pub(super) fn suits(result: DType, [m, n, k]: [usize; 3]) -> bool {
    let wraps = !result.is_float() && result != DType::Bool && result.width() <= 4;
    wraps
        && m * n >= 16
        && (m * n).saturating_mul(k) >= 2048
        && simd::level() != simd::Level::Baseline
}

/// Multiplies a tile, whose `a` and `b` are in [`Panels`] that are `k` words deep.
type Tile = unsafe fn(&Product<i32>);

struct Kernel {
    tile: Tile,
    rows: usize,
    columns: usize,
}

macro_rules! kernel {
    ($vector:ty, $features:literal, $wide:literal,
     |$sum:ident, $a:ident, $b:ident| $step:expr) => {{
        #[target_feature(enable = $features)]
        unsafe fn enabled(product: &Product<i32>) {
            // SAFETY: those of `tile`, which are the caller's.
            unsafe { tile::<$vector, $wide>(product, |$sum, $a, $b| $step) }
        }
        Kernel { tile: enabled, rows: 2 * <$vector>::LANES, columns: $wide }
    }};
}

use kernel;

/// The product is one that [`suits`] accepts, and its scales are values of INT.
pub(super) fn multiply(host: &Host, gemm: &Gemm, c: Output) -> Result<()> {
    use DType::{Bool, I8, I16, I32, U8};
    let types = match [gemm.a.dtype(), gemm.b.dtype()] {
        [a @ (I8 | U8), b @ (I8 | U8)] if multiplies_bytes() => [a, b, I32],
        [Bool | I8 | U8 | I16, Bool | I8 | U8 | I16] => [I16, I16, I32],
        _ => [I32; 3],
    };
    staged::multiply(host, types, [gemm.a, gemm.b], gemm.beta, c, &|views, beta| {
        multiply_batch(host, views, gemm.alpha as i32, beta as i32)
    })
}

/// The factors are of one width, and `c` is a view of an output of INT.
fn multiply_batch(host: &Host, [a, b, c]: &[View; 3], alpha: i32, beta: i32) -> Result<()> {
    let (batch, &[m, n]) = c.shape().split_last_chunk().expect("a matrix has two axes");
    let (k, width) = (a.shape()[a.rank() - 1], a.dtype().width());
    let (kernel, per_word) = (kernel_for(width), 4 / width);
    // Vectors run along the way that `c` is packed, if they can be filled.
    let Matrix { row_stride, column_stride, .. } = Matrix::<i32>::strided_as(c);
    let is_transposed =
        if m.min(n) < kernel.rows { n > m } else { column_stride.abs() < row_stride.abs() };
    let (a, b, m, n) = if is_transposed { (b, a, n, m) } else { (a, b, m, n) };
    let [is_a_signed, is_b_signed] = ARE_BYTES_SIGNED;
    let shifts = [shift_of(a.dtype(), is_a_signed), shift_of(b.dtype(), is_b_signed)];

    let count: usize = batch.iter().product();
    let work = (count * m.max(TALLEST) * n.max(PANEL)).saturating_mul(k.div_ceil(per_word));
    let tasks = (work / MIN_BLOCK_WORK).clamp(1, host.threads());
    let parts = tasks / greatest_common_divisor(tasks, count);
    // Each part packs its own rows and columns, so the squarest cut packs least.
    let row_parts = (1..=parts)
        .filter(|&row_parts| parts.is_multiple_of(row_parts))
        .min_by_key(|row_parts| m / row_parts + n / (parts / row_parts))
        .unwrap_or(1);
    let depth = k.div_ceil(per_word).div_ceil(k.div_ceil(per_word * DEEPEST));
    let [a_len, b_len, spare_len] = [m.min(PACKED_ROWS), n.min(PACKED_COLUMNS), 1]
        .map(|lines| Panels::len(lines.next_multiple_of(TALLEST), depth));
    let task_len = a_len + b_len + spare_len;
    let scratch = host.scratch(DType::I32, &[tasks, task_len], Order::RowMajor)?;
    let scratch = matrix_of::<i32>(&scratch.view(), &[], 0);
    let share = |len: usize, parts: usize, index: usize| {
        let grains = parallel::part(len.div_ceil(TALLEST), parts, index % parts);
        grains.start * TALLEST..len.min(grains.end * TALLEST)
    };
    host.for_each(tasks, &|task| {
        let [packed_a, packed_b, spare] =
            [0, a_len, a_len + b_len].map(|at| scratch.from(task, at).first);
        for job in parallel::part(count * parts, tasks, task) {
            let [a, b] = [a, b].map(|view| {
                Matrix::bytes_of(view, batch, job / parts).transposed_if(is_transposed)
            });
            let c = matrix_of::<i32>(c, batch, job / parts).transposed_if(is_transposed);
            let (rows, columns) =
                (share(m, row_parts, job), share(n, parts / row_parts, job / row_parts));
            for top in rows.clone().step_by(PACKED_ROWS) {
                for start in (0..k).step_by(depth * per_word) {
                    let (m, k) =
                        (PACKED_ROWS.min(rows.end - top), (depth * per_word).min(k - start));
                    // With x = a + s and y = b + t, Σab = Σxy - tΣx - sΣy + kst.
                    let [s, t] = shifts;
                    let pack = |lines: Matrix<u8>, count: usize, first: *mut i32, bias: Bias| {
                        let panels = Panels { first, depth: k.div_ceil(per_word) };
                        let lines = panels::Lines { factors: lines, width, count, len: k };
                        // SAFETY: the lines are part of an operand, and this task's scratch has
                        // room for them, padded, and for a spare panel.
                        unsafe { panels.pack(lines, count.next_multiple_of(TALLEST), bias, spare) };
                        panels
                    };
                    let bias = Bias {
                        shift: s,
                        is_signed: is_a_signed,
                        scale: -t,
                        term: k as i32 * s * t,
                    };
                    let left_panels = pack(a.from(top, start), m, packed_a, bias);
                    for left in columns.clone().step_by(PACKED_COLUMNS) {
                        let n = PACKED_COLUMNS.min(columns.end - left);
                        let bias = Bias { shift: t, is_signed: is_b_signed, scale: -s, term: 0 };
                        let right_panels =
                            pack(b.from(start, left).transposed(), n, packed_b, bias);
                        let scales = [alpha, if start == 0 { beta } else { 1 }];
                        let panels = [left_panels, right_panels];
                        // SAFETY: the panels hold this block, whose part of `c` is this job's.
                        unsafe {
                            multiply_panels(&kernel, panels, c.from(top, left), [m, n], scales)
                        };
                    }
                }
            }
        }
    });
    Ok(())
}

/// What takes bytes into the range that the instruction reads. Wider factors need nothing.
fn shift_of(dtype: DType, must_be_signed: bool) -> i32 {
    match (dtype, must_be_signed) {
        (DType::I8, false) => 128,
        (DType::U8, true) => -128,
        _ => 0,
    }
}

fn greatest_common_divisor(x: usize, y: usize) -> usize {
    if y == 0 { x } else { greatest_common_divisor(y, x % y) }
}

/// # Safety
/// The processor has the kernel's instructions, the panels have m and n lines and are padded to
/// whole tiles, and `c` is m×n and is touched by nothing else.
unsafe fn multiply_panels(
    kernel: &Kernel,
    [a, b]: [Panels; 2],
    c: Matrix<i32>,
    [m, n]: [usize; 2],
    [alpha, beta]: [i32; 2],
) {
    for left in (0..n).step_by(kernel.columns) {
        for top in (0..m).step_by(kernel.rows) {
            let tile = Product {
                a: a.lines_from(top),
                b: b.lines_from(left).transposed(),
                c: c.from(top, left),
                m: kernel.rows.min(m - top),
                n: kernel.columns.min(n - left),
                k: a.depth,
                alpha,
                beta,
            };
            // SAFETY: the caller's guarantees, and the tile is part of the block.
            unsafe { (kernel.tile)(&tile) };
        }
    }
}

/// # Safety
/// The processor has `V` and what `step` uses. `a` and `b` are in [`Panels`] that are `k` words
/// deep, and have two vectors of lines and `WIDE` lines. `c` is valid, and is no larger than that.
#[inline(always)]
#[allow(clippy::needless_range_loop)] // Constant indices keep the sums in registers.
unsafe fn tile<V: Vector<Element = i32>, const WIDE: usize>(
    product: &Product<i32>,
    step: impl Fn(V, V, V) -> V,
) {
    let Product { a, b, c, m, n, k, alpha, beta } = *product;
    let second = if V::LANES == PANEL { Panels::len(PANEL, k) } else { V::LANES };
    let (a, b) = ([a.first, a.first.wrapping_add(second)], b.first);
    // SAFETY: the caller's guarantees; a panel's terms follow its last words.
    unsafe {
        let mut sums = [[V::splat(0); 2]; WIDE];
        for column in 0..WIDE {
            simd::prefetch(c.from(0, column).first);
            simd::prefetch(c.from(V::LANES, column).first);
            for row in 0..2 {
                let right = V::splat(*b.add(k * PANEL + column));
                sums[column][row] = right.times_plus(V::splat(1), V::load(a[row].add(k * PANEL)));
            }
        }
        for at in (0..k).map(|word| word * PANEL) {
            let left = [V::load(a[0].add(at)), V::load(a[1].add(at))];
            for column in 0..WIDE {
                let right = V::splat(*b.add(at + column));
                for row in 0..2 {
                    sums[column][row] = step(sums[column][row], left[row], right);
                }
            }
        }
        let is_whole = m == 2 * V::LANES && n == WIDE && c.row_stride == 1;
        let mut spare = [[0; TALLEST]; WIDE];
        for column in 0..WIDE {
            for row in 0..2 {
                let sum = sums[column][row];
                if is_whole {
                    let target = c.from(row * V::LANES, column).first;
                    let old = if beta == 0 { V::splat(0) } else { V::load(target) };
                    sum.times_plus(V::splat(alpha), old.times(V::splat(beta))).store(target);
                } else {
                    sum.store(spare[column].as_mut_ptr().add(row * V::LANES));
                }
            }
        }
        if !is_whole {
            product.store(|row, column| spare[column][row]);
        }
    }
}
