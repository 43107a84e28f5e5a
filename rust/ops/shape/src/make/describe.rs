use nd4rs_core::{DType, Result, broadcast_shapes};
use nd4rs_dispatch::elements_of;
use nd4rs_op::arguments::{dtype_or_int, sizes};
use nd4rs_op::{Call, Plan, Spec, mark_axes, resolve_axis};

fn as_longs(sides: &[usize]) -> Vec<i64> {
    sides.iter().map(|&side| side as i64).collect()
}

fn vector<'a>(dtype: DType, sides: &[usize]) -> Result<Plan<'a>> {
    Plan::listing(Spec::new(dtype, &[sides.len()]), as_longs(sides))
}

fn scalar<'a>(dtype: DType, value: usize) -> Result<Plan<'a>> {
    Plan::listing(Spec::new(dtype, &[]), vec![value as i64])
}

pub fn shape(call: Call) -> Result<Plan> {
    vector(dtype_or_int(call, 0, DType::I64)?, call.inputs[0].shape())
}

pub fn shapes(call: Call) -> Result<Plan> {
    let specs = call.inputs.iter().map(|input| Spec::new(DType::I64, &[input.rank()]));
    Plan::many(specs, move |cx, outputs| {
        let mut pairs = call.inputs.iter().zip(outputs);
        pairs.try_for_each(|(input, &output)| cx.write_values(&as_longs(input.shape()), output))
    })
}

pub fn rank(call: Call) -> Result<Plan> {
    scalar(DType::I32, call.inputs[0].rank())
}

pub fn size(call: Call) -> Result<Plan> {
    scalar(DType::I64, call.inputs[0].len())
}

pub fn size_at(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    scalar(DType::I64, x.shape()[resolve_axis(call.ints[0], x.rank())?])
}

pub fn broadcast_shape(call: Call) -> Result<Plan> {
    let [a, b] = call.first_inputs()?;
    let first = sizes(&elements_of(a)?)?;
    let second = sizes(&elements_of(b)?)?;
    vector(a.dtype(), &broadcast_shapes(&first, &second)?)
}

/// The inputs are a shape and the axes to reduce. The flags keep those axes, and ask for at least
/// two as ND4J once did.
pub fn reduced_shape(call: Call) -> Result<Plan> {
    let shape = sizes(&elements_of(call.inputs[0])?)?;
    let reduced = mark_axes(&elements_of(call.inputs[1])?, shape.len())?;
    let keeps_axes = call.flag_or(0, false);
    let needs_two_axes = call.flag_or(1, false);
    let remaining = |(&side, &is_reduced): (&usize, &bool)| {
        if is_reduced { keeps_axes.then_some(1) } else { Some(side) }
    };
    let mut sides: Vec<usize> = shape.iter().zip(&reduced).filter_map(remaining).collect();
    while needs_two_axes && sides.len() < 2 {
        sides.insert(if reduced.first() == Some(&false) { sides.len() } else { 0 }, 1);
    }
    vector(DType::I64, &sides)
}
