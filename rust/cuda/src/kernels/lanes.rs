//! Kernels that need a whole lane at once.

use nd4rs_core::{DType, Order, Output, Result, Tensor, View};
use nd4rs_spec::{IndexReduction, LEAST_PLAIN_SPREAD, Params};

use super::launcher::{Launcher, MOST_THREADS, Operand, or_decline, suffix, threads_for, widened};
use super::runs::{Runs, RunsLayout};
use super::softmax::softmax;
use super::space::{Space, axes_of, marked};
use crate::driver::Kernel;

/// A lane is split only so far that each thread keeps this many elements.
const LEAST_PER_THREAD: usize = 16;
/// Enough blocks to fill a multiprocessor a few times.
const BLOCKS_PER_MULTIPROCESSOR: usize = 12;
const WORDS_PER_SHARE: usize = 2;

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

impl LaneTask {
    /// The most times that the kernel folds a lane.
    fn folds(self) -> usize {
        match self {
            Self::Softmax => 2,
            Self::SoftmaxGradient => 3,
            Self::Standardise => 6,
            Self::StandardiseGradient => 8,
            _ => 1,
        }
    }

    fn seeks_an_extreme(self) -> bool {
        self.folds() == 1 && !matches!(self, Self::FirstMatch | Self::LastMatch)
    }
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
    splits: usize,
    round: usize,
    folds: usize,
    shares: u64,
    runs: Runs,
}

/// Softmax, standardisation or the gradient of either.
pub fn normalise(
    launcher: &Launcher,
    task: LaneTask,
    inputs: &[View],
    along: &[bool],
    output: Output,
) -> Result<Option<()>> {
    let is_softmax = matches!(task, LaneTask::Softmax | LaneTask::SoftmaxGradient);
    if is_softmax
        && inputs[0].dtype().real() == DType::F32
        && softmax(launcher, inputs, along, output)?.is_some()
    {
        return Ok(Some(()));
    }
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
    let space = |mark| Space::in_order(marked(axes_of(x.shape(), &views), along, mark));
    let (lanes, lane) = (or_decline!(space(false)), or_decline!(space(true)));
    let most_blocks = launcher.gpu.multiprocessors * BLOCKS_PER_MULTIPROCESSOR;
    let splits =
        (most_blocks / lanes.count).min(lane.count / (MOST_THREADS * LEAST_PER_THREAD)).max(1);
    let folds = task.folds();
    let shares = (splits > 1)
        .then(|| {
            Tensor::mirrored(
                DType::I64,
                &[lanes.count, folds, splits, WORDS_PER_SHARE],
                Order::RowMajor,
            )
        })
        .transpose()?;
    let x_axes = lanes.axes().chain(lane.axes()).map(|(side, strides)| (side, strides[0]));
    let in_runs = RunsLayout::new(x_axes, lane.count)
        .filter(|_| computed == DType::F32 && task.seeks_an_extreme());
    let gradient =
        if inputs.len() > 1 { launcher.input(gradient, computed)? } else { Operand::default() };
    let operand = launcher.input(x, computed)?;
    let mut arguments = LaneArguments {
        task,
        params: *params,
        x: operand,
        gradient,
        shares: shares
            .as_ref()
            .map_or(Ok(0), |it| launcher.output(it.output()).map(|it| it.first))?,
        output: launcher.output(output)?,
        lanes,
        lane,
        splits,
        round: 0,
        folds,
        runs: in_runs.map_or(Runs::default(), |layout| layout.of(operand, x.dtype(), computed)),
    };
    let name = if in_runs.is_some() { ["search", "runs"] } else { ["lanes", suffix(computed)] };
    let (kernel, threads) = (Kernel { module: "lanes", name }, threads_for(lane.count / 4));
    let first_round = if splits > 1 { 0 } else { folds };
    for round in first_round..=folds {
        arguments.round = round;
        // SAFETY: the spaces give the offsets of views that are on the GPU, and a split lane has
        // room for its shares.
        unsafe { launcher.over_blocks(kernel, lanes.count * splits, threads, &arguments) }?;
    }
    Ok(Some(()))
}
