//! Changes that make a graph quicker and keep its meaning. They know no sizes, so what they make
//! must be right for any.

mod activations;
mod attention;
mod batch_norm;
pub(crate) mod dense;
mod editor;
mod epilogue;
mod fold;

mod layer_norm;
mod log_softmax;
mod pattern;

use std::collections::HashSet;

use nd4rs_core::Result;

use self::editor::Editor;
use crate::{Block, Graph, Id};

pub fn optimise(graph: &mut Graph) -> Result<()> {
    let mut editor = Editor::new(&mut graph.constants, &graph.main)?;
    let main = &mut graph.main;
    editor.rewrite(main, &mut fold::constants)?;
    editor.rewrite(main, &mut activations::recognise())?;
    editor.rewrite(main, &mut layer_norm::recognise())?;
    editor.rewrite(main, &mut log_softmax::recognise())?;
    editor.rewrite(main, &mut attention::recognise())?;
    editor.rewrite(main, &mut batch_norm::fold_into_convolution)?;
    editor.rewrite(main, &mut dense::prepare_weights())?;
    editor.rewrite(main, &mut epilogue::absorb)?;
    editor.rewrite(main, &mut |editor, place| editor.drop_unused_outputs(place))
}

/// Only a block's own values are released in it, since it may run again.
pub fn mark_last_uses(block: &mut Block) {
    let made = block.nodes.iter().flat_map(|node| node.outputs.iter().flatten());
    let mut unclaimed: HashSet<Id> = block.inputs.iter().chain(made).copied().collect();
    block.outputs.iter().for_each(|id| _ = unclaimed.remove(id));
    for node in block.nodes.iter_mut().rev() {
        node.blocks_mut().for_each(mark_last_uses);
        let mut last_uses = Vec::new();
        let mut claim = |id: Id| last_uses.extend(unclaimed.take(&id));
        node.for_each_use(&mut claim);
        node.outputs.iter().flatten().copied().for_each(claim);
        node.last_uses = last_uses;
    }
}
