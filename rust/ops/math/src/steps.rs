//! Short ways to compose an op from the elementwise and reducing kernels.

use nd4rs_core::{DType, Element, Layout, Result, Strides, Tensor, View, broadcast_shapes, ensure};
use nd4rs_cpu::elementwise::{Formula, apply, shared_type};
use nd4rs_cpu::reduce::{Fold, Reduction, reduce};
use nd4rs_op::{Spec, elements_of, leading_params};

pub const fn plain(fold: Fold) -> Reduction {
    Reduction { map: None, fold, finish: None }
}

pub const fn sum_of(map: &'static Formula) -> Reduction {
    Reduction { map: Some(map), ..plain(Fold::Sum) }
}

pub fn write(formula: &Formula, inputs: &[View], params: &[f64], output: View) -> Result<()> {
    apply(formula, inputs, &[output], &leading_params(params));
    Ok(())
}

/// A new array of floats, to whose first input the others broadcast.
pub fn computed(formula: &Formula, inputs: &[View], params: &[f64]) -> Result<Tensor> {
    let result = Tensor::new(shared_type(inputs).real(), inputs[0].shape(), inputs[0].order())?;
    write(formula, inputs, params, result.view())?;
    Ok(result)
}

/// Reduces every axis.
pub fn total<T: Element>(reduction: Reduction, inputs: &[View], params: &[f64]) -> Result<T> {
    let result = Tensor::new(T::DTYPE, &[], inputs[0].order())?;
    reduce(reduction, inputs, &vec![true; inputs[0].rank()], &leading_params(params), result.view())?;
    Ok(elements_of(result.view())?[0])
}

/// How many elements pass a test.
pub fn count_of(test: &'static Formula, inputs: &[View]) -> Result<i64> {
    total(sum_of(test), inputs, &[])
}

/// The layout that repeats `x` over a shape that it broadcasts to.
pub fn spread(x: View, shape: &[usize]) -> Result<Layout> {
    let strides: Strides = (0..shape.len()).map(|axis| x.broadcast_stride(axis, shape.len())).collect();
    Layout::new(shape, &strides)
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
        ensure!(!input.dtype().is_float() && input.dtype() != DType::Bool, "{input:?} must hold integers");
    }
    Ok(())
}
