//! A model's own file, in which any part can be read.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use nd4rs_core::memory::scratch;
use nd4rs_core::{Result, ensure};
use prost::bytes::{Buf, Bytes};

use crate::io_error;

/// Protocol Buffers' own limit. Larger models keep their weights in other files.
const MOST_BYTES: u64 = i32::MAX as u64;

pub trait Input: Read + Seek {}

impl<T: Read + Seek> Input for T {}

pub struct Source<'p> {
    input: &'p mut dyn Input,
    len: u64,
    /// There is none for a file in memory.
    pub path: Option<&'p Path>,
}

/// A part of the file.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub start: u64,
    pub len: u64,
}

impl Span {
    /// As a parsed message has it, in place of those bytes.
    pub fn encoded(self) -> Bytes {
        [self.start, self.len].map(u64::to_be_bytes).concat().into()
    }

    /// That of a field that is absent is empty.
    pub fn of_field(mut field: &[u8]) -> Self {
        if field.is_empty() {
            Self::default()
        } else {
            Self { start: field.get_u64(), len: field.get_u64() }
        }
    }
}

impl<'p> Source<'p> {
    pub fn new(input: &'p mut dyn Input, path: Option<&'p Path>) -> Result<Self> {
        let len = input.seek(SeekFrom::End(0)).map_err(io_error)?;
        ensure!(len <= MOST_BYTES, "it has {len} bytes, and an ONNX file has at most {MOST_BYTES}");
        Ok(Self { input, len, path })
    }

    pub fn whole(&self) -> Span {
        Span { start: 0, len: self.len }
    }

    pub fn read(&mut self, start: u64, target: &mut [u8]) -> Result<()> {
        self.input
            .seek(SeekFrom::Start(start))
            .and_then(|_| self.input.read_exact(target))
            .map_err(io_error)
    }

    pub fn bytes_of(&mut self, span: Span) -> Result<Vec<u8>> {
        let mut bytes = scratch::zeros(span.len as usize)?;
        self.read(span.start, &mut bytes).map(|()| bytes)
    }
}
