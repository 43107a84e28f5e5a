//! Threshold, bitmap and lossy encodings of HALF, BFLOAT16, FLOAT and DOUBLE views.
//!
//! Messages come from other machines, so every entry point checks all of its operands before it
//! writes any, and answers a fault with an error. An element's position is its place in memory
//! order, gaps not counted.

pub mod bitmap;
mod bits;
pub mod flexible;
pub mod float8;
mod header;
pub mod lossy;
mod packed;
mod real;
mod tasks;
pub mod threshold;

pub use header::{Format, HEADER_WORDS, Header, check_message, check_source};
pub use packed::{Copier, Packed, memory_order};
