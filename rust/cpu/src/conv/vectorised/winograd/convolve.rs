//! The result, and the gradient at the image, which is a convolution with the kernels turned round.

use std::ops::Range;

use nd4rs_core::Result;
use nd4rs_host::simd::prefetch;
use nd4rs_spec::number::Number;

use super::super::finish::Finish;
use super::super::jobs::{Buffer, CACHE_LINE, Cut, share_out, steps};
use super::super::problem::{Images, Problem, Sought};
use super::super::tile::{self, Addend, Ahead, Tile, UNROLLED, WIDEST, strips};
use super::super::vector::RealVector;
use super::spectra::{POINTS, SIDE, Spectra, Tiles, Tiling, band_len};
use super::transforms::{OfPixels, OfWeights, Square, ToWindows, both_ways, transform};
use super::{Soundness, TAPS};
use crate::gemm::product::Matrix;

/// All kernels are transformed first if that takes at most so many bytes, which the last cache
/// holds, and there are many tiles. Otherwise each job transforms them as it goes.
const MOST_SHARED_BYTES: usize = 3 << 20;
/// Tiles in a job that has its kernels given, and that transforms them.
const FEW_TILES: usize = 4 * WIDEST;
const MANY_TILES: usize = 11 * WIDEST;

/// 3 × 3 kernels from each input channel to each output channel.
#[derive(Clone, Copy)]
struct Kernels<T> {
    /// Of the first input, as [output, tap].
    of_first: Matrix<T>,
    input_stride: isize,
    is_turned: bool,
}

impl<T: Number> Kernels<T> {
    /// Transforms the kernels from some inputs to at most a panel of outputs.
    ///
    /// # Safety
    /// The processor has `V`. `stage` has a vector for each tap of each input, and `spectra` room.
    unsafe fn transform<V: RealVector<Element = T>>(
        &self,
        inputs: Range<usize>,
        outputs: Range<usize>,
        stage: *mut T,
        spectra: Spectra<T>,
    ) {
        let staged = Matrix { first: stage, row_stride: 1, column_stride: V::LANES as isize };
        let is_one_run = self.input_stride == TAPS as isize * self.of_first.column_stride;
        for some in steps(outputs.clone(), V::LANES) {
            let target = spectra.after_lanes(some.start - outputs.start);
            for run in steps(inputs.clone(), STAGED_INPUTS) {
                let of = |input: usize| {
                    let source = self.of_first.from(some.start, 0);
                    Matrix {
                        first: source.first.wrapping_offset(input as isize * self.input_stride),
                        ..source
                    }
                };
                // SAFETY: the caller's guarantees.
                unsafe {
                    if some.len() < V::LANES {
                        stage.write_bytes(0, run.len() * TAPS * V::LANES);
                    }
                    if is_one_run {
                        prefetch_runs(of(run.end), some.len(), run.len() * TAPS);
                        of(run.start).copy_to(staged, some.len(), run.len() * TAPS);
                    } else {
                        for (number, input) in run.clone().enumerate() {
                            prefetch_runs(of(input + run.len()), 1, some.len() * TAPS);
                            of(input).copy_to(staged.from(0, number * TAPS), some.len(), TAPS);
                        }
                    }
                    let (start, step) = if self.is_turned { (TAPS - 1, -1) } else { (0, 1) };
                    V::enabled(
                        #[inline(always)]
                        || {
                            for number in 0..run.len() {
                                let first = staged.from(0, number * TAPS + start).first;
                                let kernel = Square::evenly(first, 3, step * V::LANES as isize);
                                let item = run.start - inputs.start + number;
                                transform::<V, OfWeights, 3, 6>(kernel, target.square(item));
                            }
                        },
                    );
                }
            }
        }
    }
}

/// The inputs whose kernels are transposed at once.
const STAGED_INPUTS: usize = 8;

/// Asks for the start of each row, as if those were runs.
#[inline(always)]
fn prefetch_runs<T: Copy>(matrix: Matrix<T>, rows: usize, len: usize) {
    for row in 0..rows {
        for at in (0..len).step_by(CACHE_LINE / size_of::<T>()) {
            prefetch(matrix.from(row, 0).first.wrapping_add(at));
        }
    }
}

/// A convolution from one batch to another.
struct Pass<'a, T> {
    source: Images<T>,
    inputs: usize,
    padding: [isize; 2],
    kernels: Kernels<T>,
    target: Images<T>,
    outputs: usize,
    finish: Finish<'a, T>,
}

impl<'a, T: Number> Pass<'a, T> {
    fn of(problem: &Problem<'a, T>) -> Self {
        let Problem { sizes, image, result, finish, .. } = *problem;
        let padding = [sizes.slides[1].padding, sizes.slides[2].padding];
        let Matrix { first, row_stride: tap_stride, column_stride: filter_stride } =
            problem.weights.of(0);
        let channel_stride = TAPS as isize * tap_stride;
        let kernels = |input_stride, output_stride, is_turned| Kernels {
            of_first: Matrix { first, row_stride: output_stride, column_stride: tap_stride },
            input_stride,
            is_turned,
        };
        if problem.sought == Sought::Result {
            let kernels = kernels(channel_stride, filter_stride, false);
            let (inputs, outputs) = (sizes.channels, sizes.filters);
            Self { source: image, inputs, padding, kernels, target: result, outputs, finish }
        } else {
            let (kernels, padding) =
                (kernels(filter_stride, channel_stride, true), padding.map(|it| 2 - it));
            let (inputs, outputs) = (sizes.filters, sizes.channels);
            Self { source: result, inputs, padding, kernels, target: image, outputs, finish }
        }
    }

    /// Turns the products of a panel of outputs into their windows.
    ///
    /// # Safety
    /// The processor has `V`, the band has room, and no other thread has these tiles and outputs.
    unsafe fn write<V: RealVector<Element = T>>(
        &self,
        tiles: Range<usize>,
        outputs: Range<usize>,
        products: Spectra<T>,
        band: *mut T,
        soundness: &Soundness,
    ) {
        for rectangle in Tiling::of(self.target.sides).rectangles(tiles) {
            let area = rectangle.area(SIDE, [0, 0]);
            for some in steps(outputs.clone(), V::LANES) {
                let source = products.after_lanes(some.start - outputs.start);
                // SAFETY: the caller's guarantees.
                unsafe {
                    V::enabled(
                        #[inline(always)]
                        || {
                            let bias = self.finish.biases::<V>(some.start, 1, some.len());
                            let mut probe = V::zero();
                            rectangle.for_each_tile::<V>(
                                &area,
                                band,
                                #[inline(always)]
                                |tile, square| {
                                    let mut total = V::zero();
                                    both_ways::<V, ToWindows, 6, SIDE>(
                                        source.square(tile),
                                        square,
                                        #[inline(always)]
                                        |window, place| {
                                            total = total.plus(window);
                                            window.plus(bias).store(place);
                                        },
                                    );
                                    probe = total.times_plus(V::zero(), probe);
                                },
                            );
                            soundness.check(probe);
                        },
                    );
                    self.finish.activate(band, area.pixels() * V::LANES);
                    self.target.store_band::<V>(&area, some, &area, band);
                }
            }
        }
    }
}

/// # Safety
/// As for [`super::solve`].
pub unsafe fn solve<V: RealVector>(
    problem: &Problem<V::Element>,
    soundness: &Soundness,
) -> Result<()> {
    let (host, pass) = (&problem.host, &Pass::of(problem));
    let tiling = Tiling::of(pass.target.sides);
    let tiles = problem.sizes.examples * tiling.len();
    let panel_bytes = POINTS * V::PANEL * size_of::<V::Element>();
    let chunks = Cut::at_most(pass.inputs, UNROLLED, 3 * V::PACKED_BYTES / 2 / panel_bytes);
    let all_kernels = Spectra::<V::Element>::shaped(pass.inputs, V::PANEL);
    let shares_kernels = tiles > 2 * MANY_TILES
        && all_kernels.len(pass.outputs) * size_of::<V::Element>() <= MOST_SHARED_BYTES;
    let memory = Buffer::new(host, if shares_kernels { all_kernels.len(pass.outputs) } else { 0 })?;
    let all_kernels = all_kernels.placed(memory.start().first);
    let stage_len = STAGED_INPUTS * TAPS * V::LANES;
    if shares_kernels {
        let panels = Cut::at_most(pass.outputs, V::PANEL, V::PANEL);
        share_out(host, [panels.parts], [stage_len], &|[panel], [stage]| {
            let spectra = all_kernels.after_lanes(panel * V::PANEL);
            // SAFETY: the caller's guarantees, and this job alone has this panel.
            unsafe {
                pass.kernels.transform::<V>(0..pass.inputs, panels.part(panel), stage, spectra)
            };
            Ok(())
        })?;
    }

    let mut blocks =
        Cut::at_most(tiles, WIDEST, if shares_kernels { FEW_TILES } else { MANY_TILES });
    let mut output_parts = 1;
    if shares_kernels || blocks.parts >= 4 * host.threads() {
        blocks = blocks.evened(host.threads());
    } else if !blocks.parts.is_multiple_of(host.threads()) {
        output_parts = host.threads();
    }
    // With more threads than panels, narrower products are better than idle threads.
    let is_scarce =
        blocks.parts * pass.outputs.div_ceil(V::PANEL) < host.threads() && output_parts > 1;
    let output_parts = if is_scarce {
        let by_outputs = Cut::into_parts(pass.outputs, V::LANES, host.threads() / blocks.parts);
        blocks = Cut::into_parts(tiles, WIDEST, host.threads() / by_outputs.parts);
        by_outputs
    } else {
        Cut::into_parts(pass.outputs, V::PANEL, output_parts)
    };
    let pixels = Spectra::shaped(blocks.longest(), pass.inputs.next_multiple_of(V::LANES));
    let own_kernels = Spectra::shaped(if shares_kernels { 0 } else { chunks.longest() }, V::PANEL);
    let products = Spectra::shaped(blocks.longest(), V::PANEL);
    let lengths = [
        pixels.len(1),
        own_kernels.len(1),
        products.len(1),
        band_len::<V>(blocks.longest()).max(stage_len),
    ];
    share_out(host, [blocks.parts, output_parts.parts], lengths, &|[block, part], buffers| {
        if soundness.is_spoiled() {
            return Ok(());
        }
        let (pixels, own_kernels) = (pixels.placed(buffers[0]), own_kernels.placed(buffers[1]));
        let (products, band) = (products.placed(buffers[2]), buffers[3]);
        let numbers = blocks.part(block);
        let source = Tiles {
            images: pass.source,
            tiling,
            padding: pass.padding,
            numbers: numbers.clone(),
            channels: 0..pass.inputs,
        };
        // SAFETY: the caller's guarantees. The buffers fit the longest block and chunk, and this job
        // alone has these tiles of these outputs.
        unsafe {
            source.transform::<V, OfPixels, 6>(band, pixels);
            for outputs in steps(output_parts.part(part), V::PANEL) {
                for inputs in chunks.all() {
                    let kernels = if shares_kernels {
                        let panel = all_kernels.after_lanes(outputs.start);
                        panel.placed(panel.at(0, inputs.start))
                    } else {
                        pass.kernels.transform::<V>(
                            inputs.clone(),
                            outputs.clone(),
                            band,
                            own_kernels,
                        );
                        own_kernels
                    };
                    let sides = [outputs.len(), numbers.len(), inputs.len()];
                    multiply::<V>(
                        kernels,
                        pixels.after_lanes(inputs.start),
                        sides,
                        inputs.start > 0,
                        products,
                    );
                }
                pass.write::<V>(numbers.clone(), outputs, products, band, soundness);
            }
        }
        Ok(())
    })
}

/// Multiplies a panel of kernels by tiles' pixels, at each point.
///
/// # Safety
/// The processor has `V`, and the spectra have these sides.
unsafe fn multiply<V: RealVector>(
    kernels: Spectra<V::Element>,
    pixels: Spectra<V::Element>,
    [outputs, tiles, depth]: [usize; 3],
    adds: bool,
    products: Spectra<V::Element>,
) {
    let by_item = |spectra: Spectra<_>, point, item| Matrix {
        first: spectra.at(point, item),
        row_stride: 1,
        column_stride: spectra.width as isize,
    };
    // Each tile asks for the next one's pixels, and for its share of the next point's kernels.
    let kernels_pace = (UNROLLED * V::PANEL).div_ceil(tiles.div_ceil(WIDEST));
    for point in 0..POINTS {
        for (number, strip) in strips(0..tiles).enumerate() {
            let next_pixels = if strip.end < tiles {
                pixels.at(point, strip.end)
            } else {
                pixels.at(point + 1, 0)
            };
            let next_kernels =
                kernels.at(point + 1, 0).wrapping_add(number * depth / UNROLLED * kernels_pace);
            let tile = Tile {
                a: kernels.at(point, 0),
                b: by_item(pixels, point, strip.start),
                c: by_item(products, point, strip.start),
                vectors: outputs.div_ceil(V::LANES),
                columns: strip.len(),
                depth,
                addend: if adds { Addend::Target } else { Addend::Nothing },
                ahead: [
                    Ahead { first: next_pixels, pace: UNROLLED * WIDEST },
                    Ahead { first: next_kernels, pace: kernels_pace },
                ],
            };
            // SAFETY: the caller's guarantees.
            unsafe { tile::multiply::<V>(&tile) };
        }
    }
}
