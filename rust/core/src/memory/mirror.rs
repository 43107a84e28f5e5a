use std::ops::Range;
use std::sync::Arc;

use super::ticks::{Intent, Side, Ticks};
use crate::Result;
use crate::device::{Device, DeviceAddress};

/// The device side of a storage.
pub struct Mirror {
    device: Arc<dyn Device>,
    address: DeviceAddress,
    len: usize,
    ticks: Ticks,
}

impl Mirror {
    pub fn new(device: Arc<dyn Device>, host: *mut u8, len: usize) -> Result<Self> {
        let address = if device.shares_host_memory() { host as DeviceAddress } else { device.allocate(len)? };
        Ok(Self { address, device, len, ticks: Ticks::new(len) })
    }

    pub fn address(&self) -> DeviceAddress {
        self.address
    }

    pub fn ticks(&self) -> &Ticks {
        &self.ticks
    }

    /// Copies the stale parts of `range` to `side`, and records the access.
    ///
    /// # Safety
    /// `host` is the storage's host side, and `range` lies inside it.
    pub unsafe fn acquire(&mut self, host: *mut u8, side: Side, range: Range<usize>, intent: Intent) -> Result<()> {
        self.ticks.acquire(side, range, intent, |stale| {
            if self.device.shares_host_memory() {
                return Ok(());
            }
            // SAFETY: a part of `range`, which the caller vouches for. The mirror's lock keeps other copies out.
            let bytes = unsafe { std::slice::from_raw_parts_mut(host.add(stale.start), stale.len()) };
            let address = self.address + stale.start as DeviceAddress;
            match side {
                Side::Host => self.device.download(address, bytes),
                Side::Device => self.device.upload(bytes, address),
            }
        })
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        if !self.device.shares_host_memory() {
            self.device.free(self.address, self.len);
        }
    }
}
