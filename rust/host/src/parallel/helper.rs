//! A thread that joins in one job at a time.
//!
//! A training step is hundreds of ops of tens of microseconds each, and waking a thread takes as
//! long as one of them. So a helper stays awake for a while after a job, giving way to any thread
//! that wants its core. It then sleeps, and ends if no job comes for some seconds.

use std::ptr::{self, null_mut};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::job::Job;

const AWAKE_AFTER_JOB: Duration = Duration::from_micros(300);
const ALIVE_AFTER_JOB: Duration = Duration::from_secs(3);
const LOOKS_BETWEEN_YIELDS: usize = 200;

const IDLE: *mut Job = null_mut();
const BUSY: *mut Job = ptr::without_provenance_mut(1);
const ABSENT: *mut Job = ptr::without_provenance_mut(2);

#[repr(align(128))]
pub(super) struct Helper {
    /// [`ABSENT`], [`IDLE`], [`BUSY`], or a job on offer that counts this helper among its holders.
    offer: AtomicPtr<Job<'static>>,
    /// Started by an offer, so that a program with small arrays never pays for it.
    thread: Mutex<Option<JoinHandle<()>>>,
    is_stopping: AtomicBool,
}

impl Helper {
    pub const fn new() -> Self {
        let is_stopping = AtomicBool::new(false);
        Self { offer: AtomicPtr::new(ABSENT), thread: Mutex::new(None), is_stopping }
    }

    fn thread(&self) -> MutexGuard<'_, Option<JoinHandle<()>>> {
        self.thread.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Offers the job, unless this helper has another. `seat` is always the same for one helper.
    ///
    /// # Safety
    /// The job stays where it is until it has no holders.
    pub unsafe fn offer(&'static self, seat: usize, job: &Job) -> bool {
        if self.offer.load(Relaxed) == ABSENT
            && self.offer.compare_exchange(ABSENT, BUSY, Relaxed, Relaxed).is_ok()
        {
            self.start(seat);
        }
        job.holders.fetch_add(1, Relaxed);
        let is_offered =
            self.offer.compare_exchange(IDLE, address_of(job), Release, Relaxed).is_ok();
        if is_offered {
            self.thread().iter().for_each(|handle| handle.thread().unpark());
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

    /// Ends the thread, and waits for it. No job may be offered meanwhile.
    pub fn stop(&self) {
        self.is_stopping.store(true, Relaxed);
        if let Some(handle) = self.thread().take() {
            handle.thread().unpark();
            _ = handle.join();
        }
        self.is_stopping.store(false, Relaxed);
    }

    /// If the thread cannot be started, nobody takes this helper's offers, and callers withdraw them.
    #[cold]
    fn start(&'static self, seat: usize) {
        let mut thread = self.thread();
        // Idle before the thread can look, and under the lock, so that an offer wakes the new one.
        self.offer.store(IDLE, Relaxed);
        match thread::Builder::new().name(format!("nd4rs-{seat}")).spawn(move || self.serve(seat)) {
            Ok(handle) => *thread = Some(handle),
            Err(cause) => {
                log::warn!("cannot start a helper thread, so ops run without it: {cause}")
            }
        }
    }

    fn serve(&self, seat: usize) {
        while let Some(job) = self.take_offer() {
            // SAFETY: this helper took the offer, and is a holder until the last line.
            let job = unsafe { &*job };
            job.work(seat);
            self.offer.store(IDLE, Relaxed);
            job.holders.fetch_sub(1, Release);
        }
    }

    /// Returns nothing once this helper is absent.
    fn take_offer(&self) -> Option<*const Job<'static>> {
        let mut awake_since = Instant::now();
        loop {
            for _ in 0..LOOKS_BETWEEN_YIELDS {
                let offer = self.offer.load(Relaxed);
                if offer != IDLE
                    && let Ok(job) = self.offer.compare_exchange(offer, BUSY, Acquire, Relaxed)
                {
                    return Some(job);
                }
                std::hint::spin_loop();
            }
            if awake_since.elapsed() < AWAKE_AFTER_JOB {
                thread::yield_now();
                continue;
            }
            let asleep_since = Instant::now();
            if !self.is_stopping.load(Relaxed) {
                thread::park_timeout(ALIVE_AFTER_JOB);
            }
            let is_done =
                asleep_since.elapsed() >= ALIVE_AFTER_JOB || self.is_stopping.load(Relaxed);
            if is_done && self.offer.compare_exchange(IDLE, ABSENT, Relaxed, Relaxed).is_ok() {
                return None;
            }
            awake_since = Instant::now();
        }
    }
}

fn address_of(job: &Job) -> *mut Job<'static> {
    ptr::from_ref(job).cast_mut().cast()
}
