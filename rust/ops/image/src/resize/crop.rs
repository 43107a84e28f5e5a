use nd4rs_core::{Order, Result, Subview, Tensor, ensure};
use nd4rs_dispatch::elements_of;
use nd4rs_op::{Call, Plan, Spec};
use nd4rs_spec::resample::{Tap, Taps};

use super::filter::{clamped, linear_taps};
use super::{checked_size, numbered, sides_of};

type Sampler = fn(f32, usize) -> Vec<Tap>;

/// Inputs: images, boxes as [top, left, bottom, right] in fractions of an image, the image of each
/// box, and the size of the crops. The integer argument is 0 to interpolate and 1 for the nearest
/// pixel. The floating-point argument is the value outside the image.
pub fn crop_and_resize(call: Call) -> Result<Plan> {
    let [images, boxes, owners, size] = call.first_inputs()?;
    ensure!(images.rank() == 4, "the images must have rank 4");
    ensure!(
        boxes.shape() == [owners.len(), 4],
        "there must be a row of 4 edges and an image's index for each box"
    );
    let old = sides_of(images)?;
    let new = checked_size(&elements_of(size)?)?;
    let examples = images.shape()[0];
    let (edges, owners): (Vec<f32>, Vec<i64>) = (elements_of(boxes)?, elements_of(owners)?);
    for owner in &owners {
        ensure!(
            (0..examples as i64).contains(owner),
            "a box names image {owner}, but there are {examples}"
        );
    }
    let samplers: [Sampler; 2] =
        [linear_taps, |position, len| vec![(clamped(position.round(), len), 1.0)]];
    let sampler = numbered("method", call.int_or(0, 0), &samplers)?;
    let fill = call.float_or(0, 0.0);
    let shape = [owners.len(), new[0], new[1], images.shape()[3]];
    Plan::one(Spec::new(images.dtype(), &shape), move |cx, crops| {
        if crops.is_empty() {
            return Ok(());
        }
        // The kernel would otherwise stage a whole image for each box.
        let real = images.dtype().real();
        let is_ready = images.is_dense(Order::RowMajor) && images.dtype() == real;
        let staged =
            (!is_ready).then(|| cx.duplicate(images, real, Order::RowMajor)).transpose()?;
        let images = Subview::new(staged.as_ref().map_or(images, Tensor::view));
        for (number, (edges, &owner)) in edges.chunks(4).zip(&owners).enumerate() {
            let [down, across] = [0, 1].map(|axis| {
                taps_between([edges[axis], edges[2 + axis]], old[axis], new[axis], sampler)
            });
            let image = images.range(0, owner as usize, 1)?;
            let crop = Subview::new(crops).range(0, number, 1)?;
            cx.resample(image.view(), [&down?, &across?], fill, crop.output())?;
        }
        Ok(())
    })
}

/// The first and last samples lie on the box's edges, and a single one half way.
fn taps_between(
    [start, end]: [f32; 2],
    input: usize,
    output: usize,
    sampler: Sampler,
) -> Result<Taps> {
    let last = (input - 1) as f32;
    Taps::of(output, |place| {
        let share = if output > 1 { place as f64 / (output - 1) as f64 } else { 0.5 };
        // In DOUBLE, so that rounding cannot push a sample on the image's edge outside it.
        let fraction = f64::from(start) + share * (f64::from(end) - f64::from(start));
        let position = (fraction * f64::from(last)) as f32;
        Ok(if (0.0..=last).contains(&position) { sampler(position, input) } else { Vec::new() })
    })
}
