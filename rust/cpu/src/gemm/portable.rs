//! Products for any processor: floats on the `gemm` crate, and integers by plain loops. How the
//! crate rounds may depend on the sides, so the blocks depend on those alone.

use std::ops::Range;

use nd4rs_host::{Host, parallel};
use nd4rs_spec::number::Number;

use super::product::Product;

/// Multiply-adds in the smallest block that is worth a task.
const MIN_BLOCK_WORK: usize = 1 << 20;
const MAX_BLOCKS: usize = 64;
/// Every block packs its own operands, which costs little once its sides are this long.
const EFFICIENT_SIDE: usize = 256;
/// Block edges fall on multiples of this, so that only the last block has a ragged micro-kernel.
const SIDE_GRAIN: usize = 48;

/// # Safety
/// The product is valid.
pub(super) unsafe fn multiply<T: Number>(host: &Host, product: Product<T>) {
    let Product { m, n, k, .. } = product;
    let wanted =
        (m.max(8).saturating_mul(n.max(8)).saturating_mul(k) / MIN_BLOCK_WORK).min(MAX_BLOCKS);
    // Halve the longer side while blocks stay efficient, but make at least two.
    let (mut row_parts, mut column_parts) = (1, 1);
    while 2 * row_parts * column_parts <= wanted {
        let (rows, columns) = (m / row_parts, n / column_parts);
        if rows.max(columns) < 2 * EFFICIENT_SIDE && row_parts * column_parts > 1 {
            break;
        }
        *(if rows >= columns { &mut row_parts } else { &mut column_parts }) *= 2;
    }
    host.for_each(row_parts * column_parts, &|index| {
        let rows = side_part(m, row_parts, index % row_parts);
        let columns = side_part(n, column_parts, index / row_parts);
        // SAFETY: the block is part of the product, and has its part of `c` to itself.
        unsafe { multiply_block(product.block(rows, columns, 0..k)) };
    });
}

/// # Safety
/// The block is valid.
#[rustfmt::skip]
unsafe fn multiply_block<T: Number>(block: Product<T>) {
    let Product { a, b, c, m, n, k, alpha, beta } = block;
    // SAFETY: the caller's guarantee, and `gemm` knows both types of float.
    unsafe {
        if !T::DTYPE.is_float() {
            let term = |row, column, i| (*a.from(row, i).first).times(*b.from(i, column).first);
            let dot = |row, column| (0..k).fold(T::ZERO, |sum, i| sum.plus(term(row, column, i)));
            return block.store(dot);
        }
        // The crate's alpha scales the old result, and its beta the product: the reverse of BLAS.
        gemm::gemm(
            m, n, k,
            c.first, c.column_stride, c.row_stride, beta != T::ZERO,
            a.first, a.column_stride, a.row_stride,
            b.first, b.column_stride, b.row_stride,
            beta, alpha, false, false, false, gemm::Parallelism::None,
        );
    }
}

fn side_part(side: usize, parts: usize, index: usize) -> Range<usize> {
    let grain = if side >= 4 * SIDE_GRAIN * parts { SIDE_GRAIN } else { 8 };
    let grains = parallel::part(side.div_ceil(grain), parts, index);
    (grains.start * grain).min(side)..(grains.end * grain).min(side)
}
