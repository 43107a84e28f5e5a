//! Spreads disjoint parts of slices over the threads.

use std::sync::{Mutex, PoisonError};

use nd4rs_host::{Host, simd};

/// Elements in one task of a kernel that streams them: enough to be worth waking a helper for.
pub const TASK_LEN: usize = 128 << 10;

/// Runs `task` on each part, compiled for this processor if it is marked `#[inline(always)]`.
pub fn for_each<P: Send>(host: &Host, parts: impl Iterator<Item = P>, task: impl Fn(P) + Sync) {
    // Each lock is taken once. It is there only to move a part to whichever thread claims it.
    let parts: Vec<Mutex<Option<P>>> = parts.map(|part| Mutex::new(Some(part))).collect();
    host.for_each(parts.len(), &|index| {
        let part = parts[index]
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take()
            .expect("an unclaimed part");
        simd::dispatch(
            #[inline(always)]
            || task(part),
        );
    });
}
