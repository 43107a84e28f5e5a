//! Formulas of one output, and epilogues, on arrays of any strides whose offsets fit 32 bits.

use nd4rs_core::{DType, Output, Result, View};
use nd4rs_spec::formulas::Subject;
use nd4rs_spec::{Epilogue, Params};
use smallvec::SmallVec;

use super::formulas::{Twin, twin};
use super::launcher::{Launcher, or_decline, suffix, threads_for};
use super::runs::{RUN, Runs, RunsLayout};
use super::space::{Space, axes_of};
use crate::driver::Kernel;

const MOST_INPUTS: usize = 6;
const RUNS_PER_THREAD: usize = 2;

#[repr(C)]
struct RunsArguments {
    formula: i64,
    count: usize,
    params: Params,
    output: Runs,
    inputs: [Runs; MOST_INPUTS],
}

/// The kernel that has this formula, as `map_runs.cuh` lists them.
fn kernel_for(twin: Twin, inputs: usize, computed: DType) -> Option<Kernel> {
    use Subject::{Activation, Arithmetic, Comparison, Gate, Gradient, Layer, Math};
    let has_formula = match computed {
        DType::F32 => {
            matches!(
                twin.subject,
                Activation | Arithmetic | Comparison | Gate | Gradient | Layer | Math
            )
        }
        DType::F64 => twin.subject == Arithmetic && inputs <= 2,
        _ => false,
    };
    let (module, name) = match inputs {
        1 => ("runs_unary", "runs1"),
        2 => ("runs_binary", "runs2"),
        3 => ("runs_layers", "runs3"),
        4 => ("runs_layers", "runs4"),
        6 => ("runs_layers", "runs6"),
        _ => return None,
    };
    has_formula.then(|| Kernel { module, name: [name, suffix(computed)] })
}

pub(super) fn map(
    launcher: &Launcher,
    twin: Twin,
    computed: DType,
    inputs: &[View],
    output: Output,
    params: &Params,
) -> Result<Option<()>> {
    let kernel = or_decline!(kernel_for(twin, inputs.len(), computed));
    launch(launcher, kernel, twin, computed, inputs, output, params)
}

/// Takes all the steps in one pass. The output may coincide with the product.
pub fn epilogue(
    launcher: &Launcher,
    epilogue: &Epilogue,
    product: View,
    output: Output,
) -> Result<Option<()>> {
    let twin = or_decline!(twin(epilogue.activation.map(|activation| activation.0)));
    if product.dtype() != DType::F32
        || !matches!(twin.subject, Subject::Activation | Subject::Arithmetic)
    {
        return Ok(None);
    }
    // Adding minus zero changes nothing, not even a zero's sign.
    let (one, nothing) = (View::scalar(&1_f32), View::scalar(&-0_f32));
    let Epilogue { scale, bias, residual, activation } = *epilogue;
    let inputs =
        [product, scale.unwrap_or(one), bias.unwrap_or(nothing), residual.unwrap_or(nothing)];
    let params = activation.map_or(&[0.0; _], |activation| activation.1);
    let kernel = Kernel { module: "runs_layers", name: ["epilogue", "f32"] };
    launch(launcher, kernel, twin, DType::F32, &inputs, output, params)
}

fn launch(
    launcher: &Launcher,
    kernel: Kernel,
    twin: Twin,
    computed: DType,
    inputs: &[View],
    output: Output,
    params: &Params,
) -> Result<Option<()>> {
    let views: SmallVec<[View; MOST_INPUTS + 1]> =
        [output.view()].into_iter().chain(inputs.iter().copied()).collect();
    assert!(views.iter().all(|view| nd4rs_core::broadcasts_to(view.shape(), output.shape())));
    let space =
        or_decline!(Space::<{ MOST_INPUTS + 1 }>::in_memory_order(axes_of(output.shape(), &views)));
    let layout_of = |i: usize| {
        RunsLayout::new(space.axes().map(|(side, strides)| (side, strides[i])), space.count)
    };
    let layouts: SmallVec<[RunsLayout; MOST_INPUTS + 1]> =
        or_decline!((0..views.len()).map(layout_of).collect::<Option<_>>());
    let mut runs = [Runs::default(); MOST_INPUTS];
    for (i, &input) in inputs.iter().enumerate() {
        runs[i] = layouts[i + 1].of(launcher.input(input, computed)?, input.dtype(), computed);
    }
    let arguments = RunsArguments {
        formula: twin.number,
        count: space.count,
        params: *params,
        output: layouts[0].of(launcher.output(output)?, output.dtype(), computed),
        inputs: runs,
    };
    let threads = threads_for(space.count.div_ceil(RUN * RUNS_PER_THREAD));
    let blocks = space.count.div_ceil(threads * RUN * RUNS_PER_THREAD);
    // SAFETY: each operand's offsets are those of its view, which is on the GPU.
    unsafe { launcher.gpu.launch(kernel, blocks, threads, &arguments) }.map(Some)
}
