//! Resizing, one axis at a time.

use nd4rs_core::memory::scratch;
use nd4rs_core::{Dims, Layout, Order, Result, ensure, unsupported};
use nd4rs_op::array::Array;
use nd4rs_spec::resample::{Tap, Taps};

use super::Operator;
use crate::arrays::{Arrays, distinct_axes, listed, select, sizes, with_side};
use crate::call::Call;

pub static OPERATORS: &[Operator] = &[
    Operator::one("Resize", resize).inputs(4).attributes(
        "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside \
         extrapolation_value keep_aspect_ratio_policy mode nearest_mode",
    ),
    Operator::one("Upsample", resize).inputs(2).since(7).attributes("mode scales"),
];

/// Chooses between the scales of two axes.
type Policy = fn(f64, f64) -> f64;
type Rounding = fn(f64) -> f64;

/// How a place of the result relates to one of the input.
#[derive(Clone, Copy, PartialEq)]
enum Coordinates {
    HalfPixel,
    HalfPixelSymmetric,
    PytorchHalfPixel,
    /// tf2onnx writes it for TensorFlow's nearest neighbours.
    Centre,
    AlignCorners,
    Asymmetric,
    Cropped,
}

#[derive(Clone, Copy)]
enum Mode {
    Nearest,
    Linear,
    Cubic,
}

struct Axis {
    axis: usize,
    old: usize,
    new: usize,
    scale: f64,
    /// The part of the input that is cropped, from 0 to 1.
    region: [f64; 2],
}

impl Axis {
    fn source_of(&self, place: usize, coordinates: Coordinates) -> f64 {
        let (place, old, new) = (place as f64, self.old as f64, self.new as f64);
        let (exact, [start, end]) = (old * self.scale, self.region);
        let half_pixel = (place + 0.5) / self.scale - 0.5;
        match coordinates {
            Coordinates::HalfPixel => half_pixel,
            Coordinates::HalfPixelSymmetric => half_pixel + old / 2.0 * (1.0 - new / exact),
            Coordinates::PytorchHalfPixel | Coordinates::AlignCorners if self.new == 1 => 0.0,
            Coordinates::PytorchHalfPixel => half_pixel,
            Coordinates::AlignCorners => place * (old - 1.0) / (new - 1.0),
            Coordinates::Centre => (place + 0.5) / self.scale,
            Coordinates::Asymmetric => place / self.scale,
            Coordinates::Cropped if self.new == 1 => (start + end) / 2.0 * (old - 1.0),
            Coordinates::Cropped => (start + place * (end - start) / (new - 1.0)) * (old - 1.0),
        }
    }
}

/// Before opset 11 there are only scales, and no choice of coordinates or of rounding.
fn is_early(call: &Call) -> bool {
    call.opset < 11 || call.is("Upsample")
}

fn axes_of(call: &Call) -> Result<Vec<Axis>> {
    let x = call.at(0)?;
    let axes =
        call.ints("axes")?.map_or(Ok((0..x.rank()).collect()), |it| distinct_axes(it, x.rank()))?;
    let old: Dims = axes.iter().map(|&axis| x.shape()[axis]).collect();
    let given = |place| call.optional(place).filter(|input| input.count() > 0);
    let (scales, new): (Vec<f64>, Dims) = if let Some(asked) = given(3) {
        let asked = sizes(&asked.values()?)?;
        ensure!(asked.len() == old.len(), "it needs a size for each of {} axes", old.len());
        let ratios = asked.iter().zip(&old).map(|(&new, &old)| new as f64 / old as f64);
        let policies: [(_, Option<Policy>); 3] =
            [("stretch", None), ("not_larger", Some(f64::min)), ("not_smaller", Some(f64::max))];
        match call
            .choice("keep_aspect_ratio_policy", &policies)?
            .and_then(|it| ratios.clone().reduce(it))
        {
            None => (ratios.collect(), asked.clone()),
            Some(scale) => {
                let sides = old.iter().map(|&old| (old as f64 * scale).round() as usize);
                (vec![scale; old.len()], sides.collect())
            }
        }
    } else {
        let scales = match given(if is_early(call) { 1 } else { 2 }) {
            Some(scales) => scales.values()?,
            None => call.floats("scales")?.unwrap_or_default().to_vec(),
        };
        let fits = scales.len() == old.len() && scales.iter().all(|&scale| scale > 0.0);
        ensure!(fits, "it needs a positive scale for each of {} axes", old.len());
        // Scales are FLOATs, and 0.7 times 10 is to be 7.
        let sides =
            scales.iter().zip(&old).map(|(&scale, &old)| (scale as f32 * old as f32) as usize);
        (scales.clone(), sides.collect())
    };
    Layout::dense(&new, Order::RowMajor)?;
    let regions: Vec<f64> = given(1).map_or(Ok(Vec::new()), Arrays::values)?;
    let axis_at = |place: usize| {
        let region = match regions.len() == 2 * axes.len() {
            true => [regions[place], regions[place + axes.len()]],
            false => [0.0, 1.0],
        };
        Axis { axis: axes[place], old: old[place], new: new[place], scale: scales[place], region }
    };
    Ok((0..axes.len()).map(axis_at).collect())
}

fn nearest<'a>(call: &Call, x: &Array<'a>, axis: &Axis, sources: &[f64]) -> Result<Array<'a>> {
    let roundings: [(_, Rounding); 4] = [
        ("round_prefer_floor", |source| (source - 0.5).ceil()),
        ("round_prefer_ceil", |source| (source + 0.5).floor()),
        ("floor", f64::floor),
        ("ceil", f64::ceil),
    ];
    let round = match is_early(call) {
        true if axis.scale < 1.0 => f64::ceil,
        true => f64::floor,
        false => call.choice("nearest_mode", &roundings)?,
    };
    // In FLOAT, as scales are, a source that should be whole or a half is so.
    let place_of =
        |&source: &f64| (round(f64::from(source as f32)) as i64).clamp(0, axis.old as i64 - 1);
    x.taken(axis.axis, &scratch::collect(sources.iter().map(place_of))?)
}

/// Keys' kernel, whose slope at 1 is `slope`.
fn cubic(distance: f64, slope: f64) -> f64 {
    match distance {
        ..=1.0 => ((slope + 2.0) * distance - (slope + 3.0)) * distance * distance + 1.0,
        ..2.0 => slope * (((distance - 5.0) * distance + 8.0) * distance - 4.0),
        _ => 0.0,
    }
}

fn interpolated<'a>(
    call: &Call,
    x: &Array<'a>,
    axis: &Axis,
    sources: &[f64],
    is_cubic: bool,
) -> Result<Array<'a>> {
    let (slope, drops_outside) =
        (call.float_or("cubic_coeff_a", -0.75)?, call.flag("exclude_outside")?);
    let squeeze = if call.flag("antialias")? { axis.scale.min(1.0) } else { 1.0 };
    let (radius, last) = (if is_cubic { 2.0 } else { 1.0 } / squeeze, axis.old as i64 - 1);
    let weight_at =
        |distance: f64| if is_cubic { cubic(distance, slope) } else { (1.0 - distance).max(0.0) };
    let taps = Taps::of(axis.new, |place| {
        let source = sources[place].clamp(-1.0, axis.old as f64);
        let near = (source - radius).ceil() as i64..=(source + radius).floor() as i64;
        let counted = near.filter(|at| !drops_outside || (0..=last).contains(at));
        let tap_at =
            |at: i64| (at.clamp(0, last) as usize, weight_at((at as f64 - source).abs() * squeeze));
        let mut taps: Vec<Tap> = scratch::collect(counted.map(tap_at))?;
        let total: f64 = taps.iter().map(|tap| tap.1).sum();
        taps.iter_mut().for_each(|tap| tap.1 /= total);
        Ok(taps)
    })?;
    let [outer, inner] =
        [&x.shape()[..axis.axis], &x.shape()[axis.axis + 1..]].map(|it| it.iter().product());
    let same = |len: usize| Taps::of(len, |place| Ok(vec![(place, 1.0)]));
    // The kernel is quickest on long rows.
    let (sides, both) = match inner {
        1 => ([1, outer, axis.old, 1], [&same(outer)?, &taps]),
        _ => ([outer, axis.old, inner, 1], [&taps, &same(inner)?]),
    };
    let result = Array::new(x.cx(), x.dtype(), &[sides[0], both[0].side(), both[1].side(), 1])?;
    x.cx().resample(x.shaped(&sides)?.view(), both, 0.0, result.output())?;
    result.shaped(&with_side(x, axis.axis, axis.new))
}

fn resize<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let modes = [("nearest", Mode::Nearest), ("linear", Mode::Linear), ("cubic", Mode::Cubic)];
    let relations = [
        ("half_pixel", Coordinates::HalfPixel),
        ("half_pixel_symmetric", Coordinates::HalfPixelSymmetric),
        ("pytorch_half_pixel", Coordinates::PytorchHalfPixel),
        ("tf_half_pixel_for_nn", Coordinates::Centre),
        ("align_corners", Coordinates::AlignCorners),
        ("asymmetric", Coordinates::Asymmetric),
        ("tf_crop_and_resize", Coordinates::Cropped),
    ];
    let (x, mode, axes) = (call.at(0)?, call.choice("mode", &modes)?, axes_of(call)?);
    let coordinates = match is_early(call) {
        true => Coordinates::Asymmetric,
        false => call.choice("coordinate_transformation_mode", &relations)?,
    };
    let mut result = match mode {
        Mode::Nearest => x.clone(),
        _ if x.dtype().is_float() => x.cast(x.dtype().real())?,
        _ => return Err(unsupported!("interpolating integers")),
    };
    let mut inside = Vec::new();
    for axis in &axes {
        if result.count() == 0 || axis.new == 0 {
            ensure!(axis.old > 0 || axis.new == 0, "an empty axis cannot grow");
            result = Array::new(call.cx, result.dtype(), &with_side(&result, axis.axis, axis.new))?;
            continue;
        }
        let sources =
            scratch::collect((0..axis.new).map(|place| axis.source_of(place, coordinates)))?;
        if axis.new == axis.old && sources.iter().enumerate().all(|(place, &it)| it == place as f64)
        {
            continue;
        }
        result = match mode {
            Mode::Nearest => nearest(call, &result, axis, &sources)?,
            Mode::Linear => interpolated(call, &result, axis, &sources, false)?,
            Mode::Cubic => interpolated(call, &result, axis, &sources, true)?,
        };
        if coordinates == Coordinates::Cropped {
            let is_inside = |source| u8::from((0.0..=axis.old as f64 - 1.0).contains(source));
            let mut shape = vec![1; x.rank() - axis.axis];
            shape[0] = axis.new;
            inside.push(listed(
                call.cx,
                &shape,
                &scratch::collect(sources.iter().map(is_inside))?,
            )?);
        }
    }
    for is_inside in inside {
        result = select(
            &is_inside,
            &result,
            &result.number(call.float_or("extrapolation_value", 0.0)?)?,
        )?;
    }
    result.cast(x.dtype())
}
