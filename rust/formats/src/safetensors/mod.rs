//! Hugging Face's format of named arrays: the length of a JSON header, the header, and the elements.
//! A checkpoint in shards has an index too, which names each array's file.

mod reader;
mod writer;

use nd4rs_core::DType;
pub use reader::{Array, read, read_file};
use safetensors::Dtype;
pub use writer::{write, write_shards};

const _: () = assert!(cfg!(target_endian = "little"), "a file's bytes are taken as they are");

const INDEX_SUFFIX: &str = ".safetensors.index.json";

const TYPES: [(DType, Dtype); 13] = [
    (DType::Bool, Dtype::BOOL),
    (DType::F16, Dtype::F16),
    (DType::BF16, Dtype::BF16),
    (DType::F32, Dtype::F32),
    (DType::F64, Dtype::F64),
    (DType::I8, Dtype::I8),
    (DType::I16, Dtype::I16),
    (DType::I32, Dtype::I32),
    (DType::I64, Dtype::I64),
    (DType::U8, Dtype::U8),
    (DType::U16, Dtype::U16),
    (DType::U32, Dtype::U32),
    (DType::U64, Dtype::U64),
];
