//! Products on x86: chooses how to vectorise one, and feeds its tiles from the caches.
//!
//! Vectors run down the columns of `a` and `c`, and elements of `b` are broadcast. An operand is
//! packed only if it lies the wrong way, or is spread out and will be read many times. All that
//! affects rounding is chosen for the whole product, before the threads share it out.

use std::cell::UnsafeCell;
use std::mem::MaybeUninit;

use nd4rs_host::simd::prefetch;
use nd4rs_host::{Host, parallel};
use nd4rs_spec::number::Number;

use super::product::{Matrix, Product};
use super::tiles::{WIDEST, multiply_by_dots, multiply_tile};
use super::vector::Vector;

/// A tile's columns of `b` stay in the first-level cache if each has at most this many bytes.
const DEEPEST_BYTES: usize = 2048;
/// So many columns of a large `a` are streamed side by side if it is read only once. Prefetchers
/// follow no more.
const STREAMED_COLUMNS: usize = 16;
/// An operand that spans more bytes than this leaves the first-level cache between its uses.
const COMPACT_BYTES: usize = 32 << 10;
/// Packing an operand pays once this many tiles read it.
const PACKED_FROM_USES: usize = 4;
/// Columns of `b` that are packed at once, so that whole cache lines are read.
const PACKED_COLUMNS: usize = 8 * WIDEST;

#[repr(C, align(64))]
struct Scratch {
    a: [u8; 384 << 10],
    b: [u8; PACKED_COLUMNS * DEEPEST_BYTES],
    c: [u8; 4 * 64 * WIDEST],
}

thread_local! {
    static SCRATCH: Box<MaybeUninit<UnsafeCell<Scratch>>> = Box::new_uninit();
}

#[derive(Clone, Copy, PartialEq)]
enum Algorithm {
    OuterProducts,
    DotProducts,
}

/// Roughly in cycles.
#[inline(always)]
fn cost<V: Vector>(
    algorithm: Algorithm,
    &Product { a, b, c, m, n, k, .. }: &Product<V::Element>,
) -> f32 {
    let vectors = |len: usize| len.div_ceil(V::LANES) as f32;
    let unless =
        |stride: isize, len: usize, cost: f32| if stride == 1 || len == 1 { 0.0 } else { cost };
    let [rows, columns, depth] = [m, n, k].map(|side| side as u32 as f32);
    match algorithm {
        Algorithm::OuterProducts => {
            let stores =
                rows * columns * k.div_ceil(DEEPEST_BYTES / size_of::<V::Element>()) as f32;
            // Fewer than four sums wait for each other.
            (vectors(m) * columns).max(4.0) * depth * 0.6
                + unless(a.row_stride, m, 20.0 + 0.6 * rows * depth)
                + unless(c.row_stride, m, 1.5 * stores)
        }
        Algorithm::DotProducts if a.column_stride == 1 && b.row_stride == 1 => {
            rows * columns * (vectors(k) + 6.0)
        }
        Algorithm::DotProducts => f32::INFINITY,
    }
}

/// Shares the product out in about so many tasks.
///
/// # Safety
/// The processor has `V`, and the product is valid and has no side of 0.
pub(super) unsafe fn multiply<V: Vector>(host: &Host, product: Product<V::Element>, tasks: usize) {
    let mut best = (f32::INFINITY, Algorithm::OuterProducts, product);
    for side in [product, product.transposed()] {
        // Dots are taken of a few rows at once, so they want the longer side for rows.
        for algorithm in [Algorithm::OuterProducts, Algorithm::DotProducts]
            .into_iter()
            .filter(|&algorithm| algorithm == Algorithm::OuterProducts || side.m >= side.n)
        {
            let cost = cost::<V>(algorithm, &side);
            if cost < best.0 {
                best = (cost, algorithm, side);
            }
        }
    }
    let (_, algorithm, product) = best;
    let Product { m, n, k, .. } = product;
    let is_streamed = n <= WIDEST
        && product.a.row_stride == 1
        && m > V::TALLEST * V::LANES
        && is_spread(product.a, m, k);
    let deepest =
        if is_streamed { STREAMED_COLUMNS } else { DEEPEST_BYTES / size_of::<V::Element>() };
    let depth = if k <= deepest { k } else { k.div_ceil(k.div_ceil(deepest)) };
    // SAFETY: the caller's guarantees, and tasks have different parts of `c`.
    let run = |part: &Product<V::Element>| unsafe {
        if algorithm == Algorithm::DotProducts {
            multiply_by_dots::<V>(part)
        } else {
            multiply_by_tiles::<V>(part, depth)
        }
    };
    if tasks <= 1 {
        return run(&product);
    }
    // Tasks with the same rows each pack them, so rows are shared out first.
    let (vectors, strips) = (m.div_ceil(V::LANES), n.div_ceil(WIDEST));
    let least_rows = if n > 4 * m { 4 * V::TALLEST } else { 2 };
    let row_parts = (vectors / least_rows).clamp(1, tasks);
    let row_parts = if row_parts < tasks { 1 << row_parts.ilog2() } else { tasks };
    let column_parts = tasks.div_ceil(row_parts).min(strips);
    let range = |len: usize, grain: usize, parts: usize, index: usize| {
        let grains = parallel::part(len.div_ceil(grain), parts, index);
        grains.start * grain..len.min(grains.end * grain)
    };
    host.for_each(row_parts * column_parts, &|index| {
        let rows = range(m, V::LANES, row_parts, index / column_parts);
        run(&product.block(rows, range(n, WIDEST, column_parts, index % column_parts), 0..k));
    });
}

#[inline(always)]
fn is_spread<T>(matrix: Matrix<T>, rows: usize, columns: usize) -> bool {
    let span =
        rows * matrix.row_stride.unsigned_abs() + columns * matrix.column_stride.unsigned_abs();
    span * size_of::<T>() > COMPACT_BYTES + 1024
}

/// Goes through the inner dimension in steps of `depth`.
///
/// # Safety
/// As for [`multiply`], and `depth` is within [`DEEPEST_BYTES`].
unsafe fn multiply_by_tiles<V: Vector>(product: &Product<V::Element>, depth: usize) {
    let Product { a, c, m, n, k, .. } = *product;
    let tallest = V::TALLEST * V::LANES;
    let lies_right = |stride: isize| stride == 1 || m == 1;
    let is_compact = m <= tallest && a.column_stride == m as isize && m.is_multiple_of(V::LANES);
    let packs_a = !lies_right(a.row_stride)
        || (n >= PACKED_FROM_USES * WIDEST && !is_compact && is_spread(a, m, depth));
    // SAFETY: the caller's guarantees; each block is part of the product, and fits the scratch.
    unsafe {
        if m <= tallest && n <= WIDEST && k <= depth && !packs_a && lies_right(c.row_stride) {
            return multiply_tile::<V>(product);
        }
        let scratch = SCRATCH.with(|scratch| UnsafeCell::raw_get(scratch.as_ptr()));
        let most_tiles = (V::PACKED_BYTES / (depth * tallest * size_of::<V::Element>())).min(16);
        let height = m.div_ceil(tallest).div_ceil(m.div_ceil(most_tiles * tallest)) * tallest;
        for top in (0..m).step_by(height) {
            for start in (0..k).step_by(depth) {
                let mut block =
                    product.block(top..m.min(top + height), 0..n, start..k.min(start + depth));
                block.beta = if start == 0 { block.beta } else { V::Element::ONE };
                multiply_block::<V>(block, packs_a, scratch);
            }
        }
    }
}

/// # Safety
/// As for [`multiply`]; whole tiles of `a` fit the scratch, which is this thread's; `a` is packed
/// if it must be.
#[inline(always)]
unsafe fn multiply_block<V: Vector>(
    block: Product<V::Element>,
    packs_a: bool,
    scratch: *mut Scratch,
) {
    let Product { a, b, c, m, n, k, .. } = block;
    let tallest = V::TALLEST * V::LANES;
    let packs_b = b.column_stride == 1
        && b.row_stride > 16
        && m > (PACKED_FROM_USES - 1) * tallest
        && is_spread(b, k, 1);
    // SAFETY: the caller's guarantees; each tile is part of the block.
    unsafe {
        let [packed_a, packed_b, spare_c] = [
            (&raw mut (*scratch).a).cast(),
            (&raw mut (*scratch).b).cast(),
            (&raw mut (*scratch).c).cast(),
        ];
        let in_scratch =
            |first, rows: usize| Matrix { first, row_stride: 1, column_stride: rows as isize };
        let padded = |top: usize| (m - top).min(tallest).next_multiple_of(V::LANES);
        if packs_a {
            pack_a::<V>(a, m, k, packed_a);
        }
        for left in (0..n).step_by(WIDEST) {
            let mut strip = block.block(0..m, left..n.min(left + WIDEST), 0..k);
            if packs_b {
                if left.is_multiple_of(PACKED_COLUMNS) {
                    pack_b(strip.b, k, (n - left).min(PACKED_COLUMNS), packed_b);
                }
                strip.b = in_scratch(packed_b.add(left % PACKED_COLUMNS * k), WIDEST).transposed();
            }
            for top in (0..m).step_by(tallest) {
                let mut tile = strip.block(top..m.min(top + tallest), 0..strip.n, 0..k);
                if packs_a {
                    tile.a = in_scratch(packed_a.add(top * k), padded(top));
                }
                if c.row_stride == 1 || tile.m == 1 {
                    multiply_tile::<V>(&tile);
                } else {
                    let c = in_scratch(spare_c, tallest);
                    multiply_tile::<V>(&Product {
                        c,
                        alpha: V::Element::ONE,
                        beta: V::Element::ZERO,
                        ..tile
                    });
                    tile.store(|row, column| *c.from(row, column).first);
                }
            }
        }
    }
}

/// Lays `a` out as one column-major panel for each tile, whose columns are padded to whole vectors.
///
/// # Safety
/// The processor has `V`, `a` is m×k, and `packed` has room.
unsafe fn pack_a<V: Vector>(a: Matrix<V::Element>, m: usize, k: usize, packed: *mut V::Element) {
    let tallest = V::TALLEST * V::LANES;
    let streamed_rows = if a.row_stride == 1 { m / tallest * tallest } else { 0 };
    // SAFETY: the caller's guarantees.
    unsafe {
        V::enabled(
            #[inline(always)]
            move || {
                for column in 0..if streamed_rows > 0 { k } else { 0 } {
                    for top in (0..streamed_rows).step_by(tallest) {
                        let (source, target) =
                            (a.from(top, column).first, packed.add(top * k + column * tallest));
                        for at in (0..V::TALLEST).map(|vector| vector * V::LANES) {
                            prefetch(a.from(top + at, column + 8).first);
                            V::load(source.add(at)).store(target.add(at));
                        }
                    }
                }
            },
        );
        for top in (streamed_rows..m).step_by(tallest) {
            let rows = (m - top).min(tallest);
            let column_stride = rows.next_multiple_of(V::LANES) as isize;
            let panel = Matrix { first: packed.add(top * k), row_stride: 1, column_stride };
            a.from(top, 0).copy_to(panel, rows, k);
        }
    }
}

/// Lays `b` out as one row-major panel for each tile.
///
/// # Safety
/// `b` is k×n with a column stride of 1, and `packed` has room.
unsafe fn pack_b<T: Copy>(b: Matrix<T>, k: usize, n: usize, packed: *mut T) {
    const ROWS_AHEAD: usize = 16;
    let whole = n / WIDEST * WIDEST;
    for row in 0..k {
        let source = b.from(row, 0).first;
        for line in (0..=n * size_of::<T>()).step_by(64) {
            prefetch(b.from(row + ROWS_AHEAD, 0).first.wrapping_byte_add(line));
        }
        // SAFETY: the caller's guarantees.
        unsafe {
            let target = |left: usize| packed.add(left * k + row * WIDEST);
            for left in (0..whole).step_by(WIDEST) {
                *target(left).cast::<[T; WIDEST]>() = *source.add(left).cast();
            }
            if whole < n {
                nd4rs_host::transfer::copy_short(source.add(whole), target(whole), n - whole);
            }
        }
    }
}
