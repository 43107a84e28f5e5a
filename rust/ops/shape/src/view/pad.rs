//! Borders of a constant, or of the array's mirror image.

use nd4rs_core::{Dims, Result, View, ensure, invalid};
use nd4rs_cpu::copy::copy;
use nd4rs_op::{Call, elements_of};

use crate::arguments::count;
use crate::plan::{Plan, shaped};
use crate::window::{Window, copy_each};

/// What is added before and after each axis.
pub type Borders = Vec<[usize; 2]>;

pub fn borders_of(input: View, axes: usize) -> Result<Borders> {
    let fits = input.len() == 2 * axes && (axes < 2 || input.shape() == [axes, 2]);
    ensure!(fits, "{input:?} must have a row of two counts for each of {axes} axes");
    elements_of(input)?.chunks(2).map(|pair| Ok([count(pair[0])?, count(pair[1])?])).collect()
}

pub fn padded_shape(shape: &[usize], borders: &[[usize; 2]]) -> Dims {
    shape.iter().zip(borders).map(|(side, [before, after])| side.saturating_add(before + after)).collect()
}

pub fn pad_with(value: View, x: View, borders: &[[usize; 2]], output: View) -> Result<()> {
    let mut inside = Window::new(output);
    for (axis, &[before, after]) in borders.iter().enumerate() {
        let side = x.shape()[axis];
        copy(value, inside.range(axis, 0, before)?.view());
        copy(value, inside.range(axis, before + side, after)?.view());
        inside = inside.range(axis, before, side)?;
    }
    copy(x, inside.view());
    Ok(())
}

/// The image leaves out the `skipped` places nearest the edge.
fn mirrored<'a>(x: Window<'a>, borders: Borders, skipped: usize) -> Result<Plan<'a>> {
    for (&side, &[before, after]) in x.shape().iter().zip(&borders) {
        let widest = before.max(after);
        ensure!(widest == 0 || widest + skipped <= side, "a side of {side} has no image of {widest} places");
    }
    Plan::one(shaped(x.view(), &padded_shape(x.shape(), &borders)), move |output| {
        let mut pairs = vec![(x, Window::new(output))];
        for (axis, &[before, after]) in borders.iter().enumerate().filter(|_| !output.is_empty()) {
            for (source, target) in std::mem::take(&mut pairs) {
                let side = source.shape()[axis];
                if before > 0 {
                    pairs.push((source.range(axis, skipped, before)?.flipped(axis)?, target.range(axis, 0, before)?));
                }
                if after > 0 {
                    let image = source.flipped(axis)?.range(axis, skipped, after)?;
                    pairs.push((image, target.range(axis, before + side, after)?));
                }
                pairs.push((source, target.range(axis, before, side)?));
            }
        }
        copy_each(&pairs);
        Ok(())
    })
}

/// The integer argument is 0 for a constant, which is a third input or the float, 1 to reflect, and 2 for symmetry.
pub fn pad(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let borders = borders_of(call.inputs[1], x.rank())?;
    match call.ints[0] {
        0 => {
            let value = call.inputs.get(2).copied().unwrap_or(View::scalar(call.floats.first().unwrap_or(&0.0)));
            ensure!(value.len() == 1, "the constant {value:?} must have one element");
            let spec = shaped(x, &padded_shape(x.shape(), &borders));
            Plan::one(spec, move |output| pad_with(value, x, &borders, output))
        }
        1 => mirrored(Window::new(x), borders, 1),
        2 => mirrored(Window::new(x), borders, 0),
        mode => Err(invalid!("{mode} is not a mode of padding")),
    }
}

/// The integer argument is 0 to reflect. A scalar counts as a vector.
pub fn mirror_pad(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let window = if x.rank() == 0 { Window::new(x).with_axis(0, 1)? } else { Window::new(x) };
    mirrored(window, borders_of(call.inputs[1], x.rank().max(1))?, usize::from(call.ints[0] == 0))
}
