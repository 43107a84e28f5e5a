//! Kernels that need a whole lane at once.

use nd4rs_core::{DType, Output, Result, View};
use nd4rs_spec::{IndexReduction, LEAST_PLAIN_SPREAD, Params};

use super::launcher::{Launcher, Operand, or_decline, suffix, threads_for, widened};
use super::space::{Space, axes_of};
use crate::driver::Kernel;

/// The first four work on reals. The searches write an index for each lane, but for the last.
#[repr(i64)]
#[derive(Clone, Copy)]
pub enum LaneTask {
    Softmax,
    SoftmaxGradient,
    Standardise,
    StandardiseGradient,
    Largest,
    Smallest,
    LargestMagnitude,
    SmallestMagnitude,
    FirstMatch,
    LastMatch,
    MarkLargest,
}

#[repr(C)]
struct LaneArguments {
    task: LaneTask,
    params: Params,
    x: Operand,
    gradient: Operand,
    output: Operand,
    lanes: Space<3>,
    lane: Space<3>,
}

/// Softmax, standardisation or the gradient of either.
pub fn normalise(
    launcher: &Launcher,
    task: LaneTask,
    inputs: &[View],
    along: &[bool],
    output: Output,
) -> Result<Option<()>> {
    launch(
        launcher,
        task,
        inputs[0].dtype().real(),
        &[LEAST_PLAIN_SPREAD; _],
        inputs,
        along,
        output,
    )
}

pub fn index_of(
    launcher: &Launcher,
    reduction: IndexReduction,
    x: View,
    along: &[bool],
    output: Output,
) -> Result<Option<()>> {
    let (task, params) = match reduction {
        IndexReduction::Largest => (LaneTask::Largest, Params::default()),
        IndexReduction::Smallest => (LaneTask::Smallest, Params::default()),
        IndexReduction::LargestMagnitude => (LaneTask::LargestMagnitude, Params::default()),
        IndexReduction::SmallestMagnitude => (LaneTask::SmallestMagnitude, Params::default()),
        IndexReduction::FirstMatch(condition) => (LaneTask::FirstMatch, condition),
        IndexReduction::LastMatch(condition) => (LaneTask::LastMatch, condition),
    };
    if x.is_empty() {
        return Ok(None);
    }
    launch(launcher, task, x.dtype().computed_as(), &params, &[x], along, output)
}

pub fn mark_largest(
    launcher: &Launcher,
    x: View,
    along: &[bool],
    output: Output,
) -> Result<Option<()>> {
    launch(
        launcher,
        LaneTask::MarkLargest,
        x.dtype().computed_as(),
        &Params::default(),
        &[x],
        along,
        output,
    )
}

/// The inputs are x and perhaps a gradient of its shape. The output has that shape too, or size one
/// on the marked axes.
fn launch(
    launcher: &Launcher,
    task: LaneTask,
    computed: DType,
    params: &Params,
    inputs: &[View],
    along: &[bool],
    output: Output,
) -> Result<Option<()>> {
    let (x, gradient, computed) = (inputs[0], inputs[inputs.len() - 1], widened(computed));
    assert!(gradient.shape() == x.shape() && nd4rs_core::broadcasts_to(output.shape(), x.shape()));
    let views = [x, gradient, output.view()];
    let marked = |mark: bool| {
        Space::in_order(
            axes_of(x.shape(), &views).zip(along).filter(|axis| *axis.1 == mark).map(|axis| axis.0),
        )
    };
    let (lanes, lane) = (or_decline!(marked(false)), or_decline!(marked(true)));
    let gradient =
        if inputs.len() > 1 { launcher.input(gradient, computed)? } else { Operand::default() };
    let x = launcher.input(x, computed)?;
    let arguments = LaneArguments {
        task,
        params: *params,
        x,
        gradient,
        output: launcher.output(output)?,
        lanes,
        lane,
    };
    let kernel = Kernel { module: "lanes", name: ["lanes", suffix(computed)] };
    // SAFETY: the spaces give the offsets of views that are on the GPU.
    unsafe { launcher.over_blocks(kernel, lanes.count, threads_for(lane.count / 4), &arguments) }
}
