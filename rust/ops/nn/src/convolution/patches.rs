use nd4rs_core::{Result, invalid};
use nd4rs_cpu::convolution::{Slide, Window, image_to_patches, patches_to_image};
use nd4rs_op::arguments::ensure_shape;
use nd4rs_op::plan::Plan;
use nd4rs_op::window::Window as Part;
use nd4rs_op::{Behaviour, Call, Spec, Specs};

use super::window::{Padding, Stepping, setting, window_of};

fn sides<const RANK: usize>(call: &Call) -> Result<[usize; RANK]> {
    call.inputs[0].shape().try_into().map_err(|_| invalid!("the input must have rank {RANK}"))
}

/// The floating-point argument fills the padding.
pub struct ImageToPatches;

impl ImageToPatches {
    fn window(call: &Call) -> Result<Window> {
        let [_, _, height, width] = sides(call)?;
        window_of(call, [height, width], Padding::SameAsGiven)
    }
}

impl Behaviour for ImageToPatches {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let ([down, across], [examples, channels, _, _]) = (Self::window(call)?, sides(call)?);
        let shape = [examples, channels, down.kernel, across.kernel, down.output, across.output];
        Spec::new(call.inputs[0].dtype(), &shape).alone()
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        image_to_patches(call.inputs[0], Self::window(call)?, call.float_or(0, 0.0), call.outputs[0])
    }
}

/// Integer arguments: stride, padding, the image's sides and dilation, each down then across.
pub struct PatchesToImage;

impl PatchesToImage {
    fn window(call: &Call) -> Result<Window> {
        let (ints, sides): ([i64; 8], [usize; 6]) = (call.first_ints()?, sides(call)?);
        let slide = |axis: usize| -> Result<Slide> {
            Ok(Slide {
                stride: setting("stride", ints[axis], 1)?,
                padding: setting("padding", ints[2 + axis], 0)? as isize,
                input: setting("image's side", ints[4 + axis], 0)?,
                dilation: setting("dilation", ints[6 + axis], 1)?,
                kernel: setting("kernel", sides[2 + axis] as i64, 1)?,
                output: setting("number of windows", sides[4 + axis] as i64, 0)?,
            })
        };
        Ok([slide(0)?, slide(1)?])
    }
}

impl Behaviour for PatchesToImage {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let ([down, across], patches) = (Self::window(call)?, call.inputs[0]);
        Spec::new(patches.dtype(), &[patches.shape()[0], patches.shape()[1], down.input, across.input]).alone()
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        patches_to_image(call.inputs[0], Self::window(call)?, call.outputs[0])
    }
}

/// The gradient of [`ImageToPatches`]. Inputs: the image, and the gradient at its patches.
pub fn image_gradient(call: Call) -> Result<Plan> {
    let ([image, gradient], window) = (call.first_inputs()?, ImageToPatches::window(&call)?);
    ensure_shape(gradient, &ImageToPatches.shapes(&call)?[0].shape)?;
    Plan::one(Spec::like(image), move |output| patches_to_image(gradient, window, output))
}

/// TensorFlow's patches: the channels are last, and each window's taps become its channels. Integer arguments: kernel,
/// stride and dilation, each down then across, and whether the mode is "same".
pub fn as_channels(call: Call) -> Result<Plan> {
    let (image, ints, [examples, height, width, channels]) = (call.inputs[0], call.first_ints::<7>()?, sides(&call)?);
    let mode = if ints[6] == 0 { Padding::Valid } else { Padding::SameFromEdge };
    let slide = |axis: usize, side| Stepping::new([ints[axis], ints[2 + axis], 0, ints[4 + axis]], mode)?.over(side);
    let window @ [down, across] = [slide(0, height)?, slide(1, width)?];
    let depth = channels.saturating_mul(down.kernel * across.kernel);
    Plan::one(Spec::new(image.dtype(), &[examples, down.output, across.output, depth]), move |output| {
        if output.is_empty() {
            return Ok(());
        }
        let taps =
            Part::new(output).split(3, down.kernel, across.kernel * channels)?.split(4, across.kernel, channels)?;
        let image = Part::new(image).permuted([0, 3, 1, 2])?;
        image_to_patches(image.view(), window, 0.0, taps.permuted([0, 5, 3, 4, 1, 2])?.view())
    })
}
