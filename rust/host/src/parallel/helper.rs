//! A thread that joins in one job at a time.
//!
//! A training step is hundreds of ops of tens of microseconds each, and waking a thread takes as
//! long as one of them. So a helper stays awake for a while after a job, giving way to any thread
//! that wants its core.

use std::ptr::{self, null_mut};
use std::sync::OnceLock;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use super::job::Job;

const AWAKE_AFTER_JOB: Duration = Duration::from_micros(300);
const LOOKS_BETWEEN_YIELDS: usize = 200;

const IDLE: *mut Job = null_mut();
const BUSY: *mut Job = ptr::dangling_mut();

#[repr(align(128))]
pub(super) struct Helper {
    /// [`IDLE`], [`BUSY`], or a job on offer that counts this helper among its holders.
    offer: AtomicPtr<Job<'static>>,
    /// Started by the first offer, so that a program with small arrays never pays for it.
    thread: OnceLock<Option<Thread>>,
}

impl Helper {
    pub const fn new() -> Self {
        Self { offer: AtomicPtr::new(IDLE), thread: OnceLock::new() }
    }

    /// Offers the job, unless this helper has another. `seat` is always the same for one helper.
    ///
    /// # Safety
    /// The job stays where it is until it has no holders.
    pub unsafe fn offer(&'static self, seat: usize, job: &Job) -> bool {
        let Some(thread) = self.thread.get_or_init(|| self.start(seat)) else { return false };
        job.holders.fetch_add(1, Relaxed);
        let is_offered =
            self.offer.compare_exchange(IDLE, address_of(job), Release, Relaxed).is_ok();
        if is_offered {
            thread.unpark();
        } else {
            job.holders.fetch_sub(1, Relaxed);
        }
        is_offered
    }

    /// Takes the job back if it is still on offer here.
    pub fn withdraw(&self, job: &Job) {
        let address = address_of(job);
        if self.offer.load(Relaxed) == address
            && self.offer.compare_exchange(address, IDLE, Relaxed, Relaxed).is_ok()
        {
            job.holders.fetch_sub(1, Relaxed);
        }
    }

    fn start(&'static self, seat: usize) -> Option<Thread> {
        thread::Builder::new()
            .name(format!("nd4rs-{seat}"))
            .spawn(move || self.serve(seat))
            .inspect_err(|cause| {
                log::warn!("cannot start a helper thread, so ops run without it: {cause}")
            })
            .map(|handle| handle.thread().clone())
            .ok()
    }

    fn serve(&self, seat: usize) {
        loop {
            // SAFETY: this helper took the offer, and is a holder until the last line.
            let job = unsafe { &*self.take_offer() };
            job.work(seat);
            self.offer.store(IDLE, Relaxed);
            job.holders.fetch_sub(1, Release);
        }
    }

    fn take_offer(&self) -> *const Job<'static> {
        let mut awake_since = Instant::now();
        loop {
            for _ in 0..LOOKS_BETWEEN_YIELDS {
                let offer = self.offer.load(Relaxed);
                if offer != IDLE
                    && let Ok(job) = self.offer.compare_exchange(offer, BUSY, Acquire, Relaxed)
                {
                    return job;
                }
                std::hint::spin_loop();
            }
            if awake_since.elapsed() < AWAKE_AFTER_JOB {
                thread::yield_now();
            } else {
                thread::park();
                awake_since = Instant::now();
            }
        }
    }
}

fn address_of(job: &Job) -> *mut Job<'static> {
    ptr::from_ref(job).cast_mut().cast()
}
