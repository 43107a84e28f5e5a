//! The one thread pool.
//!
//! Kernels cut their work into tasks by its size alone, so results do not depend on the thread count. The caller works
//! too, and never waits for a helper that has not started: on a busy machine it simply does everything itself.

use std::any::Any;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Work is counted in streamed elements, about a quarter of a nanosecond each. Below this much, waking a helper costs
/// more than it saves.
const PARALLEL_FROM: usize = 128 << 10;

const WORK_PER_TASK: usize = 32 << 10;

const SPINS_BEFORE_YIELDING: usize = 2000;

static THREADS: AtomicUsize = AtomicUsize::new(1);
static HELPERS: Mutex<Option<Arc<ThreadPool>>> = Mutex::new(None);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The most threads that one op uses, its caller included.
pub fn threads() -> usize {
    THREADS.load(Relaxed)
}

pub fn set_threads(count: usize) {
    let mut helpers = lock(&HELPERS);
    if THREADS.swap(count.max(1), Relaxed) != count.max(1) {
        *helpers = None;
    }
}

/// Starts the helpers on first use, so that a program with small arrays never pays for them.
fn helpers() -> Option<Arc<ThreadPool>> {
    let mut helpers = lock(&HELPERS);
    if helpers.is_none() && threads() > 1 {
        match ThreadPoolBuilder::new().num_threads(threads() - 1).thread_name(|i| format!("nd4rs-{i}")).build() {
            Ok(pool) => *helpers = Some(Arc::new(pool)),
            Err(cause) => {
                THREADS.store(1, Relaxed);
                log::warn!("cannot start helper threads, so ops run on their caller alone: {cause}");
            }
        }
    }
    helpers.clone()
}

struct Job {
    /// Valid until `finished` reaches `count`.
    task: *const (dyn Fn(usize) + Sync),
    count: usize,
    next: AtomicUsize,
    finished: AtomicUsize,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

// SAFETY: the task is `Sync`, and `work` calls it only while it is valid.
unsafe impl Send for Job {}
// SAFETY: as for `Send`.
unsafe impl Sync for Job {}

impl Job {
    fn work(&self) {
        loop {
            let index = self.next.fetch_add(1, Relaxed);
            if index >= self.count {
                return;
            }
            // SAFETY: this index is claimed and unfinished, so `for_each` has not returned.
            if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| unsafe { (*self.task)(index) })) {
                *lock(&self.panic) = Some(payload);
            }
            self.finished.fetch_add(1, Release);
        }
    }
}

/// Runs `task(0)` to `task(count - 1)`, in any order and perhaps at once. A task's panic resumes in the caller.
pub fn for_each(count: usize, task: &(dyn Fn(usize) + Sync)) {
    let Some(helpers) = (count > 1).then(helpers).flatten() else {
        return (0..count).for_each(task);
    };
    // The helpers will hold host addresses, so this thread's share must not move those arrays to a GPU.
    nd4rs_core::device::fall_back();
    // SAFETY: only the lifetime changes, and the wait below outlasts every call of the task.
    let task = unsafe { std::mem::transmute::<&(dyn Fn(usize) + Sync), &'static (dyn Fn(usize) + Sync)>(task) };
    let job = Arc::new(Job { task, count, next: 0.into(), finished: 0.into(), panic: Mutex::new(None) });
    for _ in 0..helpers.current_num_threads().min(count - 1) {
        let job = Arc::clone(&job);
        helpers.spawn(move || job.work());
    }
    job.work();
    let mut spins = 0;
    while job.finished.load(Acquire) < count {
        spins += 1;
        if spins < SPINS_BEFORE_YIELDING { std::hint::spin_loop() } else { std::thread::yield_now() }
    }
    if let Some(payload) = lock(&job.panic).take() {
        panic::resume_unwind(payload);
    }
}

/// How many tasks `work` streamed elements are worth.
pub fn task_count(work: usize) -> usize {
    if work < PARALLEL_FROM { 1 } else { work / WORK_PER_TASK }
}

/// Part `index` of `0..len` cut into `parts` nearly equal ranges.
pub fn part(len: usize, parts: usize, index: usize) -> Range<usize> {
    let boundary = |i: usize| len / parts * i + (len % parts).min(i);
    boundary(index)..boundary(index + 1)
}

/// Covers `0..len` with ranges, in parallel if `work` streamed elements in all make that worthwhile.
#[inline]
pub fn for_each_range(len: usize, work: usize, task: &(dyn Fn(Range<usize>) + Sync)) {
    match task_count(work).min(len) {
        0 => {}
        1 => task(0..len),
        parts => for_each(parts, &|index| task(part(len, parts, index))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_cover_everything_once() {
        set_threads(3);
        let hits: Vec<AtomicUsize> = (0..1001).map(|_| 0.into()).collect();
        for_each_range(hits.len(), 1 << 22, &|range| range.for_each(|i| _ = hits[i].fetch_add(1, Relaxed)));
        assert!(hits.iter().all(|hit| hit.load(Relaxed) == 1));
    }

    #[test]
    fn a_panic_in_any_task_reaches_the_caller() {
        set_threads(3);
        for failing in [0, 7, 15] {
            assert!(panic::catch_unwind(|| for_each(16, &|index| assert_ne!(index, failing))).is_err());
        }
    }
}
