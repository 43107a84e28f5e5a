//! Puts nodes in an order in which they can run. ONNX asks files to have one, but some tools that
//! edit graphs leave none.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use nd4rs_core::{Result, invalid};

use crate::proto::Node;

/// Its inputs, and what its graphs read from outside themselves.
fn names_read(node: &Node) -> Vec<&str> {
    let mut names: Vec<&str> = node.inputs.iter().map(String::as_str).collect();
    for graph in node.attributes.iter().filter_map(|attribute| attribute.graph.as_deref()) {
        let inputs = graph.inputs.iter().map(|input| &input.name);
        let constants = graph.initialisers.iter().map(|tensor| &tensor.name);
        let results = graph.nodes.iter().flat_map(|inner| &inner.outputs);
        let own: HashSet<&str> =
            inputs.chain(constants).chain(results).map(String::as_str).collect();
        let outputs = graph.outputs.iter().map(|output| output.name.as_str());
        let read = graph.nodes.iter().flat_map(names_read).chain(outputs);
        names.extend(read.filter(|name| !own.contains(name)));
    }
    names
}

/// A good order is kept.
pub fn sorted(nodes: &[Node]) -> Result<Vec<&Node>> {
    let mut producers = HashMap::new();
    for (place, node) in nodes.iter().enumerate() {
        producers
            .extend(node.outputs.iter().filter(|it| !it.is_empty()).map(|it| (it.as_str(), place)));
    }
    let (mut readers, mut awaited) = (vec![Vec::new(); nodes.len()], vec![0_usize; nodes.len()]);
    for (place, node) in nodes.iter().enumerate() {
        for producer in names_read(node).into_iter().filter_map(|name| producers.get(name)) {
            readers[*producer].push(place);
            awaited[place] += 1;
        }
    }
    let mut ready: BinaryHeap<_> =
        (0..nodes.len()).filter(|&it| awaited[it] == 0).map(Reverse).collect();
    let mut order = Vec::with_capacity(nodes.len());
    while let Some(Reverse(place)) = ready.pop() {
        order.push(&nodes[place]);
        for &reader in &readers[place] {
            awaited[reader] -= 1;
            ready.extend((awaited[reader] == 0).then_some(Reverse(reader)));
        }
    }
    match awaited.iter().position(|&count| count > 0) {
        Some(place) => Err(invalid!("it has a cycle, on which node '{}' waits", nodes[place].name)),
        None => Ok(order),
    }
}
