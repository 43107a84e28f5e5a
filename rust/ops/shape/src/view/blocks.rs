//! Moves blocks of space into the channels or the batch, and back.

use nd4rs_core::{Access, DType, Dims, Order, Result, Strided, Subview, View, ensure, invalid};
use nd4rs_dispatch::elements_of;
use nd4rs_op::arguments::sizes;
use nd4rs_op::plan::copy_reshaped;
use nd4rs_op::{Call, Plan, Spec};

use super::pad::{Borders, borders_of, pad_with, padded_shape};

fn block_sides(given: &[i64]) -> Result<Dims> {
    ensure!(
        given.iter().all(|&side| side > 0),
        "the sides of a block must be positive, but are {given:?}"
    );
    sizes(given)
}

fn divided(size: usize, parts: usize) -> Result<usize> {
    ensure!(size.is_multiple_of(parts), "a size of {size} is not a multiple of {parts}");
    Ok(size / parts)
}

/// The sizes of a batch of images.
struct ImageShape {
    batch: usize,
    height: usize,
    width: usize,
    channels: usize,
}

/// The integer arguments: the side of a block, and 1 if the channels come last.
#[derive(Clone, Copy)]
struct Blocks {
    side: usize,
    channels_last: bool,
}

impl Blocks {
    fn of(call: Call) -> Result<Self> {
        let side = block_sides(&[call.ints[0]; 2])?[0];
        Ok(Self { side, channels_last: call.ints[1] == 1 })
    }

    fn shape_of(self, x: View) -> Result<ImageShape> {
        match (self.channels_last, x.shape()) {
            (true, &[batch, height, width, channels])
            | (false, &[batch, channels, height, width]) => {
                Ok(ImageShape { batch, height, width, channels })
            }
            _ => Err(invalid!("the input must have rank 4")),
        }
    }

    fn spec(self, dtype: DType, shape: ImageShape) -> Spec {
        let ImageShape { batch, height, width, channels } = shape;
        if self.channels_last {
            Spec::new(dtype, &[batch, height, width, channels])
        } else {
            Spec::new(dtype, &[batch, channels, height, width])
        }
    }

    /// Both arrays as batch, block row, block column, row within the block, column within it, and
    /// channel.
    fn aligned<'a, A: Access, B: Access>(
        self,
        spatial: Strided<'a, A>,
        deep: Strided<'a, B>,
    ) -> Result<(Subview<'a, A>, Subview<'a, B>)> {
        let axes = if self.channels_last { [0, 1, 2, 3] } else { [0, 2, 3, 1] };
        let spatial = Subview::new(spatial).permuted(axes)?;
        let deep = Subview::new(deep).permuted(axes)?;
        let (rows, columns) = (deep.shape()[1], deep.shape()[2]);
        let channels = spatial.shape()[3];
        let spatial = spatial.split(2, columns, self.side)?.split(1, rows, self.side)?;
        let deep = deep.split(3, self.side * self.side, channels)?;
        Ok((spatial.permuted([0, 1, 3, 2, 4, 5])?, deep.split(3, self.side, self.side)?))
    }
}

pub fn space_to_depth(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let blocks = Blocks::of(call)?;
    let spatial = blocks.shape_of(x)?;
    let deep = ImageShape {
        batch: spatial.batch,
        height: divided(spatial.height, blocks.side)?,
        width: divided(spatial.width, blocks.side)?,
        channels: spatial.channels.saturating_mul(blocks.side * blocks.side),
    };
    Plan::one(blocks.spec(x.dtype(), deep), move |cx, output| {
        let (spatial, deep) = blocks.aligned(x, output)?;
        cx.copy(spatial.view(), deep.output())
    })
}

pub fn depth_to_space(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let blocks = Blocks::of(call)?;
    let deep = blocks.shape_of(x)?;
    let spatial = ImageShape {
        batch: deep.batch,
        height: deep.height.saturating_mul(blocks.side),
        width: deep.width.saturating_mul(blocks.side),
        channels: divided(deep.channels, blocks.side * blocks.side)?,
    };
    Plan::one(blocks.spec(x.dtype(), spatial), move |cx, output| {
        let (spatial, deep) = blocks.aligned(output, x)?;
        cx.copy(deep.view(), spatial.output())
    })
}

/// The block, and borders for every axis. The block is the second of three inputs, or else a square
/// whose side is the integer argument. It spans the axes after the first.
fn block_and_borders(call: Call) -> Result<(Dims, Borders)> {
    let (block, borders) = match *call.inputs {
        [_, block, borders] => (block_sides(&elements_of(block)?)?, borders),
        _ => (block_sides(&[call.first_ints::<1>()?[0]; 2])?, call.inputs[1]),
    };
    ensure!(
        block.len() < call.inputs[0].rank(),
        "the input has too few axes for a block of {block:?}"
    );
    let mut borders = [vec![[0; 2]], borders_of(borders, block.len())?].concat();
    borders.resize(call.inputs[0].rank(), [0; 2]);
    Ok((block, borders))
}

/// `spatial` with the places within a block as its first axes.
fn by_place_in_block<'a, A: Access>(
    spatial: Strided<'a, A>,
    block: &[usize],
) -> Result<Subview<'a, A>> {
    let mut subview = Subview::new(spatial);
    for (number, &side) in block.iter().enumerate().rev() {
        subview = subview.split(number + 1, spatial.shape()[number + 1] / side, side)?;
    }
    let is_within = |axis: &usize| (2..=2 * block.len()).contains(axis) && axis.is_multiple_of(2);
    let axes = 0..subview.shape().len();
    subview.permuted(axes.clone().filter(is_within).chain(axes.filter(|axis| !is_within(axis))))
}

pub fn space_to_batch(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let (block, borders) = block_and_borders(call)?;
    let padded = padded_shape(x.shape(), &borders);
    let mut spec = Spec::new(x.dtype(), &padded);
    for (number, &side) in block.iter().enumerate() {
        spec.shape[0] = spec.shape[0].saturating_mul(side);
        spec.shape[number + 1] = divided(padded[number + 1], side)?;
    }
    Plan::one(spec, move |cx, output| {
        let spatial = cx.scratch(x.dtype(), &padded, Order::RowMajor)?;
        pad_with(cx, View::scalar(&0_u8), x, &borders, spatial.output())?;
        copy_reshaped(cx, by_place_in_block(spatial.view(), &block)?.view(), output)
    })
}

pub fn batch_to_space(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let (block, crops) = block_and_borders(call)?;
    let mut whole = Dims::from_slice(x.shape());
    for (number, &side) in block.iter().enumerate() {
        whole[0] = divided(whole[0], side)?;
        whole[number + 1] = whole[number + 1].saturating_mul(side);
    }
    let cropped: Option<Dims> =
        whole.iter().zip(&crops).map(|(side, crop)| side.checked_sub(crop[0] + crop[1])).collect();
    let cropped = cropped.ok_or_else(|| invalid!("the crops do not fit shape {whole:?}"))?;
    Plan::one(Spec::new(x.dtype(), &cropped), move |cx, output| {
        let spatial = cx.scratch(x.dtype(), &whole, Order::RowMajor)?;
        copy_reshaped(cx, x, by_place_in_block(spatial.output(), &block)?.output())?;
        let kept = (0..whole.len()).try_fold(Subview::new(spatial.view()), |subview, axis| {
            subview.range(axis, crops[axis][0], cropped[axis])
        })?;
        cx.copy(kept.view(), output)
    })
}
