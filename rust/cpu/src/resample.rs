//! Makes images of another size from weighted sums of rows, and then of columns.

use nd4rs_core::memory::scratch;
use nd4rs_core::{Output, Result, View};
use nd4rs_host::Host;
use nd4rs_spec::number::Real;
use nd4rs_spec::resample::{Tap, Taps};
use nd4rs_spec::with_real;

use crate::failure::Failure;
use crate::items::for_each_item;

/// Both arrays are [example, row, column, channel]. A row or column without taps gets `fill`.
pub fn resample(
    host: &Host,
    images: View,
    [down, across]: [&Taps; 2],
    fill: f64,
    output: Output,
) -> Result<()> {
    assert!(output.shape()[1..3] == [down.side(), across.side()], "the taps do not fit the output");
    let (channels, work) = (images.shape()[3], 2 * (images.len() + output.len()));
    let row_len = images.shape()[2] * channels;
    let failure = Failure::default();
    with_real!(images.dtype().real(), T => {
        for_each_item(host, 1, [images], output, work, |[image], output| {
            failure.attempt(|| {
                resample_image::<T>(image, row_len, channels, [down, across], fill as T, output)
            });
        })
    })?;
    failure.into_result()
}

fn resample_image<T: Real>(
    image: &[T],
    row_len: usize,
    channels: usize,
    [down, across]: [&Taps; 2],
    fill: T,
    output: &mut [T],
) -> Result<()> {
    let columns = across.reach();
    let mut line = scratch::zeros::<T>(columns.len() * channels)?;
    for (row_taps, row) in down.iter().zip(output.chunks_exact_mut(across.side() * channels)) {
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
    Ok(())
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
