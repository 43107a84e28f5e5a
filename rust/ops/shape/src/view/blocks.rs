//! Moves blocks of space into the channels or the batch, and back.

use nd4rs_core::{Dims, Order, Result, Tensor, View, ensure, invalid};
use nd4rs_cpu::copy::copy;
use nd4rs_op::{Call, Spec, elements_of};

use super::pad::{Borders, borders_of, pad_with, padded_shape};
use crate::arguments::sizes;
use crate::plan::{Plan, copy_reshaped};
use crate::window::Window;

fn block_sides(given: &[i64]) -> Result<Dims> {
    ensure!(given.iter().all(|&side| side > 0), "the sides of a block must be positive, but are {given:?}");
    sizes(given)
}

fn divided(size: usize, parts: usize) -> Result<usize> {
    ensure!(size.is_multiple_of(parts), "a size of {size} is not a multiple of {parts}");
    Ok(size / parts)
}

/// The integer arguments: the side of a block, and 1 if the channels come last.
#[derive(Clone, Copy)]
struct Depth {
    block: usize,
    channels_last: bool,
}

impl Depth {
    /// Also returns the input's batch, height, width and channels.
    fn of(call: Call) -> Result<(Self, [usize; 4])> {
        let depth = Self { block: block_sides(&[call.ints[0]; 2])?[0], channels_last: call.ints[1] == 1 };
        let &[batch, a, b, c] = call.inputs[0].shape() else { return Err(invalid!("the input must have rank 4")) };
        Ok((depth, if depth.channels_last { [batch, a, b, c] } else { [batch, b, c, a] }))
    }

    fn spec(self, x: View, sides @ [batch, height, width, channels]: [usize; 4]) -> Spec {
        Spec::new(x.dtype(), &if self.channels_last { sides } else { [batch, channels, height, width] })
    }

    /// Both arrays as batch, block row, block column, row within the block, column within it, and channel.
    fn windows<'a>(self, spatial: View<'a>, deep: View<'a>) -> Result<[Window<'a>; 2]> {
        let axes = if self.channels_last { [0, 1, 2, 3] } else { [0, 2, 3, 1] };
        let (spatial, deep) = (Window::new(spatial).permuted(axes)?, Window::new(deep).permuted(axes)?);
        let (rows, columns, channels) = (deep.shape()[1], deep.shape()[2], spatial.shape()[3]);
        Ok([
            spatial.split(2, columns, self.block)?.split(1, rows, self.block)?.permuted([0, 1, 3, 2, 4, 5])?,
            deep.split(3, self.block * self.block, channels)?.split(3, self.block, self.block)?,
        ])
    }
}

pub fn space_to_depth(call: Call) -> Result<Plan> {
    let (x, (depth @ Depth { block, .. }, [batch, height, width, channels])) = (call.inputs[0], Depth::of(call)?);
    let sides = [batch, divided(height, block)?, divided(width, block)?, channels.saturating_mul(block * block)];
    Plan::one(depth.spec(x, sides), move |output| {
        depth.windows(x, output).map(|[spatial, deep]| copy(spatial.view(), deep.view()))
    })
}

pub fn depth_to_space(call: Call) -> Result<Plan> {
    let (x, (depth @ Depth { block, .. }, [batch, height, width, channels])) = (call.inputs[0], Depth::of(call)?);
    let sides = [batch, height.saturating_mul(block), width.saturating_mul(block), divided(channels, block * block)?];
    Plan::one(depth.spec(x, sides), move |output| {
        depth.windows(output, x).map(|[spatial, deep]| copy(deep.view(), spatial.view()))
    })
}

/// The block, and borders for every axis. The block is the second of three inputs, or else a square whose side is the
/// integer argument. It spans the axes after the first.
fn block_and_borders(call: Call) -> Result<(Dims, Borders)> {
    let (block, borders) = match *call.inputs {
        [_, block, borders] => (block_sides(&elements_of(block)?)?, borders),
        _ => (block_sides(&[call.first_ints::<1>()?[0]; 2])?, call.inputs[1]),
    };
    ensure!(block.len() < call.inputs[0].rank(), "the input has too few axes for a block of {block:?}");
    let mut borders = [vec![[0; 2]], borders_of(borders, block.len())?].concat();
    borders.resize(call.inputs[0].rank(), [0; 2]);
    Ok((block, borders))
}

/// `spatial` with the places within a block as its first axes.
fn by_place_in_block<'a>(spatial: View<'a>, block: &[usize]) -> Result<Window<'a>> {
    let mut window = Window::new(spatial);
    for (number, &side) in block.iter().enumerate().rev() {
        window = window.split(number + 1, spatial.shape()[number + 1] / side, side)?;
    }
    let is_within = |axis: &usize| (2..=2 * block.len()).contains(axis) && axis.is_multiple_of(2);
    let axes = 0..window.shape().len();
    window.permuted(axes.clone().filter(is_within).chain(axes.filter(|axis| !is_within(axis))))
}

pub fn space_to_batch(call: Call) -> Result<Plan> {
    let (x, (block, borders)) = (call.inputs[0], block_and_borders(call)?);
    let padded = padded_shape(x.shape(), &borders);
    let mut spec = Spec::new(x.dtype(), &padded);
    for (number, &side) in block.iter().enumerate() {
        spec.shape[0] = spec.shape[0].saturating_mul(side);
        spec.shape[number + 1] = divided(padded[number + 1], side)?;
    }
    Plan::one(spec, move |output| {
        let spatial = Tensor::new(x.dtype(), &padded, Order::RowMajor)?;
        pad_with(View::scalar(&0_u8), x, &borders, spatial.view())?;
        copy_reshaped(by_place_in_block(spatial.view(), &block)?.view(), output)
    })
}

pub fn batch_to_space(call: Call) -> Result<Plan> {
    let (x, (block, crops)) = (call.inputs[0], block_and_borders(call)?);
    let mut whole = Dims::from_slice(x.shape());
    for (number, &side) in block.iter().enumerate() {
        whole[0] = divided(whole[0], side)?;
        whole[number + 1] = whole[number + 1].saturating_mul(side);
    }
    let cropped: Option<Dims> =
        whole.iter().zip(&crops).map(|(side, crop)| side.checked_sub(crop[0] + crop[1])).collect();
    let cropped = cropped.ok_or_else(|| invalid!("the crops do not fit shape {whole:?}"))?;
    Plan::one(Spec::new(x.dtype(), &cropped), move |output| {
        let spatial = Tensor::new(x.dtype(), &whole, Order::RowMajor)?;
        copy_reshaped(x, by_place_in_block(spatial.view(), &block)?.view())?;
        let kept = (0..whole.len())
            .try_fold(Window::new(spatial.view()), |window, axis| window.range(axis, crops[axis][0], cropped[axis]))?;
        copy(kept.view(), output);
        Ok(())
    })
}
