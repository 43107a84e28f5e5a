//! Reads ONNX files into graphs. It trusts nothing in a file: each size is checked against the bytes
//! that exist, and all memory counts against the limit.

mod build;
mod decode;
mod order;
mod outline;
pub mod proto;
mod scope;
mod source;
mod tensors;

use std::fs::File;
use std::io::Cursor;
use std::path::Path;

use nd4rs_core::{Error, Result, ensure, invalid};
use nd4rs_graph::Graph;

use self::source::Source;

/// A file's graph.
pub struct Contents {
    pub graph: Graph,
    /// Its nodes and names, in a form that outlasts the passes.
    pub outline: Vec<u8>,
}

/// External data must be in the file's folder.
pub fn read_file(path: &Path) -> Result<Contents> {
    ensure!(!path.is_dir(), "it is a folder, so name the model's file in it");
    read(Source::new(&mut File::open(path).map_err(io_error)?, Some(path))?)
}

/// There can be no external data.
pub fn read_bytes(file: &[u8]) -> Result<Contents> {
    read(Source::new(&mut Cursor::new(file), None)?)
}

fn read(mut source: Source) -> Result<Contents> {
    let model = decode::model(&mut source)?;
    let (graph, names) = build::graph(&model, source)?;
    Ok(Contents { outline: outline::of(&graph, &names)?, graph })
}

fn io_error(cause: std::io::Error) -> Error {
    invalid!("{cause}")
}
