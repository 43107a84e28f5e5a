//! Turns a file's messages into a graph. Each call of a function becomes a copy of its nodes.

use std::collections::{BTreeSet, HashMap};

use nd4rs_core::memory::scratch;
use nd4rs_core::{Constant, Result, ensure, invalid, unsupported};
use nd4rs_graph::operators::{self, OPSETS, Operator};
use nd4rs_graph::{
    Attribute, Block, Constants, DECLARED_OUTPUTS, Graph, Id, Node, Port, Side, dtype_of_code,
};

use crate::scope::Scope;
use crate::source::{Source, Span};
use crate::{order, proto, tensors};

/// Of graphs and calls inside each other. It also stops a function that calls itself.
const MOST_DEPTH: usize = 30;
/// A few functions that each call the next twice would be any number of nodes.
const MOST_NODES: usize = 1_000_000;

struct Builder<'p, 's> {
    source: Source<'s>,
    /// By domain, name and overload.
    functions: HashMap<[&'p str; 3], &'p proto::Function>,
    constants: Constants,
    /// The file's name for each value. Those of functions and inner graphs may repeat.
    names: Vec<&'p str>,
    node_count: usize,
    /// All are named at once, so the building goes on after the first.
    lacking: BTreeSet<String>,
}

fn is_standard(domain: &str) -> bool {
    matches!(domain, "" | "ai.onnx")
}

fn standard_opset(opsets: &[proto::Opset]) -> Result<Option<i64>> {
    match opsets.iter().find(|opset| is_standard(&opset.domain)).map(|opset| opset.version) {
        Some(version) if !OPSETS.contains(&version) => {
            Err(unsupported!("ONNX's opset {version}: the newest is {}", OPSETS.end()))
        }
        version => Ok(version),
    }
}

/// Also returns the name of each value.
pub fn graph<'p>(model: &'p proto::Model, source: Source) -> Result<(Graph, Vec<&'p str>)> {
    let graph = model
        .graph
        .as_ref()
        .ok_or_else(|| invalid!("it has no graph, so it is not an ONNX file"))?;
    ensure!(
        !model.opsets.is_empty(),
        "it names no opset, so it is truncated or is not an ONNX file"
    );
    let functions = model.functions.iter().map(|it| ([&*it.domain, &*it.name, &*it.overload], it));
    let mut builder = Builder {
        source,
        functions: functions.collect(),
        constants: Constants::default(),
        names: Vec::new(),
        node_count: 0,
        lacking: BTreeSet::new(),
    };
    let no_arguments = HashMap::new();
    let scope = Scope::new(&no_arguments, standard_opset(&model.opsets)?.unwrap_or(0), 0);
    let built = builder.block(graph, scope);
    if !builder.lacking.is_empty() {
        let names: Vec<String> = builder.lacking.into_iter().collect();
        return Err(unsupported!("these ONNX operators: {}", names.join(", ")));
    }
    let (main, inputs) = built?;
    let inputs = inputs.into_iter().map(port).collect::<Result<_>>()?;
    let outputs = graph.outputs.iter().map(port).collect::<Result<_>>()?;
    Ok((Graph { constants: builder.constants, main, inputs, outputs }, builder.names))
}

fn port(value: &proto::Value) -> Result<Port> {
    let name = value.name.clone();
    let Some(kind) = &value.kind else { return Ok(Port { name, dtype: None, shape: None }) };
    let tensor = kind
        .tensor
        .as_ref()
        .ok_or_else(|| unsupported!("values that are not tensors, such as '{name}'"))?;
    let dtype = (tensor.dtype != 0).then(|| dtype_of_code(tensor.dtype.into())).transpose();
    // Some exporters write -1 for a side that may vary.
    let side_of = |side: &proto::Side| match side.size.map(usize::try_from) {
        Some(Ok(size)) => Side::Fixed(size),
        _ => Side::Named(side.name.clone()),
    };
    let shape = tensor.shape.as_ref().map(|shape| shape.sides.iter().map(side_of).collect());
    Ok(Port { dtype: dtype.map_err(|error| error.within(format_args!("'{name}'")))?, name, shape })
}

/// A side that may vary is 0, as on onnxruntime.
fn declared_outputs(body: &proto::Graph) -> Result<Attribute> {
    let mut words = Vec::new();
    for output in &body.outputs {
        let kind = output.kind.as_ref().and_then(|kind| kind.tensor.as_ref());
        let sides = kind.and_then(|it| it.shape.as_ref()).map_or(&[][..], |it| &it.sides);
        scratch::reserve(&mut words, 2 + sides.len())?;
        words.extend([kind.map_or(0, |it| it.dtype.into()), sides.len() as i64]);
        words.extend(sides.iter().map(|side| side.size.unwrap_or(0).max(0)));
    }
    Ok(Attribute::Ints(words))
}

impl<'p> Builder<'p, '_> {
    fn add_value(&mut self, name: &'p str, constant: Option<Constant>) -> Result<Id> {
        scratch::push(&mut self.names, name)?;
        self.constants.add(constant)
    }

    /// Also returns the inputs that need a value. Old files list their weights as inputs too.
    fn block(
        &mut self,
        graph: &'p proto::Graph,
        mut scope: Scope<'p, '_>,
    ) -> Result<(Block, Vec<&'p proto::Value>)> {
        if !graph.sparse_initialisers.is_empty() {
            return Err(unsupported!("ONNX's sparse weights"));
        }
        for tensor in &graph.initialisers {
            let constant = tensors::constant(tensor, &mut self.source)?;
            scope.define(&tensor.name, Some(self.add_value(&tensor.name, Some(constant))?))?;
        }
        let inputs: Vec<_> =
            graph.inputs.iter().filter(|input| !scope.defines(&input.name)).collect();
        let mut block = Block::default();
        for input in &inputs {
            block.inputs.push(self.add_value(&input.name, None)?);
            scope.define(&input.name, block.inputs.last().copied())?;
        }
        self.add_nodes(&graph.nodes, &mut scope, &mut block.nodes)?;
        block.outputs =
            graph.outputs.iter().map(|it| scope.needed(&it.name)).collect::<Result<_>>()?;
        Ok((block, inputs))
    }

    fn add_nodes(
        &mut self,
        nodes: &'p [proto::Node],
        scope: &mut Scope<'p, '_>,
        built: &mut Vec<Node>,
    ) -> Result<()> {
        ensure!(
            scope.depth <= MOST_DEPTH,
            "its graphs and functions nest more than {MOST_DEPTH} deep"
        );
        self.node_count += nodes.len();
        ensure!(self.node_count <= MOST_NODES, "it has more than {MOST_NODES} nodes");
        for node in order::sorted(nodes)? {
            match self.functions.get(&[&*node.domain, &*node.operator, &*node.overload]) {
                Some(function) => self.add_call(node, function, scope, built)?,
                None => self.add_node(node, scope, built)?,
            }
        }
        Ok(())
    }

    fn add_call(
        &mut self,
        call: &'p proto::Node,
        function: &'p proto::Function,
        scope: &mut Scope<'p, '_>,
        built: &mut Vec<Node>,
    ) -> Result<()> {
        let fits = call.inputs.len() <= function.inputs.len()
            && call.outputs.len() <= function.outputs.len();
        ensure!(fits, "node '{}' does not fit the function '{}'", call.name, function.name);
        let defaults = function.defaults.iter().map(|it| (it.name.as_str(), it));
        let given =
            call.attributes.iter().filter_map(|it| Some((it.name.as_str(), scope.resolved(it)?)));
        let arguments: HashMap<_, _> = defaults.chain(given).collect();
        if arguments.values().any(|argument| argument.graph.is_some()) {
            return Err(unsupported!("graphs as the attributes of a function"));
        }
        let opset = standard_opset(&function.opsets)?.unwrap_or(scope.opset);
        let mut body = Scope::new(&arguments, opset, scope.depth + 1);
        for (place, name) in function.inputs.iter().enumerate() {
            body.define(name, call.inputs.get(place).map_or(Ok(None), |it| scope.optional(it))?)?;
        }
        let first_own = self.names.len();
        self.add_nodes(&function.nodes, &mut body, built)?;
        for (name, inner) in call.outputs.iter().zip(&function.outputs) {
            if !name.is_empty() {
                let id = body.needed(inner)?;
                scope.define(name, Some(id))?;
                if id >= first_own {
                    self.names[id] = name;
                }
            }
        }
        Ok(())
    }

    fn add_node(
        &mut self,
        node: &'p proto::Node,
        scope: &mut Scope<'p, '_>,
        built: &mut Vec<Node>,
    ) -> Result<()> {
        let mut inputs: Vec<_> =
            node.inputs.iter().map(|it| scope.optional(it)).collect::<Result<_>>()?;
        while inputs.pop_if(|input| input.is_none()).is_some() {}
        let given: Vec<_> =
            node.attributes.iter().filter_map(|it| Some((&it.name, scope.resolved(it)?))).collect();
        let operator =
            operator_of(node, scope.opset, inputs.len(), given.iter().map(|it| it.0.as_str()));
        let mut attributes = Vec::new();
        for (name, attribute) in
            given.into_iter().filter(|it| operator.is_ok() || it.1.graph.is_some())
        {
            attributes.push((name.clone(), self.attribute(attribute, scope)?));
        }
        // It comes last, so that a node of an outline goes by the one that it brings.
        let body = node.attributes.iter().find(|it| it.name == "body");
        if let Some(body) = body.and_then(|it| it.graph.as_ref()) {
            attributes.push((DECLARED_OUTPUTS.into(), declared_outputs(body)?));
        }
        let mut outputs = Vec::new();
        for name in &node.outputs {
            let id = (!name.is_empty()).then(|| self.add_value(name, None)).transpose()?;
            id.map_or(Ok(()), |_| scope.define(name, id))?;
            outputs.push(id);
        }
        match operator {
            Ok(operator) => {
                let name = if node.name.is_empty() {
                    node.outputs.first().unwrap_or(&node.name)
                } else {
                    &node.name
                };
                let (name, opset, last_uses) = (name.clone(), scope.opset, Vec::new());
                scratch::push(
                    built,
                    Node { operator, name, opset, attributes, inputs, outputs, last_uses },
                )?;
            }
            Err(lack) => _ = self.lacking.insert(lack),
        }
        Ok(())
    }

    fn attribute(
        &mut self,
        attribute: &'p proto::Attribute,
        scope: &Scope<'p, '_>,
    ) -> Result<Attribute> {
        let mut text = |field: &Vec<u8>| {
            let bytes = self.source.bytes_of(Span::of_field(field))?;
            Ok(String::from_utf8_lossy(&bytes).into_owned())
        };
        Ok(match (attribute.kind, &attribute.tensor, &attribute.graph) {
            (proto::Attribute::FLOAT, ..) => Attribute::Float(attribute.float.into()),
            (proto::Attribute::INT, ..) => Attribute::Int(attribute.int),
            (proto::Attribute::TEXT, ..) => Attribute::Text(text(&attribute.text)?),
            (proto::Attribute::FLOATS, ..) => {
                Attribute::Floats(scratch::collect(attribute.floats.iter().map(|&it| it.into()))?)
            }
            (proto::Attribute::INTS, ..) => Attribute::Ints(scratch::copy_of(&attribute.ints)?),
            (proto::Attribute::TEXTS, ..) => {
                Attribute::Texts(scratch::try_collect(attribute.texts.iter().map(text))?)
            }
            (proto::Attribute::TENSOR, Some(tensor), _) => {
                Attribute::Tensor(Box::new(tensors::constant(tensor, &mut self.source)?))
            }
            (proto::Attribute::GRAPH, _, Some(graph)) => {
                Attribute::Block(self.block(graph, scope.inner())?.0)
            }
            (kind, ..) => {
                return Err(unsupported!(
                    "attributes of type {kind}, such as '{}'",
                    attribute.name
                ));
            }
        })
    }
}

/// The operator that does all that a node asks, or else what is lacking.
fn operator_of<'n>(
    node: &proto::Node,
    opset: i64,
    inputs: usize,
    mut attributes: impl Iterator<Item = &'n str>,
) -> Result<&'static Operator, String> {
    let name = &node.operator;
    if !is_standard(&node.domain) {
        return Err(format!("{}.{name}", node.domain));
    }
    let operator = operators::named(name).ok_or_else(|| name.clone())?;
    if opset < operator.least_opset {
        Err(format!("{name} of opset {opset}"))
    } else if inputs > operator.most_inputs {
        Err(format!("{name} with {inputs} inputs"))
    } else if let Some(unknown) = attributes.find(|attribute| !operator.knows(attribute)) {
        Err(format!("{name} with '{unknown}'"))
    } else {
        Ok(operator)
    }
}
