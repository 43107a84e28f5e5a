//! Copies, in the same type or another.

use nd4rs_core::{DType, Dims, Layout, Order, Result, broadcast_shapes, broadcasts_to, ensure};
use nd4rs_op::arguments::{ensure_shape, first_of};
use nd4rs_op::plan::shaped;
use nd4rs_op::{Call, Plan, Spec, sum_to_shape};

/// The second input, broadcast with the first.
pub fn assign(call: Call) -> Result<Plan> {
    let [x, y] = call.first_inputs()?;
    let spec = shaped(x, &broadcast_shapes(x.shape(), y.shape())?);
    Plan::copying(Spec { dtype: x.dtype().result_with(y.dtype()), ..spec }, y)
}

pub fn assign_gradient(call: Call) -> Result<Plan> {
    let [x, y, gradient] = call.first_inputs()?;
    let fits = y.rank() <= gradient.rank() && broadcasts_to(y.shape(), gradient.shape());
    ensure!(fits, "{y:?} does not broadcast to the gradient");
    Plan::many([x, y].map(Spec::like), move |cx, outputs| {
        cx.zero(outputs[0])?;
        sum_to_shape(cx, gradient, outputs[1])
    })
}

pub fn identity(call: Call) -> Result<Plan> {
    convert(call, call.inputs[0].dtype())
}

pub fn gradient(call: Call) -> Result<Plan> {
    let [x, gradient] = call.first_inputs()?;
    ensure_shape(gradient, x.shape())?;
    Plan::copying(Spec::like(x), gradient)
}

pub fn identities(call: Call) -> Result<Plan> {
    Plan::many(call.inputs.iter().copied().map(Spec::like), move |cx, outputs| {
        call.inputs.iter().zip(outputs).try_for_each(|(&input, &output)| cx.copy(input, output))
    })
}

/// The integer argument is 1 for column-major.
pub fn reorder(call: Call) -> Result<Plan> {
    let order = if call.ints[0] == 1 { Order::ColumnMajor } else { Order::RowMajor };
    Plan::copying(Spec { order, ..Spec::like(call.inputs[0]) }, call.inputs[0])
}

pub fn convert(call: Call, dtype: DType) -> Result<Plan> {
    Plan::copying(Spec { dtype, ..Spec::like(call.inputs[0]) }, call.inputs[0])
}

pub fn cast(call: Call) -> Result<Plan> {
    let codes = if call.dtypes.is_empty() { call.ints } else { call.dtypes };
    convert(call, DType::from_code(first_of(codes, "the type")?)?)
}

/// Reads the same bytes as another type. A narrower one adds a last axis, and a wider one uses it
/// up.
pub fn bitcast(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let dtype = DType::from_code(call.ints[0])?;
    let (from, to) = (x.dtype().width(), dtype.width());
    let mut shape = Dims::from_slice(x.shape());
    if from > to {
        shape.push(from / to);
    } else if from < to {
        ensure!(
            shape.pop() == Some(to / from),
            "the last axis must have {} elements to make a {dtype}",
            to / from
        );
    }
    Plan::one(Spec::new(dtype, &shape), move |cx, output| {
        let source = cx.duplicate(x, x.dtype(), Order::RowMajor)?;
        let layout = Layout::dense(&shape, Order::RowMajor)?;
        let cast = source.view().bitcast(dtype, &layout);
        cx.copy(cast.expect("a tensor is aligned for any type, and holds these bytes"), output)
    })
}
