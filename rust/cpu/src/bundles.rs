//! Runs a kernel on many lanes side by side, so that each element of a vector belongs to another
//! lane. That suits lanes that are too short to fill vectors, and those that do not lie packed.

use std::ops::{Deref, DerefMut, Index, IndexMut, Range};

use nd4rs_core::walk::{Patch, TILE_LEN, TileSize, Walk};
use nd4rs_core::{DType, Element, Layout, Order, Output, Result, Tensor, View};
use nd4rs_host::simd::{self, GROUP};
use nd4rs_host::staging::Stage;
use nd4rs_host::{Host, parallel};
use smallvec::SmallVec;

use crate::failure::Failure;

/// A packed lane that is longer pays for a call of its own.
const LONGEST_PACKED: usize = 64;
/// Longer lanes would not stay in the second-level cache.
const LONGEST: usize = 2048;
/// With fewer lanes, most of a bundle would be idle.
const FEWEST_LANES: usize = GROUP / 2;
/// Fewer elements in packed lanes do not pay for the planning.
const FEWEST_PACKED: usize = 1024;

/// The elements that are staged at once, as far as [`WIDTHS`] allows.
const STAGED_LEN: usize = 4096;
/// How many lanes are staged at once. The least still reads several cache lines in a row.
const WIDTHS: [usize; 2] = [4 * GROUP, 16 * GROUP];
const TASKS_PER_THREAD: usize = 4;

/// One value for each lane of a bundle.
pub(crate) type Group<T> = [T; GROUP];

/// A group from a function of the lane's number.
#[inline(always)]
// `array::from_fn` would not be compiled for the caller's instruction set.
#[allow(clippy::needless_range_loop)]
pub(crate) fn each<T: Copy + Default>(value: impl Fn(usize) -> T) -> Group<T> {
    let mut group = [T::default(); GROUP];
    for lane in 0..GROUP {
        group[lane] = value(lane);
    }
    group
}

/// [`GROUP`] lanes, indexed by the place along them.
#[derive(Clone, Copy)]
pub(crate) struct Bundle<Groups> {
    groups: Groups,
    step: usize,
    /// The length of each lane.
    pub len: usize,
    /// The lanes from this number on hold anything, and their results are dropped.
    pub count: usize,
}

pub(crate) type Source<'a, T> = Bundle<&'a [Group<T>]>;
pub(crate) type Target<'a, T> = Bundle<&'a mut [Group<T>]>;

impl<T, Groups: Deref<Target = [Group<T>]>> Index<usize> for Bundle<Groups> {
    type Output = Group<T>;

    #[inline(always)]
    fn index(&self, place: usize) -> &Group<T> {
        simd::keep_loop_whole();
        &self.groups[place * self.step]
    }
}

impl<T, Groups: DerefMut<Target = [Group<T>]>> IndexMut<usize> for Bundle<Groups> {
    #[inline(always)]
    fn index_mut(&mut self, place: usize) -> &mut Group<T> {
        &mut self.groups[place * self.step]
    }
}

/// As [`crate::lanes::for_each_lane`], for a kernel that is `#[inline(always)]` and is told whether
/// it may fuse its multiply-adds. Returns false, having done nothing, if the lanes do not suit.
#[inline]
pub(crate) fn for_each_bundle<I: Element, O: Element, const N: usize>(
    host: &Host,
    along: &[bool],
    inputs: [View; N],
    output: Output,
    work: usize,
    kernel: impl Fn([Source<I>; N], &mut Target<O>, bool) + Sync,
) -> Result<bool> {
    if !suits(inputs[0], along) {
        return Ok(false);
    }
    let mut operands: SmallVec<[(View, DType); 3]> =
        inputs.iter().map(|&input| (input, I::DTYPE)).collect();
    operands.push((output.view(), O::DTYPE));
    drive(host, along, &operands, work, &|staged, count| {
        // SAFETY: `drive` passes scratch of the requested types, a separate one for each operand.
        simd::dispatch_with_fma(
            #[inline(always)]
            |has_fma| unsafe {
                for first in (0..count).step_by(GROUP) {
                    let count = GROUP.min(count - first);
                    let inputs = std::array::from_fn(|i| {
                        staged[i].bundle(&*staged[i].groups_from::<I>(first), count)
                    });
                    let output = &mut *staged[N].groups_from::<O>(first);
                    kernel(inputs, &mut staged[N].bundle(output, count), has_fma);
                }
            },
        );
    })
}

#[inline]
fn suits(x: View, along: &[bool]) -> bool {
    let (mut len, mut is_packed) = (1, true);
    for axis in (0..x.rank()).rev().filter(|&axis| along[axis] && x.shape()[axis] != 1) {
        is_packed &= x.strides()[axis] == len as isize;
        len *= x.shape()[axis];
    }
    let is_worthwhile =
        if is_packed { len <= LONGEST_PACKED && x.len() >= FEWEST_PACKED } else { len <= LONGEST };
    is_worthwhile && !x.is_empty() && x.len() >= FEWEST_LANES * len
}

/// An operand's scratch, with a row for each place and a column for each lane.
#[derive(Clone, Copy)]
struct Staged {
    rows: Patch,
    len: usize,
    width: usize,
    /// In the operand's own memory, the bytes from one place of a lane to the next.
    lane_stride: isize,
}

impl Staged {
    /// All that lies from a lane's first element on.
    #[inline(always)]
    fn groups_from<T>(&self, lane: usize) -> *mut [Group<T>] {
        let first = self.rows.first.cast::<T>().wrapping_add(lane);
        std::ptr::slice_from_raw_parts_mut(first.cast(), (self.len * self.width - lane) / GROUP)
    }

    #[inline(always)]
    fn bundle<Groups>(&self, groups: Groups, count: usize) -> Bundle<Groups> {
        Bundle { groups, step: self.width / GROUP, len: self.len, count }
    }

    /// Covers the lanes that start in a tile with pairs of patches, the operand's and the scratch's.
    fn for_each_part(
        &self,
        starts: Patch,
        size: TileSize,
        mut visit: impl FnMut(Patch, Patch, TileSize),
    ) {
        let at = |patch: Patch, place: usize, stride: isize| Patch {
            first: patch.first.wrapping_offset(place as isize * stride),
            row_stride: stride,
            ..patch
        };
        let own_at = |place| at(starts, place, self.lane_stride);
        let row_at = |place| at(self.rows, place, self.rows.row_stride);
        if size.rows == 1 {
            let step = TILE_LEN / size.columns;
            for place in (0..self.len).step_by(step) {
                let part = TileSize { rows: step.min(self.len - place), ..size };
                visit(own_at(place), row_at(place), part);
            }
        } else {
            for place in 0..self.len {
                let row = Patch::packed(row_at(place).first, self.rows.dtype, size.columns);
                visit(Patch { row_stride: starts.row_stride, ..own_at(place) }, row, size);
            }
        }
    }
}

/// The last operand is a view of the output. The kernel gets the number of lanes that are staged.
fn drive(
    host: &Host,
    along: &[bool],
    operands: &[(View, DType)],
    work: usize,
    kernel: &(dyn Fn(&[Staged], usize) + Sync),
) -> Result<bool> {
    let axes = |marked: bool| (0..along.len()).filter(move |&axis| along[axis] == marked);
    let (mut lanes, mut kept) = (Vec::new(), Vec::new());
    for (view, _) in operands {
        let lane = view.select(axes(true))?;
        let Some(evenly_spaced) = lane.reshaped(&[lane.len()]) else { return Ok(false) };
        lanes.push(evenly_spaced);
        kept.push(view.select(axes(false))?);
    }
    assert!(kept.iter().all(|it| it.shape() == kept[0].shape()), "operands differ in their lanes");
    let starts: SmallVec<[View; 3]> =
        operands.iter().zip(&kept).map(|((view, _), layout)| view.relaid(layout)).collect();
    let wanted = (STAGED_LEN / lanes[0].len()).clamp(WIDTHS[0], WIDTHS[1]);
    let width = wanted.min(kept[0].len()).next_multiple_of(GROUP);
    let mut walk = Walk::new(&starts);
    walk.widen_tiles(width, width);
    let (job, failure) = (Job { host, operands, lanes, walk, width }, Failure::default());
    let tiles = job.walk.tile_count();
    let tasks = parallel::task_count(work).min(TASKS_PER_THREAD * host.threads()).min(tiles);
    host.for_each(tasks, &|task| {
        failure.attempt(|| job.run(parallel::part(tiles, tasks, task), kernel));
    });
    failure.into_result().map(|()| true)
}

struct Job<'a> {
    host: &'a Host,
    operands: &'a [(View<'a>, DType)],
    /// For each operand, one lane as a vector.
    lanes: Vec<Layout>,
    /// Over the lanes' first elements.
    walk: Walk<'a>,
    width: usize,
}

impl Job<'_> {
    fn run(&self, tiles: Range<usize>, kernel: &dyn Fn(&[Staged], usize)) -> Result<()> {
        let mut scratch: SmallVec<[Tensor; 3]> = SmallVec::new();
        let mut staged: SmallVec<[Staged; 3]> = SmallVec::new();
        for (&(view, dtype), lane) in self.operands.iter().zip(&self.lanes) {
            let tensor = self.host.scratch(dtype, &[lane.len(), self.width], Order::RowMajor)?;
            staged.push(Staged {
                rows: Patch::of_dense(tensor.view(), self.width),
                len: lane.len(),
                width: self.width,
                lane_stride: lane.strides()[0] * view.dtype().width() as isize,
            });
            scratch.push(tensor);
        }
        let (output, inputs) = staged.split_last().expect("the output is an operand");
        Stage::with(|stage| {
            // SAFETY: each part fits a tile, and is of lanes that are this task's and of its own
            // scratch. All of a lane is read before any of it is written.
            self.walk.for_each_tile(tiles, |starts, size| unsafe {
                for (input, &starts) in inputs.iter().zip(starts) {
                    input.for_each_part(starts, size, |own, rows, part| {
                        stage.transfer(own, rows, part)
                    });
                }
                kernel(&staged, size.elements());
                let starts = starts[inputs.len()];
                output
                    .for_each_part(starts, size, |own, rows, part| stage.transfer(rows, own, part));
            });
        });
        Ok(())
    }
}

#[cfg(test)]
mod tests;
