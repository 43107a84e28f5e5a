//! Counts what lists and libraries take from Rust's heap among the bytes in use.

use std::alloc::{GlobalAlloc, Layout, System};

use super::limit;

/// Smaller allocations are bookkeeping, and too frequent to share a counter.
const COUNTED_FROM: usize = 4 << 10;

/// The system's allocator, counted. It refuses nothing, since Rust would then abort: that is the
/// job of [`super::ensure_room_for`].
pub struct CountingAllocator;

#[inline]
fn counted(start: *mut u8, size: usize) -> *mut u8 {
    if size >= COUNTED_FROM && !start.is_null() {
        limit::count(size);
    }
    start
}

#[inline]
fn uncount(size: usize) {
    if size >= COUNTED_FROM {
        limit::release(size);
    }
}

// SAFETY: each method hands its arguments, and so its contract, to the system's allocator.
unsafe impl GlobalAlloc for CountingAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see above.
        counted(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see above.
        counted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        uncount(layout.size());
        // SAFETY: see above.
        unsafe { System.dealloc(start, layout) }
    }

    #[inline]
    unsafe fn realloc(&self, start: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: see above.
        let moved = unsafe { System.realloc(start, layout, new_size) };
        if !moved.is_null() {
            uncount(layout.size());
        }
        counted(moved, new_size)
    }
}
