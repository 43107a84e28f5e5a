//! Memory from the system, and ranges of it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ops::Range;
use std::sync::Arc;

use super::system::{Mapping, page_size};

const CACHE_LINE: usize = 64;

/// Enough for any element. Asking the allocator for more would pad every small block.
const SMALL_ALIGNMENT: usize = 16;

enum Source {
    Heap(*mut u8, Layout),
    Mapping(Mapping),
}

// SAFETY: a source owns its bytes, and itself never reads or writes them.
unsafe impl Send for Source {}
// SAFETY: as for `Send`.
unsafe impl Sync for Source {}

impl Drop for Source {
    fn drop(&mut self) {
        if let Self::Heap(start, layout) = *self {
            // SAFETY: `Block::from_heap` allocated this pointer with this layout.
            unsafe { System.dealloc(start, layout) };
        }
    }
}

/// A range of addresses, which stay readable and writable while it or any clone lives. Who may use
/// the contents is the pool's business.
#[derive(Clone)]
pub struct Block {
    start: *mut u8,
    capacity: usize,
    source: Arc<Source>,
}

// SAFETY: `start` points into the source, and a block never reads or writes there.
unsafe impl Send for Block {}
// SAFETY: as for `Send`.
unsafe impl Sync for Block {}

impl Block {
    /// Zeros from the system's allocator.
    pub fn from_heap(capacity: usize) -> Option<Self> {
        let alignment = if capacity > 16 * CACHE_LINE { CACHE_LINE } else { SMALL_ALIGNMENT };
        let layout = Layout::from_size_align(capacity.max(1), alignment).ok()?;
        // SAFETY: the size is not zero.
        let start = unsafe { System.alloc_zeroed(layout) };
        (!start.is_null()).then(|| Self {
            start,
            capacity,
            source: Arc::new(Source::Heap(start, layout)),
        })
    }

    /// Zeros in a mapping of their own, which start at a multiple of `page`.
    pub fn map(capacity: usize, page: usize) -> Option<Self> {
        Mapping::new(capacity.checked_add(page)?, page).map(|it| Self::within(it, capacity, page))
    }

    /// As [`Self::map`], for more addresses than there may be memory.
    pub fn reserve(capacity: usize, page: usize) -> Option<Self> {
        let mapping = Mapping::overcommitted(capacity.checked_add(page)?, page)?;
        Some(Self::within(mapping, capacity, page))
    }

    /// The mapping has a page to spare.
    fn within(mapping: Mapping, capacity: usize, page: usize) -> Self {
        let start = mapping.start().map_addr(|address| address.next_multiple_of(page));
        Self { start, capacity, source: Arc::new(Source::Mapping(mapping)) }
    }

    pub fn start(&self) -> *mut u8 {
        self.start
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn addresses(&self) -> Range<usize> {
        self.start.addr()..self.start.addr() + self.capacity
    }

    pub fn is_from_heap(&self) -> bool {
        matches!(*self.source, Source::Heap(..))
    }

    pub fn part(&self, addresses: Range<usize>) -> Self {
        let own = self.addresses();
        assert!(own.start <= addresses.start && addresses.end <= own.end);
        let start = self.start.with_addr(addresses.start);
        Self { start, capacity: addresses.len(), source: Arc::clone(&self.source) }
    }

    /// Gives the pages that lie wholly inside back. Returns whether they now read as zeros.
    ///
    /// # Safety
    /// The contents are dead, and no Rust reference to them exists.
    pub unsafe fn discard_pages(&self) -> bool {
        let Source::Mapping(mapping) = &*self.source else { return false };
        let (Range { start, end }, page) = (self.addresses(), page_size());
        let pages = start.next_multiple_of(page)..end - end % page;
        // SAFETY: the caller's guarantee. The pages are whole, so no neighbour shares one.
        !pages.is_empty()
            && unsafe { mapping.discard(self.start.with_addr(pages.start), pages.len()) }
    }
}
