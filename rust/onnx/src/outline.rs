//! Describes a graph as it was read, without its constants, for a program that builds another from it.
//!
//! An outline is an ONNX file whose functions are inlined and whose nodes are in order. Each value is
//! named by its id, and the metadata has the file's names in the order of the ids. A node's domain is
//! its opset. A `Constant` has no attributes, and a value that nothing gives is an initialiser.
//!
//! Every load writes one, so it goes straight to bytes. Fields have the numbers in [`crate::proto`].

use std::io::Write;

use nd4rs_core::memory::scratch;
use nd4rs_core::{Result, View};
use nd4rs_graph::{Attribute, Block, Graph, Id, Node, dtype_of_code};
use prost::encoding::{WireType, encode_key, encode_varint};

use crate::proto::Attribute as Kind;

/// Enough for a key, and for a number in any form.
const FIELD_ROOM: usize = 32;
/// A length is padded to so many bytes, so that it can be filled in afterwards.
const LENGTH_BYTES: usize = 5;

pub fn of(graph: &Graph, names: &[&str]) -> Result<Vec<u8>> {
    const METADATA: u32 = 14;
    let mut file = Writer(Vec::new());
    file.nested(7, &|it| it.block(&graph.main))?;
    names.iter().try_for_each(|name| file.nested(METADATA, &|it| it.bytes(2, name.as_bytes())))?;
    file.0.shrink_to_fit();
    Ok(file.0)
}

struct Writer(Vec<u8>);

impl Writer {
    fn key(&mut self, field: u32, kind: WireType, room: usize) -> Result<()> {
        scratch::reserve(&mut self.0, FIELD_ROOM + room)?;
        encode_key(field, kind, &mut self.0);
        Ok(())
    }

    fn int(&mut self, field: u32, value: i64) -> Result<()> {
        self.key(field, WireType::Varint, 0).map(|()| encode_varint(value as u64, &mut self.0))
    }

    fn float(&mut self, field: u32, value: f64) -> Result<()> {
        self.key(field, WireType::ThirtyTwoBit, 0)
            .map(|()| self.0.extend((value as f32).to_le_bytes()))
    }

    fn bytes(&mut self, field: u32, bytes: &[u8]) -> Result<()> {
        self.key(field, WireType::LengthDelimited, bytes.len())?;
        encode_varint(bytes.len() as u64, &mut self.0);
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn nested(&mut self, field: u32, fill: &dyn Fn(&mut Self) -> Result<()>) -> Result<()> {
        self.key(field, WireType::LengthDelimited, 0)?;
        self.0.extend([0; LENGTH_BYTES]);
        let start = self.0.len();
        fill(self)?;
        let len = self.0.len() - start;
        for (place, byte) in self.0[start - LENGTH_BYTES..start].iter_mut().enumerate() {
            *byte = (len >> (7 * place)) as u8 & 0x7f | u8::from(place + 1 < LENGTH_BYTES) << 7;
        }
        Ok(())
    }

    /// None is an empty text.
    fn decimal(&mut self, field: u32, number: Option<usize>) -> Result<()> {
        self.nested(field, &|it| {
            number.inspect(|number| write!(it.0, "{number}").expect("a list takes any bytes"));
            Ok(())
        })
    }

    fn block(&mut self, block: &Block) -> Result<()> {
        block.nodes.iter().try_for_each(|node| self.nested(1, &|it| it.node(node)))?;
        let mut values = |field, ids: &[Id]| {
            ids.iter().try_for_each(|&id| self.nested(field, &|it| it.decimal(1, Some(id))))
        };
        values(11, &block.inputs).and_then(|()| values(12, &block.outputs))
    }

    fn node(&mut self, node: &Node) -> Result<()> {
        node.inputs.iter().try_for_each(|&id| self.decimal(1, id))?;
        node.outputs.iter().try_for_each(|&id| self.decimal(2, id))?;
        self.bytes(3, node.name.as_bytes())?;
        self.bytes(4, node.operator.name.as_bytes())?;
        for (name, value) in node.attributes.iter().filter(|_| node.operator.name != "Constant") {
            self.nested(5, &|it| it.attribute(name, value))?;
        }
        self.decimal(7, Some(node.opset as usize))
    }

    fn attribute(&mut self, name: &str, value: &Attribute) -> Result<()> {
        let (kind, written) = match value {
            &Attribute::Float(value) => (Kind::FLOAT, self.float(2, value)),
            &Attribute::Int(value) => (Kind::INT, self.int(3, value)),
            Attribute::Text(text) => (Kind::TEXT, self.bytes(4, text.as_bytes())),
            Attribute::Tensor(it) => (Kind::TENSOR, self.nested(5, &|to| to.tensor(it.view()))),
            Attribute::Block(it) => (Kind::GRAPH, self.nested(6, &|to| to.block(it))),
            Attribute::Floats(all) => {
                (Kind::FLOATS, all.iter().try_for_each(|&it| self.float(7, it)))
            }
            Attribute::Ints(all) => (Kind::INTS, all.iter().try_for_each(|&it| self.int(8, it))),
            Attribute::Texts(all) => {
                (Kind::TEXTS, all.iter().try_for_each(|it| self.bytes(9, it.as_bytes())))
            }
            Attribute::Op(_) | Attribute::Signal(_) => unreachable!("no file has such attributes"),
        };
        written?;
        self.bytes(1, name.as_bytes())?;
        self.int(20, kind.into())
    }

    fn tensor(&mut self, constant: View) -> Result<()> {
        constant.shape().iter().try_for_each(|&side| self.int(1, side as i64))?;
        let is_its_code = |&code: &i64| dtype_of_code(code).is_ok_and(|it| it == constant.dtype());
        self.int(2, (1..).find(is_its_code).expect("it was read by its code"))?;
        match constant.len() * constant.dtype().width() {
            0 => Ok(()),
            // SAFETY: the reader's tensors are on the host, initialised, dense and row-major.
            len => self.bytes(9, unsafe { std::slice::from_raw_parts(constant.first(), len) }),
        }
    }
}
