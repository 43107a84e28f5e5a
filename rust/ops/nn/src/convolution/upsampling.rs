//! Repeats each element along every side. Integer arguments: the factors, and one that is 1 for channels first.

use nd4rs_core::{Dims, Result, View, ensure};
use nd4rs_cpu::copy::copy;
use nd4rs_op::plan::{Plan, zero};
use nd4rs_op::window::Window as Part;
use nd4rs_op::{Call, Spec, sum_to_shape};

use super::window::setting;
use crate::channels::Channels;

/// Views in which the small array broadcasts to the large one: each axis is followed by one for its repeats.
fn paired<'a>(small: View<'a>, large: View<'a>) -> Result<[Part<'a>; 2]> {
    let (mut once, mut repeated) = (Part::new(small), Part::new(large));
    for (axis, &size) in small.shape().iter().enumerate().rev() {
        once = once.split(axis, size, 1)?;
        repeated = repeated.split(axis, size, large.shape()[axis] / size)?;
    }
    Ok([once, repeated])
}

pub fn forward(dimensions: usize, call: Call) -> Result<Plan> {
    let (image, format) = (call.inputs[0], Channels::last_if(call.int_or(dimensions, 0) == 0));
    let images = format.images(image.shape(), dimensions)?;
    ensure!(call.ints.len() >= dimensions, "{dimensions} factors are needed");
    let enlarge = |(&side, &factor): (&usize, _)| Ok(side.saturating_mul(setting("factor", factor, 1)?));
    let sides: Dims = images.sides.iter().zip(call.ints).map(enlarge).collect::<Result<_>>()?;
    Plan::one(Spec::new(image.dtype(), &format.shape(images.examples, images.channels, sides)), move |output| {
        if !output.is_empty() {
            let [once, repeated] = paired(image, output)?;
            copy(once.view(), repeated.view());
        }
        Ok(())
    })
}

/// Inputs: the image, and the gradient at the output. Their shapes tell the factors and the format, so it reads no
/// arguments; ND4J's own classes disagree about those.
pub fn gradient(dimensions: usize, call: Call) -> Result<Plan> {
    let [image, gradient] = call.first_inputs()?;
    let mut fits = false;
    for format in [Channels::First, Channels::Last] {
        let (small, large) = (format.images(image.shape(), dimensions)?, format.images(gradient.shape(), dimensions)?);
        fits |= (small.examples, small.channels) == (large.examples, large.channels)
            && small.sides.iter().zip(&large.sides).all(|(&small, large)| large.is_multiple_of(small));
    }
    ensure!(fits, "the gradient's sides must be multiples of the image's, with the same examples and channels");
    Plan::one(Spec::new(gradient.dtype(), image.shape()), move |output| {
        if gradient.is_empty() {
            zero(output);
            return Ok(());
        }
        let [once, repeated] = paired(output, gradient)?;
        sum_to_shape(repeated.view(), once.view())
    })
}
