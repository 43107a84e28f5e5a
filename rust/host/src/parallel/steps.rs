//! Rounds of tasks that take microseconds, for which handing out a job each would cost as much.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use smallvec::SmallVec;

use super::{SPINS_BEFORE_YIELDING, stalls};
use crate::Host;

/// How many steps of one task have begun, and have ended.
#[derive(Default)]
#[repr(align(128))]
struct Progress {
    begun: AtomicUsize,
    ended: AtomicUsize,
}

impl Progress {
    /// Whether this thread is the one to run the step.
    fn claim(&self, step: usize) -> bool {
        self.begun.load(Relaxed) == step
            && self.begun.compare_exchange(step, step + 1, Relaxed, Relaxed).is_ok()
    }
}

/// Tells the other threads if a task panics, since its step will never end.
struct Alarm<'a>(&'a AtomicBool);

impl Drop for Alarm<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl Host {
    /// As a [`Self::for_each`] of `task(step, _)` for each step in turn. A thread keeps to one task
    /// from step to step, and also takes any that no other has begun.
    pub fn for_each_in_steps(
        &self,
        steps: usize,
        count: usize,
        task: &(dyn Fn(usize, usize) + Sync),
    ) {
        let tasks: SmallVec<[Progress; 4]> = (0..count).map(|_| Progress::default()).collect();
        let has_failed = AtomicBool::new(false);
        self.for_each(count, &|own| {
            let alarm = Alarm(&has_failed);
            for step in 0..steps {
                for number in (own..count).chain(0..own) {
                    if tasks[number].claim(step) {
                        task(step, number);
                        tasks[number].ended.store(step + 1, Release);
                    }
                }
                let has_ended = || tasks.iter().all(|task| task.ended.load(Acquire) > step);
                let stalled = wait_until(|| has_ended() || has_failed.load(Relaxed));
                if has_failed.load(Relaxed) {
                    return;
                } else if own == 0 && stalled > 0 {
                    // The job takes the wait for work, of which every thread did as much.
                    stalls::record(-stalled.saturating_mul(count as i64), stalls::now());
                }
            }
            std::mem::forget(alarm);
        });
    }
}

/// Returns how many nanoseconds it waited after it stopped spinning.
fn wait_until(is_over: impl Fn() -> bool) -> i64 {
    for _ in 0..SPINS_BEFORE_YIELDING {
        if is_over() {
            return 0;
        }
        std::hint::spin_loop();
    }
    let start = stalls::now();
    while !is_over() {
        std::thread::yield_now();
    }
    stalls::now() - start
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_step_runs_once_and_after_the_whole_of_the_one_before() {
        let steps = nd4rs_testing::rounds(2000);
        for (threads, count) in [(1, 3), (2, 2), (3, 5), (4, 1)] {
            let done = AtomicUsize::new(0);
            let by_task: Vec<AtomicUsize> = (0..count).map(|_| 0.into()).collect();
            Host::with_threads(threads).for_each_in_steps(steps, count, &|step, task| {
                assert_eq!(by_task[task].fetch_add(1, Relaxed), step);
                assert_eq!(done.fetch_add(1, Relaxed) / count, step);
            });
            assert_eq!(done.into_inner(), steps * count);
        }
    }

    #[test]
    fn a_panic_ends_the_steps_and_reaches_the_caller() {
        for failing in 0..3 {
            let latest = AtomicUsize::new(0);
            let run = || {
                Host::with_threads(3).for_each_in_steps(60, 3, &|step, task| {
                    latest.fetch_max(step, Relaxed);
                    assert_ne!((step, task), (50, failing));
                });
            };
            assert!(std::panic::catch_unwind(run).is_err());
            assert_eq!(latest.into_inner(), 50);
        }
    }
}
