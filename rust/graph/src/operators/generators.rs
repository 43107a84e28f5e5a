//! Operators whose elements follow from attributes or from their indices.

use nd4rs_core::{DType, Result, ensure, invalid};
use nd4rs_op::array::Array;
use nd4rs_op::resolve_axis;
use nd4rs_spec::formulas::arithmetic::{ADD, SUBTRACT};
use nd4rs_spec::formulas::comparison::{EQUAL, GREATER_OR_EQUAL, IS_NEGATIVE, LESS_OR_EQUAL};

use super::Operator;
use crate::arrays::{Arrays, apply, counted, filled, listed, select, size, sizes};
use crate::call::Call;

pub static OPERATORS: &[Operator] = &[
    Operator::one("Constant", constant)
        .inputs(0)
        .attributes("value value_float value_floats value_int value_ints"),
    Operator::one("ConstantOfShape", constant_of_shape).attributes("value"),
    Operator::one("EyeLike", eye_like).attributes("dtype k"),
    Operator::one("OneHot", one_hot).inputs(3).attributes("axis"),
    Operator::one("Range", range).inputs(3).attributes("stash_type"),
    Operator::one("Trilu", triangle).inputs(2).attributes("upper"),
];

fn constant<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (cx, node) = (call.cx, call.node);
    if let Some(tensor) = node.tensor("value")? {
        Ok(Array::of(cx, tensor))
    } else if let Some(value) = node.float("value_float")? {
        filled(cx, DType::F32, &[], value)
    } else if let Some(values) = node.floats("value_floats")? {
        listed(cx, &[values.len()], values)?.cast(DType::F32)
    } else if let Some(value) = node.int("value_int")? {
        listed(cx, &[], &[value])
    } else {
        let values = node.ints("value_ints")?.ok_or_else(|| invalid!("it has no value"))?;
        listed(cx, &[values.len()], values)
    }
}

fn constant_of_shape<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let value = match call.node.tensor("value")? {
        Some(tensor) => Array::of(call.cx, tensor).shaped(&[])?,
        None => filled(call.cx, DType::F32, &[], 0.0)?,
    };
    value.stretched(&sizes(&call.at(0)?.values()?)?)
}

/// Each element's column less its row.
fn diagonals<'a>(call: &Call<'a>, [rows, columns]: [usize; 2]) -> Result<Array<'a>> {
    let rows = counted(call.cx, rows)?.with_axis(1)?;
    apply(&SUBTRACT, &[&counted(call.cx, columns)?, &rows], &[])
}

fn eye_like<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (x, diagonal) = (call.at(0)?, listed(call.cx, &[], &[call.int_or("k", 0)?])?);
    let is_on = apply(&EQUAL, &[&diagonals(call, x.sides()?)?, &diagonal], &[])?;
    is_on.cast(call.dtype("dtype")?.unwrap_or(x.dtype()))
}

fn triangle<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let x = call.at(0)?;
    let &sides = x.shape().last_chunk().ok_or_else(|| invalid!("it takes matrices"))?;
    let edge = listed(call.cx, &[], &[call.item::<i64>(1)?.unwrap_or(0)])?;
    let test = if call.int_or("upper", 1)? != 0 { &GREATER_OR_EQUAL } else { &LESS_OR_EQUAL };
    select(&apply(test, &[&diagonals(call, sides)?, &edge], &[])?, x, &x.number(0.0)?)
}

fn one_hot<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (mut indices, depth) = (call.at(0)?.cast(DType::I64)?, size(call.at(1)?.item()?)?);
    let values = call.at(2)?.shaped(&[2])?;
    let axis = resolve_axis(call.int_or("axis", -1)?, indices.rank() + 1)?;
    if call.opset >= 11 {
        let wrapped = apply(&ADD, &[&indices, &indices.number(depth as f64)?], &[])?;
        indices = select(&apply(&IS_NEGATIVE, &[&indices], &[])?, &wrapped, &indices)?;
    }
    let mut shape = vec![1; indices.rank() + 1];
    shape[axis] = depth;
    let classes = counted(call.cx, depth)?.shaped(&shape)?;
    let is_hot = apply(&EQUAL, &[&indices.with_axis(axis)?, &classes], &[])?;
    select(&is_hot, &values.at(1)?, &values.at(0)?)
}

fn range<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (cx, dtype) = (call.cx, call.at(0)?.dtype());
    if dtype.is_float() {
        let (start, end, step): (f64, f64, f64) =
            (call.at(0)?.item()?, call.at(1)?.item()?, call.at(2)?.item()?);
        let len = ((end - start) / step).ceil();
        ensure!(len.is_finite(), "steps of {step} do not lead from {start} to {end}");
        let result = Array::new(cx, dtype, &[len as usize])?;
        return cx.count_floats(start, step, result.output()).map(|()| result);
    }
    let (start, end, step): (i64, i64, i64) =
        (call.at(0)?.item()?, call.at(1)?.item()?, call.at(2)?.item()?);
    ensure!(step != 0, "the step is 0");
    let span = if (end > start) == (step > 0) { end.abs_diff(start) } else { 0 };
    let result = Array::new(cx, dtype, &[span.div_ceil(step.unsigned_abs()) as usize])?;
    cx.count_integers(start, &[step], result.output()).map(|()| result)
}
