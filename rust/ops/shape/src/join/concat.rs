use nd4rs_core::{Dims, Layout, Result, Strides, View, ensure, invalid};
use nd4rs_cpu::copy::copy;
use nd4rs_op::{Call, Spec, elements_of, resolve_axis};

use crate::arguments::{ensure_shape, first_of, order_named};
use crate::plan::{Plan, shaped};
use crate::window::{Window, copy_each};

fn as_vector_if_scalar<'a>(view: &View<'a>) -> &'a [usize] {
    if view.rank() == 0 { &[1] } else { view.layout().shape() }
}

fn ensure_one_type(arrays: &[View]) -> Result<()> {
    let odd = arrays.iter().find(|array| array.dtype() != arrays[0].dtype());
    odd.map_or(Ok(()), |odd| Err(invalid!("{odd:?} and {:?} differ in type", arrays[0])))
}

/// The axis is the integer argument or, if the flag is set, the last input.
fn arrays_and_axis<'a>(call: Call<'a>) -> Result<(&'a [View<'a>], i64)> {
    match call.inputs.split_last() {
        Some((&axis, arrays)) if call.flag_or(0, false) => Ok((arrays, first_of(&elements_of(axis)?, "the axis")?)),
        _ => Ok((call.inputs, first_of(call.ints, "the axis")?)),
    }
}

/// Scalars join as vectors of one element.
fn joined_shape(parts: &[View], axis: usize) -> Result<Dims> {
    let mut shape = Dims::from_slice(as_vector_if_scalar(&parts[0]));
    shape[axis] = 0;
    for part in parts {
        let sides = as_vector_if_scalar(part);
        let fits = sides.len() == shape.len() && (0..shape.len()).all(|i| i == axis || sides[i] == shape[i]);
        ensure!(fits, "{part:?} and {:?} differ on an axis other than {axis}", parts[0]);
        shape[axis] = shape[axis].saturating_add(sides[axis]);
    }
    Ok(shape)
}

/// Each part with its place in `whole`.
fn placed<'a>(parts: &[View<'a>], axis: usize, whole: View<'a>) -> Result<Vec<(Window<'a>, Window<'a>)>> {
    let (whole, mut end) = (Window::new(whole), 0);
    let place = |&part: &View<'a>| {
        let size = as_vector_if_scalar(&part)[axis];
        end += size;
        Ok((Window::new(part), whole.range(axis, end - size, size)?))
    };
    parts.iter().map(place).collect()
}

/// Empty arrays of another rank are passed over.
pub fn concat(call: Call) -> Result<Plan> {
    let (arrays, axis) = arrays_and_axis(call)?;
    let model = arrays.iter().find(|array| !array.is_empty()).or(arrays.first());
    let rank = as_vector_if_scalar(model.ok_or_else(|| invalid!("there is nothing to join"))?).len();
    let parts: Vec<View> = arrays.iter().copied().filter(|array| !array.is_empty() || array.rank() == rank).collect();
    let axis = resolve_axis(axis, rank)?;
    ensure_one_type(&parts)?;
    Plan::one(shaped(parts[0], &joined_shape(&parts, axis)?), move |output| {
        placed(&parts, axis, output).map(|pairs| copy_each(&pairs))
    })
}

pub fn concat_gradient(call: Call) -> Result<Plan> {
    let (&[ref parts @ .., gradient], axis) = arrays_and_axis(call)? else {
        return Err(invalid!("there is no gradient"));
    };
    let first = parts.first().ok_or_else(|| invalid!("there is nothing that was joined"))?;
    let axis = resolve_axis(axis, as_vector_if_scalar(first).len())?;
    ensure_shape(gradient, &joined_shape(parts, axis)?)?;
    Plan::many(parts.iter().copied().map(Spec::like), move |outputs| {
        placed(outputs, axis, gradient)?.iter().for_each(|(part, place)| copy(place.view(), part.view()));
        Ok(())
    })
}

/// Joins along a new axis, which is the integer argument or 0.
pub fn stack(call: Call) -> Result<Plan> {
    let [first] = call.first_inputs()?;
    let (axis, mut spec) = (resolve_axis(call.int_or(0, 0), first.rank() + 1)?, Spec::like(first));
    ensure_one_type(call.inputs)?;
    call.inputs.iter().try_for_each(|&input| ensure_shape(input, first.shape()))?;
    spec.shape.insert(axis, call.inputs.len());
    Plan::one(spec, move |output| {
        let whole = Window::new(output);
        let place = |(number, &input)| Ok((Window::new(input), whole.at(axis, number)?));
        copy_each(&call.inputs.iter().enumerate().map(place).collect::<Result<Vec<_>>>()?);
        Ok(())
    })
}

/// Lays the inputs end to end in one vector, each read in the order ('c' or 'f') that the integer argument names.
pub fn flatten(call: Call) -> Result<Plan> {
    let [first] = call.first_inputs()?;
    let order = order_named(call.ints[0]).ok_or_else(|| invalid!("the order must be 'c' or 'f'"))?;
    ensure_one_type(call.inputs)?;
    let len = call.inputs.iter().fold(0, |len, input| input.len().saturating_add(len));
    Plan::one(Spec::new(first.dtype(), &[len]), move |output| {
        let (step, mut start) = (output.strides()[0], 0);
        for &input in call.inputs {
            let strides: Strides = Layout::dense(input.shape(), order)?.strides().iter().map(|s| s * step).collect();
            copy(input, output.part(start * step, &Layout::new(input.shape(), &strides)?));
            start += input.len() as isize;
        }
        Ok(())
    })
}
