//! Real arithmetic on whole arrays, for ops that are composed of other kernels.

use std::rc::Rc;

use nd4rs_core::{
    DType, Dims, Layout, Order, Output, Result, Subview, Tensor, View, broadcast_shapes,
};
use nd4rs_dispatch::Context;
use nd4rs_spec::formulas::arithmetic::{ADD, MULTIPLY};
use nd4rs_spec::{Fold, Formula, Params, Reduction, leading_params};
use smallvec::SmallVec;

use crate::plan::{copy_reshaped, shaped};
use crate::{AxisMarks, Plan, Spec, sum_to_shape};

#[derive(Clone)]
enum Whole<'a> {
    Input(View<'a>),
    Output(Output<'a>),
    Temporary(Rc<Tensor>),
}

/// A subview of an operand, or of a temporary that lives as long as any subview of it. Clones share
/// their elements.
///
/// Results are new row-major temporaries: DOUBLE if an operand is, or if none is a float, and else
/// FLOAT.
#[derive(Clone)]
pub struct Array<'a> {
    cx: &'a Context,
    whole: Whole<'a>,
    offset: isize,
    layout: Layout,
}

/// Making arrays, and subviews of them.
impl<'a> Array<'a> {
    pub fn of(cx: &'a Context, input: View<'a>) -> Self {
        Self { cx, whole: Whole::Input(input), offset: 0, layout: input.layout().clone() }
    }

    pub fn of_output(cx: &'a Context, output: Output<'a>) -> Self {
        Self { whole: Whole::Output(output), ..Self::of(cx, output.view()) }
    }

    pub fn owning(cx: &'a Context, tensor: Tensor) -> Self {
        let layout = tensor.view().layout().clone();
        Self { cx, whole: Whole::Temporary(Rc::new(tensor)), offset: 0, layout }
    }

    /// Its elements start with arbitrary values.
    pub fn new(cx: &'a Context, dtype: DType, shape: &[usize]) -> Result<Self> {
        Ok(Self::owning(cx, cx.scratch(dtype, shape, Order::RowMajor)?))
    }

    pub fn zeros(cx: &'a Context, dtype: DType, shape: &[usize]) -> Result<Self> {
        let array = Self::new(cx, dtype, shape)?;
        cx.zero(array.output())?;
        Ok(array)
    }

    /// The temporary, if this is all of it in row-major order, and nothing else shares it.
    #[expect(clippy::result_large_err, reason = "the error is the array, given back")]
    pub fn into_tensor(self) -> std::result::Result<Tensor, Self> {
        let fills = |tensor: &Tensor| {
            self.offset == 0
                && self.view().is_dense(Order::RowMajor)
                && self.layout.len() == tensor.view().len()
                && tensor.view().is_dense(Order::RowMajor)
        };
        match &self.whole {
            Whole::Temporary(tensor) if Rc::strong_count(tensor) == 1 && fills(tensor) => {}
            _ => return Err(self),
        }
        let Whole::Temporary(tensor) = self.whole else { unreachable!("it is a temporary") };
        Ok(Rc::into_inner(tensor).expect("nothing shares it"))
    }

    pub fn cx(&self) -> &'a Context {
        self.cx
    }

    pub fn view(&self) -> View<'_> {
        let whole = match &self.whole {
            Whole::Input(input) => *input,
            Whole::Output(output) => output.view(),
            Whole::Temporary(tensor) => tensor.view(),
        };
        whole.part(self.offset, &self.layout)
    }

    /// # Panics
    /// If this is part of an input.
    pub fn output(&self) -> Output<'_> {
        let whole = match &self.whole {
            Whole::Input(_) => panic!("an op wrote to an input"),
            Whole::Output(output) => *output,
            Whole::Temporary(tensor) => tensor.output(),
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
    pub fn subview(&self, choose: impl FnOnce(Subview) -> Result<Subview>) -> Result<Self> {
        let (offset, layout) = choose(Subview::new(self.view()))?.into_place();
        Ok(Self { cx: self.cx, whole: self.whole.clone(), offset: self.offset + offset, layout })
    }

    /// What lies under any layout, from `offset` elements on. It panics when viewed if that is
    /// outside the array's memory.
    pub fn part(&self, offset: isize, layout: Layout) -> Self {
        Self { offset: self.offset + offset, layout, ..self.clone() }
    }

    /// One slice along the first axis.
    pub fn at(&self, place: usize) -> Result<Self> {
        self.subview(|all| all.at(0, place))
    }

    pub fn range(&self, axis: usize, start: usize, len: usize) -> Result<Self> {
        self.subview(|all| all.range(axis, start, len))
    }

    /// With a new axis of size one.
    pub fn with_axis(&self, axis: usize) -> Result<Self> {
        self.subview(|all| all.with_axis(axis, 1))
    }

    pub fn broadcast(&self, shape: &[usize]) -> Result<Self> {
        self.subview(|all| all.broadcast(shape))
    }

    pub fn permuted(&self, axes: &[usize]) -> Result<Self> {
        self.subview(|all| all.permuted(axes.iter().copied()))
    }

    /// With the last two axes exchanged.
    pub fn transposed(&self) -> Result<Self> {
        let last = self.layout.rank() - 1;
        self.subview(|all| all.permuted((0..last - 1).chain([last, last - 1])))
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
        let reshaped = Self::new(self.cx, self.dtype(), shape)?;
        copy_reshaped(self.cx, self.view(), reshaped.output())?;
        Ok(reshaped)
    }

    /// As a matrix, with a row for each index of all axes but the last.
    pub fn rows(&self) -> Result<Self> {
        let (&columns, outer) = self.shape().split_last().expect("rows need an axis");
        self.reshaped(&[outer.iter().product(), columns])
    }

    pub fn converted(&self, dtype: DType) -> Result<Self> {
        Ok(Self::owning(self.cx, self.cx.duplicate(self.view(), dtype, Order::RowMajor)?))
    }
}

/// Arithmetic. Operands broadcast together, and params that are left out are zero.
impl Array<'_> {
    pub fn map(formula: &Formula, inputs: &[&Self], params: &[f64]) -> Result<Self> {
        Self::map_many(formula, inputs, params).map(|[result]| result)
    }

    pub fn map_many<const N: usize>(
        formula: &Formula,
        inputs: &[&Self],
        params: &[f64],
    ) -> Result<[Self; N]> {
        let shape = inputs
            .iter()
            .try_fold(Dims::new(), |shape, input| broadcast_shapes(&shape, input.shape()))?;
        let (cx, dtype) = (inputs[0].cx, Self::real_type(inputs));
        let results: [Self; N] = try_array(|_| Self::new(cx, dtype, &shape))?;
        let outputs = results.each_ref().map(Self::output);
        cx.map_as(dtype, formula, &views(inputs), &outputs, &leading_params(params))?;
        Ok(results)
    }

    /// As [`Self::map`], into this array, which may be one of the inputs.
    pub fn set(&self, formula: &Formula, inputs: &[&Self], params: &[f64]) -> Result<()> {
        let (dtype, params) = (Self::real_type(inputs), leading_params(params));
        self.cx.map_as(dtype, formula, &views(inputs), &[self.output()], &params)
    }

    pub fn assign(&self, source: &Self) -> Result<()> {
        self.cx.copy(source.view(), self.output())
    }

    pub fn increase(&self, term: &Self) -> Result<()> {
        self.set(&ADD, &[self, term], &[])
    }

    pub fn plus(&self, other: &Self) -> Result<Self> {
        Self::map(&ADD, &[self, other], &[])
    }

    pub fn times(&self, other: &Self) -> Result<Self> {
        Self::map(&MULTIPLY, &[self, other], &[])
    }

    /// The axes stay, with size one. The other inputs broadcast to the first.
    pub fn reduce(
        fold: Fold,
        map: Option<&'static Formula>,
        inputs: &[&Self],
        axes: &[usize],
    ) -> Result<Self> {
        let marks: AxisMarks =
            (0..inputs[0].layout.rank()).map(|axis| axes.contains(&axis)).collect();
        let shape: Dims = inputs[0]
            .shape()
            .iter()
            .zip(&marks)
            .map(|(&size, &gone)| if gone { 1 } else { size })
            .collect();
        let result = Self::new(inputs[0].cx, Self::real_type(inputs), &shape)?;
        let reduction = Reduction { map, fold, finish: None };
        result.cx.reduce(reduction, &views(inputs), &marks, &Params::default(), result.output())?;
        Ok(result)
    }

    /// The axes stay, with size one.
    pub fn sum(&self, axes: &[usize]) -> Result<Self> {
        Self::reduce(Fold::Sum, None, &[self], axes)
    }

    /// The gradient of an array of `shape` that was broadcast to this gradient's.
    pub fn summed_to(&self, shape: &[usize]) -> Result<Self> {
        let result = Self::new(self.cx, Self::real_type(&[self]), shape)?;
        sum_to_shape(self.cx, self.view(), result.output())?;
        Ok(result)
    }

    /// The matrix product. `right` is one matrix, or has the same other axes as this array.
    pub fn dot(&self, right: &Self) -> Result<Self> {
        self.scaled_dot(right, 1.0)
    }

    pub fn scaled_dot(&self, right: &Self, factor: f64) -> Result<Self> {
        let mut shape = Dims::from_slice(self.shape());
        shape[self.layout.rank() - 1] = right.shape()[right.layout.rank() - 1];
        let result = Self::new(self.cx, Self::real_type(&[self, right]), &shape)?;
        if right.layout.rank() == 2 {
            // One tall product is quicker than a batch of short ones.
            let (left, product) = (self.rows()?, result.rows()?);
            self.cx.matmul(left.view(), right.view(), product.output(), factor, 0.0)?;
        } else {
            self.cx.matmul(self.view(), right.view(), result.output(), factor, 0.0)?;
        }
        Ok(result)
    }

    pub fn increase_by_dot(&self, left: &Self, right: &Self) -> Result<()> {
        self.cx.matmul(left.view(), right.view(), self.output(), 1.0, 1.0)
    }

    /// The gradient of the matrix that this array was multiplied by, given the gradient of the
    /// product.
    pub fn weight_gradient(&self, gradient: &Self) -> Result<Self> {
        self.rows()?.transposed()?.dot(&gradient.rows()?)
    }

    /// The type of a result of these operands.
    pub fn real_type(operands: &[&Self]) -> DType {
        operands
            .iter()
            .fold(DType::Bool, |shared, operand| shared.computed_with(operand.dtype()))
            .real()
    }
}

impl<'a> Plan<'a> {
    /// Each output is one of the results, which has its length.
    pub fn computing<R: IntoIterator<Item = Array<'a>>>(
        specs: impl IntoIterator<Item = Spec>,
        results: impl FnOnce(&'a Context) -> Result<R> + 'a,
    ) -> Result<Self> {
        Self::many(specs, |cx, outputs| {
            results(cx)?
                .into_iter()
                .zip(outputs)
                .try_for_each(|(result, &output)| copy_reshaped(cx, result.view(), output))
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

fn try_array<T, const N: usize>(make: impl FnMut(usize) -> Result<T>) -> Result<[T; N]> {
    let items: Vec<T> = (0..N).map(make).collect::<Result<_>>()?;
    Ok(items.try_into().unwrap_or_else(|_| unreachable!("there are N items")))
}
