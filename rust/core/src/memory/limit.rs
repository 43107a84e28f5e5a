//! The count of host bytes in use, and the most that it may reach.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::pool;
use crate::{Error, ErrorKind, Result};

static IN_USE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);
static LIMIT: AtomicUsize = AtomicUsize::new(isize::MAX as usize);
static ROOM_MAKER: OnceLock<fn(usize) -> bool> = OnceLock::new();

pub fn limit() -> usize {
    LIMIT.load(Relaxed)
}

pub fn set_limit(bytes: usize) {
    LIMIT.store(bytes, Relaxed);
    pool::make_way_for(0);
}

/// Names the function that frees garbage before a request is refused. It returns whether the bytes
/// that it is given now fit, and may raise the limit. Any thread may call it, with any lock held but the pool's.
pub fn set_room_maker(make_room: fn(usize) -> bool) {
    ROOM_MAKER.get_or_init(|| make_room);
}

/// Host bytes that are allocated, without those that wait in the pool.
pub fn bytes_in_use() -> usize {
    IN_USE.load(Relaxed)
}

/// The most that [`bytes_in_use`] has been.
pub fn peak_bytes() -> usize {
    PEAK.load(Relaxed)
}

pub(super) fn make_room(bytes: usize) -> bool {
    ROOM_MAKER.get().is_some_and(|make_room| make_room(bytes))
}

/// Succeeds if it is worth trying again.
#[cold]
fn make_room_or_refuse(bytes: usize) -> Result<()> {
    if make_room(bytes) {
        return Ok(());
    }
    let (used, limit) = (bytes_in_use(), limit());
    let message =
        format!("cannot allocate {bytes} bytes: {used} are in use, and nd4rs.maxBytes is {limit}");
    Err(Error::new(ErrorKind::OutOfMemory, message))
}

fn total_within_limit(used: usize, bytes: usize) -> Option<usize> {
    used.checked_add(bytes).filter(|&total| total <= limit())
}

fn note_peak(total: usize) {
    if total > peak_bytes() {
        PEAK.fetch_max(total, Relaxed);
    }
}

/// Counts bytes that are about to be allocated, or refuses them.
pub(super) fn reserve(bytes: usize) -> Result<()> {
    loop {
        if let Ok(used) =
            IN_USE.fetch_update(Relaxed, Relaxed, |used| total_within_limit(used, bytes))
        {
            note_peak(used + bytes);
            return Ok(());
        }
        make_room_or_refuse(bytes)?;
    }
}

/// Counts bytes that it is too late to refuse.
pub(super) fn count(bytes: usize) {
    note_peak(IN_USE.fetch_add(bytes, Relaxed) + bytes);
}

pub(super) fn release(bytes: usize) {
    IN_USE.fetch_sub(bytes, Relaxed);
}

/// Refuses a list of `count` items that would pass the limit. Rust aborts if a list cannot be
/// allocated, so this must come before any whose length an operand, an argument or a file sets.
pub fn ensure_room_for<T>(count: usize) -> Result<()> {
    let bytes = count.saturating_mul(size_of::<T>());
    while total_within_limit(bytes_in_use(), bytes).is_none() {
        make_room_or_refuse(bytes)?;
    }
    pool::make_way_for(bytes);
    Ok(())
}
