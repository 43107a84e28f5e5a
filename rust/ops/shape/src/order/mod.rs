//! Ops that depend on the order of values, or of places.

mod running;
mod sets;
mod sort;

use nd4rs_op::Op;

use crate::plan::{Planned, PlannedInPlace};

pub static OPS: &[Op] = &[
    Op::internal("sort", &PlannedInPlace(sort::sort)),
    Op::internal("quantile", &Planned(sort::interpolated_percentile)),
    Op::custom("percentile", [1, 1, 1, -2], &Planned(sort::percentile)),
    Op::custom("nth_element", [2, 1, 0, 0], &Planned(sort::nth)),
    Op::custom("top_k", [1, 2, 0, -1], &Planned(sort::top)),
    Op::custom("in_top_k", [2, 1, 0, 1], &Planned(sort::is_in_top)).in_place(),
    Op::custom("unique", [1, 2, 0, 0], &Planned(|call| sets::unique(call, false))),
    Op::custom("unique_with_counts", [1, 3, 0, 0], &Planned(|call| sets::unique(call, true))),
    Op::custom("listdiff", [2, 2, 0, 0], &Planned(sets::difference)),
    Op::custom("cumsum", [1, 1, 0, 2], &PlannedInPlace(|call| running::totals(call, false))).in_place(),
    Op::custom("cumprod", [1, 1, 0, 2], &PlannedInPlace(|call| running::totals(call, true))).in_place(),
    Op::custom("cumsum_bp", [2, -1, 0, 2], &Planned(|call| running::gradient(call, false))).in_place(),
    Op::custom("cumprod_bp", [2, 1, 0, 2], &Planned(|call| running::gradient(call, true))),
];
