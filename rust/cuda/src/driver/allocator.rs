//! A caching, stream-ordered allocator. The driver's own calls stall the whole GPU, so freed blocks
//! wait here.
//!
//! A block is freed while work on it may still be queued. The stream that queued it can reuse the
//! block at once, and any other waits for that stream first.

use std::collections::HashMap;
use std::sync::Mutex;

use nd4rs_core::device::{Device, DeviceAddress, Streams};
use nd4rs_core::{Error, ErrorKind, Result};

use super::{Gpu, call, lock, made, statistics};

const SMALLEST_BLOCK: usize = 512;
const SIZES_PER_DOUBLING: usize = 8;

struct Freed {
    address: DeviceAddress,
    users: Streams,
}

#[derive(Default)]
struct Cache {
    by_capacity: HashMap<usize, Vec<Freed>>,
    bytes_cached: usize,
    bytes_in_use: usize,
}

#[derive(Default)]
pub struct Allocator(Mutex<Cache>);

fn capacity_for(bytes: usize) -> usize {
    bytes
        .max(1)
        .next_multiple_of(((1 << bytes.max(1).ilog2()) / SIZES_PER_DOUBLING).max(SMALLEST_BLOCK))
}

impl Allocator {
    pub fn allocate(&self, gpu: &Gpu, bytes: usize) -> Result<DeviceAddress> {
        let (capacity, stream) = (capacity_for(bytes), gpu.stream());
        let address = match self.take(capacity, stream) {
            Some(Freed { address, users }) => gpu.wait_for(users & !stream).map(|()| address),
            None => gpu.making_room(|| {
                gpu.enter()?;
                // SAFETY: the call writes the address.
                unsafe { made(|address| call!(cuMemAlloc_v2(address, capacity))) }
            }),
        };
        let address = address.map_err(|error| self.explained(error, gpu, bytes))?;
        lock(&self.0).bytes_in_use += capacity;
        Ok(address)
    }

    fn explained(&self, error: Error, gpu: &Gpu, bytes: usize) -> Error {
        let (ErrorKind::DeviceFull, Ok((free, total))) = (error.kind(), gpu.memory()) else {
            return error;
        };
        let (id, held) = (gpu.id, self.bytes_in_use());
        error.within(format_args!(
            "GPU {id} has no room for {bytes} bytes: arrays hold {held} of {total}, \
             and {free} are free"
        ))
    }

    /// Prefers a block that needs no waiting.
    fn take(&self, capacity: usize, stream: Streams) -> Option<Freed> {
        let mut cache = lock(&self.0);
        let shelf = cache.by_capacity.get_mut(&capacity).filter(|shelf| !shelf.is_empty())?;
        let freed = shelf
            .swap_remove(shelf.iter().rposition(|freed| freed.users & !stream == 0).unwrap_or(0));
        cache.bytes_cached -= capacity;
        Some(freed)
    }

    /// # Safety
    /// The range is one whole allocation, which is not used again.
    pub unsafe fn free(&self, address: DeviceAddress, bytes: usize, users: Streams) {
        let (mut cache, capacity) = (lock(&self.0), capacity_for(bytes));
        cache.by_capacity.entry(capacity).or_default().push(Freed { address, users });
        cache.bytes_cached += capacity;
        cache.bytes_in_use -= capacity;
    }

    pub fn trim(&self, gpu: &Gpu) -> Result<()> {
        let mut cache = lock(&self.0);
        if cache.bytes_cached == 0 {
            return Ok(());
        }
        gpu.enter()?;
        statistics::count_wait();
        // SAFETY: once the context is idle, no queued work uses a freed block, and each leaves the
        // cache as it goes.
        unsafe {
            call!(cuCtxSynchronize())?;
            cache.bytes_cached = 0;
            cache
                .by_capacity
                .drain()
                .flat_map(|shelf| shelf.1)
                .try_for_each(|freed| call!(cuMemFree_v2(freed.address)))
        }
    }

    pub fn bytes_cached(&self) -> usize {
        lock(&self.0).bytes_cached
    }

    pub fn bytes_in_use(&self) -> usize {
        lock(&self.0).bytes_in_use
    }
}
