//! Freed blocks wait here for the next request of their size, because fresh pages cost a fault
//! each.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::block::Block;
use super::limit;
use crate::Result;

/// Up to this size the system allocator is as quick as the pool.
pub(super) const UNPOOLED_UP_TO: usize = 1024;

/// The most bytes that wait in the pool.
const POOL_LIMIT: usize = 160 << 20;

const SIZES_PER_DOUBLING: usize = 4;

/// What a new allocation must hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    Zeros,
    Any,
}

#[derive(Default)]
struct Shelf {
    blocks: Vec<Arc<Block>>,
    last_used: u64,
}

struct Pool {
    shelves: BTreeMap<usize, Shelf>,
    clock: u64,
    bytes: usize,
}

impl Pool {
    const fn new() -> Self {
        Self { shelves: BTreeMap::new(), clock: 0, bytes: 0 }
    }

    fn shelf(&mut self, capacity: usize) -> &mut Shelf {
        self.clock += 1;
        let shelf = self.shelves.entry(capacity).or_default();
        shelf.last_used = self.clock;
        shelf
    }

    fn take(&mut self, capacity: usize) -> Option<Arc<Block>> {
        let block = self.shelf(capacity).blocks.pop()?;
        self.bytes -= capacity;
        Some(block)
    }

    fn put(&mut self, block: Arc<Block>) {
        self.bytes += block.capacity();
        self.shelf(block.capacity()).blocks.push(block);
    }

    /// Removes blocks of the sizes used longest ago, until at most `limit` bytes remain.
    fn evict_down_to(&mut self, limit: usize) -> Vec<Arc<Block>> {
        let mut evicted = Vec::new();
        while self.bytes > limit {
            let stocked = self.shelves.values_mut().filter(|shelf| !shelf.blocks.is_empty());
            let Some(block) =
                stocked.min_by_key(|shelf| shelf.last_used).and_then(|shelf| shelf.blocks.pop())
            else {
                break;
            };
            self.bytes -= block.capacity();
            evicted.push(block);
        }
        evicted
    }
}

static POOL: Mutex<Pool> = Mutex::new(Pool::new());

/// A copy of the pool's size that can be read without its lock.
static POOLED_BYTES: AtomicUsize = AtomicUsize::new(0);

fn with_pool<T>(action: impl FnOnce(&mut Pool) -> T) -> T {
    let mut pool: MutexGuard<Pool> = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    let result = action(&mut pool);
    POOLED_BYTES.store(pool.bytes, Relaxed);
    result
}

fn is_pooled_size(bytes: usize) -> bool {
    (UNPOOLED_UP_TO + 1..=POOL_LIMIT).contains(&bytes) && !cfg!(feature = "exact-memory")
}

/// What waits in the pool makes way for a block that would not fit beside it.
pub(super) fn new_block(capacity: usize) -> Result<Block> {
    Block::new(capacity).or_else(|_| {
        trim_pool();
        Block::new(capacity)
    })
}

pub(super) fn take(bytes: usize, contents: Contents) -> Result<Arc<Block>> {
    if !is_pooled_size(bytes) {
        return new_block(bytes).map(Arc::new);
    }
    let capacity = bytes.next_multiple_of((1 << bytes.ilog2()) / SIZES_PER_DOUBLING);
    let Some(block) = with_pool(|pool| pool.take(capacity)) else {
        return new_block(capacity).map(Arc::new);
    };
    if contents == Contents::Zeros {
        // SAFETY: the block holds at least `bytes`, and has just become ours alone.
        unsafe { block.start().write_bytes(0, bytes) };
    }
    Ok(block)
}

/// Offers a block for reuse. Whoever else still holds it may rely on its addresses, but not on its
/// contents.
pub(super) fn give(block: Arc<Block>) {
    if !is_pooled_size(block.capacity()) {
        return retire(block);
    }
    let evicted = with_pool(|pool| {
        pool.put(block);
        pool.evict_down_to(POOL_LIMIT)
    });
    evicted.into_iter().for_each(retire);
}

fn retire(block: Arc<Block>) {
    if let Err(still_held) = Arc::try_unwrap(block) {
        still_held.discard_pages();
    }
}

/// Returns every pooled block to the system.
pub fn trim_pool() {
    let evicted = with_pool(|pool| pool.evict_down_to(0));
    log::debug!("returning {} pooled blocks to the system", evicted.len());
    evicted.into_iter().for_each(retire);
}

pub fn bytes_pooled() -> usize {
    POOLED_BYTES.load(Relaxed)
}

/// Host bytes that are allocated and not waiting in the pool.
pub fn bytes_in_use() -> usize {
    limit::resident_bytes().saturating_sub(bytes_pooled())
}

/// Scratch memory that goes back to the pool when it is dropped.
pub struct Lease(Option<Arc<Block>>);

impl Lease {
    pub fn new(bytes: usize, contents: Contents) -> Result<Self> {
        take(bytes, contents).map(|block| Self(Some(block)))
    }

    pub fn start(&self) -> *mut u8 {
        self.0.as_ref().expect("a lease has its block until it is dropped").start()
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
    fn a_reused_block_is_zeroed_on_request() {
        let bytes = 11_000;
        let first = Lease::new(bytes, Contents::Any).unwrap();
        let start = first.start();
        // SAFETY: inside the lease.
        unsafe { start.write_bytes(7, bytes) };
        drop(first);
        let second = Lease::new(bytes - 100, Contents::Zeros).unwrap();
        assert_eq!(second.start(), start);
        // SAFETY: inside the lease.
        let reused = unsafe { std::slice::from_raw_parts(start, bytes - 100) };
        assert!(reused.iter().all(|&byte| byte == 0));
    }

    #[test]
    fn eviction_takes_the_size_used_longest_ago() {
        let mut pool = Pool::new();
        for capacity in [2048, 4096, 4096, 8192] {
            pool.put(Arc::new(Block::new(capacity).unwrap()));
        }
        assert!(pool.take(2048).is_some());
        let evicted: Vec<usize> =
            pool.evict_down_to(9000).iter().map(|block| block.capacity()).collect();
        assert_eq!((evicted, pool.bytes), (vec![4096, 4096], 8192));
    }

    #[test]
    #[cfg_attr(miri, ignore = "Miri stops where a system would refuse")]
    fn an_impossible_size_is_an_error() {
        assert_eq!(
            Lease::new(1 << 60, Contents::Any).err().unwrap().kind(),
            crate::ErrorKind::OutOfMemory
        );
    }
}
