//! From images to the patches that a window covers, and back.

use nd4rs_core::{Result, Subview, invalid};
use nd4rs_op::arguments::ensure_shape;
use nd4rs_op::{Call, Plan, Spec};
use nd4rs_spec::{Slide, Window};

use super::window::{AxisArguments, AxisSettings, Padding, setting};

fn input_shape<const RANK: usize>(call: Call) -> Result<[usize; RANK]> {
    call.inputs[0].shape().try_into().map_err(|_| invalid!("the input must have rank {RANK}"))
}

/// The window over the first input, and the shape of its patches.
fn patches_of(call: Call) -> Result<(Window, [usize; 6])> {
    let [examples, channels, height, width] = input_shape(call)?;
    let axes = AxisSettings::for_each_axis(call.ints, 2, &[Padding::SameAsGiven])?;
    let window @ [down, across] = [axes[0].over(height)?, axes[1].over(width)?];
    Ok((window, [examples, channels, down.kernel, across.kernel, down.output, across.output]))
}

/// The floating-point argument fills the padding.
pub fn im2col(call: Call) -> Result<Plan> {
    let (image, fill) = (call.inputs[0], call.float_or(0, 0.0));
    let (window, shape) = patches_of(call)?;
    let spec = Spec::new(image.dtype(), &shape);
    Plan::one(spec, move |cx, patches| cx.im2col(image, window, fill, patches))
}

/// Inputs: the image, and the gradient at its patches.
pub fn im2col_gradient(call: Call) -> Result<Plan> {
    let [image, gradient] = call.first_inputs()?;
    let (window, shape) = patches_of(call)?;
    ensure_shape(gradient, &shape)?;
    Plan::one(Spec::like(image), move |cx, output| cx.col2im(gradient, window, output))
}

/// Integer arguments: stride, padding, the image's sides and dilation, each down then across.
pub fn col2im(call: Call) -> Result<Plan> {
    let ints: [i64; 8] = call.first_ints()?;
    let shape @ [examples, channels, _, _, _, _] = input_shape(call)?;
    let slide = |axis: usize| -> Result<Slide> {
        Ok(Slide {
            stride: setting("stride", ints[axis], 1)?,
            padding: setting("padding", ints[2 + axis], 0)? as isize,
            input: setting("image's side", ints[4 + axis], 0)?,
            dilation: setting("dilation", ints[6 + axis], 1)?,
            kernel: setting("kernel", shape[2 + axis] as i64, 1)?,
            output: setting("number of windows", shape[4 + axis] as i64, 0)?,
        })
    };
    let window @ [down, across] = [slide(0)?, slide(1)?];
    let patches = call.inputs[0];
    let spec = Spec::new(patches.dtype(), &[examples, channels, down.input, across.input]);
    Plan::one(spec, move |cx, image| cx.col2im(patches, window, image))
}

/// TensorFlow's patches: the channels are last, and each window's taps become its channels. Integer
/// arguments: kernel, stride and dilation, each down then across, and whether the mode is "same".
pub fn extract_patches(call: Call) -> Result<Plan> {
    let image = call.inputs[0];
    let ints: [i64; 7] = call.first_ints()?;
    let [examples, height, width, channels] = input_shape(call)?;
    let mode = if ints[6] == 0 { Padding::Valid } else { Padding::SameFromEdge };
    let slide = |axis: usize, side| {
        let (kernel, stride, dilation) = (ints[axis], ints[2 + axis], ints[4 + axis]);
        AxisSettings::new(AxisArguments { kernel, stride, padding: 0, dilation }, mode)?.over(side)
    };
    let window @ [down, across] = [slide(0, height)?, slide(1, width)?];
    let depth = channels.saturating_mul(down.kernel * across.kernel);
    let spec = Spec::new(image.dtype(), &[examples, down.output, across.output, depth]);
    Plan::one(spec, move |cx, output| {
        if output.is_empty() {
            return Ok(());
        }
        let tap_rows = Subview::new(output).split(3, down.kernel, across.kernel * channels)?;
        let taps = tap_rows.split(4, across.kernel, channels)?;
        let patches = taps.permuted([0, 5, 3, 4, 1, 2])?;
        let channels_first = Subview::new(image).permuted([0, 3, 1, 2])?;
        cx.im2col(channels_first.view(), window, 0.0, patches.output())
    })
}
