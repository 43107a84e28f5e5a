//! Attention, and recurrent cells and layers. All are composed of matrix products, formulas and
//! sums, but for the steps of a layer that is `fused`. `d_x` names the gradient of the loss at `x`.

mod arrays;
mod attention;
mod format;
mod fused;
mod gru;
mod lstm;
mod rnn;
mod schedule;
mod sru;

use nd4rs_op::Op;

pub static TABLES: &[&[Op]] = &[attention::OPS, gru::OPS, lstm::OPS, rnn::OPS, sru::OPS];
