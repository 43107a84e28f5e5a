//! Parses a file's bytes. prost refuses messages that nest more than 100 deep, but allocates
//! whatever they need, and two bytes can be a whole node. So its input ends if memory runs out.

use nd4rs_core::memory::ensure_room_for;
use nd4rs_core::{Error, Result, invalid};
use prost::Message;
use prost::bytes::{Buf, Bytes};

use crate::proto::Model;

/// The memory is looked at after so many bytes,
const BYTES_BETWEEN_LOOKS: usize = 4 << 10;
/// and must have room for what the next could become.
const HEADROOM: usize = 256 * BYTES_BETWEEN_LOOKS;

struct Owner(nd4rs_formats::Bytes);

impl AsRef<[u8]> for Owner {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

struct Input {
    rest: Bytes,
    unwatched: usize,
    refusal: Option<Error>,
}

impl Buf for Input {
    fn remaining(&self) -> usize {
        self.rest.len()
    }

    fn chunk(&self) -> &[u8] {
        &self.rest
    }

    fn advance(&mut self, count: usize) {
        self.rest.advance(count);
        self.unwatched += count;
        if self.unwatched >= BYTES_BETWEEN_LOOKS {
            self.unwatched = 0;
            if let Err(refusal) = ensure_room_for::<u8>(HEADROOM) {
                self.refusal = Some(refusal);
                self.rest.clear();
            }
        }
    }

    /// Weights stay where they lie.
    fn copy_to_bytes(&mut self, len: usize) -> Bytes {
        self.rest.split_to(len)
    }
}

pub fn model(file: nd4rs_formats::Bytes) -> Result<Model> {
    if file.starts_with(b"version https://git-lfs") {
        return Err(invalid!("it is Git LFS's pointer to a file: run `git lfs pull`"));
    }
    let mut input = Input { rest: Bytes::from_owner(Owner(file)), unwatched: 0, refusal: None };
    let model = Model::decode(&mut input);
    input.refusal.map_or(Ok(()), Err)?;
    model.map_err(|cause| {
        // Its message starts with the path to the fault, which can be long.
        let cause = cause.to_string();
        match cause.rsplit(": ").next().unwrap_or_default() {
            "recursion limit reached" => invalid!("its graphs nest more than 30 deep"),
            fault => invalid!("it is truncated, or is not an ONNX file ({fault})"),
        }
    })
}
