//! Operators that read images between their pixels. A sample is a weighted sum of a few taps along
//! each side.

use nd4rs_core::memory::scratch;
use nd4rs_core::{DType, Result, ensure};
use nd4rs_op::array::Array;
use nd4rs_spec::formulas::arithmetic::MAXIMUM;

use super::Operator;
use super::reductions::{AVERAGE, LARGEST};
use super::windows::sides_of;
use crate::arrays::{Arrays, apply, listed, size};
use crate::call::Call;

pub static OPERATORS: &[Operator] = &[
    Operator::one("GridSample", sample_grid)
        .inputs(2)
        .attributes("align_corners mode padding_mode"),
    Operator::one("RoiAlign", align_regions).inputs(3).attributes(
        "coordinate_transformation_mode mode output_height output_width sampling_ratio \
         spatial_scale",
    ),
];

/// A pixel's place, and its weight.
type Tap = (i64, f64);

/// For each sample, one tap of each channel's pixels, which lie along the last axis.
fn tapped<'a>(pixels: &Array<'a>, taps: &[Tap]) -> Result<Array<'a>> {
    let places = scratch::collect(taps.iter().map(|tap| tap.0))?;
    let weights = scratch::collect(taps.iter().map(|tap| tap.1))?;
    let weights = listed(pixels.cx(), &[taps.len()], &weights)?.cast(pixels.dtype().real())?;
    pixels.taken(1, &places)?.times(&weights)
}

#[derive(Clone, Copy, PartialEq)]
enum Outside {
    Zero,
    Border,
    Reflected,
}

struct Grid {
    /// Along each side: 1 for the nearest pixel, 2 for a line, or 4 for a cubic.
    taps: usize,
    outside: Outside,
    aligns_corners: bool,
}

impl Grid {
    /// Brings a place into the image, unless all outside is zero.
    fn folded(&self, place: f64, side: f64) -> f64 {
        let margin = if self.aligns_corners { 0.0 } else { 0.5 };
        let span = side - 1.0 + 2.0 * margin;
        match self.outside {
            Outside::Zero => place,
            Outside::Reflected if span > 0.0 => {
                span - ((place + margin).rem_euclid(2.0 * span) - span).abs() - margin
            }
            _ => place.clamp(0.0, side - 1.0),
        }
    }

    /// A coordinate runs from -1 to 1 across the side.
    fn tap(&self, coordinate: f64, side: usize, number: usize) -> Tap {
        let (side, share) = (side as f64, (coordinate + 1.0) / 2.0);
        let centre = if self.aligns_corners { share * (side - 1.0) } else { share * side - 0.5 };
        let place = match self.taps {
            1 => self.folded(centre, side).round_ties_even(),
            taps => centre.floor() + number as f64 + 1.0 - (taps / 2) as f64,
        };
        let gap = (centre - place).abs();
        let weight = match self.taps {
            1 => 1.0,
            2 => 1.0 - gap,
            // Keys's kernel, with -0.75 for its slope at 1.
            _ if gap <= 1.0 => (1.25 * gap - 2.25) * gap * gap + 1.0,
            _ => -0.75 * (gap - 1.0) * (gap - 2.0) * (gap - 2.0),
        };
        let place = self.folded(place, side);
        let is_outside = self.outside == Outside::Zero && !(0.0..side).contains(&place);
        if is_outside { (0, 0.0) } else { (place.clamp(0.0, side - 1.0) as i64, weight) }
    }
}

fn sample_grid<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (images, points) = (call.at(0)?, call.at(1)?);
    let (sides, rank) = (sides_of(images.shape())?, images.rank());
    let fits = points.rank() == rank
        && [points.shape()[0], points.shape()[rank - 1]] == [images.shape()[0], sides.len()]
        && !sides.contains(&0);
    ensure!(fits, "the grid does not fit the images");
    let modes = [("linear", 2), ("bilinear", 2), ("nearest", 1), ("cubic", 4), ("bicubic", 4)];
    let paddings =
        [("zeros", Outside::Zero), ("border", Outside::Border), ("reflection", Outside::Reflected)];
    let grid = Grid {
        taps: call.choice("mode", &modes)?,
        outside: call.choice("padding_mode", &paddings)?,
        aligns_corners: call.flag("align_corners")?,
    };
    let shape = [&images.shape()[..2], &points.shape()[1..rank - 1]].concat();
    let result = Array::zeros(call.cx, images.dtype().real(), &shape)?;
    for example in (0..shape[0]).take_while(|_| result.count() > 0) {
        let pixels = images.at(example)?.shaped(&[shape[1], sides.iter().product()])?;
        let coordinates = points.at(example)?.values::<f64>()?;
        for corner in 0..grid.taps.pow(sides.len() as u32) {
            // A point's first coordinate is that of the last side.
            let tap_of = |point: &[f64]| {
                let along = sides.iter().zip(point.iter().rev()).zip(0..);
                along.fold((0, 1.0), |so_far: Tap, ((&side, &coordinate), axis)| {
                    let tap = grid.tap(coordinate, side, corner / grid.taps.pow(axis) % grid.taps);
                    (so_far.0 * side as i64 + tap.0, so_far.1 * tap.1)
                })
            };
            let taps = scratch::collect(coordinates.chunks(sides.len()).map(tap_of))?;
            result.at(example)?.increase(&tapped(&pixels, &taps)?.shaped(&shape[1..])?)?;
        }
    }
    result.cast(images.dtype())
}

/// The two taps of each sample along one side of a region, bin after bin.
fn taps_along([start, len]: [f64; 2], samples: usize, side: usize) -> Result<Vec<[Tap; 2]>> {
    let last = side as f64 - 1.0;
    scratch::collect((0..samples).map(|sample| {
        let place = start + (sample as f64 + 0.5) * len / samples as f64;
        if !(-1.0..=last + 1.0).contains(&place) {
            return [(0, 0.0); 2];
        }
        let place = place.clamp(0.0, last);
        [(place as i64, 1.0 - place.fract()), ((place + 1.0).min(last) as i64, place.fract())]
    }))
}

fn align_regions<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (images, owners) = (call.at(0)?, call.at(2)?.values::<i64>()?);
    let [examples, channels, height, width] = images.sides()?;
    let fits = call.at(1)?.shape() == [owners.len(), 4]
        && owners.iter().all(|owner| (0..examples as i64).contains(owner))
        && height.min(width) > 0;
    ensure!(fits, "the regions do not fit the images");
    let bins = [size(call.int_or("output_height", 1)?)?, size(call.int_or("output_width", 1)?)?];
    let mut modes = [("half_pixel", true), ("output_half_pixel", false)];
    if call.opset < 16 {
        modes.reverse();
    }
    let is_centred = call.choice("coordinate_transformation_mode", &modes)?;
    let (scale, ratio) = (call.float_or("spatial_scale", 1.0)?, call.int_or("sampling_ratio", 0)?);
    let takes_largest = call.choice("mode", &[("avg", false), ("max", true)])?;
    let shape = [owners.len(), channels, bins[0], bins[1]];
    let result = Array::zeros(call.cx, images.dtype(), &shape)?;
    let regions = call.at(1)?.cast(DType::F64)?.values::<f64>()?;
    for (number, corners) in regions.chunks(4).enumerate().take_while(|_| result.count() > 0) {
        // The corners have x first.
        let extents = [1, 0].map(|axis| {
            let (start, len) = (corners[axis] * scale, (corners[axis + 2] - corners[axis]) * scale);
            if is_centred { [start - 0.5, len] } else { [start, len.max(1.0)] }
        });
        let [rows, columns] = [0, 1].map(|axis| match ratio {
            1.. => ratio as usize,
            _ => (extents[axis][1] / bins[axis] as f64).ceil() as usize,
        });
        if rows.min(columns) == 0 {
            continue;
        }
        let down = taps_along(extents[0], rows.saturating_mul(bins[0]), height)?;
        let across = taps_along(extents[1], columns.saturating_mul(bins[1]), width)?;
        let pixels = images.at(owners[number] as usize)?.shaped(&[channels, height * width])?;
        let corner = |i: usize, j: usize| {
            let tap = |y: Tap, x: Tap| (y.0 * width as i64 + x.0, y.1 * x.1);
            let taps = down.iter().flat_map(|y| across.iter().map(move |x| tap(y[i], x[j])));
            tapped(&pixels, &scratch::collect(taps)?)
        };
        // The largest is that of the weighted taps, and not of their sums.
        let mut samples = corner(0, 0)?;
        for (i, j) in [(0, 1), (1, 0), (1, 1)] {
            samples = match takes_largest {
                true => apply(&MAXIMUM, &[&samples, &corner(i, j)?], &[])?,
                false => samples.plus(&corner(i, j)?)?,
            };
        }
        let by_bin = samples.shaped(&[channels, bins[0], rows, bins[1], columns])?;
        let reduction = if takes_largest { LARGEST } else { AVERAGE };
        let pooled =
            by_bin.reduced(reduction, &[false, false, true, false, true], images.dtype())?;
        result.at(number)?.assign(&pooled.shaped(&shape[1..])?)?;
    }
    Ok(result)
}
