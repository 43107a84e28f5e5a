//! What an operator is given.

use nd4rs_core::{Element, Result, invalid};
use nd4rs_dispatch::Context;
use nd4rs_op::array::Array;
use nd4rs_op::resolve_axis;
use smallvec::SmallVec;

use crate::Node;
use crate::arrays::Arrays;
use crate::node::missing;

/// An operator never writes its inputs, and its results may be views of them.
pub struct Call<'a> {
    pub(crate) cx: &'a Context,
    pub(crate) node: &'a Node,
    pub(crate) inputs: SmallVec<[Option<Array<'a>>; 4]>,
}

impl std::ops::Deref for Call<'_> {
    type Target = Node;

    fn deref(&self) -> &Node {
        self.node
    }
}

impl<'a> Call<'a> {
    pub(crate) fn optional(&self, place: usize) -> Option<&Array<'a>> {
        self.inputs.get(place)?.as_ref()
    }

    pub(crate) fn at(&self, place: usize) -> Result<&Array<'a>> {
        self.optional(place).ok_or_else(|| invalid!("input {place} is needed"))
    }

    /// The inputs from `first` on, none of which may be left out.
    pub(crate) fn rest(&self, first: usize) -> Result<Vec<&Array<'a>>> {
        (first..self.inputs.len()).map(|place| self.at(place)).collect()
    }

    /// The one element of an input, if that is given.
    pub(crate) fn item<T: Element>(&self, place: usize) -> Result<Option<T>> {
        self.optional(place).map(Arrays::item).transpose()
    }

    /// A list that older opsets have as an attribute, and newer ones as an input.
    pub(crate) fn list(&self, name: &str, place: usize) -> Result<Option<Vec<i64>>> {
        match self.optional(place) {
            Some(input) => input.values().map(Some),
            None => Ok(self.ints(name)?.map(<[i64]>::to_vec)),
        }
    }

    pub(crate) fn needed_list(&self, name: &str, place: usize) -> Result<Vec<i64>> {
        self.list(name, place)?.ok_or_else(|| missing(name))
    }

    /// The axis of the first input that the attribute `axis` names.
    pub(crate) fn axis_or(&self, default: i64) -> Result<usize> {
        resolve_axis(self.int_or("axis", default)?, self.at(0)?.rank())
    }
}
