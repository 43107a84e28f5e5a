//! What all code on the host shares: the thread pool, the SIMD level, scratch memory and copies.
//! Nothing here knows of a device, so every operand is on the host already.

mod convert;
pub mod copy;
mod interleave;
pub mod parallel;
pub mod simd;
pub mod staging;
pub mod transfer;
mod transpose;

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use nd4rs_core::{DType, Order, Result, Tensor};

static DEFAULT_THREADS: AtomicUsize = AtomicUsize::new(1);

/// What one call may use of the host.
#[derive(Clone, Copy)]
pub struct Host {
    threads: usize,
}

impl Host {
    pub fn with_threads(count: usize) -> Self {
        Self { threads: count.clamp(1, parallel::MOST_THREADS) }
    }

    /// Gives this many threads to each default host from now on.
    pub fn set_default_threads(count: usize) {
        DEFAULT_THREADS.store(Self::with_threads(count).threads, Relaxed);
    }

    /// The most threads that a kernel uses, its caller included.
    #[inline]
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// A temporary array with arbitrary contents. It counts against the memory limit.
    pub fn scratch(&self, dtype: DType, shape: &[usize], order: Order) -> Result<Tensor> {
        Tensor::on_host(dtype, shape, order)
    }
}

impl Default for Host {
    #[inline]
    fn default() -> Self {
        Self { threads: DEFAULT_THREADS.load(Relaxed) }
    }
}
