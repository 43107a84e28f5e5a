//! The custom reductions, their gradients, and the ops that are built on them.
//!
//! The axes are an optional last input, or else the integer arguments. The switches are the flags,
//! or else the floating-point arguments: whether to keep the reduced axes, then whether a variance
//! is bias-corrected.

mod clip;
mod gradient;
mod lanes;
mod moments;
mod value;

use nd4rs_op::Op;
use nd4rs_op::plan::Planned;
use nd4rs_spec::Fold::{Max, Min, Product, Sum};

use self::clip::Norm;
use self::lanes::{LARGEST_MAGNITUDE, MEAN, NORM1, NORM2, SQUARED_NORM};
use crate::steps::plain;

macro_rules! value {
    ($name:literal, $reduction:expr) => {
        Op::custom($name, &Planned(|call| value::folded(call, $reduction))).inputs(Op::VARIABLE)
    };
}

macro_rules! gradient {
    ($name:literal, $rule:ident) => {
        Op::custom($name, &Planned(|call| gradient::by_rule(call, gradient::$rule)))
            .inputs(Op::VARIABLE)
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
    Op::custom("reduce_variance", &Planned(|call| value::variance(call, false)))
        .inputs(Op::VARIABLE),
    Op::custom("reduce_stdev", &Planned(|call| value::variance(call, true))).inputs(Op::VARIABLE),
    Op::custom("reduce_logsumexp", &Planned(value::log_sum_exp))
        .inputs(Op::VARIABLE)
        .ints(Op::OPTIONAL),
    Op::custom("norm", &Planned(value::norm)).floats(1).ints(Op::OPTIONAL),
    Op::custom("zero_fraction", &Planned(value::zero_fraction)),
    Op::custom("knn_mindistance", &Planned(value::distance_to_box)).inputs(3),
    gradient!("reduce_sum_bp", sum),
    gradient!("reduce_prod_bp", product),
    gradient!("reduce_max_bp", largest),
    gradient!("reduce_min_bp", smallest),
    gradient!("reduce_mean_bp", mean).inputs(Op::OPTIONAL),
    gradient!("reduce_norm1_bp", norm1),
    gradient!("reduce_norm2_bp", norm2),
    gradient!("reduce_sqnorm_bp", squared_norm),
    gradient!("reduce_norm_max_bp", largest_magnitude),
    gradient!("reduce_variance_bp", variance),
    gradient!("reduce_stdev_bp", standard_deviation),
    Op::custom("reduce_dot_bp", &Planned(gradient::dot)).inputs(Op::VARIABLE).outputs(2),
    Op::custom("moments", &Planned(moments::moments)).outputs(2).ints(Op::OPTIONAL),
    Op::custom("sufficient_statistics", &Planned(moments::sums)).inputs(2).outputs(3),
    Op::custom("normalize_moments", &Planned(moments::from_sums)).inputs(3).outputs(2).floats(1),
    Op::custom("clipbynorm", &Planned(|call| clip::by_norm(call, Norm::Whole)))
        .floats(1)
        .in_place(),
    Op::custom("clipbyavgnorm", &Planned(|call| clip::by_norm(call, Norm::Average)))
        .inputs(Op::VARIABLE)
        .floats(Op::OPTIONAL)
        .in_place(),
    Op::custom("clipbynorm_bp", &Planned(|call| clip::gradient(call, Norm::Whole)))
        .inputs(2)
        .floats(1),
    Op::custom("clipbyavgnorm_bp", &Planned(|call| clip::gradient(call, Norm::Average)))
        .inputs(Op::OPTIONAL)
        .floats(Op::VARIABLE),
    Op::custom("clip_by_global_norm", &Planned(clip::by_global_norm))
        .outputs(2)
        .floats(1)
        .in_place(),
];
