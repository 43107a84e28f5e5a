//! Random arrays.

use nd4rs_core::{DType, Generator, Layout, Order, Output, Result, View};
use nd4rs_spec::random::{
    Distribution, Mask, NormalKind, Pairing, Probabilities, TRUNCATION, bounds, drawing_order,
    running_sums, working_type,
};
use nd4rs_spec::{Params, leading_params};

use super::launcher::{Launcher, Operand, or_decline, suffix};
use super::space::{Space, axes_of};
use crate::driver::Kernel;

#[repr(i64)]
#[derive(Clone, Copy)]
enum Draw {
    Uniform,
    Bernoulli,
    Dropout,
    AlphaDropout,
    Merge,
    Exponential,
    Linspace,
    Normal,
    LogNormal,
    TruncatedNormal,
    Mask,
    /// The one input has a probability for each element, or is absent.
    Binomial,
    /// The one input has a probability for each trial.
    BinomialByTrial,
    /// The inputs are the values, and the running sums of the probabilities of all but the last.
    Choice,
}

/// What to draw. Every step is rounded to `working`, and positions count in `order`.
struct Drawing {
    draw: Draw,
    params: Params,
    working: DType,
    order: Order,
    generator: Generator,
}

#[repr(C)]
struct DrawArguments {
    draw: Draw,
    working: i64,
    inputs: usize,
    generator: [u64; 4],
    params: Params,
    operands: [Operand; 3],
    spaces: [Space<1>; 3],
}

/// The kernel's case and its params. Philox's truncated draws come from a sampler that only the CPU
/// has.
fn describe(
    distribution: Distribution,
    generator: Generator,
    output: Output,
) -> Option<(Draw, Params)> {
    Some(match distribution {
        Distribution::Uniform { from, to } => {
            let [least, greatest] = bounds::half_open(from, to, output.dtype());
            (Draw::Uniform, leading_params(&[from, to, least, greatest]))
        }
        Distribution::Bernoulli { probability } => {
            (Draw::Bernoulli, leading_params(&[probability]))
        }
        Distribution::Dropout { keep } => (Draw::Dropout, leading_params(&[keep, 1.0])),
        Distribution::InvertedDropout { keep } => (Draw::Dropout, leading_params(&[keep, keep])),
        Distribution::AlphaDropout { keep, scale, shift, dropped } => {
            (Draw::AlphaDropout, leading_params(&[keep, scale, shift, dropped]))
        }
        Distribution::Merge { probability } => (Draw::Merge, leading_params(&[probability])),
        Distribution::Exponential { rate, is_mirrored } => (
            Draw::Exponential,
            leading_params(&[rate, (is_mirrored || generator.is_philox()).into()]),
        ),
        Distribution::Linspace { from, to, step } => {
            (Draw::Linspace, leading_params(&[from, to, step]))
        }
        Distribution::Normal { kind, mean, deviation } => {
            let draw = match kind {
                NormalKind::Plain => Draw::Normal,
                NormalKind::Log => Draw::LogNormal,
                NormalKind::Truncated if generator.is_philox() => return None,
                NormalKind::Truncated => Draw::TruncatedNormal,
            };
            let [least, greatest] = bounds::around(mean, TRUNCATION * deviation, output.dtype());
            let Pairing { lag, has_tail, .. } = Pairing::new(generator, output.len());
            (draw, [mean, deviation, least, greatest, lag as f64, has_tail.into()])
        }
    })
}

pub fn draw(
    launcher: &Launcher,
    distribution: Distribution,
    generator: Generator,
    inputs: &[View],
    output: Output,
) -> Result<Option<()>> {
    let (draw, params) = or_decline!(describe(distribution, generator, output));
    let working = working_type(distribution, generator, output.dtype());
    let order = drawing_order(inputs, &output);
    launch(launcher, &Drawing { draw, params, working, order, generator }, inputs, output)
}

pub fn apply_mask(
    launcher: &Launcher,
    mask: Mask,
    generator: Generator,
    dtype: DType,
    inputs: &[View],
    output: Output,
) -> Result<Option<()>> {
    let params = leading_params(&[mask.keep, mask.factor, mask.divisor]);
    let (draw, working, order) = (Draw::Mask, dtype.real(), Order::RowMajor);
    launch(launcher, &Drawing { draw, params, working, order, generator }, inputs, output)
}

/// Declines unless each trial is made.
pub fn binomial(
    launcher: &Launcher,
    generator: Generator,
    trials: u64,
    probabilities: Probabilities,
    output: Output,
) -> Result<Option<()>> {
    if !probabilities.are_trials_made(generator, trials) {
        return Ok(None);
    }
    let (working, order) = (output.dtype().real(), drawing_order(probabilities.inputs(), &output));
    let run = |draw, probability: f64, inputs: &[View]| {
        let params = leading_params(&[probability, trials as f64]);
        launch(launcher, &Drawing { draw, params, working, order, generator }, inputs, output)
    };
    match probabilities {
        Probabilities::Same(probability) => run(Draw::Binomial, probability, &[]),
        Probabilities::ByElement(each) => run(Draw::Binomial, 0.0, &[each]),
        Probabilities::ByTrial(each) => {
            run(Draw::BinomialByTrial, 0.0, &[View::of_slice(each, &vector(trials as usize)?)])
        }
    }
}

pub fn choose(
    launcher: &Launcher,
    generator: Generator,
    values: &[f64],
    probabilities: &[f64],
    output: Output,
) -> Result<Option<()>> {
    let (draw, params, order) = (Draw::Choice, Params::default(), output.order());
    let sums = running_sums(probabilities)?;
    let layouts = [vector(values.len())?, vector(sums.len())?];
    let inputs = [View::of_slice(values, &layouts[0]), View::of_slice(&sums, &layouts[1])];
    launch(
        launcher,
        &Drawing { draw, params, working: DType::F64, order, generator },
        &inputs,
        output,
    )
}

fn vector(len: usize) -> Result<Layout> {
    Layout::dense(&[len], Order::RowMajor)
}

/// Fills `output`. There are up to two inputs, of its length unless the draw says otherwise, which
/// may coincide with it.
fn launch(
    launcher: &Launcher,
    drawing: &Drawing,
    inputs: &[View],
    output: Output,
) -> Result<Option<()>> {
    let &Drawing { draw, params, working, order, generator } = drawing;
    let positions = |view: &[View]| {
        let axes = axes_of(view[0].layout().shape(), view);
        if order == Order::RowMajor { Space::in_order(axes) } else { Space::in_order(axes.rev()) }
    };

    let mut operands = [Operand::default(); 3];
    let mut spaces = [or_decline!(positions(&[output.view()])); 3];
    for (i, &input) in inputs.iter().enumerate() {
        assert!(
            input.len() == output.len() || matches!(draw, Draw::BinomialByTrial | Draw::Choice)
        );
        (spaces[i + 1], operands[i + 1]) =
            (or_decline!(positions(&[input])), launcher.input(input, working.real())?);
    }
    operands[0] = launcher.output(output)?;
    let generator =
        [generator.root, generator.node, generator.is_philox().into(), generator.nd4j_length()];
    let arguments = DrawArguments {
        draw,
        working: working.code(),
        inputs: inputs.len(),
        generator,
        params,
        operands,
        spaces,
    };
    // SAFETY: each space gives the offsets of its own view, which is on the GPU.
    unsafe {
        launcher.over_indices(
            Kernel { module: "random", name: ["draw", suffix(working.real())] },
            output.len(),
            &arguments,
        )
    }
}
