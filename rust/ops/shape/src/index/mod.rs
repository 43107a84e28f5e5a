//! Ops that read or write the places that indices or masks pick. Every index is checked before
//! anything is written.

mod choose;
mod coordinates;
pub mod gather;
pub mod mask;
mod partition;
pub mod places;
mod ragged;
mod scatter;
mod segment;

use nd4rs_op::plan::{Planned, PlannedInPlace};
use nd4rs_op::{Op, Text};
use nd4rs_spec::Combine::{Add, Divide, Max, Min, Multiply, Replace, Subtract};

use self::scatter::{at_coordinates, into_slices};
use self::segment::Statistic;

macro_rules! scatter {
    ($name:literal, $plan:ident, $combine:ident) => {
        Op::custom($name, &PlannedInPlace(|call| $plan(call, $combine))).inputs(3).in_place()
    };
}

macro_rules! segment {
    ($name:literal, $plan:ident, $statistic:ident) => {
        Op::custom($name, &Planned(|call| segment::$plan(call, Statistic::$statistic)))
            .inputs(2)
            .costly_plan()
    };
}

macro_rules! segment_bp {
    ($name:literal, $plan:ident, $statistic:ident) => {
        segment!($name, $plan, $statistic).inputs(3).outputs(2)
    };
}

pub static OPS: &[Op] = &[
    Op::custom("gather", &Planned(gather::gather)).ints(Op::OPTIONAL).text(Text::FIRST_INPUT),
    Op::custom("gather_nd", &Planned(gather::at_coordinates)).inputs(2).text(Text::FIRST_INPUT),
    Op::custom("embedding_lookup", &Planned(gather::look_up)).inputs(2).ints(1),
    Op::internal("take", &Planned(gather::take)).text(Text::FIRST_INPUT),
    Op::internal("take_at", &Planned(gather::take_at)).text(Text::FIRST_INPUT),
    Op::internal("put", &PlannedInPlace(scatter::put)).text(Text::FIRST_TWO_INPUTS),
    Op::internal("put_at", &PlannedInPlace(scatter::put_at)).text(Text::TARGET_AND_UPDATES),
    Op::internal("swap", &PlannedInPlace(scatter::swap_sub_arrays)).text(Text::FIRST_INPUT),
    scatter!("scatter_add", into_slices, Add).also(&["ScatterAdd"]),
    scatter!("scatter_sub", into_slices, Subtract).also(&["ScatterSub"]),
    scatter!("scatter_mul", into_slices, Multiply).also(&["ScatterMul"]),
    scatter!("scatter_div", into_slices, Divide).also(&["ScatterDiv"]),
    scatter!("scatter_max", into_slices, Max).also(&["ScatterMax"]),
    scatter!("scatter_min", into_slices, Min).also(&["ScatterMin"]),
    scatter!("scatter_upd", into_slices, Replace)
        .also(&["ScatterUpdate"])
        .text(Text::TARGET_AND_UPDATES),
    scatter!("scatter_nd_add", at_coordinates, Add),
    scatter!("scatter_nd_sub", at_coordinates, Subtract),
    scatter!("scatter_nd_update", at_coordinates, Replace).text(Text::TARGET_AND_UPDATES),
    Op::custom("scatter_nd", &Planned(scatter::into_zeros)).inputs(3),
    Op::custom("compat_sparse_to_dense", &Planned(ragged::to_dense))
        .inputs(4)
        .with_optional_input()
        .text(Text::VALUES_AND_DEFAULT),
    Op::custom("compat_string_split", &Planned(ragged::placed_pieces))
        .inputs(2)
        .outputs(2)
        .costly_plan()
        .text(Text::Pieces),
    Op::custom("split_string", &Planned(ragged::pieces))
        .inputs(2)
        .in_place()
        .costly_plan()
        .text(Text::Pieces),
    Op::custom("scatter_update", &PlannedInPlace(scatter::into_sub_arrays))
        .inputs(2)
        .ints(Op::VARIABLE)
        .in_place()
        .also(&["scatterupdate"]),
    Op::custom("where_np", &Planned(mask::where_as_numpy))
        .inputs(Op::VARIABLE)
        .costly_plan_of_one_input()
        .text(Text::CHOICES),
    Op::custom("Where", &Planned(mask::where_as_tensorflow))
        .costly_plan_of_one_input()
        .text(Text::CHOICES),
    Op::custom("select", &PlannedInPlace(mask::select)).inputs(3).text(Text::CHOICES),
    Op::custom("choose", &Planned(choose::choose))
        .inputs(Op::VARIABLE)
        .outputs(2)
        .floats(Op::OPTIONAL)
        .ints(Op::VARIABLE)
        .costly_plan(),
    Op::custom("dynamic_partition", &Planned(partition::partition))
        .inputs(2)
        .ints(1)
        .costly_plan()
        .text(Text::FIRST_INPUT),
    Op::custom("dynamic_partition_bp", &Planned(partition::partition_gradient))
        .inputs(3)
        .outputs(2)
        .ints(1)
        .costly_plan(),
    Op::custom("dynamic_stitch", &Planned(partition::stitch)).inputs(2).costly_plan(),
    Op::custom("invert_permutation", &Planned(partition::invert)).also(&["InvertPermutation"]),
    segment!("segment_sum", sorted, Sum),
    segment!("segment_prod", sorted, Product),
    segment!("segment_max", sorted, Max),
    segment!("segment_min", sorted, Min),
    segment!("segment_mean", sorted, Mean),
    segment_bp!("segment_sum_bp", sorted_gradient, Sum),
    segment_bp!("segment_prod_bp", sorted_gradient, Product),
    segment_bp!("segment_max_bp", sorted_gradient, Max),
    segment_bp!("segment_min_bp", sorted_gradient, Min),
    segment_bp!("segment_mean_bp", sorted_gradient, Mean),
    segment!("unsorted_segment_sum", unsorted, Sum),
    segment!("unsorted_segment_prod", unsorted, Product),
    segment!("unsorted_segment_max", unsorted, Max),
    segment!("unsorted_segment_min", unsorted, Min),
    segment!("unsorted_segment_mean", unsorted, Mean),
    segment!("unsorted_segment_sqrt_n", unsorted, SumOverRoot),
    segment_bp!("unsorted_segment_sum_bp", unsorted_gradient, Sum).ints(1),
    segment_bp!("unsorted_segment_prod_bp", unsorted_gradient, Product).ints(1),
    segment_bp!("unsorted_segment_max_bp", unsorted_gradient, Max).ints(1),
    segment_bp!("unsorted_segment_min_bp", unsorted_gradient, Min).ints(1),
    segment_bp!("unsorted_segment_mean_bp", unsorted_gradient, Mean).ints(1),
    segment_bp!("unsorted_segment_sqrt_n_bp", unsorted_gradient, SumOverRoot).ints(1),
    Op::internal("sort_coordinates", &Planned(coordinates::sort)),
    Op::internal("ravel", &Planned(coordinates::ravel)),
    Op::internal("unravel", &Planned(coordinates::unravel)),
];
