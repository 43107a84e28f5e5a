//! Reads ONNX files into graphs. It trusts nothing in a file: each size is checked against the bytes
//! that exist, and all memory counts against the limit.

mod build;
mod decode;
mod order;
pub mod proto;
mod scope;
mod tensors;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use nd4rs_core::{Error, Result, ensure, invalid};
use nd4rs_formats::Bytes;
use nd4rs_graph::Graph;

/// Protocol Buffers' own limit. Larger models keep their weights in other files.
const MOST_BYTES: u64 = i32::MAX as u64;

/// External data must be in the file's folder.
pub fn read_file(path: &Path) -> Result<Graph> {
    let mut file = File::open(path).map_err(io_error)?;
    let len = file.metadata().map_err(io_error)?.len();
    ensure!(len <= MOST_BYTES, "it has {len} bytes, and an ONNX file has at most {MOST_BYTES}");
    let mut bytes = Bytes::new(len as usize)?;
    file.read_exact(&mut bytes).map_err(io_error)?;
    build::graph(decode::model(bytes)?, Some(path))
}

/// There can be no external data.
pub fn read_bytes(bytes: Bytes) -> Result<Graph> {
    build::graph(decode::model(bytes)?, None)
}

fn io_error(cause: std::io::Error) -> Error {
    invalid!("{cause}")
}
