//! The innermost loop of a convolution. Unlike a plain product's, it can add a bias, and is told
//! what to prefetch, since the next operands seldom follow these in memory.

use std::ops::Range;

use nd4rs_host::simd::prefetch;

use super::vector::RealVector;
use crate::gemm::product::Matrix;

/// The most columns in a tile.
pub const WIDEST: usize = 6;

/// The steps of the inner dimension for each prefetch.
pub const UNROLLED: usize = 4;

/// What is added to a tile's product.
#[derive(Clone, Copy)]
pub enum Addend<T> {
    Nothing,
    /// What the result held.
    Target,
    ByColumn(*const T),
}

/// A run of memory that will soon be read. It need not be valid.
#[derive(Clone, Copy)]
pub struct Ahead<T> {
    pub first: *const T,
    /// In elements, for every [`UNROLLED`] steps of the inner dimension.
    pub pace: usize,
}

/// c = a·b + addend.
#[derive(Clone, Copy)]
pub struct Tile<T> {
    /// Column-major, with [`RealVector::PANEL`] elements from one column to the next.
    pub a: *const T,
    pub b: Matrix<T>,
    /// Has a row stride of 1.
    pub c: Matrix<T>,
    /// Of each column of `a` and `c`, up to `V::TALLEST`.
    pub vectors: usize,
    /// Up to [`WIDEST`].
    pub columns: usize,
    pub depth: usize,
    pub addend: Addend<T>,
    pub ahead: [Ahead<T>; 2],
}

/// Cuts columns for tiles. A tile of under four would wait for its own sums, so the last two share.
#[inline(always)]
pub fn strips(columns: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut start = columns.start;
    std::iter::from_fn(move || {
        let left = columns.end - start;
        let len = if (WIDEST + 1..WIDEST + 4).contains(&left) { 4 } else { left.min(WIDEST) };
        start += len;
        (len > 0).then_some(start - len..start)
    })
}

/// Each element is one chain of fused multiply-adds, so it does not matter which tile it falls in.
///
/// # Safety
/// The processor has `V`, and the matrices and any addend have the tile's sides.
#[inline(always)]
pub unsafe fn multiply<V: RealVector>(tile: &Tile<V::Element>) {
    type Kernel<T> = unsafe fn(&Tile<T>);
    const fn widths<V: RealVector, const TALL: usize>() -> [Kernel<V::Element>; WIDEST] {
        [
            kernel::<V, TALL, 1>,
            kernel::<V, TALL, 2>,
            kernel::<V, TALL, 3>,
            kernel::<V, TALL, 4>,
            kernel::<V, TALL, 5>,
            kernel::<V, TALL, 6>,
        ]
    }
    let kernels =
        const { &[widths::<V, 1>(), widths::<V, 2>(), widths::<V, 3>(), widths::<V, 4>()] };
    // SAFETY: the caller's guarantees, and this kernel is the one for these sides.
    unsafe { kernels[tile.vectors - 1][tile.columns - 1](tile) }
}

/// # Safety
/// As for [`multiply`], of `WIDE` columns of `TALL` vectors.
#[allow(clippy::needless_range_loop)] // Constant indices keep the sums in registers.
unsafe fn kernel<V: RealVector, const TALL: usize, const WIDE: usize>(tile: &Tile<V::Element>) {
    assert!(TALL <= V::TALLEST);
    // SAFETY: every address that is not only prefetched is in one of the matrices.
    unsafe {
        V::enabled(
            #[inline(always)]
            || {
                let Tile { mut a, mut b, c, depth, mut ahead, .. } = *tile;
                for column in 0..WIDE {
                    let target = c.from(0, column).first;
                    for row in 0..TALL {
                        prefetch(target.add(row * V::LANES));
                    }
                    prefetch(target.add(TALL * V::LANES - 1));
                }
                let mut sums = [[V::zero(); TALL]; WIDE];
                for _ in 0..depth / UNROLLED {
                    for run in &mut ahead {
                        prefetch(run.first);
                        run.first = run.first.wrapping_add(run.pace);
                    }
                    for _ in 0..UNROLLED {
                        add_outer_product(&mut sums, &mut a, &mut b);
                    }
                }
                for _ in 0..depth % UNROLLED {
                    add_outer_product(&mut sums, &mut a, &mut b);
                }
                let addend = tile.addend;
                for column in 0..WIDE {
                    for row in 0..TALL {
                        let (sum, target) =
                            (sums[column][row], c.from(0, column).first.add(row * V::LANES));
                        let result = match addend {
                            Addend::Nothing => sum,
                            Addend::Target => sum.plus(V::load(target)),
                            Addend::ByColumn(terms) => sum.plus(V::splat(*terms.add(column))),
                        };
                        result.store(target);
                    }
                }
            },
        );
    }
}

/// Takes a column of `a` and a row of `b`, and moves both on.
///
/// # Safety
/// The processor has `V`, and they are there.
#[inline(always)]
#[allow(clippy::needless_range_loop)] // Constant indices keep the sums in registers.
unsafe fn add_outer_product<V: RealVector, const TALL: usize, const WIDE: usize>(
    sums: &mut [[V; TALL]; WIDE],
    a: &mut *const V::Element,
    b: &mut Matrix<V::Element>,
) {
    // SAFETY: the caller's guarantees.
    unsafe {
        let mut left = [V::zero(); TALL];
        for row in 0..TALL {
            left[row] = V::load(a.add(row * V::LANES));
        }
        for column in 0..WIDE {
            let right = V::splat(*b.from(0, column).first);
            for row in 0..TALL {
                sums[column][row] = left[row].times_plus(right, sums[column][row]);
            }
        }
    }
    *a = a.wrapping_add(V::PANEL);
    *b = b.from(1, 0);
}
