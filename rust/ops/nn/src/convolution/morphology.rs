//! Grey-scale dilation: the largest sum of a tap and its weight in each window. The image has its channels last, and
//! the weights are [row, column, channel].

use nd4rs_core::{DType, Result, View, ensure};
use nd4rs_cpu::convolution::Window;
use nd4rs_cpu::copy::copy;
use nd4rs_cpu::elementwise::{Params, apply};
use nd4rs_cpu::formulas::layer::LARGER_SUM;
use nd4rs_op::plan::Plan;
use nd4rs_op::window::Window as Part;
use nd4rs_op::{Call, Spec, elements_of};

use super::window::{Padding, Stepping};
use crate::channels::{Channels, ensure_float};

/// The first integer argument is 1 for "same" mode. Four dilations and four strides, one for each axis of the image,
/// follow it or are two more inputs.
pub fn dilate(call: Call) -> Result<Plan> {
    let [image, weights] = call.first_inputs()?;
    let images = Channels::Last.images(image.shape(), 2)?;
    ensure_float("weights", weights)?;
    ensure!(weights.shape().get(2..) == Some(&[images.channels]), "the weights must be [rows, columns, channels]");
    let steps: Vec<i64> = match call.inputs[2..] {
        [dilations, strides] if dilations.len() == 4 => [elements_of(dilations)?, elements_of(strides)?].concat(),
        _ => call.ints[1..].to_vec(),
    };
    ensure!(steps.len() == 8, "four dilations and four strides are needed");
    let mode = if call.ints[0] == 1 { Padding::SameFromEdge } else { Padding::Valid };
    let slide = |axis: usize| {
        Stepping::new([weights.shape()[axis] as i64, steps[5 + axis], 0, steps[1 + axis]], mode)?
            .over(images.sides[axis])
    };
    let window = [slide(0)?, slide(1)?];
    let shape = Channels::Last.shape(images.examples, images.channels, window.map(|slide| slide.output));
    Plan::one(Spec::new(weights.dtype(), &shape), move |output| take_largest(image, weights, window, output))
}

fn take_largest(image: View, weights: View, window: Window, output: View) -> Result<()> {
    if output.is_empty() {
        return Ok(());
    }
    copy(View::scalar(&if output.dtype() == DType::F64 { f64::MIN } else { f32::MIN.into() }), output);
    let [rows, columns] = window.map(|slide| slide.windows_inside());
    for (tap_row, rows) in rows.iter().enumerate() {
        for (tap_column, columns) in columns.iter().enumerate() {
            let (mut taps, mut largest) = (Part::new(image), Part::new(output));
            for (axis, slide, tap, inside) in [(1, window[0], tap_row, rows), (2, window[1], tap_column, columns)] {
                taps =
                    taps.stepped(axis, slide.place(inside.start, tap) as usize, inside.len(), slide.stride as isize)?;
                largest = largest.range(axis, inside.start, inside.len())?;
            }
            let weight = Part::new(weights).at(0, tap_row)?.at(0, tap_column)?;
            apply(&LARGER_SUM, &[largest.view(), taps.view(), weight.view()], &[largest.view()], &Params::default());
        }
    }
    Ok(())
}
