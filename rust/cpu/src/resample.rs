//! Makes images of another size from weighted sums of rows, and then of columns.

use std::ops::Range;
use std::sync::Mutex;

use nd4rs_core::memory::scratch;
use nd4rs_core::{DType, Element, Output, Result, View};
use nd4rs_host::simd::{self, GROUP};
use nd4rs_host::{Host, parallel};
use nd4rs_spec::number::Real;
use nd4rs_spec::resample::Taps;

use crate::failure::Failure;
use crate::items::for_each_item;

/// The channels that are summed at once, when a pixel has few. Those past its last are junk, which
/// the next pixel overwrites.
const PIXEL: usize = 4;
const BANDS_PER_THREAD: usize = 4;

/// Both arrays are [example, row, column, channel]. A row or column without taps gets `fill`.
pub fn resample(
    host: &Host,
    images: View,
    [down, across]: [&Taps; 2],
    fill: f64,
    output: Output,
) -> Result<()> {
    assert!(output.shape()[1..3] == [down.side(), across.side()], "the taps do not fit the output");
    let dtype = images.dtype();
    let float_will_do =
        dtype.real() == DType::F32 || (dtype.width() <= 2 && output.dtype() == DType::F32);
    // Photos are read as they lie, since a smaller copy may use few of their rows.
    let run = match dtype {
        _ if !float_will_do => run::<f64, f64>,
        DType::U8 => run::<u8, f32>,
        _ => run::<f32, f32>,
    };
    run(host, images, [down, across], fill, output)
}

fn run<S: Element, T: Real>(
    host: &Host,
    images: View,
    [down, across]: [&Taps; 2],
    fill: f64,
    output: Output,
) -> Result<()> {
    let (channels, columns) = (images.shape()[3], across.reach());
    let row_len = images.shape()[2] * channels;
    let resampling = Resampling {
        down: Weights::<T>::new(down, |row| row * row_len + columns.start * channels)?,
        across: Weights::new(across, |column| (column - columns.start) * channels)?,
        line_len: columns.len() * channels,
        channels,
        fill: T::of(fill),
    };
    let (work, failure) = (resampling.work(), Failure::default());
    let bands = parallel::task_count(work).min(BANDS_PER_THREAD * host.threads());
    let band_rows = down.side().div_ceil(bands);
    let all_work = work.saturating_mul(images.shape()[0]);
    for_each_item(host, 1, [images], output, all_work, |[image]: [&[S]; 1], output| {
        let band_len = band_rows * across.side() * channels;
        let bands: Vec<_> = output.chunks_mut(band_len).map(Mutex::new).collect();
        host.for_each(bands.len(), &|number| {
            let mut band = bands[number].lock().expect("each band is locked once");
            failure.attempt(|| resampling.write_rows(image, number * band_rows, &mut band));
        });
    })?;
    failure.into_result()
}

/// The taps of one side, each as an offset in elements and a weight of the working type.
struct Weights<T> {
    all: Vec<(usize, T)>,
    each: Vec<Range<usize>>,
}

impl<T: Real> Weights<T> {
    fn new(taps: &Taps, offset_of: impl Fn(usize) -> usize) -> Result<Self> {
        let all = taps.iter().flatten().map(|&(place, weight)| (offset_of(place), T::of(weight)));
        let each = taps.iter().scan(0, |end, taps| {
            *end += taps.len();
            Some(*end - taps.len()..*end)
        });
        Ok(Self { all: scratch::collect(all)?, each: scratch::collect(each)? })
    }
}

struct Resampling<T> {
    /// Into an image.
    down: Weights<T>,
    /// Into a line, which is the part of a sum of rows that any pixel takes.
    across: Weights<T>,
    line_len: usize,
    channels: usize,
    fill: T,
}

impl<T: Real> Resampling<T> {
    /// For one image, in streamed elements.
    fn work(&self) -> usize {
        let per_row = self.across.all.len() * self.channels.max(2 * PIXEL);
        self.down.all.len() * self.line_len + self.down.each.len() * per_row
    }

    fn write_rows<S: Element>(&self, image: &[S], first: usize, rows: &mut [T]) -> Result<()> {
        let mut line = scratch::zeros::<T>(self.line_len + PIXEL)?;
        let rows = rows.chunks_exact_mut(self.across.each.len() * self.channels);
        simd::dispatch(
            #[inline(always)]
            || {
                for (row, taps) in rows.zip(&self.down.each[first..]) {
                    if taps.is_empty() {
                        row.fill(self.fill);
                    } else {
                        blend(&self.down.all[taps.clone()], image, &mut line[..self.line_len]);
                        self.write_pixels(&line, row);
                    }
                }
            },
        );
        Ok(())
    }

    #[inline(always)]
    fn write_pixels(&self, line: &[T], row: &mut [T]) {
        let (channels, all) = (self.channels, self.across.all.as_slice());
        for (number, taps) in self.across.each.iter().enumerate() {
            let (taps, rest) = (&all[taps.clone()], &mut row[number * channels..]);
            if taps.is_empty() {
                rest[..channels].fill(self.fill);
            } else if let Some(pixel) = rest.first_chunk_mut().filter(|_| channels <= PIXEL) {
                *pixel = weighted_sums::<T, T, PIXEL>(taps, line, 0);
            } else {
                blend(taps, line, &mut rest[..channels]);
            }
        }
    }
}

/// Sets `sums` to the weighted sum of the runs at the taps.
#[inline(always)]
fn blend<S: Element, T: Real>(taps: &[(usize, T)], source: &[S], sums: &mut [T]) {
    const WIDE: usize = 2 * GROUP;
    match sums.len() {
        WIDE.. => blend_in_groups::<S, T, WIDE>(taps, source, sums),
        PIXEL.. => blend_in_groups::<S, T, PIXEL>(taps, source, sums),
        _ => blend_in_groups::<S, T, 1>(taps, source, sums),
    }
}

/// The last group may repeat part of the one before.
#[inline(always)]
fn blend_in_groups<S: Element, T: Real, const N: usize>(
    taps: &[(usize, T)],
    source: &[S],
    sums: &mut [T],
) {
    for group in 0..sums.len().div_ceil(N) {
        let at = (group * N).min(sums.len() - N);
        sums[at..at + N].copy_from_slice(&weighted_sums::<S, T, N>(taps, source, at));
    }
}

#[inline(always)]
fn weighted_sums<S: Element, T: Real, const N: usize>(
    taps: &[(usize, T)],
    source: &[S],
    at: usize,
) -> [T; N] {
    // Only minus zero leaves every addend as it is.
    let mut sums = [-T::ZERO; N];
    for &(offset, weight) in taps {
        simd::keep_loop_whole();
        let run = &source[offset + at..offset + at + N];
        for i in 0..N {
            sums[i] += weight * run[i].convert();
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use nd4rs_testing::{Sample, indices};

    use super::*;

    /// The weights are quarters, so that every sum is exact.
    fn random_taps(random: &mut fastrand::Rng, input: usize, output: usize) -> Taps {
        let taps = |_| {
            let count = random.usize(0..5);
            Ok((0..count)
                .map(|_| (random.usize(1..input), f64::from(random.i8(-4..5)) / 4.0))
                .collect())
        };
        Taps::of(output, taps).unwrap()
    }

    #[test]
    #[cfg_attr(miri, ignore = "too slow")]
    fn any_type_layout_and_channels_give_the_plain_sums() {
        let (host, mut random) = (&Host::with_threads(3), fastrand::Rng::with_seed(19));
        let sizes = [(1, 110), (2, 5), (3, 100), (4, 9), (7, 9), (37, 6)];
        for (channels, side) in sizes {
            for dtype in [DType::U8, DType::I16, DType::F32, DType::F64] {
                let images = Sample::new(&mut random, dtype, &[2, 11, 13, channels], 0..256);
                let shape = [2, side + 1, side, channels];
                let output = Sample::new(&mut random, DType::F32, &shape, 0..1);
                let down = random_taps(&mut random, 11, side + 1);
                let across = random_taps(&mut random, 13, side);
                resample(host, images.view(), [&down, &across], -7.0, output.output()).unwrap();
                let [down, across] = [&down, &across].map(|taps| taps.iter().collect::<Vec<_>>());
                for index in indices(&shape) {
                    let (rows, columns) = (down[index[1]], across[index[2]]);
                    let pairs = rows.iter().flat_map(|row| columns.iter().map(move |it| (row, it)));
                    let terms = pairs.map(|(&(row, tall), &(column, wide))| {
                        tall * wide * images.at(&[index[0], row, column, index[3]])
                    });
                    assert_eq!(output.at(&index), terms.reduce(|a, b| a + b).unwrap_or(-7.0));
                }
                output.assert_gaps_untouched();
            }
        }
    }
}
