use std::fmt;
use std::ops::{Deref, Range};
use std::sync::LazyLock;

use crate::device::{Attached, DeviceAddress};
use crate::memory::{Intent, Residence};
use crate::{DType, Element, Layout, Order, Result};

static SCALAR: LazyLock<Layout> = LazyLock::new(|| Layout::dense(&[], Order::RowMajor).expect("one element"));

/// A typed, strided window on memory that lives for `'a`.
///
/// The extent is checked once, when the view is made; kernels then trust it. Views may alias, as ND4J's arrays do,
/// so a kernel that makes slices from views must first rule out overlap.
#[derive(Clone, Copy)]
pub struct View<'a> {
    first: *mut u8,
    dtype: DType,
    layout: &'a Layout,
    /// Set if a GPU may have the fresh copy.
    residence: Option<&'a Residence<'a>>,
}

// SAFETY: a view is only an address range of plain numbers; kernels give each thread its own part of an output.
unsafe impl Send for View<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for View<'_> {}

impl<'a> View<'a> {
    /// # Safety
    /// `first` is aligned for `dtype`, and every element in `layout.reach()` from it is initialised and stays
    /// allocated for `'a`. It must be writable too, unless the view is only ever an input.
    #[inline]
    pub unsafe fn from_raw(first: *mut u8, dtype: DType, layout: &'a Layout) -> Self {
        Self { first, dtype, layout, residence: None }
    }

    /// A rank-0 input, which is how scalars travel as arguments.
    #[inline]
    pub fn scalar<T: Element>(value: &'a T) -> Self {
        Self { first: std::ptr::from_ref(value).cast_mut().cast(), dtype: T::DTYPE, layout: &SCALAR, residence: None }
    }

    /// # Panics
    /// If `layout` reaches outside `elements`.
    pub fn of_slice<T: Element>(elements: &'a mut [T], layout: &'a Layout) -> Self {
        let reach = layout.reach();
        assert!(reach.start >= 0 && reach.end as usize <= elements.len(), "a layout reaches outside its slice");
        Self { first: elements.as_mut_ptr().cast(), dtype: T::DTYPE, layout, residence: None }
    }

    /// This view as one whose contents may be on a GPU.
    ///
    /// # Panics
    /// If it reaches outside `residence`.
    pub fn residing(self, residence: &'a Residence<'a>) -> Self {
        assert!(self.is_empty() || residence.holds(self.addresses()), "a view reaches outside its residence");
        Self { residence: Some(residence), ..self }
    }

    /// The host address of the element whose indices are all zero. If a GPU has the array that this view is part of,
    /// asking brings it to the host, and the rest of the op with it.
    #[inline]
    pub fn first(&self) -> *mut u8 {
        if let Some(residence) = self.residence {
            residence.claim_for_host();
        }
        self.first
    }

    /// Whether a kernel on a GPU can write here.
    #[inline]
    pub fn can_be_on_device(&self) -> bool {
        self.residence.is_some()
    }

    /// As [`Self::first`], on a GPU, for a view that [can be there](Self::can_be_on_device).
    pub fn first_on(&self, gpu: &'static Attached, intent: Intent) -> Result<DeviceAddress> {
        self.residence.expect("the view can be on a device").address_on(gpu, self.first, intent)
    }

    /// This view as an input in plain host memory. Unlike [`Self::first`], it leaves the op on its GPU.
    pub fn fetched(self) -> Result<Self> {
        self.residence.filter(|_| !self.is_empty()).map_or(Ok(()), |residence| residence.fetch(self.addresses()))?;
        Ok(Self { residence: None, ..self })
    }

    /// Whether [`Self::fetched`] would copy nothing.
    pub fn is_fresh_on_host(&self) -> bool {
        self.residence.is_none_or(|residence| residence.is_fresh_on_host(self.addresses()))
    }

    /// The same bits as another type.
    ///
    /// # Panics
    /// If the widths differ.
    pub fn reinterpreted(self, dtype: DType) -> Self {
        assert_eq!(dtype.width(), self.dtype.width());
        Self { dtype, ..self }
    }

    /// # Panics
    /// If the elements are not `T`s.
    #[inline]
    pub fn typed<T: Element>(&self) -> *mut T {
        assert_eq!(self.dtype, T::DTYPE);
        self.first().cast()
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
    pub fn relaid<'b>(&self, layout: &'b Layout) -> View<'b>
    where
        'a: 'b,
    {
        self.part(0, layout)
    }

    /// A view that starts `offset` elements into this one.
    ///
    /// # Panics
    /// If it would reach outside this one.
    #[inline]
    pub fn part<'b>(&self, offset: isize, layout: &'b Layout) -> View<'b>
    where
        'a: 'b,
    {
        let (outer, inner) = (self.reach(), layout.reach());
        let inside = outer.start <= offset + inner.start && offset + inner.end <= outer.end;
        assert!(inside || layout.is_empty(), "a view reaches outside its parent");
        View { first: self.first.wrapping_offset(offset * self.dtype.width() as isize), layout, ..*self }
    }

    #[inline]
    fn addresses(&self) -> Range<usize> {
        let at = |offset: isize| self.first.addr().wrapping_add_signed(offset * self.dtype.width() as isize);
        at(self.reach().start)..at(self.reach().end)
    }

    /// Whether the two address ranges meet. Interleaved views count as overlapping.
    #[inline]
    pub fn overlaps(&self, other: &View) -> bool {
        let (a, b) = (self.addresses(), other.addresses());
        a.start.max(b.start) < a.end.min(b.end)
    }

    /// Whether both views have the same element at every index.
    #[inline]
    pub fn coincides(&self, other: &View) -> bool {
        self.first == other.first
            && self.dtype == other.dtype
            && (self.is_dense_like(other.layout) || self.layout == other.layout)
    }
}

impl Deref for View<'_> {
    type Target = Layout;

    #[inline]
    fn deref(&self) -> &Layout {
        self.layout
    }
}

impl fmt::Debug for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:?}", self.dtype, self.shape())
    }
}
