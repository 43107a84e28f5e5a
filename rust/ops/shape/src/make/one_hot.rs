//! Arrays with a new axis, along which each element of the input marks places.

use nd4rs_core::{DType, Dims, Order, Output, Result, Subview, View, ensure};
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_op::arguments::{count, dtype_or_int, first_of, input_or, scalar_of};
use nd4rs_op::{Call, Plan, Reshaped, Spec, resolve_axis};
use nd4rs_spec::formulas::comparison::{GREATER, PICK_BY_EQUALITY};
use nd4rs_spec::{Formula, Params, leading_params};

use crate::index::mask::select_into;

fn with_new_axis(x: View, axis: usize, depth: usize, dtype: DType) -> Spec {
    let mut spec = Spec::new(dtype, x.shape());
    spec.shape.insert(axis, depth);
    spec
}

/// Applies `formula` to each element of `x` and each place along `axis` of the output, which `x`
/// lacks.
fn mark(
    cx: &Context,
    x: View,
    axis: usize,
    formula: &Formula,
    params: &Params,
    output: Output,
) -> Result<()> {
    if output.is_empty() {
        return Ok(());
    }
    let mut shape = Dims::from_elem(1, output.rank() - axis);
    shape[0] = output.shape()[axis];
    // LONG places keep the comparison exact, but would make a FLOAT input's work in FLOAT.
    let dtype = if x.dtype().is_float() { DType::F64 } else { DType::I64 };
    let places = cx.scratch(dtype, &shape, Order::RowMajor)?;
    cx.count_integers(0, &vec![1; shape.len()], places.output())?;
    let x = Subview::new(x).with_axis(axis, 1)?;
    cx.map(formula, &[x.view(), places.view()], &[output], params)
}

/// Integer arguments: the new axis, and its length. Floats: the value at each index, and the value
/// elsewhere. All but the axis may be further inputs instead. An index outside the axis marks
/// nothing.
pub fn one_hot(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let depth = match call.ints.get(1) {
        Some(&depth) => depth,
        None => first_of(&input_or(call, 1, &[])?, "the depth")?,
    };
    let axis = resolve_axis(call.int_or(0, -1), x.rank() + 1)?;
    let spec = with_new_axis(x, axis, count(depth)?, call.dtype_or(DType::F32)?);
    if let [_, _, on, off] = *call.inputs {
        ensure!(on.len() == 1 && off.len() == 1, "the two values must have one element each");
        // A formula's params are floats, which do not hold every integer.
        return Plan::one(spec, move |cx, output| {
            let is_on = cx.scratch(DType::Bool, output.shape(), output.order())?;
            mark(cx, x, axis, &PICK_BY_EQUALITY, &leading_params(&[1.0, 0.0]), is_on.output())?;
            let on = Reshaped::new(cx, on, &[])?;
            let off = Reshaped::new(cx, off, &[])?;
            select_into(cx, is_on.view(), on.view(), off.view(), output)
        });
    }
    let on = call.inputs.get(2).map_or(Ok(call.float_or(0, 1.0)), |&input| scalar_of(input))?;
    let params = leading_params(&[on, call.float_or(1, 0.0)]);
    Plan::one(spec, move |cx, output| mark(cx, x, axis, &PICK_BY_EQUALITY, &params, output))
}

/// Marks as many places as each length says. The new axis fits the longest, and is no shorter than
/// the second input or the first integer argument. The next integer may be the type.
pub fn sequence_mask(call: Call) -> Result<Plan> {
    let lengths = call.inputs[0];
    let least = input_or(call, 1, call.ints)?.first().copied().unwrap_or(0);
    let depth = elements_of::<i64>(lengths)?.into_iter().fold(least.max(0), i64::max);
    let dtype = dtype_or_int(call, usize::from(call.inputs.len() == 1), DType::Bool)?;
    let spec = with_new_axis(lengths, lengths.rank(), depth as usize, dtype);
    Plan::one(spec, move |cx, output| {
        mark(cx, lengths, lengths.rank(), &GREATER, &Params::default(), output)
    })
}
