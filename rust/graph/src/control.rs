//! Operators that run blocks.

use nd4rs_core::memory::scratch;
use nd4rs_core::{Bool, DType, Result, ensure, unsupported};
use nd4rs_op::array::Array;
use nd4rs_op::resolve_axis;

use crate::arrays::{Arrays, filled, joined, listed, size};
use crate::call::Call;
use crate::node::missing;
use crate::operators::Operator;
use crate::run::Frame;
use crate::{Block, Node};

pub static OPERATORS: &[Operator] = &[
    Operator::control("If", branch).attributes("then_branch else_branch"),
    Operator::control("Loop", repeat).variadic().attributes("body"),
    Operator::control("Scan", scan).variadic().since(9).attributes(
        "body num_scan_inputs scan_input_axes scan_input_directions scan_output_axes \
         scan_output_directions",
    ),
];

fn block<'a>(node: &'a Node, name: &str) -> Result<&'a Block> {
    node.block(name)?.ok_or_else(|| missing(name))
}

fn is_true(condition: &Array) -> Result<bool> {
    Ok(condition.item::<Bool>()? != Bool::from(false))
}

fn branch<'a>(call: &Call<'a>, frame: &mut Frame<'a>) -> Result<Vec<Array<'a>>> {
    let name = if is_true(call.at(0)?)? { "then_branch" } else { "else_branch" };
    frame.run(block(call.node, name)?, Vec::new())
}

/// The states that a body hands to its next round, and all that its rounds have given besides.
struct Rounds<'a> {
    states: Vec<Array<'a>>,
    gathered: Vec<Vec<Array<'a>>>,
}

impl<'a> Rounds<'a> {
    fn new(states: &[&Array<'a>], outputs: usize) -> Result<Self> {
        ensure!(outputs >= states.len(), "the body must give back its {} states", states.len());
        let gathered = vec![Vec::new(); outputs - states.len()];
        Ok(Self { states: states.iter().copied().cloned().collect(), gathered })
    }

    fn take(&mut self, mut outputs: Vec<Array<'a>>) -> Result<()> {
        let mut others = self.gathered.iter_mut().zip(outputs.drain(self.states.len()..));
        others.try_for_each(|(list, output)| scratch::push(list, output))?;
        drop(others);
        self.states = outputs;
        Ok(())
    }

    /// The last states, and then each other output with its rounds along a new axis.
    fn into_results(mut self, axes: &[i64], directions: &[i64]) -> Result<Vec<Array<'a>>> {
        for (place, mut list) in self.gathered.into_iter().enumerate() {
            let first =
                list.first().ok_or_else(|| unsupported!("the scan outputs of no rounds"))?;
            let axis = resolve_axis(axes.get(place).copied().unwrap_or(0), first.rank() + 1)?;
            if directions.get(place) == Some(&1) {
                list.reverse();
            }
            ensure!(list.iter().all(|it| it.rank() == list[0].rank()), "rounds differ in rank");
            let slices = scratch::try_collect(list.iter().map(|slice| slice.with_axis(axis)))?;
            self.states.push(joined(&scratch::collect(&slices)?, axis)?);
        }
        Ok(self.states)
    }
}

fn repeat<'a>(call: &Call<'a>, frame: &mut Frame<'a>) -> Result<Vec<Array<'a>>> {
    let body = block(call.node, "body")?;
    ensure!(!body.outputs.is_empty(), "the body must give a condition");
    let most_rounds = call.item::<i64>(0)?;
    // By the letter, a loop that is given no condition ignores its body's. Models are checked on
    // onnxruntime, which does not.
    let mut condition = match call.optional(1) {
        Some(given) => given.clone(),
        None => filled(call.cx, DType::Bool, &[], 1.0)?,
    };
    let mut rounds = Rounds::new(&call.rest(2)?, body.outputs.len() - 1)?;
    for round in 0..most_rounds.unwrap_or(i64::MAX) {
        if !is_true(&condition)? {
            break;
        }
        let mut inputs = vec![listed(call.cx, &[], &[round])?, condition];
        inputs.extend(rounds.states.iter().cloned());
        let mut outputs = frame.run(body, inputs)?;
        condition = outputs.remove(0);
        rounds.take(outputs)?;
    }
    rounds.into_results(&[], &[])
}

fn scan<'a>(call: &Call<'a>, frame: &mut Frame<'a>) -> Result<Vec<Array<'a>>> {
    let (body, inputs) = (block(call.node, "body")?, call.rest(0)?);
    let count = size(call.needed_int("num_scan_inputs")?)?;
    ensure!((1..=inputs.len()).contains(&count), "it cannot scan {count} of its inputs");
    let (states, scanned) = inputs.split_at(inputs.len() - count);
    let list = |name| call.ints(name).map(Option::unwrap_or_default);
    let (axes, directions) = (list("scan_input_axes")?, list("scan_input_directions")?);
    let mut sequences = Vec::new();
    for (place, sequence) in scanned.iter().enumerate() {
        let axis = resolve_axis(axes.get(place).copied().unwrap_or(0), sequence.rank())?;
        let is_reversed = directions.get(place) == Some(&1);
        let ordered = sequence.subview(|all| if is_reversed { all.flipped(axis) } else { Ok(all) });
        sequences.push((ordered?, axis));
    }
    let len_of = |(sequence, axis): &(Array, usize)| sequence.shape()[*axis];
    let len = len_of(&sequences[0]);
    ensure!(sequences.iter().all(|it| len_of(it) == len), "the scanned inputs differ in length");
    let mut rounds = Rounds::new(states, body.outputs.len())?;
    for round in 0..len {
        let mut inputs = rounds.states.clone();
        for (sequence, axis) in &sequences {
            inputs.push(sequence.subview(|all| all.at(*axis, round))?);
        }
        rounds.take(frame.run(body, inputs)?)?;
    }
    rounds.into_results(list("scan_output_axes")?, list("scan_output_directions")?)
}
