use nd4rs_core::{Result, invalid};
use nd4rs_cpu::convolution::{Slide, Window, image_to_patches, patches_to_image};
use nd4rs_op::{Behaviour, Call, Spec, Specs};

use super::window::{SamePadding, setting, window_of};

fn sides<const RANK: usize>(call: &Call) -> Result<[usize; RANK]> {
    call.inputs[0].shape().try_into().map_err(|_| invalid!("the input must have rank {RANK}"))
}

/// The floating-point argument fills the padding.
pub struct ImageToPatches;

impl ImageToPatches {
    fn window(call: &Call) -> Result<Window> {
        let [_, _, height, width] = sides(call)?;
        window_of(call, [height, width], SamePadding::AsGiven)
    }
}

impl Behaviour for ImageToPatches {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let ([down, across], [examples, channels, _, _]) = (Self::window(call)?, sides(call)?);
        let shape = [examples, channels, down.kernel, across.kernel, down.output, across.output];
        Spec::new(call.inputs[0].dtype(), &shape).alone()
    }

    fn run_on_cpu(&self, call: &Call) -> Result<()> {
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

    fn run_on_cpu(&self, call: &Call) -> Result<()> {
        patches_to_image(call.inputs[0], Self::window(call)?, call.outputs[0])
    }
}
