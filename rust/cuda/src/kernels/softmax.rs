//! Softmax and its gradient in FLOAT.

use nd4rs_core::{DType, Order, Output, Result, Tensor, View};

use super::launcher::{Launcher, MOST_THREADS, or_decline, threads_for};
use super::runs::{RUN, RUNS_HELD, Runs, RunsLayout};
use super::space::{Space, axes_of, marked};
use crate::driver::Kernel;

const HELD: usize = RUN * RUNS_HELD;
const FLOATS_PER_MEASURE: usize = 3;
const MERGE: Kernel = Kernel { module: "softmax", name: ["softmax", "merge"] };

#[repr(i64)]
#[derive(Clone, Copy)]
enum Stage {
    Whole,
    Measure,
    Write,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct SoftmaxArguments {
    stage: Stage,
    lanes: u32,
    lane: u32,
    width: u32,
    pieces: u32,
    x: Runs,
    gradient: Runs,
    output: Runs,
    measures: u64,
    span: usize,
}

/// The inputs are x and perhaps a gradient, with the output's shape.
pub(super) fn softmax(
    launcher: &Launcher,
    inputs: &[View],
    along: &[bool],
    output: Output,
) -> Result<Option<()>> {
    let views = [inputs[0], inputs[inputs.len() - 1], output.view()];
    assert!(views.iter().all(|view| view.shape() == output.shape()));
    let space =
        |mark| Space::<3>::in_memory_order(marked(axes_of(output.shape(), &views), along, mark));
    let (lanes, lane) = (or_decline!(space(false)), or_decline!(space(true)));
    let layout = |i: usize| {
        let axes = lanes.axes().chain(lane.axes());
        RunsLayout::new(axes.map(|(side, strides)| (side, strides[i])), lane.count)
    };
    let [Some(x), Some(gradient), Some(result)] = [0, 1, 2].map(layout) else { return Ok(None) };
    let width = lane.count.div_ceil(HELD).next_power_of_two().min(MOST_THREADS);
    let pieces = lane.count.div_ceil(width * HELD);
    let measures = (pieces > 1)
        .then(|| {
            Tensor::mirrored(
                DType::F32,
                &[lanes.count, pieces, FLOATS_PER_MEASURE],
                Order::RowMajor,
            )
        })
        .transpose()?;
    let input = |layout: RunsLayout, view: View| {
        launcher.input(view, DType::F32).map(|operand| layout.of(operand, view.dtype(), DType::F32))
    };
    let arguments = SoftmaxArguments {
        stage: Stage::Whole,
        lanes: lanes.count as u32,
        lane: lane.count as u32,
        width: width as u32,
        pieces: pieces as u32,
        x: input(x, views[0])?,
        gradient: inputs.get(1).map_or(Ok(Runs::default()), |&view| input(gradient, view))?,
        measures: measures
            .as_ref()
            .map_or(Ok(0), |it| launcher.output(it.output()).map(|it| it.first))?,
        span: 1,
        output: result.of(launcher.output(output)?, output.dtype(), DType::F32),
    };
    let name = if inputs.len() == 1 { "forward" } else { "gradient" };
    let kernel = Kernel { module: "softmax", name: ["softmax", name] };
    let all_threads = lanes.count * pieces * width;
    let threads = threads_for(all_threads);
    // SAFETY: the views are on the GPU, and if there are several pieces each has a measure.
    unsafe {
        let launch = |stage| {
            let arguments = SoftmaxArguments { stage, ..arguments };
            launcher
                .gpu
                .launch(kernel, all_threads.div_ceil(threads), threads, &arguments)
                .map(Some)
        };
        if pieces == 1 {
            return launch(Stage::Whole);
        }
        launch(Stage::Measure)?;
        let (mut span, mergers) = (1, threads_for(pieces));
        while span < pieces {
            let blocks = lanes.count * pieces.div_ceil(span * mergers);
            launcher.gpu.launch(MERGE, blocks, mergers, &SoftmaxArguments { span, ..arguments })?;
            span *= mergers;
        }
        launch(Stage::Write)
    }
}
