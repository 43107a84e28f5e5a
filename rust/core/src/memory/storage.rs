use std::fs::OpenOptions;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::atomic::{AtomicU8, AtomicU32, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::block::Block;
use super::claims;
use super::mirror::Mirror;
use super::pool::{self, Contents, Lease};
use super::reservation::Reservation;
use super::system::FileMapping;
use super::ticks::{Intent, Side};
use crate::device::{Attached, DeviceAddress, has_gpu};
use crate::{Access, DType, Layout, Result, Strided, ensure, invalid};

const CLOSED: u32 = 1;
const RECYCLED: u32 = 2;
const EXPORTED: u32 = 4;
const CONTESTED: u32 = 8;
const RETIRED: u32 = 16;
const PRIVATE: u32 = 32;
const ONE_PIN: u32 = 64;

enum Backing {
    /// May pass to another storage once this one is closed and unpinned.
    Pooled(Block),
    /// Goes back to the pool only at the drop, so it needs no pins.
    Lasting(Block),
    /// As `Pooled`, but it is memory only where the mirror has let the host use it.
    Reserved(Arc<Reservation>),
    File(Box<FileMapping>),
    /// Belongs to somebody else.
    Borrowed,
}

/// The bytes behind one or more arrays: a host side, and a side on each device that has used them.
///
/// The host addresses stay mapped until the drop, even after [`Self::close`], so that a thread that
/// races with the close meets no fault.
#[repr(C)]
pub struct Storage {
    /// First, because Java reads this byte at the handle's address to learn whether it must call
    /// [`Self::acquire_host`].
    residency: AtomicU8,
    state: AtomicU32,
    /// See [`Self::write_count`].
    writes: AtomicU64,
    host: *mut u8,
    len: usize,
    backing: Backing,
    mirror: Mutex<Option<Box<Mirror>>>,
}

// SAFETY: `host` points into the backing, which may be used from any thread.
unsafe impl Send for Storage {}
// SAFETY: as for `Send`; all that changes is atomic or locked.
unsafe impl Sync for Storage {}

impl Storage {
    /// In the residency byte: some range is not fresh on the host, so the host must ask before it
    /// reads.
    pub const STALE_ON_HOST: u8 = 1;
    /// In the residency byte: some range is fresh on a device, or blank, so the host must tell
    /// before it writes.
    pub const FRESH_ON_DEVICE: u8 = 2;
    /// In the residency byte: the write count has been read, so the host must tell before it
    /// writes.
    pub const WATCHED: u8 = 4;

    fn new(host: *mut u8, len: usize, backing: Backing) -> Self {
        Self {
            residency: AtomicU8::new(0),
            state: AtomicU32::new(0),
            writes: AtomicU64::new(0),
            host,
            len,
            backing,
            mirror: Mutex::new(None),
        }
    }

    /// Memory that the caller fills through [`Self::host`].
    pub fn allocate(len: usize, contents: Contents) -> Result<Self> {
        let block = pool::take(len, contents)?;
        let backing = if len <= pool::SMALL { Backing::Lasting } else { Backing::Pooled };
        Ok(Self::new(block.start(), len, backing(block)))
    }

    /// Takes over a lease of `len` bytes, unless that is small and so not from the pool.
    pub(crate) fn of_lease(lease: Lease, len: usize) -> std::result::Result<Self, Lease> {
        if len <= pool::SMALL {
            return Err(lease);
        }
        let block = lease.into_block();
        Ok(Self::new(block.start(), len, Backing::Pooled(block)))
    }

    /// Memory for any side to fill. With a GPU it starts blank, so its first use copies nothing,
    /// and it takes the host's memory only once the host uses it.
    pub fn allocate_blank(len: usize, contents: Contents) -> Result<Self> {
        if !has_gpu() {
            return Self::allocate(len, contents);
        }
        let storage = match Reservation::new(len) {
            Some(reserved) => Self::new(reserved.start(), len, Backing::Reserved(reserved.into())),
            None => Self::allocate(len, Contents::Any)?,
        };
        storage.blank(0..len, contents)?;
        Ok(storage)
    }

    /// As [`Self::allocate_blank`], for a temporary. No other thread uses it during a launch that
    /// writes it, so that launch makes no claim to write, and can still wait for those of others.
    pub(crate) fn allocate_private(len: usize) -> Result<Self> {
        let mut storage = Self::allocate_blank(len, Contents::Any)?;
        *storage.state.get_mut() |= PRIVATE;
        Ok(storage)
    }

    /// Zeroed memory that many small arrays share. Closing it frees nothing, and in return a pin
    /// costs nothing.
    pub fn allocate_slab(len: usize) -> Result<Self> {
        let block = pool::take(len, Contents::Zeros)?;
        let slab = Self::new(block.start(), len, Backing::Lasting(block));
        if has_gpu() {
            slab.blank(0..len, Contents::Zeros)?;
        }
        Ok(slab)
    }

    /// Maps a whole file, so that writes reach it.
    pub fn map_file(path: &Path) -> Result<Self> {
        let mapping = OpenOptions::new()
            .read(true)
            .write(true)
            .open(path)
            .and_then(|file| FileMapping::new(&file))
            .map_err(|cause| invalid!("cannot map {}: {cause}", path.display()))?;
        Ok(Self::new(mapping.start(), mapping.len(), Backing::File(Box::new(mapping))))
    }

    /// # Safety
    /// The `len` bytes at `host` stay readable and writable for as long as the storage is used.
    pub unsafe fn borrow(host: *mut u8, len: usize) -> Self {
        Self::new(host, len, Backing::Borrowed)
    }

    #[inline]
    pub fn host(&self) -> *mut u8 {
        self.host
    }

    pub fn byte_len(&self) -> usize {
        self.len
    }

    /// Gives the memory up for reuse, at once or when the last pin goes. Closing again does
    /// nothing.
    pub fn close(&self) {
        if self.state.fetch_or(CLOSED, AcqRel) < ONE_PIN {
            self.recycle();
        }
    }

    /// Notes that a raw pointer is about to leave our control. The memory then never passes to
    /// another storage before the drop.
    pub fn mark_exported(&self) {
        self.state.fetch_or(EXPORTED, AcqRel);
        if let Backing::Reserved(reserved) = &self.backing {
            // Later, a page that seems spare may hold what was written through the pointer.
            reserved.drop_spare_pages();
        }
    }

    /// As [`Self::close`], while another thread may be about to write without a pin. The memory then
    /// passes to no other storage before the drop.
    pub fn close_contested(&self) {
        self.state.fetch_or(CONTESTED, AcqRel);
        self.close();
    }

    #[cold]
    fn recycle(&self) {
        let state = self.state.fetch_or(RECYCLED, AcqRel);
        if state & RECYCLED != 0 || !self.counts_pins() {
            return;
        }
        let stays_private = state & (EXPORTED | CONTESTED) != 0;
        if stays_private {
            self.state.fetch_or(RETIRED, AcqRel);
        } else {
            // The mirror goes first, so that no copy from a device can land in the block's next
            // owner.
            *self.lock_mirror() = None;
            self.residency.store(0, Release);
        }
        // SAFETY: the storage is closed and has no pins, so no view of it exists.
        unsafe {
            match &self.backing {
                Backing::Pooled(block) if stays_private => pool::retire(block),
                Backing::Pooled(block) => pool::give(block.clone()),
                Backing::Reserved(reserved) if stays_private => reserved.vacate(),
                Backing::Reserved(reserved) => reserved.release(),
                Backing::File(mapping) => mapping.release_file(),
                _ => {}
            }
        }
    }

    #[inline]
    fn counts_pins(&self) -> bool {
        matches!(self.backing, Backing::Pooled(_) | Backing::Reserved(_) | Backing::File(_))
    }

    /// Holds off the reuse of this memory for the length of a call.
    #[inline(always)]
    pub fn pin(&self) -> Result<Pin<'_>> {
        let state = if self.counts_pins() {
            self.state.fetch_add(ONE_PIN, AcqRel)
        } else {
            self.state.load(Acquire)
        };
        let pin = Pin { storage: self };
        ensure!(
            state & CLOSED == 0,
            "an array was closed, or its workspace has released its memory"
        );
        Ok(pin)
    }

    /// Whether any range is fresh on a device. If none is, the host may use the memory without
    /// asking.
    #[inline]
    pub fn has_device_data(&self) -> bool {
        self.residency.load(Acquire) & !Self::WATCHED != 0
    }

    /// Brings a range of bytes up to date on the host, and records what the host is about to do to
    /// it.
    #[inline]
    pub fn acquire_host(&self, range: Range<usize>, intent: Intent) -> Result<()> {
        self.count_access(intent);
        if !self.has_device_data() {
            return Ok(());
        }
        self.acquire_host_by_ticks(range, intent)
    }

    #[cold]
    fn acquire_host_by_ticks(&self, range: Range<usize>, intent: Intent) -> Result<()> {
        self.check(&range)?;
        let mut slot = self.lock_mirror_for(&range);
        let is_needed = |mirror: &&mut Box<Mirror>| {
            intent != Intent::Read || !mirror.ticks().is_fresh(Side::Host, range.clone())
        };
        let Some(mirror) = slot.as_mut().filter(is_needed) else { return Ok(()) };
        let outcome = mirror.acquire_host(range, intent);
        self.publish(mirror);
        outcome
    }

    /// As [`Self::acquire_host`], for this thread's stream on a device. Returns the device address
    /// of the range.
    pub fn acquire_device(
        &self,
        device: &'static Attached,
        range: Range<usize>,
        intent: Intent,
    ) -> Result<DeviceAddress> {
        self.count_access(intent);
        let claims_write = intent != Intent::Read && self.state.load(Acquire) & PRIVATE == 0;
        if claims_write {
            claims::await_turn(device);
        }
        self.with_mirror(range, |mirror, range| {
            mirror.acquire_device(device, range, intent, claims_write)
        })
    }

    /// Gives a range new contents without touching any side's memory. It must not be on loan.
    pub fn blank(&self, range: Range<usize>, contents: Contents) -> Result<()> {
        self.count_access(Intent::Overwrite);
        self.with_mirror(range, |mirror, range| mirror.blank(range, contents))
    }

    /// Notes that a raw pointer to a range is in use, through which the host may read or write at
    /// any time.
    pub fn begin_loan(&self, range: Range<usize>) -> Result<()> {
        self.with_mirror(range, |mirror, range| {
            mirror.loans.push(range.clone());
            mirror.acquire_host(range, Intent::Write)
        })
    }

    pub fn end_loan(&self, range: Range<usize>) {
        if let Some(mirror) = self.lock_mirror().as_mut()
            && let Some(at) = mirror.loans.iter().position(|loan| *loan == range)
        {
            mirror.loans.swap_remove(at);
        }
    }

    /// Whether the host may touch any of this range unannounced.
    pub fn is_on_loan(&self, range: &Range<usize>) -> bool {
        let meets = |loan: &Range<usize>| loan.start < range.end && range.start < loan.end;
        matches!(self.backing, Backing::Borrowed | Backing::File(_))
            || self.lock_mirror().as_ref().is_some_and(|mirror| mirror.loans.iter().any(meets))
    }

    /// Whether a side has the latest contents of a range of bytes.
    pub fn is_fresh(&self, side: Side, range: Range<usize>) -> bool {
        self.lock_mirror()
            .as_ref()
            .map_or(side == Side::Host, |mirror| mirror.ticks().is_fresh(side, range))
    }

    /// Whether a range was made as zeros for any side to fill, and nothing has written it since.
    pub fn is_blank_zeros(&self, range: Range<usize>) -> bool {
        self.lock_mirror().as_ref().is_some_and(|mirror| mirror.ticks().is_blank_zeros(range))
    }

    fn lock_mirror(&self) -> MutexGuard<'_, Option<Box<Mirror>>> {
        self.mirror.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits, without the lock, until the kernels that the ticks say have written `range` are
    /// queued.
    fn lock_mirror_for(&self, range: &Range<usize>) -> MutexGuard<'_, Option<Box<Mirror>>> {
        loop {
            let slot = self.lock_mirror();
            let Some(claim) = slot.as_ref().and_then(|it| it.claims().to_await(range)) else {
                return slot;
            };
            drop(slot);
            claim.await_end();
        }
    }

    fn check(&self, range: &Range<usize>) -> Result<()> {
        ensure!(
            range.start <= range.end && range.end <= self.len,
            "bytes {range:?} lie outside a buffer"
        );
        Ok(())
    }

    fn with_mirror<T>(
        &self,
        range: Range<usize>,
        action: impl FnOnce(&mut Mirror, Range<usize>) -> Result<T>,
    ) -> Result<T> {
        self.check(&range)?;
        let mut slot = self.lock_mirror_for(&range);
        let has_left = self.counts_pins() && self.state.load(Acquire) & RECYCLED != 0;
        ensure!(!has_left, "an array was closed, or its workspace has released its memory");
        let mirror = slot.get_or_insert_with(|| {
            let reservation = match &self.backing {
                Backing::Reserved(reserved) => Some(Arc::clone(reserved)),
                _ => None,
            };
            // SAFETY: the mirror is dropped before the host side passes to anyone else.
            Box::new(unsafe { Mirror::new(self.host, self.len, reservation) })
        });
        let outcome = action(mirror, range);
        self.publish(mirror);
        outcome
    }

    fn publish(&self, mirror: &Mirror) {
        let ticks = mirror.ticks();
        let stale = if ticks.has_stale_on_host() { Self::STALE_ON_HOST } else { 0 };
        let flags = stale | if ticks.has_data_elsewhere() { Self::FRESH_ON_DEVICE } else { 0 };
        let keep_watched = |old: u8| Some(old & Self::WATCHED | flags).filter(|&new| new != old);
        _ = self.residency.fetch_update(AcqRel, Acquire, keep_watched);
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        // The mirror goes first, as in `recycle`.
        drop(std::mem::take(&mut self.mirror));
        let state = *self.state.get_mut();
        match std::mem::replace(&mut self.backing, Backing::Borrowed) {
            Backing::Pooled(block) if state & RETIRED != 0 => pool::give_retired(block),
            Backing::Pooled(block) if state & RECYCLED == 0 => pool::give(block),
            Backing::Lasting(block) => pool::give(block),
            // SAFETY: nothing refers to the storage any more.
            Backing::Reserved(reserved) => unsafe {
                if state & (EXPORTED | CONTESTED) != 0 {
                    reserved.vacate();
                }
                reserved.release();
            },
            _ => {}
        }
    }
}

/// Proof that a storage is open, and will keep its contents.
pub struct Pin<'a> {
    storage: &'a Storage,
}

impl<'a> Pin<'a> {
    /// The view of `layout` that starts `offset` bytes in, and the bytes that it spans. This is
    /// where an operand's bounds are checked.
    ///
    /// # Safety
    /// The view is used only while this pin lives. An output is written only once that has been
    /// announced with [`Storage::acquire_host`] or through a residence.
    #[inline(always)]
    pub unsafe fn view<A: Access>(
        &self,
        offset: i64,
        dtype: DType,
        layout: &'a Layout,
    ) -> Result<(Strided<'a, A>, Range<usize>)> {
        let (storage, width, reach) = (self.storage, dtype.width(), layout.reach());
        let at = |element: isize| offset.saturating_add((element * width as isize) as i64);
        ensure!(
            at(reach.start) >= 0 && at(reach.end) <= storage.len as i64,
            "{dtype}{:?} with strides {:?} at byte {offset} reaches outside its buffer of {} bytes",
            layout.shape(),
            layout.strides(),
            storage.len
        );
        let first = storage.host.wrapping_add(offset as usize);
        ensure!(
            first.addr() & (width - 1) == 0,
            "a {dtype} buffer must start at a multiple of {width} bytes"
        );
        // SAFETY: bounds and alignment were just checked, and the caller keeps the pin.
        let view = unsafe { Strided::from_raw(first, dtype, layout) };
        Ok((view, at(reach.start) as usize..at(reach.end) as usize))
    }

    #[inline]
    pub fn storage(&self) -> &'a Storage {
        self.storage
    }
}

impl Drop for Pin<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.storage.counts_pins() {
            let before = self.storage.state.fetch_sub(ONE_PIN, AcqRel);
            if before & CLOSED != 0 && before < 2 * ONE_PIN {
                self.storage.recycle();
            }
        }
    }
}

#[cfg(test)]
mod tests;
mod write_count;
