//! What the names in a graph or a function stand for.

use std::collections::HashMap;

use nd4rs_core::{Result, invalid};
use nd4rs_graph::Id;

use crate::proto::Attribute;

pub struct Scope<'p, 'o> {
    /// A function's input has none if its caller left that out.
    values: HashMap<&'p str, Option<Id>>,
    outer: Option<&'o Scope<'p, 'o>>,
    /// Inside a function, its caller's attributes and its own defaults.
    arguments: &'o HashMap<&'p str, &'p Attribute>,
    pub opset: i64,
    /// The graphs and calls around it.
    pub depth: usize,
}

impl<'p, 'o> Scope<'p, 'o> {
    /// It sees no other's names.
    pub fn new(arguments: &'o HashMap<&'p str, &'p Attribute>, opset: i64, depth: usize) -> Self {
        Self { values: HashMap::new(), outer: None, arguments, opset, depth }
    }

    pub fn inner(&'o self) -> Self {
        Self { outer: Some(self), ..Self::new(self.arguments, self.opset, self.depth + 1) }
    }

    pub fn define(&mut self, name: &'p str, id: Option<Id>) -> Result<()> {
        let earlier = self.values.insert(name, id);
        earlier.map_or(Ok(()), |_| Err(invalid!("the value '{name}' is given twice")))
    }

    pub fn defines(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }

    /// There is none for an input that is left out.
    pub fn optional(&self, name: &str) -> Result<Option<Id>> {
        match (self.values.get(name), self.outer) {
            _ if name.is_empty() => Ok(None),
            (Some(&id), _) => Ok(id),
            (None, Some(outer)) => outer.optional(name),
            (None, None) => Err(invalid!("nothing gives the value '{name}'")),
        }
    }

    pub fn needed(&self, name: &str) -> Result<Id> {
        self.optional(name)?.ok_or_else(|| invalid!("nothing gives the value '{name}'"))
    }

    /// The attribute that has this one's value. There is none if it refers to one that is left out.
    pub fn resolved(&self, attribute: &'p Attribute) -> Option<&'p Attribute> {
        match attribute.reference.as_str() {
            "" => Some(attribute),
            name => self.arguments.get(name).copied(),
        }
    }
}
