use nd4rs_core::{DType, Result, View, ensure, invalid};
use nd4rs_dispatch::elements_of;
use nd4rs_op::arguments::{order_named, sizes};
use nd4rs_op::{Call, Plan, Spec};

/// Zeros of the shape that the input lists. The integer arguments are the order and the type.
pub fn create(call: Call) -> Result<Plan> {
    let [order, code] = call.first_ints()?;
    let order = order_named(order).ok_or_else(|| invalid!("the order must be 'c' or 'f'"))?;
    let shape = sizes(&elements_of(call.inputs[0])?)?;
    let dtype = DType::from_code(code)?;
    Plan::copying(Spec { shape, dtype, order }, View::scalar(&0_u8))
}

/// The second input, or else the first argument of any kind, and the type that it suggests.
fn value<'a>(call: Call<'a>) -> Result<(View<'a>, DType)> {
    match (call.inputs, call.arguments.floats, call.arguments.ints, call.arguments.flags) {
        ([_, value, ..], ..) => {
            ensure!(value.len() == 1, "the value {value:?} must have one element");
            Ok((*value, value.dtype()))
        }
        (_, [value, ..], ..) => Ok((View::scalar(value), DType::F32)),
        (_, _, [value, ..], _) => Ok((View::scalar(value), DType::I32)),
        (.., [value, ..]) => Ok((View::scalar(value), DType::Bool)),
        _ => Err(invalid!("the value is missing")),
    }
}

/// The first input lists the shape.
pub fn fill(call: Call) -> Result<Plan> {
    let (value, dtype) = value(call)?;
    let dtype = call.dtype_or(dtype)?;
    let shape = sizes(&elements_of(call.inputs[0])?)?;
    Plan::copying(Spec::new(dtype, &shape), value)
}

pub fn fill_like(call: Call) -> Result<Plan> {
    Plan::copying(Spec::like(call.inputs[0]), value(call)?.0)
}

pub fn like<'a>(call: Call<'a>, value: &'static u8) -> Result<Plan<'a>> {
    let model = call.inputs[0];
    let dtype = call.dtype_or(model.dtype())?;
    Plan::copying(Spec { dtype, ..Spec::like(model) }, View::scalar(value))
}
