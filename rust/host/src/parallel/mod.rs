//! The one thread pool.
//!
//! Kernels cut their work so that results do not depend on the thread count. The caller works too,
//! takes only helpers that are idle, and never waits for one that has not started.

mod helper;
mod job;
mod stalls;
mod steps;

use std::ops::Range;
use std::sync::atomic::Ordering::Acquire;

use helper::Helper;
use job::Job;

use crate::Host;

/// Work is counted in streamed elements, about an eighth of a nanosecond each. Below this much,
/// moving the operands to a helper's cache costs more than it saves.
const PARALLEL_FROM: usize = 128 << 10;

const WORK_PER_TASK: usize = 32 << 10;

pub(crate) const MOST_THREADS: usize = 256;
const SPINS_BEFORE_YIELDING: usize = 2000;

static HELPERS: [Helper; MOST_THREADS - 1] = [const { Helper::new() }; _];

impl Host {
    /// Runs `task(0)` to `task(count - 1)`, in any order and perhaps at once. A task's panic
    /// resumes in the caller.
    pub fn for_each(&self, count: usize, task: &(dyn Fn(usize) + Sync)) {
        let threads = self.threads;
        let start = (count.min(threads) > 1)
            .then(stalls::now)
            .filter(|&now| !stalls::are_helpers_resting(now));
        let Some(start) = start else { return (0..count).for_each(task) };
        let (job, helpers) = (Job::new(count, threads.min(count), task), &HELPERS[..threads - 1]);
        // SAFETY: nothing unwinds between here and the end of the wait.
        let offered =
            helpers.iter().zip(1..).filter(|&(helper, seat)| unsafe { helper.offer(seat, &job) });
        let last_seat = offered.take(count - 1).last().map_or(0, |(_, seat)| seat);
        let working_since = stalls::now();
        let own_tasks = job.work(0);
        let own_time = stalls::now() - working_since;
        helpers[..last_seat].iter().for_each(|helper| helper.withdraw(&job));
        let mut spins = 0;
        while job.holders.load(Acquire) > 0 {
            spins += 1;
            if spins < SPINS_BEFORE_YIELDING {
                std::hint::spin_loop()
            } else {
                std::thread::yield_now()
            }
        }
        let end = stalls::now();
        let alone = (own_time / own_tasks.max(1) as i64).saturating_mul(count as i64);
        stalls::record(alone - (end - start), end);
        job.resume_any_panic();
    }

    /// Covers `0..len` with ranges, in parallel if `work` streamed elements in all make that
    /// worthwhile.
    #[inline]
    pub fn for_each_range(&self, len: usize, work: usize, task: &(dyn Fn(Range<usize>) + Sync)) {
        match task_count(work).min(len) {
            0 => {}
            1 => task(0..len),
            parts => self.for_each(parts, &|index| task(part(len, parts, index))),
        }
    }
}

/// Ends the helpers' threads, and waits for them. No kernel may be running.
pub fn stop_helpers() {
    HELPERS.iter().for_each(Helper::stop);
}

/// How many tasks `work` streamed elements are worth.
#[inline]
pub fn task_count(work: usize) -> usize {
    if work < PARALLEL_FROM { 1 } else { work / WORK_PER_TASK }
}

/// Part `index` of `0..len` cut into `parts` nearly equal ranges.
pub fn part(len: usize, parts: usize, index: usize) -> Range<usize> {
    let boundary = |i: usize| len / parts * i + (len % parts).min(i);
    boundary(index)..boundary(index + 1)
}

#[cfg(test)]
mod tests {
    use std::panic;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::*;

    #[test]
    fn ranges_cover_everything_once() {
        let host = Host::with_threads(3);
        let hits: Vec<AtomicUsize> = (0..1001).map(|_| 0.into()).collect();
        host.for_each_range(hits.len(), 1 << 22, &|range| {
            range.for_each(|i| _ = hits[i].fetch_add(1, Relaxed))
        });
        assert!(hits.iter().all(|hit| hit.load(Relaxed) == 1));
    }

    #[test]
    fn callers_at_once_and_tasks_with_tasks_share_the_helpers() {
        let host = Host::with_threads(3);
        let (hits, calls) = (AtomicUsize::new(0), nd4rs_testing::rounds(500));
        let call = || {
            (0..calls).for_each(|_| {
                host.for_each(3, &|_| host.for_each(5, &|index| _ = hits.fetch_add(index, Relaxed)))
            })
        };
        std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(call)));
        assert_eq!(hits.into_inner(), 4 * calls * 3 * 10);
    }

    #[test]
    fn a_panic_in_any_task_reaches_the_caller() {
        let host = Host::with_threads(3);
        for failing in [0, 7, 15] {
            assert!(
                panic::catch_unwind(|| host.for_each(16, &|index| assert_ne!(index, failing)))
                    .is_err()
            );
        }
    }
}
