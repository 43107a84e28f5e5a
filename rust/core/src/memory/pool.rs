//! Where blocks come from, and where they wait for the next request, because fresh pages cost a
//! fault each. No system call that takes long is made under its lock.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex, PoisonError};

use super::address_space;
use super::arenas::{Arenas, Cut, JUST_FREED};
use super::block::Block;
use super::limit::{self, bytes_in_use, limit};
use super::shelves::{self, Shelves};
use super::system::{HUGE_PAGE, page_size};
use super::working_set::{MEMORY_PERIODS, WorkingSet};
use crate::{Error, ErrorKind, Result};

/// Up to this size the system allocator is as quick as the pool, and takes no shared lock.
pub(super) const SMALL: usize = 1024;

/// Miri and the sanitizers see the ends only of blocks from the heap.
pub(super) const IS_OFF: bool = cfg!(any(miri, feature = "exact-memory"));

/// Larger blocks are multiples of this, so that what is left of a range is worth having.
const GRANULE: usize = 4096;

/// Pages go back in pieces of this size, since requests cannot use a piece meanwhile.
const DISCARDED_AT_ONCE: usize = 64 << 20;

/// A block that must stay private after a close gives its pages back from this size.
const RETIRED_FROM: usize = 64 << 10;

/// Addresses that have no pages still cost page tables. This many weigh as much as one byte.
const RETIRED_BYTES_PER_BYTE: usize = 64;

/// What a new allocation must hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    Zeros,
    Any,
}

/// Blocks that can fill a huge page have arenas of their own. Those pages cut the cost of the first
/// touch several times over, but only whole ones can go back.
#[derive(Clone, Copy)]
enum Pages {
    Ordinary,
    Huge,
}

impl Pages {
    fn for_capacity(capacity: usize) -> Self {
        if capacity < HUGE_PAGE { Self::Ordinary } else { Self::Huge }
    }
}

struct Pool {
    shelves: Shelves,
    arenas: [Arenas; 2],
    working_set: WorkingSet,
}

impl Pool {
    fn arenas(&mut self, pages: Pages) -> &mut Arenas {
        &mut self.arenas[pages as usize]
    }

    fn bytes(&self) -> usize {
        self.shelves.bytes() + self.arenas.iter().map(Arenas::idle_bytes).sum::<usize>()
    }

    /// The most bytes that may ever wait here.
    fn room(&self) -> usize {
        self.working_set.most_resident().min(limit()).saturating_sub(bytes_in_use())
    }

    /// The most bytes that should stay here.
    fn target(&self) -> usize {
        self.room().min(self.working_set.allowance())
    }

    fn take(&mut self, capacity: usize) -> Option<Cut> {
        self.working_set.note_request(bytes_in_use());
        if capacity <= shelves::LARGEST
            && let Some(block) = self.shelves.take(capacity)
        {
            return Some(Cut { block, stale_bytes: capacity, absent_bytes: 0 });
        }
        let cut = self.arenas(Pages::for_capacity(capacity)).cut(capacity)?;
        self.working_set.note_fetched(cut.absent_bytes);
        Some(cut)
    }

    /// Returns the pages that are to be discarded, if the block is more than the pool should keep.
    fn put_large(&mut self, block: &Block, pages: Pages) -> Option<Block> {
        let idle = self.arenas(pages).free(block);
        (!idle.is_empty() && self.bytes() > self.target()).then(|| {
            self.working_set.note_given_back(idle.len());
            self.arenas(pages).withdraw(idle)
        })
    }

    fn withdraw_excess(
        &mut self,
        pages: Pages,
        below: usize,
        age: u8,
        keep: usize,
    ) -> Option<Block> {
        let excess = self.bytes().checked_sub(keep).filter(|&excess| excess > 0)?;
        let arenas = self.arenas(pages);
        let idle: Range<usize> = arenas.find_idle(below, age, excess.min(DISCARDED_AT_ONCE))?;
        Some(arenas.withdraw(idle))
    }
}

static POOL: LazyLock<Mutex<Pool>> = LazyLock::new(|| {
    let arenas = [Arenas::new(page_size()), Arenas::new(HUGE_PAGE)];
    Mutex::new(Pool { shelves: Shelves::new(), arenas, working_set: WorkingSet::new() })
});

/// A copy of the pool's size that can be read without its lock.
static POOLED_BYTES: AtomicUsize = AtomicUsize::new(0);

static RETIRED_BYTES: AtomicUsize = AtomicUsize::new(0);

fn with_pool<T>(action: impl FnOnce(&mut Pool) -> T) -> T {
    let mut pool = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    let result = action(&mut pool);
    POOLED_BYTES.store(pool.bytes(), Relaxed);
    result
}

/// Counts the bytes, and gets them from `source`. If the system refuses, garbage goes first.
fn counted<T>(bytes: usize, source: impl Fn() -> Option<T>) -> Result<T> {
    let attempt = || {
        limit::reserve(bytes)?;
        let outcome = source();
        if outcome.is_none() {
            limit::release(bytes);
        }
        Ok(outcome)
    };
    if let Some(memory) = attempt()? {
        return Ok(memory);
    }
    limit::make_room(limit());
    trim_pool();
    attempt()?.ok_or_else(|| {
        Error::new(ErrorKind::OutOfMemory, format_args!("the system cannot allocate {bytes} bytes"))
    })
}

fn take_from_heap(bytes: usize) -> Result<Block> {
    counted(bytes, || Block::from_heap(bytes))
}

/// The block must come back through [`give`].
pub(super) fn take(bytes: usize, contents: Contents) -> Result<Block> {
    if IS_OFF {
        return take_from_heap(bytes);
    }
    let capacity = match bytes {
        ..=shelves::LARGEST => shelves::capacity_for(bytes),
        _ => bytes.checked_next_multiple_of(GRANULE).unwrap_or(bytes),
    };
    let Cut { block, stale_bytes, absent_bytes } =
        counted(capacity, || with_pool(|pool| pool.take(capacity)))?;
    if absent_bytes > 0 {
        shrink_to(with_pool(|pool| pool.room()));
    }
    if contents == Contents::Zeros {
        // SAFETY: the block holds at least `bytes`, and has just become ours alone.
        unsafe { block.start().write_bytes(0, bytes.min(stale_bytes)) };
    }
    Ok(block)
}

/// Offers a block for reuse. Whoever holds a clone may rely on its addresses, but not on its
/// contents.
pub(super) fn give(block: Block) {
    limit::release(block.capacity());
    put(block);
}

fn put(block: Block) {
    if block.is_from_heap() {
        return;
    }
    if block.capacity() <= shelves::LARGEST {
        return with_pool(|pool| pool.shelves.put(block));
    }
    let pages = Pages::for_capacity(block.capacity());
    if let Some(excess) = with_pool(|pool| pool.put_large(&block, pages)) {
        discard(&excess, pages);
    }
}

fn discard(withdrawn: &Block, pages: Pages) {
    // SAFETY: the pages were idle, and nobody can get them while they are withdrawn.
    let are_zeros = unsafe { withdrawn.discard_pages() };
    // If this ends the arena, the caller's block unmaps it outside the lock.
    with_pool(|pool| pool.arenas(pages).restore(withdrawn, are_zeros));
}

fn is_worth_retiring(block: &Block) -> bool {
    block.capacity() >= RETIRED_FROM && !block.is_from_heap()
}

/// Gives up the contents of a block that somebody may still write to. Its addresses stay private
/// until [`give_retired`].
///
/// # Safety
/// No Rust reference to the contents exists.
pub(super) unsafe fn retire(block: &Block) {
    if is_worth_retiring(block) {
        // SAFETY: the caller's guarantee.
        unsafe { block.discard_pages() };
        limit::release(block.capacity());
        RETIRED_BYTES.fetch_add(block.capacity(), Relaxed);
    }
}

pub(super) fn give_retired(block: Block) {
    if !is_worth_retiring(&block) {
        return give(block);
    }
    RETIRED_BYTES.fetch_sub(block.capacity(), Relaxed);
    put(block);
}

fn unshelve(only_unneeded: bool) {
    // A few at a time, so that requests get the lock in between.
    for blocks in with_pool(|pool| pool.shelves.clear(only_unneeded)).chunks(64) {
        with_pool(|pool| {
            blocks.iter().for_each(|block| _ = pool.arenas(Pages::Ordinary).free(block))
        });
    }
}

/// Discards pages of at least this age while the pool has more than `keep`, and counts them.
fn discard_down_to(keep: usize, age: u8) -> usize {
    let mut discarded = 0;
    for pages in [Pages::Huge, Pages::Ordinary] {
        let mut below = usize::MAX;
        while let Some(excess) = with_pool(|pool| pool.withdraw_excess(pages, below, age, keep)) {
            below = excess.addresses().start;
            discarded += excess.capacity();
            discard(&excess, pages);
        }
    }
    discarded
}

/// Returns the bytes that went back to the system.
fn shrink_to(keep: usize) -> usize {
    let mut discarded = 0;
    if bytes_pooled() > keep {
        discarded += discard_down_to(keep, JUST_FREED);
    }
    if bytes_pooled() > keep {
        unshelve(false);
        discarded += discard_down_to(keep, JUST_FREED);
    }
    discarded
}

/// Shrinks the pool so that it and this many bytes from elsewhere fit under the limit.
pub(super) fn make_way_for(bytes: usize) {
    shrink_to(limit().saturating_sub(bytes_in_use().saturating_add(bytes)));
}

/// Returns all that waits in the pool to the system.
pub fn trim_pool() {
    address_space::trim();
    let discarded = shrink_to(0);
    log::debug!("returned {discarded} pooled bytes to the system");
}

/// Gives back what has lain unused. To be called once in each [`super::AGING_PERIOD`].
pub fn age_pool() {
    let (is_idle, target) = with_pool(|pool| {
        pool.working_set.age(bytes_in_use());
        pool.arenas.iter_mut().for_each(Arenas::age);
        (pool.working_set.is_idle(), pool.target())
    });
    if is_idle {
        address_space::trim();
        shrink_to(0);
        return;
    }
    unshelve(true);
    discard_down_to(0, JUST_FREED + MEMORY_PERIODS);
    let excess = shrink_to(target);
    with_pool(|pool| pool.working_set.note_given_back(excess));
}

pub fn bytes_pooled() -> usize {
    POOLED_BYTES.load(Relaxed)
}

/// What a collection could lower: the bytes in use, and the weight of retired addresses.
pub fn pressure() -> usize {
    bytes_in_use() + RETIRED_BYTES.load(Relaxed) / RETIRED_BYTES_PER_BYTE
}

/// Scratch memory that goes back to the pool when it is dropped.
pub struct Lease(Option<Block>);

impl Lease {
    pub fn new(bytes: usize, contents: Contents) -> Result<Self> {
        let block = if bytes <= SMALL { take_from_heap(bytes) } else { take(bytes, contents) };
        block.map(|block| Self(Some(block)))
    }

    pub fn start(&self) -> *mut u8 {
        self.0.as_ref().expect("a lease has its block until it is dropped").start()
    }

    /// The block must come back through [`give`].
    pub(super) fn into_block(mut self) -> Block {
        self.0.take().expect("a lease has its block until it is dropped")
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(give);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_zeroed_on_request_whatever_it_held() {
        let sizes = [100, 11_000, 200_000, 5 << 20];
        for bytes in sizes.into_iter().filter(|&bytes| !cfg!(miri) || bytes < 20_000) {
            let first = Lease::new(bytes, Contents::Any).unwrap();
            // SAFETY: inside the lease.
            unsafe { first.start().write_bytes(7, bytes) };
            drop(first);
            let longer = bytes + bytes / 20;
            let second = Lease::new(longer, Contents::Zeros).unwrap();
            // SAFETY: inside the lease.
            let contents = unsafe { std::slice::from_raw_parts(second.start(), longer) };
            assert!(contents == vec![0; longer]);
        }
    }

    #[test]
    #[cfg_attr(miri, ignore = "Miri stops where a system would refuse")]
    fn an_impossible_size_is_an_error() {
        for bytes in [1 << 60, usize::MAX] {
            let refusal = Lease::new(bytes, Contents::Any).err().unwrap();
            assert_eq!(refusal.kind(), ErrorKind::OutOfMemory);
        }
    }
}
