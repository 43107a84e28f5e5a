//! Integers that stand for reals: real = (integer − zero point) · scale.

use nd4rs_core::memory::scratch;
use nd4rs_core::{DType, Result, ensure, unsupported};
use nd4rs_op::array::Array;
use nd4rs_spec::Reduction;
use nd4rs_spec::formulas::arithmetic::{ADD, DIVIDE, MULTIPLY, ROUND, SUBTRACT};
use nd4rs_spec::formulas::levels::{DEQUANTISED, QUANTISED};

use super::Operator;
use super::convolution::{ATTRIBUTES, convolve};
use super::norms::by_channel;
use super::products::product;
use super::reductions::{LARGEST, SMALLEST};
use crate::arrays::{Arrays, apply, apply_as, filled, marks, size};
use crate::call::Call;

pub static OPERATORS: &[Operator] = &[
    Operator::one("ConvInteger", integer_convolution).inputs(4).attributes(ATTRIBUTES),
    Operator::one("DequantizeLinear", dequantise)
        .inputs(3)
        .attributes("axis block_size output_dtype"),
    Operator::many("DynamicQuantizeLinear", quantise_dynamically),
    Operator::one("MatMulInteger", |call| {
        integer_product([call.at(0)?, call.at(1)?], [call.optional(2), call.optional(3)])
    })
    .inputs(4),
    Operator::one("QLinearConv", quantised_convolution).inputs(9).attributes(ATTRIBUTES),
    Operator::one("QLinearMatMul", quantised_product).inputs(8),
    Operator::one("QuantizeLinear", quantise)
        .inputs(3)
        .attributes("axis block_size output_dtype precision saturate"),
];

/// Scales or zero points, shaped to broadcast against the first input.
fn spread<'a>(call: &Call<'a>, values: &Array<'a>) -> Result<Array<'a>> {
    let (x, block) = (call.at(0)?, size(call.int_or("block_size", 0)?)?);
    if values.count() == 1 && block == 0 {
        return values.shaped(&[]);
    }
    let axis = call.axis_or(1)?;
    if block == 0 {
        let mut shape = vec![1; x.rank() - axis];
        shape[0] = x.shape()[axis];
        return values.shaped(&shape);
    }
    ensure!(values.rank() == x.rank(), "blocks need a scale of the input's rank");
    let blocks = scratch::collect((0..x.shape()[axis]).map(|place| (place / block) as i64))?;
    values.taken(axis, &blocks)?.stretched(x.shape())
}

/// The scale and the zero point, which is one of `dtype` unless it is given.
fn levels<'a>(call: &Call<'a>, dtype: DType) -> Result<[Array<'a>; 2]> {
    let zero =
        call.optional(2).map_or_else(|| filled(call.cx, dtype, &[], 0.0), |it| spread(call, it));
    Ok([spread(call, call.at(1)?)?, zero?])
}

/// The result has the zero point's type.
fn quantised<'a>(x: &Array<'a>, scale: &Array<'a>, zero: &Array<'a>) -> Result<Array<'a>> {
    let range = match zero.dtype() {
        DType::U8 => [0.0, 255.0],
        DType::I8 => [-128.0, 127.0],
        DType::U16 => [0.0, 65_535.0],
        DType::I16 => [-32_768.0, 32_767.0],
        other => return Err(unsupported!("quantising to {other}")),
    };
    apply_as(zero.dtype(), &QUANTISED, &[x, scale, zero], &range)
}

fn quantise<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let [scale, zero] = levels(call, call.dtype("output_dtype")?.unwrap_or(DType::U8))?;
    let (x, precision) = (call.at(0)?, call.dtype("precision")?.unwrap_or(scale.dtype()));
    if precision.real() == precision {
        return quantised(x, &scale.cast(precision)?, &zero);
    }
    let quotients = apply_as(precision, &DIVIDE, &[x, &scale], &[])?;
    quantised(&quotients, &quotients.number(1.0)?, &zero)
}

fn dequantise<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let x = call.at(0)?;
    let [scale, zero] = levels(call, x.dtype())?;
    apply_as(
        call.dtype("output_dtype")?.unwrap_or(scale.dtype()),
        &DEQUANTISED,
        &[x, &scale, &zero],
        &[],
    )
}

fn quantise_dynamically<'a>(call: &Call<'a>) -> Result<Vec<Array<'a>>> {
    let x = call.at(0)?;
    let extreme =
        |reduction| x.reduced(reduction, &marks(x.rank(), |_| true), DType::F32)?.item::<f32>();
    let (lowest, highest) = (extreme(SMALLEST)?.min(0.0), extreme(LARGEST)?.max(0.0));
    let step = if highest == lowest { 1.0 } else { (highest - lowest) / 255.0 };
    let zero_point = (-lowest / step).clamp(0.0, 255.0).round_ties_even();
    let scale = filled(call.cx, DType::F32, &[], step.into())?;
    let zero = filled(call.cx, DType::U8, &[], zero_point.into())?;
    Ok(vec![quantised(x, &scale, &zero)?, scale, zero])
}

/// A vector for the left factor has a value for each row.
fn by_rows<'a>(values: &Array<'a>) -> Result<Array<'a>> {
    match values.rank() {
        _ if values.count() == 1 => values.shaped(&[]),
        1 => values.with_axis(1),
        _ => Ok(values.clone()),
    }
}

fn has_nonzero(values: &&Array) -> bool {
    !values.values::<i32>().is_ok_and(|values| values.iter().all(|&value| value == 0))
}

/// (a − α)(b − β) = ab − α·Σb − (Σa − kα)·β, so the factors stay bytes.
fn integer_product<'a>(
    [a, b]: [&Array<'a>; 2],
    [a_zero, b_zero]: [Option<&Array<'a>>; 2],
) -> Result<Array<'a>> {
    let a_zero = a_zero.filter(has_nonzero).map(by_rows).transpose()?;
    let b_zero = b_zero.filter(has_nonzero);
    if a.rank() < 2 || b.rank() < 2 {
        return product(&centred(a, a_zero.as_ref())?, &centred(b, b_zero)?, DType::I32);
    }
    let sums = |x: &Array<'a>, axis| {
        x.reduced(Reduction::SUM, &marks(x.rank(), |it| it == axis), DType::I32)
    };
    let mut result = product(a, b, DType::I32)?;
    if let Some(a_zero) = &a_zero {
        result = apply(
            &SUBTRACT,
            &[&result, &apply(&MULTIPLY, &[&sums(b, b.rank() - 2)?, a_zero], &[])?],
            &[],
        )?;
    }
    if let Some(b_zero) = b_zero {
        let row_sums = sums(&centred(a, a_zero.as_ref())?, a.rank() - 1)?;
        result = apply(&SUBTRACT, &[&result, &apply(&MULTIPLY, &[&row_sums, b_zero], &[])?], &[])?;
    }
    Ok(result)
}

fn centred<'a>(x: &Array<'a>, zero: Option<&Array<'a>>) -> Result<Array<'a>> {
    zero.map_or_else(|| x.cast(DType::I32), |zero| apply_as(DType::I32, &SUBTRACT, &[x, zero], &[]))
}

fn quantised_product<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let sums = integer_product([call.at(0)?, call.at(3)?], [call.optional(2), call.optional(5)])?;
    let scale = by_rows(call.at(1)?)?.times(call.at(4)?)?;
    quantised(&sums.times(&scale)?, &by_rows(call.at(6)?)?, &by_rows(call.at(7)?)?)
}

/// It works in DOUBLE, which holds every sum.
fn exact_convolution<'a>(
    call: &Call<'a>,
    [images, weights]: [&Array<'a>; 2],
    [image_zero, weight_zero]: [Option<&Array<'a>>; 2],
) -> Result<Array<'a>> {
    let by_filter = |zero: &Array<'a>| {
        let mut shape = vec![1; weights.rank().max(1)];
        shape[0] = zero.count();
        zero.shaped(&shape)
    };
    let image_zero = image_zero.map(|zero| zero.shaped(&[])).transpose()?;
    let weight_zero = weight_zero.map(by_filter).transpose()?;
    let images = centred(images, image_zero.as_ref())?.cast(DType::F64)?;
    let weights = centred(weights, weight_zero.as_ref())?.cast(DType::F64)?;
    let bare = Call { inputs: Default::default(), ..*call };
    let sums = convolve(&bare, &images, &weights, None)?;
    // Winograd's algorithm leaves whole numbers a little off.
    apply_as(DType::I32, &ROUND, &[&sums], &[])
}

fn integer_convolution<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    exact_convolution(call, [call.at(0)?, call.at(1)?], [call.optional(2), call.optional(3)])
}

fn quantised_convolution<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let mut sums =
        exact_convolution(call, [call.at(0)?, call.at(3)?], [call.optional(2), call.optional(5)])?;
    if let Some(bias) = call.optional(8) {
        sums = apply(&ADD, &[&sums, &by_channel(bias, sums.shape())?], &[])?;
    }
    let weight_scale = call.at(4)?;
    let weight_scale = if weight_scale.count() == 1 {
        weight_scale.shaped(&[])
    } else {
        by_channel(weight_scale, sums.shape())
    };
    let scale = call.at(1)?.shaped(&[])?.times(&weight_scale?)?;
    quantised(&sums.times(&scale)?, &call.at(6)?.shaped(&[])?, &call.at(7)?.shaped(&[])?)
}
