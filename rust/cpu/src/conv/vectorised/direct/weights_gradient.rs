//! The gradient at the weights. The windows are the inner dimension, and vectors run along a
//! filter's weights.

use std::ops::Range;

use nd4rs_core::Result;
use nd4rs_spec::number::Number;

use super::super::jobs::{Cut, share_out, steps};
use super::super::partial_sums::{self, PartialSums};
use super::super::problem::Problem;
use super::super::tile::{Addend, WIDEST, strips};
use super::super::vector::RealVector;
use super::patches::{Patches, Rows, Sliding};
use super::planes::{Planes, Strip, multiply_strip};
use super::{deepest, dense, longest_panels, pixels_under, upcoming};
use crate::gemm::product::Matrix;

/// # Safety
/// As for [`super::solve`].
pub unsafe fn solve<V: RealVector>(problem: &Problem<V::Element>) -> Result<()> {
    let Problem { host, sizes, .. } = *problem;
    let (image, result) = (Planes::of(problem.image), Planes::of(problem.result));
    let (sliding, taps) = (Sliding::new(sizes.slides)?, sizes.taps());
    let blocks = Cut::at_most(sizes.examples * result.len, V::LANES, deepest::<V>());
    let depth = blocks.longest();
    let most_channels = (longest_panels::<V>(depth) / taps).max(1);
    let grain = V::PANEL.min(1 << most_channels.ilog2());
    let chunks = Cut::at_most(sizes.channels, grain, most_channels);
    // The padding keeps the rows that are transposed together in different cache sets.
    let row_stride = depth + V::PANEL;
    let most_rows = (chunks.longest() * taps).next_multiple_of(V::PANEL);
    let staged_rows = taps * STAGED_CHANNELS.min(chunks.longest());
    let lengths = [staged_rows * row_stride, most_rows * depth, WIDEST * depth];
    let write = |sums: PartialSums<V::Element>| {
        let parts = Cut::into_parts(blocks.parts, 1, sums.parts);
        let others = host.threads().div_ceil(sizes.groups * sums.parts);
        // Jobs share out whole chunks, since the last weights of one round differently.
        let chunk_parts = Cut::into_parts(
            chunks.parts,
            1,
            if chunks.parts.is_multiple_of(others) || chunks.parts > 4 * others {
                others
            } else {
                1
            },
        );
        let filter_parts =
            Cut::into_parts(sizes.filters, WIDEST, others.div_ceil(chunk_parts.parts));
        let grid = [sizes.groups, sums.parts, chunk_parts.parts, filter_parts.parts];
        share_out(&host, grid, lengths, &|[group, part, chunk_part, filter_part], buffers| {
            let [rows, panels, spare] = buffers;
            let staging = dense(rows, row_stride).transposed();
            let image = image.after_channels(group * sizes.channels);
            let result = result.after_channels(group * sizes.filters);
            let own_chunks = chunk_parts.part(chunk_part);
            let own = chunks.part(own_chunks.start).start..chunks.part(own_chunks.end - 1).end;
            for (number, block) in parts.part(part).enumerate() {
                let positions = blocks.part(block);
                let patches =
                    Patches::new(&sliding, positions.clone(), V::LANES, image.example_stride)?;
                let addend = if number == 0 { Addend::Nothing } else { Addend::Target };
                for channels in own_chunks.clone().map(|chunk| chunks.part(chunk)) {
                    let next = &mut upcoming(
                        image,
                        &pixels_under(&sizes, &positions),
                        &channels,
                        own.clone(),
                    );
                    let (planes, len) =
                        (image.after_channels(channels.start), channels.len() * taps);
                    let gradient = sums.of(part, group).from(channels.start * taps, 0);
                    // SAFETY: the caller's guarantees. The buffers fit the longest block and chunk,
                    // and this job alone has these weights of this part.
                    unsafe {
                        let sides = [channels.len(), taps, positions.len()];
                        gather_transposed::<V>(&patches, planes, sides, staging, panels);
                        for filters in strips(filter_parts.part(filter_part)) {
                            let target = Planes::of_matrix(gradient.from(0, filters.start), len);
                            let strip = strip_of(result, &positions, filters, spare);
                            multiply_strip::<V>(panels, &strip, addend, target, 0..len, next);
                        }
                    }
                }
            }
            Ok(())
        })
    };
    // SAFETY: the caller's guarantees.
    unsafe { partial_sums::add_up(problem, blocks.parts, &write) }
}

/// Some positions of some channels: where they lie if they are in one example, and else in `spare`.
///
/// # Safety
/// The planes have them, and `spare` has room.
unsafe fn strip_of<T: Number>(
    planes: Planes<T>,
    positions: &Range<usize>,
    columns: Range<usize>,
    spare: *mut T,
) -> Strip<T> {
    let (planes, depth) = (planes.after_channels(columns.start), positions.len());
    let (mut b, places) = planes.runs(positions.clone()).next().expect("a block has positions");
    let next = b.from(0, columns.len());
    if places.len() < depth {
        b = dense(spare, depth);
        // SAFETY: the caller's guarantees.
        unsafe { planes.read(positions.clone(), columns.len(), b) };
    }
    Strip { b, depth, columns, next }
}

/// The channels whose patches are gathered at once, on their way to being transposed.
const STAGED_CHANNELS: usize = 8;

/// Packs panels whose lanes are the channels and taps, and whose depth is the windows.
///
/// # Safety
/// As for [`Patches::gather`]. `staging` has a row, in whole vectors, for each tap of
/// [`STAGED_CHANNELS`], or of all the channels if those are fewer.
unsafe fn gather_transposed<V: RealVector>(
    patches: &Patches,
    image: Planes<V::Element>,
    [channels, taps, depth]: [usize; 3],
    staging: Matrix<V::Element>,
    panels: *mut V::Element,
) {
    let rows = Rows { row_stride: staging.row_stride as usize, panel_stride: V::PANEL };
    let lanes_from = |row: usize| {
        dense(panels.wrapping_add(row / V::PANEL * V::PANEL * depth), V::PANEL)
            .from(row % V::PANEL, 0)
    };
    // SAFETY: the caller's guarantees, and each copy stays in one panel.
    unsafe {
        if !(channels * taps).is_multiple_of(V::LANES) {
            // Lanes that nothing fills could hold values that are slow to multiply.
            lanes_from(channels * taps / V::PANEL * V::PANEL)
                .first
                .write_bytes(0, V::PANEL * depth);
        }
        for some in steps(0..channels, STAGED_CHANNELS) {
            patches.gather::<V>(image.after_channels(some.start), some.len(), staging.first, rows);
            for staged in steps(0..some.len() * taps, STAGED_CHANNELS) {
                let target = lanes_from(some.start * taps + staged.start);
                staging.from(staged.start, 0).copy_to(target, staged.len(), depth);
            }
        }
    }
}
