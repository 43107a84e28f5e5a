//! The innermost loop of a step's product: a few examples by a panel of two vectors of units.

use nd4rs_core::DType;
use nd4rs_core::walk::Patch;
use nd4rs_host::simd;
use nd4rs_spec::number::Number;

use crate::gemm::vector::{Vector, with_real_vector};

pub(super) const MOST_ROWS: usize = 6;
const VECTORS: usize = 2;
/// The rows of a panel in one turn of the loop.
const UNROLLED: usize = 4;
/// How far ahead a panel is fetched, which hides the wait for the last-level cache.
const AHEAD_BYTES: usize = 1024;

/// products = factors·panel. Both patches have packed rows.
pub(super) struct Tile {
    pub factors: Patch,
    pub panel: *const u8,
    pub products: Patch,
    pub depth: usize,
}

type Kernel = unsafe fn(&Tile);

#[derive(Clone, Copy)]
pub(super) struct Kernels {
    /// The units in a panel.
    pub width: usize,
    by_rows: [Kernel; MOST_ROWS],
}

impl Kernels {
    /// For FLOAT or DOUBLE, if the processor has vectors. The order of a sum depends on the number
    /// of examples in all, and not on how they are cut into tiles.
    pub(super) fn of(dtype: DType, examples: usize) -> Option<Self> {
        with_real_vector!(dtype, V => Self::with::<V>(examples))
    }

    fn with<V: Vector>(examples: usize) -> Self {
        let mut by_rows: [Kernel; MOST_ROWS] = [
            multiply::<V, 1, 1>,
            multiply::<V, 2, 1>,
            multiply::<V, 3, 1>,
            multiply::<V, 4, 1>,
            multiply::<V, 5, 1>,
            multiply::<V, 6, 1>,
        ];
        // So few sums would wait for each other, so each is split. These are never cut into tiles.
        match examples {
            1 => by_rows[0] = multiply::<V, 1, 4>,
            2 => by_rows[1] = multiply::<V, 2, 2>,
            _ => {}
        }
        Self { width: VECTORS * V::LANES, by_rows }
    }

    /// # Safety
    /// The tile's patches have this many rows, and the type that the kernels are for. The panel has
    /// `depth` rows of the kernels' width, and nothing else touches that width of the products.
    #[inline(always)]
    pub(super) unsafe fn multiply(&self, tile: &Tile, rows: usize) {
        // SAFETY: the caller's guarantees, and the level was the processor's or lower.
        unsafe { self.by_rows[rows - 1](tile) }
    }
}

/// Each product is the total of `CHAINS` sums, which take turns along the depth.
///
/// # Safety
/// As for [`Kernels::multiply`], and the processor has `V`.
#[allow(clippy::needless_range_loop)] // Constant indices keep the sums in registers.
unsafe fn multiply<V: Vector, const ROWS: usize, const CHAINS: usize>(tile: &Tile) {
    // SAFETY: every address is in a row of the factors, the panel or the products.
    unsafe {
        V::enabled(
            #[inline(always)]
            || {
                let Tile { factors, panel, products, depth } = *tile;
                let mut chains = [[[V::splat(V::Element::ZERO); VECTORS]; ROWS]; CHAINS];
                let (mut column, mut weights) = (factors.first.cast::<V::Element>(), panel.cast());
                for _ in 0..depth / UNROLLED {
                    for turn in 0..UNROLLED {
                        add_term(&mut chains[turn % CHAINS], column, factors.row_stride, weights);
                        (column, weights) = (column.add(1), weights.add(1));
                    }
                }
                for _ in 0..depth % UNROLLED {
                    add_term(&mut chains[0], column, factors.row_stride, weights);
                    (column, weights) = (column.add(1), weights.add(1));
                }
                let one = V::splat(V::Element::ONE);
                for row in 0..ROWS {
                    let target = products.first.offset(row as isize * products.row_stride);
                    for vector in 0..VECTORS {
                        let mut total = chains[0][row][vector];
                        for chain in 1..CHAINS {
                            total = chains[chain][row][vector].times_plus(one, total);
                        }
                        total.store(target.cast::<V>().add(vector).cast());
                    }
                }
            },
        );
    }
}

/// Adds the outer product of a column of factors and a row of a panel.
///
/// # Safety
/// The processor has `V`, the column has `ROWS` elements so many bytes apart, and the row is valid.
#[inline(always)]
#[allow(clippy::needless_range_loop)] // Constant indices keep the sums in registers.
unsafe fn add_term<V: Vector, const ROWS: usize>(
    sums: &mut [[V; VECTORS]; ROWS],
    column: *const V::Element,
    row_stride: isize,
    weights: *const [V; VECTORS],
) {
    for line in 0..size_of::<[V; VECTORS]>() / 64 {
        simd::prefetch(weights.wrapping_byte_add(AHEAD_BYTES + 64 * line));
    }
    // SAFETY: the caller's guarantees.
    unsafe {
        let weights = weights.read_unaligned();
        for row in 0..ROWS {
            let factor = V::splat(*column.byte_offset(row as isize * row_stride));
            for vector in 0..VECTORS {
                sums[row][vector] = weights[vector].times_plus(factor, sums[row][vector]);
            }
        }
    }
}
