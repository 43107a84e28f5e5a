//! Measures a job's memory against the limit. Both belong to the whole process, so there is one
//! meter, and tests take turns with it.

use std::alloc::{GlobalAlloc, Layout};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use nd4rs_core::Result;
use nd4rs_core::memory::{CountingAllocator, bytes_in_use, limit, set_limit, set_room_maker};

const NO_LIMIT: usize = isize::MAX as usize;

/// The most that the bytes in use have passed the limit by.
static EXCESS: AtomicUsize = AtomicUsize::new(0);
static RAISES_LIMIT: AtomicBool = AtomicBool::new(false);

/// The library's allocator, watched. Only the heap can pass the limit, since the pool refuses.
struct Watched;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

fn watched(start: *mut u8) -> *mut u8 {
    EXCESS.fetch_max(bytes_in_use().saturating_sub(limit()), Relaxed);
    start
}

// SAFETY: each method hands its arguments, and so its contract, to the counting allocator.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see above.
        watched(unsafe { CountingAllocator.alloc(layout) })
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: see above.
        unsafe { CountingAllocator.dealloc(start, layout) }
    }

    unsafe fn realloc(&self, start: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: see above.
        watched(unsafe { CountingAllocator.realloc(start, layout, new_size) })
    }
}

fn raise_limit(bytes: usize) -> bool {
    if RAISES_LIMIT.load(Relaxed) {
        set_limit(bytes_in_use() + bytes);
    }
    RAISES_LIMIT.load(Relaxed)
}

pub struct Reading {
    pub outcome: Result<()>,
    /// The room that the job had in the end.
    pub room: usize,
    /// What it took beyond its room.
    pub excess: usize,
}

pub struct Meter {
    _turn: MutexGuard<'static, ()>,
}

impl Meter {
    pub fn take() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        set_room_maker(raise_limit);
        Self { _turn: TURN.lock().unwrap_or_else(PoisonError::into_inner) }
    }

    pub fn with_room(&self, room: usize, job: &dyn Fn() -> Result<()>) -> Reading {
        let before = bytes_in_use();
        set_limit(before + room);
        EXCESS.store(0, Relaxed);
        let outcome = job();
        let room = limit().saturating_sub(before);
        set_limit(NO_LIMIT);
        Reading { outcome, room, excess: EXCESS.load(Relaxed) }
    }

    /// Starts with no room, and grants each request to the byte. Every step of the job thus runs
    /// under the tightest limit that lets it get so far.
    pub fn granting_requests(&self, job: &dyn Fn() -> Result<()>) -> Reading {
        RAISES_LIMIT.store(true, Relaxed);
        let reading = self.with_room(0, job);
        RAISES_LIMIT.store(false, Relaxed);
        reading
    }
}
