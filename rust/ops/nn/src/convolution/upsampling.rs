//! Repeats each element along every side. Integer arguments: the factors, and one that is 1 for
//! channels first.

use nd4rs_core::{Access, Dims, Result, Strided, Subview, ensure};
use nd4rs_op::{Call, Plan, Spec, sum_to_shape};
use nd4rs_spec::Channels;

use super::window::setting;
use crate::channels::Images;

/// Subviews in which the small array broadcasts to the large one: each axis is followed by one for
/// its repeats.
fn with_repeat_axes<'a, Small: Access, Large: Access>(
    small: Strided<'a, Small>,
    large: Strided<'a, Large>,
) -> Result<(Subview<'a, Small>, Subview<'a, Large>)> {
    let (mut once, mut repeated) = (Subview::new(small), Subview::new(large));
    for (axis, &size) in small.shape().iter().enumerate().rev() {
        once = once.split(axis, size, 1)?;
        repeated = repeated.split(axis, size, large.shape()[axis] / size)?;
    }
    Ok((once, repeated))
}

pub fn forward(dimensions: usize, call: Call) -> Result<Plan> {
    let image = call.inputs[0];
    let format = Channels::last_if(call.int_or(dimensions, 0) == 0);
    let images = Images::new(format, image.shape(), dimensions)?;
    ensure!(call.ints.len() >= dimensions, "{dimensions} factors are needed");
    let enlarge =
        |(&side, &factor): (&usize, _)| Ok(side.saturating_mul(setting("factor", factor, 1)?));
    let sides: Dims = images.sides.iter().zip(call.ints).map(enlarge).collect::<Result<_>>()?;
    let shape = format.shape(images.examples, images.channels, sides);
    Plan::one(Spec::new(image.dtype(), &shape), move |cx, output| {
        if output.is_empty() {
            return Ok(());
        }
        let (once, repeated) = with_repeat_axes(image, output)?;
        cx.copy(once.view(), repeated.output())
    })
}

fn is_upsampled(large: &Images, small: &Images) -> bool {
    let mut sides = large.sides.iter().zip(&small.sides);
    (small.examples, small.channels) == (large.examples, large.channels)
        && sides.all(|(large, &small)| large.is_multiple_of(small))
}

/// Inputs: the image, and the gradient at the output. Their shapes tell the factors and the format,
/// so it reads no arguments; ND4J's own classes disagree about those.
pub fn gradient(dimensions: usize, call: Call) -> Result<Plan> {
    let [image, gradient] = call.first_inputs()?;
    let fits_as = |format| -> Result<bool> {
        let small = Images::new(format, image.shape(), dimensions)?;
        let large = Images::new(format, gradient.shape(), dimensions)?;
        Ok(is_upsampled(&large, &small))
    };
    ensure!(
        fits_as(Channels::First)? || fits_as(Channels::Last)?,
        "the gradient's sides must be multiples of the image's, with the same examples and channels"
    );
    Plan::one(Spec::new(gradient.dtype(), image.shape()), move |cx, output| {
        if gradient.is_empty() {
            return cx.zero(output);
        }
        let (once, repeated) = with_repeat_axes(output, gradient)?;
        sum_to_shape(cx, repeated.view(), once.output())
    })
}
