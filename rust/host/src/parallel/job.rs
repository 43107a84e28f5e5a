//! One call's tasks, as the threads share them.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use smallvec::SmallVec;

use super::part;

/// The next task of one thread's share. Neighbouring cache lines are fetched in pairs.
#[repr(align(128))]
struct Share(AtomicUsize);

/// Each thread starts on a run of tasks of its own, so that from op to op it meets the part of an
/// array that is in its cache. Then it helps with the others' runs.
pub(super) struct Job<'a> {
    task: &'a (dyn Fn(usize) + Sync),
    count: usize,
    shares: SmallVec<[Share; 4]>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
    /// The helpers that may yet touch this job.
    pub holders: AtomicUsize,
}

impl<'a> Job<'a> {
    pub fn new(count: usize, threads: usize, task: &'a (dyn Fn(usize) + Sync)) -> Self {
        let shares =
            (0..threads).map(|seat| Share(part(count, threads, seat).start.into())).collect();
        Self { task, count, shares, panic: Mutex::new(None), holders: 0.into() }
    }

    /// Runs tasks until none is left to start, and returns how many it ran.
    pub fn work(&self, seat: usize) -> usize {
        let (threads, mut done) = (self.shares.len(), 0);
        for share in (seat..seat + threads).map(|seat| seat % threads) {
            let (next, end) = (&self.shares[share].0, part(self.count, threads, share).end);
            while let Ok(index) =
                next.fetch_update(Relaxed, Relaxed, |index| (index < end).then_some(index + 1))
            {
                if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| (self.task)(index))) {
                    *self.panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(payload);
                }
                done += 1;
            }
        }
        done
    }

    pub fn resume_any_panic(self) {
        if let Some(payload) = self.panic.into_inner().unwrap_or_else(PoisonError::into_inner) {
            panic::resume_unwind(payload);
        }
    }
}
