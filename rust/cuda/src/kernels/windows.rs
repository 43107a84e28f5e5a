//! Patches and pooling. Images are [example, channel, row, column], and patches have two axes of
//! taps before those of the windows.

use nd4rs_core::{DType, Output, Result, View};
use nd4rs_spec::{Pooling, Window};

use super::launcher::{Launcher, Operand, or_decline, suffix, widened};
use super::space::Space;
use crate::driver::Kernel;

#[repr(i64)]
#[derive(Clone, Copy, PartialEq)]
enum WindowTask {
    ToPatches,
    ToImage,
    Pool,
    PoolGradient,
}

#[repr(i64)]
#[derive(Clone, Copy)]
enum PoolingKind {
    Maximum,
    Sum,
    Average,
    AverageWithPadding,
    Norm,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct Sliding {
    task: WindowTask,
    pooling: PoolingKind,
    /// What the padding holds, or a norm's power.
    value: f64,
    slides: Window,
}

#[repr(C)]
struct WindowArguments {
    sliding: Sliding,
    output: Operand,
    image: Operand,
    windows: Operand,
    image_strides: [isize; 2],
    window_strides: [isize; 4],
    space: Space<5>,
}

/// The last strides of a view, after its example and its channel, with zeros before them.
fn inner_strides<const N: usize>(view: Option<View>) -> [isize; N] {
    let mut strides = [0; N];
    if let Some(own) = view.as_ref().map(|view| &view.strides()[2..]) {
        strides[N - own.len()..].copy_from_slice(own);
    }
    strides
}

impl Sliding {
    fn patches(task: WindowTask, slides: Window, fill: f64) -> Self {
        Self { task, pooling: PoolingKind::Maximum, value: fill, slides }
    }

    fn pooling(task: WindowTask, slides: Window, pooling: Pooling) -> Self {
        let (pooling, value) = match pooling {
            Pooling::Max => (PoolingKind::Maximum, 0.0),
            Pooling::Sum => (PoolingKind::Sum, 0.0),
            Pooling::Average { counts_padding: false } => (PoolingKind::Average, 0.0),
            Pooling::Average { counts_padding: true } => (PoolingKind::AverageWithPadding, 0.0),
            Pooling::Norm { power } => (PoolingKind::Norm, power),
        };
        Self { task, pooling, value, slides }
    }
}

pub fn im2col(
    launcher: &Launcher,
    image: View,
    window: Window,
    fill: f64,
    patches: Output,
) -> Result<Option<()>> {
    slide(
        launcher,
        Sliding::patches(WindowTask::ToPatches, window, fill),
        image.dtype().computed_as(),
        Some(image),
        None,
        patches,
    )
}

pub fn col2im(
    launcher: &Launcher,
    patches: View,
    window: Window,
    image: Output,
) -> Result<Option<()>> {
    let sliding = Sliding::patches(WindowTask::ToImage, window, 0.0);
    slide(launcher, sliding, patches.dtype().computed_as(), None, Some(patches), image)
}

pub fn pool(
    launcher: &Launcher,
    pooling: Pooling,
    image: View,
    window: Window,
    output: Output,
) -> Result<Option<()>> {
    let sliding = Sliding::pooling(WindowTask::Pool, window, pooling);
    slide(launcher, sliding, pooling.computed(&[image]), Some(image), None, output)
}

pub fn pool_gradient(
    launcher: &Launcher,
    pooling: Pooling,
    image: View,
    gradient: View,
    window: Window,
    output: Output,
) -> Result<Option<()>> {
    let sliding = Sliding::pooling(WindowTask::PoolGradient, window, pooling);
    let computed = pooling.computed(&[image, gradient]);
    slide(launcher, sliding, computed, Some(image), Some(gradient), output)
}

/// `windows` are the patches that are read, or the gradient at a pooling's output.
fn slide(
    launcher: &Launcher,
    sliding: Sliding,
    computed: DType,
    image: Option<View>,
    windows: Option<View>,
    output: Output,
) -> Result<Option<()>> {
    let [down, across] = sliding.slides;
    let sides = [down.input, across.input];
    let taps = [down.kernel, across.kernel];
    let places = [down.output, across.output];
    let fits = |view: Option<View>, inner: &[&[usize]]| {
        view.is_none_or(|view| view.shape() == [&output.shape()[..2], &inner.concat()].concat())
    };
    let inputs =
        [image.or(windows), windows.or(image)].map(|input| input.expect("a task has an input"));
    launcher.write_apart(&inputs, output, |output| {
        assert!(
            fits(image, &[&sides])
                && (fits(windows, &[&places]) || fits(windows, &[&taps, &places]))
        );
        let steps: &[[usize; 2]] = match sliding.task {
            WindowTask::ToPatches => {
                &[[down.dilation, 0], [0, across.dilation], [down.stride, 0], [0, across.stride]]
            }
            _ => &[[1, 0], [0, 1]],
        };
        let axes =
            output.shape().iter().zip(output.strides()).enumerate().map(|(axis, (&side, &own))| {
                let outer = |view: Option<View>| {
                    view.filter(|_| axis < 2).map_or(0, |view| view.strides()[axis])
                };
                let [row, column] = axis.checked_sub(2).map_or([0, 0], |inner| steps[inner]);
                (side, [own, outer(image), outer(windows), row as isize, column as isize])
            });
        let (space, computed) = (or_decline!(Space::in_memory_order(axes)), widened(computed));
        let input = |view: Option<View>| {
            view.map_or(Ok(Operand::default()), |view| launcher.input(view, computed))
        };
        let (image_strides, window_strides) = (inner_strides(image), inner_strides(windows));
        let (image, windows, output) = (input(image)?, input(windows)?, launcher.output(output)?);
        let arguments = WindowArguments {
            sliding,
            output,
            image,
            windows,
            image_strides,
            window_strides,
            space,
        };
        // SAFETY: the inputs have the sides that the slides name, and the kernel reads only inside
        // those.
        unsafe {
            launcher.over_indices(
                Kernel { module: "windows", name: ["windows", suffix(computed)] },
                space.count,
                &arguments,
            )
        }
    })
}
