//! What memory needs to know of an accelerator, and the devices that exist.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use crate::constant_space::ConstantSpace;
use crate::{Result, ensure, invalid};

/// An address in a device's memory.
pub type DeviceAddress = u64;

/// A set of streams, a bit each. No two devices share a bit.
pub type Streams = u64;

pub const MOST_DEVICES: usize = 16;

/// Memory apart from the host's, and the copies between the two. Work is queued on the calling
/// thread's stream.
pub trait Device: Send + Sync {
    fn allocate(&self, bytes: usize) -> Result<DeviceAddress>;

    /// `users` may still have work on the memory queued.
    ///
    /// # Safety
    /// The range is one whole allocation, which is not used again.
    unsafe fn free(&self, address: DeviceAddress, bytes: usize, users: Streams);

    /// `from` may change as soon as this returns.
    ///
    /// # Safety
    /// The range on the device lies in a live allocation.
    unsafe fn upload(&self, from: &[u8], to: DeviceAddress) -> Result<()>;

    /// Returns once the bytes have arrived.
    ///
    /// # Safety
    /// The range on the device lies in a live allocation.
    unsafe fn download(&self, from: DeviceAddress, to: &mut [u8]) -> Result<()>;

    /// # Safety
    /// The range on the device lies in a live allocation.
    unsafe fn zero(&self, address: DeviceAddress, bytes: usize) -> Result<()>;

    /// The calling thread's stream.
    fn stream(&self) -> Streams;

    /// Holds this thread's later work back until all that `others` have queued is done.
    fn wait_for(&self, others: Streams) -> Result<()>;

    /// Whether the device works on a storage's host side, so that its ticks are kept but nothing is
    /// copied.
    fn shares_host_memory(&self) -> bool {
        false
    }
}

/// A device, with what belongs to it.
pub struct Attached {
    pub id: usize,
    pub device: Arc<dyn Device>,
    pub constants: ConstantSpace,
}

impl Attached {
    pub fn new(id: usize, device: Arc<dyn Device>) -> Self {
        Self { id, constants: ConstantSpace::new(Arc::clone(&device)), device }
    }
}

static DEVICES: OnceLock<Vec<Attached>> = OnceLock::new();
static HAS_GPU: AtomicBool = AtomicBool::new(false);

/// Makes these the devices. That must precede any use of one.
pub fn attach(gpus: Vec<Arc<dyn Device>>) -> Result<()> {
    assert!((1..=MOST_DEVICES).contains(&gpus.len()));
    let attached =
        gpus.into_iter().enumerate().map(|(id, device)| Attached::new(id, device)).collect();
    ensure!(DEVICES.set(attached).is_ok(), "the devices have been chosen already");
    HAS_GPU.store(true, Relaxed);
    Ok(())
}

#[inline]
pub fn has_gpu() -> bool {
    HAS_GPU.load(Relaxed)
}

#[inline]
pub(crate) fn has_several_gpus() -> bool {
    DEVICES.get().is_some_and(|devices| devices.len() > 1)
}

/// Without a GPU, device 0 is the host.
pub fn by_id(id: usize) -> Result<&'static Attached> {
    let devices = DEVICES.get_or_init(|| vec![Attached::new(0, Arc::new(HostDevice))]);
    devices.get(id).ok_or_else(|| invalid!("there is no device {id}"))
}

pub(crate) struct HostDevice;

impl Device for HostDevice {
    fn allocate(&self, bytes: usize) -> Result<DeviceAddress> {
        let words = vec![0_u64; bytes.div_ceil(8)].into_boxed_slice();
        Ok(Box::into_raw(words).cast::<u64>() as DeviceAddress)
    }

    unsafe fn free(&self, address: DeviceAddress, bytes: usize, _: Streams) {
        let words = std::ptr::slice_from_raw_parts_mut(address as *mut u64, bytes.div_ceil(8));
        // SAFETY: by the method's contract, this is one of `allocate`'s boxes, which is not used
        // again.
        drop(unsafe { Box::from_raw(words) });
    }

    unsafe fn upload(&self, from: &[u8], to: DeviceAddress) -> Result<()> {
        // SAFETY: by the method's contract, the target lies in one of `allocate`'s boxes.
        unsafe { (to as *mut u8).copy_from(from.as_ptr(), from.len()) };
        Ok(())
    }

    unsafe fn download(&self, from: DeviceAddress, to: &mut [u8]) -> Result<()> {
        // SAFETY: by the method's contract, the source lies in one of `allocate`'s boxes.
        unsafe { to.as_mut_ptr().copy_from(from as *const u8, to.len()) };
        Ok(())
    }

    unsafe fn zero(&self, address: DeviceAddress, bytes: usize) -> Result<()> {
        // SAFETY: by the method's contract, the range lies in one of `allocate`'s boxes.
        unsafe { (address as *mut u8).write_bytes(0, bytes) };
        Ok(())
    }

    fn stream(&self) -> Streams {
        0
    }

    fn wait_for(&self, _: Streams) -> Result<()> {
        Ok(())
    }

    fn shares_host_memory(&self) -> bool {
        true
    }
}
