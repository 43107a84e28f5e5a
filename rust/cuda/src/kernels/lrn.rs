//! Local response normalisation and its gradient, on [example, row, column, channel].

use nd4rs_core::{Output, Result, Tensor, View};
use nd4rs_spec::{Lrn, shared_type};

use super::launcher::{Launcher, Operand, or_decline, suffix};
use super::space::{Space, axes_of};
use crate::driver::Kernel;

const CHANNEL_AXIS: usize = 3;

#[repr(i64)]
#[derive(Clone, Copy)]
enum LrnTask {
    Forward,
    Shares,
    Gradient,
}

#[repr(C)]
struct LrnArguments {
    task: LrnTask,
    spec: Lrn,
    channels: usize,
    output: Operand,
    /// x, the gradient, and what each channel passes to its neighbours.
    inputs: [Operand; 3],
    channel_strides: [isize; 3],
    space: Space<5>,
}

pub fn lrn(launcher: &Launcher, spec: Lrn, x: View, output: Output) -> Result<Option<()>> {
    launcher.write_apart(&[x], output, |output| {
        let arguments = or_decline!(arguments(launcher, spec, &[x], None, output)?);
        launch(launcher, &[x], &arguments)
    })
}

pub fn lrn_gradient(
    launcher: &Launcher,
    spec: Lrn,
    x: View,
    gradient: View,
    output: Output,
) -> Result<Option<()>> {
    let inputs = &[x, gradient];
    launcher.write_apart(inputs, output, |output| {
        let shared = Tensor::mirrored(shared_type(inputs).real(), x.shape(), output.order())?;
        let arguments = arguments(launcher, spec, inputs, Some(shared.output()), output)?;
        let arguments = LrnArguments { task: LrnTask::Shares, ..or_decline!(arguments) };
        launch(launcher, inputs, &arguments)?;
        launch(launcher, inputs, &LrnArguments { task: LrnTask::Gradient, ..arguments })
    })
}

fn arguments(
    launcher: &Launcher,
    spec: Lrn,
    inputs: &[View],
    shared: Option<Output>,
    output: Output,
) -> Result<Option<LrnArguments>> {
    let mut views = vec![output.view()];
    views.extend(inputs.iter().copied().chain(shared.map(|shared| shared.view())));
    assert!(views.iter().all(|view| view.shape() == output.shape()), "operands differ in shape");
    let axes =
        axes_of::<5>(output.shape(), &views).enumerate().map(|(axis, (side, mut strides))| {
            strides[4] = isize::from(axis == CHANNEL_AXIS);
            (side, strides)
        });
    let space = or_decline!(Space::in_memory_order(axes));
    let mut operands = [Operand::default(); 3];
    for (operand, &input) in operands.iter_mut().zip(inputs) {
        *operand = launcher.input(input, shared_type(inputs).real())?;
    }
    if let Some(shared) = shared {
        operands[2] = launcher.output(shared)?;
    }
    let channel_stride = |i: usize| views.get(1 + i).map_or(0, |view| view.strides()[CHANNEL_AXIS]);
    Ok(Some(LrnArguments {
        task: LrnTask::Forward,
        spec,
        channels: output.shape()[CHANNEL_AXIS],
        output: launcher.output(output)?,
        inputs: operands,
        channel_strides: std::array::from_fn(channel_stride),
        space,
    }))
}

fn launch(launcher: &Launcher, inputs: &[View], arguments: &LrnArguments) -> Result<Option<()>> {
    let kernel = Kernel { module: "lrn", name: ["lrn", suffix(shared_type(inputs).real())] };
    // SAFETY: the operands are on the GPU and have one shape, and a thread reads only the channels
    // of its own pixel.
    unsafe { launcher.over_indices(kernel, arguments.space.count, arguments) }
}
