//! Any view as one slice.

use std::cmp::Reverse;

use nd4rs_core::{DType, Dims, Element, Layout, Order, Result, Tensor, View, device, ensure};
use nd4rs_cpu::copy::{copy, duplicate};

/// A view's elements side by side in memory order: its own memory if that has no gaps, and else a copy.
///
/// Slices of two of these may be alive together only if their views passed [`check_disjoint`].
pub struct Packed<'a> {
    view: View<'a>,
    /// The view's layout with its axes in memory order.
    sorted: Layout,
    copy: Option<Tensor>,
}

impl<'a> Packed<'a> {
    pub fn new(view: View<'a>) -> Result<Self> {
        Self::converted(view, view.dtype())
    }

    pub fn converted(view: View<'a>, dtype: DType) -> Result<Self> {
        let sorted = view.select(memory_order(view))?;
        let needs_copy = !sorted.is_dense(Order::RowMajor) || dtype != view.dtype();
        let copy = needs_copy.then(|| duplicate(view.relaid(&sorted), dtype, Order::RowMajor)).transpose()?;
        Ok(Self { view, sorted, copy })
    }

    /// Lends the elements from `start` on as a vector, on whichever side they are.
    pub fn with_vector<R>(&self, start: usize, action: impl FnOnce(View) -> R) -> R {
        let layout = Layout::dense(&[self.view.len() - start], Order::RowMajor).expect("no longer than the view");
        action(self.copy.as_ref().map_or(self.view, Tensor::view).part(start as isize, &layout))
    }

    /// Whether a kernel on a GPU could use the elements.
    pub fn is_for_gpu(&self) -> bool {
        device::engaged().is_some() && self.view.can_be_on_device()
    }

    /// Carries a change to the elements back to the view.
    pub fn write_back(&self) {
        if let Some(changed) = &self.copy {
            copy(changed.view(), self.view.relaid(&self.sorted));
        }
    }

    fn first<T: Element>(&self) -> *mut T {
        self.copy.as_ref().map_or(self.view, Tensor::view).typed()
    }

    pub fn elements<T: Element>(&self) -> &[T] {
        // SAFETY: that many elements lie side by side from `first`, and no slice that overlaps them is being written.
        unsafe { std::slice::from_raw_parts(self.first(), self.view.len()) }
    }

    /// Lets `change` write the elements, and carries the result back to the view.
    pub fn change<T: Element, R>(self, change: impl FnOnce(&mut [T]) -> R) -> R {
        // SAFETY: as in `elements`; this consumes the only source of other slices over them.
        let result = change(unsafe { std::slice::from_raw_parts_mut(self.first(), self.view.len()) });
        self.write_back();
        result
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
