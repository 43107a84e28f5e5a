//! A caching, stream-ordered allocator. The driver's own calls are slow and can stall the whole
//! GPU, so blocks are cut from larger segments, which stay until the GPU is full or a trim.
//!
//! A block is freed while work on it may still be queued. The stream that queued it can reuse the
//! block at once, and any other waits for that stream first.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex};

use nd4rs_core::device::{Device, DeviceAddress, Streams};
use nd4rs_core::{Error, ErrorKind, Result};

use super::heap::Heap;
use super::{Gpu, call, lock, made, statistics};

const ALIGNMENT: u64 = 512;

/// A segment is at most this share of the card, so that little is stranded when it fills.
const SEGMENTS_PER_CARD: u64 = 64;

/// One middling block that lives long keeps only a segment of about this many.
const MIDDLING_PER_SEGMENT: u64 = 8;

/// The driver rounds larger allocations up to a multiple of this.
const DRIVER_PAGE: u64 = 2 << 20;

/// Gives each block an allocation of its own, so that a checker of memory sees its ends.
static IS_EXACT: LazyLock<bool> =
    LazyLock::new(|| std::env::var_os("ND4RS_EXACT_GPU_MEMORY").is_some());

/// Each has segments of its own, so that a small array that lives long holds no large one.
#[derive(Clone, Copy)]
enum Size {
    Small,
    Middling,
    Medium,
    Large,
}

impl Size {
    fn of(capacity: u64) -> Self {
        match capacity >> 10 {
            0..256 => Self::Small,
            256..8192 => Self::Middling,
            8192..131_072 => Self::Medium,
            _ => Self::Large,
        }
    }

    /// The lengths of the gaps that a block may be cut from.
    fn gaps_for(self, capacity: u64) -> RangeInclusive<u64> {
        match self {
            _ if *IS_EXACT => capacity..=capacity,
            Self::Small | Self::Middling | Self::Medium => capacity..=u64::MAX,
            Self::Large => capacity..=capacity.saturating_add(capacity / 2),
        }
    }

    /// Segments grow with what is held, so that a small program takes little and a large one calls
    /// the driver seldom.
    fn segment_for(self, capacity: u64, held: u64) -> u64 {
        match self {
            _ if *IS_EXACT => 0,
            Self::Small => (held / 2).clamp(2 << 20, 64 << 20),
            Self::Middling => MIDDLING_PER_SEGMENT * capacity / DRIVER_PAGE * DRIVER_PAGE,
            Self::Medium => (held / 2).clamp(16 << 20, 512 << 20),
            Self::Large => 0,
        }
    }
}

fn capacity_for(bytes: usize) -> u64 {
    (bytes.max(1) as u64).next_multiple_of(ALIGNMENT)
}

#[derive(Default)]
pub struct Allocator {
    /// By [`Size`]. No call that waits is made under the lock.
    heaps: Mutex<[Heap; 4]>,
    bytes_in_use: AtomicUsize,
}

impl Allocator {
    pub fn allocate(&self, gpu: &Gpu, bytes: usize) -> Result<DeviceAddress> {
        let capacity = capacity_for(bytes);
        let address = match self.reuse(gpu, capacity)? {
            Some(address) => address,
            None => self.grow(gpu, capacity).map_err(|error| self.explained(error, gpu, bytes))?,
        };
        self.bytes_in_use.fetch_add(capacity as usize, Relaxed);
        Ok(address)
    }

    fn reuse(&self, gpu: &Gpu, capacity: u64) -> Result<Option<DeviceAddress>> {
        let (size, stream) = (Size::of(capacity), gpu.stream());
        let heap = &mut lock(&self.heaps)[size as usize];
        let Some((address, users)) = heap.find(&size.gaps_for(capacity), stream) else {
            return Ok(None);
        };
        // This holds the stream back, and not the thread.
        gpu.wait_for(users & !stream)?;
        heap.cut(address, capacity, stream);
        Ok(Some(address))
    }

    /// Adds a segment that starts with the block.
    fn grow(&self, gpu: &Gpu, capacity: u64) -> Result<DeviceAddress> {
        let (size, (_, total)) = (Size::of(capacity), gpu.driver_memory()?);
        let held = lock(&self.heaps)[size as usize].bytes();
        let wanted = size.segment_for(capacity, held).min(total as u64 / SEGMENTS_PER_CARD);
        let segment = |len: u64| {
            // SAFETY: `driver_memory` has entered the GPU, and the call writes the address.
            let start = unsafe { made(|start| call!(cuMemAlloc_v2(start, len as usize))) }?;
            Ok::<_, Error>(start..start + len)
        };
        // Blocks like this one then fill it exactly.
        let roomy = (wanted / capacity).max(1) * capacity;
        let segment = segment(roomy).or_else(|_| gpu.making_room(|| segment(capacity)))?;
        lock(&self.heaps)[size as usize].add(segment.clone(), capacity);
        Ok(segment.start)
    }

    fn explained(&self, error: Error, gpu: &Gpu, bytes: usize) -> Error {
        let (ErrorKind::DeviceFull, Ok((free, total))) = (error.kind(), gpu.memory()) else {
            return error;
        };
        let (id, held) = (gpu.id, self.bytes_in_use());
        let stranded = self.bytes_held().saturating_sub(held + self.bytes_trimmable());
        error.within(format_args!(
            "GPU {id} has no room for {bytes} bytes: arrays hold {held} of {total}, \
             {stranded} are stranded in gaps between them, and {free} are free"
        ))
    }

    /// # Safety
    /// The range is one whole allocation, which is not used again.
    pub unsafe fn free(&self, address: DeviceAddress, bytes: usize, users: Streams) {
        let capacity = capacity_for(bytes);
        self.bytes_in_use.fetch_sub(capacity as usize, Relaxed);
        lock(&self.heaps)[Size::of(capacity) as usize].free(address, capacity, users);
    }

    /// Gives the segments that hold no block back to the driver.
    pub fn trim(&self, gpu: &Gpu) -> Result<()> {
        let unused: Vec<DeviceAddress> =
            lock(&self.heaps).iter_mut().flat_map(Heap::remove_free_segments).collect();
        if unused.is_empty() {
            return Ok(());
        }
        gpu.enter()?;
        statistics::count_wait();
        // SAFETY: the segments have left the heaps, and once the context is idle no queued work
        // uses them.
        unsafe {
            call!(cuCtxSynchronize())?;
            unused.into_iter().try_for_each(|segment| call!(cuMemFree_v2(segment)))
        }
    }

    fn bytes_held(&self) -> usize {
        lock(&self.heaps).iter().map(Heap::bytes).sum::<u64>() as usize
    }

    /// What [`Self::trim`] would give back.
    pub fn bytes_trimmable(&self) -> usize {
        lock(&self.heaps).iter().flat_map(Heap::free_segments).map(|(_, len)| len as usize).sum()
    }

    pub fn bytes_in_use(&self) -> usize {
        self.bytes_in_use.load(Relaxed)
    }
}
