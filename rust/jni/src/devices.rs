//! The device side of a storage, and each device's constant space.

use std::ops::Range;

use nd4rs_core::memory::{Intent, Side, Storage};
use nd4rs_core::{DType, Result, device};
use nd4rs_dispatch::{Context, Host};

use crate::boundary::{natives, size};
use crate::handle::Handle;
use crate::runs::Run;

fn range(offset: i64, bytes: i64) -> Result<Range<usize>> {
    Ok(size(offset)?..size(offset)? + size(bytes)?)
}

/// For a call on the GPU with this id, if there are any.
#[inline]
pub fn context(id: i64) -> Result<Context> {
    let gpu = if device::has_gpu() { Some(device::by_id(size(id)?)?) } else { None };
    Ok(Context::new(Host::default(), gpu))
}

natives! {
    /// Notes that a raw pointer to a range is in use. Ops then keep the host's copy current, and
    /// trust no other.
    fn storageBeginLoan(_, storage: Handle<'local, Storage>, offset: i64, bytes: i64) -> () {
        storage.begin_loan(range(offset, bytes)?)
    }

    /// Undoes one storageBeginLoan.
    fn storageEndLoan(_, storage: Handle<'local, Storage>, offset: i64, bytes: i64) -> () {
        range(offset, bytes).map(|bytes| storage.end_loan(bytes))
    }

    /// As storageAcquireHost, for a device. Returns the range's address there.
    fn storageAcquireDevice(
        _, storage: Handle<'local, Storage>, id: i32, offset: i64, bytes: i64, intent: i32,
    ) -> i64 {
        let (pin, device) = (storage.pin()?, device::by_id(size(id)?)?);
        let intent = Intent::from_code(intent.into())?;
        Ok(pin.storage().acquire_device(device, range(offset, bytes)?, intent)? as i64)
    }

    /// Returns whether a device, or for a negative id the host, has the latest contents of a range.
    fn storageIsFresh(
        _, storage: Handle<'local, Storage>, id: i32, offset: i64, bytes: i64,
    ) -> bool {
        let side = match usize::try_from(id) {
            Ok(id) => Side::Device(device::by_id(id)?.id),
            Err(_) => Side::Host,
        };
        Ok(storage.is_fresh(side, range(offset, bytes)?))
    }

    /// Copies a range into a device's constant space. Returns its address there, or 0 if there is
    /// no room for it.
    fn constantPlace(_, id: i32, storage: Handle<'local, Storage>, offset: i64, bytes: i64) -> i64 {
        let run = Run::new(&storage, offset, DType::U8, bytes)?;
        let run = run.read_on_host()?;
        // SAFETY: the run is this many packed bytes.
        let bytes = unsafe { std::slice::from_raw_parts(run.first(), run.len()) };
        let address = device::by_id(size(id)?)?.constants.place(bytes)?;
        Ok(address.unwrap_or(0) as i64)
    }

    /// Makes the addresses that constantPlace has returned hold their contents.
    fn constantFlush(_, id: i32) -> () {
        device::by_id(size(id)?)?.constants.flush()
    }

    /// Makes all of a device's constant space free again.
    fn constantRewind(_, id: i32) -> () {
        device::by_id(size(id)?).map(|attached| attached.constants.rewind())
    }
}
