//! Describes a graph as it was read, without its constants, for a program that builds another from it.
//!
//! An outline is an ONNX file whose functions are inlined and whose nodes are in order. Each value is
//! named by its id, and the metadata has the file's name for each id. A node's domain is its opset.
//! A `Constant` has no attributes, and a value that nothing gives is an initialiser.

use nd4rs_core::memory::scratch;
use nd4rs_core::{Result, View};
use nd4rs_graph::{Attribute, Block, Graph, Id, Node, dtype_of_code};
use prost::Message;

use crate::proto;

#[derive(Message)]
struct Outline {
    #[prost(message, optional, tag = "7")]
    graph: Option<proto::Graph>,
    #[prost(message, repeated, tag = "14")]
    names: Vec<proto::Entry>,
}

/// `names` are in the order of the ids.
pub fn of(graph: &Graph, names: &[&str]) -> Result<Vec<u8>> {
    let entry =
        |(id, name): (Id, &&str)| proto::Entry { key: id.to_string(), value: (*name).to_owned() };
    let names = scratch::collect(names.iter().enumerate().map(entry))?;
    let outline = Outline { graph: Some(block(&graph.main)?), names };
    let mut bytes = scratch::with_capacity(outline.encoded_len())?;
    outline.encode_raw(&mut bytes);
    Ok(bytes)
}

fn block(block: &Block) -> Result<proto::Graph> {
    let values = |ids: &[Id]| {
        scratch::collect(ids.iter().map(|id| proto::Value { name: id.to_string(), kind: None }))
    };
    Ok(proto::Graph {
        nodes: scratch::try_collect(block.nodes.iter().map(node))?,
        inputs: values(&block.inputs)?,
        outputs: values(&block.outputs)?,
        ..proto::Graph::default()
    })
}

fn node(node: &Node) -> Result<proto::Node> {
    let names = |ids: &[Option<Id>]| {
        scratch::collect(ids.iter().map(|id| id.map(|id| id.to_string()).unwrap_or_default()))
    };
    let attributes = node.attributes.iter().filter(|_| node.operator.name != "Constant");
    Ok(proto::Node {
        inputs: names(&node.inputs)?,
        outputs: names(&node.outputs)?,
        name: node.name.clone(),
        operator: node.operator.name.into(),
        attributes: scratch::try_collect(attributes.map(attribute))?,
        domain: node.opset.to_string(),
        overload: String::new(),
    })
}

fn attribute((name, value): &(String, Attribute)) -> Result<proto::Attribute> {
    use proto::Attribute as Written;
    let named = |kind| Written { name: name.clone(), kind, ..Written::default() };
    let bytes_of = |text: &String| scratch::copy_of(text.as_bytes());
    Ok(match value {
        &Attribute::Int(int) => Written { int, ..named(Written::INT) },
        &Attribute::Float(float) => Written { float: float as f32, ..named(Written::FLOAT) },
        Attribute::Text(text) => Written { text: bytes_of(text)?, ..named(Written::TEXT) },
        Attribute::Ints(ints) => Written { ints: scratch::copy_of(ints)?, ..named(Written::INTS) },
        Attribute::Floats(floats) => {
            let floats = scratch::collect(floats.iter().map(|&it| it as f32))?;
            Written { floats, ..named(Written::FLOATS) }
        }
        Attribute::Texts(texts) => {
            let texts = scratch::try_collect(texts.iter().map(bytes_of))?;
            Written { texts, ..named(Written::TEXTS) }
        }
        Attribute::Tensor(constant) => {
            Written { tensor: Some(Box::new(tensor(constant.view())?)), ..named(Written::TENSOR) }
        }
        Attribute::Block(inner) => {
            Written { graph: Some(Box::new(block(inner)?)), ..named(Written::GRAPH) }
        }
    })
}

fn tensor(constant: View) -> Result<proto::Tensor> {
    let is_its_code =
        |&code: &i32| dtype_of_code(code.into()).is_ok_and(|it| it == constant.dtype());
    let len = constant.len() * constant.dtype().width();
    // SAFETY: the reader's tensors are on the host, initialised, dense and row-major.
    let raw =
        if len > 0 { unsafe { std::slice::from_raw_parts(constant.first(), len) } } else { &[] };
    Ok(proto::Tensor {
        shape: constant.shape().iter().map(|&side| side as i64).collect(),
        dtype: (1..).find(is_its_code).expect("it was read by its code"),
        raw: scratch::copy_of(raw)?.into(),
        ..proto::Tensor::default()
    })
}
