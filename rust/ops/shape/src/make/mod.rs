//! Ops that make arrays from a few numbers, or describe an array's shape.

mod describe;
mod fill;
mod one_hot;
mod sequence;

use nd4rs_op::plan::{Planned, PlannedInPlace};
use nd4rs_op::{Op, Text};

pub static OPS: &[Op] = &[
    Op::custom("create", &Planned(fill::create)).ints(1),
    Op::custom("fill", &Planned(fill::fill)).floats(Op::OPTIONAL),
    Op::custom("fill_as", &PlannedInPlace(fill::fill_like))
        .in_place()
        .also(&["fill_like", "filllike"]),
    Op::custom("zeros_as", &PlannedInPlace(|call| fill::like(call, &0)))
        .also(&["zeros_like", "zeroslike"]),
    Op::custom("ones_as", &PlannedInPlace(|call| fill::like(call, &1))),
    Op::custom("onehot", &Planned(one_hot::one_hot)).floats(Op::OPTIONAL).ints(Op::OPTIONAL),
    Op::custom("sequence_mask", &Planned(one_hot::sequence_mask)),
    Op::custom("range", &Planned(sequence::range))
        .inputs(Op::OPTIONAL)
        .floats(Op::OPTIONAL)
        .ints(Op::OPTIONAL),
    Op::custom("lin_space", &Planned(sequence::evenly_spaced)).inputs(0),
    Op::internal("offsets", &Planned(sequence::offsets)),
    Op::custom("shape_of", &Planned(describe::shape)).also(&["shape"]).text(Text::FIRST_INPUT),
    Op::custom("shapes_of", &Planned(describe::shapes))
        .inputs(Op::VARIABLE)
        .outputs(Op::VARIABLE)
        .also(&["shape_n"]),
    Op::custom("rank", &Planned(describe::rank)).text(Text::FIRST_INPUT),
    Op::custom("size", &Planned(describe::size)).text(Text::FIRST_INPUT),
    Op::custom("size_at", &Planned(describe::size_at)).ints(1).text(Text::FIRST_INPUT),
    Op::custom("broadcast_dynamic_shape", &Planned(describe::broadcast_shape)).inputs(2),
    Op::custom("evaluate_reduction_shape", &Planned(describe::reduced_shape)).inputs(2),
];
