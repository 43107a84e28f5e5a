//! The custom ops of arithmetic: gradients, reductions, bits, special functions and counts.

mod bits;
mod broadcast;
mod checks;
mod counts;
mod quantise;
mod reduce;
mod special;
mod steps;

use nd4rs_op::Op;

pub static TABLES: &[&[Op]] = &[
    bits::OPS,
    broadcast::OPS,
    checks::OPS,
    counts::OPS,
    quantise::OPS,
    reduce::OPS,
    special::OPS,
];
