//! Copies between arrays that are packed along different axes.

use nd4rs_core::{Output, Result, View};

use super::launcher::{Launcher, MOST_THREADS, or_decline};
use super::runs::Walk;
use super::space::{Space, axes_of};
use crate::driver::Kernel;

const TILE: usize = 64;
/// With a shorter side, too much of a tile is idle.
const LEAST_SIDE: usize = 16;

#[repr(C)]
struct TransposeArguments {
    target: u64,
    source: u64,
    rows: i32,
    columns: i32,
    target_row_stride: i32,
    source_column_stride: i32,
    tiles: Walk<4>,
}

/// Declines any other copy.
pub fn transpose(launcher: &Launcher, source: View, target: Output) -> Result<Option<()>> {
    let width = match source.dtype().width() {
        _ if source.dtype() != target.dtype() || source.rank() < 2 => return Ok(None),
        2 => "2",
        4 => "4",
        8 => "8",
        _ => return Ok(None),
    };
    let views = [target.view(), source];
    let space = or_decline!(Space::<2>::in_memory_order(axes_of(target.shape(), &views)));
    let packed_in = |i: usize| {
        (0..space.rank).find(|&axis| space.strides[axis][i] == 1 && space.sides[axis] >= LEAST_SIDE)
    };
    let (column_axis, row_axis) = (or_decline!(packed_in(0)), or_decline!(packed_in(1)));
    if column_axis == row_axis || Walk::<2>::of(&space).is_none() {
        return Ok(None);
    }
    let tile_axes = (0..space.rank).rev().map(|axis| {
        let (side, [to, from]) = (space.sides[axis], space.strides[axis]);
        if axis != row_axis && axis != column_axis {
            return (side, [to, from, 0, 0]);
        }
        let strides = [to, from, (axis == row_axis).into(), (axis == column_axis).into()];
        (side.div_ceil(TILE), strides.map(|stride| stride * TILE as isize))
    });
    let tiles = or_decline!(Space::in_order(tile_axes));
    let arguments = TransposeArguments {
        tiles: or_decline!(Walk::of(&tiles)),
        source: launcher.address(source)?,
        target: launcher.output(target)?.first,
        rows: space.sides[row_axis] as i32,
        columns: space.sides[column_axis] as i32,
        target_row_stride: space.strides[row_axis][0] as i32,
        source_column_stride: space.strides[column_axis][1] as i32,
    };
    let kernel = Kernel { module: "transpose", name: ["transpose", width] };
    // SAFETY: both views are on the GPU, and the kernel cuts each tile to their sides.
    unsafe { launcher.gpu.launch(kernel, tiles.count, MOST_THREADS, &arguments) }.map(Some)
}
