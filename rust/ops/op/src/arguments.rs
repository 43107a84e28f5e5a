//! Arguments that come as integers or as small input arrays.

use nd4rs_core::memory::{ensure_room_for, scratch};
use nd4rs_core::{DType, Dims, Element, Layout, Order, Result, Subview, View, ensure, invalid};
use nd4rs_dispatch::elements_of;

use crate::{Call, Spec};

/// Each output is a Java object, so a count beyond this is a mistake that would exhaust memory.
const MOST_OUTPUTS: usize = 1 << 22;

/// What a plan keeps for each output, with room for its lists to double: specs and subviews.
const BYTES_PER_OUTPUT: usize = 2 * (size_of::<Spec>() + size_of::<Subview>());

/// The elements of an input if it is there, and else `ints`.
pub fn input_or(call: Call, input: usize, ints: &[i64]) -> Result<Vec<i64>> {
    call.inputs.get(input).map_or_else(|| scratch::copy_of(ints), |&input| elements_of(input))
}

/// The integer arguments if there are any, and else the elements of an input if it is there.
pub fn ints_or(call: Call, input: usize) -> Result<Vec<i64>> {
    if call.ints.is_empty() { input_or(call, input, &[]) } else { scratch::copy_of(call.ints) }
}

pub fn first_of(values: &[i64], what: &str) -> Result<i64> {
    values.first().copied().ok_or_else(|| invalid!("{what} is missing"))
}

pub fn scalar_of<T: Element>(input: View) -> Result<T> {
    ensure!(input.len() == 1, "{input:?} must have one element");
    Ok(elements_of(input)?[0])
}

pub fn count(value: i64) -> Result<usize> {
    usize::try_from(value)
        .map_err(|_| invalid!("{value} is negative, and so not a count or a size"))
}

pub fn output_count(count: usize) -> Result<usize> {
    ensure!(count <= MOST_OUTPUTS, "{count} outputs are too many");
    ensure_room_for::<u8>(count * BYTES_PER_OUTPUT)?;
    Ok(count)
}

/// The number of steps that each example of a batch of sequences has.
pub fn lengths(counts: View, examples: usize, steps: usize) -> Result<Vec<usize>> {
    ensure_fits(counts, &[examples])?;
    let checked = |len: i64| {
        usize::try_from(len)
            .ok()
            .filter(|&len| len <= steps)
            .ok_or_else(|| invalid!("length {len} is not 0 to {steps}"))
    };
    scratch::try_collect(elements_of(counts)?.into_iter().map(checked))
}

/// Sizes that an array could have.
pub fn sizes(values: &[i64]) -> Result<Dims> {
    // Until a rank is checked it can be any array's length, and each axis takes several words.
    ensure_room_for::<[usize; 6]>(values.len())?;
    let shape: Dims = values.iter().map(|&value| count(value)).collect::<Result<_>>()?;
    Layout::dense(&shape, Order::RowMajor)?;
    Ok(shape)
}

/// The first data-type argument, or else the type whose code is an integer argument, or else
/// `default`.
pub fn dtype_or_int(call: Call, int: usize, default: DType) -> Result<DType> {
    call.dtypes.first().or(call.ints.get(int)).map_or(Ok(default), |&code| DType::from_code(code))
}

/// The order that ND4J names by a letter, which is negated where it stands among sizes.
pub fn order_named(letter: i64) -> Option<Order> {
    match u8::try_from(letter) {
        Ok(b'c') => Some(Order::RowMajor),
        Ok(b'f') => Some(Order::ColumnMajor),
        _ => None,
    }
}

/// Takes a negated order off the front of a list of sizes, if one is there.
pub fn split_order(values: &[i64]) -> (Option<Order>, &[i64]) {
    match values.first().and_then(|first| order_named(first.wrapping_neg())) {
        Some(order) => (Some(order), &values[1..]),
        None => (None, values),
    }
}

pub fn ensure_shape(array: View, shape: &[usize]) -> Result<()> {
    ensure!(array.shape() == shape, "{array:?} must have shape {shape:?}");
    Ok(())
}

/// As [`ensure_shape`], but axes of size one may come and go.
pub fn ensure_fits(array: View, shape: &[usize]) -> Result<()> {
    let is_long = |size: &&usize| **size != 1;
    let fits = array.shape().iter().filter(is_long).eq(shape.iter().filter(is_long));
    ensure!(
        fits || (array.is_empty() && shape.contains(&0)),
        "{array:?} must have shape {shape:?}"
    );
    Ok(())
}

/// The last input, which is where a gradient op has the gradient.
pub fn last_input<'a>(call: Call<'a>) -> View<'a> {
    call.inputs[call.inputs.len() - 1]
}

/// The call that a gradient op's forward op got.
pub fn without_last_input(call: Call) -> Call {
    Call { inputs: &call.inputs[..call.inputs.len() - 1], ..call }
}
