//! Recognises log-softmax as ONNX's own function spells it, which loses the digits of results near 0.

use nd4rs_core::Result;

use super::editor::Editor;
use super::pattern::Pattern::Any;
use super::pattern::{kept_axis, of, reduction};
use crate::{Attribute, operators};

const X: usize = 0;
const PEAK: usize = 1;
const BELOW_PEAK: usize = 2;
const SUM: usize = 3;
const PEAK_AXES: usize = 4;
const SUM_AXES: usize = 5;

/// From this opset on, `LogSoftmax` goes along one axis.
const LEAST_OPSET: i64 = 13;

pub fn recognise() -> impl FnMut(&mut Editor, usize) -> Result<()> {
    let peak = reduction("ReduceMax", Any(X), PEAK_AXES).named(PEAK);
    let sum = reduction("ReduceSum", of("Exp", [Any(BELOW_PEAK)]), SUM_AXES).named(SUM);
    let pattern = of("Sub", [of("Sub", [Any(X), peak]).named(BELOW_PEAK), of("Log", [sum])]);
    move |editor, place| {
        if let Some(found) = pattern.find(editor, place)
            && let Some(axis) = kept_axis(editor, &found, PEAK)
            && kept_axis(editor, &found, SUM) == Some(axis)
            && editor.node(place).opset >= LEAST_OPSET
        {
            let operator = operators::named("LogSoftmax").expect("it is an operator");
            editor.replace(place, operator, &[found[X]], vec![("axis", Attribute::Int(axis))]);
        }
        Ok(())
    }
}
