//! Finds arithmetic among the nodes that lead to a value.

use nd4rs_core::DType;
use nd4rs_dispatch::elements_of;

use super::editor::Editor;
use crate::{Id, Node};

/// How far a constant may be from a pattern's number, which its type can only come near.
const TOLERANCE: f64 = 1e-6;
const DOUBLE_TOLERANCE: f64 = 1e-15;

#[derive(Clone)]
pub enum Pattern {
    /// Any value, which is the same wherever this slot stands.
    Any(usize),
    Number(f64),
    /// The one result of an operator. The two inputs of `Add` and `Mul` may be in either order.
    Result(&'static str, Vec<Pattern>),
    /// Puts a value that matches into a slot.
    Named(usize, Box<Pattern>),
    Either(Vec<Pattern>),
}

/// The value in each slot.
pub type Found = [Option<Id>; 10];

pub fn of<const N: usize>(operator: &'static str, inputs: [Pattern; N]) -> Pattern {
    Pattern::Result(operator, inputs.into())
}

pub fn either<const N: usize>(choices: [Pattern; N]) -> Pattern {
    Pattern::Either(choices.into())
}

/// Newer opsets have its axes as an input, which goes into a slot.
pub fn reduction(operator: &'static str, input: Pattern, axes: usize) -> Pattern {
    either([of(operator, [input.clone()]), of(operator, [input, Pattern::Any(axes)])])
}

impl std::ops::Add for Pattern {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        of("Add", [self, other])
    }
}

impl std::ops::Mul for Pattern {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        of("Mul", [self, other])
    }
}

impl std::ops::Div for Pattern {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        of("Div", [self, other])
    }
}

impl Pattern {
    pub fn named(self, slot: usize) -> Self {
        Self::Named(slot, Box::new(self))
    }

    /// Matches the result of the node at a place.
    pub fn find(&self, editor: &Editor, place: usize) -> Option<Found> {
        let &[Some(id)] = editor.node(place).outputs.as_slice() else { return None };
        self.matched(editor, id, Found::default())
    }

    fn matched(&self, editor: &Editor, id: Id, mut found: Found) -> Option<Found> {
        match self {
            &Self::Any(slot) => (*found[slot].get_or_insert(id) == id).then_some(found),
            Self::Number(number) => {
                let is_double = editor.constant(id)?.dtype() == DType::F64;
                let tolerance = if is_double { DOUBLE_TOLERANCE } else { TOLERANCE };
                ((editor.scalar(id)? - number).abs() <= tolerance * number.abs()).then_some(found)
            }
            Self::Named(slot, inner) => {
                Self::Any(*slot).matched(editor, id, inner.matched(editor, id, found)?)
            }
            Self::Either(choices) => choices.iter().find_map(|it| it.matched(editor, id, found)),
            Self::Result(operator, inputs) => {
                let node = editor.node(editor.producer(id)?);
                if !node.is(operator) || node.inputs.len() != inputs.len() {
                    return None;
                }
                let in_order = |shift: usize| {
                    inputs.iter().enumerate().try_fold(found, |found, (place, input)| {
                        input.matched(editor, node.input((place + shift) % inputs.len())?, found)
                    })
                };
                in_order(0).or_else(|| matches!(*operator, "Add" | "Mul").then(|| in_order(1))?)
            }
        }
    }
}

/// The node that gave the value in a slot.
pub fn node_in<'e>(editor: &'e Editor, found: &Found, slot: usize) -> Option<&'e Node> {
    Some(editor.node(editor.producer(found[slot]?)?))
}

/// The one axis that the reduction in a slot goes along and keeps.
pub fn kept_axis(editor: &Editor, found: &Found, slot: usize) -> Option<i64> {
    let reduction = node_in(editor, found, slot)?;
    let axes = match reduction.input(1) {
        Some(id) => elements_of(editor.constant(id)?).ok()?,
        None => reduction.ints("axes").ok()??.to_vec(),
    };
    (axes.len() == 1 && reduction.int_or("keepdims", 1).ok()? == 1).then(|| axes[0])
}
