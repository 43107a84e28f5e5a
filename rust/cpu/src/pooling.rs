//! Two-dimensional pooling and its gradients, on [example, channel, row, column]. Padding never
//! takes part.

use std::ops::Range;

use nd4rs_core::memory::scratch;
use nd4rs_core::{Element, Output, Result, View};
use nd4rs_host::Host;
use nd4rs_spec::number::{Number, Real};
use nd4rs_spec::{Pooling, Slide, Window, with_real, with_wide_number};

use crate::items::for_each_item;
use crate::rescue::MAGNIFIER;

/// The work of one tap, in streamed elements.
const WORK: usize = 4;

/// Maxima are sought in so many neighbouring windows at once. Rows are often too short for more.
const ABREAST: usize = 4;

/// The taps of one window that are inside the image, along one axis, as offsets into the plane.
#[derive(Clone, Copy)]
struct Span {
    start: usize,
    step: usize,
    count: usize,
}

struct Windows {
    spans: [Vec<Span>; 2],
    all_taps: usize,
    /// The windows of a row that [`Taps::for_each_abreast`] can take, in whole groups.
    abreast: Range<usize>,
}

impl Windows {
    fn new([down, across]: Window) -> Result<Self> {
        let spans = |slide: Slide, scale: usize| {
            let span = |(window, taps): (usize, Range<usize>)| Span {
                start: slide.place(window, taps.start).max(0) as usize * scale,
                step: slide.dilation * scale,
                count: taps.len(),
            };
            scratch::collect(slide.taps_inside()?.into_iter().enumerate().map(span))
        };
        let spans = [spans(down, across.input)?, spans(across, 1)?];
        let is_usual = matches!((across.kernel, across.stride, across.dilation), (2 | 3, 2, 1));
        let suits = |span: &Span| is_usual && span.count == across.kernel;
        let first = spans[1].iter().position(suits).unwrap_or(0);
        let len = spans[1].iter().filter(|span| suits(span)).count() / ABREAST * ABREAST;
        Ok(Self { spans, all_taps: down.kernel * across.kernel, abreast: first..first + len })
    }

    /// As [`Self::for_each`], but where it can, it visits only the first of [`ABREAST`] windows,
    /// and says so.
    #[inline(always)]
    fn for_each_group(&self, mut visit: impl FnMut(usize, Taps, bool)) {
        let columns = self.spans[1].len();
        for (row, &down) in self.spans[0].iter().enumerate() {
            let mut column = 0;
            while column < columns {
                let is_group = down.count > 0 && self.abreast.contains(&column);
                visit(
                    row * columns + column,
                    Taps { down, across: self.spans[1][column] },
                    is_group,
                );
                column += if is_group { ABREAST } else { 1 };
            }
        }
    }

    /// Visits the windows in row-major order, with their numbers.
    #[inline(always)]
    fn for_each(&self, mut visit: impl FnMut(usize, Taps)) {
        for (row, &down) in self.spans[0].iter().enumerate() {
            for (column, &across) in self.spans[1].iter().enumerate() {
                visit(row * self.spans[1].len() + column, Taps { down, across });
            }
        }
    }

    /// Of so many windows.
    fn work(&self, count: usize) -> usize {
        count.saturating_mul(WORK * self.all_taps)
    }

    fn divisor<T: Real>(&self, taps: Taps, counts_padding: bool) -> T {
        T::of(if counts_padding { self.all_taps } else { taps.count().max(1) } as f64)
    }
}

/// `size` times `unit`, which is 1 unless the sum of the powers would overflow or vanish.
struct Norm<T> {
    size: T,
    unit: T,
}

#[derive(Clone, Copy)]
struct Taps {
    down: Span,
    across: Span,
}

impl Taps {
    #[inline(always)]
    fn count(self) -> usize {
        self.down.count * self.across.count
    }

    #[inline(always)]
    fn for_each(self, mut visit: impl FnMut(usize)) {
        let mut block = |rows: usize, columns: usize| {
            for row in 0..rows {
                for column in 0..columns {
                    visit(
                        self.down.start
                            + row * self.down.step
                            + self.across.start
                            + column * self.across.step,
                    );
                }
            }
        };
        // Constant counts let the usual windows unroll.
        match (self.down.count, self.across.count) {
            (2, 2) => block(2, 2),
            (3, 3) => block(3, 3),
            (rows, columns) => block(rows, columns),
        }
    }

    /// Visits each tap's place in this window, and its values in this and the next windows, which
    /// are two apart and have two or three neighbouring taps in a row.
    #[inline(always)]
    fn for_each_abreast<T: Copy>(self, plane: &[T], mut visit: impl FnMut(usize, [T; ABREAST])) {
        let split = |start: usize| {
            let run = &plane[start..start + 2 * ABREAST];
            [[run[0], run[2], run[4], run[6]], [run[1], run[3], run[5], run[7]]]
        };
        for row in 0..self.down.count {
            let start = self.down.start + row * self.down.step + self.across.start;
            let [even, odd] = split(start);
            visit(start, even);
            visit(start + 1, odd);
            if self.across.count == 3 {
                visit(start + 2, split(start + 1)[1]);
            }
        }
    }

    #[inline(always)]
    fn fold<T: Number>(self, plane: &[T], mut total: T, combine: impl Fn(T, T) -> T) -> T {
        self.for_each(|at| total = combine(total, plane[at]));
        total
    }

    /// For a window whose sum overflows.
    fn shrunk_mean<T: Real>(self, plane: &[T], divisor: f64) -> T {
        let mut sum = 0.0;
        self.for_each(|at| sum += plane[at].convert::<f64>() / MAGNIFIER);
        T::of(sum / divisor * MAGNIFIER)
    }

    #[inline(always)]
    fn norm<T: Real>(self, plane: &[T], power: T) -> Norm<T> {
        let sum = self.fold(plane, T::ZERO, |sum, x| sum + x.abs().powf(power));
        if !sum.is_normal() {
            let peak = self.fold(plane, T::ZERO, |peak, x| peak.larger(x.abs()));
            if peak > T::ZERO && peak.is_finite() {
                return self.norm_in_units(plane, power, peak);
            }
        }
        Norm { size: sum.powf(power.recip()), unit: T::ONE }
    }

    #[cold]
    fn norm_in_units<T: Real>(self, plane: &[T], power: T, unit: T) -> Norm<T> {
        let sum = self.fold(plane, T::ZERO, |sum, x| sum + (x.abs() / unit).powf(power));
        Norm { size: sum.powf(power.recip()), unit }
    }

    /// The first place of the largest value. There must be a tap.
    #[inline(always)]
    fn place_of_largest<T: Number>(self, plane: &[T]) -> usize {
        let (mut place, mut largest) = (self.down.start + self.across.start, T::LOWEST);
        self.for_each(|at| {
            // Which tap wins is as good as random, so a branch here would often be mispredicted.
            place = std::hint::select_unpredictable(plane[at] > largest, at, place);
            largest = if plane[at] > largest { plane[at] } else { largest };
        });
        place
    }

    /// As [`Self::place_of_largest`], for the windows of [`Self::for_each_abreast`].
    #[inline(always)]
    fn places_of_largest<T: Number>(self, plane: &[T]) -> [usize; ABREAST] {
        let first = self.down.start + self.across.start;
        let (mut places, mut largest) = ([first; ABREAST], [T::LOWEST; ABREAST]);
        self.for_each_abreast(plane, |at, values| {
            for lane in 0..ABREAST {
                let wins = values[lane] > largest[lane];
                places[lane] = std::hint::select_unpredictable(wins, at, places[lane]);
                largest[lane] = if wins { values[lane] } else { largest[lane] };
            }
        });
        std::array::from_fn(|lane| places[lane] + 2 * lane)
    }
}

/// The operands of a kernel that works on one plane at a time.
struct Planes<'a, const N: usize> {
    host: &'a Host,
    inputs: [View<'a>; N],
    output: Output<'a>,
    work: usize,
}

impl<const N: usize> Planes<'_, N> {
    fn run<I: Element, O: Element>(
        &self,
        kernel: impl Fn([&[I]; N], &mut [O]) + Sync,
    ) -> Result<()> {
        for_each_item(self.host, 2, self.inputs, self.output, self.work, kernel)
    }
}

pub fn pool(
    host: &Host,
    pooling: Pooling,
    image: View,
    window: Window,
    output: Output,
) -> Result<()> {
    let windows = &Windows::new(window)?;
    let planes = Planes { host, inputs: [image], output, work: windows.work(output.len()) };
    let computed = pooling.computed(&[image]);
    match pooling {
        Pooling::Max => with_wide_number!(computed, T => {
            planes.run(|[plane], output| maxima::<T>(windows, plane, output))
        }),
        Pooling::Sum => with_wide_number!(computed, T => planes.run(|[plane], output| {
            windows.for_each(|i, taps| output[i] = taps.fold(plane, T::ZERO, T::plus));
        })),
        Pooling::Average { counts_padding } => with_real!(computed, T => {
            planes.run(|[plane], output| means::<T>(windows, counts_padding, plane, output))
        }),
        Pooling::Norm { power } => with_real!(computed, T => planes.run(|[plane], output| {
            windows.for_each(|i, taps| {
                let Norm { size, unit } = taps.norm(plane, T::of(power));
                output[i] = size * unit;
            });
        })),
    }
}

fn maxima<T: Number>(windows: &Windows, plane: &[T], output: &mut [T]) {
    if plane.iter().fold(false, |any, x| any | x.is_unordered()) {
        windows.for_each(|i, taps| output[i] = taps.fold(plane, T::LOWEST, T::larger));
    } else {
        // Without NaNs to pass on, the maximum is one instruction.
        windows.for_each_group(|i, taps, is_group| {
            if is_group {
                let mut largest = [T::LOWEST; ABREAST];
                taps.for_each_abreast(plane, |_, values| {
                    largest = std::array::from_fn(|lane| largest[lane].larger_number(values[lane]));
                });
                output[i..i + ABREAST].copy_from_slice(&largest);
            } else {
                output[i] = taps.fold(plane, T::LOWEST, T::larger_number);
            }
        });
    }
}

fn means<T: Real>(windows: &Windows, counts_padding: bool, plane: &[T], output: &mut [T]) {
    windows.for_each(|i, taps| {
        output[i] = taps.fold(plane, T::ZERO, T::plus) / windows.divisor(taps, counts_padding);
    });
    // One comparison, which NaN fails too, so that the pass vectorises.
    if !output.iter().fold(true, |all, mean| all & (mean.abs() <= T::max_value())) {
        redo_overflowed_means(windows, counts_padding, plane, output);
    }
}

#[cold]
fn redo_overflowed_means<T: Real>(
    windows: &Windows,
    counts_padding: bool,
    plane: &[T],
    means: &mut [T],
) {
    windows.for_each(|i, taps| {
        if !means[i].is_finite() {
            means[i] = taps.shrunk_mean(plane, windows.divisor(taps, counts_padding));
        }
    });
}

/// Writes the row-major place in its plane of each window's first largest value, or 0 if it is all
/// padding.
pub fn places_of_largest(host: &Host, image: View, window: Window, output: Output) -> Result<()> {
    let windows = Windows::new(window)?;
    let planes = Planes { host, inputs: [image], output, work: windows.work(output.len()) };
    with_wide_number!(Pooling::Max.computed(&[image]), T => {
        planes.run(|[plane]: [&[T]; 1], places: &mut [i64]| {
            windows.for_each(|i, taps| {
                places[i] = if taps.count() > 0 { taps.place_of_largest(plane) as i64 } else { 0 };
            });
        })
    })
}

/// From the gradient at the output of [`pool`] to the gradient at its input.
pub fn pool_gradient(
    host: &Host,
    pooling: Pooling,
    image: View,
    gradient: View,
    window: Window,
    output: Output,
) -> Result<()> {
    let windows = &Windows::new(window)?;
    let inputs = [image, gradient];
    let planes = Planes { host, inputs, output, work: windows.work(gradient.len()) };
    let computed = pooling.computed(&inputs);
    match pooling {
        Pooling::Max => with_wide_number!(computed, T => planes.run(|[plane, gradient], output| {
            unpool_maxima::<T>(windows, plane, gradient, output);
        })),
        Pooling::Sum => with_wide_number!(computed, T => planes.run(|[_, gradient], output| {
            share_out::<T>(windows, output, |i, _| gradient[i]);
        })),
        Pooling::Average { counts_padding } => with_real!(computed, T => {
            planes.run(|[_, gradient]: [&[T]; 2], output| {
                let divisor = |taps| windows.divisor::<T>(taps, counts_padding);
                share_out(windows, output, |i, taps| gradient[i] / divisor(taps));
            })
        }),
        Pooling::Norm { power } => with_real!(computed, T => {
            planes.run(|[plane, gradient], output| {
                unpool_norms(windows, T::of(power), plane, gradient, output);
            })
        }),
    }
}

fn unpool_maxima<T: Number>(windows: &Windows, plane: &[T], gradient: &[T], output: &mut [T]) {
    output.fill(T::ZERO);
    let mut add =
        |place: usize, window: usize| output[place] = output[place].plus(gradient[window]);
    windows.for_each_group(|i, taps, is_group| {
        if is_group {
            taps.places_of_largest(plane).into_iter().zip(i..).for_each(|(place, i)| add(place, i));
        } else if taps.count() > 0 {
            add(taps.place_of_largest(plane), i);
        }
    });
}

/// Gives each place the sum of the shares of the windows that it is in.
#[inline(always)]
fn share_out<T: Number>(windows: &Windows, output: &mut [T], share: impl Fn(usize, Taps) -> T) {
    output.fill(T::ZERO);
    windows.for_each(|i, taps| {
        let share = share(i, taps);
        taps.for_each(|at| output[at] = output[at].plus(share));
    });
}

fn unpool_norms<T: Real>(
    windows: &Windows,
    power: T,
    plane: &[T],
    gradient: &[T],
    output: &mut [T],
) {
    output.fill(T::ZERO);
    windows.for_each(|i, taps| {
        let Norm { size, unit } = taps.norm(plane, power);
        if size != T::ZERO {
            taps.for_each(|at| {
                let share = plane[at].abs() / unit / size;
                output[at] += gradient[i] * plane[at].sign() * share.powf(power - T::ONE);
            });
        }
    });
}

#[cfg(test)]
mod tests {
    use nd4rs_core::DType;

    use super::*;
    use crate::conv::im2col::tests::{pixel, random_window};
    use nd4rs_testing::{Sample, indices};

    #[test]
    fn max_pooling_and_its_gradient_match_the_definition() {
        let host = &Host::default();
        let mut random = fastrand::Rng::with_seed(8);
        for round in 0..nd4rs_testing::rounds(150) {
            let mut window = random_window(&mut random);
            if round % 3 == 0 {
                // The usual windows go abreast.
                let (kernel, input) = (random.usize(2..4), random.usize(8..30));
                window[1] = Slide { kernel, input, stride: 2, dilation: 1, ..window[1] };
            }
            let [down, across] = window;
            let (image_shape, pooled_shape) =
                ([1, 2, down.input, across.input], [1, 2, down.output, across.output]);
            let [image, image_gradient] =
                [(); 2].map(|()| Sample::new(&mut random, DType::F32, &image_shape, -9..10));
            let [pooled, gradient] =
                [(); 2].map(|()| Sample::new(&mut random, DType::F32, &pooled_shape, 1..9));
            pool(host, Pooling::Max, image.view(), window, pooled.output()).unwrap();
            pool_gradient(
                host,
                Pooling::Max,
                image.view(),
                gradient.view(),
                window,
                image_gradient.output(),
            )
            .unwrap();

            let mut expected = vec![0.0; image.view().len()];
            for i in indices(&pooled_shape) {
                let taps = indices(&[down.kernel, across.kernel]);
                let pixels =
                    taps.iter().filter_map(|tap| pixel(window, [i[2], i[3]], [tap[0], tap[1]]));
                let value = |&[y, x]: &[usize; 2]| image.at(&[0, i[1], y, x]);
                let first_largest = pixels.rev().max_by(|a, b| value(a).total_cmp(&value(b)));
                assert_eq!(pooled.at(&i), first_largest.as_ref().map_or(f64::NEG_INFINITY, value));
                if let Some([y, x]) = first_largest {
                    expected[(i[1] * down.input + y) * across.input + x] += gradient.at(&i);
                }
            }
            assert_eq!(image_gradient.values(), expected, "{window:?}");
        }
    }
}
