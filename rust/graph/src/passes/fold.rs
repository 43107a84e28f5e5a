//! Runs each node whose inputs are all constants.

use nd4rs_core::{Constant, Result};
use nd4rs_dispatch::Context;
use nd4rs_op::array::Array;

use super::editor::{Editor, frozen};
use crate::arrays::Arrays;
use crate::call::Call;
use crate::run::{check_count, evaluate};

/// A result that has so many more elements than its inputs is better made in each run.
const MOST_GROWTH: usize = 1 << 16;

pub fn constants(editor: &mut Editor, place: usize) -> Result<()> {
    if let Some(results) = results_of(editor, place) {
        editor.settle(place, results?);
    }
    Ok(())
}

/// A node that fails is left to say so if it is ever run.
fn results_of(editor: &Editor, place: usize) -> Option<Result<Vec<Constant>>> {
    let (cx, node) = (&Context::default(), editor.node(place));
    let input_of = |id: &Option<_>| match *id {
        Some(id) => editor.constant(id).map(|constant| Some(Array::of(cx, constant))),
        None => Some(None),
    };
    let call = Call { cx, node, inputs: node.inputs.iter().map(input_of).collect::<Option<_>>()? };
    let results = evaluate(&call).ok()?;
    check_count(node, &results).ok()?;
    let given: usize = call.inputs.iter().flatten().map(Arrays::count).sum();
    let is_small =
        node.is("Constant") || results.iter().all(|it| it.count() <= given + MOST_GROWTH);
    is_small.then(|| results.iter().map(|result| frozen(result.view())).collect())
}
