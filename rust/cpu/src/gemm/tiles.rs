//! The innermost loops of a product: the part of `c` that fits in registers.

use nd4rs_host::simd::prefetch;
use nd4rs_spec::number::Number;

use super::product::Product;
use super::vector::Vector;

/// The most columns in a tile.
pub(super) const WIDEST: usize = 6;

/// Multiplies a tile, of at most `V::TALLEST` vectors by [`WIDEST`] columns. Each element is one
/// chain of fused multiply-adds, so it does not matter which tile it falls in.
///
/// # Safety
/// The processor has `V`, the product is valid and has elements, and `a` and `c` have a row stride
/// of 1.
#[inline(always)]
pub(super) unsafe fn multiply_tile<V: Vector>(tile: &Product<V::Element>) {
    type Kernel<T> = unsafe fn(&Product<T>);
    const fn widths<V: Vector, const TALL: usize, const RAGGED: bool>()
    -> [Kernel<V::Element>; WIDEST] {
        [
            outer::<V, TALL, 1, RAGGED>,
            outer::<V, TALL, 2, RAGGED>,
            outer::<V, TALL, 3, RAGGED>,
            outer::<V, TALL, 4, RAGGED>,
            outer::<V, TALL, 5, RAGGED>,
            outer::<V, TALL, 6, RAGGED>,
        ]
    }
    const fn heights<V: Vector, const RAGGED: bool>() -> [[Kernel<V::Element>; WIDEST]; 4] {
        [
            widths::<V, 1, RAGGED>(),
            widths::<V, 2, RAGGED>(),
            widths::<V, 3, RAGGED>(),
            widths::<V, 4, RAGGED>(),
        ]
    }
    let kernels = const { &[heights::<V, false>(), heights::<V, true>()] };
    let is_ragged = !tile.m.is_multiple_of(V::LANES);
    // SAFETY: the caller's guarantees, and this kernel is the one for these sides.
    unsafe { kernels[usize::from(is_ragged)][tile.m.div_ceil(V::LANES) - 1][tile.n - 1](tile) }
}

/// A sum of outer products.
///
/// # Safety
/// As for [`multiply_tile`], of `WIDE` columns of `TALL` vectors. Only if `RAGGED` is the last
/// vector not full.
#[allow(clippy::needless_range_loop)] // Constant indices keep the sums in registers.
unsafe fn outer<V: Vector, const TALL: usize, const WIDE: usize, const RAGGED: bool>(
    tile: &Product<V::Element>,
) {
    assert!(TALL <= V::TALLEST);
    // SAFETY: every address is a row and a column of one of the matrices.
    unsafe {
        V::enabled(
            #[inline(always)]
            || {
                let Product { a, b, c, m, k, alpha, beta, .. } = *tile;
                let mask = V::first_lanes(m - (TALL - 1) * V::LANES);
                for column in 0..WIDE {
                    for row in 0..TALL {
                        prefetch(c.from(0, column).first.add(row * V::LANES));
                    }
                }
                let zeros = [V::splat(V::Element::ZERO); TALL];
                let mut sums = [zeros; WIDE];
                let (mut a_column, mut b_row) = (a.first, b.first);
                // If the next tile's part of `b` follows this one's in memory, it is fetched
                // meanwhile.
                let (mut ahead, step) = if b.row_stride == 1 {
                    (b.from(0, WIDE).first, WIDE as isize)
                } else {
                    (b.from(0, 4 * WIDE).first, b.row_stride)
                };
                for _ in 0..k {
                    prefetch(ahead);
                    ahead = ahead.wrapping_offset(step);
                    let mut left = zeros;
                    for row in 0..TALL {
                        left[row] =
                            load::<V>(a_column, row, (RAGGED && row == TALL - 1).then_some(mask));
                    }
                    for column in 0..WIDE {
                        let right = V::splat(*b_row.offset(column as isize * b.column_stride));
                        for row in 0..TALL {
                            sums[column][row] = left[row].times_plus(right, sums[column][row]);
                        }
                    }
                    a_column = a_column.wrapping_offset(a.column_stride);
                    b_row = b_row.wrapping_offset(b.row_stride);
                }
                for column in 0..WIDE {
                    let target = c.from(0, column).first;
                    for row in 0..TALL {
                        let mask = (RAGGED && row == TALL - 1).then_some(mask);
                        let result = if beta == V::Element::ZERO {
                            sums[column][row].times(V::splat(alpha))
                        } else {
                            sums[column][row].times_plus(
                                V::splat(alpha),
                                load::<V>(target, row, mask).times(V::splat(beta)),
                            )
                        };
                        if let Some(mask) = mask {
                            result.store_masked(target.add(row * V::LANES), mask);
                        } else {
                            result.store(target.add(row * V::LANES));
                        }
                    }
                }
            },
        );
    }
}

/// # Safety
/// The processor has `V`, and the column has this vector, or the lanes of it that are in the mask.
#[inline(always)]
unsafe fn load<V: Vector>(column: *const V::Element, number: usize, mask: Option<V::Mask>) -> V {
    // SAFETY: the caller's guarantees.
    unsafe {
        match mask {
            Some(mask) => V::load_masked(column.add(number * V::LANES), mask),
            None => V::load(column.add(number * V::LANES)),
        }
    }
}

/// Multiplies by dot products, which suits a few columns.
///
/// # Safety
/// The processor has `V`, the product is valid and has a depth, the rows of `a` are packed runs,
/// and so are the columns of `b`.
pub(super) unsafe fn multiply_by_dots<V: Vector>(product: &Product<V::Element>) {
    const AT_ONCE: usize = 4;
    // SAFETY: the caller's guarantees, and the rows are inside the product.
    unsafe {
        V::enabled(
            #[inline(always)]
            || {
                let grouped = product.m / AT_ONCE * AT_ONCE;
                for row in (0..grouped).step_by(AT_ONCE) {
                    dots::<V, AT_ONCE>(product, row);
                }
                for row in grouped..product.m {
                    dots::<V, 1>(product, row);
                }
            },
        );
    }
}

/// # Safety
/// As for [`multiply_by_dots`], and the product has `ROWS` rows from `first_row`.
#[inline(always)]
#[allow(clippy::needless_range_loop)] // Constant indices keep the sums in registers.
unsafe fn dots<V: Vector, const ROWS: usize>(product: &Product<V::Element>, first_row: usize) {
    let Product { a, b, n, k, .. } = *product;
    let last_vector = (k - 1) / V::LANES * V::LANES;
    // SAFETY: every address is a row and a column of one of the matrices.
    unsafe {
        let mask = V::first_lanes(k - last_vector);
        for column in 0..n {
            let right = b.from(0, column).first;
            let mut sums = [V::splat(V::Element::ZERO); ROWS];
            let mut at = 0;
            while at < last_vector {
                let factor = V::load(right.add(at));
                for row in 0..ROWS {
                    sums[row] = V::load(a.from(first_row + row, 0).first.add(at))
                        .times_plus(factor, sums[row]);
                }
                at += V::LANES;
            }
            let factor = V::load_masked(right.add(at), mask);
            for row in 0..ROWS {
                let last = V::load_masked(a.from(first_row + row, 0).first.add(at), mask);
                product.store_one(
                    first_row + row,
                    column,
                    last.times_plus(factor, sums[row]).sum(),
                );
            }
        }
    }
}
