//! Folds tiles whose rows are so short that the end of each would cost more than its values.

use std::mem::MaybeUninit;
use std::slice::{from_raw_parts, from_raw_parts_mut};

use nd4rs_core::Element;
use nd4rs_core::walk::{Patch, TileSize};
use nd4rs_host::simd::{self, GROUP};
use nd4rs_host::transfer::rearrange;

use super::{Combine, Foldable, combine_groups, fold_rows, gather};

/// The elements that are turned at once.
const TURNED_LEN: usize = 1024;

/// Up to this length, rows are narrowed to a group each.
const LONGEST_NARROWED: usize = 16 * GROUP;

/// Folds as many of the first rows as it can, and returns their number.
///
/// # Safety
/// As for [`super::fold_tile`].
#[inline]
pub(super) unsafe fn fold<T: Foldable, F: Combine>(
    values: Patch,
    totals: Patch,
    size: TileSize,
) -> usize {
    let longest = if F::ROUNDS { GROUP - 1 } else { LONGEST_NARROWED };
    if size.columns > longest || size.rows < GROUP {
        return 0;
    }
    let (is_thin, total_width) = (size.columns < GROUP, size_of::<T::Total>() as isize);
    if is_thin && size.rows < 2 * GROUP {
        return 0;
    }
    // SAFETY: the caller's guarantees, and each function's own condition.
    unsafe {
        match (totals.row_stride, totals.column_stride) {
            (stride, 0) if stride == total_width && is_thin => {
                fold_each_row::<T, F>(values, totals, size)
            }
            (stride, 0) if stride == total_width => narrow_each_row::<T, F>(values, totals, size),
            (0, stride) if stride == total_width && is_thin && values.is_packed(size) => {
                fold_each_column::<T, F>(values, totals, size)
            }
            _ => 0,
        }
    }
}

/// Folds each row into one group, and those as thin rows. The last group overlaps the one before, so
/// this is for folds that may meet a value twice.
///
/// # Safety
/// As for [`fold_each_row`], with at least a group in each row.
unsafe fn narrow_each_row<T: Foldable, F: Combine>(
    values: Patch,
    totals: Patch,
    size: TileSize,
) -> usize {
    let mut room = [MaybeUninit::<[T; GROUP]>::uninit(); TURNED_LEN / GROUP];
    let rows = size.rows / GROUP * GROUP;
    for top in (0..rows).step_by(room.len()) {
        let part = TileSize { rows: room.len().min(rows - top), columns: GROUP };
        let row_of =
            |patch: Patch, row| patch.first.wrapping_offset(row as isize * patch.row_stride);
        simd::dispatch(
            #[inline(always)]
            || {
                for (narrowed, row) in room.iter_mut().zip(top..top + part.rows) {
                    simd::keep_loop_whole();
                    // SAFETY: the row is inside the tile.
                    let run = unsafe { from_raw_parts(row_of(values, row).cast(), size.columns) };
                    let mut lanes: [T; GROUP] = *run.last_chunk().expect("a row has a group");
                    for group in run[..run.len() - 1].as_chunks().0 {
                        simd::keep_loop_whole();
                        lanes = combine_groups::<T, F>(lanes, group);
                    }
                    narrowed.write(lanes);
                }
            },
        );
        let narrowed = Patch::packed(room.as_mut_ptr().cast(), T::DTYPE, GROUP);
        // SAFETY: the part's rows are written, and each has a total.
        unsafe {
            fold_each_row::<T, F>(narrowed, Patch { first: row_of(totals, top), ..totals }, part)
        };
    }
    rows
}

/// Turns the tile, so that neighbouring rows fold side by side.
///
/// # Safety
/// As for [`fold`], with a packed total for each row.
unsafe fn fold_each_row<T: Foldable, F: Combine>(
    values: Patch,
    totals: Patch,
    size: TileSize,
) -> usize {
    let mut room = MaybeUninit::<[T; TURNED_LEN]>::uninit();
    let (rows, step) = (size.rows / GROUP * GROUP, TURNED_LEN / size.columns / GROUP * GROUP);
    for top in (0..rows).step_by(step) {
        let part = TileSize { rows: size.columns, columns: step.min(rows - top) };
        let source = Patch {
            first: values.first.wrapping_offset(top as isize * values.row_stride),
            row_stride: values.column_stride,
            column_stride: values.row_stride,
            ..values
        };
        let turned = Patch::packed(room.as_mut_ptr().cast(), T::DTYPE, part.columns);
        // SAFETY: the part is inside the tile, and fits the room, of which only what it fills is
        // read. Each of its columns has a total.
        let (turned, totals) = unsafe {
            rearrange(source, turned, part);
            (
                from_raw_parts(turned.first.cast::<T>(), part.elements()),
                from_raw_parts_mut(totals.first.cast::<T::Total>().add(top), part.columns),
            )
        };
        simd::dispatch(
            #[inline(always)]
            || fold_groups::<T, F>(turned.as_chunks().0, totals.as_chunks_mut().0),
        );
    }
    rows
}

/// The values are rows with a group for each of the totals'. Each total gets the bits that
/// [`super::fold_run`] would give it.
#[inline(always)]
fn fold_groups<T: Foldable, F: Combine>(values: &[[T; GROUP]], totals: &mut [[T::Total; GROUP]]) {
    let (across, rows) = (totals.len(), values.len() / totals.len());
    for (number, totals) in totals.iter_mut().enumerate() {
        let (mut wide, mut narrow) = ([F::identity(); GROUP], [F::identity(); GROUP]);
        for row in 0..rows {
            simd::keep_loop_whole();
            let group = &values[row * across + number];
            if F::ROUNDS {
                wide = gather::<T, T::Total, F>(wide, group);
            } else {
                narrow = combine_groups::<T, F>(narrow, group);
            }
        }
        *totals = if F::ROUNDS {
            combine_groups::<T::Total, F>(*totals, &wide)
        } else {
            gather::<T, T::Total, F>(*totals, &narrow)
        };
    }
}

/// Takes each [`GROUP`] rows for one, in which every column comes so many times.
///
/// # Safety
/// As for [`fold`], with packed values and a packed total for each column.
unsafe fn fold_each_column<T: Foldable, F: Combine>(
    values: Patch,
    totals: Patch,
    size: TileSize,
) -> usize {
    let joined = TileSize { rows: size.rows / GROUP, columns: size.columns * GROUP };
    let mut partials = [F::identity::<T::Total>(); GROUP * GROUP];
    let sums =
        Patch { row_stride: 0, ..Patch::packed(partials.as_mut_ptr().cast(), T::Total::DTYPE, 0) };
    // SAFETY: the joined rows are the tile's first, and the partial totals are enough for one.
    let totals = unsafe {
        fold_rows::<T, F>(Patch::packed(values.first, T::DTYPE, joined.columns), sums, joined);
        from_raw_parts_mut(totals.first.cast::<T::Total>(), size.columns)
    };
    for row in partials[..joined.columns].chunks_exact(size.columns) {
        totals
            .iter_mut()
            .zip(row)
            .for_each(|(total, &partial)| *total = F::combine(*total, partial));
    }
    joined.rows * GROUP
}
