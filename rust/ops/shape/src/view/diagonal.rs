//! Diagonals, bands and triangles. A matrix is the last two axes of an array.

use std::ops::RangeInclusive;

use nd4rs_core::memory::scratch;
use nd4rs_core::{
    Access, Bool, DType, Dims, Layout, Order, Output, Result, Strided, Subview, View, Write,
    ensure, invalid,
};
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_op::arguments::{ensure_shape, scalar_of, sizes, split_order};
use nd4rs_op::plan::{copy_reshaped, shaped};
use nd4rs_op::{Call, Plan, Spec, sum_to_shape};

use crate::index::mask::select_into;

/// The diagonals of the matrices.
fn diagonals<A: Access>(x: Strided<A>) -> Result<Subview<A>> {
    ensure!(x.rank() >= 2, "{x:?} has no matrices");
    Subview::new(x).diagonal(x.rank() - 2, x.rank() - 1)
}

/// The elements at which the first half of the index equals the second.
fn halves_diagonal<A: Access>(x: Strided<A>) -> Result<Subview<A>> {
    let half = x.rank() / 2;
    (0..half).try_fold(Subview::new(x), |subview, axis| subview.diagonal(axis, half))
}

fn from_diagonal<'a>(x: View, diagonal: Subview<'a>) -> Result<Plan<'a>> {
    Plan::one(shaped(x, diagonal.shape()), move |cx, output| {
        copy_reshaped(cx, diagonal.view(), output)
    })
}

fn onto_diagonal<'a>(
    x: View<'a>,
    shape: &[usize],
    diagonal: fn(Output) -> Result<Subview<Write>>,
) -> Result<Plan<'a>> {
    Plan::one(shaped(x, shape), move |cx, output| {
        cx.zero(output)?;
        copy_reshaped(cx, x, diagonal(output)?.output())
    })
}

/// The result has the input's axes twice. Rows, columns and scalars count as vectors.
pub fn diag(call: Call) -> Result<Plan> {
    let (x, len) = (call.inputs[0], [call.inputs[0].len()]);
    let sides = if matches!(x.shape(), [] | [1, _] | [_, 1]) { &len } else { x.shape() };
    onto_diagonal(x, &sides.repeat(2), halves_diagonal)
}

pub fn diag_part(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let (first, second) = x.shape().split_at(x.rank() / 2);
    ensure!(
        x.rank() == 2 || (x.rank() > 0 && first == second),
        "{x:?} is no matrix, and its halves differ in shape"
    );
    from_diagonal(x, halves_diagonal(x)?)
}

pub fn matrix_diag(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let side = *x.shape().last().ok_or_else(|| invalid!("a scalar is not a diagonal"))?;
    onto_diagonal(x, &[x.shape(), &[side]].concat(), diagonals)
}

pub fn matrix_diag_part(call: Call) -> Result<Plan> {
    from_diagonal(call.inputs[0], diagonals(call.inputs[0])?)
}

pub fn set_diag(call: Call) -> Result<Plan> {
    let [x, values] = call.first_inputs()?;
    ensure_shape(values, diagonals(x)?.shape())?;
    Plan::one(Spec::like(x), move |cx, output| {
        cx.copy(x, output)?;
        cx.copy(values, diagonals(output)?.output())
    })
}

/// Keeps `x` where the column less the row is in `band`, and writes zeros elsewhere.
fn keep_band(cx: &Context, x: View, band: RangeInclusive<i64>, output: Output) -> Result<()> {
    if output.is_empty() {
        return Ok(());
    }
    let rows = output.shape()[output.rank() - 2];
    let columns = output.shape()[output.rank() - 1];
    // The mask is constant along each diagonal, so one value for each serves, read backwards from
    // row to row.
    let offsets = 1 - rows as i64..columns as i64;
    let marks = scratch::collect(offsets.map(|offset| Bool::from(band.contains(&offset))))?;
    let line = Layout::dense(&[marks.len()], Order::RowMajor)?;
    let mask = Layout::new(&[rows, columns], &[-1, 1])?;
    let mask = View::of_slice(&marks, &line).part(rows as isize - 1, &mask);
    select_into(cx, mask, x, View::scalar(&0_u8), output)
}

/// Keeps so many diagonals below and above the main one, or all for a negative count.
pub fn band_part(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    diagonals(x)?;
    let counts = match *call.inputs {
        [_, below, above] => [scalar_of(below)?, scalar_of(above)?],
        _ => call.first_ints()?,
    };
    let [below, above] = counts.map(|count| if count < 0 { i64::MAX } else { count });
    Plan::one(Spec::like(x), move |cx, output| keep_band(cx, x, -below..=above, output))
}

/// A vector stands for the square matrix that has it in every row.
fn as_matrices(x: View) -> Result<Dims> {
    ensure!(x.rank() > 0, "a scalar has no triangle");
    Ok(x.shape().repeat(if x.rank() == 1 { 2 } else { 1 }).into())
}

pub fn upper(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    Plan::one(shaped(x, &as_matrices(x)?), move |cx, output| {
        keep_band(cx, x, call.int_or(0, 0)..=i64::MAX, output)
    })
}

pub fn upper_gradient(call: Call) -> Result<Plan> {
    let [x, gradient] = call.first_inputs()?;
    ensure_shape(gradient, &as_matrices(x)?)?;
    Plan::one(Spec::like(x), move |cx, output| {
        let kept = cx.scratch(gradient.dtype(), gradient.shape(), gradient.order())?;
        keep_band(cx, gradient, call.int_or(0, 0)..=i64::MAX, kept.output())?;
        sum_to_shape(cx, kept.view(), output)
    })
}

/// The integer arguments are the rows, then perhaps the columns and the last diagonal of ones.
pub fn lower_ones(call: Call) -> Result<Plan> {
    let dtype = call.dtype_or(DType::F32)?;
    let rows = call.ints[0];
    let columns = call.int_or(1, rows);
    let spec = Spec::new(dtype, &sizes(&[rows, columns])?);
    Plan::one(spec, move |cx, output| {
        keep_band(cx, View::scalar(&1_u8), i64::MIN..=call.int_or(2, 0), output)
    })
}

/// The inputs or the integer arguments list perhaps an order, the rows, then perhaps the columns
/// and a batch's shape. The float is the code of a type.
pub fn eye(call: Call) -> Result<Plan> {
    let listed: Vec<Vec<i64>> =
        call.inputs.iter().map(|&input| elements_of(input)).collect::<Result<_>>()?;
    let given = if listed.is_empty() { call.ints.to_vec() } else { listed.concat() };
    let (order, given) = split_order(&given);
    let shape = match given {
        [] => return Err(invalid!("the number of rows is missing")),
        [side] => sizes(&[*side; 2])?,
        _ => sizes(&[&given[2..], &given[..2]].concat())?,
    };
    let dtype = match call.floats.first() {
        Some(&code) => DType::from_code(code as i64)?,
        None => call.dtype_or(DType::F32)?,
    };
    Plan::one(Spec { shape, dtype, order: order.unwrap_or(Order::RowMajor) }, |cx, output| {
        cx.zero(output)?;
        cx.copy(View::scalar(&1_u8), diagonals(output)?.output())
    })
}
