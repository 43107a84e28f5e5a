//! Reductions with so many results that totals for all of them would outweigh the operands. Each
//! thread folds and finishes one block of totals at a time.
//!
//! Blocks end only where the tiles of [`Job::fold_walk`] do, so the results have the same bits.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use nd4rs_core::walk::Walk;
use nd4rs_core::{Dims, Element, Layout, Order, Output, Result, View};
use nd4rs_host::{Host, parallel, simd};
use nd4rs_spec::offset_of;

use super::{Folder, Job, MAX_TASKS};
use crate::failure::Failure;

/// The most totals in a block, which stays in the second-level cache.
const BLOCK_LEN: usize = 8 << 10;

/// With lanes up to this long, clearing and finishing the totals is much of the work.
const SHORT_LANE: usize = 16;

/// With fewer results, the blocks would be too few to share out.
#[inline]
pub(super) fn suit(results: usize, elements: usize) -> bool {
    results >= BLOCK_LEN * if elements <= SHORT_LANE * results { 3 } else { 64 }
}

/// A walk whose last operand is the totals, cut so that each block has a packed run of them.
struct Blocks<'a> {
    walk: Walk<'a>,
    /// For each axis of the walk, in totals. It is zero for one that is reduced.
    strides: Dims,
    /// A block has a range of this axis, and one index of each kept axis outside it.
    axis: usize,
    ranges: Vec<Range<usize>>,
    /// The parts of a block's columns that are tiled separately.
    column_parts: usize,
    count: usize,
}

impl<'a> Blocks<'a> {
    fn new(job: &Job, walk: Walk<'a>, width: usize) -> Self {
        let (axes, operand) = (walk.axes(), job.inputs.len());
        let strides: Dims =
            axes.iter().map(|axis| axis.strides[operand] as usize / width).collect();
        let axis = (0..axes.len())
            .filter(|&axis| (1..=BLOCK_LEN).contains(&strides[axis]))
            .max_by_key(|&axis| strides[axis])
            .expect("the innermost kept axis is packed");
        let column_parts = match job.shared_axis(&walk) {
            (0, parts) => parts,
            _ => 1,
        };
        let (parts, step, column_parts) = if axis == 0 {
            (column_parts, BLOCK_LEN - BLOCK_LEN % walk.full_tile_columns(), 1)
        } else {
            (1, BLOCK_LEN / strides[axis], column_parts)
        };
        let len = axes[axis].len;
        let ranges: Vec<_> = (0..parts)
            .map(|index| parallel::part(len, parts, index))
            .flat_map(|part| part.clone().step_by(step).map(move |at| at..part.end.min(at + step)))
            .collect();
        let count = job.output.len() / (len * strides[axis]) * ranges.len();
        Self { walk, strides, axis, ranges, column_parts, count }
    }

    /// A block's part of the walk, and its run among all the totals.
    fn block(&self, number: usize) -> (Walk<'a>, Range<usize>) {
        let (axes, stride) = (self.walk.axes(), self.strides[self.axis]);
        let range = &self.ranges[number % self.ranges.len()];
        let start = (number / self.ranges.len() * axes[self.axis].len + range.start) * stride;
        let mut walk = self.walk.narrowed(self.axis, range.clone());
        for outer in (0..axes.len()).filter(|&outer| self.strides[outer] > stride) {
            let index = start / self.strides[outer] % axes[outer].len;
            walk = walk.narrowed(outer, index..index + 1);
        }
        (walk, start..start + range.len() * stride)
    }
}

impl Job<'_> {
    /// The output overlaps no input. Returns false, leaving it unfinished, if a total needs rescue.
    pub(super) fn run_in_blocks<Total: Element>(
        &self,
        folder: Folder,
        identity: Total,
        output: Output,
    ) -> Result<bool> {
        let kept = self.totals_layout()?;
        // SAFETY: the view gives only strides, since each block moves it to that block's totals.
        let totals = unsafe {
            View::from_raw(std::ptr::dangling_mut::<Total>().cast(), Total::DTYPE, &kept)
        };
        let blocks = Blocks::new(self, self.walk(totals), size_of::<Total>());
        let (laid_as_output, rank) = (self.in_output_shape(kept.clone())?, output.rank());
        let mut axes: Dims = (0..rank).filter(|&axis| output.shape()[axis] > 1).collect();
        axes.sort_by_key(|&axis| -laid_as_output.broadcast_stride(axis, rank));
        let in_order_of_totals = output.select(axes)?;
        let results = [output.view().relaid(&in_order_of_totals)];

        let tasks = self.host.threads().min(MAX_TASKS);
        let room = self.host.scratch(Total::DTYPE, &[tasks, BLOCK_LEN], Order::RowMajor)?;
        let (room, alone) = (room.view(), Job { host: &Host::with_threads(1), ..*self });
        let (next, needs_rescue) = (AtomicUsize::new(0), AtomicBool::new(false));
        let failure = Failure::default();
        self.host.for_each(tasks, &|task| {
            let first = room.typed::<Total>().cast_mut().wrapping_add(task * BLOCK_LEN);
            let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            for number in numbers.take_while(|&n| n < blocks.count && !needs_rescue.load(Relaxed)) {
                let (mut walk, run) = blocks.block(number);
                // SAFETY: this row of the scratch is the task's own, and no block is longer.
                let cleared = unsafe { std::slice::from_raw_parts_mut(first, run.len()) };
                simd::dispatch(
                    #[inline(always)]
                    || cleared.fill(identity),
                );
                walk.rebase(self.inputs.len(), first.cast());
                for index in 0..blocks.column_parts {
                    let columns = parallel::part(walk.axes()[0].len, blocks.column_parts, index);
                    let part = walk.narrowed(0, columns);
                    // SAFETY: the block's totals are that row.
                    unsafe { self.fold_tiles(folder, &part, 0..part.tile_count()) };
                }
                // SAFETY: the row is as above. `results` is a view of the output, and only this
                // task writes the block's run of it.
                let (totals, results) = unsafe {
                    (std::slice::from_raw_parts(first, run.len()), View::as_outputs(&results)[0])
                };
                if self.summed().is_some_and(|summed| summed.needs_rescue(totals)) {
                    needs_rescue.store(true, Relaxed);
                } else {
                    failure.attempt(|| alone.finish_run(totals, run.start, results));
                }
            }
        });
        failure.into_result().map(|()| !needs_rescue.into_inner())
    }

    /// Writes the results from number `start` on, in row-major order, as few boxes.
    fn finish_run<Total: Element>(
        &self,
        mut totals: &[Total],
        mut start: usize,
        results: Output,
    ) -> Result<()> {
        let (shape, rank) = (results.shape(), results.rank());
        while !totals.is_empty() {
            let (axis, inner) = (0..rank)
                .map(|axis| (axis, shape[axis + 1..].iter().product::<usize>()))
                .find(|&(_, inner)| start.is_multiple_of(inner) && inner <= totals.len())
                .expect("a slice of the last axis is one result");
            let len = (totals.len() / inner).min(shape[axis] - start / inner % shape[axis]);
            let part = results.select(axis..rank)?.shortened(0, len)?;
            let (now, later) = totals.split_at(part.len());
            self.finish_in_range(
                View::of_slice(now, &Layout::dense(part.shape(), Order::RowMajor)?),
                results.part(offset_of(results.layout(), rank, start), &part),
            );
            (totals, start) = (later, start + now.len());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use nd4rs_core::DType;
    use nd4rs_spec::Reduction;

    use super::*;
    use crate::fold::{Sum, fold_tile};

    #[test]
    #[cfg_attr(miri, ignore = "too slow")]
    fn blocks_give_the_bits_of_one_set_of_totals() {
        let mut random = fastrand::Rng::with_seed(3);
        let cases: [(&[usize], &[bool]); 5] = [
            (&[9, 70_001], &[true, false]),
            (&[3, 9, 17_003], &[false, true, false]),
            (&[7, 9, 5001], &[false, true, false]),
            (&[40_001, 3], &[false, true]),
            (&[2, 131, 151, 2], &[true, false, false, false]),
        ];
        let values: Vec<f32> = (0..640_000).map(|_| random.f32()).collect();
        for (shape, reduced) in cases {
            let sides = shape.iter().zip(reduced).filter(|side| !side.1).map(|side| *side.0);
            let kept = Layout::dense(&Dims::from_iter(sides), Order::RowMajor).unwrap();
            for order in [Order::RowMajor, Order::ColumnMajor] {
                let layout = Layout::dense(shape, order).unwrap();
                let [whole, blocked] = [false, true].map(|is_blocked| {
                    let mut sums = vec![-1.0_f64; kept.len()];
                    let output = Output::of_slice(&mut sums, &kept);
                    let job = Job {
                        host: &Host::with_threads(3),
                        reduction: Reduction::SUM,
                        rescue: None,
                        inputs: &[View::of_slice(&values, &layout)],
                        reduced,
                        params: &[0.0; _],
                        output: output.view(),
                        computed: DType::F32,
                        map: None,
                    };
                    let folder = Folder { folded: DType::F32, fold_tile: fold_tile::<f32, Sum> };
                    if is_blocked {
                        assert!(job.run_in_blocks(folder, 0.0_f64, output).unwrap());
                    } else {
                        job.run_in_sets::<f32, Sum>(folder, output).unwrap();
                    }
                    sums
                });
                assert!(whole == blocked, "{shape:?} {order:?}");
            }
        }
    }
}
