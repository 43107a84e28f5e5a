//! Recognises softmax(queries·keys, scaled and masked)·values.

use nd4rs_core::Result;

use super::editor::Editor;
use super::pattern::Pattern::{Any, Number};
use super::pattern::{Found, either, node_in, of};
use crate::operators::activations::lane_axis;
use crate::operators::fused::SCALED_ATTENTION;
use crate::{Attribute, Id};

const QUERIES: usize = 0;
const KEYS: usize = 1;
const VALUES: usize = 2;
const DIVISOR: usize = 3;
const FACTOR: usize = 4;
const MASK: usize = 5;
const WEIGHTS: usize = 6;
const GUARDED: usize = 7;

pub fn recognise() -> impl FnMut(&mut Editor, usize) -> Result<()> {
    let product = of("MatMul", [Any(QUERIES), Any(KEYS)]);
    let scaled = either([product.clone() / Any(DIVISOR), product.clone() * Any(FACTOR), product]);
    let weights = of("Softmax", [either([scaled.clone() + Any(MASK), scaled])]).named(WEIGHTS);
    // PyTorch's `scaled_dot_product_attention` gives zeros to a query that sees no key.
    let guarded = of("Where", [of("IsNaN", [weights.clone()]), Number(0.0), Any(WEIGHTS)]);
    let pattern = of("MatMul", [either([weights, guarded.named(GUARDED)]), Any(VALUES)]);
    move |editor, place| {
        if let Some(found) = pattern.find(editor, place)
            && !has_other_readers(editor, &found)
            && let Some(scale) = scale_of(editor, &found)
            && let Some(softmax) = node_in(editor, &found, WEIGHTS)
            && let Ok(axis) = lane_axis(softmax)
            && softmax.opset == editor.node(place).opset
        {
            let inputs: Vec<_> = [QUERIES, KEYS, VALUES, MASK]
                .iter()
                .filter_map(|&it| found[it])
                .map(Some)
                .collect();
            let attributes = vec![
                ("scale", Attribute::Float(scale)),
                ("axis", Attribute::Int(axis)),
                ("zeroes_nan", Attribute::Int(found[GUARDED].is_some().into())),
            ];
            editor.replace(place, &SCALED_ATTENTION, &inputs, attributes);
        }
        Ok(())
    }
}

/// Scores or weights that something else reads, as a gradient does, would be worked out twice.
fn has_other_readers(editor: &Editor, found: &Found) -> bool {
    let Some(softmax) = node_in(editor, found, WEIGHTS) else { return true };
    let is_shared = |id: Option<Id>| id.is_none_or(|id| editor.sole_producer(id).is_none());
    is_shared(softmax.input(0)) || is_shared(found[GUARDED].or(found[WEIGHTS]))
}

/// There is none unless it is a constant. A product that is scaled by zero would lose its NaNs.
fn scale_of(editor: &Editor, found: &Found) -> Option<f64> {
    let value_in = |slot: usize| found[slot].map_or(Some(1.0), |id| editor.scalar(id));
    Some(value_in(FACTOR)? / value_in(DIVISOR)?).filter(|scale| scale.is_normal())
}
