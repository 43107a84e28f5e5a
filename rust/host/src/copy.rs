//! Copies between any layouts and types.

use nd4rs_core::walk::{Patch, TILE_LEN, TileSize, Walk};
use nd4rs_core::{DType, Order, Output, Result, Tensor, View, broadcasts_to};

use crate::Host;
use crate::simd::GROUP;
use crate::staging::Stage;
use crate::transfer::{convert, rearrange};

impl Host {
    /// Copies `source`, broadcast and converted as needed, into `target`. The two either coincide
    /// or do not overlap.
    pub fn copy(&self, source: View, target: Output) {
        if target.is_empty() || source.coincides(&target) {
            return;
        }
        assert!(!source.overlaps(&target), "a copy's operands overlap");
        let mut patches = [Patch::packed(target.first(), target.dtype(), 0); 2];
        if source.is_dense_like(&target) {
            return self.copy_run(source, target);
        } else if source.len() == 1 && target.len() > TILE_LEN && target.is_dense(target.order()) {
            return self.fill_run(source, target);
        } else if let Some(size) = as_one_tile(&[target.view(), source], &mut patches) {
            // SAFETY: the patches cover the two disjoint views.
            return Stage::with(|stage| unsafe { stage.transfer(patches[1], patches[0], size) });
        }
        let walk = Walk::new(&[target.view(), source]);
        // SAFETY: the walk is over two disjoint views, and tasks have different tiles.
        self.for_each_range(walk.tile_count(), 2 * target.len(), &|tiles| unsafe {
            copy_tiles(&walk, tiles)
        });
    }

    /// The views are dense alike, and disjoint.
    #[inline]
    fn copy_run(&self, source: View, target: Output) {
        let len = target.len();
        let patches = [source, target.view()].map(|view| Patch::of_dense(view, len));
        // SAFETY: the range is inside both views, and tasks have different ranges.
        let copy_range = |start: usize, end: usize| unsafe {
            let [from, to] = [0, 1].map(|i| Patch {
                first: patches[i].first.add(start * patches[i].dtype.width()),
                ..patches[i]
            });
            if from.dtype == to.dtype {
                to.first.copy_from_nonoverlapping(from.first, (end - start) * to.dtype.width());
            } else {
                convert(from, to, end - start);
            }
        };
        self.for_each_range(len.div_ceil(GROUP), 2 * len, &|groups| {
            copy_range(groups.start * GROUP, len.min(groups.end * GROUP))
        });
    }

    /// `target` is dense, and apart from the one element of `source`.
    fn fill_run(&self, source: View, target: Output) {
        let (len, dtype) = (target.len(), target.dtype());
        let patches = [Patch::of_dense(source, 1), Patch::of_dense(target.view(), len)];
        // Nothing is read, so a byte costs an eighth of a streamed element.
        self.for_each_range(len.div_ceil(TILE_LEN), len * dtype.width() / 8, &|tiles| {
            let (start, end) = (tiles.start * TILE_LEN, len.min(tiles.end * TILE_LEN));
            let [from, all] = patches;
            let mut word = 0_u64;
            let value = Patch::packed((&raw mut word).cast(), dtype, 1);
            let to = Patch { first: all.first.wrapping_add(start * dtype.width()), ..all };
            // SAFETY: the word holds any element, and tasks have different ranges of the target.
            unsafe {
                Stage::with(|stage| stage.transfer(from, value, TileSize { rows: 1, columns: 1 }));
                let size = TileSize { rows: 1, columns: end - start };
                rearrange(Patch { column_stride: 0, ..value }, to, size);
            }
        });
    }

    /// A dense copy of `source`.
    pub fn duplicate(&self, source: View, dtype: DType, order: Order) -> Result<Tensor> {
        let tensor = self.scratch(dtype, source.shape(), order)?;
        self.copy(source, tensor.output());
        Ok(tensor)
    }
}

/// Copies operand 1 of `walk` into operand 0.
///
/// # Safety
/// Both are valid and disjoint, and nothing else touches those tiles of operand 0 meanwhile.
pub unsafe fn copy_tiles(walk: &Walk, tiles: std::ops::Range<usize>) {
    Stage::with(|stage| {
        // SAFETY: the caller's guarantees.
        walk.for_each_tile(tiles, |patches, size| unsafe {
            stage.transfer(patches[1], patches[0], size)
        })
    });
}

/// Sets a patch for each view, if the first is small and all can be crossed without a [`Walk`],
/// which would cost more to plan than to take.
#[inline(always)]
pub fn as_one_tile(views: &[View], patches: &mut [Patch]) -> Option<TileSize> {
    let lead = &views[0];
    // A tile reads a value for each row, even if the rows are empty.
    if !(1..=TILE_LEN).contains(&lead.len()) {
        return None;
    }
    if views.iter().all(|view| view.is_dense_like(lead) || view.len() == 1) {
        for (view, patch) in views.iter().zip(patches) {
            *patch = Patch::of_dense(*view, lead.len());
            patch.column_stride *= isize::from(view.len() == lead.len());
        }
        return Some(TileSize { rows: 1, columns: lead.len() });
    }
    let (&[rows, columns], &[down, across]) = (lead.shape(), lead.strides()) else { return None };
    let is_column_major = columns == 1 || (rows > 1 && down < across);
    for (view, patch) in views.iter().zip(patches) {
        assert!(broadcasts_to(view.shape(), lead.shape()), "{views:?} do not broadcast");
        let stride = |is_down: bool| {
            view.broadcast_stride(usize::from(!is_down), 2) * view.dtype().width() as isize
        };
        let (row_stride, column_stride) = (stride(!is_column_major), stride(is_column_major));
        *patch = Patch {
            first: view.first().cast_mut(),
            dtype: view.dtype(),
            row_stride,
            column_stride,
        };
    }
    Some(if is_column_major {
        TileSize { rows: columns, columns: rows }
    } else {
        TileSize { rows, columns }
    })
}

#[cfg(test)]
mod tests {
    use nd4rs_testing::{Sample, random_shape};

    use super::*;

    #[test]
    fn every_pair_of_types_and_layouts_keeps_the_values() {
        let mut random = fastrand::Rng::with_seed(4);
        for &from in DType::ALL {
            for &to in DType::ALL.iter().step_by(if cfg!(miri) { 3 } else { 1 }) {
                let shape = random_shape(&mut random);
                let source = Sample::new(&mut random, from, &shape, 0..2);
                let target = Sample::new(&mut random, to, &shape, 0..2);
                Host::default().copy(source.view(), target.output());
                assert_eq!(target.values(), source.values(), "{from} to {to}");
                target.assert_gaps_untouched();
            }
        }
    }

    #[test]
    #[cfg_attr(miri, ignore = "too slow")]
    fn one_value_fills_a_long_run_of_any_type() {
        let host = Host::with_threads(3);
        for (&dtype, len) in DType::ALL.iter().zip([1025, 300_001].into_iter().cycle()) {
            let filled = host.scratch(dtype, &[len], Order::RowMajor).unwrap();
            host.copy(View::scalar(&1_i16), filled.output());
            let mut values = vec![0.0_f64; len];
            host.copy(filled.view(), Output::of_slice(&mut values, filled.view().layout()));
            assert_eq!(values, vec![1.0; len], "{dtype}");
        }
    }

    #[test]
    #[cfg_attr(miri, ignore = "too slow")]
    fn matrices_of_any_sides_are_transposed() {
        let (host, mut random) = (Host::default(), fastrand::Rng::with_seed(5));
        for _ in 0..200 {
            let shape = [random.usize(1..50), random.usize(1..50)];
            let source = Sample::new(&mut random, DType::F32, &shape, -999..999);
            let target = Sample::new(&mut random, DType::F32, &shape, 0..1);
            let by_columns = host.duplicate(source.view(), DType::F32, Order::ColumnMajor).unwrap();
            let by_rows = host.duplicate(by_columns.view(), DType::F32, Order::RowMajor).unwrap();
            host.copy(by_rows.view(), target.output());
            assert_eq!(target.values(), source.values(), "{shape:?}");
            target.assert_gaps_untouched();
        }
    }
}
