//! Pooling. Images are [example, channel, sides…].

use nd4rs_core::memory::scratch;
use nd4rs_core::{DType, Dims, Result, ensure, unsupported};
use nd4rs_op::array::Array;
use nd4rs_spec::formulas::arithmetic::{ABS, DIVIDE};
use nd4rs_spec::formulas::math::POWER;
use nd4rs_spec::{Pooling, Reduction, Slide};

use super::Operator;
use super::reductions::{AVERAGE, LARGEST};
use super::windows::{Windows, sides_of, sizes_in};
use crate::arrays::{Arrays, apply, apply_as, listed, marks};
use crate::call::Call;

pub static OPERATORS: &[Operator] = &[
    Operator::one("AveragePool", average)
        .attributes("auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides"),
    Operator::one("GlobalAveragePool", |call| of_planes(call.at(0)?, AVERAGE)),
    Operator::one("GlobalLpPool", |call| norms(call, |powers| of_planes(powers, Reduction::SUM)))
        .since(2)
        .attributes("p"),
    Operator::one("GlobalMaxPool", |call| of_planes(call.at(0)?, LARGEST)),
    Operator::one("LpPool", |call| {
        norms(call, |powers| pooled(powers, Pooling::Sum, &slides(call)?.0))
    })
    .since(2)
    .attributes("auto_pad ceil_mode dilations kernel_shape p pads strides"),
    Operator::many("MaxPool", maximum)
        .attributes("auto_pad ceil_mode dilations kernel_shape pads storage_order strides"),
];

fn of_planes<'a>(images: &Array<'a>, reduction: Reduction) -> Result<Array<'a>> {
    images.reduced(reduction, &marks(images.rank(), |axis| axis >= 2), images.dtype())
}

/// For each side, its windows and the padding after it.
fn slides(call: &Call) -> Result<(Vec<Slide>, Dims)> {
    let sides = sides_of(call.at(0)?.shape())?;
    ensure!(call.ints("kernel_shape")?.is_some(), "'kernel_shape' is needed");
    let windows = Windows::new(call, &sizes_in(call, "kernel_shape", sides.len(), 1)?)?;
    let rounds_up = call.flag("ceil_mode")?;
    sides.iter().enumerate().map(|(axis, &side)| windows.over(axis, side, rounds_up)).collect()
}

/// The kernel takes two sides at once, and maxima and sums can take the others afterwards.
fn pooled<'a>(images: &Array<'a>, pooling: Pooling, slides: &[Slide]) -> Result<Array<'a>> {
    let pool = |planes: &Array<'a>, window @ [down, across]: [Slide; 2], count: usize| {
        let planes = planes.shaped(&[1, count, down.input, across.input])?;
        let result =
            Array::new(planes.cx(), planes.dtype(), &[1, count, down.output, across.output])?;
        planes.cx().pool(pooling, planes.view(), window, result.output()).map(|()| result)
    };
    let count = images.shape()[0] * images.shape()[1];
    let result = match *slides {
        [across] => pool(images, [Slide::identity(1), across], count),
        [down, across] => pool(images, [down, across], count),
        [through, down, across] => {
            let layers = pool(images, [down, across], count * through.input)?;
            pool(&layers, [through, Slide::identity(down.output * across.output)], count)
        }
        _ => unreachable!("images have one to three sides"),
    };
    let sides = slides.iter().map(|slide| slide.output);
    result?.shaped(&images.shape()[..2].iter().copied().chain(sides).collect::<Dims>())
}

fn average<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (images, (slides, pads_after)) = (call.at(0)?, slides(call)?);
    let sums = pooled(&images.cast(images.dtype().real())?, Pooling::Sum, &slides)?;
    let counts_padding = call.flag("count_include_pad")?;
    let mut divisors = sums.number(1.0)?;
    for (&slide, after) in slides.iter().zip(pads_after) {
        let padded =
            Slide { input: slide.input + slide.padding as usize + after, padding: 0, ..slide };
        let taps = if counts_padding { padded } else { slide }.taps_inside()?;
        let counts = scratch::collect(taps.iter().map(|taps| taps.len().max(1) as f32))?;
        divisors = divisors.with_axis(divisors.rank())?.times(&listed(
            call.cx,
            &[counts.len()],
            &counts,
        )?)?;
    }
    apply_as(images.dtype(), &DIVIDE, &[&sums, &divisors], &[])
}

fn norms<'a>(
    call: &Call<'a>,
    sum: impl FnOnce(&Array<'a>) -> Result<Array<'a>>,
) -> Result<Array<'a>> {
    let (images, power) = (call.at(0)?, call.int_or("p", 2)? as f64);
    // The powers of FLOATs could overflow.
    let sizes = apply_as(DType::F64, &ABS, &[images], &[])?;
    let sums = sum(&apply(&POWER, &[&sizes, &sizes.number(power)?], &[])?)?;
    apply_as(images.dtype(), &POWER, &[&sums, &sums.number(power.recip())?], &[])
}

fn maximum<'a>(call: &Call<'a>) -> Result<Vec<Array<'a>>> {
    let (images, slides) = (call.at(0)?, slides(call)?.0);
    let maxima = pooled(images, Pooling::Max, &slides)?;
    if !call.has_output(1) {
        return Ok(vec![maxima]);
    }
    let &[down, across] = slides.as_slice() else {
        return Err(unsupported!("the indices of max pooling in other than two dimensions"));
    };
    let places = Array::new(call.cx, DType::I64, maxima.shape())?;
    if places.count() > 0 {
        call.cx.places_of_largest(images.view(), [down, across], places.output())?;
    }
    let (height, width) = (down.input as i64, across.input as i64);
    let is_column_major = call.flag("storage_order")?;
    let index_of = |(number, place): (usize, i64)| {
        let plane = (number / (down.output * across.output)) as i64;
        let within = if is_column_major { place % width * height + place / width } else { place };
        plane * height * width + within
    };
    let indices = scratch::collect(places.values()?.into_iter().enumerate().map(index_of))?;
    Ok(vec![maxima, listed(call.cx, places.shape(), &indices)?])
}
