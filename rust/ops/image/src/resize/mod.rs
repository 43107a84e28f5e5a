//! Ops that give an image, or a batch of them, another height and width. The size is a second input, or else the first
//! two integer arguments.

mod crop;
mod filter;

use nd4rs_core::{DType, Dims, Order, Result, Tensor, View, ensure, invalid};
use nd4rs_cpu::picks::{Picks, gather};
use nd4rs_cpu::resample::resample;
use nd4rs_op::arguments::{input_or, scalar_of};
use nd4rs_op::plan::{Plan, Planned};
use nd4rs_op::window::Window;
use nd4rs_op::{Call, Op, Spec};

use self::filter::{Filter, Grid, Kernel, Side, clamped};

pub static OPS: &[Op] = &[
    Op::custom("resize_bilinear", [1, 1, 0, -2], &Planned(bilinear)),
    Op::custom("resize_nearest_neighbor", [1, 1, 0, -2], &Planned(nearest)),
    Op::custom("resize_bicubic", [2, 1, 0, 0], &Planned(bicubic)),
    Op::custom("resize_area", [1, 1, 0, -2], &Planned(area)),
    Op::custom("resize_images", [1, 1, 0, 0], &Planned(by_older_method)),
    Op::custom("image_resize", [2, 1, -2, -2], &Planned(by_method)),
    Op::custom("crop_and_resize", [4, 1, 0, 0], &Planned(crop::crop_and_resize)),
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
    let &[height, width] = size else { return Err(invalid!("the size must be a height and a width")) };
    let is_fit = |side: &i64| (1..=LONGEST_SIDE as i64).contains(side);
    ensure!(size.iter().all(is_fit), "the size is {size:?}, but each side must be from 1 to {LONGEST_SIDE}");
    Ok([height as usize, width as usize])
}

/// An image's height and width.
fn sides_of(images: View) -> Result<[usize; 2]> {
    let ([_, height, width, _] | [height, width, _]) = *images.shape() else {
        return Err(invalid!("the image must have rank 3 or 4"));
    };
    checked_size(&[height as i64, width as i64]).map_err(|error| error.within("the image"))
}

fn as_batch(images: View) -> Result<Window> {
    if images.rank() == 3 { Window::new(images).with_axis(0, 1) } else { Ok(Window::new(images)) }
}

/// If the shape is kept, the width follows from the height.
fn resize(call: Call, method: Method, grid: Grid, keeps_shape: bool, dtype: DType) -> Result<Plan> {
    let (images, old) = (call.inputs[0], sides_of(call.inputs[0])?);
    let mut new = checked_size(&input_or(call, 1, &call.ints[..call.ints.len().min(2)])?)?;
    if keeps_shape {
        new = checked_size(&[new[0] as i64, (new[0] * old[1]).div_ceil(old[0]) as i64])?;
    }
    let mut shape = Dims::from_slice(images.shape());
    shape[images.rank() - 3..][..2].copy_from_slice(&new);
    Plan::one(Spec::new(dtype, &shape), move |output| {
        let (images, output) = (as_batch(images)?, as_batch(output)?);
        let sides = [0, 1].map(|axis| Side { input: old[axis], output: new[axis], grid });
        match method {
            _ if output.view().is_empty() => Ok(()),
            Method::Nearest(round) => pick_nearest(images.view(), sides, round, output.view()),
            Method::Filtered(filter) => {
                resample(images.view(), sides.map(|side| filter.taps(side)).each_ref(), 0.0, output.view())
            }
        }
    })
}

/// Moves elements and does no arithmetic, so that it is exact for every type.
fn pick_nearest(images: View, sides: [Side; 2], round: fn(f32) -> f32, output: View) -> Result<()> {
    // ND4J leaves an image of the right size as it is, even on a grid that would shift it.
    let is_unchanged = images.shape() == output.shape();
    let pick = |source: View, axis: usize, target: View| {
        let side = sides[axis - 1];
        let nearest = |place| if is_unchanged { place } else { clamped(round(side.position(place)), side.input) };
        let starts = (0..side.output).map(|place| nearest(place) as isize * source.strides()[axis]).collect();
        gather(source, &Picks { each: source.select((0..4).filter(|&other| other != axis))?, starts }, target, axis)
    };
    // Gathering columns is the slower pass, so it gets the smaller number of rows.
    let (first, second) = if sides[0].output < sides[0].input { (1, 2) } else { (2, 1) };
    let mut shape = Dims::from_slice(images.shape());
    shape[first] = output.shape()[first];
    let between = Tensor::new(images.dtype(), &shape, Order::RowMajor)?;
    pick(images, first, between.view())?;
    pick(between.view(), second, output)
}

/// The first flag aligns the corners.
fn corners_or_origins(call: Call) -> Grid {
    if call.flag_or(0, false) { Grid::Corners } else { Grid::Origins }
}

/// As [`corners_or_origins`], but the second flag asks for `centred`.
fn flagged_grid(call: Call, centred: Grid) -> Result<Grid> {
    let is_centred = call.flag_or(1, false);
    ensure!(!(is_centred && call.flag_or(0, false)), "corners cannot be aligned if pixels are centred");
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
    resize(call, Method::Filtered(Filter::Linear), flagged_grid(call, Grid::Centres)?, false, dtype)
}

fn nearest(call: Call) -> Result<Plan> {
    let grid = flagged_grid(call, Grid::CentresFromEdge)?;
    resize(call, nearest_on(grid), grid, false, call.inputs[0].dtype())
}

fn bicubic(call: Call) -> Result<Plan> {
    let grid = flagged_grid(call, Grid::Centres)?;
    resize(call, cubic_on(grid), grid, false, DType::F32)
}

fn area(call: Call) -> Result<Plan> {
    resize(call, Method::Filtered(Filter::Area), corners_or_origins(call), false, DType::F32)
}

/// TensorFlow 1's op. The method's number follows the size. The second flag keeps the image's shape.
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
    resize(call, method, grid, call.flag_or(1, false), DType::F32)
}

/// TensorFlow 2's op, with ONNX's options. Integer arguments: the method, the grid, and the rounding to a nearest pixel.
/// Flags: whether to keep the image's shape, to antialias, and to drop a cubic's taps outside the image. The
/// floating-point argument is the cubic's slope.
fn by_method(call: Call) -> Result<Plan> {
    let (number, slope) = (call.int_or(0, 0), call.float_or(0, CUBIC_SLOPE));
    let (keeps_shape, antialiases, drops_outside) =
        (call.flag_or(0, false), call.flag_or(1, false), call.flag_or(2, true));
    let grids = [Grid::Origins, Grid::Centres, Grid::CentresFromEdge];
    let grid = numbered("coordinate mode", call.int_or(1, if number == 1 { 2 } else { 1 }), &grids)?;
    if number == 1 {
        let roundings: [fn(f32) -> f32; 4] = [f32::floor, |x| (x - 0.5).ceil(), f32::round, f32::ceil];
        let method = Method::Nearest(numbered("nearest mode", call.int_or(2, 0), &roundings)?);
        return resize(call, method, grid, keeps_shape, call.inputs[0].dtype());
    }
    if number == 2 && !antialiases {
        return resize(call, Method::Filtered(Filter::Cubic { slope, drops_outside }), grid, keeps_shape, DType::F32);
    }
    ensure!(grid == Grid::Centres && drops_outside, "this method works only in HALF_PIXEL mode, excluding the outside");
    let kernel = match number {
        0 => Kernel::Triangle,
        2 => Kernel::Cubic(slope),
        3 => return resize(call, Method::Filtered(Filter::Area), Grid::Origins, keeps_shape, DType::F32),
        4 => Kernel::Gaussian,
        5 => Kernel::Lanczos(3.0),
        6 => Kernel::Lanczos(5.0),
        7 => Kernel::Mitchell,
        _ => return Err(invalid!("the method is {number}, but must be from 0 to 7")),
    };
    resize(call, Method::Filtered(Filter::Windowed { kernel, antialiases }), grid, keeps_shape, DType::F32)
}

fn numbered<T: Copy>(what: &str, number: i64, choices: &[T]) -> Result<T> {
    let choice = usize::try_from(number).ok().and_then(|index| choices.get(index));
    choice.copied().ok_or_else(|| invalid!("the {what} is {number}, but must be from 0 to {}", choices.len() - 1))
}
