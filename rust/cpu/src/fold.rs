//! The innermost loops of reductions. They fold in a fixed number of independent lanes, which
//! vectorises and gives the same bits on every instruction set.

mod thin;

use nd4rs_core::walk::{Patch, TileSize};
use nd4rs_host::simd::{self, GROUP};
use nd4rs_spec::number::Number;

/// So many values of a lane are folded pairwise in the working type before they join its total. A
/// FLOAT sum is thus rounded three times at most, whatever its length.
const TREE: usize = 8;

/// A window on this marks a group's last lanes. Comparisons with their number would become branches.
static LATER_HALF: [u32; 2 * GROUP] = {
    let (mut marks, mut place) = ([0; _], GROUP);
    while place < 2 * GROUP {
        marks[place] = 1;
        place += 1;
    }
    marks
};

pub(crate) trait Foldable: Number {
    type Total: Number;
}

impl Foldable for f32 {
    type Total = f64;
}

impl Foldable for f64 {
    type Total = Self;
}

impl Foldable for i64 {
    type Total = Self;
}

impl Foldable for u64 {
    type Total = Self;
}

pub(crate) trait Combine {
    /// Whether a wider type gives a better result.
    const ROUNDS: bool;

    fn identity<T: Number>() -> T;
    fn combine<T: Number>(a: T, b: T) -> T;
}

macro_rules! folds {
    ($($name:ident: $identity:ident, $method:ident, $rounds:literal;)+) => {$(
        pub(crate) struct $name;

        impl Combine for $name {
            const ROUNDS: bool = $rounds;

            #[inline(always)]
            fn identity<T: Number>() -> T { T::$identity }
            #[inline(always)]
            fn combine<T: Number>(a: T, b: T) -> T { a.$method(b) }
        }
    )+};
}

folds! {
    Sum: ZERO, plus, true;
    Product: ONE, times, true;
    Max: LOWEST, larger, false;
    Min: HIGHEST, smaller, false;
    MaxOfNumbers: LOWEST, larger_number, false;
}

/// The fold `F`, a maximum or a minimum, of magnitudes.
pub(crate) struct OfMagnitudes<F>(F);

impl<F: Combine> Combine for OfMagnitudes<F> {
    const ROUNDS: bool = false;

    /// The least integer is its own magnitude, but minus infinity is not.
    #[inline(always)]
    fn identity<T: Number>() -> T {
        if T::DTYPE.is_float() { F::identity::<T>().larger(T::ZERO) } else { F::identity() }
    }

    #[inline(always)]
    fn combine<T: Number>(a: T, b: T) -> T {
        F::combine(a.magnitude(), b.magnitude())
    }
}

#[inline(always)]
fn combine_groups<T: Number, F: Combine>(mut lanes: [T; GROUP], group: &[T; GROUP]) -> [T; GROUP] {
    for i in 0..GROUP {
        lanes[i] = F::combine(lanes[i], group[i]);
    }
    lanes
}

#[inline(always)]
fn fold_tree<T: Number, F: Combine>(group: impl Fn(usize) -> [T; GROUP]) -> [T; GROUP] {
    let low = combine_groups::<T, F>(
        combine_groups::<T, F>(group(0), &group(1)),
        &combine_groups::<T, F>(group(2), &group(3)),
    );
    let high = combine_groups::<T, F>(
        combine_groups::<T, F>(group(4), &group(5)),
        &combine_groups::<T, F>(group(6), &group(7)),
    );
    combine_groups::<T, F>(low, &high)
}

#[inline(always)]
fn gather<T: Number, Total: Number, F: Combine>(
    mut totals: [Total; GROUP],
    group: &[T; GROUP],
) -> [Total; GROUP] {
    for i in 0..GROUP {
        totals[i] = F::combine(totals[i], group[i].convert());
    }
    totals
}

#[inline(always)]
pub(crate) fn fold_run<T: Number, Total: Number, F: Combine>(values: &[T]) -> Total {
    let Some(last) = values.last_chunk::<GROUP>() else {
        let mut total = F::identity();
        for &value in values {
            total = F::combine(total, value.convert());
        }
        return total;
    };
    let (groups, rest) = values.as_chunks::<GROUP>();
    let (trees, groups) = groups.as_chunks::<TREE>();
    let mut lanes = [F::identity::<Total>(); GROUP];
    // The last group overlaps the one before, so only its new values count.
    let is_new: &[u32; GROUP] = LATER_HALF[rest.len()..].first_chunk().expect("the rest is short");
    for i in 0..GROUP {
        lanes[i] = std::hint::select_unpredictable(is_new[i] != 0, last[i].convert(), lanes[i]);
    }
    for tree in trees {
        simd::keep_loop_whole();
        lanes = gather::<T, Total, F>(
            lanes,
            &fold_tree::<T, F>(
                #[inline(always)]
                |i| tree[i],
            ),
        );
    }
    for group in groups {
        simd::keep_loop_whole();
        lanes = gather::<T, Total, F>(lanes, group);
    }
    // Seeing the scalar end of this tree, a compiler would keep all the lanes above in narrow
    // vectors.
    let mut lanes = std::hint::black_box(lanes);
    fold_halves::<Total, F, 8>(&mut lanes);
    fold_halves::<Total, F, 4>(&mut lanes);
    fold_halves::<Total, F, 2>(&mut lanes);
    F::combine(lanes[0], lanes[1])
}

#[inline(always)]
fn fold_halves<T: Number, F: Combine, const HALF: usize>(lanes: &mut [T; GROUP]) {
    for i in 0..HALF {
        lanes[i] = F::combine(lanes[i], lanes[i + HALF]);
    }
}

/// # Safety
/// `values` is a patch of `T` whose rows are packed, `totals` is one of `T::Total`, and both are
/// valid for `size`.
pub(crate) unsafe fn fold_tile<T: Foldable, F: Combine>(
    values: Patch,
    totals: Patch,
    size: TileSize,
) {
    // SAFETY: the caller's guarantees, which hold for any of the tile's rows.
    unsafe {
        let done = thin::fold::<T, F>(values, totals, size);
        let rest_of = |patch: Patch| Patch {
            first: patch.first.wrapping_offset(done as isize * patch.row_stride),
            ..patch
        };
        fold_rows::<T, F>(
            rest_of(values),
            rest_of(totals),
            TileSize { rows: size.rows - done, ..size },
        );
    }
}

/// Adds the number of ones in each row to that row's total.
///
/// # Safety
/// `truths` is a packed patch of bytes that are 0 or 1, `totals` is one of DOUBLE, and both are valid
/// for `size`.
pub(crate) unsafe fn count_in_rows(truths: Patch, totals: Patch, size: TileSize) {
    // SAFETY: the caller's guarantee.
    let truths = unsafe { std::slice::from_raw_parts(truths.first, size.elements()) };
    simd::dispatch(
        #[inline(always)]
        || {
            for (number, row) in truths.chunks_exact(size.columns).enumerate() {
                let (words, rest) = row.as_chunks::<8>();
                let in_words: u32 =
                    words.iter().map(|&word| u64::from_ne_bytes(word).count_ones()).sum();
                let count = f64::from(in_words + u32::from(rest.iter().sum::<u8>()));
                // SAFETY: the caller's guarantee.
                unsafe {
                    *totals.first.offset(number as isize * totals.row_stride).cast::<f64>() += count
                };
            }
        },
    );
}

/// # Safety
/// As for [`fold_tile`].
#[inline(never)]
unsafe fn fold_rows<T: Foldable, F: Combine>(values: Patch, totals: Patch, size: TileSize) {
    let row_of = move |patch: Patch, row: usize| {
        patch.first.wrapping_offset(row as isize * patch.row_stride)
    };
    // SAFETY: the caller's guarantees.
    simd::dispatch(
        #[inline(always)]
        move || unsafe {
            if totals.column_stride == 0 {
                for row in 0..size.rows {
                    let run =
                        std::slice::from_raw_parts(row_of(values, row).cast::<T>(), size.columns);
                    let total = row_of(totals, row).cast::<T::Total>();
                    let folded = if F::ROUNDS {
                        fold_run::<T, T::Total, F>(run)
                    } else {
                        fold_run::<T, T, F>(run).convert()
                    };
                    *total = F::combine(*total, folded);
                }
                return;
            }
            assert_eq!(
                totals.column_stride,
                size_of::<T::Total>() as isize,
                "totals follow the input's order"
            );
            let mut top = 0;
            while top < size.rows {
                let is_tree = totals.row_stride == 0 && top + TREE <= size.rows;
                let totals = std::slice::from_raw_parts_mut(
                    row_of(totals, top).cast::<T::Total>(),
                    size.columns,
                );
                let (first, (groups, rest)) =
                    (row_of(values, top), totals.as_chunks_mut::<GROUP>());
                for (number, group) in groups.iter_mut().enumerate() {
                    simd::keep_loop_whole();
                    let first = first.cast::<[T; GROUP]>().add(number);
                    let lanes = if is_tree {
                        fold_tree::<T, F>(
                            #[inline(always)]
                            |row| *first.byte_offset(row as isize * values.row_stride),
                        )
                    } else {
                        *first
                    };
                    *group = gather::<T, T::Total, F>(*group, &lanes);
                }
                let rows = top..top + if is_tree { TREE } else { 1 };
                for (total, column) in rest.iter_mut().zip(groups.len() * GROUP..) {
                    let mut lane = F::identity();
                    for row in rows.clone() {
                        lane = F::combine(
                            lane,
                            (*row_of(values, row).cast::<T>().add(column)).convert(),
                        );
                    }
                    *total = F::combine(*total, lane);
                }
                top = rows.end;
            }
        },
    );
}
