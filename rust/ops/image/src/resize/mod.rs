//! Ops that give an image, or a batch of them, another height and width. The size is a second
//! input, or else the first two integer arguments.

mod crop;
mod filter;

use nd4rs_core::memory::scratch;
use nd4rs_core::{
    Access, DType, Dims, Order, Output, Result, Strided, Subview, View, ensure, invalid,
};
use nd4rs_dispatch::Context;
use nd4rs_op::arguments::{input_or, scalar_of};
use nd4rs_op::plan::Planned;
use nd4rs_op::{Call, Op, Plan, Spec};
use nd4rs_spec::Picks;

use self::filter::{Filter, Grid, Kernel, Side, clamped};

pub static OPS: &[Op] = &[
    Op::custom("resize_bilinear", &Planned(bilinear)).ints(Op::OPTIONAL),
    Op::custom("resize_nearest_neighbor", &Planned(nearest)).ints(Op::OPTIONAL),
    Op::custom("resize_bicubic", &Planned(bicubic)).inputs(2),
    Op::custom("resize_area", &Planned(area)).ints(Op::OPTIONAL),
    Op::custom("resize_images", &Planned(by_older_method)),
    Op::custom("image_resize", &Planned(by_method))
        .inputs(2)
        .floats(Op::OPTIONAL)
        .ints(Op::OPTIONAL),
    Op::custom("crop_and_resize", &Planned(crop::crop_and_resize)).inputs(4),
];

/// Positions are FLOATs, which cannot tell more pixels apart.
const LONGEST_SIDE: usize = 1 << 24;

/// The slopes of Keys's cubic in TensorFlow 2, and in TensorFlow 1.
const CUBIC_SLOPE: f64 = -0.5;
const OLDER_CUBIC_SLOPE: f64 = -0.75;

#[derive(Clone, Copy)]
enum Method {
    /// With the way in which it rounds a position.
    Nearest(fn(f32) -> f32),
    Filtered(Filter),
}

fn checked_size(size: &[i64]) -> Result<[usize; 2]> {
    let &[height, width] = size else {
        return Err(invalid!("the size must be a height and a width"));
    };
    let is_fit = |side: &i64| (1..=LONGEST_SIDE as i64).contains(side);
    ensure!(
        size.iter().all(is_fit),
        "the size is {size:?}, but each side must be from 1 to {LONGEST_SIDE}"
    );
    Ok([height as usize, width as usize])
}

/// An image's height and width.
fn sides_of(images: View) -> Result<[usize; 2]> {
    let ([_, height, width, _] | [height, width, _]) = *images.shape() else {
        return Err(invalid!("the image must have rank 3 or 4"));
    };
    checked_size(&[height as i64, width as i64]).map_err(|error| error.within("the image"))
}

fn as_batch<A: Access>(images: Strided<A>) -> Result<Subview<A>> {
    if images.rank() == 3 { Subview::new(images).with_axis(0, 1) } else { Ok(Subview::new(images)) }
}

struct Resize {
    method: Method,
    grid: Grid,
    /// If so, the width follows from the height.
    keeps_aspect_ratio: bool,
    dtype: DType,
}

impl Resize {
    /// To exactly the size that is asked for, in FLOAT.
    fn new(method: Method, grid: Grid) -> Self {
        Self { method, grid, keeps_aspect_ratio: false, dtype: DType::F32 }
    }

    fn plan(self, call: Call) -> Result<Plan> {
        let Self { method, grid, keeps_aspect_ratio, dtype } = self;
        let images = call.inputs[0];
        let old = sides_of(images)?;
        let size = input_or(call, 1, &call.ints[..call.ints.len().min(2)])?;
        let mut new = checked_size(&size)?;
        if keeps_aspect_ratio {
            let width = (new[0] * old[1]).div_ceil(old[0]);
            new = checked_size(&[new[0] as i64, width as i64])?;
        }
        let mut shape = Dims::from_slice(images.shape());
        shape[images.rank() - 3..][..2].copy_from_slice(&new);
        Plan::one(Spec::new(dtype, &shape), move |cx, output| {
            if output.is_empty() {
                return Ok(());
            }
            let (images, resized) = (as_batch(images)?, as_batch(output)?);
            let sides = [0, 1].map(|axis| Side { input: old[axis], output: new[axis], grid });
            match method {
                Method::Nearest(round) => {
                    pick_nearest(cx, images.view(), sides, round, resized.output())
                }
                Method::Filtered(filter) => {
                    let taps = [filter.taps(sides[0])?, filter.taps(sides[1])?];
                    cx.resample(images.view(), taps.each_ref(), 0.0, resized.output())
                }
            }
        })
    }
}

/// Moves elements and does no arithmetic, so that it is exact for every type.
fn pick_nearest(
    cx: &Context,
    images: View,
    sides: [Side; 2],
    round: fn(f32) -> f32,
    output: Output,
) -> Result<()> {
    // ND4J leaves an image of the right size as it is, even on a grid that would shift it.
    let is_unchanged = images.shape() == output.shape();
    let pick = |source: View, axis: usize, target: Output| {
        let side = sides[axis - 1];
        let nearest = |place| {
            if is_unchanged { place } else { clamped(round(side.position(place)), side.input) }
        };
        let start = |place| nearest(place) as isize * source.strides()[axis];
        let starts = scratch::collect((0..side.output).map(start))?;
        let each = source.select((0..4).filter(|&other| other != axis))?;
        cx.gather(source, &Picks { each, starts }, target, axis)
    };
    // Gathering columns is the slower pass, so it gets the smaller number of rows.
    let (first, second) = if sides[0].output < sides[0].input { (1, 2) } else { (2, 1) };
    let mut shape = Dims::from_slice(images.shape());
    shape[first] = output.shape()[first];
    let between = cx.scratch(images.dtype(), &shape, Order::RowMajor)?;
    pick(images, first, between.output())?;
    pick(between.view(), second, output)
}

/// The first flag aligns the corners.
fn corners_or_origins(call: Call) -> Grid {
    if call.flag_or(0, false) { Grid::Corners } else { Grid::Origins }
}

/// As [`corners_or_origins`], but the second flag asks for `centred`.
fn flagged_grid(call: Call, centred: Grid) -> Result<Grid> {
    let is_centred = call.flag_or(1, false);
    ensure!(
        !(is_centred && call.flag_or(0, false)),
        "corners cannot be aligned if pixels are centred"
    );
    Ok(if is_centred { centred } else { corners_or_origins(call) })
}

fn nearest_on(grid: Grid) -> Method {
    Method::Nearest(if grid == Grid::Corners { f32::round } else { f32::floor })
}

fn cubic_on(grid: Grid) -> Method {
    let is_centred = grid == Grid::Centres;
    let slope = if is_centred { CUBIC_SLOPE } else { OLDER_CUBIC_SLOPE };
    Method::Filtered(Filter::Cubic { slope, drops_outside: is_centred })
}

fn bilinear(call: Call) -> Result<Plan> {
    let dtype = call.inputs[0].dtype().result_with(DType::F32);
    let grid = flagged_grid(call, Grid::Centres)?;
    Resize { dtype, ..Resize::new(Method::Filtered(Filter::Linear), grid) }.plan(call)
}

fn nearest(call: Call) -> Result<Plan> {
    let grid = flagged_grid(call, Grid::CentresFromEdge)?;
    Resize { dtype: call.inputs[0].dtype(), ..Resize::new(nearest_on(grid), grid) }.plan(call)
}

fn bicubic(call: Call) -> Result<Plan> {
    let grid = flagged_grid(call, Grid::Centres)?;
    Resize::new(cubic_on(grid), grid).plan(call)
}

fn area(call: Call) -> Result<Plan> {
    Resize::new(Method::Filtered(Filter::Area), corners_or_origins(call)).plan(call)
}

/// TensorFlow 1's op. The method's number follows the size. The second flag keeps the image's
/// aspect ratio.
fn by_older_method(call: Call) -> Result<Plan> {
    let grid = corners_or_origins(call);
    let number = match call.inputs {
        [_, _, number, ..] => scalar_of(*number)?,
        [_, _] => call.int_or(0, 0),
        _ => call.int_or(2, 0),
    };
    let method = match number {
        0 => Method::Filtered(Filter::Linear),
        1 => nearest_on(grid),
        2 => cubic_on(grid),
        3 => Method::Filtered(Filter::Area),
        _ => return Err(invalid!("the method is {number}, but must be from 0 to 3")),
    };
    Resize { keeps_aspect_ratio: call.flag_or(1, false), ..Resize::new(method, grid) }.plan(call)
}

/// TensorFlow 2's op, with ONNX's options. Integer arguments: the method, the grid, and the
/// rounding to a nearest pixel. Flags: whether to keep the aspect ratio, to antialias, and to drop
/// a cubic's taps outside the image. The floating-point argument is the cubic's slope.
fn by_method(call: Call) -> Result<Plan> {
    const NEAREST: i64 = 1;
    const BICUBIC: i64 = 2;

    let number = call.int_or(0, 0);
    let slope = call.float_or(0, CUBIC_SLOPE);
    let keeps_aspect_ratio = call.flag_or(0, false);
    let antialiases = call.flag_or(1, false);
    let drops_outside = call.flag_or(2, true);
    let grids = [Grid::Origins, Grid::Centres, Grid::CentresFromEdge];
    let grid_number = call.int_or(1, if number == NEAREST { 2 } else { 1 });
    let grid = numbered("coordinate mode", grid_number, &grids)?;
    let filtered = |filter, grid| {
        Resize { keeps_aspect_ratio, ..Resize::new(Method::Filtered(filter), grid) }.plan(call)
    };
    if number == NEAREST {
        let roundings: [fn(f32) -> f32; 4] =
            [f32::floor, |x| (x - 0.5).ceil(), f32::round, f32::ceil];
        let method = Method::Nearest(numbered("nearest mode", call.int_or(2, 0), &roundings)?);
        let dtype = call.inputs[0].dtype();
        return Resize { method, grid, keeps_aspect_ratio, dtype }.plan(call);
    }
    if number == BICUBIC && !antialiases {
        return filtered(Filter::Cubic { slope, drops_outside }, grid);
    }
    ensure!(
        grid == Grid::Centres && drops_outside,
        "this method works only in HALF_PIXEL mode, excluding the outside"
    );
    let kernel = match number {
        0 => Kernel::Triangle,
        BICUBIC => Kernel::Cubic(slope),
        3 => return filtered(Filter::Area, Grid::Origins),
        4 => Kernel::Gaussian,
        5 => Kernel::Lanczos(3.0),
        6 => Kernel::Lanczos(5.0),
        7 => Kernel::Mitchell,
        _ => return Err(invalid!("the method is {number}, but must be from 0 to 7")),
    };
    filtered(Filter::Windowed { kernel, antialiases }, grid)
}

fn numbered<T: Copy>(what: &str, number: i64, choices: &[T]) -> Result<T> {
    let choice = usize::try_from(number).ok().and_then(|index| choices.get(index));
    choice.copied().ok_or_else(|| {
        invalid!("the {what} is {number}, but must be from 0 to {}", choices.len() - 1)
    })
}
