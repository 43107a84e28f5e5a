//! As `twin_tests`, for recurrences.

use fastrand::Rng;
use nd4rs_core::{DType, Order, Output, Result, Subview, Tensor, View};
use nd4rs_cuda::recurrence::ACTIVATIONS;
use nd4rs_spec::formulas::arithmetic::SCALE;
use nd4rs_spec::leading_params;
use nd4rs_spec::recurrence::{Activation, Cell, Gradients, Lstm, Masking, Recurrence, Trace};
use nd4rs_testing::Sample;

use crate::Context;
use crate::twin_tests::assert_twins;

struct Case {
    cell: Cell,
    masking: Option<Masking>,
    has_bias: bool,
    has_peepholes: bool,
}

/// The first rounds give each activation each role, and later ones have the usual LSTM or a GRU.
fn case_of(random: &mut Rng, round: usize) -> Case {
    let has_bias = random.bool();
    if round >= 4 * ACTIVATIONS.len() {
        return Case { cell: Cell::Gru, masking: None, has_bias, has_peepholes: false };
    }
    let mut kinds = [0, 1, 1];
    if let Some(kind) = kinds.get_mut(round / ACTIVATIONS.len()) {
        *kind = round % ACTIVATIONS.len();
    }
    let [gate, candidate, output] = kinds.map(|kind| {
        let [function, gradient] = ACTIVATIONS[kind];
        Activation { function, gradient, params: leading_params(&[0.21, 0.7]) }
    });
    let mut places = [0, 1, 2, 3];
    random.shuffle(&mut places);
    let clip = if random.bool() { 0.4375 } else { f64::INFINITY };
    let masking = random.choice([None, Some(Masking::Skips), Some(Masking::Scales)]).unwrap();
    let cell = Cell::Lstm(Lstm { gate, candidate, output, clip, places });
    Case { cell, masking, has_bias, has_peepholes: random.bool() }
}

/// Runs both passes, and writes all that they give one after another.
fn both_passes(cx: &Context, case: &Case, inputs: &[View], output: Output) -> Result<()> {
    let &[gates, states, d_states, weights, bias, peepholes, mask, d_outputs] = inputs else {
        unreachable!("these are the test's")
    };
    let small = |view: View, order| -> Result<Tensor> {
        let small = cx.scratch(view.dtype(), view.shape(), order)?;
        cx.map(&SCALE, &[view], &[small.output()], &leading_params(&[0.0371])).map(|()| small)
    };
    let dense = |view: View| small(view, Order::RowMajor);
    let (gates, weights) = (dense(gates)?, small(weights, weights.order())?);
    let pair_of = |both| -> Result<[Tensor; 2]> {
        let both = Subview::new(both);
        Ok([dense(both.at(0, 0)?.view())?, dense(both.at(0, 1)?.view())?])
    };
    let ([hidden, memory], [d_hidden, d_memory]) = (pair_of(states)?, pair_of(d_states)?);
    let peepholes = [0, 1, 2].map(|gate| Subview::new(peepholes).at(0, gate).unwrap());
    let spec = &Recurrence {
        cell: case.cell,
        weights: weights.view(),
        bias: case.has_bias.then_some(bias),
        peepholes: case.has_peepholes.then(|| peepholes.each_ref().map(Subview::view)),
        mask: case.masking.map(|masking| (masking, mask)),
    };
    cx.recur(
        spec,
        Trace { gates: gates.output(), hidden: hidden.output(), memory: memory.output() },
    )?;
    let kept = cx.duplicate(gates.view(), output.dtype(), Order::RowMajor)?;

    let apart = cx.scratch(output.dtype(), gates.view().shape(), Order::RowMajor)?;
    let products = if matches!(case.cell, Cell::Gru) { &apart } else { &gates };
    let trace = Trace { gates: gates.output(), hidden: hidden.view(), memory: memory.view() };
    let gradients = Gradients {
        outputs: d_outputs,
        hidden: d_hidden.output(),
        memory: d_memory.output(),
        products: products.output(),
    };
    cx.recur_backward(spec, trace, gradients)?;

    let mut start = 0;
    for result in
        [&kept, &gates, products, &hidden, &memory, &d_hidden, &d_memory].map(Tensor::view)
    {
        let flat = result.reshaped(&[result.len()]).expect("it is dense");
        cx.copy(
            result.relaid(&flat),
            Subview::new(output).range(0, start, result.len())?.output(),
        )?;
        start += result.len();
    }
    assert_eq!(start, output.len());
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn recurrences() {
    let random = &mut Rng::with_seed(31);
    for round in 0..5 * ACTIVATIONS.len() {
        let (case, dtype) =
            (case_of(random, round), random.choice([DType::F32, DType::F64]).unwrap());
        let (steps, examples) = (random.usize(1..5), random.choice([1, 3, 9]).unwrap());
        let units = random.choice([1, 5, 33]).unwrap();
        let columns = case.cell.gates() * units;
        let inputs = [
            (&[steps, examples, columns][..], -20..21),
            (&[2, steps + 1, examples, units], -9..10),
            (&[2, examples, units], -9..10),
            (&[units, columns], -3..4),
            (&[columns], -1..2),
            (&[3, units], -1..2),
            (&[steps, examples], -1..2),
            (&[steps, examples, units], -1..2),
        ]
        .map(|(shape, values)| Sample::new(random, dtype, shape, values));
        let len = examples * (3 * steps * columns + 2 * (steps + 2) * units);
        assert_twins(random, &inputs.each_ref(), dtype, &[len], |cx, inputs, output| {
            both_passes(cx, &case, inputs, output)
        });
    }
}
