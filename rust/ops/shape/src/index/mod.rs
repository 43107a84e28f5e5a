//! Ops that read or write the places that indices or masks pick. Every index is checked before anything is written.

mod coordinates;
mod gather;
pub mod mask;
mod partition;
pub mod places;
mod ragged;
mod scatter;
mod segment;

use nd4rs_cpu::picks::Combine::{Add, Divide, Max, Min, Multiply, Replace, Subtract};
use nd4rs_op::Op;

use self::scatter::{at_coordinates, into_slices};
use self::segment::{Statistic, sorted, sorted_gradient, unsorted, unsorted_gradient};
use crate::plan::{Planned, PlannedInPlace};

const BINARY: [i8; 4] = [2, 1, 0, 0];
const TERNARY: [i8; 4] = [3, 1, 0, 0];
const SORTED_BP: [i8; 4] = [3, 2, 0, 0];
const UNSORTED_BP: [i8; 4] = [3, 2, 0, 1];

macro_rules! scatter {
    ($name:literal, $plan:ident, $combine:ident) => {
        Op::custom($name, TERNARY, &PlannedInPlace(|call| $plan(call, $combine))).in_place()
    };
}

macro_rules! segment {
    ($name:literal, $counts:ident, $plan:ident, $statistic:ident) => {
        Op::custom($name, $counts, &Planned(|call| $plan(call, Statistic::$statistic)))
    };
}

pub static OPS: &[Op] = &[
    Op::custom("gather", [1, 1, 0, -2], &Planned(gather::gather)),
    Op::custom("gather_nd", BINARY, &Planned(gather::at_coordinates)),
    Op::custom("embedding_lookup", [2, 1, 0, 1], &Planned(gather::look_up)),
    Op::internal("take", &Planned(gather::take)),
    Op::internal("take_at", &Planned(gather::take_at)),
    Op::internal("put", &PlannedInPlace(scatter::put)),
    Op::internal("put_at", &PlannedInPlace(scatter::put_at)),
    Op::internal("swap", &PlannedInPlace(scatter::swap_sub_arrays)),
    scatter!("scatter_add", into_slices, Add).also(&["ScatterAdd"]),
    scatter!("scatter_sub", into_slices, Subtract).also(&["ScatterSub"]),
    scatter!("scatter_mul", into_slices, Multiply).also(&["ScatterMul"]),
    scatter!("scatter_div", into_slices, Divide).also(&["ScatterDiv"]),
    scatter!("scatter_max", into_slices, Max).also(&["ScatterMax"]),
    scatter!("scatter_min", into_slices, Min).also(&["ScatterMin"]),
    scatter!("scatter_upd", into_slices, Replace).also(&["ScatterUpdate"]),
    scatter!("scatter_nd_add", at_coordinates, Add),
    scatter!("scatter_nd_sub", at_coordinates, Subtract),
    scatter!("scatter_nd_update", at_coordinates, Replace),
    Op::custom("scatter_nd", TERNARY, &Planned(scatter::into_zeros)),
    Op::custom("compat_sparse_to_dense", [4, 1, 0, 0], &Planned(ragged::to_dense)).with_optional_input(),
    Op::custom("compat_string_split", [2, 2, 0, 0], &Planned(ragged::placed_pieces)),
    Op::custom("split_string", BINARY, &Planned(ragged::pieces)).in_place(),
    Op::custom("scatter_update", [2, 1, 0, -1], &PlannedInPlace(scatter::into_sub_arrays))
        .in_place()
        .also(&["scatterupdate"]),
    Op::custom("where_np", [-1, 1, 0, 0], &Planned(mask::where_as_numpy)),
    Op::custom("Where", [1, 1, 0, 0], &Planned(mask::where_as_tensorflow)),
    Op::custom("select", TERNARY, &PlannedInPlace(mask::select)),
    Op::custom("choose", [-1, 2, -2, -1], &Planned(mask::choose)),
    Op::custom("dynamic_partition", [2, 1, 0, 1], &Planned(partition::partition)),
    Op::custom("dynamic_partition_bp", [3, 2, 0, 1], &Planned(partition::partition_gradient)),
    Op::custom("dynamic_stitch", BINARY, &Planned(partition::stitch)),
    Op::custom("invert_permutation", [1, 1, 0, 0], &Planned(partition::invert)).also(&["InvertPermutation"]),
    segment!("segment_sum", BINARY, sorted, Sum),
    segment!("segment_prod", BINARY, sorted, Product),
    segment!("segment_max", BINARY, sorted, Max),
    segment!("segment_min", BINARY, sorted, Min),
    segment!("segment_mean", BINARY, sorted, Mean),
    segment!("segment_sum_bp", SORTED_BP, sorted_gradient, Sum),
    segment!("segment_prod_bp", SORTED_BP, sorted_gradient, Product),
    segment!("segment_max_bp", SORTED_BP, sorted_gradient, Max),
    segment!("segment_min_bp", SORTED_BP, sorted_gradient, Min),
    segment!("segment_mean_bp", SORTED_BP, sorted_gradient, Mean),
    segment!("unsorted_segment_sum", BINARY, unsorted, Sum),
    segment!("unsorted_segment_prod", BINARY, unsorted, Product),
    segment!("unsorted_segment_max", BINARY, unsorted, Max),
    segment!("unsorted_segment_min", BINARY, unsorted, Min),
    segment!("unsorted_segment_mean", BINARY, unsorted, Mean),
    segment!("unsorted_segment_sqrt_n", BINARY, unsorted, SumOverRoot),
    segment!("unsorted_segment_sum_bp", UNSORTED_BP, unsorted_gradient, Sum),
    segment!("unsorted_segment_prod_bp", UNSORTED_BP, unsorted_gradient, Product),
    segment!("unsorted_segment_max_bp", UNSORTED_BP, unsorted_gradient, Max),
    segment!("unsorted_segment_min_bp", UNSORTED_BP, unsorted_gradient, Min),
    segment!("unsorted_segment_mean_bp", UNSORTED_BP, unsorted_gradient, Mean),
    segment!("unsorted_segment_sqrt_n_bp", UNSORTED_BP, unsorted_gradient, SumOverRoot),
    Op::internal("sort_coordinates", &Planned(coordinates::sort)),
    Op::internal("ravel", &Planned(coordinates::ravel)),
    Op::internal("unravel", &Planned(coordinates::unravel)),
];
