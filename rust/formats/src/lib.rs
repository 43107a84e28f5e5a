//! Readers and writers of other programs' array files. A reader trusts nothing in its input: it
//! checks each promise against the bytes that exist before it allocates, it stays within the limit
//! on memory, and its errors name the cause.

mod bytes;
pub mod npy;
pub mod npz;
pub mod safetensors;
pub mod table;
pub mod text;
pub mod utf8;

use std::io;

pub use bytes::Bytes;
use nd4rs_core::{Error, invalid};

fn io_error(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::UnexpectedEof => invalid!("it is truncated"),
        _ => invalid!("{cause}"),
    }
}

/// The start of some input, for a message.
fn excerpt(text: &str) -> String {
    text.trim()
        .chars()
        .take(80)
        .flat_map(char::escape_debug)
        .collect::<String>()
        .replace("\\'", "'")
}
