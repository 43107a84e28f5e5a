//! Any convolution, as products whose patches are gathered while they are packed, a cache's worth
//! at a time. Vectors run along the windows, so weights are broadcast from where they lie.

mod patches;
mod planes;
mod weights_gradient;

use std::ops::Range;

use nd4rs_core::Result;
use nd4rs_spec::number::Number;

use self::patches::{Patches, Rows, Sliding};
use self::planes::{Planes, Upcoming, for_each_strip, multiply_strip, packing_len};
use super::jobs::{Cut, share_out, shifted};
use super::problem::{Problem, Sizes, Sought, Weights};
use super::tile::{Addend, WIDEST};
use super::vector::RealVector;
use crate::gemm::product::Matrix;

/// The inner dimension is taken in pieces of about so many bytes, so that a strip stays in the
/// first-level cache while panels stream through.
const DEPTH_BYTES: usize = 1024;

/// With this many jobs for each thread, it does not matter whether they share out evenly.
const AMPLE_JOBS: usize = 6;
/// So many threads would gather the same windows too often if they shared out only the filters.
const MANY_THREADS: usize = 4;

/// # Safety
/// The processor has `V`, and the problem is valid, with each plane one run.
pub unsafe fn solve<V: RealVector>(problem: &Problem<V::Element>) -> Result<()> {
    let Problem { sizes, image, weights, result, .. } = *problem;
    // SAFETY: the caller's guarantees. With image and result exchanged, a pointwise problem is valid.
    unsafe {
        match problem.sought {
            Sought::Result => forward::<V>(problem),
            Sought::Image if sizes.is_pointwise() => forward::<V>(&Problem {
                sizes: Sizes { channels: sizes.filters, filters: sizes.channels, ..sizes },
                image: result,
                weights: Weights { of_first_group: weights.of_first_group.transposed(), ..weights },
                result: image,
                ..*problem
            }),
            Sought::Image => backward_data::<V>(problem),
            Sought::Weights => weights_gradient::solve::<V>(problem),
        }
    }
}

fn deepest<V: RealVector>() -> usize {
    DEPTH_BYTES / size_of::<V::Element>()
}

/// How long panels of this depth may be together.
fn longest_panels<V: RealVector>(depth: usize) -> usize {
    (V::PACKED_BYTES / size_of::<V::Element>() / depth).clamp(V::PANEL, 512)
}

/// What a job gathers after these: the next channels, or else the first ones at the next positions.
fn upcoming<T: Number>(
    planes: Planes<T>,
    positions: &Range<usize>,
    channels: &Range<usize>,
    all: Range<usize>,
) -> Upcoming<T> {
    let (positions, first) = if channels.end < all.end {
        (positions.clone(), channels.end)
    } else {
        (shifted(positions.clone(), positions.len()), all.start)
    };
    Upcoming::new(planes, positions, first..all.end.min(first + channels.len()))
}

/// Roughly, the positions of the pixels under some windows.
fn pixels_under(sizes: &Sizes, windows: &Range<usize>) -> Range<usize> {
    let ratio = sizes.pixels() as f64 / sizes.windows() as f64;
    (windows.start as f64 * ratio) as usize..(windows.end as f64 * ratio) as usize
}

fn dense<T>(first: *mut T, rows: usize) -> Matrix<T> {
    Matrix { first, row_stride: 1, column_stride: rows as isize }
}

/// # Safety
/// As for [`solve`].
unsafe fn forward<V: RealVector>(problem: &Problem<V::Element>) -> Result<()> {
    let Problem { host, sizes, weights, finish, .. } = *problem;
    let (image, result) = (Planes::of(problem.image), Planes::of(problem.result));
    let (sliding, taps) = (Sliding::new(sizes.slides)?, sizes.taps());
    let chunks = Cut::at_most(sizes.channels, 1, deepest::<V>() / taps);
    let depth = chunks.longest() * taps;
    let positions = sizes.examples * sizes.windows();
    let mut blocks = Cut::at_most(positions, V::PANEL, longest_panels::<V>(depth));
    // Jobs with the same windows each gather them, and jobs with the same filters each read them.
    let mut filter_parts = 1;
    if sizes.groups * blocks.parts < AMPLE_JOBS * host.threads() {
        if positions >= sizes.filters.max(2 * V::PANEL * host.threads()) {
            blocks = blocks.evened(host.threads());
        } else if positions >= sizes.filters && host.threads() >= MANY_THREADS {
            blocks = Cut::into_parts(positions, V::PANEL, blocks.parts.max(host.threads() / 2));
            filter_parts = (host.threads() / (sizes.groups * blocks.parts)).max(1);
        } else {
            filter_parts = host.threads().div_ceil(sizes.groups);
        }
    }
    let filters = Cut::into_parts(sizes.filters, WIDEST, filter_parts);
    let grid = [sizes.groups, filters.parts, blocks.parts];
    let lengths = [depth * blocks.longest(), packing_len(depth)];
    share_out(&host, grid, lengths, &|[group, part, block], [panels, packed]| {
        let positions = blocks.part(block);
        let patches = Patches::new(&sliding, positions.clone(), V::LANES, image.example_stride)?;
        for channels in chunks.all() {
            let depth = channels.len() * taps;
            let planes = image.after_channels(group * sizes.channels + channels.start);
            let weights = weights.of(group).from(channels.start * taps, 0);
            let of_group = image.after_channels(group * sizes.channels);
            let next = &mut upcoming(
                of_group,
                &pixels_under(&sizes, &positions),
                &channels,
                0..sizes.channels,
            );
            // SAFETY: the caller's guarantees. The buffers fit the longest block and chunk, and
            // this job alone has these positions of these filters.
            unsafe {
                patches.gather::<V>(planes, channels.len(), panels, Rows::panels::<V>(depth));
                for_each_strip(weights, depth, filters.part(part), packed, |strip| {
                    let filters = shifted(strip.columns.clone(), group * sizes.filters);
                    let addend = match finish.bias {
                        _ if channels.start > 0 => Addend::Target,
                        Some(bias) => Addend::ByColumn(bias[filters.clone()].as_ptr()),
                        None => Addend::Nothing,
                    };
                    let target = result.after_channels(filters.start);
                    multiply_strip::<V>(panels, &strip, addend, target, positions.clone(), next);
                    if channels.end == sizes.channels && finish.has_activation() {
                        for_each_run(target, positions.clone(), 0..filters.len(), |_, run, len| {
                            finish.activate(run, len)
                        });
                    }
                });
            }
        }
        Ok(())
    })
}

/// Visits each channel's runs of these positions.
fn for_each_run<T: Number>(
    planes: Planes<T>,
    positions: Range<usize>,
    channels: Range<usize>,
    mut visit: impl FnMut(usize, *mut T, usize),
) {
    for (run, places) in planes.runs(positions) {
        channels
            .clone()
            .for_each(|channel| visit(channel, run.from(0, channel).first, places.len()));
    }
}

/// Each strip of the patches' gradient is added to the image as soon as it is made.
///
/// # Safety
/// As for [`solve`].
unsafe fn backward_data<V: RealVector>(problem: &Problem<V::Element>) -> Result<()> {
    let Problem { host, sizes, weights, finish, .. } = *problem;
    let (image, result) = (Planes::of(problem.image), Planes::of(problem.result));
    let (sliding, taps) = (Sliding::new(sizes.slides)?, sizes.taps());
    let pointwise = Sliding::pointwise(result.len)?;
    let chunks = Cut::at_most(sizes.filters, 1, deepest::<V>());
    let longest = longest_panels::<V>(chunks.longest()).next_multiple_of(V::PANEL);
    // Blocks decide the order in which a pixel's terms are added, so threads have no say in them.
    let batches = Cut::at_most(sizes.examples, 1, 2 * longest / result.len);
    let is_ample = sizes.groups * batches.parts >= AMPLE_JOBS * host.threads()
        || (sizes.groups * batches.parts).is_multiple_of(host.threads());
    let channel_parts =
        Cut::into_parts(sizes.channels, 1, if is_ample { 1 } else { host.threads() });
    let grid = [sizes.groups, batches.parts, channel_parts.parts];
    let lengths = [chunks.longest() * longest, packing_len(chunks.longest()), WIDEST * longest];
    share_out(&host, grid, lengths, &|[group, batch, part], [panels, packed, products]| {
        let (examples, channels) = (batches.part(batch), channel_parts.part(part));
        let pixels = examples.start * image.len..examples.end * image.len;
        let owned = shifted(channels.clone(), group * sizes.channels);
        // SAFETY: the caller's guarantees. The buffers fit the longest block and chunk, and this
        // job alone has these channels of these examples.
        unsafe {
            for_each_run(image, pixels.clone(), owned.clone(), |channel, run, len| {
                std::slice::from_raw_parts_mut(run, len).fill(finish.bias_of(channel));
            });
            for block in Cut::at_most(examples.len() * result.len, V::PANEL, longest).all() {
                let positions = shifted(block, examples.start * result.len);
                let whole_vectors = positions.len().next_multiple_of(V::LANES);
                let gradients =
                    Patches::new(&pointwise, positions.clone(), V::LANES, result.example_stride)?;
                let patches =
                    Patches::new(&sliding, positions.clone(), V::LANES, image.example_stride)?;
                for filters in chunks.all() {
                    let planes = result.after_channels(group * sizes.filters + filters.start);
                    let depth = filters.len();
                    gradients.gather::<V>(planes, depth, panels, Rows::panels::<V>(depth));
                    let weights = weights.of(group).transposed().from(filters.start, 0);
                    let rows = channels.start * taps..channels.end * taps;
                    let of_group = result.after_channels(group * sizes.filters);
                    let next = &mut upcoming(of_group, &positions, &filters, 0..sizes.filters);
                    for_each_strip(weights, depth, rows, packed, |strip| {
                        let target = Planes::of_matrix(dense(products, longest), longest);
                        multiply_strip::<V>(
                            panels,
                            &strip,
                            Addend::Nothing,
                            target,
                            0..whole_vectors,
                            next,
                        );
                        for (number, row) in strip.columns.enumerate() {
                            let plane = image.after_channels(group * sizes.channels + row / taps);
                            patches.scatter::<V>(row % taps, products.add(number * longest), plane);
                        }
                    });
                }
            }
            for_each_run(image, pixels, owned, |_, run, len| finish.activate(run, len));
        }
        Ok(())
    })
}
