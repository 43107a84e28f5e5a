//! The operators that only programs have.

use std::sync::atomic::Ordering::Relaxed;

use nd4rs_core::{Result, View, ensure};
use nd4rs_op::array::Array;
use nd4rs_spec::formulas::activation::GELU;
use smallvec::SmallVec;

use super::records::{CALL, OpCall};
use crate::arrays::{Arrays, distinct_axes};
use crate::call::Call;
use crate::node::missing;
use crate::operators::Operator;

/// Any op of the registry.
pub static OP: Operator = Operator::many("Op", run);

/// An op of the registry that only gives its first input another shape.
pub static RESHAPED: Operator = Operator::one("Reshaped", reshaped);

/// The ops `permute` and `transpose`.
pub static PERMUTED: Operator = Operator::one("Permuted", permuted);

/// What `matmul` does to a factor that it is told to transpose.
pub static TURNED: Operator = Operator::one("Turned", |call| turned(call.at(0)?));

/// Takes x, a matrix of weights, and its [`super::Factor`]'s input. Gives the panels for `Dense`.
pub static PANELS: Operator = Operator::one("Panels", panels);

/// ND4J's GELU, which is the sigmoid approximation.
pub static QUICK_GELU: Operator = Operator::unary("QuickGelu", &GELU);

/// Panels serve only products that sum in the same order without them, so that laying them out
/// between two runs changes no result. Fewer rows than these stream the weights once as they lie, or
/// take dots with transposed ones. A greater depth is summed in parts.
const LEAST_ROWS: usize = 16;
const LEAST_ROWS_IF_TRANSPOSED: usize = 32;
const MOST_DEPTH: usize = 4095;

fn op_call<'a>(call: &Call<'a>) -> Result<&'a OpCall> {
    OpCall::of(call.node).ok_or_else(|| missing(CALL))
}

fn views<'c>(call: &'c Call) -> SmallVec<[View<'c>; 4]> {
    call.inputs.iter().flatten().map(Array::view).collect()
}

fn run<'a>(call: &Call<'a>) -> Result<Vec<Array<'a>>> {
    let it = op_call(call)?;
    let results = it.with_arguments(|arguments| {
        nd4rs_ops::evaluate(call.cx, it.op, &views(call), arguments, &it.results)
    })?;
    Ok(results.into_iter().map(|result| Array::owning(call.cx, result)).collect())
}

fn reshaped<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let it = op_call(call)?;
    let shape = it.with_arguments(|arguments| {
        nd4rs_ops::shape_of_result(call.cx, it.op, &views(call), arguments)
    })?;
    call.at(0)?.shaped(&shape)
}

fn permuted<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (x, listed) = (call.at(0)?, call.optional(1).map(Arrays::values::<i64>).transpose()?);
    let axes = match listed.as_ref().unwrap_or(&op_call(call)?.ints).as_slice() {
        [] => (0..x.rank()).rev().collect(),
        given => distinct_axes(given, x.rank())?,
    };
    ensure!(axes.len() == x.rank(), "every axis must be named");
    x.permuted(&axes)
}

fn turned<'a>(factor: &Array<'a>) -> Result<Array<'a>> {
    if factor.rank() > 1 { factor.transposed() } else { Ok(factor.clone()) }
}

fn panels<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (x, weights, laid_out) = (call.at(0)?, call.at(1)?, call.at(2)?);
    ensure!(x.rank() == 2 || !call.flag("takes_matrix")?, "the input must be a matrix");
    let (weights, least_rows) = match call.flag("transposed")? {
        true => (weights.transposed()?, LEAST_ROWS_IF_TRANSPOSED),
        false => (weights.clone(), LEAST_ROWS),
    };
    let ([depth, _], rows) = (weights.sides()?, x.shape().iter().rev().skip(1).product::<usize>());
    if rows >= least_rows && depth <= MOST_DEPTH {
        if laid_out.rank() == 3 {
            return Ok(laid_out.clone());
        }
        call.signal("wanted")?.ok_or_else(|| missing("wanted"))?.store(true, Relaxed);
    }
    weights.with_axis(0)
}
