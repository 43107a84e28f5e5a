//! Images to patches and back, which with a matrix product make DL4J's convolution.

use std::ops::Range;

use nd4rs_core::{Element, Output, Result, View};
use nd4rs_host::transfer::copy_short;
use nd4rs_host::{Host, simd};
use nd4rs_spec::number::Number;
use nd4rs_spec::{Slide, Window, with_wide_number};

use crate::items::for_each_item;

/// From `image` [example, channel, row, column] to `patches` [example, channel, tap row, tap
/// column, window row, window column]. Taps in the padding get `fill`.
pub fn im2col(host: &Host, image: View, window: Window, fill: f64, patches: Output) -> Result<()> {
    if patches.is_empty() {
        return Ok(());
    }
    let work = 2 * patches.len();
    // DL4J lays the patches out with each window's taps together, ready for its matrix product.
    let by_window = patches.select([0, 4, 5, 1, 2, 3])?;
    with_wide_number!(image.dtype().computed_as(), T => {
        let fill: T = fill.convert();
        if patches.strides()[3].abs() < patches.strides()[5].abs() {
            let inside = [window[0].taps_inside()?, window[1].taps_inside()?];
            for_each_item(host, 1, [image], patches.relaid(&by_window), work, |[image], patches| {
                gather_by_window(image, window, &inside, fill, patches);
            })
        } else {
            let inside = [window[0].windows_inside()?, window[1].windows_inside()?];
            for_each_item(host, 2, [image], patches, work, |[plane], patches| {
                gather_by_tap(plane, window, &inside, fill, patches);
            })
        }
    })
}

/// Sets `target[i]` to `source[start + i * step]` for the i `inside`, and to `fill` for the others.
#[inline(always)]
fn gather_run<T: Copy>(
    source: &[T],
    start: isize,
    step: usize,
    inside: Range<usize>,
    fill: T,
    target: &mut [T],
) {
    if inside.len() < target.len() {
        target.fill(fill);
    }
    if inside.is_empty() {
        return;
    }
    let source = &source[(start + (inside.start * step) as isize) as usize..];
    let target = &mut target[inside];
    if step == 1 {
        // SAFETY: both slices have this length, and one is exclusive.
        unsafe { copy_short(source[..target.len()].as_ptr(), target.as_mut_ptr(), target.len()) };
    } else {
        target
            .iter_mut()
            .zip(source.iter().step_by(step))
            .for_each(|(target, source)| *target = *source);
    }
}

fn gather_by_window<T: Copy>(
    image: &[T],
    [down, across]: Window,
    inside: &[Vec<Range<usize>>; 2],
    fill: T,
    patches: &mut [T],
) {
    let plane_len = down.input * across.input;
    let patch_len = patches.len() / (down.output * across.output);
    for (row, patch_row) in patches.chunks_exact_mut(across.output * patch_len).enumerate() {
        // One row of taps goes into every window of the row before the next is looked at.
        for (number, at) in (0..patch_len).step_by(across.kernel).enumerate() {
            let (channel, tap_row) = (number / down.kernel, number % down.kernel);
            let runs = patch_row
                .chunks_exact_mut(patch_len)
                .map(|patch| &mut patch[at..at + across.kernel]);
            if !inside[0][row].contains(&tap_row) {
                runs.for_each(|run| run.fill(fill));
                continue;
            }
            let line = &image
                [channel * plane_len + down.place(row, tap_row) as usize * across.input..]
                [..across.input];
            match (across.dilation, across.kernel) {
                (1, 3) => spread_line::<T, 3>(line, across, &inside[1], fill, runs),
                (1, 5) => spread_line::<T, 5>(line, across, &inside[1], fill, runs),
                (1, 7) => spread_line::<T, 7>(line, across, &inside[1], fill, runs),
                _ => spread_line::<T, 0>(line, across, &inside[1], fill, runs),
            }
        }
    }
}

/// Copies one image line's taps into each window's run. `K` is the kernel's width if it is
/// undilated and known, else 0.
#[inline(always)]
fn spread_line<'a, T: Copy + 'a, const K: usize>(
    line: &[T],
    across: Slide,
    inside: &[Range<usize>],
    fill: T,
    runs: impl Iterator<Item = &'a mut [T]>,
) {
    for (column, run) in runs.enumerate() {
        let start = across.place(column, 0);
        match line.get(start as usize..).and_then(<[T]>::first_chunk::<K>) {
            Some(taps) if K > 0 => run[..K].copy_from_slice(taps),
            _ => gather_run(line, start, across.dilation, inside[column].clone(), fill, run),
        }
    }
}

fn gather_by_tap<T: Copy>(
    plane: &[T],
    [down, across]: Window,
    inside: &[Vec<Range<usize>>; 2],
    fill: T,
    patches: &mut [T],
) {
    for (tap, windows) in patches.chunks_exact_mut(down.output * across.output).enumerate() {
        let (tap_row, tap_column) = (tap / across.kernel, tap % across.kernel);
        let (rows, columns) = (&inside[0][tap_row], &inside[1][tap_column]);
        if down.stride == 1
            && across.stride == 1
            && across.input == across.output
            && !rows.is_empty()
            && !columns.is_empty()
        {
            // The tap sees the plane shifted, which is one run but for the margins.
            let (width, shift) = (
                across.input,
                down.place(0, tap_row) * across.input as isize + across.place(0, tap_column),
            );
            let seen = rows.start * width + columns.start..(rows.end - 1) * width + columns.end;
            windows[seen.clone()]
                .copy_from_slice(&plane[seen.start.wrapping_add_signed(shift)..][..seen.len()]);
            windows[..seen.start].fill(fill);
            windows[seen.end..].fill(fill);
            for margin in columns.end..width + columns.start {
                (rows.start..rows.end - 1).for_each(|row| windows[row * width + margin] = fill);
            }
            continue;
        }
        for (row, run) in windows.chunks_exact_mut(across.output).enumerate() {
            let columns = if rows.contains(&row) { columns.clone() } else { 0..0 };
            let start =
                down.place(row, tap_row) * across.input as isize + across.place(0, tap_column);
            gather_run(plane, start, across.stride, columns, fill, run);
        }
    }
}

/// The transpose of [`im2col`]: each element of `image` becomes the sum of the taps that
/// fall on it.
pub fn col2im(host: &Host, patches: View, window: Window, image: Output) -> Result<()> {
    if image.is_empty() {
        return Ok(());
    }
    let inside = [window[0].windows_inside()?, window[1].windows_inside()?];
    with_wide_number!(patches.dtype().computed_as(), T => {
        for_each_item(host, 2, [patches], image, 2 * patches.len(), |[patches], plane| {
            scatter::<T>(patches, window, &inside, plane);
        })
    })
}

fn scatter<T: Number>(
    patches: &[T],
    [down, across]: Window,
    inside: &[Vec<Range<usize>>; 2],
    plane: &mut [T],
) {
    plane.fill(T::ZERO);
    simd::dispatch(
        #[inline(always)]
        || {
            for (tap_row, rows) in inside[0].iter().enumerate() {
                for (tap_column, columns) in
                    inside[1].iter().enumerate().filter(|(_, columns)| !columns.is_empty())
                {
                    let windows = &patches
                        [(tap_row * across.kernel + tap_column) * down.output * across.output..];
                    let first_column = across.place(columns.start, tap_column) as usize;
                    for row in rows.clone() {
                        let target = &mut plane
                            [down.place(row, tap_row) as usize * across.input + first_column..];
                        add_run(
                            &windows[row * across.output..][columns.clone()],
                            across.stride,
                            target,
                        );
                    }
                }
            }
        },
    );
}

#[inline(always)]
fn add_run<T: Number>(source: &[T], step: usize, target: &mut [T]) {
    // Runs are an image's width, too short for the compiler's unrolled loop, so they go in single
    // vectors.
    let (groups, _) = source.as_chunks::<8>();
    let grouped = if step == 1 { groups.len() } else { 0 };
    for (target, group) in target[..grouped * 8].as_chunks_mut::<8>().0.iter_mut().zip(groups) {
        let mut sums = *target;
        for (sum, &value) in sums.iter_mut().zip(group) {
            *sum = sum.plus(value);
        }
        *target = sums;
    }
    for (i, &value) in source.iter().enumerate().skip(grouped * 8) {
        target[i * step] = target[i * step].plus(value);
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use nd4rs_core::DType;
    use nd4rs_testing::{Sample, indices};

    use super::*;

    pub fn random_window(random: &mut fastrand::Rng) -> Window {
        [(); 2].map(|()| Slide {
            input: random.usize(1..20),
            output: random.usize(1..if cfg!(miri) { 4 } else { 12 }),
            kernel: random.usize(1..if cfg!(miri) { 4 } else { 8 }),
            stride: random.usize(1..3),
            dilation: random.usize(1..3),
            padding: random.isize(-1..4),
        })
    }

    /// The row and column that a tap of a window falls on, unless that is padding.
    pub fn pixel(window: Window, at: [usize; 2], tap: [usize; 2]) -> Option<[usize; 2]> {
        let place = |i: usize| {
            usize::try_from(window[i].place(at[i], tap[i])).ok().filter(|&p| p < window[i].input)
        };
        Some([place(0)?, place(1)?])
    }

    #[test]
    fn both_directions_match_the_definition() {
        let host = &Host::default();
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..nd4rs_testing::rounds(60) {
            let window @ [down, across] = random_window(&mut random);
            let image_shape = [2, 2, down.input, across.input];
            let patch_shape = [2, 2, down.kernel, across.kernel, down.output, across.output];
            let image = Sample::new(&mut random, DType::F32, &image_shape, -9..10);
            let patches = Sample::new(&mut random, DType::F32, &patch_shape, 0..1);
            let sums = Sample::new(&mut random, DType::F32, &image_shape, 5..6);
            im2col(host, image.view(), window, 0.5, patches.output()).unwrap();
            col2im(host, patches.view(), window, sums.output()).unwrap();

            let mut expected_sums = vec![0.0; sums.view().len()];
            for i in indices(&patch_shape) {
                let source = pixel(window, [i[4], i[5]], [i[2], i[3]]);
                assert_eq!(
                    patches.at(&i),
                    source.map_or(0.5, |[y, x]| image.at(&[i[0], i[1], y, x])),
                    "{window:?}"
                );
                if let Some([y, x]) = source {
                    expected_sums[((i[0] * 2 + i[1]) * down.input + y) * across.input + x] +=
                        patches.at(&i);
                }
            }
            assert_eq!(sums.values(), expected_sums, "{window:?}");
            patches.assert_gaps_untouched();
        }
    }
}
