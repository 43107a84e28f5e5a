//! Replaces nodes, and drops whatever then has no use.

use std::collections::HashMap;

use nd4rs_core::memory::scratch;
use nd4rs_core::{Constant, Order, Result, View};
use nd4rs_dispatch::{Context, fetch};

use crate::operators::Operator;
use crate::{Attribute, Block, Constants, Id, Node};

/// It is shown each node in turn by its place, and may replace that.
pub type Rule<'r> = dyn FnMut(&mut Editor, usize) -> Result<()> + 'r;

pub struct Editor<'g> {
    constants: &'g mut Constants,
    /// For each value, throughout the graph.
    uses: Vec<usize>,
    /// Those of the block that is being rewritten, with gaps where some have gone.
    nodes: Vec<Option<Node>>,
    producers: HashMap<Id, usize>,
}

impl<'g> Editor<'g> {
    pub fn new(constants: &'g mut Constants, main: &Block) -> Result<Self> {
        let mut uses = scratch::filled(0, constants.id_count())?;
        main.for_each_use(&mut |id| uses[id] += 1);
        (0..uses.len()).filter(|&id| uses[id] == 0).for_each(|id| constants.set(id, None));
        Ok(Self { constants, uses, nodes: Vec::new(), producers: HashMap::new() })
    }

    /// Applies a rule to a block, and to all inside it.
    pub fn rewrite(&mut self, block: &mut Block, rule: &mut Rule) -> Result<()> {
        self.nodes = scratch::collect(block.nodes.drain(..).map(Some))?;
        self.producers.clear();
        for (place, node) in self.nodes.iter().flatten().enumerate() {
            self.producers.extend(node.outputs.iter().flatten().map(|&id| (id, place)));
        }
        for place in 0..self.nodes.len() {
            if self.is_unused(place) {
                self.remove(place);
            } else if self.nodes[place].is_some() {
                rule(self, place)?;
            }
        }
        block.nodes.extend(self.nodes.drain(..).flatten());
        block
            .nodes
            .iter_mut()
            .flat_map(Node::blocks_mut)
            .try_for_each(|inner| self.rewrite(inner, rule))
    }

    pub fn node(&self, place: usize) -> &Node {
        self.nodes[place].as_ref().expect("a node is there")
    }

    /// The place of the node in this block that gives this value and no other.
    pub fn producer(&self, id: Id) -> Option<usize> {
        let place = *self.producers.get(&id)?;
        (self.nodes[place].as_ref()?.outputs == [Some(id)]).then_some(place)
    }

    /// As [`Self::producer`], if the value has one use.
    pub fn sole_producer(&self, id: Id) -> Option<usize> {
        self.producer(id).filter(|_| self.uses[id] == 1)
    }

    pub fn constant(&self, id: Id) -> Option<View<'_>> {
        self.constants.get(id)
    }

    /// The value of a constant float that has no axes, so that it broadcasts nothing.
    pub fn scalar(&self, id: Id) -> Option<f64> {
        let constant = self.constant(id).filter(|it| it.rank() == 0 && it.dtype().is_float())?;
        let mut value = [0.0];
        fetch(constant, &mut value).ok().map(|()| value[0])
    }

    pub fn add_constant(&mut self, constant: Constant) -> Result<Id> {
        scratch::push(&mut self.uses, 0)?;
        self.constants.add(Some(constant))
    }

    /// Makes a node's results constants, and removes it.
    pub fn settle(&mut self, place: usize, results: Vec<Constant>) {
        for (id, result) in self.node(place).outputs.clone().into_iter().zip(results) {
            if let Some(id) = id.filter(|&id| self.uses[id] > 0) {
                self.constants.set(id, Some(result));
            }
        }
        self.remove(place);
    }

    /// Has another operator give a node's results.
    pub fn replace(
        &mut self,
        place: usize,
        operator: &'static Operator,
        inputs: &[Option<Id>],
        attributes: Vec<(&str, Attribute)>,
    ) {
        let attributes = attributes.into_iter().map(|(name, it)| (name.to_owned(), it)).collect();
        self.edit(place, |node| {
            (node.operator, node.inputs, node.attributes) = (operator, inputs.to_vec(), attributes);
        });
    }

    /// Has the sole producer of one of its inputs, once changed, give a node's results in its place.
    pub fn merge(&mut self, producer: usize, place: usize, change: impl FnOnce(&mut Node)) {
        let mut merged = self.nodes[producer].take().expect("a node is there");
        let earlier_inputs = merged.inputs.clone();
        change(&mut merged);
        self.edit(place, |node| {
            *node = Node { outputs: std::mem::take(&mut node.outputs), ..merged }
        });
        self.release(earlier_inputs.into_iter().flatten().collect());
    }

    pub fn edit(&mut self, place: usize, change: impl FnOnce(&mut Node)) {
        let node = self.nodes[place].as_mut().expect("a node is there");
        let earlier_inputs = node.inputs.iter().flatten().copied().collect();
        change(node);
        node.inputs.iter().flatten().for_each(|&id| self.uses[id] += 1);
        self.release(earlier_inputs);
    }

    /// So that an operator need not work them out. Their places stay, since `Split` counts those.
    pub fn drop_unused_outputs(&mut self, place: usize) -> Result<()> {
        for output in &mut self.nodes[place].as_mut().expect("a node is there").outputs {
            output.take_if(|id| self.uses[*id] == 0);
        }
        Ok(())
    }

    fn is_unused(&self, place: usize) -> bool {
        let is_unused = |node: &Node| node.outputs.iter().flatten().all(|&id| self.uses[id] == 0);
        self.nodes[place].as_ref().is_some_and(is_unused)
    }

    fn remove(&mut self, place: usize) {
        let mut read = Vec::new();
        self.take_out(place, &mut read);
        self.release(read);
    }

    fn take_out(&mut self, place: usize, read: &mut Vec<Id>) {
        self.nodes[place].take().expect("a node is there").for_each_use(&mut |id| read.push(id));
    }

    /// Ends one use of each value.
    fn release(&mut self, mut ids: Vec<Id>) {
        while let Some(id) = ids.pop() {
            self.uses[id] -= 1;
            if self.uses[id] == 0 {
                self.constants.set(id, None);
                if let Some(&place) =
                    self.producers.get(&id).filter(|&&place| self.is_unused(place))
                {
                    self.take_out(place, &mut ids);
                }
            }
        }
    }
}

/// A row-major copy.
pub fn frozen(array: View) -> Result<Constant> {
    Ok(Context::default().duplicate(array, array.dtype(), Order::RowMajor)?.freeze())
}
