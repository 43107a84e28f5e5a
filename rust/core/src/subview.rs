//! Parts and rearrangements of an array that strides can express.

use crate::{Access, Dims, Layout, Output, Read, Result, Strided, Strides, View, Write};

/// Callers have checked the axes and places that they name. A subview that reaches outside its
/// array panics when viewed.
#[derive(Clone)]
pub struct Subview<'a, A: Access = Read> {
    whole: Strided<'a, A>,
    offset: isize,
    layout: Layout,
}

impl Subview<'_, Write> {
    pub fn output(&self) -> Output<'_> {
        self.strided()
    }
}

impl<'a, A: Access> Subview<'a, A> {
    pub fn new(whole: Strided<'a, A>) -> Self {
        Self { whole, offset: 0, layout: whole.layout().clone() }
    }

    pub fn view(&self) -> View<'_> {
        self.strided().view()
    }

    /// With the access of the whole.
    pub fn strided(&self) -> Strided<'_, A> {
        self.whole.part(self.offset, &self.layout)
    }

    pub fn shape(&self) -> &[usize] {
        self.layout.shape()
    }

    /// The first element's distance from that of the whole, and the layout.
    pub fn into_place(self) -> (isize, Layout) {
        (self.offset, self.layout)
    }

    /// `edit` returns how far the first element moves.
    fn edited(&self, edit: impl FnOnce(&mut Dims, &mut Strides) -> isize) -> Result<Self> {
        let (mut shape, mut strides) = (self.layout.shape().into(), self.layout.strides().into());
        let offset = self.offset.wrapping_add(edit(&mut shape, &mut strides));
        let layout = Layout::new(&shape, &strides)?;
        Ok(Self { whole: self.whole, offset: if layout.is_empty() { 0 } else { offset }, layout })
    }

    /// `len` places along `axis`, from `start`, `step` apart.
    pub fn stepped(&self, axis: usize, start: usize, len: usize, step: isize) -> Result<Self> {
        self.edited(|shape, strides| {
            let stride = strides[axis];
            (shape[axis], strides[axis]) =
                (len, if len > 1 { stride.wrapping_mul(step) } else { stride });
            stride.wrapping_mul(start as isize)
        })
    }

    pub fn range(&self, axis: usize, start: usize, len: usize) -> Result<Self> {
        self.stepped(axis, start, len, 1)
    }

    pub fn flipped(&self, axis: usize) -> Result<Self> {
        let len = self.shape()[axis];
        self.stepped(axis, len.saturating_sub(1), len, -1)
    }

    /// One slice, without the axis.
    pub fn at(&self, axis: usize, place: usize) -> Result<Self> {
        self.edited(|shape, strides| {
            shape.remove(axis);
            strides.remove(axis).wrapping_mul(place as isize)
        })
    }

    /// With a new axis, along which everything repeats.
    pub fn with_axis(&self, axis: usize, len: usize) -> Result<Self> {
        self.edited(|shape, strides| {
            shape.insert(axis, len);
            strides.insert(axis, 0);
            0
        })
    }

    /// With `axis` cut into `outer` runs of `inner` places.
    pub fn split(&self, axis: usize, outer: usize, inner: usize) -> Result<Self> {
        self.edited(|shape, strides| {
            shape[axis] = inner;
            shape.insert(axis, outer);
            strides.insert(axis, strides[axis].wrapping_mul(inner as isize));
            0
        })
    }

    pub fn permuted(&self, axes: impl IntoIterator<Item = usize>) -> Result<Self> {
        Ok(Self { layout: self.layout.select(axes)?, ..*self })
    }

    /// The elements whose indices along two axes agree. The earlier axis stays, and the later one
    /// goes.
    pub fn diagonal(&self, earlier: usize, later: usize) -> Result<Self> {
        self.edited(|shape, strides| {
            shape[earlier] = shape[earlier].min(shape.remove(later));
            strides[earlier] = strides[earlier].wrapping_add(strides.remove(later));
            0
        })
    }

    /// Under a shape that this one broadcasts to.
    pub fn broadcast(&self, target: &[usize]) -> Result<Self> {
        self.edited(|shape, strides| {
            *shape = target.into();
            *strides = (0..target.len())
                .map(|axis| self.layout.broadcast_stride(axis, target.len()))
                .collect();
            0
        })
    }
}
