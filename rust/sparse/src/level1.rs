//! Kernels that visit each entry once, and of a dense operand only the elements at the entries.
//! They compute in DOUBLE.
//!
//! A dense operand has the sparse one's type and shape. Axes of length 1 do not count, so any two
//! vectors of one length pair up.

use nd4rs_core::{
    Access, Dims, Element, Layout, Order, Output, Result, Strided, Strides, View, Write,
    broadcasts_to, ensure,
};
use nd4rs_host::Host;

use crate::Entries;
use crate::buffer::{Buffer, copy_out};
use crate::stored::with_values;

/// A dense array's elements at the entries of a sparse one.
struct DenseOperand<'a, A: Access> {
    dense: Strided<'a, A>,
    offsets: Buffer<i64>,
}

fn is_long(side: &&usize) -> bool {
    **side != 1
}

/// Checks that a dense operand pairs with `x`.
pub fn check_pair(x: &Entries, dense: View) -> Result<()> {
    x.check_dtype_of(dense)?;
    let fits = x.shape.iter().filter(is_long).eq(dense.shape().iter().filter(is_long));
    ensure!(fits, "{x} and the dense {dense:?} differ in shape");
    Ok(())
}

impl<'a, A: Access> DenseOperand<'a, A> {
    fn new(x: &Entries, dense: Strided<'a, A>) -> Result<Self> {
        check_pair(x, dense.view())?;
        let mut long_strides =
            dense.shape().iter().zip(dense.strides()).filter(|axis| is_long(&axis.0));
        let stride =
            |side| if is_long(&side) { long_strides.next().map_or(0, |axis| *axis.1) } else { 0 };
        Ok(Self { dense, offsets: x.offsets(&x.shape.iter().map(stride).collect::<Strides>())? })
    }

    fn broadcast(x: &Entries, dense: Strided<'a, A>) -> Result<Self> {
        x.check_dtype_of(dense.view())?;
        ensure!(
            broadcasts_to(dense.shape(), &x.shape),
            "the dense {dense:?} does not broadcast to {x}"
        );
        let rank = x.shape.len();
        let strides: Strides = (0..rank).map(|axis| dense.broadcast_stride(axis, rank)).collect();
        Ok(Self { dense, offsets: x.offsets(&strides)? })
    }

    /// The type is that of `_values`.
    fn read<T: Element>(&self, _values: &[T]) -> impl Iterator<Item = f64> + use<'_, T, A> {
        let first = self.dense.view().typed::<T>();
        // SAFETY: the coordinates lie inside the shape, so each offset is that of an element of the
        // view.
        self.offsets.iter().map(move |&offset| unsafe { *first.offset(offset as isize) }.to_f64())
    }

    /// Replaces each value by `formula` of it and its dense element.
    fn fold_into<T: Element>(&self, values: &mut [T], formula: impl Fn(f64, f64) -> f64) {
        let elements = self.read(values);
        values
            .iter_mut()
            .zip(elements)
            .for_each(|(value, y)| *value = formula(value.to_f64(), y).convert());
    }
}

impl DenseOperand<'_, Write> {
    /// Replaces each dense element by `formula` of the entry's position, its value and that
    /// element.
    fn update<T: Element>(&self, values: &[T], mut formula: impl FnMut(usize, f64, f64) -> f64) {
        let first = self.dense.typed::<T>();
        for (k, (&offset, value)) in self.offsets.iter().zip(values).enumerate() {
            // SAFETY: as in `read`; the view is an output, and no reference to it exists.
            unsafe {
                let element = first.offset(offset as isize);
                *element = formula(k, value.to_f64(), (*element).to_f64()).convert();
            }
        }
    }
}

fn widened<T: Element>(values: &[T]) -> impl Iterator<Item = f64> {
    values.iter().map(|value| value.to_f64())
}

/// Unlike `Iterator::sum`, this makes +0 of nothing.
fn total(terms: impl Iterator<Item = f64>) -> f64 {
    terms.fold(0.0, |sum, term| sum + term)
}

pub fn axpy(alpha: f64, x: &Entries, y: Output) -> Result<()> {
    let dense = DenseOperand::new(x, y)?;
    with_values!(&x.values, values => dense.update(values, |_, x, y| alpha * x + y));
    Ok(())
}

pub fn dot(x: &Entries, y: View) -> Result<f64> {
    let dense = DenseOperand::new(x, y)?;
    with_values!(&x.values, values => {
        let products = widened(values).zip(dense.read(values)).map(|(x, y)| x * y);
        Ok(total(products))
    })
}

/// Rotates each entry and its dense element: x becomes cx + sy, and y becomes cy - sx.
pub fn rot(x: &mut Entries, y: Output, c: f64, s: f64) -> Result<()> {
    let (dense, mut rotated) = (DenseOperand::new(x, y)?, Buffer::<f64>::with_len(x.nnz())?);
    with_values!(&mut x.values, values => {
        dense.update(values, |k, x, y| {
            rotated[k] = c * x + s * y;
            c * y - s * x
        });
        values.iter_mut().zip(rotated.iter()).for_each(|(value, new)| *value = new.convert());
    });
    Ok(())
}

pub fn gather(y: View, x: &mut Entries) -> Result<()> {
    let dense = DenseOperand::new(x, y)?;
    with_values!(&mut x.values, values => dense.fold_into(values, |_, y| y));
    Ok(())
}

pub fn scatter(x: &Entries, y: Output) -> Result<()> {
    let dense = DenseOperand::new(x, y)?;
    with_values!(&x.values, values => dense.update(values, |_, x, _| x));
    Ok(())
}

pub fn to_dense(host: &Host, x: &Entries, y: Output) -> Result<()> {
    let dense = DenseOperand::new(x, y)?;
    host.copy(View::scalar(&0_f32), y);
    with_values!(&x.values, values => dense.update(values, |_, x, _| x));
    Ok(())
}

/// The elementwise product with a dense array that broadcasts to `x`. It has the entries of `x`.
pub fn times_dense(x: &Entries, y: View) -> Result<Entries> {
    let (dense, mut product) = (DenseOperand::broadcast(x, y)?, x.duplicate()?);
    with_values!(&mut product.values, values => dense.fold_into(values, |x, y| x * y));
    Ok(product)
}

pub fn scal(alpha: f64, x: &mut Entries) {
    with_values!(&mut x.values, values => {
        values.iter_mut().for_each(|value| *value = (alpha * Element::to_f64(*value)).convert());
    });
}

pub fn asum(x: &Entries) -> f64 {
    with_values!(&x.values, values => total(widened(values).map(f64::abs)))
}

pub fn nrm2(x: &Entries) -> f64 {
    /// A power of two that brings any square that overflowed, or may have lost digits, back into
    /// range.
    const RESCALE: f64 = f64::from_bits((1023 + 600) << 52);
    let norm = |scale: f64| {
        let square = |value: f64| (value * scale).powi(2);
        let squares = with_values!(&x.values, values => total(widened(values).map(square)));
        squares.sqrt() / scale
    };
    match norm(1.0) {
        f64::INFINITY => norm(1.0 / RESCALE),
        ..1e-140 => norm(RESCALE),
        plain => plain,
    }
}

/// The index of a vector's first element of the greatest magnitude. NaN wins.
pub fn iamax(host: &Host, x: &Entries) -> Result<i64> {
    let axis = x.vector_axis()?;
    ensure!(x.shape[axis] > 0, "{x} is empty");
    let (mut best, mut greatest) = (None, 0.0_f64);
    with_values!(&x.values, values => {
        for (position, size) in widened(values).map(f64::abs).enumerate() {
            if size > greatest || (size.is_nan() && !greatest.is_nan()) {
                (best, greatest) = (Some(position), size);
            }
        }
    });
    best.map_or(Ok(0), |position| Ok(x.coordinates(host, axis, position..position + 1)?[0]))
}

/// The shape that is left once the marked axes are summed away.
pub fn summed_shape(shape: &[usize], is_summed: &[bool]) -> Dims {
    shape.iter().zip(is_summed).filter(|axis| !axis.1).map(|axis| *axis.0).collect()
}

pub fn sum(host: &Host, x: &Entries, is_summed: &[bool], sums: Output) -> Result<()> {
    let layout = Layout::dense(&summed_shape(&x.shape, is_summed), Order::RowMajor)?;
    ensure!(sums.shape() == layout.shape(), "the sums must have shape {:?}", layout.shape());
    let mut kept_strides = layout.strides().iter().copied();
    let strides: Strides = is_summed
        .iter()
        .map(|&summed| if summed { 0 } else { kept_strides.next().unwrap_or(0) })
        .collect();
    let (offsets, mut totals) = (x.offsets(&strides)?, Buffer::<f64>::zeros(layout.len())?);
    with_values!(&x.values, values => {
        for (&at, value) in offsets.iter().zip(widened(values)) {
            totals[at as usize] += value;
        }
    });
    copy_out(host, &totals, sums)
}
