//! Images to patches and back, which with a matrix product make DL4J's convolution.

use std::ops::Range;

use nd4rs_core::{Element, Result, View};
use nd4rs_cuda::windows::{self, Pooling, Sliding, WindowTask};

use crate::items::for_each_item;
use crate::number::{Number, with_wide_number};
use crate::simd;
use crate::transfer::copy_short;

/// How a window slides along one axis of an image.
#[derive(Clone, Copy, Debug)]
pub struct Slide {
    pub input: usize,
    pub output: usize,
    pub kernel: usize,
    pub stride: usize,
    pub dilation: usize,
    /// Before the first element. Negative if the first window starts inside the image.
    pub padding: isize,
}

impl Slide {
    /// The place in the image of one tap of one window. It may lie in the padding.
    #[inline(always)]
    pub fn place(&self, window: usize, tap: usize) -> isize {
        (window * self.stride + tap * self.dilation) as isize - self.padding
    }

    /// The i below `count` for which `start + i * step` is inside the image.
    fn inside(&self, start: isize, step: usize, count: usize) -> Range<usize> {
        let first_at_or_after = |place: isize| ((place - start).max(0) as usize).div_ceil(step).min(count);
        first_at_or_after(0)..first_at_or_after(self.input as isize)
    }

    /// For each window, its taps that are inside the image.
    pub(crate) fn taps_inside(&self) -> Vec<Range<usize>> {
        (0..self.output).map(|window| self.inside(self.place(window, 0), self.dilation, self.kernel)).collect()
    }

    /// For each tap, the windows in which it is inside the image.
    pub fn windows_inside(&self) -> Vec<Range<usize>> {
        (0..self.kernel).map(|tap| self.inside(self.place(0, tap), self.stride, self.output)).collect()
    }
}

/// Down the image, then across it.
pub type Window = [Slide; 2];

/// Offers a task to the GPU. The inputs are the image and the windows, where the task has them.
pub(crate) fn offload(
    task: WindowTask,
    (pooling, value): (Pooling, f64),
    window: Window,
    [image, windows]: [Option<View>; 2],
    output: View,
) -> bool {
    let slides = window.map(|Slide { input, output, kernel, stride, dilation, padding }| windows::Slide {
        input,
        output,
        kernel,
        stride,
        dilation,
        padding,
    });
    let dtype = image.or(windows).expect("a task has an input").dtype();
    let computed =
        if matches!(task, WindowTask::ToPatches | WindowTask::ToImage) { dtype.computed_as() } else { dtype.real() };
    output.can_be_on_device()
        && windows::slide(Sliding { task, pooling, value, slides }, computed, image, windows, output)
}

/// From `image` [example, channel, row, column] to `patches` [example, channel, tap row, tap column, window row,
/// window column]. Taps in the padding get `fill`.
pub fn image_to_patches(image: View, window: Window, fill: f64, patches: View) -> Result<()> {
    if patches.is_empty()
        || offload(WindowTask::ToPatches, (Pooling::Maximum, fill), window, [Some(image), None], patches)
    {
        return Ok(());
    }
    let work = 2 * patches.len();
    // DL4J lays the patches out with each window's taps together, ready for its matrix product.
    let by_window = patches.select([0, 4, 5, 1, 2, 3])?;
    with_wide_number!(image.dtype().computed_as(), T => {
        let fill: T = fill.convert();
        if patches.strides()[3].abs() < patches.strides()[5].abs() {
            let inside = window.map(|slide| slide.taps_inside());
            for_each_item(1, [image], patches.relaid(&by_window), work, |[image], patches| {
                gather_by_window(image, window, &inside, fill, patches);
            })
        } else {
            let inside = window.map(|slide| slide.windows_inside());
            for_each_item(2, [image], patches, work, |[plane], patches| gather_by_tap(plane, window, &inside, fill, patches))
        }
    })
}

/// Sets `target[i]` to `source[start + i * step]` for the i `inside`, and to `fill` for the others.
#[inline(always)]
fn gather_run<T: Copy>(source: &[T], start: isize, step: usize, inside: Range<usize>, fill: T, target: &mut [T]) {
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
        target.iter_mut().zip(source.iter().step_by(step)).for_each(|(target, source)| *target = *source);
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
            let runs = patch_row.chunks_exact_mut(patch_len).map(|patch| &mut patch[at..at + across.kernel]);
            if !inside[0][row].contains(&tap_row) {
                runs.for_each(|run| run.fill(fill));
                continue;
            }
            let line = &image[channel * plane_len + down.place(row, tap_row) as usize * across.input..][..across.input];
            match (across.dilation, across.kernel) {
                (1, 3) => spread_line::<T, 3>(line, across, &inside[1], fill, runs),
                (1, 5) => spread_line::<T, 5>(line, across, &inside[1], fill, runs),
                (1, 7) => spread_line::<T, 7>(line, across, &inside[1], fill, runs),
                _ => spread_line::<T, 0>(line, across, &inside[1], fill, runs),
            }
        }
    }
}

/// Copies one image line's taps into each window's run. `K` is the kernel's width if it is undilated and known, else 0.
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
            let (width, shift) =
                (across.input, down.place(0, tap_row) * across.input as isize + across.place(0, tap_column));
            let seen = rows.start * width + columns.start..(rows.end - 1) * width + columns.end;
            windows[seen.clone()].copy_from_slice(&plane[seen.start.wrapping_add_signed(shift)..][..seen.len()]);
            windows[..seen.start].fill(fill);
            windows[seen.end..].fill(fill);
            for margin in columns.end..width + columns.start {
                (rows.start..rows.end - 1).for_each(|row| windows[row * width + margin] = fill);
            }
            continue;
        }
        for (row, run) in windows.chunks_exact_mut(across.output).enumerate() {
            let columns = if rows.contains(&row) { columns.clone() } else { 0..0 };
            let start = down.place(row, tap_row) * across.input as isize + across.place(0, tap_column);
            gather_run(plane, start, across.stride, columns, fill, run);
        }
    }
}

/// The transpose of [`image_to_patches`]: each element of `image` becomes the sum of the taps that fall on it.
pub fn patches_to_image(patches: View, window: Window, image: View) -> Result<()> {
    if image.is_empty() || offload(WindowTask::ToImage, (Pooling::Maximum, 0.0), window, [None, Some(patches)], image) {
        return Ok(());
    }
    let inside = window.map(|slide| slide.windows_inside());
    with_wide_number!(patches.dtype().computed_as(), T => {
        for_each_item(2, [patches], image, 2 * patches.len(), |[patches], plane| scatter::<T>(patches, window, &inside, plane))
    })
}

fn scatter<T: Number>(patches: &[T], [down, across]: Window, inside: &[Vec<Range<usize>>; 2], plane: &mut [T]) {
    plane.fill(T::ZERO);
    simd::dispatch(
        #[inline(always)]
        || {
            for (tap_row, rows) in inside[0].iter().enumerate() {
                for (tap_column, columns) in inside[1].iter().enumerate().filter(|(_, columns)| !columns.is_empty()) {
                    let windows = &patches[(tap_row * across.kernel + tap_column) * down.output * across.output..];
                    let first_column = across.place(columns.start, tap_column) as usize;
                    for row in rows.clone() {
                        let target = &mut plane[down.place(row, tap_row) as usize * across.input + first_column..];
                        add_run(&windows[row * across.output..][columns.clone()], across.stride, target);
                    }
                }
            }
        },
    );
}

#[inline(always)]
fn add_run<T: Number>(source: &[T], step: usize, target: &mut [T]) {
    // Runs are an image's width, too short for the compiler's unrolled loop, so they go in single vectors.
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

    use super::*;
    use crate::testing::{Sample, indices};

    pub fn random_window(random: &mut fastrand::Rng) -> Window {
        [(); 2].map(|()| Slide {
            input: random.usize(1..20),
            output: random.usize(1..12),
            kernel: random.usize(1..8),
            stride: random.usize(1..3),
            dilation: random.usize(1..3),
            padding: random.isize(-1..4),
        })
    }

    /// The row and column that a tap of a window falls on, unless that is padding.
    pub fn pixel(window: Window, at: [usize; 2], tap: [usize; 2]) -> Option<[usize; 2]> {
        let place = |i: usize| usize::try_from(window[i].place(at[i], tap[i])).ok().filter(|&p| p < window[i].input);
        Some([place(0)?, place(1)?])
    }

    #[test]
    fn both_directions_match_the_definition() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..60 {
            let window @ [down, across] = random_window(&mut random);
            let image_shape = [2, 2, down.input, across.input];
            let patch_shape = [2, 2, down.kernel, across.kernel, down.output, across.output];
            let image = Sample::new(&mut random, DType::F32, &image_shape, -9..10);
            let patches = Sample::new(&mut random, DType::F32, &patch_shape, 0..1);
            let sums = Sample::new(&mut random, DType::F32, &image_shape, 5..6);
            image_to_patches(image.view(), window, 0.5, patches.view()).unwrap();
            patches_to_image(patches.view(), window, sums.view()).unwrap();

            let mut expected_sums = vec![0.0; sums.view().len()];
            for i in indices(&patch_shape) {
                let source = pixel(window, [i[4], i[5]], [i[2], i[3]]);
                assert_eq!(patches.at(&i), source.map_or(0.5, |[y, x]| image.at(&[i[0], i[1], y, x])), "{window:?}");
                if let Some([y, x]) = source {
                    expected_sums[((i[0] * 2 + i[1]) * down.input + y) * across.input + x] += patches.at(&i);
                }
            }
            assert_eq!(sums.values(), expected_sums, "{window:?}");
            patches.assert_gaps_untouched();
        }
    }
}
