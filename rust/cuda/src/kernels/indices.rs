//! Elements that follow from their indices.

use nd4rs_core::{Layout, Order, Output, Result};

use super::launcher::{Launcher, Operand, or_decline};
use super::space::Space;
use crate::driver::Kernel;

#[repr(C)]
struct IndexArguments {
    output: Operand,
    starts: Starts,
    space: Space<2>,
}

#[repr(C)]
#[derive(Default)]
struct Starts {
    whole: i64,
    real: f64,
    real_step: f64,
}

/// The kernel gets, at each element, the sum of its index times `steps`.
fn launch(
    launcher: &Launcher,
    name: [&'static str; 2],
    starts: Starts,
    steps: &[isize],
    output: Output,
) -> Result<Option<()>> {
    let axes = output
        .shape()
        .iter()
        .zip(output.strides())
        .zip(steps)
        .map(|((&side, &stride), &step)| (side, [stride, step]));
    let space = or_decline!(Space::in_memory_order(axes));
    let arguments = IndexArguments { output: launcher.output(output)?, starts, space };
    // SAFETY: the space gives the offsets of a view that is on the GPU.
    unsafe { launcher.over_indices(Kernel { module: "indices", name }, space.count, &arguments) }
}

/// start, start + step, and so on, in row-major order.
pub fn count_floats(
    launcher: &Launcher,
    start: f64,
    step: f64,
    output: Output,
) -> Result<Option<()>> {
    let starts = Starts { whole: 0, real: start, real_step: step };
    let positions = Layout::dense(output.shape(), Order::RowMajor)?;
    launch(launcher, ["count", "floats"], starts, positions.strides(), output)
}

/// `start` plus the sum of the index times `steps`. Sums that could overflow are left to the CPU,
/// where they wrap.
pub fn count_integers(
    launcher: &Launcher,
    start: i64,
    steps: &[i64],
    output: Output,
) -> Result<Option<()>> {
    let steps: Vec<isize> = steps.iter().map(|&step| step as isize).collect();
    or_decline!(Layout::new(output.shape(), &steps).ok());
    launch(
        launcher,
        ["count", "integers"],
        Starts { whole: start, ..Starts::default() },
        &steps,
        output,
    )
}

impl Launcher {
    /// Sets all above a matrix's diagonal to zero, or all below it.
    pub(crate) fn clear_triangle(&self, matrix: Output, is_above: bool) -> Result<Option<()>> {
        launch(
            self,
            ["clear", "triangle"],
            Starts::default(),
            if is_above { &[-1, 1] } else { &[1, -1] },
            matrix,
        )
    }
}
