//! What memory needs to know of an accelerator, and the devices that exist.

use std::sync::{Arc, LazyLock};

use crate::constant_space::ConstantSpace;
use crate::{Result, invalid};

/// An address in a device's memory.
pub type DeviceAddress = u64;

/// Memory apart from the host's, and the copies between the two. Callers pass only ranges of live allocations.
pub trait Device: Send + Sync {
    fn allocate(&self, bytes: usize) -> Result<DeviceAddress>;

    fn free(&self, address: DeviceAddress, bytes: usize);

    fn upload(&self, from: &[u8], to: DeviceAddress) -> Result<()>;

    /// Returns once the bytes have arrived.
    fn download(&self, from: DeviceAddress, to: &mut [u8]) -> Result<()>;

    /// Whether the device works on a storage's host side, so that its ticks are kept but nothing is copied.
    fn shares_host_memory(&self) -> bool {
        false
    }
}

/// A device, with what belongs to it.
pub struct Attached {
    pub device: Arc<dyn Device>,
    pub constants: ConstantSpace,
}

static DEVICES: LazyLock<[Attached; 1]> = LazyLock::new(|| {
    let device: Arc<dyn Device> = Arc::new(Host);
    [Attached { constants: ConstantSpace::new(Arc::clone(&device)), device }]
});

/// Without a GPU, device 0 is the host.
pub fn by_id(id: usize) -> Result<&'static Attached> {
    DEVICES.get(id).ok_or_else(|| invalid!("there is no device {id}"))
}

pub(crate) struct Host;

impl Device for Host {
    fn allocate(&self, bytes: usize) -> Result<DeviceAddress> {
        Ok(Box::into_raw(vec![0_u64; bytes.div_ceil(8)].into_boxed_slice()).cast::<u64>() as DeviceAddress)
    }

    fn free(&self, address: DeviceAddress, bytes: usize) {
        // SAFETY: by the trait's contract, this is one of `allocate`'s boxes, which is not used again.
        drop(unsafe { Box::from_raw(std::ptr::slice_from_raw_parts_mut(address as *mut u64, bytes.div_ceil(8))) });
    }

    fn upload(&self, from: &[u8], to: DeviceAddress) -> Result<()> {
        // SAFETY: by the trait's contract, the target lies in one of `allocate`'s boxes.
        unsafe { (to as *mut u8).copy_from(from.as_ptr(), from.len()) };
        Ok(())
    }

    fn download(&self, from: DeviceAddress, to: &mut [u8]) -> Result<()> {
        // SAFETY: by the trait's contract, the source lies in one of `allocate`'s boxes.
        unsafe { to.as_mut_ptr().copy_from(from as *const u8, to.len()) };
        Ok(())
    }

    fn shares_host_memory(&self) -> bool {
        true
    }
}
