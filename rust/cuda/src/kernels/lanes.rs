//! Kernels that need a whole lane at once.

use nd4rs_core::{DType, View};

use super::Params;
use super::launcher::{Operand, offload, or_decline, suffix, threads_for, widened};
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

/// The inputs are x and perhaps a gradient of its shape. The output has that shape too, or size one on the marked axes.
pub fn run(task: LaneTask, computed: DType, params: &Params, inputs: &[View], along: &[bool], output: View) -> bool {
    offload(&[output], |launcher| {
        let (x, gradient, computed) = (inputs[0], inputs[inputs.len() - 1], widened(computed));
        assert!(gradient.shape() == x.shape() && nd4rs_core::broadcasts_to(output.shape(), x.shape()));
        let views = [x, gradient, output];
        let marked = |mark: bool| {
            Space::in_order(axes_of(x.shape(), &views).zip(along).filter(|axis| *axis.1 == mark).map(|axis| axis.0))
        };
        let (lanes, lane) = (or_decline!(marked(false)), or_decline!(marked(true)));
        let gradient = if inputs.len() > 1 { launcher.input(gradient, computed)? } else { Operand::default() };
        let x = launcher.input(x, computed)?;
        let arguments =
            LaneArguments { task, params: *params, x, gradient, output: launcher.output(output)?, lanes, lane };
        let kernel = Kernel { module: "lanes", name: ["lanes", suffix(computed)] };
        // SAFETY: the spaces give the offsets of views that are on the GPU.
        unsafe { launcher.over_blocks(kernel, lanes.count, threads_for(lane.count / 4), &arguments) }
    })
}
