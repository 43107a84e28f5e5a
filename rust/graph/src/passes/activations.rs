//! Recognises activations that exporters spell out.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, SQRT_2};

use nd4rs_core::Result;

use super::editor::Editor;
use super::pattern::Pattern::{self, Any, Number};
use super::pattern::{either, of};
use crate::{Attribute, operators};

const X: usize = 0;

/// x·(1 + curve) / 2, in any order.
fn gelu_of(curve: Pattern) -> Pattern {
    let (gate, half) = (curve + Number(1.0), Number(0.5));
    either([
        Any(X) * gate.clone() * half.clone(),
        Any(X) * half.clone() * gate.clone(),
        Any(X) * (gate * half),
    ])
}

pub fn recognise() -> impl FnMut(&mut Editor, usize) -> Result<()> {
    let exact = of("Erf", [either([Any(X) / Number(SQRT_2), Any(X) * Number(FRAC_1_SQRT_2)])]);
    let cube = either([of("Pow", [Any(X), Number(3.0)]), Any(X) * (Any(X) * Any(X))]);
    let logit = (Any(X) + cube * Number(0.044_715)) * Number(FRAC_2_SQRT_PI * FRAC_1_SQRT_2);
    let spellings = [
        (gelu_of(exact), "Gelu", None),
        (gelu_of(of("Tanh", [logit])), "Gelu", Some("tanh")),
        (Any(X) * of("Sigmoid", [Any(X)]), "Swish", None),
    ];
    move |editor, place| {
        for (pattern, name, approximation) in &spellings {
            if let Some(found) = pattern.find(editor, place) {
                let attribute = approximation.map(|it| ("approximate", Attribute::Text(it.into())));
                let operator = operators::named(name).expect("it is an operator");
                editor.replace(place, operator, &[found[X]], attribute.into_iter().collect());
            }
        }
        Ok(())
    }
}
