//! Normalisations.

use nd4rs_core::{DType, Dims, Result, ensure, unsupported};
use nd4rs_op::array::Array;
use nd4rs_spec::formulas::arithmetic::{
    ADD, AFFINE, DIVIDE, MULTIPLY, SQUARE, SUBTRACT, WEIGHTED_SUM,
};
use nd4rs_spec::formulas::division::QUOTIENT_OR_ZERO;
use nd4rs_spec::formulas::math::{POWER, RECIPROCAL_SQRT, SQRT};
use nd4rs_spec::{BatchNorm, BatchNormPass, LayerNorm, Pooling, Reduction, Slide};

use super::Operator;
use super::reductions::{AVERAGE, NORM_1, NORM_2};
use crate::arrays::{Arrays, apply, apply_as, distinct_axes, fits_into, marks, size};
use crate::call::Call;

/// ONNX's default, which is a FLOAT.
pub const EPSILON: f64 = 1e-5_f32 as f64;

const MEAN_SQUARE: Reduction = Reduction { map: Some(&SQUARE), ..AVERAGE };

pub static OPERATORS: &[Operator] = &[
    Operator::many("BatchNormalization", batch_norm)
        .inputs(5)
        .since(7)
        .attributes("epsilon momentum spatial training_mode"),
    Operator::one("GroupNormalization", group_norm)
        .inputs(3)
        .attributes("epsilon num_groups stash_type"),
    Operator::one("InstanceNormalization", |call| by_groups(call, channels_of(call.at(0)?)?))
        .inputs(3)
        .attributes("epsilon"),
    Operator::many("LayerNormalization", layer_norm)
        .inputs(3)
        .attributes("axis epsilon stash_type"),
    Operator::one("LpNormalization", lp_norm).attributes("axis p"),
    Operator::one("LRN", local_response_norm).attributes("alpha beta bias size"),
    Operator::one("MeanVarianceNormalization", mean_variance_norm).attributes("axes epsilon"),
    Operator::one("RMSNormalization", rms_norm).inputs(2).attributes("axis epsilon stash_type"),
];

fn channels_of(images: &Array) -> Result<usize> {
    ensure!(images.rank() >= 2, "{:?} has no channels", images.view());
    Ok(images.shape()[1])
}

/// A value for each channel, shaped to broadcast against images.
pub fn by_channel<'a>(values: &Array<'a>, images: &[usize]) -> Result<Array<'a>> {
    let shape: Dims = (1..images.len()).map(|axis| if axis == 1 { images[1] } else { 1 }).collect();
    values.shaped(&shape)
}

/// The mean and the biased variance.
fn moments<'a>(x: &Array<'a>, marks: &[bool]) -> Result<[Array<'a>; 2]> {
    let mean = x.reduced(AVERAGE, marks, x.dtype().real())?;
    let variance =
        Array::map(&SUBTRACT, &[x, &mean], &[])?.reduced(MEAN_SQUARE, marks, mean.dtype())?;
    Ok([mean, variance])
}

fn inverse_deviation<'a>(variance: &Array<'a>, epsilon: f64) -> Result<Array<'a>> {
    Array::map(&RECIPROCAL_SQRT, &[&Array::map(&AFFINE, &[variance], &[1.0, epsilon])?], &[])
}

/// Normalises all that lies from `axis` on, and then applies a gain and a shift that broadcast.
fn normalised<'a>(
    x: &Array<'a>,
    axis: usize,
    (epsilon, is_centred): (f64, bool),
    [gain, shift]: [Option<&Array<'a>>; 2],
) -> Result<Array<'a>> {
    ensure!(x.dtype().is_float(), "it takes floats");
    let lane = &x.shape()[axis..];
    let is_within_lane = gain.into_iter().chain(shift).all(|term| fits_into(term, lane));
    let for_lane = |term: Option<&Array<'a>>| {
        let term = term.filter(|_| is_within_lane);
        term.map(|term| term.stretched(lane)?.packed(x.dtype().real())).transpose()
    };
    let (own_gain, own_shift) = (for_lane(gain)?, for_lane(shift)?);
    let mut result = Array::new(x.cx(), x.dtype(), x.shape())?;
    let norm = LayerNorm {
        x: x.view(),
        batch_rank: axis,
        gain: own_gain.as_ref().map(Array::view),
        shift: own_shift.as_ref().map(Array::view),
        epsilon,
        is_centred,
    };
    x.cx().layer_norm(&norm, result.output())?;
    for (formula, term) in [(&MULTIPLY, gain), (&ADD, shift)] {
        if let Some(term) = term.filter(|_| !is_within_lane) {
            result = apply(formula, &[&result, term], &[])?;
        }
    }
    Ok(result)
}

fn layer_norm<'a>(call: &Call<'a>) -> Result<Vec<Array<'a>>> {
    let (x, axis, epsilon) = (call.at(0)?, call.axis_or(-1)?, call.float_or("epsilon", EPSILON)?);
    let mut results =
        vec![normalised(x, axis, (epsilon, true), [call.optional(1), call.optional(2)])?];
    if call.has_output(1) || call.has_output(2) {
        let [mean, variance] = moments(x, &marks(x.rank(), |other| other >= axis))?;
        let dtype = call.dtype("stash_type")?.unwrap_or(DType::F32);
        results.extend([mean.cast(dtype)?, inverse_deviation(&variance, epsilon)?.cast(dtype)?]);
    }
    Ok(results)
}

fn rms_norm<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (gain, epsilon) = (call.at(1)?, call.float_or("epsilon", EPSILON)?);
    normalised(call.at(0)?, call.axis_or(-1)?, (epsilon, false), [Some(gain), None])?
        .cast(gain.dtype())
}

fn group_norm<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    by_groups(call, size(call.needed_int("num_groups")?)?)
}

/// The gain and the shift have a value for each channel, or before opset 21 for each group.
fn by_groups<'a>(call: &Call<'a>, groups: usize) -> Result<Array<'a>> {
    let (x, channels) = (call.at(0)?, channels_of(call.at(0)?)?);
    ensure!(groups > 0 && channels % groups == 0, "{channels} channels make no {groups} groups");
    let pixels = x.shape()[2..].iter().product();
    let grouped = x.shaped(&[x.shape()[0], groups, channels / groups, pixels])?;
    let each = if call.opset < 21 { 1 } else { channels / groups };
    let (gain, shift) =
        (call.at(1)?.shaped(&[groups, each, 1])?, call.at(2)?.shaped(&[groups, each, 1])?);
    let epsilon = call.float_or("epsilon", EPSILON)?;
    normalised(&grouped, 2, (epsilon, true), [Some(&gain), Some(&shift)])?.shaped(x.shape())
}

fn batch_norm<'a>(call: &Call<'a>) -> Result<Vec<Array<'a>>> {
    let (x, epsilon) = (call.at(0)?, call.float_or("epsilon", EPSILON)?);
    channels_of(x)?;
    if call.int_or("spatial", 1)? == 0 && x.rank() > 2 {
        return Err(unsupported!("batch norm with statistics for each pixel"));
    }
    let operand = |place| by_channel(call.at(place)?, x.shape());
    let (gain, shift, running) = (operand(1)?, operand(2)?, [operand(3)?, operand(4)?]);
    let is_training = call.flag("training_mode")?;
    let [mean, variance] = match is_training {
        true => moments(x, &marks(x.rank(), |axis| axis != 1))?,
        false => running.clone(),
    };
    let mut result = Array::new(call.cx, x.dtype(), x.shape())?;
    let (own_gain, own_shift) = (Some(gain.view()), Some(shift.view()));
    let norm =
        BatchNorm { x: x.view(), channel_axis: 1, gain: own_gain, shift: own_shift, epsilon };
    let pass = BatchNormPass::Given { statistics: [mean.view(), variance.view()] };
    if !call.cx.batch_norm(&norm, pass, result.output())? {
        let scale = gain.times(&inverse_deviation(&variance, epsilon)?)?;
        let scaled = Array::map(&SUBTRACT, &[x, &mean], &[])?.times(&scale)?;
        result = apply_as(x.dtype(), &ADD, &[&scaled, &shift], &[])?;
    }
    let mut results = vec![result];
    let kept = call.float_or("momentum", 0.9)?;
    for (old, new) in running.iter().zip([mean, variance]).filter(|_| is_training) {
        results
            .push(apply(&WEIGHTED_SUM, &[old, &new], &[kept, 1.0 - kept])?.shaped(&[old.count()])?);
    }
    Ok(results)
}

fn lp_norm<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (x, axis, power) = (call.at(0)?, call.axis_or(-1)?, call.int_or("p", 2)?);
    ensure!(matches!(power, 1 | 2), "'p' must be 1 or 2");
    let reduction = if power == 1 { NORM_1 } else { NORM_2 };
    let norms = x.reduced(reduction, &marks(x.rank(), |other| other == axis), x.dtype().real())?;
    apply(&QUOTIENT_OR_ZERO, &[x, &norms], &[])
}

fn mean_variance_norm<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let x = call.at(0)?;
    let axes = distinct_axes(call.ints("axes")?.unwrap_or(&[0, 2, 3]), x.rank())?;
    let [mean, variance] =
        moments(x, &marks(x.rank(), |axis| axes.is_empty() || axes.contains(&axis)))?;
    let deviation = Array::map(&SQRT, &[&variance], &[])?;
    deviation.set(&AFFINE, &[&deviation], &[1.0, call.float_or("epsilon", 1e-9)?])?;
    apply_as(x.dtype(), &DIVIDE, &[&Array::map(&SUBTRACT, &[x, &mean], &[])?, &deviation], &[])
}

/// The window may be even, which the kernel of `lrn` does not take.
fn local_response_norm<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (x, width) = (call.at(0)?, size(call.needed_int("size")?)?);
    let (channels, pixels) = (channels_of(x)?, x.shape()[2..].iter().product());
    ensure!((1..1 << 31).contains(&width), "'size' is {width}");
    let squares = Array::map(&SQUARE, &[x], &[])?.shaped(&[x.shape()[0], 1, channels, pixels])?;
    let sums = Array::new(call.cx, squares.dtype(), squares.shape())?;
    let down =
        Slide { kernel: width, padding: (width as isize - 1) / 2, ..Slide::identity(channels) };
    call.cx.pool(Pooling::Sum, squares.view(), [down, Slide::identity(pixels)], sums.output())?;
    let line = [call.float_or("alpha", 1e-4)? / width as f64, call.float_or("bias", 1.0)?];
    sums.set(&AFFINE, &[&sums], &line)?;
    sums.set(&POWER, &[&sums, &sums.number(call.float_or("beta", 0.75)?)?], &[])?;
    apply(&DIVIDE, &[x, &sums.shaped(x.shape())?], &[])
}
