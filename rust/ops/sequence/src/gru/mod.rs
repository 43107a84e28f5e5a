//! Gated recurrent units. Gates lie in the order reset, update, candidate, and the update gate
//! keeps the old state.

mod cell;
mod layer;

use nd4rs_op::Op;
use nd4rs_op::plan::Planned;

pub static OPS: &[Op] = &[
    Op::custom("gru", &Planned(layer::forward)).inputs(5),
    Op::custom("gru_bp", &Planned(layer::gradients)).inputs(6).outputs(5),
    Op::custom("gruCell", &Planned(cell::forward)).inputs(6).outputs(4),
    Op::custom("gruCell_bp", &Planned(cell::gradients)).inputs(10).outputs(6),
];
