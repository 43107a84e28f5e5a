//! A graph that is ready to run.

use nd4rs_core::{Error, ErrorKind, Output, Result, View, device, ensure};
use nd4rs_dispatch::Context;
use nd4rs_op::array::Array;

use crate::run::Frame;
use crate::{Graph, Node, Port, passes, placement};

/// Any number of threads may run it at once.
pub struct Model(Graph);

impl Model {
    pub fn new(mut graph: Graph) -> Result<Self> {
        passes::optimise(&mut graph)?;
        Self::as_written(graph)
    }

    /// Runs no pass, so that tests can compare.
    pub fn as_written(mut graph: Graph) -> Result<Self> {
        passes::mark_last_uses(&mut graph.main);
        if device::has_gpu() {
            placement::place_constants(&mut graph.constants)?;
        }
        Ok(Self(graph))
    }

    pub fn inputs(&self) -> &[Port] {
        &self.0.inputs
    }

    pub fn outputs(&self) -> &[Port] {
        &self.0.outputs
    }

    pub(crate) fn constants(&self) -> &crate::Constants {
        &self.0.constants
    }

    /// The operator of each node that is outside any inner block.
    pub fn operators(&self) -> impl Iterator<Item = &'static str> {
        self.0.main.nodes.iter().map(Node::label)
    }

    /// An output may have any strides, and may be a view of an input or of the model.
    pub fn run<'a>(&'a self, cx: &'a Context, inputs: &[View<'a>]) -> Result<Vec<Array<'a>>> {
        ensure!(inputs.len() == self.inputs().len(), "{} inputs are needed", self.inputs().len());
        for (port, &input) in self.inputs().iter().zip(inputs) {
            if !port.admits(input) {
                let message =
                    format_args!("Input '{}' must be {port}, but is {input:?}", port.name);
                return Err(Error::new(ErrorKind::IllegalArgument, message));
            }
        }
        let inputs = inputs.iter().map(|&input| Array::of(cx, input)).collect();
        Frame::new(cx, &self.0.constants)?.run(&self.0.main, inputs)
    }

    /// Copies an output of [`Self::run`], on the side that has it.
    pub fn deliver(output: &Array, target: Output) -> Result<()> {
        let cx = output.cx();
        let copy = || cx.copy(output.view(), target);
        if output.view().is_fresh_on_host() {
            return cx.beside_gpu(copy);
        }
        placement::counting_fallback(cx, "Identity", copy)
    }
}
