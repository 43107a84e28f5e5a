use std::alloc::{self, Layout};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use memmap2::{MmapOptions, MmapRaw};

use super::limit;
use crate::{Error, ErrorKind, Result};

/// From this size a block has a mapping of its own, whose pages can go back while its addresses
/// stay valid.
const MAPPED_FROM: usize =
    if cfg!(any(miri, feature = "exact-memory")) { usize::MAX } else { 64 << 10 };

/// From this size huge pages cut the cost of the first touch several times over.
#[cfg(target_os = "linux")]
const HUGE_PAGES_FROM: usize = 4 << 20;

const CACHE_LINE: usize = 64;

/// Enough for any element. Asking the allocator for more would pad every small block.
const SMALL_ALIGNMENT: usize = 16;

enum Source {
    Heap(Layout),
    Mapped(#[cfg_attr(not(unix), expect(dead_code, reason = "only dropped"))] MmapRaw),
}

/// One allocation from the system. It starts as zeros.
pub struct Block {
    start: NonNull<u8>,
    capacity: usize,
    source: Source,
    resident: AtomicBool,
}

// SAFETY: a block owns its bytes, and itself never reads or writes them.
unsafe impl Send for Block {}
// SAFETY: as for `Send`.
unsafe impl Sync for Block {}

impl Block {
    pub fn new(capacity: usize) -> Result<Self> {
        limit::reserve(capacity)?;
        let Some((start, source)) =
            (if capacity < MAPPED_FROM { from_heap(capacity) } else { from_mapping(capacity) })
        else {
            limit::release(capacity);
            return Err(Error::new(
                ErrorKind::OutOfMemory,
                format_args!("the system cannot allocate {capacity} bytes"),
            ));
        };
        Ok(Self { start, capacity, source, resident: AtomicBool::new(true) })
    }

    pub fn start(&self) -> *mut u8 {
        self.start.as_ptr()
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Gives the pages back where the system allows it. The addresses stay readable and writable
    /// until the drop.
    pub fn discard_pages(&self) {
        #[cfg(unix)]
        if let Source::Mapped(mapping) = &self.source {
            // SAFETY: the contents are dead, and no Rust reference into the mapping exists.
            if unsafe { mapping.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) }.is_ok() {
                self.stop_counting();
            }
        }
    }

    fn stop_counting(&self) {
        if self.resident.swap(false, Relaxed) {
            limit::release(self.capacity);
        }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        self.stop_counting();
        if let Source::Heap(layout) = self.source {
            // SAFETY: `from_heap` allocated this pointer with this layout.
            unsafe { alloc::dealloc(self.start(), layout) };
        }
    }
}

fn from_heap(capacity: usize) -> Option<(NonNull<u8>, Source)> {
    let alignment = if capacity > 16 * CACHE_LINE { CACHE_LINE } else { SMALL_ALIGNMENT };
    let layout = Layout::from_size_align(capacity.max(1), alignment).ok()?;
    // SAFETY: the size is not zero.
    Some((NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?, Source::Heap(layout)))
}

fn from_mapping(capacity: usize) -> Option<(NonNull<u8>, Source)> {
    let mapping = MmapRaw::from(MmapOptions::new().len(capacity).map_anon().ok()?);
    #[cfg(target_os = "linux")]
    if capacity >= HUGE_PAGES_FROM {
        // Only a hint: a kernel without huge pages refuses it, and the block works all the same.
        let _ = mapping.advise(memmap2::Advice::HugePage);
    }
    Some((NonNull::new(mapping.as_mut_ptr())?, Source::Mapped(mapping)))
}
