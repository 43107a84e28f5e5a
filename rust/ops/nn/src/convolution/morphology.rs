//! Grey-scale dilation: the largest sum of a tap and its weight in each window. The image has its
//! channels last, and the weights are [row, column, channel].

use nd4rs_core::{DType, Output, Result, Subview, View, ensure};
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_op::{Call, Plan, Spec};
use nd4rs_spec::formulas::layer::LARGER_SUM;
use nd4rs_spec::{Channels, Params, Window};

use super::window::{AxisArguments, AxisSettings, Padding};
use crate::channels::{Images, ensure_float};

/// The first integer argument is 1 for "same" mode. Four dilations and four strides, one for each
/// axis of the image, follow it or are two more inputs.
pub fn dilate(call: Call) -> Result<Plan> {
    let [image, weights] = call.first_inputs()?;
    let images = Images::new(Channels::Last, image.shape(), 2)?;
    ensure_float("weights", weights)?;
    ensure!(
        weights.shape().get(2..) == Some(&[images.channels]),
        "the weights must be [rows, columns, channels]"
    );
    let steps: Vec<i64> = match call.inputs[2..] {
        [dilations, strides] if dilations.len() == 4 => {
            [elements_of(dilations)?, elements_of(strides)?].concat()
        }
        _ => call.ints[1..].to_vec(),
    };
    ensure!(steps.len() == 8, "four dilations and four strides are needed");
    let (dilations, strides) = steps.split_at(4);
    let mode = if call.ints[0] == 1 { Padding::SameFromEdge } else { Padding::Valid };
    let slide = |side: usize| {
        let arguments = AxisArguments {
            kernel: weights.shape()[side] as i64,
            stride: strides[1 + side],
            padding: 0,
            dilation: dilations[1 + side],
        };
        AxisSettings::new(arguments, mode)?.over(images.sides[side])
    };
    let window = [slide(0)?, slide(1)?];
    let sides = window.map(|slide| slide.output);
    let shape = Channels::Last.shape(images.examples, images.channels, sides);
    let spec = Spec::new(weights.dtype(), &shape);
    Plan::one(spec, move |cx, output| dilate_by_taps(cx, image, weights, window, output))
}

/// One pass over the output for each tap of the kernel.
fn dilate_by_taps(
    cx: &Context,
    image: View,
    weights: View,
    window: Window,
    output: Output,
) -> Result<()> {
    if output.is_empty() {
        return Ok(());
    }
    let lowest = if output.dtype() == DType::F64 { f64::MIN } else { f32::MIN.into() };
    let [down, across] = window;
    let (rows, columns) = (down.windows_inside()?, across.windows_inside()?);
    cx.copy(View::scalar(&lowest), output)?;
    for (tap_row, rows) in rows.iter().enumerate() {
        for (tap_column, columns) in columns.iter().enumerate() {
            let (mut taps, mut largest) = (Subview::new(image), Subview::new(output));
            let sides = [(1, down, tap_row, rows), (2, across, tap_column, columns)];
            for (axis, slide, tap, windows) in sides {
                let first = slide.place(windows.start, tap) as usize;
                taps = taps.stepped(axis, first, windows.len(), slide.stride as isize)?;
                largest = largest.range(axis, windows.start, windows.len())?;
            }
            let weight = Subview::new(weights).at(0, tap_row)?.at(0, tap_column)?;
            let inputs = [largest.view(), taps.view(), weight.view()];
            cx.map(&LARGER_SUM, &inputs, &[largest.output()], &Params::default())?;
        }
    }
    Ok(())
}
