//! Real arithmetic on whole arrays, for ops that are composed of other kernels.

use std::rc::Rc;

use nd4rs_core::{DType, Dims, Layout, Order, Result, Tensor, View, broadcast_shapes};
use nd4rs_cpu::copy::{copy, duplicate};
use nd4rs_cpu::elementwise::{Formula, Params, apply_as};
use nd4rs_cpu::formulas::arithmetic::{ADD, MULTIPLY};
use nd4rs_cpu::matmul::matmul;
use nd4rs_cpu::reduce::{Fold, Reduction, reduce};
use smallvec::SmallVec;

use crate::plan::{Plan, copy_reshaped, shaped, zero};
use crate::window::Window;
use crate::{AxisMarks, Spec, sum_to_shape};

#[derive(Clone)]
enum Whole<'a> {
    Operand(View<'a>),
    Temporary(Rc<Tensor>),
}

/// A window on an operand, or on a temporary that lives as long as any window on it. Clones share their elements.
///
/// Results are new row-major temporaries: DOUBLE if an operand is, or if none is a float, and else FLOAT.
#[derive(Clone)]
pub struct Array<'a> {
    whole: Whole<'a>,
    offset: isize,
    layout: Layout,
}

impl<'a> From<View<'a>> for Array<'a> {
    fn from(view: View<'a>) -> Self {
        Self { whole: Whole::Operand(view), offset: 0, layout: view.layout().clone() }
    }
}

impl From<Tensor> for Array<'_> {
    fn from(tensor: Tensor) -> Self {
        Self { layout: tensor.view().layout().clone(), offset: 0, whole: Whole::Temporary(Rc::new(tensor)) }
    }
}

/// Making arrays, and windows on them.
impl Array<'_> {
    /// Its elements start with arbitrary values.
    pub fn new(dtype: DType, shape: &[usize]) -> Result<Self> {
        Ok(Tensor::new(dtype, shape, Order::RowMajor)?.into())
    }

    pub fn zeros(dtype: DType, shape: &[usize]) -> Result<Self> {
        Self::new(dtype, shape).inspect(|array| zero(array.view()))
    }

    pub fn view(&self) -> View<'_> {
        let whole = match &self.whole {
            Whole::Operand(view) => *view,
            Whole::Temporary(tensor) => tensor.view(),
        };
        whole.part(self.offset, &self.layout)
    }

    pub fn shape(&self) -> &[usize] {
        self.layout.shape()
    }

    pub fn dtype(&self) -> DType {
        self.view().dtype()
    }

    /// A part or a rearrangement.
    pub fn window(&self, choose: impl FnOnce(Window) -> Result<Window>) -> Result<Self> {
        let (offset, layout) = choose(Window::new(self.view()))?.into_place();
        Ok(Self { whole: self.whole.clone(), offset: self.offset + offset, layout })
    }

    /// One slice along the first axis.
    pub fn at(&self, place: usize) -> Result<Self> {
        self.window(|all| all.at(0, place))
    }

    pub fn range(&self, axis: usize, start: usize, len: usize) -> Result<Self> {
        self.window(|all| all.range(axis, start, len))
    }

    /// With a new axis of size one.
    pub fn with_axis(&self, axis: usize) -> Result<Self> {
        self.window(|all| all.with_axis(axis, 1))
    }

    pub fn broadcast(&self, shape: &[usize]) -> Result<Self> {
        self.window(|all| all.broadcast(shape))
    }

    pub fn permuted(&self, axes: &[usize]) -> Result<Self> {
        self.window(|all| all.permuted(axes.iter().copied()))
    }

    /// With the last two axes exchanged.
    pub fn transposed(&self) -> Result<Self> {
        let last = self.layout.rank() - 1;
        self.window(|all| all.permuted((0..last - 1).chain([last, last - 1])))
    }

    /// Equal parts of the last axis.
    pub fn parts<const N: usize>(&self) -> Result<[Self; N]> {
        let last = self.layout.rank() - 1;
        let len = self.shape()[last] / N;
        try_array(|part| self.range(last, part * len, len))
    }

    /// Pairs the elements in row-major order. It is a copy where strides cannot express it.
    pub fn reshaped(&self, shape: &[usize]) -> Result<Self> {
        if let Some(layout) = self.layout.reshaped(shape) {
            return Ok(Self { layout, ..self.clone() });
        }
        let reshaped = Self::new(self.dtype(), shape)?;
        copy_reshaped(self.view(), reshaped.view())?;
        Ok(reshaped)
    }

    /// As a matrix, with a row for each index of all axes but the last.
    pub fn rows(&self) -> Result<Self> {
        let (&columns, outer) = self.shape().split_last().expect("rows need an axis");
        self.reshaped(&[outer.iter().product(), columns])
    }

    pub fn converted(&self, dtype: DType) -> Result<Self> {
        Ok(duplicate(self.view(), dtype, Order::RowMajor)?.into())
    }
}

/// Arithmetic. Operands broadcast together, and params that are left out are zero.
impl Array<'_> {
    pub fn map(formula: &Formula, inputs: &[&Self], params: &[f64]) -> Result<Self> {
        Self::map_many(formula, inputs, params).map(|[result]| result)
    }

    pub fn map_many<const N: usize>(formula: &Formula, inputs: &[&Self], params: &[f64]) -> Result<[Self; N]> {
        let shape = inputs.iter().try_fold(Dims::new(), |shape, input| broadcast_shapes(&shape, input.shape()))?;
        let dtype = Self::real_type(inputs);
        let results: [Self; N] = try_array(|_| Self::new(dtype, &shape))?;
        apply_as(dtype, formula, &views(inputs), &results.each_ref().map(Self::view), &padded(params));
        Ok(results)
    }

    /// As [`Self::map`], into this array, which may be one of the inputs.
    pub fn set(&self, formula: &Formula, inputs: &[&Self], params: &[f64]) {
        apply_as(Self::real_type(inputs), formula, &views(inputs), &[self.view()], &padded(params));
    }

    pub fn assign(&self, source: &Self) {
        copy(source.view(), self.view());
    }

    pub fn increase(&self, term: &Self) {
        self.set(&ADD, &[self, term], &[]);
    }

    pub fn plus(&self, other: &Self) -> Result<Self> {
        Self::map(&ADD, &[self, other], &[])
    }

    pub fn times(&self, other: &Self) -> Result<Self> {
        Self::map(&MULTIPLY, &[self, other], &[])
    }

    /// The axes stay, with size one. The other inputs broadcast to the first.
    pub fn reduce(fold: Fold, map: Option<&'static Formula>, inputs: &[&Self], axes: &[usize]) -> Result<Self> {
        let marks: AxisMarks = (0..inputs[0].layout.rank()).map(|axis| axes.contains(&axis)).collect();
        let shape: Dims =
            inputs[0].shape().iter().zip(&marks).map(|(&size, &gone)| if gone { 1 } else { size }).collect();
        let result = Self::new(Self::real_type(inputs), &shape)?;
        reduce(Reduction { map, fold, finish: None }, &views(inputs), &marks, &Params::default(), result.view())?;
        Ok(result)
    }

    /// The axes stay, with size one.
    pub fn sum(&self, axes: &[usize]) -> Result<Self> {
        Self::reduce(Fold::Sum, None, &[self], axes)
    }

    /// The gradient of an array of `shape` that was broadcast to this gradient's.
    pub fn summed_to(&self, shape: &[usize]) -> Result<Self> {
        let result = Self::new(Self::real_type(&[self]), shape)?;
        sum_to_shape(self.view(), result.view())?;
        Ok(result)
    }

    /// The matrix product. `right` is one matrix, or has the same other axes as this array.
    pub fn dot(&self, right: &Self) -> Result<Self> {
        self.scaled_dot(right, 1.0)
    }

    pub fn scaled_dot(&self, right: &Self, factor: f64) -> Result<Self> {
        let mut shape = Dims::from_slice(self.shape());
        shape[self.layout.rank() - 1] = right.shape()[right.layout.rank() - 1];
        let result = Self::new(Self::real_type(&[self, right]), &shape)?;
        if right.layout.rank() == 2 {
            // One tall product is quicker than a batch of short ones.
            matmul(self.rows()?.view(), right.view(), result.rows()?.view(), factor, 0.0)?;
        } else {
            matmul(self.view(), right.view(), result.view(), factor, 0.0)?;
        }
        Ok(result)
    }

    pub fn increase_by_dot(&self, left: &Self, right: &Self) -> Result<()> {
        matmul(left.view(), right.view(), self.view(), 1.0, 1.0)
    }

    /// The gradient of the matrix that this array was multiplied by, given the gradient of the product.
    pub fn weight_gradient(&self, gradient: &Self) -> Result<Self> {
        self.rows()?.transposed()?.dot(&gradient.rows()?)
    }

    /// The type of a result of these operands.
    pub fn real_type(operands: &[&Self]) -> DType {
        operands.iter().fold(DType::Bool, |shared, operand| shared.computed_with(operand.dtype())).real()
    }
}

impl<'a> Plan<'a> {
    /// Each output is one of the results, which has its length.
    pub fn computing<R: IntoIterator<Item = Array<'a>>>(
        specs: impl IntoIterator<Item = Spec>,
        results: impl FnOnce() -> Result<R> + 'a,
    ) -> Result<Self> {
        Self::many(specs, |outputs| {
            results()?.into_iter().zip(outputs).try_for_each(|(result, &output)| copy_reshaped(result.view(), output))
        })
    }
}

/// An output with the order of `model`, and with its type if that is a float.
pub fn real_shaped(model: View, shape: &[usize]) -> Spec {
    Spec { dtype: model.dtype().result_with(DType::F32), ..shaped(model, shape) }
}

/// The output that holds the gradient of `input`.
pub fn gradient_spec(input: View) -> Spec {
    real_shaped(input, input.shape())
}

fn views<'b>(arrays: &[&'b Array]) -> SmallVec<[View<'b>; 6]> {
    arrays.iter().map(|array| array.view()).collect()
}

fn padded(params: &[f64]) -> Params {
    std::array::from_fn(|i| params.get(i).copied().unwrap_or_default())
}

fn try_array<T, const N: usize>(make: impl FnMut(usize) -> Result<T>) -> Result<[T; N]> {
    let items: Vec<T> = (0..N).map(make).collect::<Result<_>>()?;
    Ok(items.try_into().unwrap_or_else(|_| unreachable!("there are N items")))
}
