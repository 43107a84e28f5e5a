//! Matrix products.

use nd4rs_core::{DType, Dims, Result, broadcast_shapes, ensure};
use nd4rs_op::array::Array;

use super::Operator;
use crate::arrays::Arrays;
use crate::call::Call;

pub static OPERATORS: &[Operator] = &[
    Operator::one("Gemm", gemm).inputs(3).attributes("alpha beta transA transB"),
    Operator::one("MatMul", |call| product(call.at(0)?, call.at(1)?, call.at(0)?.dtype()))
        .inputs(2),
];

/// NumPy's `matmul`, into a result of this type.
pub fn product<'a>(a: &Array<'a>, b: &Array<'a>, dtype: DType) -> Result<Array<'a>> {
    ensure!(a.rank() > 0 && b.rank() > 0, "a factor is a scalar");
    let left = if a.rank() == 1 { a.with_axis(0)? } else { a.clone() };
    let right = if b.rank() == 1 { b.with_axis(1)? } else { b.clone() };
    let (left_batch, &[rows, depth]) = left.shape().split_last_chunk().expect("it is a matrix");
    let (right_batch, &[other_depth, columns]) =
        right.shape().split_last_chunk().expect("it is one");
    ensure!(depth == other_depth, "{:?} cannot be multiplied by {:?}", a.view(), b.view());
    let mut shape = broadcast_shapes(left_batch, right_batch)?;
    let result = Array::new(a.cx(), dtype, &[&shape, &[rows, columns][..]].concat())?;
    // One tall product is quicker than a batch of short ones.
    let (left, target) =
        if right.rank() == 2 { (left.rows()?, result.rows()?) } else { (left, result.clone()) };
    a.cx().matmul(left.view(), right.view(), target.output(), 1.0, 0.0)?;
    shape.extend((a.rank() > 1).then_some(rows));
    shape.extend((b.rank() > 1).then_some(columns));
    result.shaped(&shape)
}

fn gemm<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let turned_if = |matrix: &Array<'a>, flag| match call.flag(flag)? && matrix.rank() > 1 {
        true => matrix.transposed(),
        false => Ok(matrix.clone()),
    };
    let (a, b) = (turned_if(call.at(0)?, "transA")?, turned_if(call.at(1)?, "transB")?);
    let [depth, columns] = b.sides()?;
    ensure!(
        a.shape().last() == Some(&depth),
        "{:?} cannot be multiplied by {:?}",
        a.view(),
        b.view()
    );
    let mut shape = Dims::from_slice(a.shape());
    shape[a.rank() - 1] = columns;
    let (alpha, beta) = (call.float_or("alpha", 1.0)?, call.float_or("beta", 1.0)?);
    let is_whole = alpha.fract() == 0.0 && beta.fract() == 0.0;
    let working = if is_whole { a.dtype() } else { a.dtype().real() };
    let result = Array::new(call.cx, working, &shape)?;
    let term = call.optional(2).filter(|_| beta != 0.0);
    term.map_or(Ok(()), |term| result.assign(&term.stretched(&shape)?))?;
    let (rows, target) = (a.cast(working)?.rows()?, result.rows()?);
    call.cx.matmul(rows.view(), b.view(), target.output(), alpha, term.map_or(0.0, |_| beta))?;
    result.cast(a.dtype())
}
