//! Patches and pooling. Images are [example, channel, row, column], and patches have two axes of taps before those
//! of the windows.

use nd4rs_core::{DType, View};

use super::launcher::{Operand, offload_apart, or_decline, suffix, widened};
use super::space::Space;
use crate::driver::Kernel;

/// How a window slides along one axis of an image.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Slide {
    pub input: usize,
    pub output: usize,
    pub kernel: usize,
    pub stride: usize,
    pub dilation: usize,
    pub padding: isize,
}

#[repr(i64)]
#[derive(Clone, Copy, PartialEq)]
pub enum WindowTask {
    ToPatches,
    ToImage,
    Pool,
    PoolGradient,
}

#[repr(i64)]
#[derive(Clone, Copy)]
pub enum Pooling {
    Maximum,
    Average,
    AverageWithPadding,
    Norm,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Sliding {
    pub task: WindowTask,
    pub pooling: Pooling,
    /// What the padding holds, or a norm's power.
    pub value: f64,
    /// Down the image, then across it.
    pub slides: [Slide; 2],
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

/// `windows` are the patches that are read, or the gradient at a pooling's output.
pub fn slide(sliding: Sliding, computed: DType, image: Option<View>, windows: Option<View>, output: View) -> bool {
    let [down, across] = sliding.slides;
    let (sides, taps, places) =
        ([down.input, across.input], [down.kernel, across.kernel], [down.output, across.output]);
    let fits = |view: Option<View>, inner: &[&[usize]]| {
        view.is_none_or(|view| view.shape() == [&output.shape()[..2], &inner.concat()].concat())
    };
    let inputs = [image.or(windows), windows.or(image)].map(|input| input.expect("a task has an input"));
    offload_apart(&inputs, output, |launcher, output| {
        assert!(fits(image, &[&sides]) && (fits(windows, &[&places]) || fits(windows, &[&taps, &places])));
        let steps: &[[usize; 2]] = match sliding.task {
            WindowTask::ToPatches => &[[down.dilation, 0], [0, across.dilation], [down.stride, 0], [0, across.stride]],
            _ => &[[1, 0], [0, 1]],
        };
        let axes = output.shape().iter().zip(output.strides()).enumerate().map(|(axis, (&side, &own))| {
            let outer = |view: Option<View>| view.filter(|_| axis < 2).map_or(0, |view| view.strides()[axis]);
            let [row, column] = axis.checked_sub(2).map_or([0, 0], |inner| steps[inner]);
            (side, [own, outer(image), outer(windows), row as isize, column as isize])
        });
        let (space, computed) = (or_decline!(Space::in_memory_order(axes)), widened(computed));
        let input = |view: Option<View>| view.map_or(Ok(Operand::default()), |view| launcher.input(view, computed));
        let (image_strides, window_strides) = (inner_strides(image), inner_strides(windows));
        let (image, windows, output) = (input(image)?, input(windows)?, launcher.output(output)?);
        let arguments = WindowArguments { sliding, output, image, windows, image_strides, window_strides, space };
        // SAFETY: the inputs have the sides that the slides name, and the kernel reads only inside those.
        unsafe {
            launcher.over_indices(
                Kernel { module: "windows", name: ["windows", suffix(computed)] },
                space.count,
                &arguments,
            )
        }
    })
}
