//! Losses of scores [example, class, sides…] against labels [example, sides…].

use nd4rs_core::{DType, Result, ensure};
use nd4rs_op::array::Array;
use nd4rs_spec::Reduction;
use nd4rs_spec::formulas::arithmetic::{DIVIDE, NEGATE};
use nd4rs_spec::formulas::comparison::NOT_EQUAL;

use super::Operator;
use super::activations::log_softmax;
use super::indexing::gather_elements;
use crate::arrays::{Arrays, apply, filled, listed, marks, select, with_side};
use crate::call::Call;

pub static OPERATORS: &[Operator] = &[
    Operator::one("NegativeLogLikelihoodLoss", |call| loss(call, scores(call)?))
        .inputs(3)
        .attributes("ignore_index reduction"),
    Operator::many("SoftmaxCrossEntropyLoss", cross_entropy)
        .inputs(3)
        .attributes("ignore_index reduction"),
];

#[derive(Clone, Copy)]
enum Total {
    WeightedMean,
    Sum,
    None,
}

fn scores<'c, 'a>(call: &'c Call<'a>) -> Result<&'c Array<'a>> {
    ensure!(call.at(0)?.rank() >= 2, "the scores have no classes");
    call.at(0)
}

fn cross_entropy<'a>(call: &Call<'a>) -> Result<Vec<Array<'a>>> {
    let logarithms = log_softmax(scores(call)?, 1)?;
    Ok(vec![loss(call, &logarithms)?, logarithms])
}

fn loss<'a>(call: &Call<'a>, logarithms: &Array<'a>) -> Result<Array<'a>> {
    let (cx, labels, dtype) = (call.cx, call.at(1)?, logarithms.dtype());
    let counts = match call.int("ignore_index")? {
        Some(ignored) => apply(&NOT_EQUAL, &[labels, &listed(cx, &[], &[ignored])?], &[])?,
        None => filled(cx, DType::Bool, labels.shape(), 1.0)?,
    };
    let classes = select(&counts, labels, &labels.number(0.0)?)?;
    let indices = classes.shaped(&with_side(logarithms, 1, 1))?;
    let picked = gather_elements(logarithms, &indices, 1)?.shaped(labels.shape())?;
    let weights = match call.optional(2) {
        Some(of_classes) => {
            let of_classes = of_classes.shaped(&[logarithms.shape()[1]])?;
            of_classes.taken(0, &classes.values()?)?.shaped(labels.shape())?.cast(dtype.real())?
        }
        None => picked.number(1.0)?,
    };
    let zero = weights.number(0.0)?;
    let losses = select(&counts, &apply(&NEGATE, &[&picked.times(&weights)?], &[])?, &zero)?;
    let sum_of = |terms: &Array<'a>| {
        terms.reduced(Reduction::SUM, &marks(terms.rank(), |_| true), terms.dtype())?.shaped(&[])
    };
    let totals = [("mean", Total::WeightedMean), ("sum", Total::Sum), ("none", Total::None)];
    let result = match call.choice("reduction", &totals)? {
        Total::None => losses,
        Total::Sum => sum_of(&losses)?,
        Total::WeightedMean => {
            apply(&DIVIDE, &[&sum_of(&losses)?, &sum_of(&select(&counts, &weights, &zero)?)?], &[])?
        }
    };
    result.cast(dtype)
}
