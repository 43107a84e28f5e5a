//! Operators that only passes make. Each gives what the nodes that it replaces would, for any shapes.

use nd4rs_core::{Dims, Result, ensure};
use nd4rs_op::array::Array;
use nd4rs_spec::formulas::arithmetic::{ADD, REPLACE_NAN, SCALE};
use nd4rs_spec::{Dense, UndefinedRows};

use super::Operator;
use super::activations::{along_lanes, softmax};
use super::attention::attend;
use super::epilogue::{BIAS, with_steps};
use super::products::product;
use crate::arrays::{Arrays, apply, fits_into, size};
use crate::call::Call;

/// Takes x, the weights in [`Dense`]'s panels, and an epilogue's terms. `columns` counts the
/// weights' own.
pub static DENSE: Operator = Operator::one("Dense", dense);

/// Takes queries, transposed keys, values, and any number of terms for the scores, which `scale`
/// multiplies first. `axis` is the softmax's, and `zeroes_nan` says that NaN weights become 0.
pub static SCALED_ATTENTION: Operator = Operator::one("ScaledAttention", scaled_attention);

fn dense<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (x, panels) = (call.at(0)?, call.at(1)?);
    let [_, depth, _] = panels.sides()?;
    ensure!(x.shape().last() == Some(&depth), "the weights are for rows of {depth}");
    let mut shape = Dims::from_slice(x.shape());
    shape[x.rank() - 1] = size(call.needed_int("columns")?)?;
    let rows = x.packed(panels.dtype())?.rows()?;
    with_steps(call, (x.dtype(), &shape), call.optional(BIAS), |epilogue, output| {
        call.cx.dense(&Dense { rows: rows.view(), panels: panels.view(), epilogue }, output)
    })
}

fn scaled_attention<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (operands @ [queries, keys, values], terms) =
        ([call.at(0)?, call.at(1)?, call.at(2)?], call.rest(3)?);
    let (scale, axis, zeroes_nan) =
        (call.float_or("scale", 1.0)?, call.needed_int("axis")?, call.flag("zeroes_nan")?);
    let rank = queries.rank();
    if let Some(scores) = scores_shape(operands)
        && (axis == -1 || axis == rank as i64 - 1)
        && terms.iter().all(|term| fits_into(term, &scores))
    {
        let biases: Vec<_> =
            terms.iter().map(|term| term.stretched(&scores)).collect::<Result<_>>()?;
        return attend(
            operands,
            &biases,
            scale,
            if zeroes_nan { UndefinedRows::Zero } else { UndefinedRows::Nan },
        );
    }
    let scaled = apply(&SCALE, &[&product(queries, keys, queries.dtype())?], &[scale])?;
    let scores = terms.iter().try_fold(scaled, |sum, term| apply(&ADD, &[&sum, term], &[]))?;
    let mut weights = along_lanes(call, &scores, softmax)?;
    if zeroes_nan {
        weights = apply(&REPLACE_NAN, &[&weights, &weights.number(0.0)?], &[])?;
    }
    product(&weights, values, weights.dtype())
}

/// If the kernel takes these queries, keys and values.
fn scores_shape([queries, keys, values]: [&Array; 3]) -> Option<Vec<usize>> {
    let (batch, &[len, depth]) = queries.shape().split_last_chunk()?;
    let (&key_len, &width) = (keys.shape().last()?, values.shape().last()?);
    let has = |array: &Array, sides: [usize; 2]| {
        array.shape().split_last_chunk() == Some((batch, &sides))
    };
    let fits = !batch.is_empty() && has(keys, [depth, key_len]) && has(values, [key_len, width]);
    (fits && queries.dtype().is_float()).then(|| [batch, &[len, key_len]].concat())
}
