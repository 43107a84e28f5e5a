//! Free ranges of addresses, found by place or by best fit.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// Whether a range starts with memory that is resident. Those that do are used first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Warmth {
    Warm,
    Cold,
}

pub(super) struct FreeList {
    by_start: BTreeMap<usize, (usize, Warmth)>,
    by_len: BTreeSet<(Warmth, usize, usize)>,
}

impl FreeList {
    pub const fn new() -> Self {
        Self { by_start: BTreeMap::new(), by_len: BTreeSet::new() }
    }

    pub fn insert(&mut self, range: Range<usize>, warmth: Warmth) {
        self.by_start.insert(range.start, (range.len(), warmth));
        self.by_len.insert((warmth, range.len(), range.start));
    }

    /// Removes the range that holds an address, if there is one.
    pub fn remove_at(&mut self, address: usize) -> Option<Range<usize>> {
        let (&start, &(len, warmth)) = self.by_start.range(..=address).next_back()?;
        (address < start + len).then(|| {
            self.by_start.remove(&start);
            self.by_len.remove(&(warmth, len, start));
            start..start + len
        })
    }

    /// The start of the shortest range that is long enough, and of those the lowest.
    pub fn best_fit(&self, len: usize) -> Option<usize> {
        [Warmth::Warm, Warmth::Cold].into_iter().find_map(|warmth| {
            let mut fitting = self.by_len.range((warmth, len, 0)..(warmth, usize::MAX, 0));
            fitting.next().map(|&(_, _, start)| start)
        })
    }
}
