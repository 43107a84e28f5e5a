//! Turns records into nodes.

use std::collections::HashMap;
use std::sync::Arc;

use nd4rs_core::{DType, Dims, Order, Result, View, invalid};
use nd4rs_dispatch::Context;

use super::aliases::{Alias, alias_of, convolution};
use super::operators::{OP, PANELS, PERMUTED, RESHAPED, TURNED};
use super::records::{CALL, OpCall, Record, Records};
use super::{Factor, Program};
use crate::operators::fused::DENSE;
use crate::operators::{OPSETS, Operator};
use crate::{Attribute, Block, Constants, Graph, Id, Model, Node, Port, passes};

/// What is known of a value before any run.
#[derive(Clone)]
struct Value {
    id: Id,
    dtype: DType,
    /// If it is weights, or a matrix of them transposed.
    weights: Option<Weights>,
    last_side: Option<usize>,
}

#[derive(Clone)]
struct Weights {
    /// Its place among the inputs.
    input: usize,
    is_transposed: bool,
    /// Before any transposition.
    shape: Dims,
}

impl Value {
    /// The weights that this is, or that its transpose is, if they are a matrix.
    fn matrix(&self, turns: bool) -> Option<Weights> {
        let weights = self.weights.clone().filter(|it| it.shape.len() == 2)?;
        Some(Weights { is_transposed: weights.is_transposed != turns, ..weights })
    }

    /// If it is weights as they were given.
    fn shape(&self) -> Option<&[usize]> {
        self.weights.as_ref().filter(|it| !it.is_transposed).map(|it| it.shape.as_slice())
    }

    fn is_row_of(&self, len: usize) -> bool {
        matches!(self.shape(), Some(&[side] | &[1, side]) if side == len)
    }
}

impl Weights {
    fn columns(&self) -> usize {
        self.shape[usize::from(!self.is_transposed)]
    }
}

/// A node that goes through the passes under an [`Alias`].
struct Disguised {
    own: Node,
    operator: &'static Operator,
    inputs: Vec<Option<Id>>,
}

#[derive(Default)]
struct Lowering {
    constants: Constants,
    main: Block,
    values: Vec<Value>,
    /// With the further input of each.
    factors: Vec<(Factor, Id)>,
    /// By their results.
    disguised: HashMap<Id, Disguised>,
}

pub fn lower(records: Records) -> Result<Program> {
    let mut lowering = Lowering::default();
    for record in records {
        lowering.add(record?)?;
    }
    let Lowering { constants, mut main, factors, mut disguised, .. } = lowering;
    let (factors, further_inputs): (Vec<_>, Vec<_>) = factors.into_iter().unzip();
    main.inputs.extend(further_inputs);
    let port = |_| Port { name: String::new(), dtype: None, shape: None };
    let (inputs, outputs) = (main.inputs.iter().map(port), main.outputs.iter().map(port));
    let mut graph = Graph { inputs: inputs.collect(), outputs: outputs.collect(), constants, main };
    passes::optimise(&mut graph)?;
    for node in &mut graph.main.nodes {
        if let &[Some(result)] = node.outputs.as_slice()
            && let Some(was) = disguised.remove(&result)
            && node.is(was.operator.name)
            && node.inputs == was.inputs
        {
            *node = was.own;
        }
    }
    Ok(Program { model: Model::as_written(graph)?, factors })
}

fn node(
    operator: &'static Operator,
    inputs: &[Id],
    attributes: Vec<(&str, Attribute)>,
    outputs: &[Id],
) -> Node {
    Node {
        operator,
        name: String::new(),
        opset: *OPSETS.end(),
        attributes: attributes.into_iter().map(|(name, it)| (name.to_owned(), it)).collect(),
        inputs: inputs.iter().copied().map(Some).collect(),
        outputs: outputs.iter().copied().map(Some).collect(),
        last_uses: Vec::new(),
    }
}

fn node_of(operator: &'static Operator, call: OpCall, inputs: &[Id], outputs: &[Id]) -> Node {
    node(operator, inputs, vec![(CALL, Attribute::Op(call.into()))], outputs)
}

fn ids(values: &[Value]) -> Vec<Id> {
    values.iter().map(|value| value.id).collect()
}

impl Lowering {
    fn add(&mut self, record: Record) -> Result<()> {
        match record {
            Record::Input(dtype) => self.add_input(dtype, None)?,
            Record::Weights(dtype, shape) => self.add_input(dtype, Some(shape))?,
            Record::Number(dtype, number) => {
                let id = self.number(dtype, number)?;
                self.define(id, dtype);
            }
            Record::Op(inputs, call) => {
                let inputs = inputs.into_iter().map(|number| self.value(number));
                self.add_op(call, &inputs.collect::<Result<Vec<_>>>()?)?;
            }
            Record::Output(number) => self.main.outputs.push(self.value(number)?.id),
        }
        Ok(())
    }

    fn value(&self, number: usize) -> Result<Value> {
        self.values.get(number).cloned().ok_or_else(|| invalid!("value {number} is not defined"))
    }

    /// Gives a value the next number.
    fn define(&mut self, id: Id, dtype: DType) -> &mut Value {
        self.values.push(Value { id, dtype, weights: None, last_side: None });
        self.values.last_mut().expect("it was just added")
    }

    fn add_input(&mut self, dtype: DType, shape: Option<Dims>) -> Result<()> {
        let (id, input) = (self.constants.add(None)?, self.main.inputs.len());
        self.main.inputs.push(id);
        self.define(id, dtype).weights =
            shape.map(|shape| Weights { input, is_transposed: false, shape });
        Ok(())
    }

    fn number(&mut self, dtype: DType, number: f64) -> Result<Id> {
        let number = Context::default().duplicate(View::scalar(&number), dtype, Order::RowMajor)?;
        self.constants.add(Some(number.freeze()))
    }

    /// Adds a node that has one result.
    fn push(
        &mut self,
        operator: &'static Operator,
        inputs: &[Id],
        attributes: Vec<(&str, Attribute)>,
    ) -> Result<Id> {
        let id = self.constants.add(None)?;
        self.main.nodes.push(node(operator, inputs, attributes, &[id]));
        Ok(id)
    }

    fn add_op(&mut self, call: OpCall, inputs: &[Value]) -> Result<()> {
        let ([x, others @ ..], &[dtype]) = (inputs, call.results.as_slice()) else {
            return self.add_as(&OP, call, inputs);
        };
        let is_real = dtype == dtype.real() && inputs.iter().all(|input| input.dtype == dtype);
        match (call.op.name, others) {
            ("reshape" | "reshapeas" | "flatten_2d" | "squeeze" | "expand_dims", _)
                if x.dtype == dtype =>
            {
                self.add_as(&RESHAPED, call, inputs)
            }
            ("permute" | "transpose", _) if x.dtype == dtype => {
                let turns = others.is_empty() && matches!(call.ints.as_slice(), [] | [1, 0]);
                self.add_as(&PERMUTED, call, inputs)?;
                self.latest().weights = x.matrix(true).filter(|_| turns);
                Ok(())
            }
            _ if !is_real => self.add_as(&OP, call, inputs),
            ("matmul", [y]) => self.add_product(call, x, y),
            ("xw_plus_b", [weights, bias]) => {
                let matrix = weights.matrix(call.ints.first() == Some(&1));
                match matrix.filter(|it| bias.is_row_of(it.columns())) {
                    Some(matrix) => self.add_dense(x, &matrix, Some(bias)),
                    None => self.add_as(&OP, call, inputs),
                }
            }
            ("conv2d", [weights, bias @ ..]) => {
                let fits = |(axes, _): &([usize; 4], Alias)| {
                    let filters = weights.shape().map_or(0, |shape| shape[axes[0]]);
                    bias.len() <= 1 && bias.iter().all(|bias| bias.is_row_of(filters))
                };
                match weights.shape().and_then(|it| convolution(&call.ints, it)).filter(fits) {
                    Some((axes, conv)) => self.add_convolution(conv, axes, inputs),
                    None => self.add_as(&OP, call, inputs),
                }
            }
            // Its flag puts the channels first. It takes no bias that would only broadcast.
            ("biasadd", [bias])
                if call.flags.first().is_none_or(|&flag| flag == 0)
                    && x.last_side.is_some_and(|side| bias.shape() == Some(&[side])) =>
            {
                self.add_under(Alias::named("Add"), call, ids(inputs))
            }
            _ => match alias_of(&call, inputs.len()) {
                Some(alias) => self.add_under(alias, call, ids(inputs)),
                None => self.add_as(&OP, call, inputs),
            },
        }
    }

    fn latest(&mut self) -> &mut Value {
        self.values.last_mut().expect("a value was just defined")
    }

    fn add_as(
        &mut self,
        operator: &'static Operator,
        call: OpCall,
        inputs: &[Value],
    ) -> Result<()> {
        let mut outputs = Vec::new();
        for &dtype in &call.results {
            let id = self.constants.add(None)?;
            outputs.push(self.define(id, dtype).id);
        }
        self.main.nodes.push(node_of(operator, call, &ids(inputs), &outputs));
        Ok(())
    }

    fn add_under(&mut self, alias: Alias, call: OpCall, own_inputs: Vec<Id>) -> Result<()> {
        let (Alias { operator, number, attributes }, dtype) = (alias, call.results[0]);
        let mut inputs = own_inputs.clone();
        inputs.extend(number.map(|number| self.number(dtype, number)).transpose()?);
        let id = self.push(operator, &inputs, attributes)?;
        self.define(id, dtype);
        let (own, inputs) = (node_of(&OP, call, &own_inputs, &[id]), inputs.into_iter().map(Some));
        self.disguised.insert(id, Disguised { own, operator, inputs: inputs.collect() });
        Ok(())
    }

    /// The integers say whether to transpose x, y and the result. The floats are alpha and beta.
    fn add_product(&mut self, mut call: OpCall, x: &Value, y: &Value) -> Result<()> {
        let [turns_x, turns_y, turns_result] =
            [0, 1, 2].map(|place| call.ints.get(place).is_some_and(|&flag| flag != 0));
        if turns_result || !matches!(call.floats.as_slice(), [] | [1.0] | [1.0, 0.0]) {
            return self.add_as(&OP, call, &[x.clone(), y.clone()]);
        }
        if let Some(matrix) = y.matrix(turns_y).filter(|_| !turns_x) {
            return self.add_dense(x, &matrix, None);
        }
        let mut factor = |value: &Value, turns| match turns {
            true => self.push(&TURNED, &[value.id], Vec::new()),
            false => Ok(value.id),
        };
        let factors = vec![factor(x, turns_x)?, factor(y, turns_y)?];
        call.ints.clear();
        self.add_under(Alias::named("MatMul"), call, factors)
    }

    fn add_convolution(&mut self, conv: Alias, axes: [usize; 4], inputs: &[Value]) -> Result<()> {
        let (mut ids, axes) = (ids(inputs), Attribute::Ints(axes.map(|axis| axis as i64).into()));
        ids[1] = self.push(Alias::named("Transpose").operator, &[ids[1]], vec![("perm", axes)])?;
        let id = self.push(conv.operator, &ids, conv.attributes)?;
        self.define(id, inputs[0].dtype);
        Ok(())
    }

    /// Only `xw_plus_b` has a bias of its own, and it takes no x but a matrix.
    fn add_dense(&mut self, x: &Value, weights: &Weights, bias: Option<&Value>) -> Result<()> {
        let &Weights { input, is_transposed, .. } = weights;
        let is_same =
            |(it, _): &(Factor, Id)| it.input == input && it.is_transposed == is_transposed;
        let place = self.factors.iter().position(is_same).unwrap_or(self.factors.len());
        if place == self.factors.len() {
            let factor = Factor { input, is_transposed, is_wanted: Arc::default() };
            self.factors.push((factor, self.constants.add(None)?));
        }
        let (factor, laid_out) = &self.factors[place];
        let attributes = vec![
            ("transposed", Attribute::Int(is_transposed.into())),
            ("takes_matrix", Attribute::Int(bias.is_some().into())),
            ("wanted", Attribute::Signal(Arc::clone(&factor.is_wanted))),
        ];
        let panels = self.push(&PANELS, &[x.id, self.main.inputs[input], *laid_out], attributes)?;
        let inputs: Vec<Id> = [x.id, panels].into_iter().chain(bias.map(|it| it.id)).collect();
        let columns = weights.columns();
        let id = self.push(&DENSE, &inputs, vec![("columns", Attribute::Int(columns as i64))])?;
        self.define(id, x.dtype).last_side = Some(columns);
        Ok(())
    }
}
