//! A device's small, bump-allocated space for copies of constants. Kernels never read it, because a
//! purge rewinds it under whatever is running. Its addresses stay mapped, so a stale one shows
//! other data and does no harm.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::Result;
use crate::device::{Device, DeviceAddress, Streams};

/// As much as a CUDA device's constant memory.
const CAPACITY: usize = 64 << 10;
/// The shape information of an array of ND4J's greatest rank, 32.
const LARGEST_CONSTANT: usize = (2 * 32 + 4) * size_of::<i64>();
const ALIGNMENT: usize = 8;

pub struct ConstantSpace {
    device: Arc<dyn Device>,
    fill: Mutex<Fill>,
}

#[derive(Default)]
struct Fill {
    /// Allocated on first use, so that an idle device costs nothing.
    start: Option<DeviceAddress>,
    /// The space's contents so far, and how many of them the device has.
    bytes: Vec<u8>,
    uploaded: usize,
}

impl ConstantSpace {
    pub fn new(device: Arc<dyn Device>) -> Self {
        Self { device, fill: Mutex::default() }
    }

    fn lock(&self) -> MutexGuard<'_, Fill> {
        self.fill.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns an address that holds the bytes after [`Self::flush`], unless they are none, too
    /// many, or the space is full.
    pub fn place(&self, bytes: &[u8]) -> Result<Option<DeviceAddress>> {
        let mut fill = self.lock();
        if bytes.is_empty() || bytes.len() > LARGEST_CONSTANT.min(CAPACITY - fill.bytes.len()) {
            return Ok(None);
        }
        let start = match fill.start {
            Some(start) => start,
            None => *fill.start.insert(self.device.allocate(CAPACITY)?),
        };
        let offset = fill.bytes.len();
        fill.bytes.extend(bytes);
        fill.bytes.resize(offset + bytes.len().next_multiple_of(ALIGNMENT), 0);
        drop(fill);
        if self.device.shares_host_memory() {
            self.flush()?;
        }
        Ok(Some(start + offset as DeviceAddress))
    }

    /// Brings the device up to date, for any stream. A GPU waits for this, as few programs ever ask
    /// for an address.
    pub fn flush(&self) -> Result<()> {
        let mut fill = self.lock();
        if let Some(start) = fill.start.filter(|_| fill.uploaded < fill.bytes.len()) {
            let address = start + fill.uploaded as DeviceAddress;
            // SAFETY: the bytes never outgrow the allocation at `start`, which lives as long as we
            // do.
            unsafe {
                self.device.upload(&fill.bytes[fill.uploaded..], address)?;
                // Reading a byte back waits for the copy.
                self.device.download(start, &mut [0])?;
            }
            fill.uploaded = fill.bytes.len();
        }
        Ok(())
    }

    pub fn rewind(&self) {
        let mut fill = self.lock();
        fill.bytes.clear();
        fill.uploaded = 0;
    }
}

impl Drop for ConstantSpace {
    fn drop(&mut self) {
        if let Some(start) = self.lock().start {
            // SAFETY: `place` allocated this, and the space ends here.
            unsafe { self.device.free(start, CAPACITY, Streams::MAX) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::HostDevice;

    #[test]
    fn constants_lie_apart_and_aligned_until_the_space_is_full_and_a_rewind_starts_again() {
        let space = ConstantSpace::new(Arc::new(HostDevice));
        let mut random = fastrand::Rng::with_seed(1);
        assert_eq!(space.place(&[1; LARGEST_CONSTANT + 1]).unwrap(), None);
        let mut placed = Vec::new();
        loop {
            let bytes = vec![random.u8(..); random.usize(1..=LARGEST_CONSTANT)];
            let Some(address) = space.place(&bytes).unwrap() else { break };
            placed.push((address, bytes));
        }
        let (first, last) = (placed[0].0, placed.last().unwrap());
        let end = (last.0 - first) as usize + last.1.len();
        assert!(end <= CAPACITY && end > CAPACITY - LARGEST_CONSTANT - ALIGNMENT);
        for (address, bytes) in &placed {
            let mut found = vec![0; bytes.len()];
            // SAFETY: the space placed this many bytes there.
            unsafe { HostDevice.download(*address, &mut found) }.unwrap();
            assert_eq!((&found, *address as usize % ALIGNMENT), (bytes, 0));
        }
        space.rewind();
        assert_eq!(space.place(&[7]).unwrap(), Some(first));
    }
}
