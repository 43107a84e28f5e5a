//! Operators that run blocks.

use nd4rs_core::memory::scratch;
use nd4rs_core::{Bool, DType, Dims, Result, ensure, unsupported};
use nd4rs_op::array::Array;
use nd4rs_op::resolve_axis;

use crate::arrays::{Arrays, filled, joined, listed, size, sizes};
use crate::call::Call;
use crate::node::missing;
use crate::operators::Operator;
use crate::run::Frame;
use crate::{Block, Node, dtype_of_code};

pub static OPERATORS: &[Operator] = &[
    Operator::control("If", branch).attributes("then_branch else_branch"),
    Operator::control("Loop", repeat).variadic().attributes("body declared_outputs"),
    Operator::control("Scan", scan).variadic().since(9).attributes(
        "body declared_outputs num_scan_inputs scan_input_axes scan_input_directions \
         scan_output_axes scan_output_directions",
    ),
];

/// An attribute that a front end adds to a loop or a scan. For each of the body's outputs it has the
/// type's code or 0, the rank and the sides. They are all that tells what no rounds gather.
pub const DECLARED_OUTPUTS: &str = "declared_outputs";

/// The type and the shape of one of the body's outputs, counted from the last.
fn declared(node: &Node, from_end: usize) -> Result<(DType, Dims)> {
    let (mut words, mut forms) = (node.ints(DECLARED_OUTPUTS)?.unwrap_or_default(), Vec::new());
    while let [code, rank, rest @ ..] = words
        && let Some((sides, others)) = rest.split_at_checked(size(*rank)?)
    {
        forms.push((*code, sides));
        words = others;
    }
    match forms.into_iter().nth_back(from_end) {
        Some((code @ 1.., sides)) => Ok((dtype_of_code(code)?, sizes(sides)?)),
        _ => Err(unsupported!("the scan outputs of no rounds, if their type is not declared")),
    }
}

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
    fn into_results(mut self, call: &Call<'a>) -> Result<Vec<Array<'a>>> {
        let (axes, count) =
            (call.ints("scan_output_axes")?.unwrap_or_default(), self.gathered.len());
        let directions = call.ints("scan_output_directions")?.unwrap_or_default();
        for (place, mut list) in self.gathered.into_iter().enumerate() {
            let axis_in = |rank| resolve_axis(axes.get(place).copied().unwrap_or(0), rank);
            let Some(first) = list.first() else {
                let (dtype, mut shape) = declared(call, count - 1 - place)?;
                shape.insert(axis_in(shape.len() + 1)?, 0);
                self.states.push(Array::new(call.cx, dtype, &[0])?.shaped(&shape)?);
                continue;
            };
            let axis = axis_in(first.rank() + 1)?;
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
    rounds.into_results(call)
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
    rounds.into_results(call)
}
