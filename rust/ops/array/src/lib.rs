//! The ops behind ND4J's array API, a folder for each family.

mod diagnostic;
mod elementwise;
mod random;
mod reduce;

use nd4rs_op::Op;

pub static TABLES: &[&[Op]] = &[
    diagnostic::OPS,
    elementwise::binary::OPS,
    elementwise::custom::OPS,
    elementwise::transform::OPS,
    random::OPS,
    reduce::OPS,
];
