//! The shape and the type of a reduction's result.

use nd4rs_core::{DType, Dims, Order, Result, View};
use nd4rs_op::{AxisMarks, Call, Spec, mark_axes};

#[inline]
fn keeps_axes(call: &Call) -> bool {
    call.flag_or(0, false)
}

#[inline]
fn reduced_sizes(x: View, reduced: &[bool], keeps_axes: bool) -> impl Iterator<Item = usize> {
    let sizes = x.layout().shape().iter().zip(reduced);
    sizes.filter_map(move |(&size, &gone)| if gone { keeps_axes.then_some(1) } else { Some(size) })
}

#[inline]
pub fn reduced_shape(x: View, reduced: &[bool], keeps_axes: bool) -> Dims {
    reduced_sizes(x, reduced, keeps_axes).collect()
}

/// The result of reducing the first input. It has type `default` unless the call names another.
#[inline]
pub fn result_spec(call: &Call, reduced: &[bool], default: DType) -> Result<Spec> {
    let shape = reduced_shape(call.inputs[0], reduced, keeps_axes(call));
    Ok(Spec { shape, dtype: call.dtype_or(default)?, order: Order::RowMajor })
}

/// The axes in the integer arguments, if the call's one output is what [`result_spec`] would ask
/// for.
#[inline(always)]
pub fn axes_if_plain(call: &Call) -> Option<AxisMarks> {
    let (&[x, ..], [output]) = (call.inputs, call.outputs) else { return None };
    let reduced = mark_axes(call.ints, x.rank()).ok()?;
    let has_shape = reduced_sizes(x, &reduced, keeps_axes(call)).eq(output.shape().iter().copied());
    (has_shape && call.dtype_or(x.dtype()).is_ok()).then_some(reduced)
}
