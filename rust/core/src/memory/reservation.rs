//! The host side of an array that may live only on a GPU: addresses, which take no memory and count
//! against no limit until the host uses them.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::address_space::SparePages;
use super::block::Block;
use super::system::HUGE_PAGE;
use super::{address_space, limit, pool};
use crate::Result;

/// Use is counted in parts of this size, since the host may need only one number of a workspace.
const PART: usize = HUGE_PAGE;

pub(super) struct Reservation {
    block: Block,
    usage: Mutex<Usage>,
}

#[derive(Default)]
struct Usage {
    /// For each part, whether it is counted. It is empty until the first is.
    parts: Vec<bool>,
    counted_bytes: usize,
    /// There are some if parts that are not counted have pages, from an array that the host used.
    spare: Option<SparePages>,
    is_released: bool,
}

impl Reservation {
    /// There is none where the pool serves better.
    pub fn new(bytes: usize) -> Option<Self> {
        let (block, spare) = address_space::take(bytes)?;
        Some(Self { block, usage: Mutex::new(Usage { spare, ..Usage::default() }) })
    }

    pub fn start(&self) -> *mut u8 {
        self.block.start()
    }

    fn lock(&self) -> MutexGuard<'_, Usage> {
        self.usage.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Counts a range that the host is about to use, or refuses it.
    pub fn occupy(&self, range: &Range<usize>) -> Result<()> {
        let (mut usage, capacity) = (self.lock(), self.block.capacity());
        if range.is_empty() || usage.counted_bytes == capacity {
            return Ok(());
        }
        usage.parts.resize(capacity.div_ceil(PART), false);
        let parts = range.start / PART..range.end.div_ceil(PART);
        let new_parts = parts.clone().filter(|&part| !usage.parts[part]);
        let bytes: usize = new_parts.map(|part| PART.min(capacity - part * PART)).sum();
        if bytes > 0 {
            limit::reserve(bytes)?;
            pool::make_way_for(0);
            usage.parts[parts].fill(true);
            usage.counted_bytes += bytes;
            if usage.counted_bytes == capacity {
                usage.spare = None;
            }
        }
        Ok(())
    }

    /// Gives back pages that were kept in the hope that the host would fill the array.
    pub fn drop_spare_pages(&self) {
        let mut usage = self.lock();
        if let Some(_spare) = usage.spare.take() {
            let (start, end) = (self.block.addresses().start, self.block.addresses().end);
            for (part, first) in (start..end).step_by(PART).enumerate() {
                if usage.parts.get(part) != Some(&true) {
                    // SAFETY: the host has not used the part, and cannot begin to without the lock:
                    // no raw pointer is given out while there are spare pages.
                    unsafe { self.block.part(first..end.min(first + PART)).discard_pages() };
                }
            }
        }
    }

    /// Gives up the contents, even those written unannounced, and keeps the addresses.
    ///
    /// # Safety
    /// No Rust reference to the contents exists.
    pub unsafe fn vacate(&self) {
        let mut usage = self.lock();
        if !usage.is_released {
            // SAFETY: the caller's guarantee.
            unsafe { self.block.discard_pages() };
            limit::release(std::mem::take(&mut *usage).counted_bytes);
        }
    }

    /// Lets another array have the addresses. Doing so again does nothing.
    ///
    /// # Safety
    /// The contents are not used again.
    pub unsafe fn release(&self) {
        let released = Usage { is_released: true, ..Usage::default() };
        let usage = std::mem::replace(&mut *self.lock(), released);
        if usage.is_released {
            return;
        }
        let block = self.block.clone();
        if usage.counted_bytes == 0 && usage.spare.is_none() {
            return address_space::give_untouched(block);
        }
        limit::release(usage.counted_bytes);
        // SAFETY: the caller's guarantee.
        unsafe {
            if usage.counted_bytes == block.capacity() {
                address_space::give_warm(block);
            } else {
                address_space::discard(block);
            }
        }
    }
}

#[cfg(all(test, target_os = "linux", not(miri)))]
mod tests {
    use super::*;
    use crate::memory::system::page_size;

    fn resident_bytes(reservation: &Reservation) -> usize {
        let capacity = reservation.block.capacity();
        let mut pages = vec![0_u8; capacity / page_size()];
        // SAFETY: the range is mapped and starts at a page, and the list has a byte for each.
        let status =
            unsafe { libc::mincore(reservation.start().cast(), capacity, pages.as_mut_ptr()) };
        assert_eq!(status, 0);
        page_size() * pages.iter().filter(|&&page| page & 1 != 0).count()
    }

    fn fill(reservation: &Reservation, range: Range<usize>) {
        reservation.occupy(&range).unwrap();
        // SAFETY: inside the reservation.
        unsafe { reservation.start().add(range.start).write_bytes(7, range.len()) };
    }

    #[test]
    fn only_the_parts_that_the_host_uses_count_and_are_resident() {
        let reservation = Reservation::new(200 << 30).unwrap();
        fill(&reservation, 3 * PART - 4..3 * PART + 4);
        fill(&reservation, 3 * PART..3 * PART + 100);
        assert_eq!(reservation.lock().counted_bytes, 2 * PART);
        assert!((1..=2 * PART).contains(&resident_bytes(&reservation)));
        // SAFETY: nothing refers to the contents.
        unsafe { reservation.release() };
        assert_eq!(resident_bytes(&reservation), 0);
    }

    #[test]
    fn a_batchs_pages_serve_the_next_unless_that_goes_to_a_device() {
        const BYTES: usize = 5 * PART / 2;
        let first = Reservation::new(BYTES).unwrap();
        fill(&first, 0..BYTES);
        // SAFETY: nothing refers to the contents.
        unsafe { first.release() };
        let second = Reservation::new(BYTES).unwrap();
        assert_eq!(resident_bytes(&second), BYTES);
        fill(&second, 2 * PART..BYTES);
        second.drop_spare_pages();
        assert_eq!(resident_bytes(&second), PART / 2);
    }
}
