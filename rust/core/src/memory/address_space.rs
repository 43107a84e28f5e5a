//! Where reservations get their addresses. A free range here has no pages, except for a few whole
//! blocks that the host has filled: the next array of that size is probably the next batch, and
//! would pay a fault for each.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::block::Block;
use super::free_list::{FreeList, Warmth};
use super::limit::limit;
use super::pool;
use super::system::{HUGE_PAGE, page_size};

/// Elsewhere, addresses are charged as memory or pages cannot be given back.
const IS_POSSIBLE: bool = cfg!(target_os = "linux") && !pool::IS_OFF;

const MAPPING: usize = 4 << 30;

/// From this size, rounding up to huge pages wastes little.
const HUGE_FROM: usize = 8 * HUGE_PAGE;

/// Or an eighth of the limit, if that is less.
const MOST_WARM_BYTES: usize = 256 << 20;

static SPARE_BYTES: AtomicUsize = AtomicUsize::new(0);

/// The pages of a warm block that an array has taken and not yet filled. No limit counts them, so
/// they keep their share of [`MOST_WARM_BYTES`] until this is dropped.
pub(super) struct SparePages(usize);

impl SparePages {
    fn new(bytes: usize) -> Self {
        SPARE_BYTES.fetch_add(bytes, Relaxed);
        Self(bytes)
    }
}

impl Drop for SparePages {
    fn drop(&mut self) {
        SPARE_BYTES.fetch_sub(self.0, Relaxed);
    }
}

/// Mappings with one size of page. No two are adjacent, since each is padded.
struct Mappings {
    by_start: BTreeMap<usize, Block>,
    free: FreeList,
}

impl Mappings {
    fn cut(&mut self, capacity: usize, page: usize) -> Option<Block> {
        let start = self.free.best_fit(capacity).or_else(|| self.add(capacity, page))?;
        let around = self.free.remove_at(start).expect("the range is free");
        if around.len() > capacity {
            self.free.insert(start + capacity..around.end, Warmth::Cold);
        }
        let (_, mapping) = self.by_start.range(..=start).next_back().expect("it is in a mapping");
        Some(mapping.part(start..start + capacity))
    }

    fn add(&mut self, capacity: usize, page: usize) -> Option<usize> {
        let mapping = Block::reserve(capacity.max(MAPPING), page)?;
        let addresses = mapping.addresses();
        self.by_start.insert(addresses.start, mapping);
        self.free.insert(addresses.clone(), Warmth::Cold);
        Some(addresses.start)
    }

    fn free(&mut self, block: &Block) {
        let own = block.addresses();
        let start = self.free.remove_at(own.start - 1).map_or(own.start, |before| before.start);
        let end = self.free.remove_at(own.end).map_or(own.end, |after| after.end);
        self.free.insert(start..end, Warmth::Cold);
    }

    fn drop_unused(&mut self) {
        self.by_start.retain(|&start, mapping| match self.free.remove_at(start) {
            Some(free) if free == mapping.addresses() => false,
            free => {
                free.into_iter().for_each(|free| self.free.insert(free, Warmth::Cold));
                true
            }
        });
    }
}

struct Space {
    /// With ordinary pages, and with huge ones.
    mappings: [Mappings; 2],
    warm_by_capacity: BTreeMap<usize, Vec<Block>>,
    warm_bytes: usize,
}

impl Space {
    fn mappings_for(&mut self, capacity: usize) -> &mut Mappings {
        &mut self.mappings[usize::from(capacity >= HUGE_FROM)]
    }
}

fn lock() -> MutexGuard<'static, Space> {
    static SPACE: Mutex<Space> = Mutex::new(Space {
        mappings: [const { Mappings { by_start: BTreeMap::new(), free: FreeList::new() } }; 2],
        warm_by_capacity: BTreeMap::new(),
        warm_bytes: 0,
    });
    SPACE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns a block, and its pages if it has them. There is none for less than a page, or if the
/// system gives no addresses.
pub(super) fn take(bytes: usize) -> Option<(Block, Option<SparePages>)> {
    if !IS_POSSIBLE || bytes < page_size() {
        return None;
    }
    let in_pages = bytes.checked_next_multiple_of(page_size())?;
    let page = if in_pages < HUGE_FROM { page_size() } else { HUGE_PAGE };
    let capacity = in_pages.checked_next_multiple_of(page)?;
    let mut space = lock();
    if let Some(block) = space.warm_by_capacity.get_mut(&capacity).and_then(Vec::pop) {
        space.warm_bytes -= capacity;
        return Some((block, Some(SparePages::new(capacity))));
    }
    space.mappings_for(capacity).cut(capacity, page).map(|block| (block, None))
}

pub(super) fn give_untouched(block: Block) {
    lock().mappings_for(block.capacity()).free(&block);
}

/// Takes back a block that may have some pages.
///
/// # Safety
/// The contents are dead, and no Rust reference to them exists.
pub(super) unsafe fn discard(block: Block) {
    // SAFETY: the caller's guarantee.
    unsafe { block.discard_pages() };
    give_untouched(block);
}

/// Takes back a block that has all its pages.
///
/// # Safety
/// As for [`discard`].
pub(super) unsafe fn give_warm(block: Block) {
    let (capacity, mut space) = (block.capacity(), lock());
    let most = MOST_WARM_BYTES.min(limit() / 8).saturating_sub(SPARE_BYTES.load(Relaxed));
    let mut excess = Vec::new();
    if space.warm_bytes + capacity > most {
        // Other sizes may be those of a phase that is over.
        space.warm_by_capacity.retain(|&size, blocks| {
            if size != capacity && capacity <= most {
                excess.append(blocks);
            }
            !blocks.is_empty()
        });
        space.warm_bytes -= excess.iter().map(Block::capacity).sum::<usize>();
    }
    if space.warm_bytes + capacity > most {
        excess.push(block);
    } else {
        space.warm_bytes += capacity;
        space.warm_by_capacity.entry(capacity).or_default().push(block);
    }
    drop(space);
    // SAFETY: each block came here with the caller's guarantee.
    excess.into_iter().for_each(|block| unsafe { discard(block) });
}

/// Gives the warm blocks' pages and the unused mappings back to the system.
pub(super) fn trim() {
    let mut space = lock();
    space.warm_bytes = 0;
    let warm = std::mem::take(&mut space.warm_by_capacity);
    drop(space);
    // SAFETY: each block came through `give_warm`.
    warm.into_values().flatten().for_each(|block| unsafe { discard(block) });
    lock().mappings.iter_mut().for_each(Mappings::drop_unused);
}
