//! Reductions along any axes.
//!
//! A tile is folded in the working type across many lanes, and tiles are gathered in 64 bits, so
//! FLOAT sums stay accurate at any length.

mod blocks;

use std::ops::Range;

use nd4rs_core::memory::scratch;
use nd4rs_core::walk::{MAX_OPERANDS, Patch, TILE_LEN, TileSize, Walk};
use nd4rs_core::{DType, Dims, Element, Layout, Order, Output, Result, View};
use nd4rs_host::copy::as_one_tile;
use nd4rs_host::staging::Stage;
use nd4rs_host::{Host, parallel, simd};
use nd4rs_spec::number::Number;
use nd4rs_spec::reduction::{Reduce, Rescue};
use nd4rs_spec::{Fold, Map, Params, Reduction, with_wide_number};

use crate::fold::{Combine, Foldable, Max, Min, Product, Sum, count_in_rows, fold_tile};
use crate::loops::{self, Loop, Runs, narrow};
use crate::map::map;
use crate::rescue::Summed;

/// With up to this many results, each task gathers its own set; with more, tasks share out the
/// results.
const PRIVATE_RESULTS_UP_TO: usize = 2048;
/// A set of totals pays for itself once so many values go into each.
const LEAST_PER_TOTAL: usize = 128;
/// So many totals are kept on the stack.
const FEW_RESULTS: usize = 32;
const MAX_TASKS: usize = 32;
/// Tasks that share out the innermost axis get at least this much of it each, to keep their runs
/// long.
const MIN_RUN_PER_TASK: usize = 256;

/// The size of a tile that is folded where it lies.
const UNSTAGED_TILE_LEN: usize = 16 << 10;
const UNSTAGED_COLUMNS: usize = 2048;

pub fn reduce(host: &Host, spec: &Reduce, output: Output) -> Result<()> {
    let Reduce { reduction, rescue, computed, params, inputs, reduced } = *spec;
    let test = reduction.map.filter(|formula| formula.yields_bool());
    let (map, computed) = match test
        .and_then(|test| narrow::of(test, computed, params, inputs, DType::Bool))
    {
        Some((run, own)) => (Some((run, DType::Bool)), own),
        None => (reduction.map.map(|it| (loops::of(it, computed), it.yielded(computed))), computed),
    };
    // A count is exact in FLOAT within a tile, and in DOUBLE beyond.
    let folded = if test.is_some() { DType::F32 } else { computed };
    let job = Job {
        host,
        reduction,
        rescue,
        inputs,
        reduced,
        params,
        output: output.view(),
        computed,
        map,
    };
    with_wide_number!(folded, T => match reduction.fold {
        Fold::Sum => job.run::<T, Sum>(output),
        Fold::Product => job.run::<T, Product>(output),
        Fold::Max => job.run::<T, Max>(output),
        Fold::Min => job.run::<T, Min>(output),
    })
}

struct Job<'a> {
    host: &'a Host,
    reduction: Reduction,
    rescue: Option<Rescue>,
    inputs: &'a [View<'a>],
    reduced: &'a [bool],
    params: &'a Params,
    /// Gives the results' shape.
    output: View<'a>,
    computed: DType,
    /// The map's loop, and the type that it yields.
    map: Option<(Loop, DType)>,
}

/// How one fold on one type treats the 64-bit totals.
#[derive(Clone, Copy)]
struct Folder {
    folded: DType,
    fold_tile: unsafe fn(Patch, Patch, TileSize),
}

impl Job<'_> {
    fn run<T: Foldable, F: Combine>(&self, output: Output) -> Result<()> {
        let (x, results) = (self.inputs[0], self.output.len());
        let folder = Folder { folded: T::DTYPE, fold_tile: fold_tile::<T, F> };
        if results == 0 {
            return Ok(());
        }
        let mut patches = [Patch::packed(std::ptr::null_mut(), T::DTYPE, 0); 3];
        let mut few = [F::identity::<T::Total>(); FEW_RESULTS];
        if let Some(size) = self
            .as_one_tile(Patch::packed(few.as_mut_ptr().cast(), T::Total::DTYPE, 1), &mut patches)
        {
            // SAFETY: the patches cover the inputs and the totals.
            Stage::with(|stage| unsafe {
                self.tile(folder, stage, &patches[..=self.inputs.len()], size)
            });
            return self.finish(View::of_slice::<T::Total>(&few, self.output.layout()), output);
        }
        if blocks::suit(results, x.len())
            && !self.inputs.iter().any(|input| input.overlaps(&output))
            && self.run_in_blocks(folder, F::identity::<T::Total>(), output)?
        {
            return Ok(());
        }
        self.run_in_sets::<T, F>(folder, output)
    }

    /// With totals for all the results at once.
    fn run_in_sets<T: Foldable, F: Combine>(&self, folder: Folder, output: Output) -> Result<()> {
        let (x, results) = (self.inputs[0], self.output.len());
        let most_sets = if results <= PRIVATE_RESULTS_UP_TO {
            (x.len() / results / LEAST_PER_TOTAL).max(2)
        } else {
            1
        };
        let sets = parallel::task_count(x.len()).min(MAX_TASKS).min(most_sets);
        let mut totals: Vec<T::Total> = if F::identity::<T::Total>() == T::Total::ZERO {
            scratch::zeros(results * sets)?
        } else {
            scratch::filled(F::identity(), results * sets)?
        };
        let layout = self.fold_into(folder, T::Total::DTYPE, totals.as_mut_ptr().cast(), sets)?;
        let (totals, other_sets) = totals.split_at_mut(results);
        for set in other_sets.chunks(results) {
            totals
                .iter_mut()
                .zip(set)
                .for_each(|(total, &other)| *total = F::combine(*total, other));
        }
        self.finish(View::of_slice(totals, &layout), output)
    }

    /// Sets the patches, inputs then totals, if the job is small and plain. Its totals then lie as
    /// the output does.
    fn as_one_tile(&self, totals: Patch, patches: &mut [Patch; 3]) -> Option<TileSize> {
        let (x, results) = (self.inputs[0], self.output.len());
        if results == 1 {
            patches[self.inputs.len()] = Patch { row_stride: 0, column_stride: 0, ..totals };
            return as_one_tile(self.inputs, patches);
        }
        let (&[rows, columns], [_], is_row_major) =
            (x.shape(), self.inputs, x.is_dense(Order::RowMajor))
        else {
            return None;
        };
        let is_plain = (is_row_major || x.is_dense(Order::ColumnMajor))
            && self.reduced[0] != self.reduced[1]
            && self.output.is_dense(Order::RowMajor);
        if !is_plain || !(1..=TILE_LEN).contains(&x.len()) || results > FEW_RESULTS {
            return None;
        }
        let size = if is_row_major {
            TileSize { rows, columns }
        } else {
            TileSize { rows: columns, columns: rows }
        };
        let stride = |is_across: bool| {
            if self.reduced[usize::from(is_across)] { 0 } else { totals.column_stride }
        };
        patches[0] = Patch::of_dense(x, size.columns);
        patches[1] = Patch {
            row_stride: stride(!is_row_major),
            column_stride: stride(is_row_major),
            ..totals
        };
        Some(size)
    }

    fn lane_len(&self) -> f64 {
        (self.inputs[0].len() / self.output.len()) as f64
    }

    /// The quick pass, if its totals may need rescue.
    #[inline]
    fn summed(&self) -> Option<Summed<'_>> {
        let (rescue, finish) = (self.rescue?, self.reduction.finish?);
        let Self { inputs, reduced, computed, .. } = *self;
        Some(Summed { rescue, finish, inputs, reduced, computed, count: self.lane_len() })
    }

    fn finish(&self, totals: View, output: Output) -> Result<()> {
        if let Some(summed) = self.summed()
            && summed.finish_if_out_of_range(self.host, totals, output)?
        {
            return Ok(());
        }
        self.finish_in_range(totals, output);
        Ok(())
    }

    #[inline]
    fn finish_in_range(&self, totals: View, output: Output) {
        match self.reduction.finish {
            Some(finish) => {
                let finish = Map::new(finish, DType::F64, self.params);
                map(self.host, finish, &[totals, View::scalar(&self.lane_len())], &[output]);
            }
            None => self.host.copy(totals, output),
        }
    }

    /// Folds everything into `sets` consecutive sets of totals. Returns a set's layout in the
    /// output's shape.
    fn fold_into(
        &self,
        folder: Folder,
        dtype: DType,
        totals: *mut u8,
        sets: usize,
    ) -> Result<Layout> {
        let layout = self.totals_layout()?;
        // SAFETY: the caller gave room for this many totals.
        let totals = unsafe { View::from_raw(totals, dtype, &layout) };
        self.fold_walk(folder, &self.walk(totals), totals, sets);
        self.in_output_shape(layout)
    }

    /// The totals lie in the input's memory order, so that a kept inner axis is a packed run in
    /// both.
    #[inline]
    fn totals_layout(&self) -> Result<Layout> {
        let x = self.inputs[0];
        let kept_shape: Dims = x
            .shape()
            .iter()
            .zip(self.reduced)
            .map(|(&size, &gone)| if gone { 1 } else { size })
            .collect();
        let mut memory_order: Dims = (0..x.rank()).rev().collect();
        memory_order.sort_by_key(|&axis| x.strides()[axis].unsigned_abs());
        let layout = Layout::dense_along(&kept_shape, memory_order.into_iter())?;
        assert_eq!(layout.len(), self.output.len(), "a reduction's output has the wrong length");
        Ok(layout)
    }

    #[inline]
    fn in_output_shape(&self, totals: Layout) -> Result<Layout> {
        if totals.len() == 1 {
            return Layout::dense(self.output.shape(), Order::RowMajor);
        }
        let is_squeezed = self.output.rank() != totals.rank();
        if is_squeezed {
            totals.select((0..totals.rank()).filter(|&axis| !self.reduced[axis]))
        } else {
            Ok(totals)
        }
    }

    /// Over the inputs, then the totals.
    #[inline]
    fn walk<'w>(&'w self, totals: View<'w>) -> Walk<'w> {
        let (mut views, count) = ([totals; 3], self.inputs.len());
        views[..count].copy_from_slice(self.inputs);
        let mut walk = Walk::new(&views[..=count]);
        if self.folds_in_place(self.inputs[0].dtype(), walk.axes()[0].strides[0]) {
            walk.widen_tiles(UNSTAGED_TILE_LEN, UNSTAGED_COLUMNS);
        }
        walk
    }

    /// Whether an input of this type and column stride needs no staging.
    #[inline]
    fn folds_in_place(&self, dtype: DType, column_stride: isize) -> bool {
        self.map.is_none() && dtype == self.computed && column_stride == dtype.width() as isize
    }

    fn fold_walk(&self, folder: Folder, walk: &Walk, totals: View, sets: usize) {
        // SAFETY: the walks are of the views, and no two tasks below share a total.
        let fold = |walk: &Walk, tiles| unsafe { self.fold_tiles(folder, walk, tiles) };
        let operand = self.inputs.len();
        if totals.len() <= PRIVATE_RESULTS_UP_TO {
            return self.host.for_each(sets, &|set| {
                let mut walk = walk.clone();
                walk.rebase(
                    operand,
                    totals
                        .first()
                        .cast_mut()
                        .wrapping_add(set * totals.len() * totals.dtype().width()),
                );
                fold(&walk, parallel::part(walk.tile_count(), sets, set));
            });
        }
        let (axis, parts) = self.shared_axis(walk);
        self.host.for_each(parts, &|index| {
            let part = walk.narrowed(axis, parallel::part(walk.axes()[axis].len, parts, index));
            fold(&part, 0..part.tile_count());
        });
    }

    /// The kept axis of the walk along which tasks share out many results, and their number.
    fn shared_axis(&self, walk: &Walk) -> (usize, usize) {
        let operand = self.inputs.len();
        let kept_axes =
            walk.axes().iter().enumerate().filter(|(_, axis)| axis.strides[operand] != 0);
        let most_parts = kept_axes
            .map(|(i, axis)| (if i == 0 { axis.len / MIN_RUN_PER_TASK } else { axis.len }, i))
            .max();
        let (parts, axis) = most_parts.expect("many results mean a kept axis");
        (axis, parts.min(parallel::task_count(self.inputs[0].len())).clamp(1, MAX_TASKS))
    }

    /// # Safety
    /// The walk's operands, inputs then totals, are valid, and nothing else touches the totals of
    /// these tiles meanwhile.
    unsafe fn fold_tiles(&self, folder: Folder, walk: &Walk, tiles: Range<usize>) {
        Stage::with(|stage| {
            // SAFETY: the caller's guarantees.
            walk.for_each_tile(tiles, |patches, size| unsafe {
                self.tile(folder, stage, patches, size)
            })
        });
    }

    /// # Safety
    /// The patches, inputs then totals, are valid for `size`, and nothing else touches those totals
    /// meanwhile.
    #[inline]
    unsafe fn tile(&self, folder: Folder, stage: &mut Stage, patches: &[Patch], size: TileSize) {
        const MAPPED: usize = MAX_OPERANDS - 1;
        let (&totals, inputs) = patches.split_last().expect("the totals are an operand");
        let mut runs: Runs = [std::ptr::null_mut(); MAX_OPERANDS];
        // SAFETY: the caller vouches for the patches; every run is packed and has the type that its
        // loop expects.
        unsafe {
            if self.folds_in_place(inputs[0].dtype, inputs[0].column_stride) {
                return (folder.fold_tile)(inputs[0], totals, size);
            }
            for (i, &input) in inputs.iter().enumerate() {
                runs[i + 1] = stage.read(i, input, size, self.computed);
            }
            let mut values = runs[1];
            if let Some((run, yielded)) = self.map {
                let mapped = stage.slot(MAPPED, yielded, size);
                (runs[0], values) = (mapped.first, mapped.first);
                run(&runs, size.elements(), self.params);
                let counts_rows = yielded == DType::Bool
                    && matches!(self.reduction.fold, Fold::Sum)
                    && totals.column_stride == 0;
                if counts_rows && size.columns >= simd::GROUP {
                    return count_in_rows(mapped, totals, size);
                }
                if yielded != folder.folded {
                    let widened = stage.slot(MAPPED - 1, folder.folded, size);
                    stage.transfer(mapped, widened, size);
                    values = widened.first;
                }
            }
            (folder.fold_tile)(Patch::packed(values, folder.folded, size.columns), totals, size);
        }
    }
}

#[cfg(test)]
mod tests {

    use nd4rs_spec::formulas::arithmetic::MULTIPLY;
    use nd4rs_spec::formulas::comparison::IS_NONZERO;
    use nd4rs_testing::{Sample, indices, random_shape};

    use super::*;

    const SUM: Reduction = Reduction::SUM;
    const NO_PARAMS: &Params = &[0.0; _];

    #[test]
    fn any_axes_of_any_layout_give_the_plain_result() {
        let host = &Host::with_threads(3);
        let mut random = fastrand::Rng::with_seed(6);
        let large = [
            (vec![50, 3000], vec![true, false]),
            (vec![3000, 50], vec![true, false]),
            (vec![3, 3000, 20], vec![true, false, true]),
            (vec![33_001, 3], vec![false, true]),
            (vec![2, 3, 17_001], vec![false, true, false]),
        ];
        for round in 0..nd4rs_testing::rounds(200) {
            let (shape, reduced) =
                large.get(round).filter(|_| !cfg!(miri)).cloned().unwrap_or_else(|| {
                    let shape = random_shape(&mut random);
                    let reduced = shape.iter().map(|_| random.bool()).collect();
                    (shape, reduced)
                });
            let kept: Vec<usize> = shape
                .iter()
                .zip(&reduced)
                .map(|(&size, &gone)| if gone { 1 } else { size })
                .collect();
            let dtype = random.choice([DType::F32, DType::F64, DType::F16, DType::I16]).unwrap();
            let [x, y] = [(); 2].map(|()| Sample::new(&mut random, dtype, &shape, -9..10));
            let [dots, maxima] =
                [(); 2].map(|()| Sample::new(&mut random, DType::F64, &kept, 0..1));
            let dot = Reduction { map: Some(&MULTIPLY), ..SUM };
            reduce(host, &dot.of(&[x.view(), y.view()], &reduced, NO_PARAMS), dots.output())
                .unwrap();
            let largest = Reduction { fold: Fold::Max, ..SUM };
            reduce(host, &largest.of(&[x.view()], &reduced, NO_PARAMS), maxima.output()).unwrap();

            let mut expected = vec![(0.0, f64::MIN); kept.iter().product()];
            for index in indices(&shape) {
                let result = &mut expected
                    [index.iter().zip(&kept).fold(0, |at, (i, size)| at * size + i % size)];
                *result = (result.0 + x.at(&index) * y.at(&index), result.1.max(x.at(&index)));
            }
            assert_eq!(
                dots.values().into_iter().zip(maxima.values()).collect::<Vec<_>>(),
                expected,
                "{shape:?} {reduced:?}"
            );
        }
    }

    #[test]
    #[cfg_attr(miri, ignore = "too slow")]
    fn thin_matrices_are_summed_and_counted_along_either_axis() {
        let (host, mut random) = (&Host::with_threads(3), fastrand::Rng::with_seed(7));
        let count = Reduction { map: Some(&IS_NONZERO), ..SUM };
        for round in 0..200 {
            let shape = [random.usize(30..700), 2 + round % 20];
            let dtype = random.choice([DType::F32, DType::F64, DType::Bool, DType::I8]).unwrap();
            let x = Sample::new(&mut random, dtype, &shape, -2..3);
            for axis in [0, 1] {
                let reduced = [axis == 0, axis == 1];
                let mut expected = [(); 2].map(|()| vec![0.0; shape[1 - axis]]);
                for index in indices(&shape) {
                    expected[0][index[1 - axis]] += x.at(&index);
                    expected[1][index[1 - axis]] += f64::from(x.at(&index) != 0.0);
                }
                for (reduction, expected) in [SUM, count].into_iter().zip(expected) {
                    let results = Sample::new(&mut random, DType::F64, &[expected.len()], 0..1);
                    let inputs = [x.view()];
                    reduce(host, &reduction.of(&inputs, &reduced, NO_PARAMS), results.output())
                        .unwrap();
                    assert_eq!(results.values(), expected, "{inputs:?} along {axis}");
                }
            }
        }
    }

    #[test]
    #[cfg_attr(miri, ignore = "too slow")]
    fn extremes_of_short_rows_are_found_in_any_place_and_keep_a_nan() {
        let (host, mut random) = (&Host::with_threads(3), fastrand::Rng::with_seed(8));
        for columns in [15, 16, 17, 32, 40, 255, 256, 257] {
            let rows = columns + 70;
            let mut values: Vec<f32> = (0..rows * columns).map(|_| random.f32()).collect();
            let special = |row| if row % 7 == 3 { f32::NAN } else { 2.0 + row as f32 };
            (0..rows).for_each(|row| values[row * columns + row % columns] = special(row));
            let [matrix, vector] = [&[rows, columns][..], &[rows]]
                .map(|shape| Layout::dense(shape, Order::RowMajor).unwrap());
            for (fold, sign) in [(Fold::Max, 1.0), (Fold::Min, -1.0)] {
                let signed: Vec<f32> = values.iter().map(|value| sign * value).collect();
                let (inputs, mut found) = ([View::of_slice(&signed, &matrix)], vec![0.0_f32; rows]);
                let spec = Reduction { fold, ..SUM }.of(&inputs, &[false, true], NO_PARAMS);
                reduce(host, &spec, Output::of_slice(&mut found, &vector)).unwrap();
                for (row, found) in found.into_iter().enumerate() {
                    let expected = sign * special(row);
                    assert!(found == expected || (found.is_nan() && expected.is_nan()), "{row}");
                }
            }
        }
    }

    #[test]
    #[cfg_attr(miri, ignore = "too slow")]
    fn a_long_float_sum_stays_accurate() {
        let (values, mut sum) = (vec![0.1_f32; 3_000_000], [0.0_f32]);
        let [long, one] =
            [&[values.len()][..], &[]].map(|shape| Layout::dense(shape, Order::RowMajor).unwrap());
        let (inputs, output) = ([View::of_slice(&values, &long)], Output::of_slice(&mut sum, &one));
        reduce(&Host::default(), &SUM.of(&inputs, &[true], NO_PARAMS), output).unwrap();
        assert!((sum[0] - 300_000.0).abs() < 0.2, "{}", sum[0]);
    }
}
