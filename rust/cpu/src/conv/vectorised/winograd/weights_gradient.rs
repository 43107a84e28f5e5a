//! The gradient at the weights. At each point it is a product whose inner dimension is the tiles.

use std::ops::Range;

use nd4rs_core::Result;

use super::super::jobs::{Cut, share_out, shifted, steps};
use super::super::partial_sums::{self, PartialSums};
use super::super::problem::Problem;
use super::super::tile::{self, Addend, Ahead, Tile, UNROLLED, strips};
use super::super::vector::RealVector;
use super::spectra::{POINTS, SIDE, Spectra, Tiles, Tiling, band_len};
use super::transforms::{OfPixels, OfWindows, Square, ToWeights, both_ways};
use super::{Soundness, TAPS};
use crate::gemm::product::Matrix;

/// The tiles that are summed before their sum is transformed back.
const MOST_TILES: usize = 96;
/// The channels of the image in one panel, and whose products are held at once.
const CHANNELS_AT_ONCE: usize = 48;
/// Of the channels or the filters of a job, which bounds its buffers.
const MOST_IN_A_JOB: usize = 288;

/// # Safety
/// As for [`super::solve`].
pub unsafe fn solve<V: RealVector>(
    problem: &Problem<V::Element>,
    soundness: &Soundness,
) -> Result<()> {
    let Problem { host, sizes, image, result, .. } = *problem;
    let padding = [sizes.slides[1].padding, sizes.slides[2].padding];
    let tiling = Tiling::of(result.sides);
    let tiles = sizes.examples * tiling.len();
    let write = |sums: PartialSums<V::Element>| {
        let parts = Cut::into_parts(tiles, 1, sums.parts);
        let mut channel_parts = Cut::at_most(sizes.channels, V::LANES, MOST_IN_A_JOB);
        let mut filter_parts = Cut::at_most(sizes.filters, V::PANEL, MOST_IN_A_JOB);
        if sums.parts * channel_parts.parts * filter_parts.parts < host.threads() {
            let others = host.threads().div_ceil(sums.parts);
            channel_parts = channel_parts.evened(others.isqrt());
            filter_parts = filter_parts.evened(others.div_ceil(channel_parts.parts));
        }
        let depth = parts.longest().min(MOST_TILES);
        let (pixels, windows) =
            (Spectra::shaped(depth, CHANNELS_AT_ONCE), Spectra::shaped(depth, V::PANEL));
        let products = Spectra::shaped(CHANNELS_AT_ONCE, V::PANEL);
        let band_len = band_len::<V>(depth).max(CHANNELS_AT_ONCE * TAPS * V::LANES);
        let lengths = [
            pixels.len(channel_parts.longest()),
            windows.len(filter_parts.longest()),
            products.len(1),
            band_len,
        ];
        let grid = [sums.parts, channel_parts.parts, filter_parts.parts];
        share_out(&host, grid, lengths, &|[part, channels, filters], buffers| {
            let (pixels, windows) = (pixels.placed(buffers[0]), windows.placed(buffers[1]));
            let (products, band) = (products.placed(buffers[2]), buffers[3]);
            let (channels, filters) = (channel_parts.part(channels), filter_parts.part(filters));
            let gradient = sums.of(part, 0).from(channels.start * TAPS, filters.start);
            let all = parts.part(part);
            for block in
                Cut::at_most(all.len(), 1, MOST_TILES).all().take_while(|_| !soundness.is_spoiled())
            {
                let of = |images, padding, channels: &Range<usize>| {
                    let numbers = shifted(block.clone(), all.start);
                    Tiles { images, tiling, padding, numbers, channels: channels.clone() }
                };
                // SAFETY: the caller's guarantees. The buffers fit the longest block and parts, and
                // this job alone has these weights of this part.
                unsafe {
                    of(image, padding, &channels).transform::<V, OfPixels, 6>(band, pixels);
                    of(result, [0, 0], &filters).transform::<V, OfWindows, SIDE>(band, windows);
                    for channels in steps(0..channels.len(), CHANNELS_AT_ONCE) {
                        for filters in steps(0..filters.len(), V::PANEL) {
                            let sides = [filters.len(), channels.len()];
                            let factors = [
                                windows.after_lanes(filters.start),
                                pixels.after_lanes(channels.start),
                            ];
                            multiply::<V>(factors, sides, block.len(), products);
                            let gradient = gradient.from(channels.start * TAPS, filters.start);
                            write::<V>(products, sides, block.start > 0, band, gradient, soundness);
                        }
                    }
                }
            }
            Ok(())
        })
    };
    // SAFETY: the caller's guarantees.
    unsafe { partial_sums::add_up(problem, tiles, &write) }
}

/// Multiplies a panel of windows by a panel of pixels, at each point.
///
/// # Safety
/// The processor has `V`, and the spectra have these sides.
unsafe fn multiply<V: RealVector>(
    [windows, pixels]: [Spectra<V::Element>; 2],
    [filters, channels]: [usize; 2],
    depth: usize,
    products: Spectra<V::Element>,
) {
    let strips_count = strips(0..channels).count();
    for point in 0..POINTS {
        for (number, strip) in strips(0..channels).enumerate() {
            // Each tile asks for its share of the next point's factors.
            let ahead = [windows, pixels].map(|spectra| {
                let pace = (UNROLLED * spectra.width).div_ceil(strips_count);
                let share = number * depth / UNROLLED * pace;
                Ahead { first: spectra.at(point + 1, 0).wrapping_add(share), pace }
            });
            let b = Matrix {
                first: pixels.at(point, 0),
                row_stride: pixels.width as isize,
                column_stride: 1,
            };
            let c = Matrix {
                first: products.at(point, 0),
                row_stride: 1,
                column_stride: V::PANEL as isize,
            };
            let tile = Tile {
                a: windows.at(point, 0),
                b: b.from(0, strip.start),
                c: c.from(0, strip.start),
                vectors: filters.div_ceil(V::LANES),
                columns: strip.len(),
                depth,
                addend: Addend::Nothing,
                ahead,
            };
            // SAFETY: the caller's guarantees.
            unsafe { tile::multiply::<V>(&tile) };
        }
    }
}

/// Turns products into kernels, and writes those to `gradient` or adds them.
///
/// # Safety
/// The processor has `V`, `stage` has a vector for each tap of each channel, and `gradient` is
/// writable, with these sides.
unsafe fn write<V: RealVector>(
    products: Spectra<V::Element>,
    [filters, channels]: [usize; 2],
    adds: bool,
    stage: *mut V::Element,
    gradient: Matrix<V::Element>,
    soundness: &Soundness,
) {
    let staged = Matrix { first: stage, row_stride: 1, column_stride: V::LANES as isize };
    for some in steps(0..filters, V::LANES) {
        let (source, target) =
            (products.after_lanes(some.start), gradient.from(0, some.start).transposed());
        // SAFETY: the caller's guarantees.
        unsafe {
            if !adds || some.len() < V::LANES {
                stage.write_bytes(0, channels * TAPS * V::LANES);
            }
            if adds {
                target.copy_to(staged, some.len(), channels * TAPS);
            }
            V::enabled(
                #[inline(always)]
                || {
                    let mut probe = V::zero();
                    for channel in 0..channels {
                        let mut total = V::zero();
                        both_ways::<V, ToWeights, 6, 3>(
                            source.square(channel),
                            Square::evenly(
                                staged.from(0, channel * TAPS).first,
                                3,
                                V::LANES as isize,
                            ),
                            #[inline(always)]
                            |term, place| {
                                total = total.plus(term);
                                term.plus(V::load(place)).store(place);
                            },
                        );
                        probe = total.times_plus(V::zero(), probe);
                    }
                    soundness.check(probe);
                },
            );
            staged.copy_to(target, some.len(), channels * TAPS);
        }
    }
}
