//! Ops that merge any number of arrays of one shape, element by element.

mod fold;

use nd4rs_op::Op;

use self::fold::{Merge, gradient, index_of_max, merge};
use crate::plan::{Planned, PlannedInPlace};

const MANY: [i8; 4] = [-1, 1, 0, 0];
const GRADIENT: [i8; 4] = [2, 1, 0, 0];

pub static OPS: &[Op] = &[
    Op::custom("mergeadd", MANY, &PlannedInPlace(|call| merge(call, Merge::Sum))).also(&[
        "accumulate_n",
        "accumulaten",
        "add_n",
        "addn",
        "mergesum",
    ]),
    Op::custom("mergeavg", MANY, &PlannedInPlace(|call| merge(call, Merge::Mean))),
    Op::custom("mergemax", MANY, &PlannedInPlace(|call| merge(call, Merge::Max))).also(&["MergeMax"]),
    Op::custom("mergemaxindex", MANY, &Planned(index_of_max)).also(&["MergeMaxIndex"]),
    Op::custom("mergeadd_bp", GRADIENT, &Planned(|call| gradient(call, Merge::Sum))),
    Op::custom("mergeavg_bp", GRADIENT, &Planned(|call| gradient(call, Merge::Mean))),
    Op::custom("mergemax_bp", GRADIENT, &Planned(|call| gradient(call, Merge::Max))),
];
