//! What memory needs to know of an accelerator.

use crate::Result;

/// An address in a device's memory.
pub type DeviceAddress = u64;

/// Memory apart from the host's, and the copies between the two.
pub trait Device: Send + Sync {
    fn allocate(&self, bytes: usize) -> Result<DeviceAddress>;

    fn free(&self, address: DeviceAddress, bytes: usize);

    fn upload(&self, from: &[u8], to: DeviceAddress) -> Result<()>;

    /// Returns once the bytes have arrived.
    fn download(&self, from: DeviceAddress, to: &mut [u8]) -> Result<()>;
}
