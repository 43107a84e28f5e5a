//! One use of an operator.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use nd4rs_core::{Constant, DType, Error, Result, View, invalid};

use crate::operators::Operator;
use crate::program::OpCall;
use crate::{Block, Id, dtype_of_code};

pub enum Attribute {
    Int(i64),
    Float(f64),
    Text(String),
    Ints(Vec<i64>),
    Floats(Vec<f64>),
    Texts(Vec<String>),
    Tensor(Box<Constant>),
    Block(Block),
    /// The op of the registry that the node stands for, and its arguments.
    Op(Box<OpCall>),
    /// Raised by a run, for the graph's owner to see.
    Signal(Arc<AtomicBool>),
}

pub struct Node {
    pub operator: &'static Operator,
    pub name: String,
    /// The version of ONNX's operators that gives this one its meaning.
    pub opset: i64,
    pub attributes: Vec<(String, Attribute)>,
    /// Those that are left out are none.
    pub inputs: Vec<Option<Id>>,
    pub outputs: Vec<Option<Id>>,
    /// The values that no later node of its block reads. It is filled after the passes.
    pub last_uses: Vec<Id>,
}

macro_rules! optional_attributes {
    ($($method:ident -> $kind:ty, $noun:literal: $pattern:pat => $value:expr;)+) => {$(
        pub(crate) fn $method(&self, name: &str) -> Result<Option<$kind>> {
            match self.attributes.iter().find(|named| named.0 == name).map(|named| &named.1) {
                None => Ok(None),
                Some($pattern) => Ok(Some($value)),
                Some(_) => Err(invalid!("the attribute '{name}' must be {}", $noun)),
            }
        }
    )+};
}

pub(crate) fn missing(name: &str) -> Error {
    invalid!("'{name}' is needed")
}

/// Attributes.
impl Node {
    optional_attributes! {
        int -> i64, "an integer": Attribute::Int(value) => *value;
        float -> f64, "a float": Attribute::Float(value) => *value;
        text -> &str, "a string": Attribute::Text(value) => value;
        ints -> &[i64], "integers": Attribute::Ints(values) => values;
        floats -> &[f64], "floats": Attribute::Floats(values) => values;
        texts -> &[String], "strings": Attribute::Texts(values) => values;
        tensor -> View<'_>, "a tensor": Attribute::Tensor(value) => value.view();
        block -> &Block, "a graph": Attribute::Block(value) => value;
        op -> &OpCall, "an op": Attribute::Op(value) => value;
        signal -> &AtomicBool, "a signal": Attribute::Signal(value) => value;
    }

    pub(crate) fn int_or(&self, name: &str, default: i64) -> Result<i64> {
        Ok(self.int(name)?.unwrap_or(default))
    }

    pub(crate) fn needed_int(&self, name: &str) -> Result<i64> {
        self.int(name)?.ok_or_else(|| missing(name))
    }

    pub(crate) fn float_or(&self, name: &str, default: f64) -> Result<f64> {
        Ok(self.float(name)?.unwrap_or(default))
    }

    /// An integer that is 0 unless it is given.
    pub(crate) fn flag(&self, name: &str) -> Result<bool> {
        Ok(self.int_or(name, 0)? != 0)
    }

    pub(crate) fn dtype(&self, name: &str) -> Result<Option<DType>> {
        self.int(name)?.filter(|&code| code != 0).map(dtype_of_code).transpose()
    }

    /// What goes with the string that the attribute has. The first is the default.
    pub(crate) fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<T> {
        let given = self.text(name)?.unwrap_or(choices[0].0);
        let chosen = choices.iter().find(|choice| choice.0 == given).map(|choice| choice.1);
        chosen.ok_or_else(|| nd4rs_core::unsupported!("the {name} '{given}'"))
    }
}

impl Node {
    pub(crate) fn is(&self, operator: &str) -> bool {
        self.operator.name == operator
    }

    /// That of its op of the registry if it has one, and else its operator's.
    pub(crate) fn label(&self) -> &'static str {
        OpCall::of(self).map_or(self.operator.name, |call| call.op.name)
    }

    pub(crate) fn input(&self, place: usize) -> Option<Id> {
        *self.inputs.get(place)?
    }

    pub(crate) fn has_output(&self, place: usize) -> bool {
        self.outputs.get(place).is_some_and(Option::is_some)
    }

    pub(crate) fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        self.attributes.iter_mut().filter_map(|named| match &mut named.1 {
            Attribute::Block(block) => Some(block),
            _ => None,
        })
    }

    /// Visits each value that it or a block of its own reads.
    pub(crate) fn for_each_use(&self, visit: &mut impl FnMut(Id)) {
        self.inputs.iter().flatten().for_each(|&id| visit(id));
        for (_, attribute) in &self.attributes {
            if let Attribute::Block(block) = attribute {
                block.for_each_use(visit);
            }
        }
    }
}
