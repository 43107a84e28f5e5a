//! Cuts a convolution into jobs, and gives each thread memory to do them in.

use std::ops::Range;
use std::sync::{Mutex, TryLockError};

use nd4rs_core::{Element, Order, Result, Tensor};
use nd4rs_host::{Host, parallel};

use crate::failure::Failure;
use crate::gemm::product::Matrix;

pub const CACHE_LINE: usize = 64;

/// Multiply-adds that are worth a thread: about 5 µs.
const LEAST_WORK: usize = 1 << 18;

/// The host with only as many threads as so many multiply-adds are worth.
pub fn host_for(host: &Host, work: usize) -> Host {
    Host::with_threads(host.threads().min(work / LEAST_WORK))
}

/// `0..len` in nearly equal parts, which start at multiples of a grain.
#[derive(Clone, Copy)]
pub struct Cut {
    len: usize,
    grain: usize,
    pub parts: usize,
}

impl Cut {
    /// Makes fewer parts if there are fewer grains.
    pub fn into_parts(len: usize, grain: usize, parts: usize) -> Self {
        Self { len, grain, parts: parts.min(len.div_ceil(grain)).max(1) }
    }

    /// No part is longer than `longest`, or than a grain if that is more.
    pub fn at_most(len: usize, grain: usize, longest: usize) -> Self {
        Self::into_parts(len, grain, len.div_ceil(grain).div_ceil((longest / grain).max(1)))
    }

    /// With enough more parts for each of `threads` to get as many.
    pub fn evened(self, threads: usize) -> Self {
        Self::into_parts(self.len, self.grain, self.parts.next_multiple_of(threads))
    }

    pub fn part(self, index: usize) -> Range<usize> {
        let grains = parallel::part(self.len.div_ceil(self.grain), self.parts, index);
        grains.start * self.grain..self.len.min(grains.end * self.grain)
    }

    /// A multiple of the grain that no part exceeds.
    pub fn longest(self) -> usize {
        self.len.div_ceil(self.grain).div_ceil(self.parts) * self.grain
    }

    pub fn all(self) -> impl Iterator<Item = Range<usize>> {
        (0..self.parts).map(move |index| self.part(index))
    }
}

/// `range` in steps of `step`, of which the last may be shorter.
#[inline(always)]
pub fn steps(range: Range<usize>, step: usize) -> impl Iterator<Item = Range<usize>> {
    let end = range.end;
    range.step_by(step).map(move |start| start..end.min(start + step))
}

pub fn shifted(range: Range<usize>, by: usize) -> Range<usize> {
    range.start + by..range.end + by
}

/// Scratch memory that starts on a cache line.
pub struct Buffer<T> {
    start: Matrix<T>,
    _memory: Tensor,
}

impl<T: Element> Buffer<T> {
    pub fn new(host: &Host, len: usize) -> Result<Self> {
        let padded = len.saturating_add(CACHE_LINE / size_of::<T>());
        let memory = host.scratch(T::DTYPE, &[padded], Order::RowMajor)?;
        let first = memory.output().typed::<T>();
        let first = first.wrapping_byte_add(first.addr().wrapping_neg() % CACHE_LINE);
        Ok(Self { start: Matrix { first, row_stride: 1, column_stride: 0 }, _memory: memory })
    }

    /// Holds the address in a form that threads can share.
    pub fn start(&self) -> Matrix<T> {
        self.start
    }
}

/// One job: its index on each axis of the grid, and its thread's buffers.
pub type Job<'a, T, const AXES: usize, const BUFFERS: usize> =
    &'a (dyn Fn([usize; AXES], [*mut T; BUFFERS]) -> Result<()> + Sync);

/// Does a job for each index of `grid`, with buffers of these lengths and arbitrary contents.
/// Each thread starts on a row-major run of them.
pub fn share_out<T: Element, const AXES: usize, const BUFFERS: usize>(
    host: &Host,
    grid: [usize; AXES],
    lengths: [usize; BUFFERS],
    job: Job<T, AXES, BUFFERS>,
) -> Result<()> {
    let count: usize = grid.iter().product();
    let workers = host.threads().min(count);
    let lengths = lengths.map(|len| len.next_multiple_of(CACHE_LINE / size_of::<T>()));
    let each: usize = lengths.iter().sum();
    let memory = Buffer::<T>::new(host, each.saturating_mul(workers))?;
    let (start, failure) = (memory.start(), Failure::default());
    let locks: Vec<Mutex<()>> = (0..workers).map(|_| Mutex::new(())).collect();
    host.for_each(count, &|mut number| {
        // There are buffers for every thread. One that is in its own run of jobs gets the same again.
        let usual = number * workers / count;
        let (worker, _lock) = (usual..)
            .map(|worker| worker % workers)
            .find_map(|worker| match locks[worker].try_lock() {
                Err(TryLockError::WouldBlock) => None,
                held_or_poisoned => Some((worker, held_or_poisoned)),
            })
            .expect("the search has no end");
        let mut end = start.from(worker * each, 0).first;
        let buffers = lengths.map(|len| {
            end = end.wrapping_add(len);
            end.wrapping_sub(len)
        });
        let mut index = [0; AXES];
        for (place, size) in index.iter_mut().zip(grid).rev() {
            (*place, number) = (number % size, number / size);
        }
        failure.attempt(|| job(index, buffers));
    });
    failure.into_result()
}
