//! The common cases of [`super::windows`]: FLOAT or halves, one type for all arrays, and 32-bit
//! offsets.

use nd4rs_core::{DType, Layout, Order, Output, Result, Tensor, View};
use nd4rs_spec::{Pooling, Slide, Window};

use super::launcher::{Launcher, or_decline, threads_for};
use super::runs::{Divisor, Walk};
use super::windows::{inner_strides, output_space};
use crate::driver::Kernel;

const OUTPUTS_PER_THREAD: usize = 2;
/// A byte numbers a window's taps, and has one value for none.
const MOST_TAPS: usize = 255;
/// No product of two such numbers passes 32 bits.
const LARGEST_SIDE: usize = 1 << 15;

#[repr(i32)]
#[derive(Clone, Copy, PartialEq)]
enum Summary {
    Maximum,
    Sum,
    Average,
    AverageWithPadding,
    Place,
    Taps,
}

impl Summary {
    fn of(pooling: Pooling) -> Option<Self> {
        match pooling {
            Pooling::Max => Some(Self::Maximum),
            Pooling::Sum => Some(Self::Sum),
            Pooling::Average { counts_padding: false } => Some(Self::Average),
            Pooling::Average { counts_padding: true } => Some(Self::AverageWithPadding),
            Pooling::Norm { .. } => None,
        }
    }
}

#[repr(C)]
struct NarrowSlide {
    input: i32,
    output: i32,
    kernel: i32,
    stride: i32,
    padding: i32,
    by_stride: Divisor,
}

impl NarrowSlide {
    fn of(slide: Slide) -> Option<Self> {
        let Slide { input, output, kernel, stride, dilation, padding } = slide;
        let sizes = [input, output, kernel, stride, dilation, padding.unsigned_abs()];
        sizes.iter().all(|&size| size < LARGEST_SIDE).then(|| Self {
            input: input as i32,
            output: output as i32,
            kernel: kernel as i32,
            stride: stride as i32,
            padding: padding as i32,
            by_stride: Divisor::new(stride),
        })
    }
}

#[repr(C)]
struct SlidingArguments {
    output: u64,
    image: u64,
    windows: u64,
    summary: Summary,
    fill: f32,
    count: u32,
    slides: [NarrowSlide; 2],
    image_strides: [i32; 2],
    window_strides: [i32; 4],
    walk: Walk<5, 6>,
}

/// One launch. The arrays have the sides that the window names.
struct Sliding<'a> {
    name: &'static str,
    summary: Summary,
    fill: f64,
    window: Window,
    image: Option<View<'a>>,
    windows: Option<View<'a>>,
}

const PATCHES: &str = "patches";

pub(super) fn im2col(
    launcher: &Launcher,
    image: View,
    window: Window,
    fill: f64,
    patches: Output,
) -> Result<Option<()>> {
    let innermost = (0..patches.rank())
        .filter(|&axis| patches.shape()[axis] > 1)
        .min_by_key(|&axis| patches.strides()[axis].unsigned_abs());
    let is_unfolded =
        !matches!(innermost, Some(2 | 3)) && window.iter().all(|slide| slide.dilation == 1);
    let name = match is_unfolded {
        true if is_float_3x3(window, image) => "unfold3",
        true => "unfold",
        false => PATCHES,
    };
    Sliding { name, summary: Summary::Taps, fill, window, image: Some(image), windows: None }
        .launch(launcher, patches)
}

fn is_float_3x3(window: Window, array: View) -> bool {
    array.dtype() == DType::F32 && window.iter().all(|slide| slide.kernel == 3)
}

pub(super) fn col2im(
    launcher: &Launcher,
    patches: View,
    window: Window,
    image: Output,
) -> Result<Option<()>> {
    let mut gathering = Sliding::gathering(Summary::Taps, window, patches);
    if is_float_3x3(window, patches) && window.iter().all(|slide| slide.stride == 1) {
        gathering.name = "fold3";
    }
    gathering.launch(launcher, image)
}

pub(super) fn pool(
    launcher: &Launcher,
    pooling: Pooling,
    image: View,
    window: Window,
    output: Output,
) -> Result<Option<()>> {
    Sliding::pooling(or_decline!(Summary::of(pooling)), window, image).launch(launcher, output)
}

pub(super) fn pool_gradient(
    launcher: &Launcher,
    pooling: Pooling,
    image: View,
    gradient: View,
    window: Window,
    output: Output,
) -> Result<Option<()>> {
    let gathering = Sliding::gathering(or_decline!(Summary::of(pooling)), window, gradient);
    if gathering.summary != Summary::Maximum {
        return gathering.launch(launcher, output);
    }
    if window[0].kernel.saturating_mul(window[1].kernel) > MOST_TAPS || gradient.is_empty() {
        return Ok(None);
    }
    let mut innermost_first = [3, 2, 1, 0];
    innermost_first.sort_by_key(|&axis| image.strides()[axis].unsigned_abs());
    let layout = Layout::dense_along(gradient.shape(), innermost_first.into_iter())?;
    let memory = Tensor::mirrored(DType::U8, &[layout.len()], Order::RowMajor)?;
    let places = memory.output().relaid(&layout);
    or_decline!(Sliding::pooling(Summary::Place, window, image).launch(launcher, places)?);
    Sliding { image: Some(places.view()), ..gathering }.launch(launcher, output)
}

impl<'a> Sliding<'a> {
    fn pooling(summary: Summary, window: Window, image: View<'a>) -> Self {
        let name = match window.map(|slide| slide.kernel) {
            [2, 2] => "pool2",
            [3, 3] => "pool3",
            _ => "pool",
        };
        Self { name, summary, fill: 0.0, window, image: Some(image), windows: None }
    }

    fn gathering(summary: Summary, window: Window, windows: View<'a>) -> Self {
        Self { name: "gather", summary, fill: 0.0, window, image: None, windows: Some(windows) }
    }

    fn launch(&self, launcher: &Launcher, output: Output) -> Result<Option<()>> {
        let Self { name, summary, fill, window, image, windows } = *self;
        let stored = windows.or(image).expect("a task has an input").dtype();
        let suffix = match stored {
            _ if output.dtype() != stored && summary != Summary::Place => return Ok(None),
            DType::F32 => "f32",
            DType::F16 => "f16",
            DType::BF16 => "bf16",
            _ => return Ok(None),
        };
        let is_narrow = |view: View| view.reach().len() <= i32::MAX as usize;
        let is_served = image.into_iter().chain(windows).chain([output.view()]).all(is_narrow)
            && (name == PATCHES || window.iter().all(|slide| slide.dilation == 1));
        let ([Some(down), Some(across)], true) = (window.map(NarrowSlide::of), is_served) else {
            return Ok(None);
        };
        // To unfold, a thread takes a window with all its taps.
        let unfolds = name.starts_with("unfold");
        let without_taps = unfolds.then(|| output.select([0, 1, 4, 5])).transpose()?;
        let walked = without_taps.as_ref().map_or(output, |layout| output.relaid(layout));
        let space = or_decline!(output_space(window, name == PATCHES, image, windows, walked));
        let address = |view: Option<View>| view.map_or(Ok(0), |view| launcher.address(view));
        let arguments = SlidingArguments {
            walk: or_decline!(Walk::of(&space)),
            image: address(image)?,
            windows: address(windows)?,
            output: launcher.output(output)?.first,
            summary,
            fill: fill as f32,
            count: space.count as u32,
            slides: [down, across],
            image_strides: inner_strides(image).map(|stride| stride as i32),
            window_strides: inner_strides(if unfolds { Some(output.view()) } else { windows })
                .map(|stride| stride as i32),
        };
        let per_thread = if unfolds { 1 } else { OUTPUTS_PER_THREAD };
        let threads = threads_for(space.count.div_ceil(per_thread));
        let blocks = space.count.div_ceil(threads * per_thread);
        let kernel = Kernel { module: "sliding", name: [name, suffix] };
        // SAFETY: the inputs have the sides that the slides name, and the kernel reads only inside
        // those.
        unsafe { launcher.gpu.launch(kernel, blocks, threads, &arguments) }.map(Some)
    }
}
