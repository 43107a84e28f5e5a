//! Any view as one slice.

use std::cmp::Reverse;

use nd4rs_core::{
    Access, DType, Dims, Element, Layout, Order, Output, Read, Result, Strided, Tensor, View,
    Write, ensure,
};
use nd4rs_host::Host;

/// What makes the copy of a [`Packed`] array, and carries it back.
pub trait Copier {
    fn row_major_copy(&self, source: View, dtype: DType) -> Result<Tensor>;

    fn copy_back(&self, source: View, target: Output) -> Result<()>;
}

impl Copier for Host {
    fn row_major_copy(&self, source: View, dtype: DType) -> Result<Tensor> {
        self.duplicate(source, dtype, Order::RowMajor)
    }

    fn copy_back(&self, source: View, target: Output) -> Result<()> {
        self.copy(source, target);
        Ok(())
    }
}

/// An array's elements side by side in memory order: its own memory if that has no gaps, and else a
/// copy.
///
/// Slices of two of these may be alive together only if their arrays passed `check_disjoint`.
pub struct Packed<'a, A: Access = Read> {
    array: Strided<'a, A>,
    /// The array's layout with its axes in memory order.
    sorted: Layout,
    flat: Layout,
    copy: Option<Tensor>,
}

impl<'a, A: Access> Packed<'a, A> {
    pub fn new(copier: &impl Copier, array: Strided<'a, A>) -> Result<Self> {
        Self::converted(copier, array, array.dtype())
    }

    pub fn converted(copier: &impl Copier, array: Strided<'a, A>, dtype: DType) -> Result<Self> {
        let sorted = array.select(memory_order(array.view()))?;
        let flat = Layout::dense(&[array.len()], Order::RowMajor)?;
        let needs_copy = !sorted.is_dense(Order::RowMajor) || dtype != array.dtype();
        let copy = needs_copy
            .then(|| copier.row_major_copy(array.view().relaid(&sorted), dtype))
            .transpose()?;
        Ok(Self { array, sorted, flat, copy })
    }

    pub fn vector(&self) -> Strided<'_, A> {
        self.copy.as_ref().map_or(self.array, Tensor::strided).relaid(&self.flat)
    }
}

impl Packed<'_> {
    pub(crate) fn elements<T: Element>(&self) -> &[T] {
        let vector = self.vector();
        // SAFETY: the vector is dense, and no slice that overlaps it is being written.
        unsafe { std::slice::from_raw_parts(vector.typed(), vector.len()) }
    }
}

impl Packed<'_, Write> {
    /// Carries a change to the elements back to the array.
    pub fn write_back(&self, copier: &impl Copier) -> Result<()> {
        let Some(changed) = &self.copy else { return Ok(()) };
        copier.copy_back(changed.view(), self.array.relaid(&self.sorted))
    }

    /// Lets `change` write the elements, and carries the result back to the array.
    pub(crate) fn change<T: Element, R>(
        self,
        host: &Host,
        change: impl FnOnce(&mut [T]) -> R,
    ) -> Result<R> {
        let vector = self.vector();
        // SAFETY: the vector is dense, and this consumes the only source of other slices over it.
        let result =
            change(unsafe { std::slice::from_raw_parts_mut(vector.typed(), vector.len()) });
        self.write_back(host).map(|()| result)
    }
}

/// Checks that a view can be written while another is in use.
pub fn check_disjoint(written: View, other: View) -> Result<()> {
    ensure!(!written.repeats_elements(), "an array that is written has a stride of 0");
    ensure!(!written.overlaps(&other), "an array and its encoding share memory");
    Ok(())
}

/// A view's axes from the longest stride to the shortest. Positions count row-major over them.
pub fn memory_order(view: View) -> Dims {
    let mut axes: Dims = (0..view.rank()).collect();
    axes.sort_by_key(|&axis| Reverse(view.strides()[axis].unsigned_abs()));
    axes
}
