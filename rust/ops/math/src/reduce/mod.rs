//! The custom reductions, their gradients, and the ops that are built on them.
//!
//! The axes are an optional last input, or else the integer arguments. The switches are the flags, or else the
//! floating-point arguments: whether to keep the reduced axes, then whether a variance is bias-corrected.

mod clip;
mod gradient;
mod lanes;
mod moments;
mod value;

use nd4rs_cpu::reduce::Fold::{Max, Min, Product, Sum};
use nd4rs_op::Op;
use nd4rs_op::plan::Planned;

use self::lanes::{LARGEST_MAGNITUDE, MEAN, NORM1, NORM2, SQUARED_NORM};
use crate::steps::plain;

const COUNTS: [i8; 4] = [-1, 1, 0, 0];

macro_rules! value {
    ($name:literal, $reduction:expr) => {
        Op::custom($name, COUNTS, &Planned(|call| value::folded(call, $reduction)))
    };
}

macro_rules! gradient {
    ($name:literal, $counts:expr, $rule:ident) => {
        Op::custom($name, $counts, &Planned(|call| gradient::by_rule(call, gradient::$rule)))
    };
}

pub static OPS: &[Op] = &[
    value!("reduce_sum", plain(Sum)),
    value!("reduce_prod", plain(Product)),
    value!("reduce_max", plain(Max)),
    value!("reduce_min", plain(Min)),
    value!("reduce_mean", MEAN),
    value!("reduce_norm1", NORM1),
    value!("reduce_norm2", NORM2),
    value!("reduce_sqnorm", SQUARED_NORM),
    value!("reduce_norm_max", LARGEST_MAGNITUDE),
    Op::custom("reduce_variance", COUNTS, &Planned(|call| value::variance(call, false))),
    Op::custom("reduce_stdev", COUNTS, &Planned(|call| value::variance(call, true))),
    Op::custom("reduce_logsumexp", [-1, 1, 0, -2], &Planned(value::log_sum_exp)),
    Op::custom("norm", [1, 1, 1, -2], &Planned(value::norm)),
    Op::custom("zero_fraction", [1, 1, 0, 0], &Planned(value::zero_fraction)),
    Op::custom("knn_mindistance", [3, 1, 0, 0], &Planned(value::distance_to_box)),
    gradient!("reduce_sum_bp", COUNTS, sum),
    gradient!("reduce_prod_bp", COUNTS, product),
    gradient!("reduce_max_bp", COUNTS, largest),
    gradient!("reduce_min_bp", COUNTS, smallest),
    gradient!("reduce_mean_bp", [-2, 1, 0, 0], mean),
    gradient!("reduce_norm1_bp", COUNTS, norm1),
    gradient!("reduce_norm2_bp", COUNTS, norm2),
    gradient!("reduce_sqnorm_bp", COUNTS, squared_norm),
    gradient!("reduce_norm_max_bp", COUNTS, largest_magnitude),
    gradient!("reduce_variance_bp", COUNTS, variance),
    gradient!("reduce_stdev_bp", COUNTS, standard_deviation),
    Op::custom("reduce_dot_bp", [-1, 2, 0, 0], &Planned(gradient::dot)),
    Op::custom("moments", [1, 2, 0, -2], &Planned(moments::moments)),
    Op::custom("sufficient_statistics", [2, 3, 0, 0], &Planned(moments::sums)),
    Op::custom("normalize_moments", [3, 2, 1, 0], &Planned(moments::from_sums)),
    Op::custom("clipbynorm", [1, 1, 1, 0], &Planned(|call| clip::by_norm(call, false))).in_place(),
    Op::custom("clipbyavgnorm", [-1, 1, -2, 0], &Planned(|call| clip::by_norm(call, true))).in_place(),
    Op::custom("clipbynorm_bp", [2, 1, 1, 0], &Planned(|call| clip::gradient(call, false))),
    Op::custom("clipbyavgnorm_bp", [-2, 1, -1, 0], &Planned(|call| clip::gradient(call, true))),
    Op::custom("clip_by_global_norm", [1, 2, 1, 0], &Planned(clip::by_global_norm)).in_place(),
];
