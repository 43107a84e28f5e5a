//! The ops of the encodings.

mod decode;
mod encode;
mod lossy;

use nd4rs_op::Op;

pub static TABLES: &[&[Op]] = &[decode::OPS, encode::OPS, lossy::OPS];
