//! Ops that depend on the order of values, or of places.

mod running;
mod sets;
mod sort;

use nd4rs_op::plan::{Planned, PlannedInPlace};
use nd4rs_op::{Op, Text};

use self::running::Total::{Product, Sum};

pub static OPS: &[Op] = &[
    Op::internal("sort", &PlannedInPlace(sort::sort)),
    Op::internal("quantile", &Planned(sort::interpolated_percentile)),
    Op::internal("integer_median", &Planned(sort::integer_median)),
    Op::custom("percentile", &Planned(sort::percentile)).floats(1).ints(Op::OPTIONAL),
    Op::custom("nth_element", &Planned(sort::nth)).inputs(2),
    Op::custom("top_k", &Planned(sort::top)).outputs(2).ints(Op::VARIABLE),
    Op::custom("in_top_k", &Planned(sort::is_in_top)).inputs(2).ints(1).in_place(),
    Op::custom("unique", &Planned(sets::unique)).outputs(2).costly_plan().text(Text::FIRST_INPUT),
    Op::custom("unique_with_counts", &Planned(sets::unique_with_counts))
        .outputs(3)
        .costly_plan()
        .text(Text::FIRST_INPUT),
    Op::custom("listdiff", &Planned(sets::difference))
        .inputs(2)
        .outputs(2)
        .costly_plan()
        .text(Text::FIRST_TWO_INPUTS),
    Op::custom("cumsum", &PlannedInPlace(|call| running::totals(call, Sum))).ints(2).in_place(),
    Op::custom("cumprod", &PlannedInPlace(|call| running::totals(call, Product)))
        .ints(2)
        .in_place(),
    Op::custom("cumsum_bp", &Planned(|call| running::gradient(call, Sum)))
        .inputs(2)
        .outputs(Op::VARIABLE)
        .ints(2)
        .in_place(),
    Op::custom("cumprod_bp", &Planned(|call| running::gradient(call, Product))).inputs(2).ints(2),
];
