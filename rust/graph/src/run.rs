//! Runs blocks. Each value's memory goes back to the pool after its last use, where the next result
//! finds it still in the cache. Nothing is kept for a shape, so a new one costs no more than any other.

use nd4rs_core::memory::scratch;
use nd4rs_core::{Result, ensure, invalid};
use nd4rs_dispatch::Context;
use nd4rs_op::array::Array;
use smallvec::{SmallVec, smallvec};

use crate::arrays::apply;
use crate::call::Call;
use crate::operators::Run;
use crate::{Block, Constants, Id, Node, placement};

pub(crate) type Results<'a> = SmallVec<[Array<'a>; 1]>;

/// The values of one run.
pub struct Frame<'a> {
    cx: &'a Context,
    constants: &'a Constants,
    /// Boxed, since most are absent at any time.
    values: Vec<Option<Box<Array<'a>>>>,
}

impl<'a> Frame<'a> {
    pub(crate) fn new(cx: &'a Context, constants: &'a Constants) -> Result<Self> {
        let values = scratch::collect((0..constants.id_count()).map(|_| None))?;
        Ok(Self { cx, constants, values })
    }

    fn get(&self, id: Id) -> Array<'a> {
        match self.constants.get(id) {
            Some(constant) => Array::of(self.cx, constant),
            None => self.values[id].as_deref().expect("a value is made before it is read").clone(),
        }
    }

    pub(crate) fn run(
        &mut self,
        block: &'a Block,
        inputs: Vec<Array<'a>>,
    ) -> Result<Vec<Array<'a>>> {
        let (needed, given) = (block.inputs.len(), inputs.len());
        ensure!(needed == given, "a graph has {needed} inputs, but is given {given}");
        for (&id, input) in block.inputs.iter().zip(inputs) {
            self.values[id] = Some(Box::new(input));
        }
        for node in &block.nodes {
            let inputs = node.inputs.iter().map(|id| id.map(|id| self.get(id))).collect();
            let call = Call { cx: self.cx, node, inputs };
            let mut work = || match node.operator.run {
                Run::Control(run) => run(&call, self).map(Results::from_vec),
                _ => evaluate(&call),
            };
            let results = if call.cx.is_on_gpu() { placement::run(&call, work) } else { work() };
            let kept = results.and_then(|results| self.keep(node, results));
            kept.map_err(|error| error.within(describe(&call)))?;
            node.last_uses.iter().for_each(|&id| self.values[id] = None);
        }
        Ok(block.outputs.iter().map(|&id| self.get(id)).collect())
    }

    fn keep(&mut self, node: &Node, results: Results<'a>) -> Result<()> {
        check_count(node, &results)?;
        for (id, result) in node.outputs.iter().zip(results) {
            if let &Some(id) = id {
                self.values[id] = Some(Box::new(result));
            }
        }
        Ok(())
    }
}

pub(crate) fn check_count(node: &Node, results: &Results) -> Result<()> {
    let has_all = node.outputs.iter().skip(results.len()).all(Option::is_none);
    ensure!(has_all, "it has only {} outputs", results.len());
    Ok(())
}

/// For an operator that has no blocks.
pub(crate) fn evaluate<'a>(call: &Call<'a>) -> Result<Results<'a>> {
    match call.operator.run {
        Run::Map(formula) => {
            let inputs: SmallVec<[_; 3]> =
                (0..formula.inputs()).map(|place| call.at(place)).collect::<Result<_>>()?;
            Ok(smallvec![apply(formula, &inputs, &[])?])
        }
        Run::One(run) => Ok(smallvec![run(call)?]),
        Run::Many(run) => run(call).map(Results::from_vec),
        Run::Control(_) => Err(invalid!("it needs the values around it")),
    }
}

fn describe(call: &Call) -> String {
    const MOST_LISTED: usize = 8;
    let inputs = call.inputs.iter().flatten().take(MOST_LISTED);
    let inputs: Vec<String> = inputs.map(|input| format!("{:?}", input.view())).collect();
    format!("node '{}', {}({})", call.name, call.label(), inputs.join(", "))
}
