//! Reductions along axes.
//!
//! The legacy ones take their axes as integer arguments, and two flags: whether to keep the reduced
//! axes, and whether a variance is bias-corrected. A data-type argument sets the type of a result
//! that ND4J allocates.

mod distance;
mod fold;
mod index;
mod pairs;
mod result;
mod variance;

use nd4rs_op::Family::{
    IndexReduce, Reduce3, ReduceBool, ReduceFloat, ReduceLong, ReduceSame, SummaryStats,
};
use nd4rs_op::Op;
use nd4rs_op::plan::{Planned, PlannedInPlace};
use nd4rs_spec::Fold::{Max, Min, Product, Sum};
use nd4rs_spec::formulas::arithmetic::*;
use nd4rs_spec::formulas::comparison::*;
use nd4rs_spec::formulas::distance::*;
use nd4rs_spec::formulas::totals::*;
use nd4rs_spec::formulas::uncommon::COSTLY_TERM;
use nd4rs_spec::{Formula, IndexReduction, Reduction};

use self::distance::Distance;
use self::fold::Folding;
use self::index::IndexOf;
use self::variance::Variance;
use crate::elementwise::condition;

static LARGEST: IndexOf = IndexOf(|_| Ok(IndexReduction::Largest));
static SMALLEST: IndexOf = IndexOf(|_| Ok(IndexReduction::Smallest));
static LARGEST_MAGNITUDE: IndexOf = IndexOf(|_| Ok(IndexReduction::LargestMagnitude));
static SMALLEST_MAGNITUDE: IndexOf = IndexOf(|_| Ok(IndexReduction::SmallestMagnitude));

const fn sum_of(map: &'static Formula, finish: &'static Formula) -> Reduction {
    Reduction { map: Some(map), fold: Sum, finish: Some(finish) }
}

pub static OPS: &[Op] = &[
    Op::legacy(ReduceSame, 0, "reduce_sum", &Folding::plain(Sum)),
    Op::legacy(ReduceSame, 1, "reduce_max", &Folding::plain(Max)),
    Op::legacy(ReduceSame, 2, "reduce_min", &Folding::plain(Min)),
    Op::legacy(ReduceSame, 3, "reduce_prod", &Folding::plain(Product)),
    Op::legacy(ReduceSame, 4, "asum", &Folding::of(&ABS, Sum)),
    Op::legacy(ReduceSame, 5, "amax", &Folding::of(&ABS, Max)),
    Op::legacy(ReduceSame, 6, "amin", &Folding::of(&ABS, Min)),
    Op::legacy(ReduceSame, 7, "benchmark_sum", &Folding::of(&COSTLY_TERM, Sum)),
    Op::legacy(ReduceFloat, 12, "benchmark_mean", &Folding::of(&COSTLY_TERM, Sum).then(&MEAN)),
    Op::legacy(ReduceFloat, 0, "reduce_mean", &Folding::plain(Sum).then(&MEAN)),
    Op::legacy(ReduceFloat, 1, "amean", &Folding::of(&ABS, Sum).then(&MEAN)),
    Op::legacy(ReduceFloat, 2, "reduce_norm1", &Folding::of(&ABS, Sum).then(&ITSELF)),
    Op::legacy(ReduceFloat, 3, "reduce_norm2", &Folding::of(&SQUARE, Sum).then(&ROOT)),
    Op::legacy(ReduceFloat, 4, "reduce_normmax", &Folding::of(&ABS, Max).then(&NOT_NEGATIVE)),
    Op::legacy(ReduceFloat, 5, "frobenius_norm", &Folding::of(&SQUARE, Sum).then(&ROOT)),
    Op::legacy(ReduceFloat, 6, "p_norm", &Planned(fold::p_norm)),
    Op::legacy(ReduceFloat, 8, "entropy", &Folding::of(&ENTROPY_TERM, Sum).then(&ITSELF)),
    Op::legacy(ReduceFloat, 9, "logentropy", &Folding::of(&ENTROPY_TERM, Sum).then(&LOGARITHM)),
    Op::legacy(
        ReduceFloat,
        10,
        "shannonentropy",
        &Folding::of(&ENTROPY_TERM, Sum).then(&NATS_TO_BITS),
    ),
    Op::legacy(ReduceFloat, 7, "reduce_sqnorm", &Folding::of(&SQUARE, Sum).then(&ITSELF)),
    Op::legacy(ReduceBool, 0, "any", &Folding::of(&IS_NONZERO, Sum).then(&ANY)),
    Op::legacy(ReduceBool, 1, "all", &Folding::of(&IS_ZERO, Sum).then(&NONE)),
    Op::legacy(ReduceBool, 2, "all_finite", &Folding::of(&IS_NOT_FINITE, Sum).then(&NONE)),
    Op::legacy(ReduceBool, 3, "has_inf_or_nan", &Folding::of(&IS_NOT_FINITE, Sum).then(&ANY)),
    Op::legacy(ReduceBool, 4, "hasnan", &Folding::of(&IS_NAN, Sum).then(&ANY)),
    Op::legacy(ReduceBool, 5, "hasinf", &Folding::of(&IS_INFINITE, Sum).then(&ANY)),
    Op::legacy(ReduceBool, 6, "has_positive", &Folding::of(&IS_POSITIVE, Sum).then(&ANY)),
    Op::legacy(ReduceBool, 7, "has_negative", &Folding::of(&IS_NEGATIVE, Sum).then(&ANY)),
    Op::legacy(ReduceLong, 0, "countNonZero", &Folding::of(&IS_NONZERO, Sum)),
    Op::legacy(ReduceLong, 1, "countZero", &Folding::of(&IS_ZERO, Sum)),
    Op::legacy(
        ReduceLong,
        2,
        "match_condition",
        &Folding::of(&MATCHES, Sum).params(condition::matching),
    ),
    Op::legacy(Reduce3, 0, "manhattan", &Distance::Folded(sum_of(&ABSOLUTE_DIFFERENCE, &ITSELF))),
    Op::legacy(Reduce3, 1, "euclidean", &Distance::Folded(sum_of(&SQUARED_DIFFERENCE, &ROOT))),
    Op::legacy(Reduce3, 2, "cosinesimilarity", &Distance::Angular(&COSINE)),
    Op::legacy(Reduce3, 3, "dot", &Distance::Dot),
    Op::legacy(Reduce3, 4, "equals_with_eps", &Distance::Folded(sum_of(&DIFFERS, &ANY))),
    Op::legacy(Reduce3, 5, "cosinedistance", &Distance::Angular(&ONE_MINUS_COSINE)),
    Op::legacy(Reduce3, 6, "jaccarddistance", &Distance::Jaccard),
    Op::legacy(Reduce3, 7, "hammingdistance", &Distance::Folded(sum_of(&NOT_EQUAL, &MEAN))),
    Op::legacy(IndexReduce, 0, "imax", &LARGEST),
    Op::legacy(IndexReduce, 1, "imin", &SMALLEST),
    Op::legacy(IndexReduce, 2, "iamax", &LARGEST_MAGNITUDE),
    Op::legacy(IndexReduce, 3, "iamin", &SMALLEST_MAGNITUDE),
    Op::legacy(
        IndexReduce,
        4,
        "first_index",
        &IndexOf(|call| condition::matching(call).map(IndexReduction::FirstMatch)),
    ),
    Op::legacy(
        IndexReduce,
        5,
        "last_index",
        &IndexOf(|call| condition::matching(call).map(IndexReduction::LastMatch)),
    ),
    Op::legacy(SummaryStats, 0, "var", &Variance { is_rooted: false }),
    Op::legacy(SummaryStats, 1, "std", &Variance { is_rooted: true }),
    Op::custom("argmax", &LARGEST).ints(Op::OPTIONAL),
    Op::custom("argmin", &SMALLEST).ints(Op::OPTIONAL),
    Op::custom("argamax", &LARGEST_MAGNITUDE).ints(Op::OPTIONAL),
    Op::custom("argamin", &SMALLEST_MAGNITUDE).ints(Op::OPTIONAL),
    Op::custom("ismax", &PlannedInPlace(index::mark_largest))
        .ints(Op::OPTIONAL)
        .in_place()
        .also(&["IsMax"]),
    Op::custom("hashcode", &Planned(index::hash)),
];
