//! The count of host bytes, and the most that it may reach.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::{Error, ErrorKind, Result};

static RESIDENT: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);
static LIMIT: AtomicUsize = AtomicUsize::new(isize::MAX as usize);

pub fn limit() -> usize {
    LIMIT.load(Relaxed)
}

pub fn set_limit(bytes: usize) {
    LIMIT.store(bytes, Relaxed);
}

/// Bytes in all blocks that may hold pages, pooled or not.
pub(super) fn resident_bytes() -> usize {
    RESIDENT.load(Relaxed)
}

/// The most that [`resident_bytes`] has been.
pub fn peak_bytes() -> usize {
    PEAK.load(Relaxed)
}

#[cold]
fn refusal(bytes: usize, used: usize) -> Error {
    let message = format!(
        "cannot allocate {bytes} bytes: {used} are in use, and nd4rs.maxBytes is {}",
        limit()
    );
    Error::new(ErrorKind::OutOfMemory, message)
}

pub(super) fn reserve(bytes: usize) -> Result<()> {
    let fitting = |used: usize| used.checked_add(bytes).filter(|&total| total <= limit());
    let used =
        RESIDENT.fetch_update(Relaxed, Relaxed, fitting).map_err(|used| refusal(bytes, used))?;
    if used + bytes > peak_bytes() {
        PEAK.fetch_max(used + bytes, Relaxed);
    }
    Ok(())
}

pub(super) fn release(bytes: usize) {
    RESIDENT.fetch_sub(bytes, Relaxed);
}

/// Refuses a list of `count` items that would pass the limit. Rust aborts if a list cannot be
/// allocated, so this must come before any whose length an argument or a file sets.
pub fn ensure_room_for<T>(count: usize) -> Result<()> {
    let (bytes, used) = (count.saturating_mul(size_of::<T>()), super::bytes_in_use());
    if bytes > limit().saturating_sub(used) { Err(refusal(bytes, used)) } else { Ok(()) }
}
