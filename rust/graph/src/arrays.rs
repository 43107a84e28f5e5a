//! What operators need of arrays, beyond real arithmetic. All of it checks the sizes that it is
//! given, since they come from a file.

use nd4rs_core::memory::scratch;
use nd4rs_core::shape_cache::check_rank;
use nd4rs_core::{
    DType, Dims, Element, Layout, Order, Result, View, broadcast_shapes, broadcasts_to, ensure,
    invalid,
};
use nd4rs_dispatch::{Context, elements_of, fetch};
use nd4rs_op::array::Array;
use nd4rs_op::{AxisMarks, resolve_axis};
use nd4rs_spec::Picks;
use nd4rs_spec::formulas::selection::SELECT;
use nd4rs_spec::{Formula, Params, Reduction, leading_params};
use smallvec::SmallVec;

pub trait Arrays<'a> {
    fn rank(&self) -> usize;
    fn count(&self) -> usize;
    /// The shape, which must have so many axes.
    fn sides<const N: usize>(&self) -> Result<[usize; N]>;
    /// In row-major order.
    fn values<T: Element>(&self) -> Result<Vec<T>>;
    fn item<T: Element>(&self) -> Result<T>;
    /// The array itself, if it has that type.
    fn cast(&self, dtype: DType) -> Result<Array<'a>>;
    /// The array itself, if it has that type and is row-major without gaps.
    fn packed(&self, dtype: DType) -> Result<Array<'a>>;
    fn shaped(&self, shape: &[usize]) -> Result<Array<'a>>;
    fn stretched(&self, shape: &[usize]) -> Result<Array<'a>>;
    /// A scalar of the type that this array's arithmetic works in.
    fn number(&self, value: f64) -> Result<Array<'a>>;
    /// The slices at some places along an axis. A negative place counts from the end.
    fn taken(&self, axis: usize, places: &[i64]) -> Result<Array<'a>>;
    /// The marked axes stay, with size one.
    fn reduced(&self, reduction: Reduction, marks: &[bool], dtype: DType) -> Result<Array<'a>>;
}

impl<'a> Arrays<'a> for Array<'a> {
    fn rank(&self) -> usize {
        self.shape().len()
    }

    fn count(&self) -> usize {
        self.shape().iter().product()
    }

    fn sides<const N: usize>(&self) -> Result<[usize; N]> {
        self.shape().try_into().map_err(|_| invalid!("{:?} must have {N} axes", self.view()))
    }

    fn values<T: Element>(&self) -> Result<Vec<T>> {
        elements_of(self.view())
    }

    fn item<T: Element>(&self) -> Result<T> {
        ensure!(self.count() == 1, "{:?} must have one element", self.view());
        let mut element = [T::default()];
        fetch(self.view(), &mut element).map(|()| element[0])
    }

    fn cast(&self, dtype: DType) -> Result<Self> {
        if self.dtype() == dtype { Ok(self.clone()) } else { self.converted(dtype) }
    }

    fn packed(&self, dtype: DType) -> Result<Self> {
        let is_dense = self.view().is_dense(Order::RowMajor);
        if is_dense { self.cast(dtype) } else { self.converted(dtype) }
    }

    fn shaped(&self, shape: &[usize]) -> Result<Self> {
        check_rank(shape.len())?;
        let count = Layout::dense(shape, Order::RowMajor)?.len();
        ensure!(count == self.count(), "{:?} cannot take the shape {shape:?}", self.view());
        self.reshaped(shape)
    }

    fn stretched(&self, shape: &[usize]) -> Result<Self> {
        check_rank(shape.len())?;
        ensure!(fits_into(self, shape), "{:?} does not broadcast to {shape:?}", self.view());
        self.broadcast(shape)
    }

    fn number(&self, value: f64) -> Result<Self> {
        filled(self.cx(), self.dtype().computed_as(), &[], value)
    }

    fn taken(&self, axis: usize, places: &[i64]) -> Result<Self> {
        let source = self.view();
        let (side, stride) = (source.shape()[axis], source.strides()[axis]);
        let start_of = |&place: &i64| Ok(resolve_place(place, side)? as isize * stride);
        let picks = Picks {
            each: source.select((0..source.rank()).filter(|&other| other != axis))?,
            starts: scratch::try_collect(places.iter().map(start_of))?,
        };
        let result = Array::new(self.cx(), self.dtype(), &with_side(self, axis, places.len()))?;
        self.cx().gather(source, &picks, result.output(), axis)?;
        Ok(result)
    }

    fn reduced(&self, reduction: Reduction, marks: &[bool], dtype: DType) -> Result<Self> {
        let sides = self.shape().iter().zip(marks);
        let shape: Dims = sides.map(|(&side, &is_gone)| if is_gone { 1 } else { side }).collect();
        let result = Array::new(self.cx(), dtype, &shape)?;
        self.cx().reduce(reduction, &[self.view()], marks, &Params::default(), result.output())?;
        Ok(result)
    }
}

/// Whether broadcasting an array against this shape leaves the shape as it is.
pub fn fits_into(array: &Array, shape: &[usize]) -> bool {
    array.rank() <= shape.len() && broadcasts_to(array.shape(), shape)
}

pub fn with_side(array: &Array, axis: usize, side: usize) -> Dims {
    let mut shape = Dims::from_slice(array.shape());
    shape[axis] = side;
    shape
}

/// A negative place counts from the end.
pub fn resolve_place(place: i64, side: usize) -> Result<usize> {
    let resolved = if place < 0 { place + side as i64 } else { place };
    ensure!((0..side as i64).contains(&resolved), "index {place} is outside an axis of {side}");
    Ok(resolved as usize)
}

pub fn size(value: i64) -> Result<usize> {
    usize::try_from(value).map_err(|_| invalid!("a size is {value}"))
}

pub fn sizes(values: &[i64]) -> Result<Dims> {
    check_rank(values.len())?;
    values.iter().copied().map(size).collect()
}

/// No axis may be named twice.
pub fn distinct_axes(axes: &[i64], rank: usize) -> Result<Dims> {
    let mut resolved = Dims::new();
    for &axis in axes {
        let axis = resolve_axis(axis, rank)?;
        ensure!(!resolved.contains(&axis), "axis {axis} is named twice");
        resolved.push(axis);
    }
    Ok(resolved)
}

pub fn marks(rank: usize, is_marked: impl Fn(usize) -> bool) -> AxisMarks {
    (0..rank).map(is_marked).collect()
}

/// `values` are in row-major order.
pub fn listed<'a, T: Element>(cx: &'a Context, shape: &[usize], values: &[T]) -> Result<Array<'a>> {
    let array = Array::new(cx, T::DTYPE, shape)?;
    cx.beside_gpu(|| cx.write_values(values, array.output()))?;
    Ok(array)
}

pub fn filled<'a>(cx: &'a Context, dtype: DType, shape: &[usize], value: f64) -> Result<Array<'a>> {
    let array = Array::new(cx, dtype, shape)?;
    let fill = || cx.copy(View::scalar(&value), array.output());
    // One value that the host has travels in a kernel's arguments.
    if array.count() == 1 { cx.beside_gpu(fill) } else { fill() }?;
    Ok(array)
}

/// The LONGs from 0 up to `len`.
pub fn counted(cx: &Context, len: usize) -> Result<Array<'_>> {
    let array = Array::new(cx, DType::I64, &[len])?;
    cx.count_integers(0, &[1], array.output())?;
    Ok(array)
}

/// The result has the type of the first input, or is BOOL if the formula is a test.
pub fn apply<'a>(formula: &Formula, inputs: &[&Array<'a>], params: &[f64]) -> Result<Array<'a>> {
    apply_as(formula.yielded(inputs[0].dtype()), formula, inputs, params)
}

pub fn apply_as<'a>(
    dtype: DType,
    formula: &Formula,
    inputs: &[&Array<'a>],
    params: &[f64],
) -> Result<Array<'a>> {
    let shape = inputs
        .iter()
        .try_fold(Dims::new(), |shape, input| broadcast_shapes(&shape, input.shape()))?;
    let result = Array::new(inputs[0].cx(), dtype, &shape)?;
    let views: SmallVec<[View; 3]> = inputs.iter().map(|input| input.view()).collect();
    result.cx().map(formula, &views, &[result.output()], &leading_params(params))?;
    Ok(result)
}

/// The result has the type of `chosen`.
pub fn select<'a>(test: &Array<'a>, chosen: &Array<'a>, other: &Array<'a>) -> Result<Array<'a>> {
    apply_as(chosen.dtype(), &SELECT, &[test, chosen, other], &[])
}

pub fn joined<'a>(parts: &[&Array<'a>], axis: usize) -> Result<Array<'a>> {
    let (first, mut side) = (parts[0], 0_usize);
    for part in parts {
        let fits = part.rank() == first.rank()
            && part.dtype() == first.dtype()
            && with_side(part, axis, 0) == with_side(first, axis, 0);
        ensure!(fits, "{:?} cannot be joined to {:?} along axis {axis}", part.view(), first.view());
        side = side.saturating_add(part.shape()[axis]);
    }
    let result = Array::new(first.cx(), first.dtype(), &with_side(first, axis, side))?;
    let mut start = 0;
    for part in parts {
        result.range(axis, start, part.shape()[axis])?.assign(part)?;
        start += part.shape()[axis];
    }
    Ok(result)
}
