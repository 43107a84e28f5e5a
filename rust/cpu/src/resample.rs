//! Makes images of another size from weighted sums of rows, and then of columns.

use std::ops::Range;

use nd4rs_core::{Result, View};

use crate::items::for_each_item;
use crate::number::{Real, with_real};

/// A place along a side of the image, and its weight.
pub type Tap = (usize, f64);

/// For each place along a side of the output, the taps that it sums.
#[derive(Default)]
pub struct Taps {
    all: Vec<Tap>,
    each: Vec<Range<usize>>,
}

impl Taps {
    /// Taps of no weight are dropped, so that an infinity does not spread to where it has no share.
    pub fn of(len: usize, mut taps_at: impl FnMut(usize) -> Vec<Tap>) -> Self {
        let mut taps = Self::default();
        for place in 0..len {
            let start = taps.all.len();
            taps.all.extend(taps_at(place).into_iter().filter(|tap| tap.1 != 0.0));
            taps.each.push(start..taps.all.len());
        }
        taps
    }

    fn iter(&self) -> impl Iterator<Item = &[Tap]> {
        self.each.iter().map(|range| &self.all[range.clone()])
    }

    /// The places that have any share.
    fn reach(&self) -> Range<usize> {
        let places = || self.all.iter().map(|tap| tap.0);
        places().min().unwrap_or(0)..places().max().map_or(0, |last| last + 1)
    }
}

/// Both arrays are [example, row, column, channel]. A row or column without taps gets `fill`.
pub fn resample(images: View, [down, across]: [&Taps; 2], fill: f64, output: View) -> Result<()> {
    assert!(output.shape()[1..3] == [down.each.len(), across.each.len()], "the taps do not fit the output");
    let (channels, work) = (images.shape()[3], 2 * (images.len() + output.len()));
    let row_len = images.shape()[2] * channels;
    with_real!(images.dtype().real(), T => for_each_item(1, [images], output, work, |[image], output| {
        resample_image::<T>(image, row_len, channels, [down, across], fill as T, output);
    }))
}

fn resample_image<T: Real>(
    image: &[T],
    row_len: usize,
    channels: usize,
    [down, across]: [&Taps; 2],
    fill: T,
    output: &mut [T],
) {
    let columns = across.reach();
    let mut line = vec![T::ZERO; columns.len() * channels];
    for (row_taps, row) in down.iter().zip(output.chunks_exact_mut(across.each.len() * channels)) {
        if row_taps.is_empty() {
            row.fill(fill);
            continue;
        }
        blend(row_taps, |place| &image[place * row_len + columns.start * channels..], &mut line);
        for (taps, pixel) in across.iter().zip(row.chunks_exact_mut(channels)) {
            if taps.is_empty() {
                pixel.fill(fill);
            } else {
                blend(taps, |place| &line[(place - columns.start) * channels..], pixel);
            }
        }
    }
}

/// Sets `sums` to the weighted sum of the runs at the taps, of which there is at least one.
#[inline(always)]
fn blend<'a, T: Real>(taps: &[Tap], run_at: impl Fn(usize) -> &'a [T], sums: &mut [T]) {
    let (place, weight) = taps[0];
    sums.iter_mut().zip(run_at(place)).for_each(|(sum, &value)| *sum = T::of(weight) * value);
    for &(place, weight) in &taps[1..] {
        sums.iter_mut().zip(run_at(place)).for_each(|(sum, &value)| *sum += T::of(weight) * value);
    }
}
