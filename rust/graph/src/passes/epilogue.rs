//! Moves a bias, a residual and an activation into the product or the convolution before them.

use nd4rs_core::Result;

use super::editor::Editor;
use crate::operators::epilogue::{Activation, BIAS, RESIDUAL};
use crate::operators::fused::DENSE;
use crate::{Id, Node};

pub fn absorb(editor: &mut Editor, place: usize) -> Result<()> {
    let node = editor.node(place);
    if node.is("Add") {
        let orders = [(node.input(0), node.input(1)), (node.input(1), node.input(0))];
        let opening = |(product, term): (Option<Id>, Option<Id>)| {
            let producer = open_producer(editor, product?)?;
            Some((producer, free_slot(editor.node(producer))?, term?))
        };
        if let Some((producer, slot, term)) = orders.into_iter().find_map(opening) {
            editor.merge(producer, place, |product| {
                product.inputs.resize(slot + 1, None);
                product.inputs[slot] = Some(term);
            });
        }
    } else if let Some(producer) = node.input(0).and_then(|id| open_producer(editor, id))
        && let Some(activation) = Activation::of(node, bounds_of(editor, node))
    {
        editor.merge(producer, place, |product| activation.attach_to(product));
    }
    Ok(())
}

/// The place of a product whose epilogue can take more, and whose result nothing else reads.
fn open_producer(editor: &Editor, id: Id) -> Option<usize> {
    editor.sole_producer(id).filter(|&place| {
        let node = editor.node(place);
        (node.is("Conv") || node.is(DENSE.name)) && Activation::attached_to(node).is_none()
    })
}

/// A convolution's bias goes by channel, and does not broadcast as a term does.
fn free_slot(product: &Node) -> Option<usize> {
    let first = if product.is(DENSE.name) { BIAS } else { RESIDUAL };
    (first..=RESIDUAL).find(|&slot| product.input(slot).is_none())
}

/// Those of a `Clip`, if they are constant.
fn bounds_of(editor: &Editor, node: &Node) -> Option<[f64; 2]> {
    let bound = |place, name, default| match node.input(place) {
        Some(id) => editor.scalar(id),
        None => node.float_or(name, default).ok(),
    };
    Some([bound(1, "min", f64::NEG_INFINITY)?, bound(2, "max", f64::INFINITY)?])
}
