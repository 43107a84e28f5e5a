//! Parses a file as it is read, and passes over the weights, so that only their final copies take
//! memory.
//!
//! prost refuses messages that nest more than 100 deep, but allocates whatever they need, and two
//! bytes can be a whole node. So its input ends if memory runs out.

use nd4rs_core::memory::ensure_room_for;
use nd4rs_core::{Error, Result, ensure, invalid};
use prost::Message;
use prost::bytes::{Buf, Bytes};

use crate::proto::Model;
use crate::source::{Source, Span};

/// So many bytes are read at once,
const PIECE_BYTES: u64 = 4 << 10;
/// if there is room for what they could become.
const HEADROOM: usize = 256 * PIECE_BYTES as usize;

struct Input<'s, 'p> {
    source: &'s mut Source<'p>,
    /// What is left of the file.
    rest: Span,
    /// The start of that. It is empty only at the end.
    piece: Bytes,
    failure: Option<Error>,
}

impl Input<'_, '_> {
    fn next_piece(&mut self) -> Result<Bytes> {
        ensure_room_for::<u8>(HEADROOM)?;
        self.source
            .bytes_of(Span { len: self.rest.len.min(PIECE_BYTES), ..self.rest })
            .map(Bytes::from)
    }
}

impl Buf for Input<'_, '_> {
    fn remaining(&self) -> usize {
        self.rest.len as usize
    }

    fn chunk(&self) -> &[u8] {
        &self.piece
    }

    fn advance(&mut self, count: usize) {
        let passed = self.rest.len.min(count as u64);
        self.rest = Span { start: self.rest.start + passed, len: self.rest.len - passed };
        self.piece.advance(count.min(self.piece.len()));
        if self.piece.is_empty() && self.rest.len > 0 {
            match self.next_piece() {
                Ok(piece) => self.piece = piece,
                Err(failure) => (self.failure, self.rest.len) = (Some(failure), 0),
            }
        }
    }

    /// The input may end after prost has seen that there is enough. That is reported afterwards.
    fn try_copy_to_slice(
        &mut self,
        mut target: &mut [u8],
    ) -> Result<(), prost::bytes::TryGetError> {
        while !target.is_empty() && !self.piece.is_empty() {
            let (now, later) = target.split_at_mut(target.len().min(self.piece.len()));
            now.copy_from_slice(&self.piece[..now.len()]);
            self.advance(now.len());
            target = later;
        }
        Ok(())
    }

    /// prost calls this for each field of bytes, and for nothing else. It gets the field's [`Span`].
    fn copy_to_bytes(&mut self, len: usize) -> Bytes {
        let span = Span { len: len as u64, ..self.rest };
        self.advance(len);
        span.encoded()
    }
}

pub fn model(source: &mut Source) -> Result<Model> {
    let mut input = Input { rest: source.whole(), source, piece: Bytes::new(), failure: None };
    input.piece = input.next_piece()?;
    let is_pointer = input.piece.starts_with(b"version https://git-lfs");
    ensure!(!is_pointer, "it is Git LFS's pointer to a file: run `git lfs pull`");
    let model = Model::decode(&mut input);
    input.failure.map_or(Ok(()), Err)?;
    model.map_err(|cause| {
        // Its message starts with the path to the fault, which can be long.
        let cause = cause.to_string();
        match cause.rsplit(": ").next().unwrap_or_default() {
            "recursion limit reached" => invalid!("its graphs nest more than 30 deep"),
            fault => invalid!("it is truncated, or is not an ONNX file ({fault})"),
        }
    })
}
