//! Writes small ONNX files.
#![allow(dead_code, reason = "each test program uses a part")]

use nd4rs_core::{Layout, Order, Result, View};
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_graph::{Graph, Model};
use nd4rs_onnx::proto::{self, Attribute, Node, Tensor, Value};
use prost::Message;

pub const FLOAT: i32 = 1;

/// A shape, and the elements in row-major order.
pub type Floats = (Vec<usize>, Vec<f32>);

pub fn random(shape: &[usize], seed: u64) -> Floats {
    let mut random = fastrand::Rng::with_seed(seed);
    (shape.to_vec(), (0..shape.iter().product()).map(|_| 2.0 * random.f32() - 1.0).collect())
}

pub fn tensor(name: &str, (shape, floats): Floats) -> Tensor {
    let shape = shape.iter().map(|&side| side as i64).collect();
    Tensor { name: name.into(), dtype: FLOAT, shape, floats, ..Tensor::default() }
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

/// As in `y = Softmax x axis=1`. An attribute with a comma is a list, and one with `@` a reference.
pub fn node(line: &str) -> Node {
    let (outputs, call) = line.split_once(" = ").unwrap();
    let (attributes, mut inputs): (Vec<_>, Vec<_>) =
        words(call).into_iter().partition(|it| it.contains('='));
    let operator = inputs.remove(0);
    let (domain, operator) = operator.rsplit_once('.').unwrap_or(("", &operator));
    let attributes = attributes.iter().map(|text| attribute(text)).collect();
    let (name, outputs) = (outputs.trim().into(), words(outputs));
    Node {
        name,
        operator: operator.into(),
        domain: domain.into(),
        inputs,
        outputs,
        attributes,
        ..Node::default()
    }
}

pub fn attribute(text: &str) -> Attribute {
    let (name, value) = text.split_once('=').unwrap();
    let named = Attribute { name: name.into(), ..Attribute::default() };
    if let Some(reference) = value.strip_prefix('@') {
        Attribute { reference: reference.into(), ..named }
    } else if let Ok(int) = value.parse() {
        Attribute { kind: Attribute::INT, int, ..named }
    } else if let Ok(float) = value.parse() {
        Attribute { kind: Attribute::FLOAT, float, ..named }
    } else {
        let ints = value.split_terminator(',').map(|it| it.parse().unwrap()).collect();
        Attribute { kind: Attribute::INTS, ints, ..named }
    }
}

/// Nodes are apart by semicolons. An input that is a number is that constant.
pub fn graph(inputs: &str, nodes: &str, outputs: &str) -> proto::Graph {
    let values = |names| words(names).into_iter().map(|name| Value { name, kind: None }).collect();
    let nodes: Vec<Node> = nodes.split_terminator(';').map(node).collect();
    let names: std::collections::BTreeSet<&String> =
        nodes.iter().flat_map(|it| &it.inputs).collect();
    let number = |name: &String| Some(tensor(name, (vec![], vec![name.parse().ok()?])));
    let initialisers = names.into_iter().filter_map(number).collect();
    proto::Graph {
        inputs: values(inputs),
        outputs: values(outputs),
        nodes,
        initialisers,
        ..Default::default()
    }
}

pub fn with_graph(mut node: Node, name: &str, graph: proto::Graph) -> Node {
    let graph = Some(Box::new(graph));
    node.attributes.push(Attribute {
        name: name.into(),
        kind: Attribute::GRAPH,
        graph,
        ..Attribute::default()
    });
    node
}

pub fn file(graph: proto::Graph) -> proto::Model {
    let opsets = vec![proto::Opset { domain: String::new(), version: 17 }];
    proto::Model { graph: Some(graph), opsets, functions: Vec::new() }
}

pub fn read(file: &proto::Model) -> Result<Graph> {
    nd4rs_onnx::read_bytes(&file.encode_to_vec()).map(|contents| contents.graph)
}

pub fn run(model: &Model, inputs: &[Floats]) -> Result<Vec<Floats>> {
    let layouts: Vec<_> =
        inputs.iter().map(|it| Layout::dense(&it.0, Order::RowMajor).unwrap()).collect();
    let views: Vec<_> =
        inputs.iter().zip(&layouts).map(|(it, layout)| View::of_slice(&it.1, layout)).collect();
    let cx = Context::new(nd4rs_dispatch::Host::with_threads(3), None);
    let outputs = model.run(&cx, &views)?;
    outputs.iter().map(|it| Ok((it.shape().to_vec(), elements_of(it.view())?))).collect()
}
