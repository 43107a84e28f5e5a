//! Colour spaces and adjustments. The integer argument names the axis of the three channels, by
//! default the last.

use nd4rs_core::{Access, Dims, Output, Result, Strided, Subview, View, ensure};
use nd4rs_dispatch::Context;
use nd4rs_op::arguments::scalar_of;
use nd4rs_op::plan::{Planned, shaped};
use nd4rs_op::{AxisMarks, Call, Op, Plan, Spec, resolve_axis};
use nd4rs_spec::formulas::colour::*;
use nd4rs_spec::formulas::layer::RESCALE;
use nd4rs_spec::formulas::totals::MEAN;
use nd4rs_spec::{Fold, Formula, Params, Reduction, leading_params};

pub static OPS: &[Op] = &[
    Op::custom("rgb_to_grs", &Planned(|call| mix(call, &GREY_FROM_RGB))),
    Op::custom("rgb_to_yiq", &Planned(|call| mix(call, &YIQ_FROM_RGB))).in_place(),
    Op::custom("yiq_to_rgb", &Planned(|call| mix(call, &RGB_FROM_YIQ))).in_place(),
    Op::custom("rgb_to_yuv", &Planned(|call| mix(call, &YUV_FROM_RGB))).in_place(),
    Op::custom("yuv_to_rgb", &Planned(|call| mix(call, &RGB_FROM_YUV))).in_place(),
    Op::custom("rgb_to_hsv", &Planned(|call| recolour(call, &RGB_TO_HSV, &[]))).in_place(),
    Op::custom("hsv_to_rgb", &Planned(|call| recolour(call, &HSV_TO_RGB, &[]))).in_place(),
    Op::custom("adjust_hue", &Planned(adjust_hue)).in_place(),
    Op::custom("adjust_saturation", &Planned(adjust_saturation)).in_place(),
    Op::custom("adjust_contrast", &Planned(|call| adjust_contrast(call, usize::MAX))).in_place(),
    Op::custom("adjust_contrast_v2", &Planned(|call| adjust_contrast(call, 2))).in_place(),
];

// A row for each channel of the result, with TensorFlow's weights.
const GREY_FROM_RGB: [[f64; 3]; 1] = [[0.2989, 0.587, 0.114]];
const LUMA: [f64; 3] = [0.299, 0.587, 0.114];
const YIQ_FROM_RGB: [[f64; 3]; 3] =
    [LUMA, [0.59590059, -0.27455667, -0.32134392], [0.2115, -0.52273617, 0.31119955]];
const RGB_FROM_YIQ: [[f64; 3]; 3] =
    [[1.0, 0.95598634, 0.6208248], [1.0, -0.27201283, -0.64720424], [1.0, -1.10674021, 1.70423049]];
const YUV_FROM_RGB: [[f64; 3]; 3] =
    [LUMA, [-0.14714119, -0.28886916, 0.43601035], [0.61497538, -0.51496512, -0.10001026]];
const RGB_FROM_YUV: [[f64; 3]; 3] =
    [[1.0, 0.0, 1.13988303], [1.0, -0.394642334, -0.58062185], [1.0, 2.03206185, 0.0]];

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

fn planes<A: Access>(image: Strided<A>, axis: usize) -> Result<Vec<Subview<A>>> {
    (0..image.shape()[axis]).map(|channel| Subview::new(image).at(axis, channel)).collect()
}

/// An output of this shape, whose planes `work` makes from those of the image.
fn by_planes<'a>(
    image: View<'a>,
    axis: usize,
    shape: &[usize],
    work: impl Fn(&Context, &[View], &[Output]) -> Result<()> + 'a,
) -> Result<Plan<'a>> {
    Plan::one(shaped(image, shape), move |cx, output| {
        if image.is_empty() {
            return Ok(());
        }
        let (sources, targets) = (planes(image, axis)?, planes(output, axis)?);
        let channels: Vec<View> = sources.iter().map(Subview::view).collect();
        let outputs: Vec<Output> = targets.iter().map(Subview::output).collect();
        work(cx, &channels, &outputs)
    })
}

fn mix<'a>(call: Call<'a>, weights: &'static [[f64; 3]]) -> Result<Plan<'a>> {
    let image = call.inputs[0];
    let axis = channel_axis(call)?;
    let mut shape = Dims::from_slice(image.shape());
    if weights.len() == 1 {
        shape[axis] = shape[axis].min(1);
    } else {
        // Integers can hold a grey, but not the signed fractions of the other spaces.
        ensure_float(image)?;
    }
    by_planes(image, axis, &shape, move |cx, channels, outputs| {
        for (row, &output) in weights.iter().zip(outputs) {
            cx.map(&MIX, channels, &[output], &leading_params(row))?;
        }
        Ok(())
    })
}

fn recolour<'a>(call: Call<'a>, formula: &'static Formula, params: &[f64]) -> Result<Plan<'a>> {
    let image = call.inputs[0];
    let axis = channel_axis(call)?;
    let params = leading_params(params);
    ensure_float(image)?;
    by_planes(image, axis, image.shape(), move |cx, channels, outputs| {
        cx.map(formula, channels, outputs, &params)
    })
}

/// Of an adjustment: the second input, or else the floating-point argument.
fn amount(call: Call) -> Result<f64> {
    match call.inputs.get(1) {
        Some(&input) => scalar_of(input),
        None => call.first_floats().map(|[amount]| amount),
    }
}

fn adjust_hue(call: Call) -> Result<Plan> {
    let delta = amount(call)?;
    ensure!(delta.abs() <= 1.0, "the change of hue is {delta}, but must be between -1 and 1");
    let (factor, lowest, highest) = (1.0, f64::NEG_INFINITY, f64::INFINITY);
    recolour(call, &ADJUST, &[delta, factor, lowest, highest])
}

fn adjust_saturation(call: Call) -> Result<Plan> {
    let factor = amount(call)?;
    let (delta, lowest, highest) = (0.0, 0.0, 1.0);
    recolour(call, &ADJUST, &[delta, factor, lowest, highest])
}

/// Scales each channel about its mean over at most `pooled` axes before the last.
fn adjust_contrast(call: Call, pooled: usize) -> Result<Plan> {
    let image = call.inputs[0];
    let factor = amount(call)?;
    ensure_float(image)?;
    ensure!(image.rank() >= 3 || image.is_empty(), "the image must have rank 3 or more");
    Plan::many([Spec::like(image)], move |cx, outputs| {
        let along: AxisMarks =
            (0..image.rank()).rev().map(|from_last| (1..=pooled).contains(&from_last)).collect();
        let kept_size = |(&size, &is_pooled)| if is_pooled { 1 } else { size };
        let shape: Dims = image.shape().iter().zip(&along).map(kept_size).collect();
        let means = cx.scratch(image.dtype().real(), &shape, image.order())?;
        let mean = Reduction { map: None, fold: Fold::Sum, finish: Some(&MEAN) };
        cx.reduce(mean, &[image], &along, &Params::default(), means.output())?;
        let inputs = [image, means.view(), View::scalar(&factor), means.view()];
        cx.map_as(image.dtype().real(), &RESCALE, &inputs, outputs, &Params::default())
    })
}
