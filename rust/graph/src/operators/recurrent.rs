//! Recurrent layers, with one product for the whole input and one for each step.

use nd4rs_core::memory::scratch;
use nd4rs_core::{Result, ensure, unsupported};
use nd4rs_op::array::Array;
use nd4rs_spec::Formula;
use nd4rs_spec::formulas::activation::{
    HARD_SIGMOID, SIGMOID, SOFTPLUS, SOFTSIGN, TANH, THRESHOLDED_RELU,
};
use nd4rs_spec::formulas::arithmetic::{CLIP, ONE_MINUS};

use super::Operator;
use super::indexing::reversed_within;
use crate::arrays::{Arrays, listed, select};
use crate::call::Call;

pub static OPERATORS: &[Operator] = &[
    Operator::many("GRU", |call| run(call, &GRU))
        .inputs(6)
        .since(3)
        .attributes("activations clip direction hidden_size layout linear_before_reset"),
    Operator::many("LSTM", |call| run(call, &LSTM))
        .inputs(8)
        .attributes("activations clip direction hidden_size input_forget layout"),
    Operator::many("RNN", |call| run(call, &RNN))
        .inputs(6)
        .attributes("activations clip direction hidden_size layout"),
];

const BIASES: usize = 3;
const LENGTHS: usize = 4;
const FIRST_STATES: usize = 5;
const PEEPHOLES: usize = 7;

/// From the input's share of the gates and the states before a step to the states after it.
type Step = for<'a> fn(&Direction<'a, '_>, &Array<'a>, &[Array<'a>]) -> Result<Vec<Array<'a>>>;

struct Cell {
    gates: usize,
    states: usize,
    activations: &'static [&'static Formula],
    step: Step,
}

static RNN: Cell = Cell { gates: 1, states: 1, activations: &[&TANH], step: plain_step };
static GRU: Cell = Cell { gates: 3, states: 1, activations: &[&SIGMOID, &TANH], step: gru_step };
static LSTM: Cell =
    Cell { gates: 4, states: 2, activations: &[&SIGMOID, &TANH, &TANH], step: lstm_step };

/// What one direction's steps share.
struct Direction<'a, 'c> {
    call: &'c Call<'a>,
    /// [unit, gate × unit].
    weights: Array<'a>,
    /// That of the recurrent product.
    bias: Array<'a>,
    peepholes: Option<[Array<'a>; 3]>,
    activations: &'c [&'static Formula],
}

impl<'a> Direction<'a, '_> {
    fn recurrent_share(&self, hidden: &Array<'a>) -> Result<Array<'a>> {
        hidden.dot(&self.weights)?.plus(&self.bias)
    }

    fn activated(&self, activation: usize, logits: &Array<'a>) -> Result<Array<'a>> {
        let clipped = match self.call.float("clip")? {
            Some(limit) => Array::map(&CLIP, &[logits], &[-limit, limit])?,
            None => logits.clone(),
        };
        Array::map(self.activations[activation], &[&clipped], &[])
    }
}

fn plain_step<'a>(
    layer: &Direction<'a, '_>,
    share: &Array<'a>,
    states: &[Array<'a>],
) -> Result<Vec<Array<'a>>> {
    Ok(vec![layer.activated(0, &share.plus(&layer.recurrent_share(&states[0])?)?)?])
}

fn gru_step<'a>(
    layer: &Direction<'a, '_>,
    share: &Array<'a>,
    states: &[Array<'a>],
) -> Result<Vec<Array<'a>>> {
    let (hidden, own) = (&states[0], share.parts::<3>()?);
    let [update, reset, recalled] = layer.recurrent_share(hidden)?.parts()?;
    let update = layer.activated(0, &own[0].plus(&update)?)?;
    let reset = layer.activated(0, &own[1].plus(&reset)?)?;
    let recalled = match layer.call.flag("linear_before_reset")? {
        true => reset.times(&recalled)?,
        false => reset
            .times(hidden)?
            .dot(&layer.weights.parts::<3>()?[2])?
            .plus(&layer.bias.parts::<3>()?[2])?,
    };
    let candidate = layer.activated(1, &own[2].plus(&recalled)?)?;
    Ok(vec![
        Array::map(&ONE_MINUS, &[&update], &[])?.times(&candidate)?.plus(&update.times(hidden)?)?,
    ])
}

fn lstm_step<'a>(
    layer: &Direction<'a, '_>,
    share: &Array<'a>,
    states: &[Array<'a>],
) -> Result<Vec<Array<'a>>> {
    let [input, output, forget, candidate] =
        share.plus(&layer.recurrent_share(&states[0])?)?.parts()?;
    let gate = |logits: &Array<'a>, place: usize, memory: &Array<'a>| match &layer.peepholes {
        Some(peepholes) => layer.activated(0, &logits.plus(&peepholes[place].times(memory)?)?),
        None => layer.activated(0, logits),
    };
    let input = gate(&input, 0, &states[1])?;
    let forget = match layer.call.flag("input_forget")? {
        true => Array::map(&ONE_MINUS, &[&input], &[])?,
        false => gate(&forget, 2, &states[1])?,
    };
    let memory = forget.times(&states[1])?.plus(&input.times(&layer.activated(1, &candidate)?)?)?;
    let shown = Array::map(layer.activations[2], &[&memory], &[])?;
    Ok(vec![gate(&output, 1, &memory)?.times(&shown)?, memory])
}

/// For each direction in turn.
fn activations(call: &Call, cell: &Cell, directions: usize) -> Result<Vec<&'static Formula>> {
    let Some(names) = call.texts("activations")? else {
        return Ok(cell.activations.repeat(directions));
    };
    ensure!(names.len() >= directions * cell.activations.len(), "there are too few activations");
    let named = |name: &String| match name.to_ascii_lowercase().as_str() {
        "hardsigmoid" => Ok(&HARD_SIGMOID),
        "relu" => Ok(&THRESHOLDED_RELU),
        "sigmoid" => Ok(&SIGMOID),
        "softplus" => Ok(&SOFTPLUS),
        "softsign" => Ok(&SOFTSIGN),
        "tanh" => Ok(&TANH),
        _ => Err(unsupported!("the recurrent activation '{name}'")),
    };
    names.iter().map(named).collect()
}

fn run<'a>(call: &Call<'a>, cell: &Cell) -> Result<Vec<Array<'a>>> {
    let orders: [(_, &[bool]); 3] =
        [("forward", &[false]), ("reverse", &[true]), ("bidirectional", &[false, true])];
    let (cx, reversals, is_batch_first) =
        (call.cx, call.choice("direction", &orders)?, call.flag("layout")?);
    let batch_second = |x: &Array<'a>| {
        x.sides::<3>()
            .and_then(|_| x.permuted(if is_batch_first { &[1, 0, 2] } else { &[0, 1, 2] }))
    };
    let x = batch_second(call.at(0)?)?;
    let ([steps, examples, features], [_, _, units]) = (x.sides()?, call.at(2)?.sides()?);
    let (directions, width) = (reversals.len(), cell.gates * units);
    let operand =
        |place: usize, shape: &[usize], arrange: &dyn Fn(&Array<'a>) -> Result<Array<'a>>| {
            let given =
                call.optional(place).map_or_else(|| x.number(0.0)?.stretched(shape), arrange)?;
            ensure!(given.shape() == shape, "input {place} must have the sides {shape:?}");
            Ok(given)
        };
    let as_given = |x: &Array<'a>| Ok(x.clone());
    call.at(1)?;
    let input_weights = operand(1, &[directions, width, features], &as_given)?;
    let recurrent_weights = operand(2, &[directions, width, units], &as_given)?;
    let biases = operand(BIASES, &[directions, 2 * width], &as_given)?;
    let peepholes = operand(PEEPHOLES, &[directions, 3 * units], &as_given)?;
    let first_of =
        |state| operand(FIRST_STATES + state, &[directions, examples, units], &batch_second);
    let first_states: Vec<_> = (0..cell.states).map(first_of).collect::<Result<_>>()?;
    let lengths =
        call.optional(LENGTHS).map_or(scratch::filled(steps as i64, examples), Arrays::values)?;
    let fits =
        lengths.len() == examples && lengths.iter().all(|len| (0..=steps as i64).contains(len));
    ensure!(fits, "it needs a length of up to {steps} for each example");
    let activations = activations(call, cell, directions)?;

    let sequences = Array::new(cx, x.dtype(), &[directions, steps, examples, units])?;
    let last_states = Array::new(cx, x.dtype(), &[cell.states, directions, examples, units])?;
    for (number, &is_reversed) in reversals.iter().enumerate() {
        let in_order = |x: &Array<'a>| {
            if is_reversed { reversed_within(x, &lengths, 1, 0) } else { Ok(x.clone()) }
        };
        let [input_bias, bias] = biases.at(number)?.parts()?;
        let layer = Direction {
            call,
            weights: recurrent_weights.at(number)?.transposed()?,
            bias,
            peepholes: call
                .optional(PEEPHOLES)
                .map(|_| peepholes.at(number)?.parts())
                .transpose()?,
            activations: &activations[number * cell.activations.len()..],
        };
        let shares =
            in_order(&x)?.dot(&input_weights.at(number)?.transposed()?)?.plus(&input_bias)?;
        let mut states: Vec<_> =
            first_states.iter().map(|all| all.at(number)).collect::<Result<_>>()?;
        let sequence = sequences.at(number)?;
        for step in 0..steps {
            let next = (cell.step)(&layer, &shares.at(step)?, &states)?;
            states = take_step(step, &lengths, &states, next, &sequence.at(step)?)?;
        }
        sequence.assign(&in_order(&sequence)?)?;
        for (place, state) in states.iter().enumerate() {
            last_states.at(place)?.at(number)?.assign(state)?;
        }
    }
    let mut results =
        vec![sequences.permuted(if is_batch_first { &[2, 1, 0, 3] } else { &[1, 0, 2, 3] })?];
    for place in 0..cell.states {
        results.push(batch_second(&last_states.at(place)?)?);
    }
    Ok(results)
}

/// An example that has ended keeps its states, and its output is zero.
fn take_step<'a>(
    step: usize,
    lengths: &[i64],
    old: &[Array<'a>],
    new: Vec<Array<'a>>,
    output: &Array<'a>,
) -> Result<Vec<Array<'a>>> {
    let goes_on = scratch::collect(lengths.iter().map(|&len| u8::from(len > step as i64)))?;
    if !goes_on.contains(&0) {
        return output.assign(&new[0]).map(|()| new);
    }
    let goes_on = listed(output.cx(), &[lengths.len(), 1], &goes_on)?;
    output.assign(&select(&goes_on, &new[0], &output.number(0.0)?)?)?;
    new.iter().zip(old).map(|(new, old)| select(&goes_on, new, old)).collect()
}
