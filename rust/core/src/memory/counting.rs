//! Counts what lists and libraries take from Rust's heap among the bytes in use.

use std::alloc::{GlobalAlloc, Layout, System};

use super::limit;

/// Smaller allocations are bookkeeping, and too frequent to share a counter.
const COUNTED_FROM: usize = 4 << 10;

/// Only faer asks for this alignment, for a packing buffer that each thread keeps. That is twice the
/// last-level cache, which can be hundreds of megabytes, and a product touches only what it packs.
const PACKING_ALIGNMENT: usize = 4096;

/// The system's allocator, counted. It refuses nothing, since Rust would then abort: that is the
/// job of [`super::ensure_room_for`].
pub struct CountingAllocator;

#[inline]
fn is_counted(size: usize, alignment: usize) -> bool {
    size >= COUNTED_FROM && alignment < PACKING_ALIGNMENT
}

#[inline]
fn counted(start: *mut u8, size: usize, alignment: usize) -> *mut u8 {
    if is_counted(size, alignment) && !start.is_null() {
        limit::count(size);
    }
    start
}

#[inline]
fn uncount(layout: Layout) {
    if is_counted(layout.size(), layout.align()) {
        limit::release(layout.size());
    }
}

// SAFETY: each method hands its arguments, and so its contract, to the system's allocator.
unsafe impl GlobalAlloc for CountingAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see above.
        counted(unsafe { System.alloc(layout) }, layout.size(), layout.align())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see above.
        counted(unsafe { System.alloc_zeroed(layout) }, layout.size(), layout.align())
    }

    #[inline]
    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        uncount(layout);
        // SAFETY: see above.
        unsafe { System.dealloc(start, layout) }
    }

    #[inline]
    unsafe fn realloc(&self, start: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: see above.
        let moved = unsafe { System.realloc(start, layout, new_size) };
        if !moved.is_null() {
            uncount(layout);
        }
        counted(moved, new_size, layout.align())
    }
}
