//! Ops that merge any number of arrays of one shape, element by element.

mod fold;

use nd4rs_op::Op;
use nd4rs_op::plan::{Planned, PlannedInPlace};

use self::fold::{Merge, gradient, index_of_max, merge};

pub static OPS: &[Op] = &[
    Op::custom("mergeadd", &PlannedInPlace(|call| merge(call, Merge::Sum)))
        .inputs(Op::VARIABLE)
        .also(&["accumulate_n", "accumulaten", "add_n", "addn", "mergesum"]),
    Op::custom("mergeavg", &PlannedInPlace(|call| merge(call, Merge::Mean))).inputs(Op::VARIABLE),
    Op::custom("mergemax", &PlannedInPlace(|call| merge(call, Merge::Max)))
        .inputs(Op::VARIABLE)
        .also(&["MergeMax"]),
    Op::custom("mergemaxindex", &Planned(index_of_max))
        .inputs(Op::VARIABLE)
        .also(&["MergeMaxIndex"]),
    Op::custom("mergeadd_bp", &Planned(|call| gradient(call, Merge::Sum))).inputs(2),
    Op::custom("mergeavg_bp", &Planned(|call| gradient(call, Merge::Mean))).inputs(2),
    Op::custom("mergemax_bp", &Planned(|call| gradient(call, Merge::Max))).inputs(2),
];
