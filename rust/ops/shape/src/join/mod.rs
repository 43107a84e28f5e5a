//! Ops that join arrays, or cut one into several.

mod concat;
mod split;

use nd4rs_op::Op;

use crate::plan::Planned;

pub static OPS: &[Op] = &[
    Op::custom("concat", [-1, 1, 0, 0], &Planned(concat::concat)).also(&["ParallelConcat", "concat_v2", "concatv2"]),
    Op::custom("concat_bp", [-1, -1, 0, 0], &Planned(concat::concat_gradient)),
    Op::custom("stack", [-1, 1, 0, 0], &Planned(concat::stack)).also(&["Pack", "pack"]),
    Op::custom("parallel_stack", [-1, 1, 0, 0], &Planned(concat::stack)),
    Op::custom("flatten", [-1, 1, 0, 1], &Planned(concat::flatten)),
    Op::custom("unstack", [1, -1, 0, 1], &Planned(split::unstack)).also(&["unpack"]),
    Op::custom("split", [1, -1, 0, 1], &Planned(split::evenly)),
    Op::custom("split_v", [2, -1, 0, -2], &Planned(split::by_sizes)),
    Op::custom("tear", [1, -1, 0, -1], &Planned(split::tear)),
];
