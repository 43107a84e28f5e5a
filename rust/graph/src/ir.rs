//! What a graph is made of.

use std::fmt;

use nd4rs_core::memory::scratch;
use nd4rs_core::{Constant, DType, Result, View, unsupported};

use crate::Node;

/// Names a value throughout a graph, its inner blocks included. One node or block defines it.
pub type Id = usize;

pub struct Graph {
    pub constants: Constants,
    pub main: Block,
    /// One for each input of the main block.
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
}

/// Nodes in an order in which they can run. They may read the values of the blocks around them.
#[derive(Default)]
pub struct Block {
    pub inputs: Vec<Id>,
    pub nodes: Vec<Node>,
    pub outputs: Vec<Id>,
}

impl Block {
    /// Visits each use of a value, in this block and in those inside it.
    pub(crate) fn for_each_use(&self, visit: &mut impl FnMut(Id)) {
        self.nodes.iter().for_each(|node| node.for_each_use(visit));
        self.outputs.iter().copied().for_each(visit);
    }
}

/// Has a place for every value, which is filled if that is the same in all runs.
#[derive(Default)]
pub struct Constants(Vec<Option<Constant>>);

impl Constants {
    /// Makes a new value.
    pub fn add(&mut self, constant: Option<Constant>) -> Result<Id> {
        scratch::push(&mut self.0, constant)?;
        Ok(self.0.len() - 1)
    }

    pub(crate) fn get(&self, id: Id) -> Option<View<'_>> {
        self.0[id].as_ref().map(Constant::view)
    }

    pub(crate) fn set(&mut self, id: Id, constant: Option<Constant>) {
        self.0[id] = constant;
    }

    pub(crate) fn id_count(&self) -> usize {
        self.0.len()
    }
}

/// What a graph declares of one of its inputs or outputs.
pub struct Port {
    pub name: String,
    pub dtype: Option<DType>,
    pub shape: Option<Vec<Side>>,
}

pub enum Side {
    Fixed(usize),
    /// The name may be empty.
    Named(String),
}

impl Port {
    pub(crate) fn admits(&self, array: View) -> bool {
        let fits = |(side, &size): (&Side, &usize)| !matches!(side, &Side::Fixed(n) if n != size);
        self.dtype.is_none_or(|dtype| dtype == array.dtype())
            && self.shape.as_ref().is_none_or(|sides| {
                sides.len() == array.rank() && sides.iter().zip(array.shape()).all(fits)
            })
    }
}

/// Its type and shape, as in `LONG[batch, 128]`.
impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.dtype.map_or(Ok(()), |dtype| write!(f, "{dtype}"))?;
        let Some(sides) = &self.shape else { return Ok(()) };
        let text_of = |side: &Side| match side {
            Side::Fixed(size) => size.to_string(),
            Side::Named(name) if name.is_empty() => "?".to_owned(),
            Side::Named(name) => name.clone(),
        };
        write!(f, "[{}]", sides.iter().map(text_of).collect::<Vec<_>>().join(", "))
    }
}

/// The type that has this number in ONNX's `TensorProto.DataType`.
pub fn dtype_of_code(code: i64) -> Result<DType> {
    Ok(match code {
        1 => DType::F32,
        2 => DType::U8,
        3 => DType::I8,
        4 => DType::U16,
        5 => DType::I16,
        6 => DType::I32,
        7 => DType::I64,
        9 => DType::Bool,
        10 => DType::F16,
        11 => DType::F64,
        12 => DType::U32,
        13 => DType::U64,
        16 => DType::BF16,
        8 => return Err(unsupported!("ONNX's strings")),
        14 | 15 => return Err(unsupported!("ONNX's complex numbers")),
        17..=28 => return Err(unsupported!("ONNX's type {code}, which is narrower than ND4J's")),
        _ => return Err(unsupported!("ONNX's type {code}")),
    })
}
