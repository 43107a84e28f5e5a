//! Patches and pooling. Images are [example, channel, row, column], and patches have two axes of
//! taps before those of the windows.

use nd4rs_core::{DType, Output, Result, View};
use nd4rs_spec::{Pooling, Window};

use super::launcher::{Launcher, Operand, or_decline, suffix, widened};
use super::sliding;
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
struct WindowArguments {
    task: WindowTask,
    pooling: PoolingKind,
    /// What the padding holds, or a norm's power.
    value: f64,
    slides: Window,
    output: Operand,
    image: Operand,
    windows: Operand,
    image_strides: [isize; 2],
    window_strides: [isize; 4],
    space: Space<5>,
}

/// The last strides of a view, after its example and its channel, with zeros before them.
pub(super) fn inner_strides<const N: usize>(view: Option<View>) -> [isize; N] {
    let mut strides = [0; N];
    if let Some(own) = view.as_ref().map(|view| &view.strides()[2..]) {
        strides[N - own.len()..].copy_from_slice(own);
    }
    strides
}

#[derive(Clone, Copy)]
enum Task {
    ToPatches { fill: f64 },
    ToImage,
    Pool(Pooling),
    PoolGradient(Pooling),
}

impl Task {
    /// As the first three fields of [`WindowArguments`].
    fn fields(self) -> (WindowTask, PoolingKind, f64) {
        let (task, pooling) = match self {
            Self::ToPatches { fill } => return (WindowTask::ToPatches, PoolingKind::Sum, fill),
            Self::ToImage => (WindowTask::ToImage, Pooling::Sum),
            Self::Pool(pooling) => (WindowTask::Pool, pooling),
            Self::PoolGradient(pooling) => (WindowTask::PoolGradient, pooling),
        };
        match pooling {
            Pooling::Max => (task, PoolingKind::Maximum, 0.0),
            Pooling::Sum => (task, PoolingKind::Sum, 0.0),
            Pooling::Average { counts_padding: false } => (task, PoolingKind::Average, 0.0),
            Pooling::Average { counts_padding: true } => {
                (task, PoolingKind::AverageWithPadding, 0.0)
            }
            Pooling::Norm { power } => (task, PoolingKind::Norm, power),
        }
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
        Task::ToPatches { fill },
        window,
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
    slide(
        launcher,
        Task::ToImage,
        window,
        patches.dtype().computed_as(),
        None,
        Some(patches),
        image,
    )
}

pub fn pool(
    launcher: &Launcher,
    pooling: Pooling,
    image: View,
    window: Window,
    output: Output,
) -> Result<Option<()>> {
    slide(
        launcher,
        Task::Pool(pooling),
        window,
        pooling.computed(&[image]),
        Some(image),
        None,
        output,
    )
}

pub fn pool_gradient(
    launcher: &Launcher,
    pooling: Pooling,
    image: View,
    gradient: View,
    window: Window,
    output: Output,
) -> Result<Option<()>> {
    let computed = pooling.computed(&[image, gradient]);
    slide(
        launcher,
        Task::PoolGradient(pooling),
        window,
        computed,
        Some(image),
        Some(gradient),
        output,
    )
}

/// `windows` are the patches that are read, or the gradient at a pooling's output.
fn slide(
    launcher: &Launcher,
    task: Task,
    window: Window,
    computed: DType,
    image: Option<View>,
    windows: Option<View>,
    output: Output,
) -> Result<Option<()>> {
    let [down, across] = window;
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
        let quickly = match task {
            Task::ToPatches { fill } => sliding::im2col(launcher, inputs[0], window, fill, output),
            Task::ToImage => sliding::col2im(launcher, inputs[1], window, output),
            Task::Pool(pooling) => sliding::pool(launcher, pooling, inputs[0], window, output),
            Task::PoolGradient(pooling) => {
                sliding::pool_gradient(launcher, pooling, inputs[0], inputs[1], window, output)
            }
        };
        if quickly?.is_some() {
            return Ok(Some(()));
        }
        let (task, pooling, value) = task.fields();
        let is_patches = task == WindowTask::ToPatches;
        let space = or_decline!(output_space(window, is_patches, image, windows, output));
        let computed = widened(computed);
        let input = |view: Option<View>| {
            view.map_or(Ok(Operand::default()), |view| launcher.input(view, computed))
        };
        let (image_strides, window_strides) = (inner_strides(image), inner_strides(windows));
        let (image, windows, output) = (input(image)?, input(windows)?, launcher.output(output)?);
        let arguments = WindowArguments {
            task,
            pooling,
            value,
            slides: window,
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

/// At each element of the output: its offset, those of the two inputs' planes, and a row and a column.
pub(super) fn output_space(
    [down, across]: Window,
    is_patches: bool,
    image: Option<View>,
    windows: Option<View>,
    output: Output,
) -> Option<Space<5>> {
    let steps: &[[usize; 2]] = if is_patches {
        &[[down.dilation, 0], [0, across.dilation], [down.stride, 0], [0, across.stride]]
    } else {
        &[[1, 0], [0, 1]]
    };
    let axes =
        output.shape().iter().zip(output.strides()).enumerate().map(|(axis, (&side, &own))| {
            let outer = |view: Option<View>| {
                view.filter(|_| axis < 2).map_or(0, |view| view.strides()[axis])
            };
            let [row, column] = axis.checked_sub(2).map_or([0, 0], |inner| steps[inner]);
            (side, [own, outer(image), outer(windows), row as isize, column as isize])
        });
    Space::in_memory_order(axes)
}
