//! Reductions along axes.
//!
//! The legacy ones take their axes as integer arguments, and two flags: whether to keep the reduced axes, and whether
//! a variance is bias-corrected. A data-type argument sets the type of a result that ND4J allocates.

mod fold;
mod index;

use nd4rs_core::{Dims, View};
use nd4rs_cpu::formulas::arithmetic::*;
use nd4rs_cpu::formulas::comparison::*;
use nd4rs_cpu::lanes::Extreme;
use nd4rs_cpu::reduce::Fold::{Max, Min, Product, Sum};
use nd4rs_op::Family::{Reduce3, ReduceBool, ReduceFloat, ReduceLong, ReduceSame, SummaryStats};
use nd4rs_op::{Op, leading_params};

use self::fold::{Folding, Variance};
use self::index::{Hash, IndexOf, MarkLargest};
use crate::elementwise::condition;

const MEAN: fn(f64, f64) -> f64 = |sum, count| sum / count;
const ROOT: fn(f64, f64) -> f64 = |sum, _| sum.sqrt();
const ITSELF: fn(f64, f64) -> f64 = |total, _| total;
const ANY: fn(f64, f64) -> f64 = |matches, _| f64::from(matches > 0.0);
const NONE: fn(f64, f64) -> f64 = |matches, _| f64::from(matches == 0.0);

/// nd4j-api leaves the tolerance out when it is the default.
static EQUALS_WITH_EPS: Folding =
    Folding::of(&DIFFERS, Sum).then(ANY).params(|call| Ok(leading_params(&[call.float_or(2, 1e-5)])));

pub static OPS: &[Op] = &[
    Op::legacy(ReduceSame, 0, "reduce_sum", &Folding::plain(Sum)),
    Op::legacy(ReduceSame, 1, "reduce_max", &Folding::plain(Max)),
    Op::legacy(ReduceSame, 2, "reduce_min", &Folding::plain(Min)),
    Op::legacy(ReduceSame, 3, "reduce_prod", &Folding::plain(Product)),
    Op::legacy(ReduceSame, 4, "asum", &Folding::of(&ABS, Sum)),
    Op::legacy(ReduceSame, 5, "amax", &Folding::of(&ABS, Max)),
    Op::legacy(ReduceSame, 6, "amin", &Folding::of(&ABS, Min)),
    Op::legacy(ReduceFloat, 0, "reduce_mean", &Folding::plain(Sum).then(MEAN)),
    Op::legacy(ReduceFloat, 1, "amean", &Folding::of(&ABS, Sum).then(MEAN)),
    Op::legacy(ReduceFloat, 2, "reduce_norm1", &Folding::of(&ABS, Sum).then(ITSELF)),
    Op::legacy(ReduceFloat, 3, "reduce_norm2", &Folding::of(&SQUARE, Sum).then(ROOT)),
    Op::legacy(
        ReduceFloat,
        4,
        "reduce_normmax",
        &Folding::of(&ABS, Max).then(|largest, _| largest.clamp(0.0, f64::INFINITY)),
    ),
    Op::legacy(ReduceFloat, 7, "reduce_sqnorm", &Folding::of(&SQUARE, Sum).then(ITSELF)),
    Op::legacy(ReduceBool, 0, "any", &Folding::of(&IS_NONZERO, Sum).then(ANY)),
    Op::legacy(ReduceBool, 1, "all", &Folding::of(&IS_ZERO, Sum).then(NONE)),
    Op::legacy(ReduceLong, 0, "countNonZero", &Folding::of(&IS_NONZERO, Sum)),
    Op::legacy(ReduceLong, 1, "countZero", &Folding::of(&IS_ZERO, Sum)),
    Op::legacy(ReduceLong, 2, "match_condition", &Folding::of(&MATCHES, Sum).params(condition::matching)),
    Op::legacy(Reduce3, 0, "manhattan", &Folding::of(&ABSOLUTE_DIFFERENCE, Sum).then(ITSELF)),
    Op::legacy(Reduce3, 1, "euclidean", &Folding::of(&SQUARED_DIFFERENCE, Sum).then(ROOT)),
    Op::legacy(Reduce3, 3, "dot", &Folding::of(&MULTIPLY, Sum).then(ITSELF)),
    Op::legacy(Reduce3, 4, "equals_with_eps", &EQUALS_WITH_EPS),
    Op::legacy(SummaryStats, 0, "var", &Variance { is_rooted: false }),
    Op::legacy(SummaryStats, 1, "std", &Variance { is_rooted: true }),
    Op::custom("argmax", [1, 1, 0, -2], &IndexOf(Extreme::Largest)),
    Op::custom("argmin", [1, 1, 0, -2], &IndexOf(Extreme::Smallest)),
    Op::custom("ismax", [1, 1, 0, -2], &MarkLargest).in_place().also(&["IsMax"]),
    Op::custom("hashcode", [1, 1, 0, 0], &Hash),
];

#[inline]
fn reduced_shape(x: View, reduced: &[bool], keeps_axes: bool) -> Dims {
    let sizes = x.shape().iter().zip(reduced);
    sizes.filter_map(|(&size, &gone)| if gone { keeps_axes.then_some(1) } else { Some(size) }).collect()
}
