use nd4rs_core::{Order, Result, ensure};
use nd4rs_cpu::copy::duplicate;
use nd4rs_cpu::resample::{Tap, Taps, resample};
use nd4rs_op::plan::Plan;
use nd4rs_op::window::Window;
use nd4rs_op::{Call, Spec, elements_of};

use super::filter::{clamped, linear_taps};
use super::{checked_size, numbered, sides_of};

type Sampler = fn(f32, usize) -> Vec<Tap>;

/// Inputs: images, boxes as [top, left, bottom, right] in fractions of an image, the image of each box, and the size of
/// the crops. The integer argument is 0 to interpolate and 1 for the nearest pixel. The floating-point argument is the
/// value outside the image.
pub fn crop_and_resize(call: Call) -> Result<Plan> {
    let [images, boxes, owners, size] = call.first_inputs()?;
    ensure!(images.rank() == 4, "the images must have rank 4");
    ensure!(boxes.shape() == [owners.len(), 4], "there must be a row of 4 edges and an image's index for each box");
    let (old, new, examples) = (sides_of(images)?, checked_size(&elements_of(size)?)?, images.shape()[0]);
    let (edges, owners): (Vec<f32>, Vec<i64>) = (elements_of(boxes)?, elements_of(owners)?);
    for owner in &owners {
        ensure!((0..examples as i64).contains(owner), "a box names image {owner}, but there are {examples}");
    }
    let samplers: [Sampler; 2] = [linear_taps, |position, len| vec![(clamped(position.round(), len), 1.0)]];
    let (sampler, fill) = (numbered("method", call.int_or(0, 0), &samplers)?, call.float_or(0, 0.0));
    Plan::one(Spec::new(images.dtype(), &[owners.len(), new[0], new[1], images.shape()[3]]), move |crops| {
        if crops.is_empty() {
            return Ok(());
        }
        // The kernel would otherwise stage a whole image for each box.
        let is_ready = images.is_dense(Order::RowMajor) && images.dtype() == images.dtype().real();
        let staged = (!is_ready).then(|| duplicate(images, images.dtype().real(), Order::RowMajor)).transpose()?;
        let images = Window::new(staged.as_ref().map_or(images, |copy| copy.view()));
        for (number, (edges, &owner)) in edges.chunks(4).zip(&owners).enumerate() {
            let taps = [0, 1].map(|axis| taps_between([edges[axis], edges[2 + axis]], old[axis], new[axis], sampler));
            let (image, crop) = (images.range(0, owner as usize, 1)?, Window::new(crops).range(0, number, 1)?);
            resample(image.view(), taps.each_ref(), fill, crop.view())?;
        }
        Ok(())
    })
}

/// The first and last samples lie on the box's edges, and a single one half way.
fn taps_between([start, end]: [f32; 2], input: usize, output: usize, sampler: Sampler) -> Taps {
    let last = (input - 1) as f32;
    Taps::of(output, |place| {
        let share = if output > 1 { place as f64 / (output - 1) as f64 } else { 0.5 };
        // In DOUBLE, so that rounding cannot push a sample on the image's edge outside it.
        let position = ((f64::from(start) + share * (f64::from(end) - f64::from(start))) * f64::from(last)) as f32;
        if (0.0..=last).contains(&position) { sampler(position, input) } else { Vec::new() }
    })
}
