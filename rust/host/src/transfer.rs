//! Moves one tile between layouts and types. Everything that is strided, broadcast or narrow
//! reaches the arithmetic kernels through here.

use nd4rs_core::DType;
use nd4rs_core::walk::{Patch, TILE_LEN, TileSize};

pub use crate::convert::convert;
use crate::{interleave, simd};

/// Room for one tile of any type. The extra cache line keeps neighbouring slots out of each other's
/// cache sets.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Slot([u64; TILE_LEN + 8]);

impl Slot {
    pub const ZEROS: Self = Self([0; _]);

    #[inline]
    pub fn patch(slot: *mut Self, dtype: DType, size: TileSize) -> Patch {
        debug_assert!(size.elements() <= TILE_LEN);
        Patch::packed(slot.cast(), dtype, size.columns)
    }
}

/// # Safety
/// Both patches are valid for `size`, which fits a [`Slot`]; `to` is writable; neither overlaps the
/// other or `spare`.
#[inline]
pub unsafe fn transfer(from: Patch, to: Patch, size: TileSize, spare: &mut [Slot; 2]) {
    // SAFETY: the caller's guarantees, and the spare slots hold any tile.
    unsafe {
        if from.dtype == to.dtype {
            return rearrange(from, to, size);
        }
        if from.column_stride == 0 && (size.rows == 1 || from.row_stride == 0) {
            let one = Slot::patch(&raw mut spare[0], to.dtype, size);
            convert(from, one, 1);
            return rearrange(Patch { row_stride: 0, column_stride: 0, ..one }, to, size);
        }
        let (mut source, mut target) = (from, to);
        if !from.is_packed(size) {
            source = Slot::patch(&raw mut spare[0], from.dtype, size);
            rearrange(from, source, size);
        }
        if !to.is_packed(size) {
            target = Slot::patch(&raw mut spare[1], to.dtype, size);
        }
        convert(source, target, size.elements());
        if target != to {
            rearrange(target, to, size);
        }
    }
}

/// # Safety
/// As for [`transfer`], but the size may be any, and the types are equal.
#[inline]
pub unsafe fn rearrange(from: Patch, to: Patch, size: TileSize) {
    // SAFETY: the caller's guarantees; each word type has the element's width and alignment.
    unsafe {
        if from.is_packed(size) && to.is_packed(size) {
            return to
                .first
                .copy_from_nonoverlapping(from.first, size.elements() * from.dtype.width());
        }
        match from.dtype.width() {
            1 => rearrange_words::<u8>(from, to, size),
            2 => rearrange_words::<u16>(from, to, size),
            4 => rearrange_words::<u32>(from, to, size),
            _ => rearrange_words::<u64>(from, to, size),
        }
    }
}

/// Rows of up to this many bytes are copied in line, which beats a call of `memcpy`.
const SHORT_ROW: usize = 128;

/// # Safety
/// As for [`rearrange`], and `W` is as wide as the elements.
unsafe fn rearrange_words<W: Copy>(from: Patch, to: Patch, TileSize { rows, columns }: TileSize) {
    let width = size_of::<W>() as isize;
    if from.column_stride != to.column_stride {
        use crate::transpose::{Lines, transpose};
        let by_rows = |patch: Patch| Lines { first: patch.first, stride: patch.row_stride };
        let by_columns = |patch: Patch| Lines { first: patch.first, stride: patch.column_stride };
        // SAFETY: the lines are the patches' rows or columns, whichever are packed.
        if unsafe {
            ((from.row_stride, to.column_stride) == (width, width)
                && transpose::<W>(by_columns(from), by_rows(to), columns, rows))
                || ((from.column_stride, to.row_stride) == (width, width)
                    && transpose::<W>(by_rows(from), by_columns(to), rows, columns))
        } {
            return;
        }
    }
    // SAFETY: the caller's guarantees.
    if unsafe { interleave::rearrange::<W>(from, to, TileSize { rows, columns }) } {
        return;
    }
    let row_of = move |patch: Patch, row: usize| {
        patch.first.wrapping_offset(row as isize * patch.row_stride).cast::<W>()
    };
    let row_pairs = (0..rows).map(move |row| (row_of(from, row), row_of(to, row)));
    // SAFETY: every address is a row and a column of one of the patches.
    simd::dispatch(
        #[inline(always)]
        move || unsafe {
            match (from.column_stride, to.column_stride) {
                (0, step) if step == width => {
                    for (source, target) in row_pairs {
                        fill(target, columns, *source);
                    }
                }
                steps if steps == (width, width) && columns * size_of::<W>() <= SHORT_ROW => {
                    for (source, target) in row_pairs {
                        copy_short(source, target, columns);
                    }
                }
                steps if steps == (width, width) => {
                    for (source, target) in row_pairs {
                        target.copy_from_nonoverlapping(source, columns);
                    }
                }
                (source_step, target_step) => {
                    for (mut source, mut target) in row_pairs {
                        for _ in 0..columns {
                            *target = *source;
                            source = source.wrapping_byte_offset(source_step);
                            target = target.wrapping_byte_offset(target_step);
                        }
                    }
                }
            }
        },
    );
}

/// # Safety
/// `target` is valid for `len` elements.
#[inline(always)]
unsafe fn fill<W: Copy>(target: *mut W, len: usize, value: W) {
    let group = [value; simd::GROUP];
    // SAFETY: each group ends within `len`.
    unsafe {
        if len < simd::GROUP {
            return copy_short(group.as_ptr(), target, len);
        }
        for at in (0..len - simd::GROUP).step_by(simd::GROUP) {
            simd::keep_loop_whole();
            *target.add(at).cast() = group;
        }
        *target.add(len - simd::GROUP).cast() = group;
    }
}

/// Copies a few elements with fixed-size moves, of which the last may repeat part of the one
/// before.
///
/// # Safety
/// Both pointers are valid for `len` elements, and the ranges are disjoint.
#[inline(always)]
pub unsafe fn copy_short<W: Copy>(source: *const W, target: *mut W, len: usize) {
    /// # Safety
    /// As above, and `len` is at least `N`.
    #[inline(always)]
    unsafe fn in_groups<W: Copy, const N: usize>(source: *const W, target: *mut W, len: usize) {
        let mut start = 0;
        loop {
            let at = start.min(len - N);
            // SAFETY: `at + N` is at most `len`.
            unsafe { *target.add(at).cast::<[W; N]>() = *source.add(at).cast::<[W; N]>() };
            start += N;
            if start >= len {
                return;
            }
        }
    }
    // SAFETY: the caller's guarantees, and each group size is at most `len`.
    unsafe {
        match len {
            8.. => in_groups::<W, 8>(source, target, len),
            4.. => in_groups::<W, 4>(source, target, len),
            2.. => in_groups::<W, 2>(source, target, len),
            1 => *target = *source,
            0 => {}
        }
    }
}
