//! Short ways to compose an op from the elementwise and reducing kernels.

use nd4rs_core::{DType, Element, Output, Result, Tensor, View, broadcast_shapes, ensure};
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_op::arguments::scalar_of;
use nd4rs_op::{Call, Spec};
use nd4rs_spec::{Fold, Formula, Reduction, leading_params, shared_type};

pub const fn plain(fold: Fold) -> Reduction {
    Reduction { map: None, fold, finish: None }
}

pub const fn sum_of(map: &'static Formula) -> Reduction {
    Reduction { map: Some(map), ..Reduction::SUM }
}

/// Params that are left out are zero.
pub fn map_into(
    cx: &Context,
    formula: &Formula,
    inputs: &[View],
    params: &[f64],
    output: Output,
) -> Result<()> {
    cx.map(formula, inputs, &[output], &leading_params(params))
}

/// A new array of floats, to whose first input the others broadcast.
pub fn mapped(cx: &Context, formula: &Formula, inputs: &[View], params: &[f64]) -> Result<Tensor> {
    let result = cx.scratch(shared_type(inputs).real(), inputs[0].shape(), inputs[0].order())?;
    map_into(cx, formula, inputs, params, result.output())?;
    Ok(result)
}

/// Reduces every axis.
pub fn reduce_all<T: Element>(
    cx: &Context,
    reduction: Reduction,
    inputs: &[View],
    params: &[f64],
) -> Result<T> {
    let result = cx.scratch(T::DTYPE, &[], inputs[0].order())?;
    let all_axes = vec![true; inputs[0].rank()];
    cx.reduce(reduction, inputs, &all_axes, &leading_params(params), result.output())?;
    Ok(elements_of(result.view())?[0])
}

/// How many elements pass a test.
pub fn count_of(cx: &Context, test: &'static Formula, inputs: &[View]) -> Result<i64> {
    reduce_all(cx, sum_of(test), inputs, &[])
}

/// The number in an input if that is there, and else the first floating-point argument.
pub fn input_or_float(call: Call, input: usize) -> Result<f64> {
    match call.inputs.get(input) {
        Some(&number) => scalar_of(number),
        None => call.first_floats().map(|[number]| number),
    }
}

/// The result of an elementwise op, which has the type of the first input.
pub fn broadcast_spec(inputs: &[View]) -> Result<Spec> {
    inputs.iter().try_fold(Spec::like(inputs[0]), |spec, input| {
        Ok(Spec { shape: broadcast_shapes(&spec.shape, input.shape())?, ..spec })
    })
}

/// The type of a result that has fractions.
pub fn float_type(x: View) -> DType {
    if x.dtype().is_float() { x.dtype() } else { DType::F64 }
}

pub fn ensure_integers(inputs: &[View]) -> Result<()> {
    for input in inputs {
        let is_integer = !input.dtype().is_float() && input.dtype() != DType::Bool;
        ensure!(is_integer, "{input:?} must hold integers");
    }
    Ok(())
}
