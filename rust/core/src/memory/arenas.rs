//! Cuts blocks from a few large mappings, since a process may have only some 65,000 of them.
//!
//! Free ranges merge, so memory that one size has left serves any other without a page fault. A
//! byte for each page says whether it is resident, and for how long it has been idle.

use std::collections::BTreeMap;
use std::ops::Range;

use super::block::Block;
use super::free_list::{FreeList, Warmth};

/// A page's state: the system has it.
const ABSENT: u8 = 0;
/// A page's state: resident and wholly free. Each aging adds one, up to [`OLDEST`].
pub(super) const JUST_FREED: u8 = 1;
const OLDEST: u8 = BUSY - 1;
/// A page's state: some of it is in a block.
const BUSY: u8 = u8::MAX;

/// Arenas double between these sizes, so that a small program asks for few addresses and a large
/// one for few mappings. A larger block gets an arena of its own size.
const SMALLEST_ARENA: usize = 64 << 20;
const LARGEST_ARENA: usize = 1 << 30;

/// An arena has room for at least this many blocks like its first, if that is not too large.
const BLOCKS_PER_ARENA: usize = 4;

fn is_idle(state: u8) -> bool {
    (JUST_FREED..=OLDEST).contains(&state)
}

struct Arena {
    whole: Block,
    page_bits: u32,
    pages: Vec<u8>,
    /// False once the system has kept the contents of a page that it was given back.
    absent_pages_are_zeros: bool,
}

impl Arena {
    fn page_of(&self, address: usize) -> usize {
        (address - self.whole.addresses().start) >> self.page_bits
    }

    fn pages_touching(&self, range: &Range<usize>) -> Range<usize> {
        self.page_of(range.start)..self.page_of(range.end - 1) + 1
    }

    fn pages_within(&self, range: &Range<usize>) -> Range<usize> {
        self.page_of(range.start + (1 << self.page_bits) - 1)..self.page_of(range.end)
    }

    fn addresses_of(&self, pages: Range<usize>) -> Range<usize> {
        let address = |page: usize| self.whole.addresses().start + (page << self.page_bits);
        address(pages.start)..address(pages.end)
    }

    fn list_as_free(&self, range: Range<usize>, free: &mut FreeList) {
        if range.is_empty() {
            return;
        }
        // The first page may be resident only for a neighbour's sake.
        let first_whole =
            self.pages[..self.page_of(range.end)].get(self.pages_within(&range).start);
        let warmth = if first_whole == Some(&ABSENT) { Warmth::Cold } else { Warmth::Warm };
        free.insert(range, warmth);
    }
}

/// A block that has just been cut.
pub(super) struct Cut {
    pub block: Block,
    /// Past this many bytes it holds zeros.
    pub stale_bytes: usize,
    /// The bytes of the pages that the system has yet to supply.
    pub absent_bytes: usize,
}

pub(super) struct Arenas {
    page: usize,
    by_start: BTreeMap<usize, Arena>,
    free: FreeList,
    idle_bytes: usize,
}

fn arena_at(by_start: &mut BTreeMap<usize, Arena>, address: usize) -> &mut Arena {
    by_start.range_mut(..=address).next_back().expect("the address is in an arena").1
}

impl Arenas {
    /// Memory comes and goes in pages of this size, a power of two and at least the system's.
    pub const fn new(page: usize) -> Self {
        Self { page, by_start: BTreeMap::new(), free: FreeList::new(), idle_bytes: 0 }
    }

    /// The bytes of the pages that are resident and wholly free.
    pub fn idle_bytes(&self) -> usize {
        self.idle_bytes
    }

    /// Fails only if the system has no more addresses to give. The capacity is not zero.
    pub fn cut(&mut self, capacity: usize) -> Option<Cut> {
        let start = self.free.best_fit(capacity).or_else(|| self.add_arena(capacity))?;
        Some(self.occupy(start..start + capacity))
    }

    fn add_arena(&mut self, capacity: usize) -> Option<usize> {
        let mapped: usize = self.by_start.values().map(|arena| arena.whole.capacity()).sum();
        let roomy = mapped.max(capacity.saturating_mul(BLOCKS_PER_ARENA));
        let sizes = [roomy.clamp(SMALLEST_ARENA, LARGEST_ARENA), SMALLEST_ARENA, 0];
        let whole = sizes.into_iter().find_map(|size| {
            Block::map(size.max(capacity).checked_next_multiple_of(self.page)?, self.page)
        })?;
        let addresses = whole.addresses();
        let pages = vec![ABSENT; addresses.len() / self.page];
        let arena =
            Arena { whole, page_bits: self.page.ilog2(), pages, absent_pages_are_zeros: true };
        self.by_start.insert(addresses.start, arena);
        self.free.insert(addresses.clone(), Warmth::Cold);
        Some(addresses.start)
    }

    /// Makes a block of addresses that are free.
    fn occupy(&mut self, range: Range<usize>) -> Cut {
        let arena = arena_at(&mut self.by_start, range.start);
        let touched = arena.pages_touching(&range);
        let states = &mut arena.pages[touched.clone()];
        let resident_pages = states.iter().rposition(|&state| state != ABSENT).map_or(0, |i| i + 1);
        let absent_bytes = self.page * states.iter().filter(|&&state| state == ABSENT).count();
        self.idle_bytes -= self.page * states.iter().filter(|&&state| is_idle(state)).count();
        states.fill(BUSY);

        let around = self.free.remove_at(range.start).expect("the range is free");
        arena.list_as_free(around.start..range.start, &mut self.free);
        arena.list_as_free(range.end..around.end, &mut self.free);

        let resident = arena.addresses_of(touched.start..touched.start + resident_pages);
        let stale_end = if arena.absent_pages_are_zeros { resident.end } else { range.end };
        let stale_bytes = stale_end.clamp(range.start, range.end) - range.start;
        Cut { block: arena.whole.part(range), stale_bytes, absent_bytes }
    }

    /// Takes a block back, and returns the addresses of the pages that this leaves idle.
    pub fn free(&mut self, block: &Block) -> Range<usize> {
        let (idle, _) = self.vacate(block.addresses(), JUST_FREED);
        self.idle_bytes += idle.len();
        idle
    }

    /// Returns the pages that get the state, and the free range that the block has become part of.
    fn vacate(&mut self, range: Range<usize>, state: u8) -> (Range<usize>, Range<usize>) {
        let arena = arena_at(&mut self.by_start, range.start);
        // Mappings can be adjacent, but a block must lie in one.
        let bounds = arena.whole.addresses();
        let mut absorb = |at: usize| bounds.contains(&at).then(|| self.free.remove_at(at))?;
        let start = absorb(range.start - 1).map_or(range.start, |before| before.start);
        let end = absorb(range.end).map_or(range.end, |after| after.end);

        let (touched, free) = (arena.pages_touching(&range), arena.pages_within(&(start..end)));
        let first = touched.start.max(free.start);
        let vacated = first..touched.end.min(free.end).max(first);
        arena.pages[vacated.clone()].fill(state);
        arena.list_as_free(start..end, &mut self.free);
        (arena.addresses_of(vacated), start..end)
    }

    pub fn age(&mut self) {
        if self.idle_bytes > 0 {
            let states = self.by_start.values_mut().flat_map(|arena| &mut arena.pages);
            states.for_each(|state| *state += u8::from((JUST_FREED..OLDEST).contains(state)));
        }
    }

    /// Finds the highest run of pages below an address that have been idle to this age, and returns
    /// as much of its top as covers `most` bytes.
    pub fn find_idle(&self, below: usize, age: u8, most: usize) -> Option<Range<usize>> {
        let is_old = |state: &u8| (age..=OLDEST).contains(state);
        let arenas = self.by_start.range(..below).rev().filter(|_| self.idle_bytes > 0);
        arenas.map(|(_, arena)| arena).find_map(|arena| {
            let states = &arena.pages[..arena.page_of(below.min(arena.whole.addresses().end))];
            let end = states.iter().rposition(is_old)? + 1;
            let run = states[..end].iter().rev().take(most.div_ceil(self.page));
            Some(arena.addresses_of(end - run.take_while(|state| is_old(state)).count()..end))
        })
    }

    /// Sets idle pages aside, so that they can be discarded with no lock held.
    pub fn withdraw(&mut self, idle: Range<usize>) -> Block {
        self.occupy(idle).block
    }

    /// Takes back withdrawn pages that have been discarded. An arena with nothing left is let go.
    pub fn restore(&mut self, discarded: &Block, are_zeros: bool) {
        let (_, free) = self.vacate(discarded.addresses(), ABSENT);
        let arena = arena_at(&mut self.by_start, free.start);
        arena.absent_pages_are_zeros &= are_zeros;
        if free == arena.whole.addresses() && arena.pages.iter().all(|&state| state == ABSENT) {
            self.free.remove_at(free.start);
            self.by_start.remove(&free.start);
        }
    }
}

#[cfg(all(test, not(miri)))]
mod tests;
