//! Convolutions. Images are [example, channel, sides…].

use nd4rs_core::{Result, ensure};
use nd4rs_op::array::Array;
use nd4rs_spec::{Channels, Grouping};
use nd4rs_spec::{Conv, ConvPass, Slide};

use super::Operator;
use super::epilogue::{BIAS, with_steps};
use super::norms::by_channel;
use super::windows::{Windows, sides_of, sizes_in};
use crate::Node;
use crate::arrays::{Arrays, size, sizes};
use crate::call::Call;

pub const ATTRIBUTES: &str = "auto_pad dilations group kernel_shape pads strides";

pub static OPERATORS: &[Operator] = &[
    Operator::one("Col2Im", sum_patches).inputs(3).attributes("dilations pads strides"),
    Operator::one("Conv", |call| convolve(call, call.at(0)?, call.at(1)?, call.optional(BIAS)))
        .inputs(3)
        .attributes(ATTRIBUTES),
    Operator::one("ConvTranspose", spread).inputs(3).attributes(
        "auto_pad dilations group kernel_shape output_padding output_shape pads strides",
    ),
];

/// The windows, and the number of groups.
fn windows_of(node: &Node, images: &Array, weights: &Array) -> Result<(Windows, usize)> {
    let (kernels, groups) = (sides_of(weights.shape())?, size(node.int_or("group", 1)?)?);
    let is_declared =
        |declared: &[i64]| declared.iter().map(|&it| it as usize).eq(kernels.iter().copied());
    let fits = images.rank() == weights.rank()
        && groups > 0
        && weights.shape()[0].is_multiple_of(groups)
        && node.ints("kernel_shape")?.is_none_or(is_declared);
    ensure!(fits, "the weights do not fit the images and the attributes");
    Ok((Windows::new(node, kernels)?, groups))
}

fn spec(slides: Vec<Slide>, examples: usize, weights: &Array, groups: usize) -> Conv {
    Conv {
        format: Channels::First,
        slides,
        examples,
        channels: weights.shape()[1] * groups,
        filters: weights.shape()[0],
        grouping: Grouping::Groups(groups),
        weight_axes: (0..weights.rank()).collect(),
    }
}

fn run<'a>(
    call: &Call<'a>,
    (conv, pass): (&Conv, ConvPass),
    shape: &[usize],
    bias: Option<&Array<'a>>,
) -> Result<Array<'a>> {
    let bias = bias.map(|bias| by_channel(bias, shape)).transpose()?;
    with_steps(call, (pass.factors()[0].dtype(), shape), bias.as_ref(), |epilogue, output| {
        if output.is_empty() { Ok(()) } else { call.cx.conv(conv, pass, epilogue, output) }
    })
}

pub fn convolve<'a>(
    call: &Call<'a>,
    images: &Array<'a>,
    weights: &Array<'a>,
    bias: Option<&Array<'a>>,
) -> Result<Array<'a>> {
    let (windows, groups) = windows_of(call, images, weights)?;
    let slide_of = |(axis, &side)| windows.within(axis, side);
    let slides = images.shape()[2..].iter().enumerate().map(slide_of).collect::<Result<_>>()?;
    let conv = spec(slides, images.shape()[0], weights, groups);
    ensure!(conv.channels == images.shape()[1], "the weights are for {} channels", conv.channels);
    let pass = ConvPass::Forward { image: images.view(), weights: weights.view() };
    run(call, (&conv, pass), &conv.result_shape(), bias)
}

fn spread<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (images, weights) = (call.at(0)?, call.at(1)?);
    let (windows, groups) = windows_of(call, images, weights)?;
    let counts = &images.shape()[2..];
    let extras = sizes_in(call, "output_padding", counts.len(), 0)?;
    // Some exporters put the examples and the channels first.
    let sides_in = |given: &[i64]| {
        let skipped = if given.len() == images.rank() { 2 } else { 0 };
        Ok(sizes_in(call, "output_shape", skipped + counts.len(), 1)?[skipped..].to_vec())
    };
    let asked: Option<Result<_>> = call.ints("output_shape")?.map(sides_in);
    let asked = asked.transpose()?;
    let slide_of =
        |axis| windows.under(axis, counts[axis], extras[axis], asked.as_ref().map(|it| it[axis]));
    let slides = (0..counts.len()).map(slide_of).collect::<Result<_>>()?;
    let conv = spec(slides, images.shape()[0], weights, groups);
    ensure!(conv.filters == images.shape()[1], "the weights are for {} channels", conv.filters);
    let pass = ConvPass::BackwardData { result: images.view(), weights: weights.view() };
    run(call, (&conv, pass), &conv.image_shape(), call.optional(BIAS))
}

/// Adds each window's taps to the pixels that they lie on.
fn sum_patches<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (patches, sides) = (call.at(0)?, sizes(&call.at(1)?.values()?)?);
    let (kernels, [examples, depth, _]) = (sizes(&call.at(2)?.values()?)?, patches.sides()?);
    let windows = Windows::new(call, &kernels)?;
    let taps = kernels.iter().fold(1_usize, |taps, &side| taps.saturating_mul(side));
    ensure!(sides.len() == kernels.len() && depth % taps == 0, "the patches do not fit the block");
    let shape = [&[examples, depth / taps], &sides[..]].concat();
    let result = Array::zeros(call.cx, patches.dtype(), &shape)?;
    let slides: Vec<Slide> =
        (0..sides.len()).map(|axis| windows.within(axis, sides[axis])).collect::<Result<_>>()?;
    let counts: Vec<usize> = slides.iter().map(|slide| slide.output).collect();
    let by_tap = patches.shaped(&[&shape[..2], &[taps], &counts].concat())?;
    for tap in (0..taps).take_while(|_| patches.count() > 0) {
        let (mut terms, mut pixels) = (by_tap.subview(|all| all.at(2, tap))?, result.clone());
        let mut rest = tap;
        for (axis, slide) in slides.iter().enumerate().rev() {
            // That of the first window, which may lie in the padding.
            let place = (rest % slide.kernel * slide.dilation) as isize - slide.padding;
            let before = |end: isize| {
                ((end - place).max(0) as usize).div_ceil(slide.stride).min(slide.output)
            };
            let (first, len) = (before(0), before(slide.input as isize) - before(0));
            let start = if len > 0 { place + (first * slide.stride) as isize } else { 0 };
            terms = terms.range(axis + 2, first, len)?;
            pixels = pixels
                .subview(|all| all.stepped(axis + 2, start as usize, len, slide.stride as isize))?;
            rest /= slide.kernel;
        }
        pixels.increase(&terms)?;
    }
    Ok(result)
}
