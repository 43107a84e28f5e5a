//! The device side of a storage, and each device's constant space.

use std::ops::Range;

use nd4rs_core::device::Engagement;
use nd4rs_core::memory::{Intent, Side};
use nd4rs_core::{DType, Result, device};

use crate::boundary::{natives, size};
use crate::memory::{storage, with_run};

fn range(offset: i64, bytes: i64) -> Result<Range<usize>> {
    Ok(size(offset)?..size(offset)? + size(bytes)?)
}

/// Sends this thread's kernels to a GPU, if there are any.
pub fn engage(id: i64) -> Result<Option<Engagement>> {
    device::has_gpu().then(|| device::by_id(size(id)?).map(Engagement::begin)).transpose()
}

natives! {
    /// Notes that a raw pointer to a range is in use. Ops then keep the host's copy current, and trust no other.
    fn storageBeginLoan(_, handle: i64, offset: i64, bytes: i64) -> () {
        storage(handle).begin_loan(range(offset, bytes)?)
    }

    /// Undoes one storageBeginLoan.
    fn storageEndLoan(_, handle: i64, offset: i64, bytes: i64) -> () {
        range(offset, bytes).map(|bytes| storage(handle).end_loan(bytes))
    }

    /// As storageAcquireHost, for a device. Returns the range's address there.
    fn storageAcquireDevice(_, handle: i64, id: i32, offset: i64, bytes: i64, intent: i32) -> i64 {
        let (pin, device) = (storage(handle).pin()?, device::by_id(size(id)?)?);
        Ok(pin.storage().acquire_device(device, range(offset, bytes)?, Intent::from_code(intent.into())?)? as i64)
    }

    /// Returns whether a device, or for a negative id the host, has the latest contents of a range.
    fn storageIsFresh(_, handle: i64, id: i32, offset: i64, bytes: i64) -> bool {
        let side = usize::try_from(id).map_or(Ok(Side::Host), |id| device::by_id(id).map(|_| Side::Device(id)))?;
        Ok(storage(handle).is_fresh(side, range(offset, bytes)?))
    }

    /// Copies a range into a device's constant space. Returns its address there, or 0 if there is no room for it.
    fn constantPlace(_, id: i32, handle: i64, offset: i64, bytes: i64) -> i64 {
        let (space, mut address) = (&device::by_id(size(id)?)?.constants, None);
        with_run(handle, offset, DType::U8, size(bytes)?, Intent::Read, |run| {
            // SAFETY: the run is this many packed bytes.
            address = space.place(unsafe { std::slice::from_raw_parts(run.first(), run.len()) })?;
            Ok(())
        })?;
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
