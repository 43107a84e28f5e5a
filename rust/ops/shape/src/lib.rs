//! The ops that make arrays or move their elements, a folder for each family.

mod axes;
mod graph;
mod index;
mod join;
mod make;
mod merge;
mod order;
mod view;

use nd4rs_op::Op;

pub static TABLES: &[&[Op]] =
    &[graph::OPS, index::OPS, join::OPS, make::OPS, merge::OPS, order::OPS, view::OPS];
