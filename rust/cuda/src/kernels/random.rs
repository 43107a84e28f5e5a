//! Random arrays.

use nd4rs_core::{DType, Generator, Order, View};

use super::Params;
use super::launcher::{Operand, offload, or_decline, suffix};
use super::space::{Space, axes_of};
use crate::driver::Kernel;

#[repr(i64)]
#[derive(Clone, Copy)]
pub enum Draw {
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
pub struct Drawing {
    pub draw: Draw,
    pub params: Params,
    pub working: DType,
    pub order: Order,
    pub generator: Generator,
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

/// Fills `output`. There are up to two inputs, of its length unless the draw says otherwise, which may coincide with it.
pub fn draw(drawing: &Drawing, inputs: &[View], output: View) -> bool {
    let &Drawing { draw, params, working, order, generator } = drawing;
    let positions = |view: &[View]| {
        let axes = axes_of(view[0].layout().shape(), view);
        if order == Order::RowMajor { Space::in_order(axes) } else { Space::in_order(axes.rev()) }
    };
    offload(&[output], |launcher| {
        let (mut operands, mut spaces) = ([Operand::default(); 3], [or_decline!(positions(&[output])); 3]);
        for (i, &input) in inputs.iter().enumerate() {
            assert!(input.len() == output.len() || matches!(draw, Draw::BinomialByTrial | Draw::Choice));
            (spaces[i + 1], operands[i + 1]) =
                (or_decline!(positions(&[input])), launcher.input(input, working.real())?);
        }
        operands[0] = launcher.output(output)?;
        let generator = [generator.root, generator.node, generator.is_philox().into(), generator.nd4j_length()];
        let arguments =
            DrawArguments { draw, working: working.code(), inputs: inputs.len(), generator, params, operands, spaces };
        // SAFETY: each space gives the offsets of its own view, which is on the GPU.
        unsafe {
            launcher.over_indices(
                Kernel { module: "random", name: ["draw", suffix(working.real())] },
                output.len(),
                &arguments,
            )
        }
    })
}
