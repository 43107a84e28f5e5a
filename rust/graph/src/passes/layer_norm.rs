//! Recognises layer norm along the last axis, as PyTorch spells it before opset 17.

use nd4rs_core::Result;

use super::editor::Editor;
use super::pattern::Pattern::{Any, Number};
use super::pattern::{either, kept_axis, of, reduction};
use crate::{Attribute, operators};

const X: usize = 0;
const MEAN: usize = 1;
const GAP: usize = 2;
const VARIANCE: usize = 3;
const EPSILON: usize = 4;
const GAIN: usize = 5;
const SHIFT: usize = 6;
const MEAN_AXES: usize = 7;
const VARIANCE_AXES: usize = 8;

pub fn recognise() -> impl FnMut(&mut Editor, usize) -> Result<()> {
    let gap =
        of("Sub", [Any(X), reduction("ReduceMean", Any(X), MEAN_AXES).named(MEAN)]).named(GAP);
    let square = either([of("Pow", [Any(GAP), Number(2.0)]), Any(GAP) * Any(GAP)]);
    let deviation =
        of("Sqrt", [reduction("ReduceMean", square, VARIANCE_AXES).named(VARIANCE) + Any(EPSILON)]);
    let pattern = gap / deviation * Any(GAIN) + Any(SHIFT);
    move |editor, place| {
        if let Some(found) = pattern.find(editor, place)
            && let Some(epsilon) = found[EPSILON].and_then(|id| editor.scalar(id))
            && [MEAN, VARIANCE].iter().all(|&slot| kept_axis(editor, &found, slot) == Some(-1))
        {
            let operator = operators::named("LayerNormalization").expect("it is an operator");
            let inputs = [found[X], found[GAIN], found[SHIFT]];
            editor.replace(place, operator, &inputs, vec![("epsilon", Attribute::Float(epsilon))]);
        }
        Ok(())
    }
}
