//! A graph of operators, which have ONNX's names and meanings and run on the kernels of all other
//! ops. A front end builds a [`Graph`], and [`Model::new`] readies it for any number of threads.

mod arrays;
mod call;
mod control;
mod ir;
mod model;
mod node;
pub mod operators;
mod originals;
mod passes;
mod placement;
pub mod program;
mod run;

pub use control::DECLARED_OUTPUTS;
pub use ir::{Block, Constants, Graph, Id, Port, Side, dtype_of_code};
pub use model::Model;
pub use node::{Attribute, Node};
pub use originals::Originals;
pub use placement::cpu_fallbacks;
