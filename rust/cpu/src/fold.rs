//! The innermost loops of reductions. They fold in a fixed number of independent lanes, which vectorises and gives the same
//! bits on every instruction set.

use nd4rs_core::walk::{Patch, TileSize};

use crate::number::Number;
use crate::simd::{self, GROUP};

/// So many values of a column are folded in the working type before they join its total.
const ROWS_AT_ONCE: usize = 16;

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
    fn identity<T: Number>() -> T;
    fn combine<T: Number>(a: T, b: T) -> T;
}

macro_rules! folds {
    ($($name:ident: $identity:ident, $method:ident;)+) => {$(
        pub(crate) struct $name;

        impl Combine for $name {
            #[inline(always)]
            fn identity<T: Number>() -> T { T::$identity }
            #[inline(always)]
            fn combine<T: Number>(a: T, b: T) -> T { a.$method(b) }
        }
    )+};
}

folds! {
    Sum: ZERO, plus;
    Product: ONE, times;
    Max: LOWEST, larger;
    Min: HIGHEST, smaller;
}

#[inline(always)]
fn combine_groups<T: Number, F: Combine>(mut lanes: [T; GROUP], group: &[T; GROUP]) -> [T; GROUP] {
    for i in 0..GROUP {
        lanes[i] = F::combine(lanes[i], group[i]);
    }
    lanes
}

#[inline(always)]
pub(crate) fn fold_run<T: Number, F: Combine>(values: &[T]) -> T {
    let Some(last) = values.last_chunk::<GROUP>() else {
        let mut total = F::identity();
        for &value in values {
            total = F::combine(total, value);
        }
        return total;
    };
    let (groups, rest) = values.as_chunks::<GROUP>();
    let (fours, groups) = groups.as_chunks::<4>();
    let mut first = [F::identity::<T>(); GROUP];
    let (mut second, mut third, mut fourth) = (first, first, first);
    // The last group overlaps the one before, so only its new values count.
    for i in 0..GROUP {
        first[i] = if (i as u32) < (GROUP - rest.len()) as u32 { F::identity() } else { last[i] };
    }
    for [a, b, c, d] in fours {
        simd::keep_loop_whole();
        (first, second) = (combine_groups::<T, F>(first, a), combine_groups::<T, F>(second, b));
        (third, fourth) = (combine_groups::<T, F>(third, c), combine_groups::<T, F>(fourth, d));
    }
    for group in groups {
        simd::keep_loop_whole();
        second = combine_groups::<T, F>(second, group);
    }
    let lanes = combine_groups::<T, F>(combine_groups::<T, F>(first, &second), &combine_groups::<T, F>(third, &fourth));
    // Seeing the scalar end of this tree, a compiler would keep all the lanes above in narrow vectors.
    let mut lanes = std::hint::black_box(lanes);
    for half in [8, 4, 2, 1] {
        for i in 0..half {
            lanes[i] = F::combine(lanes[i], lanes[i + half]);
        }
    }
    lanes[0]
}

/// # Safety
/// `values` is a patch of `T` whose rows are packed, `totals` is one of `T::Total`, and both are valid for `size`.
pub(crate) unsafe fn fold_tile<T: Foldable, F: Combine>(values: Patch, totals: Patch, size: TileSize) {
    let row_of = move |patch: Patch, row: usize| patch.first.wrapping_offset(row as isize * patch.row_stride);
    // SAFETY: the caller's guarantees.
    simd::dispatch(
        #[inline(always)]
        move || unsafe {
            if totals.column_stride == 0 {
                for row in 0..size.rows {
                    let run = std::slice::from_raw_parts(row_of(values, row).cast::<T>(), size.columns);
                    let total = row_of(totals, row).cast::<T::Total>();
                    *total = F::combine(*total, fold_run::<T, F>(run).convert());
                }
                return;
            }
            assert_eq!(totals.column_stride, size_of::<T::Total>() as isize, "totals follow the input's order");
            let step = if totals.row_stride == 0 { ROWS_AT_ONCE } else { 1 };
            for top in (0..size.rows).step_by(step) {
                let totals = std::slice::from_raw_parts_mut(row_of(totals, top).cast::<T::Total>(), size.columns);
                let (rows, (groups, rest)) = (top..size.rows.min(top + step), totals.as_chunks_mut::<GROUP>());
                for (number, group) in groups.iter_mut().enumerate() {
                    let mut lanes = [F::identity::<T>(); GROUP];
                    for row in rows.clone() {
                        simd::keep_loop_whole();
                        lanes = combine_groups::<T, F>(lanes, &*row_of(values, row).cast::<[T; GROUP]>().add(number));
                    }
                    for i in 0..GROUP {
                        group[i] = F::combine(group[i], lanes[i].convert());
                    }
                }
                for (total, column) in rest.iter_mut().zip(groups.len() * GROUP..) {
                    let mut lane = F::identity::<T>();
                    for row in rows.clone() {
                        lane = F::combine(lane, *row_of(values, row).cast::<T>().add(column));
                    }
                    *total = F::combine(*total, lane.convert());
                }
            }
        },
    );
}
