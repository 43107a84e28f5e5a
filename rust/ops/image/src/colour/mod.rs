//! Colour spaces and adjustments. The integer argument names the axis of the three channels, by default the last.

use nd4rs_core::{Dims, Result, Tensor, View, ensure};
use nd4rs_cpu::elementwise::{Formula, Params, apply, apply_as};
use nd4rs_cpu::formulas::colour::*;
use nd4rs_cpu::formulas::layer::RESCALE;
use nd4rs_cpu::formulas::totals::MEAN;
use nd4rs_cpu::reduce::{Fold, Reduction, reduce};
use nd4rs_op::arguments::scalar_of;
use nd4rs_op::plan::{Plan, Planned, shaped};
use nd4rs_op::window::Window;
use nd4rs_op::{AxisMarks, Call, Op, Spec, leading_params, resolve_axis};

const UNARY: [i8; 4] = [1, 1, 0, 0];

pub static OPS: &[Op] = &[
    Op::custom("rgb_to_grs", UNARY, &Planned(|call| mix(call, &GREY_FROM_RGB))),
    Op::custom("rgb_to_yiq", UNARY, &Planned(|call| mix(call, &YIQ_FROM_RGB))).in_place(),
    Op::custom("yiq_to_rgb", UNARY, &Planned(|call| mix(call, &RGB_FROM_YIQ))).in_place(),
    Op::custom("rgb_to_yuv", UNARY, &Planned(|call| mix(call, &YUV_FROM_RGB))).in_place(),
    Op::custom("yuv_to_rgb", UNARY, &Planned(|call| mix(call, &RGB_FROM_YUV))).in_place(),
    Op::custom("rgb_to_hsv", UNARY, &Planned(|call| recolour(call, &RGB_TO_HSV, &[]))).in_place(),
    Op::custom("hsv_to_rgb", UNARY, &Planned(|call| recolour(call, &HSV_TO_RGB, &[]))).in_place(),
    Op::custom("adjust_hue", UNARY, &Planned(turn_hue)).in_place(),
    Op::custom("adjust_saturation", UNARY, &Planned(scale_saturation)).in_place(),
    Op::custom("adjust_contrast", UNARY, &Planned(|call| scale_contrast(call, usize::MAX))).in_place(),
    Op::custom("adjust_contrast_v2", UNARY, &Planned(|call| scale_contrast(call, 2))).in_place(),
];

// A row for each channel of the result, with TensorFlow's weights.
const GREY_FROM_RGB: [[f64; 3]; 1] = [[0.2989, 0.587, 0.114]];
const LUMA: [f64; 3] = [0.299, 0.587, 0.114];
const YIQ_FROM_RGB: [[f64; 3]; 3] = [LUMA, [0.59590059, -0.27455667, -0.32134392], [0.2115, -0.52273617, 0.31119955]];
const RGB_FROM_YIQ: [[f64; 3]; 3] =
    [[1.0, 0.95598634, 0.6208248], [1.0, -0.27201283, -0.64720424], [1.0, -1.10674021, 1.70423049]];
const YUV_FROM_RGB: [[f64; 3]; 3] =
    [LUMA, [-0.14714119, -0.28886916, 0.43601035], [0.61497538, -0.51496512, -0.10001026]];
const RGB_FROM_YUV: [[f64; 3]; 3] = [[1.0, 0.0, 1.13988303], [1.0, -0.394642334, -0.58062185], [1.0, 2.03206185, 0.0]];

fn channel_axis(call: Call) -> Result<usize> {
    let image = call.inputs[0];
    let axis = resolve_axis(call.int_or(0, -1), image.rank())?;
    // ND4J lets an empty array of any shape through.
    ensure!(image.shape()[axis] == 3 || image.is_empty(), "axis {axis} must have 3 channels");
    Ok(axis)
}

fn ensure_float(image: View) -> Result<()> {
    ensure!(image.dtype().is_float(), "the image must have a floating-point type");
    Ok(())
}

fn planes(image: View, axis: usize) -> Result<Vec<Window>> {
    (0..image.shape()[axis]).map(|channel| Window::new(image).at(axis, channel)).collect()
}

fn views<'a>(planes: &'a [Window]) -> Vec<View<'a>> {
    planes.iter().map(Window::view).collect()
}

/// An output of this shape, whose planes `work` makes from those of the image.
fn by_planes<'a>(
    image: View<'a>,
    axis: usize,
    shape: &[usize],
    work: impl Fn(&[View], &[View]) + 'a,
) -> Result<Plan<'a>> {
    Plan::one(shaped(image, shape), move |output| {
        if !image.is_empty() {
            work(&views(&planes(image, axis)?), &views(&planes(output, axis)?));
        }
        Ok(())
    })
}

fn mix<'a>(call: Call<'a>, weights: &'static [[f64; 3]]) -> Result<Plan<'a>> {
    let (image, axis) = (call.inputs[0], channel_axis(call)?);
    let mut shape = Dims::from_slice(image.shape());
    if weights.len() == 1 {
        shape[axis] = shape[axis].min(1);
    } else {
        // Integers can hold a grey, but not the signed fractions of the other spaces.
        ensure_float(image)?;
    }
    by_planes(image, axis, &shape, move |channels, outputs| {
        weights.iter().zip(outputs).for_each(|(row, &output)| apply(&MIX, channels, &[output], &leading_params(row)));
    })
}

fn recolour<'a>(call: Call<'a>, formula: &'static Formula, params: &[f64]) -> Result<Plan<'a>> {
    let (image, axis, params) = (call.inputs[0], channel_axis(call)?, leading_params(params));
    ensure_float(image)?;
    by_planes(image, axis, image.shape(), move |channels, outputs| apply(formula, channels, outputs, &params))
}

/// Of an adjustment: the second input, or else the floating-point argument.
fn amount(call: Call) -> Result<f64> {
    call.inputs.get(1).map_or_else(|| call.first_floats().map(|[amount]| amount), |&input| scalar_of(input))
}

fn turn_hue(call: Call) -> Result<Plan> {
    let turn = amount(call)?;
    ensure!(turn.abs() <= 1.0, "the change of hue is {turn}, but must be between -1 and 1");
    recolour(call, &ADJUST, &[turn, 1.0, f64::NEG_INFINITY, f64::INFINITY])
}

fn scale_saturation(call: Call) -> Result<Plan> {
    recolour(call, &ADJUST, &[0.0, amount(call)?, 0.0, 1.0])
}

/// Scales each channel about its mean over at most `pooled` axes before the last.
fn scale_contrast(call: Call, pooled: usize) -> Result<Plan> {
    let (image, factor) = (call.inputs[0], amount(call)?);
    ensure_float(image)?;
    ensure!(image.rank() >= 3 || image.is_empty(), "the image must have rank 3 or more");
    Plan::many([Spec::like(image)], move |outputs| {
        let along: AxisMarks = (0..image.rank()).rev().map(|from_last| (1..=pooled).contains(&from_last)).collect();
        let shape: Dims = image.shape().iter().zip(&along).map(|(&size, &gone)| if gone { 1 } else { size }).collect();
        let means = Tensor::new(image.dtype().real(), &shape, image.order())?;
        let mean = Reduction { map: None, fold: Fold::Sum, finish: Some(&MEAN) };
        reduce(mean, &[image], &along, &Params::default(), means.view())?;
        let inputs = [image, means.view(), View::scalar(&factor), means.view()];
        apply_as(image.dtype().real(), &RESCALE, &inputs, outputs, &Params::default());
        Ok(())
    })
}
