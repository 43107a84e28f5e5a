//! Repetition. The input gains axes with a stride of zero, and the gradient is a sum along those.

use nd4rs_core::memory::scratch;
use nd4rs_core::{Access, Dims, Result, Strided, Subview, View, broadcasts_to, ensure, invalid};
use nd4rs_dispatch::elements_of;
use nd4rs_op::arguments::{count, ensure_shape, ints_or, last_input, sizes, without_last_input};
use nd4rs_op::plan::{copy_reshaped, shaped, write_reshaped};
use nd4rs_op::{Call, Plan, Reshaped, Spec, resolve_axis, sum_to_shape};

use crate::index::places::along;

/// How often an array repeats along each axis of the result, which may have more axes in front.
struct Tiling {
    counts: Dims,
    sides: Dims,
}

impl Tiling {
    /// The counts are the integer arguments, or else a second input.
    fn counted(call: Call) -> Result<Self> {
        let counts = sizes(&ints_or(call, 1)?)?;
        let sides = call.inputs[0].shape().into();
        ensure!(
            counts.len() == call.inputs[0].rank(),
            "each axis needs one count, but the counts are {counts:?}"
        );
        Ok(Self { counts, sides })
    }

    fn filling(x: View, shape: &[usize]) -> Result<Self> {
        let misfit = || invalid!("{x:?} does not tile shape {shape:?}");
        let mut sides = Dims::from_elem(1, shape.len().checked_sub(x.rank()).ok_or_else(misfit)?);
        sides.extend_from_slice(x.shape());
        let counts = shape.iter().zip(&sides).map(|(size, &side)| size / side.max(1)).collect();
        let tiling = Self { counts, sides };
        if tiling.shape().as_slice() == shape { Ok(tiling) } else { Err(misfit()) }
    }

    fn shape(&self) -> Dims {
        let axes = self.sides.iter().zip(&self.counts);
        axes.map(|(side, &count)| side.saturating_mul(count)).collect()
    }

    /// Splits each axis of the result into the repeat and the place within it.
    fn split<'a, A: Access>(&self, tiled: Strided<'a, A>) -> Result<Subview<'a, A>> {
        let split = |subview: Subview<'a, A>, axis| {
            subview.split(2 * axis, self.counts[axis], self.sides[axis])
        };
        (0..self.sides.len()).try_fold(Subview::new(tiled), split)
    }

    /// The shape in which the input broadcasts to [`Self::split`].
    fn spaced(&self) -> Dims {
        self.sides.iter().flat_map(|&side| [1, side]).collect()
    }

    fn forward(self, x: View) -> Result<Plan> {
        Plan::one(shaped(x, &self.shape()), move |cx, output| {
            cx.copy(Reshaped::new(cx, x, &self.spaced())?.view(), self.split(output)?.output())
        })
    }

    fn backward<'a>(self, x: View, gradient: View<'a>) -> Result<Plan<'a>> {
        ensure_shape(gradient, &self.shape())?;
        Plan::one(Spec::like(x), move |cx, output| {
            write_reshaped(cx, output, &self.spaced(), |output| {
                sum_to_shape(cx, self.split(gradient)?.view(), output)
            })
        })
    }
}

pub fn tile(call: Call) -> Result<Plan> {
    Tiling::counted(call)?.forward(call.inputs[0])
}

pub fn tile_gradient(call: Call) -> Result<Plan> {
    Tiling::counted(without_last_input(call))?.backward(call.inputs[0], last_input(call))
}

pub fn tile_to_shape(call: Call) -> Result<Plan> {
    Tiling::filling(call.inputs[0], &sizes(call.ints)?)?.forward(call.inputs[0])
}

pub fn tile_to_shape_gradient(call: Call) -> Result<Plan> {
    let [x, gradient] = call.first_inputs()?;
    Tiling::filling(x, gradient.shape())?.backward(x, gradient)
}

pub fn broadcast_to(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let shape = sizes(&elements_of(call.inputs[1])?)?;
    ensure!(
        x.rank() <= shape.len() && broadcasts_to(x.shape(), &shape),
        "{x:?} does not broadcast to {shape:?}"
    );
    Plan::copying(shaped(x, &shape), x)
}

/// Repeats each slice where it stands. The integer arguments are one count, or one for each slice,
/// and then the axis.
pub fn repeat(call: Call) -> Result<Plan> {
    let (&axis, counts) =
        call.ints.split_last().ok_or_else(|| invalid!("the counts and the axis are missing"))?;
    let x = call.inputs[0];
    let axis = resolve_axis(axis, x.rank())?;
    let mut spec = Spec::like(x);
    let counts = scratch::try_collect(counts.iter().map(|&value| count(value)))?;
    if let [times] = *counts {
        spec.shape[axis] = x.shape()[axis].saturating_mul(times);
        return Plan::one(spec, move |cx, output| {
            copy_reshaped(cx, Subview::new(x).with_axis(axis + 1, times)?.view(), output)
        });
    }
    ensure!(counts.len() == x.shape()[axis], "axis {axis} needs one count, or one for each slice");
    spec.shape[axis] = counts.iter().fold(0, |total, &times| times.saturating_add(total));
    Plan::one(spec, move |cx, output| {
        if output.is_empty() {
            return Ok(());
        }
        let mut places = scratch::with_capacity(output.shape()[axis])?;
        places.extend(
            counts.iter().zip(0..).flat_map(|(&times, place)| std::iter::repeat_n(place, times)),
        );
        cx.gather(x, &along(&x, axis, places)?, output, axis)
    })
}

/// Spreads each input along its own axis of a grid. The first two trade places unless the integer
/// argument is 0.
pub fn meshgrid(call: Call) -> Result<Plan> {
    let [_] = call.first_inputs()?;
    let rank = call.inputs.len();
    let axis_of = move |input: usize| {
        if input < 2 && rank > 1 && call.int_or(0, 1) != 0 { 1 - input } else { input }
    };
    let shape: Dims = (0..rank).map(|axis| call.inputs[axis_of(axis)].len()).collect();
    let specs = call.inputs.iter().map(|input| Spec::new(input.dtype(), &shape));
    Plan::many(specs, move |cx, outputs| {
        for (number, (&input, &output)) in call.inputs.iter().zip(outputs).enumerate() {
            let mut spread = Dims::from_elem(1, rank);
            spread[axis_of(number)] = input.len();
            cx.copy(Reshaped::new(cx, input, &spread)?.view(), output)?;
        }
        Ok(())
    })
}
