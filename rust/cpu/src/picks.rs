//! Moves slices of an array that indices pick: gathers, scatters and swaps.

use std::ops::Range;

use nd4rs_core::memory::scratch;
use nd4rs_core::walk::{Patch, TileSize, Walk};
use nd4rs_core::{DType, Order, Output, Result, View};
use nd4rs_host::transfer::copy_short;
use nd4rs_host::{Host, parallel};
use nd4rs_spec::number::Number;
use nd4rs_spec::{Combine, PickedSlices, Picks, with_wide_number};

/// Work on one tile of each operand, for a range of the picks.
type TileTask<'a> = dyn Fn(&[Patch], TileSize, Range<usize>) + Sync + 'a;

/// The work of reaching one picked run, in streamed elements.
const WORK_PER_RUN: usize = 8;

/// Runs shorter than this are not worth a loop of their own.
const SHORTEST_RUN: usize = 3;

/// So few picks are not worth the inner loop, so each takes a pass over the tile.
const FEW_PICKS: usize = 4;

/// From this length a run is copied by `memcpy`.
const LONG_RUN: usize = 32;

macro_rules! with_word {
    ($dtype:expr, $W:ident => $body:expr) => {
        match $dtype.width() {
            1 => {
                type $W = u8;
                $body
            }
            2 => {
                type $W = u16;
                $body
            }
            4 => {
                type $W = u32;
                $body
            }
            _ => {
                type $W = u64;
                $body
            }
        }
    };
}

pub(crate) use with_word;

/// Copies the picked slices of `source` to those of `target` along `axis`.
pub fn gather(host: &Host, source: View, picks: &Picks, target: Output, axis: usize) -> Result<()> {
    if picks.is_empty() {
        return Ok(());
    }
    if source.dtype() != target.dtype() {
        let gathered = host.scratch(source.dtype(), target.shape(), target.order())?;
        gather(host, source, picks, gathered.output(), axis)?;
        host.copy(gathered.view(), target);
        return Ok(());
    }
    let each = picks.slices_of(&target, axis)?;
    let slices = PickedSlices::gather(source, picks, target, axis, &each);
    let (pairs, starts, step) = (Pairs::of(host, &slices), slices.starts(), slices.step());
    let places = move |i: usize| (i as isize * step, starts[i]);
    // SAFETY: both sides were checked, they do not overlap, and the targets are distinct.
    with_word!(target.dtype(), W => unsafe { pairs.run::<W>(true, places, Overwrite) });
    Ok(())
}

/// Combines the slices of `updates` along `axis` into the picked ones of `target`, first to last.
pub fn scatter(
    host: &Host,
    combine: Combine,
    updates: View,
    axis: usize,
    target: Output,
    picks: &Picks,
) -> Result<()> {
    if picks.is_empty() {
        return Ok(());
    }
    let dtype = target.dtype();
    if updates.dtype() != dtype {
        let converted = host.duplicate(updates, dtype, updates.order())?;
        return scatter(host, combine, converted.view(), axis, target, picks);
    }
    let each = picks.slices_of(&updates, axis)?;
    let slices = PickedSlices::scatter(updates, axis, &each, target, picks);
    let (pairs, starts, step) = (Pairs::of(host, &slices), slices.starts(), slices.step());
    let places = move |i: usize| (starts[i], i as isize * step);
    if combine == Combine::Replace {
        // SAFETY: both sides were checked, and do not overlap.
        with_word!(dtype, W => unsafe { pairs.run::<W>(false, places, Overwrite) });
    } else if matches!(dtype, DType::F32 | DType::F64 | DType::I64 | DType::U64) {
        // SAFETY: as above.
        with_wide_number!(dtype, T => unsafe { combine_pairs::<T>(combine, &pairs, places) });
    } else {
        return scatter_widened(host, combine, updates, axis, target, picks);
    }
    Ok(())
}

/// For types without arithmetic: combines in a wide copy of just the slices that are picked.
fn scatter_widened(
    host: &Host,
    combine: Combine,
    updates: View,
    axis: usize,
    target: Output,
    picks: &Picks,
) -> Result<()> {
    let wide = if target.dtype().is_float() { DType::F32 } else { DType::I64 };
    let mut touched = Picks { each: picks.each.clone(), starts: scratch::copy_of(&picks.starts)? };
    touched.starts.sort_unstable();
    touched.starts.dedup();
    let copies = host.scratch(
        wide,
        &[&[touched.starts.len()], picks.each.shape()].concat(),
        Order::RowMajor,
    )?;
    let copies = copies.output();
    gather(host, target.view(), &touched, copies, 0)?;
    let copy_of = |start: &isize| {
        (touched.starts.partition_point(|other| other < start) * picks.each.len()) as isize
    };
    let among_copies = Picks {
        each: copies.select(1..copies.rank())?,
        starts: scratch::collect(picks.starts.iter().map(copy_of))?,
    };
    scatter(host, combine, updates, axis, copies, &among_copies)?;
    scatter(host, Combine::Replace, copies.view(), 0, target, &touched)
}

/// # Safety
/// As for [`Pairs::run`].
unsafe fn combine_pairs<T: Number>(
    combine: Combine,
    pairs: &Pairs,
    places: impl Fn(usize) -> (isize, isize) + Sync,
) {
    // SAFETY: the caller's guarantees.
    unsafe {
        match combine {
            Combine::Replace => unreachable!("a replacement needs no arithmetic"),
            Combine::Add => pairs.run(false, places, Fold(T::plus)),
            Combine::Subtract => pairs.run(false, places, Fold(T::minus)),
            Combine::Multiply => pairs.run(false, places, Fold(T::times)),
            Combine::Divide => pairs.run(false, places, Fold(T::over)),
            Combine::ReverseSubtract => {
                pairs.run(false, places, Fold(|old: T, new: T| new.minus(old)))
            }
            Combine::ReverseDivide => {
                pairs.run(false, places, Fold(|old: T, new: T| new.over(old)))
            }
            Combine::Max => pairs.run(false, places, Fold(T::larger)),
            Combine::Min => pairs.run(false, places, Fold(T::smaller)),
        }
    }
}

/// Swaps the first picked slice with the second, the third with the fourth, and so on. No slice is
/// picked twice. `step` is the distance between neighbouring slices of the array.
pub fn swap(host: &Host, array: Output, picks: &Picks, step: isize) {
    if picks.is_empty() {
        return;
    }
    let (each, starts) = (picks.checked_in(array), picks.starts.as_slice());
    let pairs = Pairs::new(host, each, each.view(), starts.len() / 2, step);
    let places = move |i| (starts[2 * i], starts[2 * i + 1]);
    // SAFETY: the slices were checked, and are distinct.
    with_word!(array.dtype(), W => unsafe { pairs.run::<W>(true, places, Exchange) });
}

/// What happens between a target and a source. All pointers are valid, and the two sides are
/// disjoint.
trait Action<T>: Sync {
    unsafe fn on_element(&self, target: *mut T, source: *mut T);

    #[inline(always)]
    unsafe fn on_run(&self, target: *mut T, source: *mut T, len: usize) {
        // SAFETY: the trait's contract.
        (0..len).for_each(|i| unsafe { self.on_element(target.add(i), source.add(i)) });
    }
}

struct Overwrite;

impl<W: Copy> Action<W> for Overwrite {
    #[inline(always)]
    unsafe fn on_element(&self, target: *mut W, source: *mut W) {
        // SAFETY: the trait's contract.
        unsafe { *target = *source }
    }

    #[inline(always)]
    unsafe fn on_run(&self, target: *mut W, source: *mut W, len: usize) {
        // SAFETY: the trait's contract.
        unsafe {
            if len < LONG_RUN {
                copy_short(source, target, len)
            } else {
                target.copy_from_nonoverlapping(source, len)
            }
        }
    }
}

struct Exchange;

impl<W: Copy> Action<W> for Exchange {
    #[inline(always)]
    unsafe fn on_element(&self, target: *mut W, source: *mut W) {
        // SAFETY: the trait's contract.
        unsafe { target.swap(source) }
    }
}

struct Fold<F>(F);

impl<T: Copy, F: Fn(T, T) -> T + Sync> Action<T> for Fold<F> {
    #[inline(always)]
    unsafe fn on_element(&self, target: *mut T, source: *mut T) {
        // SAFETY: the trait's contract.
        unsafe { *target = self.0(*target, *source) }
    }
}

/// `count` pairs of slices, each pair laid out as the walk's two operands are.
struct Pairs<'a> {
    host: &'a Host,
    walk: Walk<'a>,
    count: usize,
    slice_len: usize,
    /// Whether a slice's elements lie closer together than the slices do, so that the inner loop
    /// runs within one.
    by_runs: bool,
}

impl<'a> Pairs<'a> {
    fn of(host: &'a Host, slices: &PickedSlices<'a>) -> Self {
        let (target, source) = slices.origins();
        Self::new(host, target, source, slices.starts().len(), slices.step())
    }

    fn new(
        host: &'a Host,
        target: Output<'a>,
        source: View<'a>,
        count: usize,
        step: isize,
    ) -> Self {
        let walk = Walk::new(&[target.view(), source]);
        let columns = walk.axes()[0];
        let closest = columns.strides[0].unsigned_abs().min(columns.strides[1].unsigned_abs());
        let is_tight =
            count == 1 || step == 0 || closest <= step.unsigned_abs() * target.dtype().width();
        Self {
            host,
            walk,
            count,
            slice_len: target.len(),
            by_runs: columns.len >= SHORTEST_RUN && is_tight,
        }
    }

    /// Shares out the tiles of a slice and, if no two targets are the same, the pairs as well.
    fn share_out(&self, are_distinct: bool, task: &TileTask) {
        let tiles = self.walk.tile_count();
        let work = self.count
            * if self.by_runs {
                2 * self.slice_len + WORK_PER_RUN
            } else {
                WORK_PER_RUN * self.slice_len
            };
        let parts = if are_distinct {
            parallel::task_count(work).div_ceil(tiles).min(self.count).max(1)
        } else {
            1
        };
        self.host.for_each_range(tiles * parts, work, &|jobs| {
            for part in jobs.start / tiles..jobs.end.div_ceil(tiles) {
                let own =
                    jobs.start.saturating_sub(part * tiles)..tiles.min(jobs.end - part * tiles);
                let numbers = parallel::part(self.count, parts, part);
                self.walk.for_each_tile(own, |patches, size| task(patches, size, numbers.clone()));
            }
        });
    }

    /// `places` gives the starts, in elements, of a pair's target and source.
    ///
    /// # Safety
    /// `T` is as wide as the elements, every slice is valid, and no source is a target.
    unsafe fn run<T>(
        &self,
        are_distinct: bool,
        places: impl Fn(usize) -> (isize, isize) + Sync,
        action: impl Action<T>,
    ) {
        self.share_out(are_distinct, &|patches, size, numbers| {
            let (target, source) = (patches[0], patches[1]);
            let at = |patch: Patch, row: usize, column: usize| {
                let bytes = row as isize * patch.row_stride + column as isize * patch.column_stride;
                patch.first.wrapping_offset(bytes).cast::<T>()
            };
            let is_packed =
                [target.column_stride, source.column_stride] == [size_of::<T>() as isize; 2];
            // SAFETY: each address is an element of one of the caller's slices.
            unsafe {
                if self.by_runs {
                    for (to, from) in numbers.map(&places) {
                        for row in 0..size.rows {
                            let pair = |column| {
                                (
                                    at(target, row, column).offset(to),
                                    at(source, row, column).offset(from),
                                )
                            };
                            if is_packed {
                                action.on_run(pair(0).0, pair(0).1, size.columns);
                            } else {
                                (0..size.columns)
                                    .map(pair)
                                    .for_each(|(to, from)| action.on_element(to, from));
                            }
                        }
                    }
                    return;
                }
                if numbers.len() <= FEW_PICKS && numbers.len() < size.columns {
                    for row in 0..size.rows {
                        for (to, from) in numbers.clone().map(&places) {
                            for column in 0..size.columns {
                                let target = at(target, row, column).offset(to);
                                action.on_element(target, at(source, row, column).offset(from));
                            }
                        }
                    }
                    return;
                }
                for row in 0..size.rows {
                    for column in 0..size.columns {
                        let (target, source) = (at(target, row, column), at(source, row, column));
                        for (to, from) in numbers.clone().map(&places) {
                            action.on_element(target.offset(to), source.offset(from));
                        }
                    }
                }
            }
        });
    }
}

#[cfg(test)]
mod tests;
