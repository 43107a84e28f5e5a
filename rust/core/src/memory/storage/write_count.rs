//! Tells whether what was derived from a storage, such as packed weights, is still current.
//!
//! Writers pay only while somebody is watching: reading the count sets a bit in the byte that Java
//! and the ops test anyway, and the next write clears it.

use std::sync::atomic::Ordering::{AcqRel, Acquire};

use super::{Backing, CLOSED, EXPORTED, Storage};
use crate::memory::Intent;

impl Storage {
    /// A number that differs from this one after any write that begins later, or any op that is
    /// writing now. There is none for memory that can be written unseen, through a raw pointer, a
    /// NIO view or a file.
    pub fn write_count(&self) -> Option<u64> {
        let is_foreign = matches!(self.backing, Backing::Borrowed | Backing::File(_));
        if is_foreign || self.state.load(Acquire) & (EXPORTED | CLOSED) != 0 {
            return None;
        }
        let count = self.writes.load(Acquire);
        self.residency.fetch_or(Self::WATCHED, AcqRel);
        Some(count)
    }

    /// Whether any access can go ahead unannounced: nothing is on a device, and nobody is watching.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.residency.load(Acquire) == 0
    }

    /// Outdates a count that another thread read while this one was writing.
    #[inline]
    pub fn end_write(&self) {
        self.count_access(Intent::Write);
    }

    #[inline]
    pub(super) fn count_access(&self, intent: Intent) {
        if intent != Intent::Read && self.residency.load(Acquire) & Self::WATCHED != 0 {
            // In this order, a watcher who comes in between sees its count change.
            self.residency.fetch_and(!Self::WATCHED, AcqRel);
            self.writes.fetch_add(1, AcqRel);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device;
    use crate::memory::Contents;

    #[test]
    fn every_write_changes_the_count_and_no_read_does() {
        let storage = Storage::allocate(64, Contents::Zeros).unwrap();
        let device = device::by_id(0).unwrap();
        let changes_count = |access: &dyn Fn()| {
            let before = storage.write_count().unwrap();
            access();
            storage.write_count().unwrap() != before
        };
        for intent in [Intent::Read, Intent::Write, Intent::Overwrite] {
            let on_host = || storage.acquire_host(8..16, intent).unwrap();
            let on_device = || _ = storage.acquire_device(device, 8..16, intent).unwrap();
            assert_eq!(changes_count(&on_host), intent != Intent::Read);
            assert_eq!(changes_count(&on_device), intent != Intent::Read);
        }
        assert!(changes_count(&|| storage.blank(0..8, Contents::Zeros).unwrap()));
        assert!(changes_count(&|| {
            storage.acquire_device(device, 0..64, Intent::Read).unwrap();
            storage.acquire_host(0..8, Intent::Write).unwrap();
        }));
    }

    #[test]
    fn memory_that_can_be_written_unseen_has_no_count() {
        let storage = Storage::allocate(64, Contents::Zeros).unwrap();
        // SAFETY: `storage` outlives the borrower.
        assert_eq!(unsafe { Storage::borrow(storage.host(), 64) }.write_count(), None);
        storage.mark_exported();
        assert_eq!(storage.write_count(), None);
    }
}
