//! Counts of each op's calls, by id.

use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

static IS_ON: AtomicBool = AtomicBool::new(false);
static CALLS: LazyLock<Vec<AtomicU64>> = LazyLock::new(zeros);
static FALLBACKS: LazyLock<Vec<AtomicU64>> = LazyLock::new(zeros);

fn zeros() -> Vec<AtomicU64> {
    crate::all().iter().map(|_| AtomicU64::new(0)).collect()
}

/// It starts switched off, because threads that count would contend for the counters.
pub fn switch(on: bool) {
    IS_ON.store(on, Relaxed);
}

#[inline]
pub fn is_on() -> bool {
    IS_ON.load(Relaxed)
}

/// Notes that a call of this op gave its results.
pub fn count(id: usize) {
    CALLS[id].fetch_add(1, Relaxed);
}

pub fn calls(id: usize) -> u64 {
    CALLS.get(id).map_or(0, |count| count.load(Relaxed))
}

/// Notes that a call for a GPU ran on the CPU, in whole or in part. These are always counted.
pub fn count_fallback(id: usize) {
    FALLBACKS[id].fetch_add(1, Relaxed);
}

pub fn fallbacks(id: usize) -> u64 {
    FALLBACKS.get(id).map_or(0, |count| count.load(Relaxed))
}
