//! Diagonals, bands and triangles. A matrix is the last two axes of an array.

use std::ops::RangeInclusive;

use nd4rs_core::{Bool, DType, Dims, Layout, Order, Result, Tensor, View, ensure, invalid};
use nd4rs_cpu::copy::copy;
use nd4rs_op::{Call, Spec, elements_of, sum_to_shape};

use crate::arguments::{ensure_shape, scalar_of, sizes, split_order};
use crate::index::mask::select_into;
use crate::plan::{Plan, copy_reshaped, shaped, zero};
use crate::window::Window;

/// The diagonals of the matrices.
fn diagonals(x: View) -> Result<Window> {
    ensure!(x.rank() >= 2, "{x:?} has no matrices");
    Window::new(x).diagonal(x.rank() - 2, x.rank() - 1)
}

/// The elements at which the first half of the index equals the second.
fn halves_diagonal(x: View) -> Result<Window> {
    let half = x.rank() / 2;
    (0..half).try_fold(Window::new(x), |window, axis| window.diagonal(axis, half))
}

fn reading<'a>(x: View, diagonal: Window<'a>) -> Result<Plan<'a>> {
    Plan::one(shaped(x, diagonal.shape()), move |output| copy_reshaped(diagonal.view(), output))
}

fn writing<'a>(x: View<'a>, shape: &[usize], diagonal: fn(View) -> Result<Window>) -> Result<Plan<'a>> {
    Plan::one(shaped(x, shape), move |output| {
        zero(output);
        copy_reshaped(x, diagonal(output)?.view())
    })
}

/// The result has the input's axes twice. Rows, columns and scalars count as vectors.
pub fn diag(call: Call) -> Result<Plan> {
    let (x, len) = (call.inputs[0], [call.inputs[0].len()]);
    let sides = if matches!(x.shape(), [] | [1, _] | [_, 1]) { &len } else { x.shape() };
    writing(x, &sides.repeat(2), halves_diagonal)
}

pub fn diag_part(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let (first, second) = x.shape().split_at(x.rank() / 2);
    ensure!(x.rank() == 2 || (x.rank() > 0 && first == second), "{x:?} is no matrix, and its halves differ in shape");
    reading(x, halves_diagonal(x)?)
}

pub fn matrix_diag(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let side = *x.shape().last().ok_or_else(|| invalid!("a scalar is not a diagonal"))?;
    writing(x, &[x.shape(), &[side]].concat(), diagonals)
}

pub fn matrix_diag_part(call: Call) -> Result<Plan> {
    reading(call.inputs[0], diagonals(call.inputs[0])?)
}

pub fn set_diag(call: Call) -> Result<Plan> {
    let [x, values] = call.first_inputs()?;
    ensure_shape(values, diagonals(x)?.shape())?;
    Plan::one(Spec::like(x), move |output| {
        copy(x, output);
        copy(values, diagonals(output)?.view());
        Ok(())
    })
}

/// Keeps `x` where the column less the row is in `band`, and writes zeros elsewhere.
fn keep_band(x: View, band: RangeInclusive<i64>, output: View) -> Result<()> {
    if output.is_empty() {
        return Ok(());
    }
    let (rows, columns) = (output.shape()[output.rank() - 2], output.shape()[output.rank() - 1]);
    // The mask is constant along each diagonal, so one value for each serves, read backwards from row to row.
    let mut marks: Vec<Bool> = (1 - rows as i64..columns as i64).map(|offset| band.contains(&offset).into()).collect();
    let (line, mask) = (Layout::dense(&[marks.len()], Order::RowMajor)?, Layout::new(&[rows, columns], &[-1, 1])?);
    select_into(View::of_slice(&mut marks, &line).part(rows as isize - 1, &mask), x, View::scalar(&0_u8), output);
    Ok(())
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
    Plan::one(Spec::like(x), move |output| keep_band(x, -below..=above, output))
}

/// A vector stands for the square matrix that has it in every row.
fn as_matrices(x: View) -> Result<Dims> {
    ensure!(x.rank() > 0, "a scalar has no triangle");
    Ok(x.shape().repeat(if x.rank() == 1 { 2 } else { 1 }).into())
}

pub fn upper(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    Plan::one(shaped(x, &as_matrices(x)?), move |output| keep_band(x, call.int_or(0, 0)..=i64::MAX, output))
}

pub fn upper_gradient(call: Call) -> Result<Plan> {
    let [x, gradient] = call.first_inputs()?;
    ensure_shape(gradient, &as_matrices(x)?)?;
    Plan::one(Spec::like(x), move |output| {
        let kept = Tensor::new(gradient.dtype(), gradient.shape(), gradient.order())?;
        keep_band(gradient, call.int_or(0, 0)..=i64::MAX, kept.view())?;
        sum_to_shape(kept.view(), output)
    })
}

/// The integer arguments are the rows, then perhaps the columns and the last diagonal of ones.
pub fn lower_ones(call: Call) -> Result<Plan> {
    let spec = Spec::new(call.dtype_or(DType::F32)?, &sizes(&[call.ints[0], call.int_or(1, call.ints[0])])?);
    Plan::one(spec, move |output| keep_band(View::scalar(&1_u8), i64::MIN..=call.int_or(2, 0), output))
}

/// The inputs or the integer arguments list perhaps an order, the rows, then perhaps the columns and a batch's shape.
/// The float is the code of a type.
pub fn eye(call: Call) -> Result<Plan> {
    let listed: Vec<Vec<i64>> = call.inputs.iter().map(|&input| elements_of(input)).collect::<Result<_>>()?;
    let given = if listed.is_empty() { call.ints.to_vec() } else { listed.concat() };
    let (order, given) = split_order(&given);
    let shape = match given {
        [] => return Err(invalid!("the number of rows is missing")),
        [side] => sizes(&[*side; 2])?,
        _ => sizes(&[&given[2..], &given[..2]].concat())?,
    };
    let dtype = call.floats.first().map_or(call.dtype_or(DType::F32), |&code| DType::from_code(code as i64))?;
    Plan::one(Spec { shape, dtype, order: order.unwrap_or(Order::RowMajor) }, |output| {
        zero(output);
        copy(View::scalar(&1_u8), diagonals(output)?.view());
        Ok(())
    })
}
