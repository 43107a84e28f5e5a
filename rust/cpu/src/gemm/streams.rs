//! The innermost loops of a thin product. They follow a few runs of the matrix side by side, as
//! prefetchers keep up with no more, and widen it as they load it.

use nd4rs_core::Element;
use nd4rs_host::simd::prefetch;
use nd4rs_host::transfer::copy_short;
use nd4rs_spec::number::Number;

use super::product::Matrix;
use super::vector::{Vector, Widens};

/// No vector has more lanes.
pub(super) const MOST_LANES: usize = 16;
/// With more columns of `b` than this, arithmetic is the bound, and tiles do better.
pub(super) const MOST_VECTORS: usize = 16;
/// The runs that are read together. They are far apart, so that each goes on into its neighbour in
/// memory, and a prefetcher need not find it again.
const RUNS: usize = 4;
const AHEAD_BYTES: usize = 1024;
const LINE_BYTES: usize = 64;

/// sums = a·b, where a is m×k and b is k×n. It is valid if the matrices have these sides, the
/// columns of `sums` are packed and have room for whole vectors, and nothing else touches those.
pub(super) struct Stream<T> {
    /// Its strides count bytes.
    pub a: Matrix<u8>,
    pub b: Matrix<T>,
    pub sums: Matrix<T>,
    pub m: usize,
    pub n: usize,
    pub k: usize,
}

/// Sums multiples of the columns of `a`.
///
/// # Safety
/// The processor has `V`, and the stream is valid. The columns of `a` are packed runs of `S`, each
/// of which ends a run of at least a vector. `b` has at most [`MOST_VECTORS`] columns.
pub(super) unsafe fn add_columns<V: Widens<S>, S: Element>(stream: &Stream<V::Element>) {
    let Stream { sums, m, n, k, .. } = *stream;
    let (whole, rest) = (m - m % V::LANES, m % V::LANES);
    // SAFETY: the caller's guarantees, and the columns are inside the stream.
    unsafe {
        for column in 0..n {
            sums.from(0, column).first.write_bytes(0, m.next_multiple_of(V::LANES));
        }
        V::enabled(
            #[inline(always)]
            || {
                let apart = k / RUNS;
                for first in 0..apart {
                    add_runs::<V, S, RUNS>(stream, first, apart);
                }
                for first in apart * RUNS..k {
                    add_runs::<V, S, 1>(stream, first, 1);
                }
            },
        );
        for column in 0..n {
            let last = sums.from(whole, column).first;
            last.copy_from(last.add(if rest == 0 { 0 } else { V::LANES - rest }), rest);
        }
    }
}

/// A ragged end is loaded as the last vector of its run, so its sums are left in the last lanes.
///
/// # Safety
/// As for [`add_columns`], and `a` has `COUNT` columns from `first`, so far `apart`.
#[inline(always)]
unsafe fn add_runs<V: Widens<S>, S: Element, const COUNT: usize>(
    stream: &Stream<V::Element>,
    first: usize,
    apart: usize,
) {
    let Stream { a, b, sums, m, n, .. } = *stream;
    let a = Matrix { column_stride: a.column_stride * apart as isize, ..a.from(0, first) };
    // Where they lie, these could all fall in one cache set.
    let mut factors = [[V::Element::ZERO; COUNT]; MOST_VECTORS];
    for (column, factors) in factors[..n].iter_mut().enumerate() {
        // SAFETY: `b` has a row for each column of `a`.
        *factors = std::array::from_fn(|run| unsafe { *b.from(first + run * apart, column).first });
    }
    let b = Matrix { first: factors.as_mut_ptr().cast(), row_stride: 1, column_stride: COUNT as _ };
    let stream = &Stream { a, b, sums, m, n, k: COUNT };
    let (step, mut row) = (V::TALLEST * V::LANES, 0);
    // SAFETY: each vector ends within its run, and has its sums.
    unsafe {
        while row + step <= m {
            for run in 0..COUNT {
                let ahead = a.from(0, run).first.wrapping_add(row * size_of::<S>() + AHEAD_BYTES);
                for line in 0..(step * size_of::<S>()).div_ceil(LINE_BYTES) {
                    prefetch(ahead.wrapping_add(line * LINE_BYTES));
                }
            }
            if V::TALLEST == 4 {
                add_vectors::<V, S, COUNT, 4>(stream, row as isize, row);
            } else {
                add_vectors::<V, S, COUNT, 2>(stream, row as isize, row);
            }
            row += step;
        }
        while row < m {
            let from = (row as isize).min(m as isize - V::LANES as isize);
            add_vectors::<V, S, COUNT, 1>(stream, from, row);
            row += V::LANES;
        }
    }
}

/// # Safety
/// The processor has `V`, the first `COUNT` columns of `a` have `TALL` vectors from the row `from`,
/// and the sums have as many from the row `to`.
#[inline(always)]
#[allow(clippy::needless_range_loop)] // Constant indices keep the vectors in registers.
unsafe fn add_vectors<V: Widens<S>, S: Element, const COUNT: usize, const TALL: usize>(
    &Stream { a, b, sums, n, .. }: &Stream<V::Element>,
    from: isize,
    to: usize,
) {
    // SAFETY: the caller's guarantees.
    unsafe {
        let zeros = [V::splat(V::Element::ZERO); TALL];
        let mut left = [zeros; COUNT];
        for run in 0..COUNT {
            let first = a.from(0, run).first.cast::<S>().offset(from);
            for vector in 0..TALL {
                left[run][vector] = V::widen(first.add(vector * V::LANES));
            }
        }
        for column in 0..n {
            let (target, mut totals) = (sums.from(0, column).first.add(to), zeros);
            for vector in 0..TALL {
                totals[vector] = V::load(target.add(vector * V::LANES));
            }
            for run in 0..COUNT {
                let right = V::splat(*b.from(run, column).first);
                for vector in 0..TALL {
                    totals[vector] = left[run][vector].times_plus(right, totals[vector]);
                }
            }
            for vector in 0..TALL {
                totals[vector].store(target.add(vector * V::LANES));
            }
        }
    }
}

/// Takes the dot products of the rows of `a` with the columns of `b`.
///
/// # Safety
/// The processor has `V`, and the stream is valid. The rows of `a` are packed runs of `S`, and the
/// columns of `b` are packed.
pub(super) unsafe fn dot_rows<V: Widens<S>, S: Element>(stream: &Stream<V::Element>) {
    // SAFETY: the caller's guarantees, and each first row and column is inside the stream.
    unsafe {
        V::enabled(
            #[inline(always)]
            || {
                for row in 0..stream.m.div_ceil(RUNS) {
                    for column in (0..stream.n).step_by(V::TALLEST) {
                        match stream.n - column {
                            1 => dots::<V, S, 1>(stream, row, column),
                            3.. if V::TALLEST == 4 => dots::<V, S, 4>(stream, row, column),
                            _ => dots::<V, S, 2>(stream, row, column),
                        }
                    }
                }
            },
        );
    }
}

/// Takes the row `top` of each of [`RUNS`] bands. Past the last row or column, that one is worked
/// out again.
///
/// # Safety
/// As for [`dot_rows`], and the stream has this row and column.
#[inline(always)]
#[allow(clippy::needless_range_loop)] // Constant indices keep the sums in registers.
unsafe fn dots<V: Widens<S>, S: Element, const WIDE: usize>(
    &Stream { a, b, sums, m, n, k }: &Stream<V::Element>,
    top: usize,
    left: usize,
) {
    let rows: [usize; RUNS] = std::array::from_fn(|row| (top + row * m.div_ceil(RUNS)).min(m - 1));
    let columns: [usize; WIDE] = std::array::from_fn(|column| (left + column).min(n - 1));
    let runs = rows.map(|row| a.from(row, 0).first.cast::<S>().cast_const());
    let factors = columns.map(|column| b.from(0, column).first);
    let whole = k - k % V::LANES;
    // SAFETY: whole vectors end within the runs, and only the rest of a run is read after them.
    unsafe {
        // The ends are copied first, since loading what has just been stored in parts stalls.
        let mut ends = [[S::default(); MOST_LANES]; RUNS];
        for row in 0..RUNS {
            copy_short(runs[row].add(whole), ends[row].as_mut_ptr(), k - whole);
        }
        let zero = V::splat(V::Element::ZERO);
        let (mut totals, mut right) = ([[zero; WIDE]; RUNS], [zero; WIDE]);
        for vector in 0..k / V::LANES {
            let at = vector * V::LANES;
            for column in 0..WIDE {
                right[column] = V::load(factors[column].add(at));
            }
            for row in 0..RUNS {
                prefetch(runs[row].add(at).wrapping_byte_add(AHEAD_BYTES));
                add_products(V::widen(runs[row].add(at)), &right, &mut totals[row]);
            }
        }
        if whole < k {
            for column in 0..WIDE {
                right[column] =
                    V::load_masked(factors[column].add(whole), V::first_lanes(k - whole));
            }
            for row in 0..RUNS {
                add_products(V::widen(ends[row].as_ptr()), &right, &mut totals[row]);
            }
        }
        for row in 0..RUNS {
            for column in 0..WIDE {
                *sums.from(rows[row], columns[column]).first = totals[row][column].sum();
            }
        }
    }
}

/// # Safety
/// The processor has `V`.
#[inline(always)]
unsafe fn add_products<V: Vector, const WIDE: usize>(
    left: V,
    right: &[V; WIDE],
    totals: &mut [V; WIDE],
) {
    for column in 0..WIDE {
        // SAFETY: the caller's guarantee.
        totals[column] = unsafe { left.times_plus(right[column], totals[column]) };
    }
}
