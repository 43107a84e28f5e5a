//! Legacy ops of two arrays.

use nd4rs_cpu::formulas::arithmetic::*;
use nd4rs_cpu::formulas::comparison::*;
use nd4rs_cpu::formulas::math::POWER;
use nd4rs_op::Family::{Broadcast, Pairwise};
use nd4rs_op::{Elementwise, Op};

use super::condition;

pub static OPS: &[Op] = &[
    Op::legacy(Pairwise, 1, "copy", &Elementwise::COPY),
    Op::legacy(Pairwise, 4, "pow_pairwise", &Elementwise::paired(&POWER)),
    Op::legacy(Pairwise, 7, "max_pairwise", &Elementwise::paired(&MAXIMUM)),
    Op::legacy(Pairwise, 8, "min_pairwise", &Elementwise::paired(&MINIMUM)),
    Op::legacy(Pairwise, 10, "axpy", &Elementwise::paired(&AXPY)),
    Op::legacy(Pairwise, 12, "cas", &Elementwise::paired(&REPLACE_WHERE_Y_MATCHES).params(condition::replacing)),
    Op::legacy(Pairwise, 13, "car", &Elementwise::paired(&REPLACE_WHERE_X_MATCHES).params(condition::replacing)),
    Op::legacy(Broadcast, 0, "broadcastadd", &Elementwise::paired(&ADD).along_axes()),
    Op::legacy(Broadcast, 1, "broadcastsub", &Elementwise::paired(&SUBTRACT).along_axes()),
    Op::legacy(Broadcast, 2, "broadcastmul", &Elementwise::paired(&MULTIPLY).along_axes()),
    Op::legacy(Broadcast, 3, "broadcastdiv", &Elementwise::paired(&DIVIDE).along_axes()),
    Op::legacy(Broadcast, 4, "broadcastrdiv", &Elementwise::paired(&REVERSE_DIVIDE).along_axes()),
    Op::legacy(Broadcast, 5, "broadcastrsub", &Elementwise::paired(&REVERSE_SUBTRACT).along_axes()),
    Op::legacy(Broadcast, 6, "broadcastcopy", &Elementwise::COPY.along_axes()),
];
