use nd4rs_core::{Access, Dims, Layout, Result, Strided, Strides, Subview, View, ensure, invalid};
use nd4rs_dispatch::elements_of;
use nd4rs_op::arguments::{ensure_shape, first_of, order_named};
use nd4rs_op::plan::shaped;
use nd4rs_op::{Call, Plan, Spec, resolve_axis};

fn as_vector_if_scalar<'a, A: Access>(view: &Strided<'a, A>) -> &'a [usize] {
    if view.rank() == 0 { &[1] } else { view.layout().shape() }
}

fn ensure_one_type(arrays: &[View]) -> Result<()> {
    let odd = arrays.iter().find(|array| array.dtype() != arrays[0].dtype());
    odd.map_or(Ok(()), |odd| Err(invalid!("{odd:?} and {:?} differ in type", arrays[0])))
}

/// The axis is the integer argument or, if the flag is set, the last input.
fn arrays_and_axis<'a>(call: Call<'a>) -> Result<(&'a [View<'a>], i64)> {
    match call.inputs.split_last() {
        Some((&axis, arrays)) if call.flag_or(0, false) => {
            Ok((arrays, first_of(&elements_of(axis)?, "the axis")?))
        }
        _ => Ok((call.inputs, first_of(call.ints, "the axis")?)),
    }
}

/// Scalars join as vectors of one element.
fn joined_shape(parts: &[View], axis: usize) -> Result<Dims> {
    let mut shape = Dims::from_slice(as_vector_if_scalar(&parts[0]));
    shape[axis] = 0;
    for part in parts {
        let sides = as_vector_if_scalar(part);
        let fits = sides.len() == shape.len()
            && (0..shape.len()).all(|i| i == axis || sides[i] == shape[i]);
        ensure!(fits, "{part:?} and {:?} differ on an axis other than {axis}", parts[0]);
        shape[axis] = shape[axis].saturating_add(sides[axis]);
    }
    Ok(shape)
}

/// Each part with its place in `whole`.
fn placed<'a, A: Access, B: Access>(
    parts: &[Strided<'a, A>],
    axis: usize,
    whole: Strided<'a, B>,
) -> Result<Vec<(Subview<'a, A>, Subview<'a, B>)>> {
    let whole = Subview::new(whole);
    let mut end = 0;
    let place = |&part: &Strided<'a, A>| {
        let size = as_vector_if_scalar(&part)[axis];
        end += size;
        Ok((Subview::new(part), whole.range(axis, end - size, size)?))
    };
    parts.iter().map(place).collect()
}

/// Empty arrays of another rank are passed over.
pub fn concat(call: Call) -> Result<Plan> {
    let (arrays, axis) = arrays_and_axis(call)?;
    let model = arrays.iter().find(|array| !array.is_empty()).or(arrays.first());
    let model = model.ok_or_else(|| invalid!("there is nothing to join"))?;
    let rank = as_vector_if_scalar(model).len();
    let parts: Vec<View> =
        arrays.iter().copied().filter(|array| !array.is_empty() || array.rank() == rank).collect();
    let axis = resolve_axis(axis, rank)?;
    ensure_one_type(&parts)?;
    Plan::one(shaped(parts[0], &joined_shape(&parts, axis)?), move |cx, output| {
        cx.copy_each(&placed(&parts, axis, output)?)
    })
}

pub fn concat_gradient(call: Call) -> Result<Plan> {
    let (&[ref parts @ .., gradient], axis) = arrays_and_axis(call)? else {
        return Err(invalid!("there is no gradient"));
    };
    let first = parts.first().ok_or_else(|| invalid!("there is nothing that was joined"))?;
    let axis = resolve_axis(axis, as_vector_if_scalar(first).len())?;
    ensure_shape(gradient, &joined_shape(parts, axis)?)?;
    Plan::many(parts.iter().copied().map(Spec::like), move |cx, outputs| {
        let pairs = placed(outputs, axis, gradient)?;
        pairs.iter().try_for_each(|(part, place)| cx.copy(place.view(), part.output()))
    })
}

/// Joins along a new axis, which is the integer argument or 0.
pub fn stack(call: Call) -> Result<Plan> {
    let [first] = call.first_inputs()?;
    let axis = resolve_axis(call.int_or(0, 0), first.rank() + 1)?;
    let mut spec = Spec::like(first);
    ensure_one_type(call.inputs)?;
    call.inputs.iter().try_for_each(|&input| ensure_shape(input, first.shape()))?;
    spec.shape.insert(axis, call.inputs.len());
    Plan::one(spec, move |cx, output| {
        let whole = Subview::new(output);
        let place = |(number, &input)| Ok((Subview::new(input), whole.at(axis, number)?));
        let pairs: Vec<_> = call.inputs.iter().enumerate().map(place).collect::<Result<_>>()?;
        cx.copy_each(&pairs)
    })
}

/// Lays the inputs end to end in one vector, each read in the order ('c' or 'f') that the integer
/// argument names.
pub fn flatten(call: Call) -> Result<Plan> {
    let [first] = call.first_inputs()?;
    let order =
        order_named(call.ints[0]).ok_or_else(|| invalid!("the order must be 'c' or 'f'"))?;
    ensure_one_type(call.inputs)?;
    let len = call.inputs.iter().fold(0, |len, input| input.len().saturating_add(len));
    Plan::one(Spec::new(first.dtype(), &[len]), move |cx, output| {
        let step = output.strides()[0];
        let mut start = 0;
        for &input in call.inputs {
            let dense = Layout::dense(input.shape(), order)?;
            let strides: Strides = dense.strides().iter().map(|stride| stride * step).collect();
            let layout = Layout::new(input.shape(), &strides)?;
            cx.copy(input, output.part(start * step, &layout))?;
            start += input.len() as isize;
        }
        Ok(())
    })
}
