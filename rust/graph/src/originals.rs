//! Gives a graph's constants back as they were before the passes. Large weights are not kept twice:
//! what the passes made of them is undone.

use std::collections::HashMap;

use nd4rs_core::memory::scratch;
use nd4rs_core::{DType, Result, invalid};
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_op::array::Array;
use nd4rs_spec::formulas::arithmetic::{AFFINE, DIVIDE, MULTIPLY};
use nd4rs_spec::formulas::math::SQRT;

use crate::arrays::{Arrays, apply, size};
use crate::operators::fused::DENSE;
use crate::operators::norms::EPSILON;
use crate::{Block, Constants, Graph, Id, Model, Node, passes};

/// Within it, a batch norm's gains and variances scale no weight to nothing or to infinity.
const HARMLESS: std::ops::RangeInclusive<f64> = 1e-12..=1e12;

/// How a constant was made of some weights.
#[derive(Clone, Copy)]
enum Change {
    Transposed,
    Packed { columns: usize, is_transposed: bool },
    Scaled { gain: Id, variance: Id, epsilon: f64 },
}

/// For each constant that the passes may have dropped, what took its place and how.
pub struct Originals(HashMap<Id, (Id, Change)>);

/// A node whose weights a pass may replace. Its number stands in for its name meanwhile, since that
/// is all that the passes leave as it is.
struct Watched {
    name: String,
    weights: Id,
    /// Its second input: the weights, or their transpose.
    factor: Id,
    scaling: Option<Change>,
    /// For a product, whether it multiplies by the weights' transpose.
    is_transposed: bool,
}

fn for_each_node(block: &mut Block, visit: &mut dyn FnMut(&mut Node)) {
    for node in &mut block.nodes {
        visit(node);
        node.blocks_mut().for_each(|inner| for_each_node(inner, visit));
    }
}

impl Originals {
    /// As [`Model::new`]. A constant that only folding drops is kept beside what it was folded into.
    pub fn with_model(mut graph: Graph) -> Result<(Self, Model)> {
        let mut survey = Survey::new(&graph.constants)?;
        for_each_node(&mut graph.main, &mut |node| survey.note(node));
        let mut watched = Vec::new();
        for_each_node(&mut graph.main, &mut |node| {
            watched.extend(survey.watch(node, watched.len()))
        });
        watched.iter().for_each(|it| survey.is_kept[it.weights] = false);
        // No pass drops an output.
        let (outputs, is_kept) = (graph.main.outputs.len(), survey.is_kept);
        graph.main.outputs.extend((0..is_kept.len()).filter(|&id| is_kept[id]));
        passes::optimise(&mut graph)?;
        graph.main.outputs.truncate(outputs);
        let turned = watched.iter().filter(|it| it.factor != it.weights);
        let mut changes: HashMap<_, _> =
            turned.map(|it| (it.weights, (it.factor, Change::Transposed))).collect();
        for_each_node(&mut graph.main, &mut |node| {
            let number = node.name.strip_prefix('\0').and_then(|it| it.parse::<usize>().ok());
            if let Some(it) = number.and_then(|number| watched.get_mut(number)) {
                node.name = std::mem::take(&mut it.name);
                changes.extend(it.change_in(node).map(|change| (it.weights, change)));
            }
        });
        Ok((Self(changes), Model::as_written(graph)?))
    }

    /// Weights that took in a batch norm may be off by a unit in the last place.
    pub fn get<'a>(&self, model: &'a Model, cx: &'a Context, id: Id) -> Result<Array<'a>> {
        let constant = |id: Id| {
            let constants = model.constants();
            let view = (id < constants.id_count()).then(|| constants.get(id)).flatten();
            view.map(|it| Array::of(cx, it)).ok_or_else(|| invalid!("a constant has no value"))
        };
        let (Err(_), Some(&(heir, change))) = (constant(id), self.0.get(&id)) else {
            return constant(id);
        };
        let heir = constant(heir)?;
        match change {
            Change::Transposed => heir.transposed(),
            Change::Packed { columns, is_transposed } => {
                let [panels, depth, width] = heir.sides()?;
                let padded = heir.permuted(&[1, 0, 2])?.shaped(&[depth, panels * width])?;
                padded.range(1, 0, columns)?.permuted(if is_transposed { &[1, 0] } else { &[0, 1] })
            }
            Change::Scaled { gain, variance, epsilon } => {
                let mut by_filter = vec![1; heir.rank()];
                by_filter[0] = heir.shape()[0];
                let term = |id| constant(id)?.shaped(&by_filter)?.cast(DType::F64);
                let padded = apply(&AFFINE, &[&term(variance)?], &[1.0, epsilon])?;
                let inverse =
                    apply(&DIVIDE, &[&apply(&SQRT, &[&padded], &[])?, &term(gain)?], &[])?;
                apply(&MULTIPLY, &[&heir.cast(DType::F64)?, &inverse], &[])?.cast(heir.dtype())
            }
        }
    }
}

impl Watched {
    fn change_in(&self, node: &Node) -> Option<(Id, Change)> {
        let change = if node.is(DENSE.name) {
            let columns = node.needed_int("columns").and_then(size).ok()?;
            Change::Packed { columns, is_transposed: self.is_transposed }
        } else {
            self.scaling?
        };
        Some((node.input(1).filter(|&id| id != self.weights)?, change))
    }
}

/// What is known of the values before the passes.
struct Survey<'c> {
    constants: &'c Constants,
    /// Whether each is a constant that some node reads.
    is_kept: Vec<bool>,
    /// Whether each follows from constants alone.
    is_fixed: Vec<bool>,
    /// The ranks of the results of `Constant` nodes.
    ranks: HashMap<Id, usize>,
    /// The constant matrix of which each is the transpose.
    transposes: HashMap<Id, Id>,
    /// For the input of each batch norm, its result, and its scaling if that can be undone.
    norms: HashMap<Id, (Id, Option<Change>)>,
}

impl<'c> Survey<'c> {
    fn new(constants: &'c Constants) -> Result<Self> {
        let ids = 0..constants.id_count();
        Ok(Self {
            constants,
            is_kept: scratch::filled(false, ids.len())?,
            is_fixed: scratch::collect(ids.map(|id| constants.get(id).is_some()))?,
            ranks: HashMap::new(),
            transposes: HashMap::new(),
            norms: HashMap::new(),
        })
    }

    fn rank_of_constant(&self, id: Id) -> Option<usize> {
        self.constants.get(id).map(|it| it.rank()).or(self.ranks.get(&id).copied())
    }

    fn note(&mut self, node: &mut Node) {
        let mut is_fixed = node.blocks_mut().next().is_none();
        for &id in node.inputs.iter().flatten() {
            is_fixed &= self.is_fixed[id];
            self.is_kept[id] = self.rank_of_constant(id).is_some();
        }
        node.outputs.iter().flatten().for_each(|&id| self.is_fixed[id] = is_fixed);
        let Some(&Some(result)) = node.outputs.first() else { return };
        match (node.operator.name, node.input(0)) {
            ("Constant", _) => {
                let tensor = node.tensor("value").ok().flatten();
                self.ranks.insert(result, tensor.map_or(0, |it| it.rank()));
            }
            ("Transpose", Some(id)) if self.rank_of_constant(id) == Some(2) => {
                if matches!(node.ints("perm"), Ok(None | Some([1, 0]))) {
                    self.transposes.insert(result, id);
                }
            }
            ("BatchNormalization", Some(id)) => {
                self.norms.insert(id, (result, self.scaling_by(node)));
            }
            _ => {}
        }
    }

    fn scaling_by(&self, norm: &Node) -> Option<Change> {
        let (gain, variance) = (norm.input(1)?, norm.input(4)?);
        let epsilon = norm.float_or("epsilon", EPSILON).ok()?;
        let values = |id| elements_of::<f64>(self.constants.get(id)?).ok();
        let is_harmless = values(gain)?.iter().all(|it| HARMLESS.contains(&it.abs()))
            && values(variance)?.iter().all(|it| HARMLESS.contains(&(it + epsilon)));
        is_harmless.then_some(Change::Scaled { gain, variance, epsilon })
    }

    fn watch(&self, node: &mut Node, number: usize) -> Option<Watched> {
        // No name from a file is then taken for a number.
        if node.name.starts_with('\0') {
            node.name.replace_range(..1, " ");
        }
        let factor =
            node.input(1).filter(|_| node.input(0).is_some_and(|id| !self.is_fixed[id]))?;
        let source = self.transposes.get(&factor).copied();
        let (weights, scaling) = match node.operator.name {
            "MatMul" | "Gemm" => (source.unwrap_or(factor), None),
            "Conv" => {
                let (result, scaling) = *self.norms.get(&(*node.outputs.first()?)?)?;
                // A second norm would be folded in too.
                (factor, Some(scaling.filter(|_| !self.norms.contains_key(&result))?))
            }
            _ => return None,
        };
        self.rank_of_constant(weights)?;
        let is_transposed = node.flag("transB").ok()? != source.is_some();
        let name = std::mem::replace(&mut node.name, format!("\0{number}"));
        Some(Watched { name, weights, factor, scaling, is_transposed })
    }
}
