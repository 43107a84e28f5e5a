//! Ops that make arrays from a few numbers, or describe an array's shape.

mod describe;
mod fill;
mod one_hot;
mod sequence;

use nd4rs_op::Op;

use crate::plan::{Planned, PlannedInPlace};

const UNARY: [i8; 4] = [1, 1, 0, 0];

pub static OPS: &[Op] = &[
    Op::custom("create", [1, 1, 0, 1], &Planned(fill::create)),
    Op::custom("fill", [1, 1, -2, 0], &Planned(fill::fill)),
    Op::custom("fill_as", UNARY, &PlannedInPlace(fill::fill_like)).in_place().also(&["fill_like", "filllike"]),
    Op::custom("zeros_as", UNARY, &PlannedInPlace(|call| fill::like(call, &0))).also(&["zeros_like", "zeroslike"]),
    Op::custom("ones_as", UNARY, &PlannedInPlace(|call| fill::like(call, &1))),
    Op::custom("onehot", [1, 1, -2, -2], &Planned(one_hot::one_hot)),
    Op::custom("sequence_mask", UNARY, &Planned(one_hot::sequence_mask)),
    Op::custom("range", [-2, 1, -2, -2], &sequence::Range),
    Op::custom("lin_space", [0, 1, 0, 0], &Planned(sequence::evenly_spaced)),
    Op::internal("offsets", &sequence::Offsets),
    Op::custom("shape_of", UNARY, &Planned(describe::shape)).also(&["shape"]),
    Op::custom("shapes_of", [-1, -1, 0, 0], &Planned(describe::shapes)).also(&["shape_n"]),
    Op::custom("rank", UNARY, &Planned(describe::rank)),
    Op::custom("size", UNARY, &Planned(describe::size)),
    Op::custom("size_at", [1, 1, 0, 1], &Planned(describe::size_at)),
    Op::custom("broadcast_dynamic_shape", [2, 1, 0, 0], &Planned(describe::broadcast_shape)),
    Op::custom("evaluate_reduction_shape", [2, 1, 0, 0], &Planned(describe::reduced_shape)),
];
