//! Borders of a constant, or of the array's mirror image.

use nd4rs_core::memory::scratch;
use nd4rs_core::{Dims, Output, Result, Subview, View, ensure, invalid};
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_op::arguments::count;
use nd4rs_op::plan::shaped;
use nd4rs_op::{Call, Plan};

/// What is added before and after each axis.
pub type Borders = Vec<[usize; 2]>;

pub fn borders_of(input: View, axes: usize) -> Result<Borders> {
    let fits = input.len() == 2 * axes && (axes < 2 || input.shape() == [axes, 2]);
    ensure!(fits, "{input:?} must have a row of two counts for each of {axes} axes");
    let border = |pair: &[i64]| Ok([count(pair[0])?, count(pair[1])?]);
    scratch::try_collect(elements_of(input)?.chunks(2).map(border))
}

pub fn padded_shape(shape: &[usize], borders: &[[usize; 2]]) -> Dims {
    let axes = shape.iter().zip(borders);
    axes.map(|(side, [before, after])| side.saturating_add(before + after)).collect()
}

pub fn pad_with(
    cx: &Context,
    value: View,
    x: View,
    borders: &[[usize; 2]],
    output: Output,
) -> Result<()> {
    let mut inside = Subview::new(output);
    for (axis, &[before, after]) in borders.iter().enumerate() {
        let side = x.shape()[axis];
        cx.copy(value, inside.range(axis, 0, before)?.output())?;
        cx.copy(value, inside.range(axis, before + side, after)?.output())?;
        inside = inside.range(axis, before, side)?;
    }
    cx.copy(x, inside.output())
}

/// The image leaves out the `skipped` places nearest the edge.
fn mirrored<'a>(x: Subview<'a>, borders: Borders, skipped: usize) -> Result<Plan<'a>> {
    for (&side, &[before, after]) in x.shape().iter().zip(&borders) {
        let widest = before.max(after);
        ensure!(
            widest == 0 || widest + skipped <= side,
            "a side of {side} has no image of {widest} places"
        );
    }
    Plan::one(shaped(x.view(), &padded_shape(x.shape(), &borders)), move |cx, output| {
        let mut pairs = vec![(x, Subview::new(output))];
        for (axis, &[before, after]) in borders.iter().enumerate().filter(|_| !output.is_empty()) {
            for (source, target) in std::mem::take(&mut pairs) {
                let side = source.shape()[axis];
                if before > 0 {
                    let image = source.range(axis, skipped, before)?.flipped(axis)?;
                    pairs.push((image, target.range(axis, 0, before)?));
                }
                if after > 0 {
                    let image = source.flipped(axis)?.range(axis, skipped, after)?;
                    pairs.push((image, target.range(axis, before + side, after)?));
                }
                pairs.push((source, target.range(axis, before, side)?));
            }
        }
        cx.copy_each(&pairs)
    })
}

/// The integer argument is 0 for a constant, which is a third input or the float, 1 to reflect, and
/// 2 for symmetry.
pub fn pad(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let borders = borders_of(call.inputs[1], x.rank())?;
    match call.ints[0] {
        0 => {
            let argument = View::scalar(call.floats.first().unwrap_or(&0.0));
            let value = call.inputs.get(2).copied().unwrap_or(argument);
            ensure!(value.len() == 1, "the constant {value:?} must have one element");
            let spec = shaped(x, &padded_shape(x.shape(), &borders));
            Plan::one(spec, move |cx, output| pad_with(cx, value, x, &borders, output))
        }
        1 => mirrored(Subview::new(x), borders, 1),
        2 => mirrored(Subview::new(x), borders, 0),
        mode => Err(invalid!("{mode} is not a mode of padding")),
    }
}

/// The integer argument is 0 to reflect. A scalar counts as a vector.
pub fn mirror_pad(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let subview = if x.rank() == 0 { Subview::new(x).with_axis(0, 1)? } else { Subview::new(x) };
    let borders = borders_of(call.inputs[1], x.rank().max(1))?;
    mirrored(subview, borders, usize::from(call.ints[0] == 0))
}
