//! Typed, strided windows on memory. A [`View`] reads and an [`Output`] writes:
//!
//! ```compile_fail,E0308
//! fn write(_: nd4rs_core::Output) {}
//! write(nd4rs_core::View::scalar(&1.0));
//! ```

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::sync::LazyLock;

use crate::memory::Residence;
use crate::{DType, Element, Layout, Order};

mod placed;

static SCALAR: LazyLock<Layout> =
    LazyLock::new(|| Layout::dense(&[], Order::RowMajor).expect("one element"));

/// The access of a [`View`].
#[derive(Clone, Copy)]
pub struct Read;

/// The access of an [`Output`]. Like a reference to a `Cell`, it can be copied but stays on its
/// thread, so only a kernel's `unsafe` code can share the writing out. Views of the same elements
/// can leave the thread, and must not be read there while it writes.
#[derive(Clone, Copy)]
pub struct Write(PhantomData<&'static Cell<u8>>);

/// [`Read`] or [`Write`].
pub trait Access: Copy {}
impl Access for Read {}
impl Access for Write {}

/// An array in memory that lives for `'a`.
///
/// The extent is checked once, when it is made; kernels then trust it. Arrays may alias, as ND4J's
/// do, so a kernel that makes slices must first rule out overlap.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Strided<'a, A: Access> {
    first: *mut u8,
    dtype: DType,
    layout: &'a Layout,
    /// Set if a GPU may have the fresh copy.
    residence: Option<&'a Residence<'a>>,
    access: PhantomData<A>,
}

pub type View<'a> = Strided<'a, Read>;
pub type Output<'a> = Strided<'a, Write>;

// SAFETY: a view is an address range of plain numbers, through which safe code cannot write.
// Kernels join their tasks before they return, so no task reads it during a later write.
unsafe impl Send for View<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for View<'_> {}

fn assert_within(layout: &Layout, len: usize) {
    let reach = layout.reach();
    assert!(reach.start >= 0 && reach.end as usize <= len, "a layout reaches outside its slice");
}

impl<'a> View<'a> {
    /// A rank-0 input, which is how scalars travel as arguments.
    #[inline]
    pub fn scalar<T: Element>(value: &'a T) -> Self {
        // SAFETY: the layout has one element, which is the borrowed one.
        unsafe { Self::from_raw(std::ptr::from_ref(value).cast_mut().cast(), T::DTYPE, &SCALAR) }
    }

    /// # Panics
    /// If `layout` reaches outside `elements`.
    pub fn of_slice<T: Element>(elements: &'a [T], layout: &'a Layout) -> Self {
        assert_within(layout, elements.len());
        // SAFETY: the layout stays inside the borrowed elements.
        unsafe { Self::from_raw(elements.as_ptr().cast_mut().cast(), T::DTYPE, layout) }
    }

    /// The host address of the element whose indices are all zero.
    #[inline]
    pub fn first(&self) -> *const u8 {
        self.host_address()
    }

    /// # Panics
    /// If the elements are not `T`s.
    #[inline]
    pub fn typed<T: Element>(&self) -> *const T {
        assert_eq!(self.dtype, T::DTYPE);
        self.first().cast()
    }

    /// # Safety
    /// The views were made from memory that may be written, by this thread.
    #[inline]
    pub unsafe fn as_outputs<'s>(views: &'s [Self]) -> &'s [Output<'a>] {
        // SAFETY: the two types are `repr(C)`, and differ only in a marker without size.
        unsafe { std::slice::from_raw_parts(views.as_ptr().cast(), views.len()) }
    }
}

impl<'a> Output<'a> {
    /// # Panics
    /// If `layout` reaches outside `elements`.
    pub fn of_slice<T: Element>(elements: &'a mut [T], layout: &'a Layout) -> Self {
        assert_within(layout, elements.len());
        // SAFETY: the layout stays inside the exclusively borrowed elements.
        unsafe { Self::from_raw(elements.as_mut_ptr().cast(), T::DTYPE, layout) }
    }

    /// The host address of the element whose indices are all zero.
    #[inline]
    pub fn first(&self) -> *mut u8 {
        self.host_address()
    }

    /// # Panics
    /// If the elements are not `T`s.
    #[inline]
    pub fn typed<T: Element>(&self) -> *mut T {
        assert_eq!(self.dtype, T::DTYPE);
        self.first().cast()
    }

    /// The same arrays, for reading.
    #[inline]
    pub fn views<'s>(outputs: &'s [Self]) -> &'s [View<'a>] {
        // SAFETY: the two types are `repr(C)`, and differ only in a marker without size.
        unsafe { std::slice::from_raw_parts(outputs.as_ptr().cast(), outputs.len()) }
    }
}

impl<'a, A: Access> Strided<'a, A> {
    /// # Safety
    /// `first` is aligned for `dtype`, and every element in `layout.reach()` from it is initialised
    /// and stays allocated for `'a`. For an [`Output`] it may be written too.
    #[inline]
    pub unsafe fn from_raw(first: *mut u8, dtype: DType, layout: &'a Layout) -> Self {
        Self { first, dtype, layout, residence: None, access: PhantomData }
    }

    /// The same array, for reading.
    #[inline]
    pub fn view(self) -> View<'a> {
        let Self { first, dtype, layout, residence, .. } = self;
        View { first, dtype, layout, residence, access: PhantomData }
    }

    #[inline]
    fn host_address(&self) -> *mut u8 {
        let is_on_host = || self.is_empty() || self.residence.is_none_or(Residence::is_on_host);
        debug_assert!(is_on_host(), "an operand was not brought to the host");
        self.first
    }

    /// The same bits as another type.
    ///
    /// # Panics
    /// If the widths differ.
    #[must_use]
    pub fn reinterpreted(self, dtype: DType) -> Self {
        assert_eq!(dtype.width(), self.dtype.width());
        Self { dtype, ..self }
    }

    /// The same bytes as elements of any width. There is none unless they are aligned for `dtype`
    /// and hold all of `layout`.
    pub fn bitcast<'b>(&self, dtype: DType, layout: &'b Layout) -> Option<Strided<'b, A>>
    where
        'a: 'b,
    {
        let cast = Strided { dtype, layout, ..*self };
        let (outer, inner) = (self.addresses(), cast.addresses());
        // The addresses of a layout that reaches below zero wrap, and so are out of order.
        let is_inside = [outer.start, inner.start, inner.end, outer.end].is_sorted();
        let is_aligned = self.first.addr().is_multiple_of(dtype.width());
        (is_aligned && (is_inside || layout.is_empty())).then_some(cast)
    }

    #[inline]
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    #[inline]
    pub fn layout(&self) -> &'a Layout {
        self.layout
    }

    /// The same memory under another layout.
    #[inline]
    pub fn relaid<'b>(&self, layout: &'b Layout) -> Strided<'b, A>
    where
        'a: 'b,
    {
        self.part(0, layout)
    }

    /// An array that starts `offset` elements into this one.
    ///
    /// # Panics
    /// If it would reach outside this one.
    #[inline]
    pub fn part<'b>(&self, offset: isize, layout: &'b Layout) -> Strided<'b, A>
    where
        'a: 'b,
    {
        let (outer, inner) = (self.reach(), layout.reach());
        // No sum includes `offset`, which could wrap it.
        let inside = outer.start - inner.start <= offset && offset <= outer.end - inner.end;
        assert!(inside || layout.is_empty(), "a view reaches outside its parent");
        let first = self.first.wrapping_offset(offset * self.dtype.width() as isize);
        Strided { first, layout, ..*self }
    }

    /// The host addresses that the elements span, whichever side has their contents.
    #[inline]
    pub fn addresses(&self) -> Range<usize> {
        let width = self.dtype.width() as isize;
        let at = |offset: isize| self.first.addr().wrapping_add_signed(offset * width);
        at(self.reach().start)..at(self.reach().end)
    }

    /// Whether the two address ranges meet. Interleaved arrays count as overlapping.
    #[inline]
    pub fn overlaps<B: Access>(&self, other: &Strided<B>) -> bool {
        let (a, b) = (self.addresses(), other.addresses());
        a.start.max(b.start) < a.end.min(b.end)
    }

    /// Whether both arrays have the same element at every index.
    #[inline]
    pub fn coincides<B: Access>(&self, other: &Strided<B>) -> bool {
        self.first == other.first
            && self.dtype == other.dtype
            && (self.is_dense_like(other.layout) || self.layout == other.layout)
    }
}

impl<A: Access> Deref for Strided<'_, A> {
    type Target = Layout;

    #[inline]
    fn deref(&self) -> &Layout {
        self.layout
    }
}

impl<A: Access> fmt::Debug for Strided<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:?}", self.dtype, self.shape())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "reaches outside its parent")]
    fn a_part_cannot_wrap_around_its_parent() {
        let whole = View::scalar(&1_u8);
        whole.part(isize::MAX, whole.layout());
    }

    #[test]
    fn a_bitcast_cannot_reach_below_address_zero() {
        let whole = View::scalar(&1_u8);
        let backwards = Layout::new(&[2], &[-1 - whole.first().addr() as isize]).unwrap();
        assert!(whole.bitcast(DType::I8, &backwards).is_none());
        assert!(whole.bitcast(DType::I8, whole.layout()).is_some());
    }
}
