//! Formulas of one output, and epilogues, on arrays of any strides whose offsets fit 32 bits.

use nd4rs_core::{DType, Output, Result, View};
use nd4rs_spec::formulas::Subject;
use nd4rs_spec::{Epilogue, Params};

use super::formulas::{Twin, twin};
use super::launcher::{Launcher, or_decline, suffix, threads_for};
use super::map::Placed;
use super::runs::{RUN, Runs, RunsLayout};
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
    placed: &Placed,
    params: &Params,
) -> Result<Option<()>> {
    let kernel = or_decline!(kernel_for(twin, placed.views.len() - 1, computed));
    launch(launcher, kernel, twin, computed, placed, params)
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
    let placed = or_decline!(Placed::new(launcher, DType::F32, &inputs, &[output])?);
    launch(launcher, kernel, twin, DType::F32, &placed, params)
}

fn launch(
    launcher: &Launcher,
    kernel: Kernel,
    twin: Twin,
    computed: DType,
    placed: &Placed,
    params: &Params,
) -> Result<Option<()>> {
    let Placed { views, operands, space } = placed;
    let mut runs = [Runs::default(); 1 + MOST_INPUTS];
    for (i, view) in views.iter().enumerate() {
        let axes = space.axes().map(|(side, strides)| (side, strides[i]));
        runs[i] =
            or_decline!(RunsLayout::new(axes, space.count)).of(operands[i], view.dtype(), computed);
    }
    let [output, inputs @ ..] = runs;
    let arguments =
        RunsArguments { formula: twin.number, count: space.count, params: *params, output, inputs };
    let threads = threads_for(space.count.div_ceil(RUN * RUNS_PER_THREAD));
    let blocks = space.count.div_ceil(threads * RUN * RUNS_PER_THREAD);
    // SAFETY: each operand's offsets are those of its view, which is on the GPU.
    unsafe { launcher.gpu.launch(kernel, blocks, threads, &arguments) }.map(Some)
}
