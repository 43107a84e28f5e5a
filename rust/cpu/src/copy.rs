//! Copies between any layouts and types.

use nd4rs_core::walk::{Patch, TILE_LEN, TileSize, Walk};
use nd4rs_core::{DType, Order, Result, Tensor, View};

use crate::parallel;
use crate::staging::Stage;

/// Copies `source`, broadcast and converted as needed, into `target`. The two either coincide or do not overlap.
pub fn copy(source: View, target: View) {
    if target.is_empty() || source.coincides(&target) {
        return;
    }
    assert!(!source.overlaps(&target), "a copy's operands overlap");
    if target.can_be_on_device() && nd4rs_cuda::map::copy(source, target) {
        return;
    }
    // Reading arguments, such as axes, into plain memory leaves the rest of an op on its GPU.
    let is_fetch = source.can_be_on_device() && !target.can_be_on_device();
    let source = if is_fetch { source.fetched().unwrap_or_else(|error| error.raise()) } else { source };
    if let Some((size, [from, to])) = as_one_run([source, target], &target) {
        // SAFETY: the patches cover the two disjoint views.
        return Stage::with(|stage| unsafe { stage.transfer(from, to, size) });
    }
    let walk = Walk::new(&[target, source]);
    // SAFETY: the walk is over two disjoint views, and tasks have different tiles.
    parallel::for_each_range(walk.tile_count(), 2 * target.len(), &|tiles| unsafe { copy_tiles(&walk, tiles) });
}

/// Copies operand 1 of `walk` into operand 0.
///
/// # Safety
/// Both are valid and disjoint, and nothing else touches those tiles of operand 0 meanwhile.
pub(crate) unsafe fn copy_tiles(walk: &Walk, tiles: std::ops::Range<usize>) {
    Stage::with(|stage| {
        // SAFETY: the caller's guarantees.
        walk.for_each_tile(tiles, |patches, size| unsafe { stage.transfer(patches[1], patches[0], size) })
    });
}

/// The patch of `view` in a single run over `lead`, if it is small and needs no iterator.
#[inline]
pub(crate) fn run_patch(view: &View, lead: &View) -> Option<Patch> {
    let packed = Patch::packed(view.first(), view.dtype(), lead.len());
    if lead.len() > TILE_LEN {
        None
    } else if view.is_dense_like(lead) {
        Some(packed)
    } else {
        (view.len() == 1).then_some(Patch { column_stride: 0, ..packed })
    }
}

#[inline]
fn as_one_run(views: [View; 2], lead: &View) -> Option<(TileSize, [Patch; 2])> {
    Some((TileSize { rows: 1, columns: lead.len() }, [run_patch(&views[0], lead)?, run_patch(&views[1], lead)?]))
}

/// A dense copy of `source`.
pub fn duplicate(source: View, dtype: DType, order: Order) -> Result<Tensor> {
    let tensor = Tensor::new(dtype, source.shape(), order)?;
    copy(source, tensor.view());
    Ok(tensor)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Sample, random_shape};

    #[test]
    fn every_pair_of_types_and_layouts_keeps_the_values() {
        let mut random = fastrand::Rng::with_seed(4);
        for &from in DType::ALL {
            for &to in DType::ALL {
                let shape = random_shape(&mut random);
                let source = Sample::new(&mut random, from, &shape, 0..2);
                let target = Sample::new(&mut random, to, &shape, 0..2);
                copy(source.view(), target.view());
                assert_eq!(target.values(), source.values(), "{from} to {to}");
                target.assert_gaps_untouched();
            }
        }
    }
}
