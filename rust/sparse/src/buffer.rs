use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use nd4rs_core::memory::{Contents, Storage};
use nd4rs_core::{Element, Layout, Order, Output, Result, View};
use nd4rs_host::Host;

/// A growable run of numbers in a storage of its own, so that it is counted and pooled like any
/// array. Unlike a `Vec`, it answers a lack of memory with an error.
pub struct Buffer<T> {
    storage: Storage,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Element> Buffer<T> {
    fn allocate(capacity: usize, len: usize, contents: Contents) -> Result<Self> {
        let storage = Storage::allocate(capacity.saturating_mul(size_of::<T>()), contents)?;
        Ok(Self { storage, len, element: PhantomData })
    }

    pub fn with_capacity(capacity: usize) -> Result<Self> {
        Self::allocate(capacity, 0, Contents::Any)
    }

    /// The elements start with arbitrary values.
    pub fn with_len(len: usize) -> Result<Self> {
        Self::allocate(len, len, Contents::Any)
    }

    pub fn zeros(len: usize) -> Result<Self> {
        Self::allocate(len, len, Contents::Zeros)
    }

    pub fn collect(items: impl ExactSizeIterator<Item = T>) -> Result<Self> {
        let mut buffer = Self::with_len(items.len())?;
        buffer.iter_mut().zip(items).for_each(|(slot, item)| *slot = item);
        Ok(buffer)
    }

    /// The elements of a view of any type, in row-major order.
    pub fn of_view(host: &Host, view: View) -> Result<Self> {
        let mut buffer = Self::with_len(view.len())?;
        let layout = Layout::dense(view.shape(), Order::RowMajor)?;
        host.copy(view, Output::of_slice(&mut buffer, &layout));
        Ok(buffer)
    }

    pub fn converted<S: Element>(host: &Host, elements: &[S]) -> Result<Self> {
        Self::of_view(host, View::of_slice(elements, &vector_layout(elements.len())?))
    }

    pub fn capacity(&self) -> usize {
        self.storage.byte_len() / size_of::<T>()
    }

    /// A copy with the same capacity.
    pub fn duplicate(&self) -> Result<Self> {
        self.copy_with_capacity(self.capacity())
    }

    fn copy_with_capacity(&self, capacity: usize) -> Result<Self> {
        let mut copy = Self::allocate(capacity, self.len, Contents::Any)?;
        copy.copy_from_slice(self);
        Ok(copy)
    }

    /// Doubles the capacity until it is at least `needed`.
    pub fn reserve(&mut self, needed: usize) -> Result<()> {
        if needed > self.capacity() {
            let start = self.capacity().max(1);
            *self = self.copy_with_capacity(start * needed.div_ceil(start).next_power_of_two())?;
        }
        Ok(())
    }

    /// Elements that this adds have arbitrary values.
    ///
    /// # Panics
    /// Beyond the capacity.
    pub fn set_len(&mut self, len: usize) {
        assert!(len <= self.capacity());
        self.len = len;
    }

    #[inline]
    pub fn push(&mut self, element: T) -> Result<()> {
        let end = self.len;
        if end == self.capacity() {
            self.reserve(end + 1)?;
        }
        self.len += 1;
        self[end] = element;
        Ok(())
    }
}

impl<T: Element> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the storage is ours alone, never closed, initialised, aligned for any element and
        // at least this long.
        unsafe { std::slice::from_raw_parts(self.storage.host().cast(), self.len) }
    }
}

impl<T: Element> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`.
        unsafe { std::slice::from_raw_parts_mut(self.storage.host().cast(), self.len) }
    }
}

pub fn vector_layout(len: usize) -> Result<Layout> {
    Layout::dense(&[len], Order::RowMajor)
}

/// Copies and converts row-major elements into a view of as many.
pub fn copy_out<T: Element>(host: &Host, elements: &[T], target: Output) -> Result<()> {
    let layout = Layout::dense(target.shape(), Order::RowMajor)?;
    assert_eq!(layout.len(), elements.len());
    host.copy(View::of_slice(elements, &layout), target);
    Ok(())
}

/// A view's elements as a row-major slice of `T`: its own memory if that will do, and else a copy.
pub enum Packed<'a, T> {
    Borrowed(&'a [T]),
    Copied(Buffer<T>),
}

impl<'a, T: Element> Packed<'a, T> {
    /// Nothing may write the view while this lives.
    pub fn new(host: &Host, view: View<'a>) -> Result<Self> {
        if view.dtype() != T::DTYPE || !view.is_dense(Order::RowMajor) {
            return Buffer::of_view(host, view).map(Self::Copied);
        }
        // SAFETY: a dense view is this many initialised elements from its first, which live for
        // `'a`.
        Ok(Self::Borrowed(unsafe { std::slice::from_raw_parts(view.typed(), view.len()) }))
    }
}

impl<T: Element> Deref for Packed<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match self {
            Self::Borrowed(elements) => elements,
            Self::Copied(buffer) => buffer,
        }
    }
}
