//! The same elements under other axes.

use nd4rs_core::{Dims, Order, Result, View, ensure};
use nd4rs_op::arguments::{first_of, input_or, ints_or, sizes, split_order};
use nd4rs_op::plan::{copy_reshaped, shaped};
use nd4rs_op::{Call, Plan, Spec, mark_axes, resolve_axis};

fn reshaped<'a>(x: View<'a>, spec: Spec) -> Result<Plan<'a>> {
    let len = spec.shape.iter().product::<usize>();
    ensure!(
        len == x.len(),
        "shape {:?} does not have the {} elements of {x:?}",
        spec.shape,
        x.len()
    );
    Plan::one(spec, move |cx, output| copy_reshaped(cx, x, output))
}

/// The sizes are a second input or the integer arguments, and one may be -1. An order among the
/// integer arguments is that of the result's memory: elements always pair in row-major order.
pub fn reshape(call: Call) -> Result<Plan> {
    let (x, (order, ints)) = (call.inputs[0], split_order(call.ints));
    let mut given = input_or(call, 1, ints)?;
    if let Some(open) = given.iter().position(|&size| size == -1) {
        given[open] = 1;
        let shape = sizes(&given)?;
        // Beside a zero any size would do. It is the one that the other sides suggest.
        let product = |shape: &[usize]| shape.iter().filter(|&&size| size != 0).product::<usize>();
        let len = if shape.contains(&0) { product(x.shape()) } else { x.len() };
        given[open] = (len / product(&shape)) as i64;
    }
    let order = order.unwrap_or(Order::RowMajor);
    reshaped(x, Spec { shape: sizes(&given)?, dtype: x.dtype(), order })
}

pub fn reshape_as(call: Call) -> Result<Plan> {
    let [x, model] = call.first_inputs()?;
    reshaped(x, Spec { dtype: x.dtype(), ..Spec::like(model) })
}

/// The axes before the one in the integer argument make the rows.
pub fn to_matrix(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let [axis] = call.first_ints()?;
    let axis = if axis == x.rank() as i64 { x.rank() } else { resolve_axis(axis, x.rank())? };
    let (rows, columns) = x.shape().split_at(axis);
    reshaped(x, shaped(x, &[rows.iter().product(), columns.iter().product()]))
}

/// Drops the named axes, or any, that have size one.
pub fn squeeze(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let marks = mark_axes(&ints_or(call, 1)?, x.rank())?;
    let kept = x.shape().iter().zip(marks).filter(|&(&size, marked)| size != 1 || !marked);
    reshaped(x, shaped(x, &kept.map(|(&size, _)| size).collect::<Dims>()))
}

pub fn expand(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let mut spec = Spec::like(x);
    let axis = first_of(&ints_or(call, 1)?, "the axis")?;
    spec.shape.insert(resolve_axis(axis, x.rank() + 1)?, 1);
    reshaped(x, spec)
}

/// Without a list of axes, reverses them.
pub fn permute(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let given = input_or(call, 1, call.ints)?;
    let axes: Dims = match given.len() {
        0 => (0..x.rank()).rev().collect(),
        _ => given.iter().map(|&axis| resolve_axis(axis, x.rank())).collect::<Result<_>>()?,
    };
    let names_each_once = axes.len() == x.rank() && (0..x.rank()).all(|axis| axes.contains(&axis));
    ensure!(names_each_once, "{given:?} is not a permutation of the axes");
    let layout = x.select(axes)?;
    Plan::one(shaped(x, layout.shape()), move |cx, output| cx.copy(x.relaid(&layout), output))
}
