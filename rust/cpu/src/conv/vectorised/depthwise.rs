//! Convolutions in which each filter sees one channel. Vectors run along the channels, in bands.

use std::ops::Range;

use nd4rs_core::Result;
use nd4rs_core::memory::scratch;
use nd4rs_spec::{Slide, Window};

use super::bands::{Area, signed};
use super::jobs::{Cut, share_out, steps};
use super::problem::{Problem, Sizes, Sought};
use super::vector::RealVector;
use crate::gemm::product::Matrix;

/// Windows of a row that are summed side by side.
const ABREAST: usize = 8;
/// A band has about so many pixels, which two of them keep near the first-level cache,
const BAND_PIXELS: usize = 1024;
/// and about so many in a row.
const BAND_WIDTH: usize = 128;
/// A window or a step that is wider than this would leave a band mostly unused.
const WIDEST_WINDOW: usize = 64;

pub fn suits(sizes: &Sizes) -> bool {
    let is_compact = |slide: &Slide| {
        let reach = (slide.kernel - 1).saturating_mul(slide.dilation);
        reach < WIDEST_WINDOW && slide.stride <= slide.kernel.max(2)
    };
    sizes.channels == 1
        && sizes.groups > 1
        && sizes.is_planar()
        && sizes.slides.iter().all(is_compact)
}

/// The pixels that some windows cover, with those in the padding.
fn covered(slide: &Slide, windows: &Range<usize>) -> Range<isize> {
    slide.place(windows.start, 0)..slide.place(windows.end - 1, slide.kernel - 1) + 1
}

/// The windows that may have a tap on some pixels.
fn touching(slide: &Slide, pixels: &Range<usize>) -> Range<usize> {
    let first_from =
        |distance: isize| (distance.max(0) as usize).div_ceil(slide.stride).min(slide.output);
    first_from(pixels.start as isize - slide.place(0, slide.kernel - 1))
        ..first_from(pixels.end as isize - slide.place(0, 0))
}

/// How planes are cut into bands.
struct Banding {
    window: Window,
    rows: Cut,
    columns: Cut,
    /// No band has more elements.
    len: usize,
}

impl Banding {
    /// Cuts the windows, or else the image's pixels.
    fn new<V: RealVector>(sizes: &Sizes, cuts_windows: bool) -> Self {
        let window @ [down, across] = [sizes.slides[1], sizes.slides[2]];
        let [(height, step_down), (width, step_across)] =
            window.map(
                |slide| if cuts_windows { (slide.output, slide.stride) } else { (slide.input, 1) },
            );
        let columns = Cut::at_most(width, ABREAST, BAND_WIDTH / step_across);
        let most_rows = BAND_PIXELS / (columns.longest() * step_across * step_down);
        let rows = Cut::at_most(height, 1, most_rows.max(down.kernel));
        let side = |slide: Slide, len: usize| len + 2 * (slide.kernel - 1) * slide.dilation + 1;
        let pixels =
            side(down, rows.longest() * step_down) * side(across, columns.longest() * step_across);
        Self { window, rows, columns, len: pixels * V::LANES }
    }

    /// The areas of the result and of the image that some windows have.
    fn areas(&self, example: usize, rows: &Range<usize>, columns: &Range<usize>) -> [Area; 2] {
        let [down, across] = &self.window;
        [
            Area { example, rows: signed(rows), columns: signed(columns) },
            Area { example, rows: covered(down, rows), columns: covered(across, columns) },
        ]
    }

    /// Where in a band of `pixels` the windows of `windows` have their taps.
    fn taps<V: RealVector>(&self, windows: &Area, pixels: &Area) -> Result<Taps> {
        let [down, across] = self.window;
        let width = pixels.columns.len();
        let offset = |tap: usize| {
            let row =
                down.place(windows.rows.start as usize, tap / across.kernel) - pixels.rows.start;
            let column = across.place(windows.columns.start as usize, tap % across.kernel)
                - pixels.columns.start;
            (row as usize * width + column as usize) * V::LANES
        };
        Ok(Taps {
            offsets: scratch::collect((0..down.kernel * across.kernel).map(offset))?,
            steps: [down.stride * width * V::LANES, across.stride * V::LANES],
            sides: [windows.rows.len(), windows.columns.len()],
        })
    }
}

/// Relates a band of windows to a band of pixels.
struct Taps {
    /// Of the first window's.
    offsets: Vec<usize>,
    /// From one window to the next, down and across.
    steps: [usize; 2],
    /// In windows.
    sides: [usize; 2],
}

/// The weights of one filter of each of some channels, as [channel, tap].
fn filters_of<T: Copy>(problem: &Problem<T>, channels: &Range<usize>, filter: usize) -> Matrix<T> {
    let of_first = problem.weights.of(channels.start).from(0, filter);
    Matrix {
        first: of_first.first,
        row_stride: problem.weights.group_stride,
        column_stride: of_first.row_stride,
    }
}

/// # Safety
/// `filters` has these sides, and `target` a vector for each tap.
unsafe fn load_weights<V: RealVector>(
    filters: Matrix<V::Element>,
    [channels, taps]: [usize; 2],
    target: *mut V::Element,
) {
    // SAFETY: the caller's guarantees.
    unsafe {
        target.write_bytes(0, taps * V::LANES);
        filters.copy_to(by_lanes::<V>(target), channels, taps);
    }
}

fn by_lanes<V: RealVector>(first: *mut V::Element) -> Matrix<V::Element> {
    Matrix { first, row_stride: 1, column_stride: V::LANES as isize }
}

/// # Safety
/// The processor has `V`, and the problem is valid and [`suits`].
pub unsafe fn solve<V: RealVector>(problem: &Problem<V::Element>) -> Result<()> {
    // SAFETY: the caller's guarantees.
    unsafe {
        match problem.sought {
            Sought::Result => forward::<V>(problem),
            Sought::Image => backward_data::<V>(problem),
            Sought::Weights => backward_weights::<V>(problem),
        }
    }
}

/// Runs of channels for jobs. Each has a few vectors' worth, so that it can prefetch for itself.
fn channel_parts<V: RealVector>(problem: &Problem<V::Element>, other_jobs: usize) -> Cut {
    let parts = (4 * problem.host.threads()).div_ceil(other_jobs);
    Cut::into_parts(problem.sizes.groups, V::LANES, parts)
}

/// # Safety
/// As for [`solve`].
unsafe fn forward<V: RealVector>(problem: &Problem<V::Element>) -> Result<()> {
    let Problem { host, sizes, image, result, finish, .. } = *problem;
    let banding = Banding::new::<V>(&sizes, true);
    let parts = channel_parts::<V>(problem, sizes.examples * banding.rows.parts);
    let grid = [sizes.examples, parts.parts, banding.rows.parts, banding.columns.parts];
    let lengths = [banding.len, banding.len, sizes.taps() * V::LANES];
    share_out(&host, grid, lengths, &|[example, part, rows, columns], [pixels, sums, weights]| {
        let columns = banding.columns.part(columns);
        let padded = columns.start..columns.start + columns.len().next_multiple_of(ABREAST);
        let [windows, area] = banding.areas(example, &banding.rows.part(rows), &padded);
        let taps = banding.taps::<V>(&windows, &area)?;
        for (number, channels) in steps(parts.part(part), V::LANES).enumerate() {
            // SAFETY: the caller's guarantees. The buffers fit any band, and this job alone has
            // these windows of these channels, since only the last band of a row is padded.
            unsafe {
                image.load_band::<V>(&area, channels.clone(), pixels, number > 0);
                for filter in 0..sizes.filters {
                    let filters = filters_of(problem, &channels, filter);
                    load_weights::<V>(filters, [channels.len(), sizes.taps()], weights);
                    V::enabled(
                        #[inline(always)]
                        || {
                            let first = channels.start * sizes.filters + filter;
                            let bias = finish.biases::<V>(first, sizes.filters, channels.len());
                            taps.convolve::<V>(pixels, weights, bias, sums);
                        },
                    );
                    finish.activate(sums, windows.pixels() * V::LANES);
                    let result = result.stepped(filter, sizes.filters);
                    result.store_band::<V>(&windows, channels.clone(), &windows, sums);
                }
            }
        }
        Ok(())
    })
}

/// A job owns an area of the image, and visits every window that touches it.
///
/// # Safety
/// As for [`solve`].
unsafe fn backward_data<V: RealVector>(problem: &Problem<V::Element>) -> Result<()> {
    let Problem { host, sizes, image, result, finish, .. } = *problem;
    let banding = Banding::new::<V>(&sizes, false);
    let parts = channel_parts::<V>(problem, sizes.examples * banding.rows.parts);
    let grid = [sizes.examples, parts.parts, banding.rows.parts, banding.columns.parts];
    let lengths = [banding.len, banding.len, sizes.taps() * V::LANES];
    share_out::<V::Element, 4, 3>(
        &host,
        grid,
        lengths,
        &|[example, part, rows, columns], [sums, gradients, weights]| {
            let (rows, columns) = (banding.rows.part(rows), banding.columns.part(columns));
            let owned = Area { example, rows: signed(&rows), columns: signed(&columns) };
            let (rows, columns) =
                (touching(&banding.window[0], &rows), touching(&banding.window[1], &columns));
            let mut area = owned.clone();
            let mut touched = None;
            if !rows.is_empty() && !columns.is_empty() {
                let [windows, covered] = banding.areas(example, &rows, &columns);
                let hull =
                    |a: Range<isize>, b: Range<isize>| a.start.min(b.start)..a.end.max(b.end);
                area = Area {
                    example,
                    rows: hull(area.rows, covered.rows),
                    columns: hull(area.columns, covered.columns),
                };
                touched = Some((banding.taps::<V>(&windows, &area)?, windows));
            }
            for channels in steps(parts.part(part), V::LANES) {
                // SAFETY: the caller's guarantees. The buffers fit any band, and this job alone has the
                // owned area of these channels.
                unsafe {
                    V::enabled(
                        #[inline(always)]
                        || {
                            let bias = finish.biases::<V>(channels.start, 1, channels.len());
                            for pixel in 0..area.pixels() {
                                bias.store(sums.add(pixel * V::LANES));
                            }
                        },
                    );
                    if let Some((taps, windows)) = &touched {
                        for filter in 0..sizes.filters {
                            let result = result.stepped(filter, sizes.filters);
                            result.load_band::<V>(windows, channels.clone(), gradients, false);
                            let filters = filters_of(problem, &channels, filter);
                            load_weights::<V>(filters, [channels.len(), sizes.taps()], weights);
                            taps.spread::<V>(gradients, weights, sums);
                        }
                    }
                    finish.activate(sums, area.pixels() * V::LANES);
                    image.store_band::<V>(&owned, channels, &area, sums);
                }
            }
            Ok(())
        },
    )
}

/// # Safety
/// As for [`solve`].
unsafe fn backward_weights<V: RealVector>(problem: &Problem<V::Element>) -> Result<()> {
    let Problem { host, sizes, image, result, .. } = *problem;
    let banding = Banding::new::<V>(&sizes, true);
    let parts = channel_parts::<V>(problem, sizes.filters);
    let each = sizes.taps() * V::LANES;
    let totals_len = parts.longest() / V::LANES * each;
    let lengths = [banding.len, banding.len, totals_len];
    share_out::<V::Element, 2, 3>(&host, [parts.parts, sizes.filters], lengths, &|[
        part,
        filter,
    ],
                                                                                  [
        pixels,
        gradients,
        totals,
    ]| {
        let result = result.stepped(filter, sizes.filters);
        let vectors = || steps(parts.part(part), V::LANES).enumerate();
        // SAFETY: the caller's guarantees. The buffers fit any band, and this job alone has this
        // filter of these channels.
        unsafe {
            totals.write_bytes(0, totals_len);
            for example in 0..sizes.examples {
                for (rows, columns) in banding
                    .rows
                    .all()
                    .flat_map(|rows| banding.columns.all().map(move |it| (rows.clone(), it)))
                {
                    let [windows, area] = banding.areas(example, &rows, &columns);
                    let taps = banding.taps::<V>(&windows, &area)?;
                    for (number, channels) in vectors() {
                        image.load_band::<V>(&area, channels.clone(), pixels, number > 0);
                        result.load_band::<V>(&windows, channels, gradients, false);
                        taps.correlate::<V>(pixels, gradients, totals.add(number * each));
                    }
                }
            }
            for (number, channels) in vectors() {
                let filters = filters_of(problem, &channels, filter);
                by_lanes::<V>(totals.add(number * each)).copy_to(
                    filters,
                    channels.len(),
                    sizes.taps(),
                );
            }
        }
        Ok(())
    })
}

#[allow(clippy::needless_range_loop)] // Constant indices keep the sums in registers.
impl Taps {
    /// Sets each window to the bias plus its pixels times the weights.
    ///
    /// # Safety
    /// The processor has `V`, the bands are those of `self`, and `weights` has a vector for each tap.
    /// A row's windows are a multiple of [`ABREAST`].
    #[inline(always)]
    unsafe fn convolve<V: RealVector>(
        &self,
        pixels: *const V::Element,
        weights: *const V::Element,
        bias: V,
        mut windows: *mut V::Element,
    ) {
        // SAFETY: the caller's guarantees.
        unsafe {
            for row in 0..self.sides[0] {
                for column in (0..self.sides[1]).step_by(ABREAST) {
                    let corner = pixels.add(row * self.steps[0] + column * self.steps[1]);
                    let mut sums = [bias; ABREAST];
                    for (tap, &offset) in self.offsets.iter().enumerate() {
                        let weight = V::load(weights.add(tap * V::LANES));
                        for window in 0..ABREAST {
                            let pixel = V::load(corner.add(offset + window * self.steps[1]));
                            sums[window] = pixel.times_plus(weight, sums[window]);
                        }
                    }
                    for window in 0..ABREAST {
                        sums[window].store(windows);
                        windows = windows.add(V::LANES);
                    }
                }
            }
        }
    }

    /// Adds each window times the weights to its pixels.
    ///
    /// # Safety
    /// As for [`Self::convolve`], with rows of any length.
    unsafe fn spread<V: RealVector>(
        &self,
        windows: *const V::Element,
        weights: *const V::Element,
        pixels: *mut V::Element,
    ) {
        let ([rows, columns], [step_down, step_across]) = (self.sides, self.steps);
        // SAFETY: the caller's guarantees.
        unsafe {
            V::enabled(
                #[inline(always)]
                || {
                    for (tap, &offset) in self.offsets.iter().enumerate() {
                        let weight = V::load(weights.add(tap * V::LANES));
                        for row in 0..rows {
                            for column in 0..columns {
                                let window =
                                    V::load(windows.add((row * columns + column) * V::LANES));
                                let pixel =
                                    pixels.add(offset + row * step_down + column * step_across);
                                window.times_plus(weight, V::load(pixel)).store(pixel);
                            }
                        }
                    }
                },
            );
        }
    }

    /// Adds each window times its pixels to the totals, which have a vector for each tap.
    ///
    /// # Safety
    /// As for [`Self::spread`].
    unsafe fn correlate<V: RealVector>(
        &self,
        pixels: *const V::Element,
        windows: *const V::Element,
        totals: *mut V::Element,
    ) {
        const AT_ONCE: usize = 5;
        let ([rows, columns], [step_down, step_across]) = (self.sides, self.steps);
        // SAFETY: the caller's guarantees.
        unsafe {
            V::enabled(
                #[inline(always)]
                || {
                    for taps in steps(0..self.offsets.len(), AT_ONCE) {
                        // Where taps run out, the last is summed again, for nothing.
                        let mut offsets = [self.offsets[taps.end - 1]; AT_ONCE];
                        offsets[..taps.len()].copy_from_slice(&self.offsets[taps.clone()]);
                        let mut sums = [V::zero(); AT_ONCE];
                        for row in 0..rows {
                            for column in 0..columns {
                                let window =
                                    V::load(windows.add((row * columns + column) * V::LANES));
                                let corner = pixels.add(row * step_down + column * step_across);
                                for tap in 0..AT_ONCE {
                                    sums[tap] = V::load(corner.add(offsets[tap]))
                                        .times_plus(window, sums[tap]);
                                }
                            }
                        }
                        for (tap, sum) in taps.zip(sums) {
                            let total = totals.add(tap * V::LANES);
                            V::load(total).plus(sum).store(total);
                        }
                    }
                },
            );
        }
    }
}
