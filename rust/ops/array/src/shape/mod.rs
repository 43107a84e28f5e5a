//! Ops that make arrays, or move data into another shape.

mod join;
mod one_hot;
mod sequence;
mod take;
mod tile;

use nd4rs_op::Op;

pub static OPS: &[Op] = &[
    Op::custom("concat", [-1, 1, 0, 0], &join::Concat).also(&["ParallelConcat", "concat_v2", "concatv2"]),
    Op::custom("flatten", [-1, 1, 0, 1], &join::Flatten),
    Op::custom("tile", [1, 1, 0, -2], &tile::Tile),
    Op::custom("onehot", [1, 1, -2, -2], &one_hot::OneHot),
    Op::custom("range", [-2, 1, -2, -2], &sequence::Range),
    Op::internal("take", &take::Take),
    Op::internal("offsets", &sequence::Offsets),
];
