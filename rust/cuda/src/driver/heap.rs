//! The free ranges of some segments of a GPU's memory. It calls no driver.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};

use nd4rs_core::device::{DeviceAddress, Streams};

pub type Addresses = Range<DeviceAddress>;

/// A free range, by its start.
#[derive(Clone, Copy)]
struct Gap {
    len: u64,
    /// The streams that may still have work on it queued.
    users: Streams,
}

#[derive(Default)]
pub struct Heap {
    /// The driver's allocations, as starts and lengths. They may be adjacent.
    segments: BTreeMap<DeviceAddress, u64>,
    gaps: BTreeMap<DeviceAddress, Gap>,
    by_users_and_len: BTreeSet<(Streams, u64, DeviceAddress)>,
    bytes: u64,
}

impl Heap {
    /// Those of all segments.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Adds a segment whose first `taken` bytes are in use.
    pub fn add(&mut self, segment: Addresses, taken: u64) {
        let len = segment.end - segment.start;
        self.segments.insert(segment.start, len);
        self.bytes += len;
        self.insert(segment.start + taken, Gap { len: len - taken, users: 0 });
    }

    fn insert(&mut self, start: DeviceAddress, gap: Gap) {
        if gap.len > 0 {
            self.gaps.insert(start, gap);
            self.by_users_and_len.insert((gap.users, gap.len, start));
        }
    }

    fn remove(&mut self, start: DeviceAddress) -> Option<Gap> {
        let gap = self.gaps.remove(&start)?;
        self.by_users_and_len.remove(&(gap.users, gap.len, start));
        Some(gap)
    }

    /// The start and the users of the shortest gap of such a length, by preference one that
    /// `stream` can use without waiting.
    pub fn find(
        &self,
        lens: &RangeInclusive<u64>,
        stream: Streams,
    ) -> Option<(DeviceAddress, Streams)> {
        let used_by = |users: Streams| {
            let fitting = (users, *lens.start(), 0)..=(users, *lens.end(), DeviceAddress::MAX);
            self.by_users_and_len.range(fitting).next().map(|&(_, _, start)| (start, users))
        };
        let next_users = |users: &Streams| {
            self.by_users_and_len.range((users.checked_add(1)?, 0, 0)..).next().map(|gap| gap.0)
        };
        used_by(stream).or_else(|| std::iter::successors(Some(0), next_users).find_map(used_by))
    }

    /// Takes the first bytes of a gap, for a stream that is now behind all of the gap's users.
    pub fn cut(&mut self, start: DeviceAddress, len: u64, stream: Streams) {
        let gap = self.remove(start).expect("a gap starts there");
        let users = if gap.users == 0 { 0 } else { stream };
        self.insert(start + len, Gap { len: gap.len - len, users });
    }

    pub fn free(&mut self, mut start: DeviceAddress, len: u64, users: Streams) {
        let mut merged = Gap { len, users };
        let mut absorb = |gap: Gap| {
            merged = Gap { len: merged.len + gap.len, users: merged.users | gap.users };
        };
        if !self.segments.contains_key(&(start + len)) {
            self.remove(start + len).into_iter().for_each(&mut absorb);
        }
        if let Some((&before, &gap)) = self.gaps.range(..start).next_back()
            && before + gap.len == start
            && !self.segments.contains_key(&start)
        {
            self.remove(before);
            absorb(gap);
            start = before;
        }
        self.insert(start, merged);
    }

    /// The starts and lengths of the segments that are wholly free.
    pub fn free_segments(&self) -> impl Iterator<Item = (DeviceAddress, u64)> {
        let segments = self.segments.iter().map(|(&start, &len)| (start, len));
        segments.filter(|(start, len)| self.gaps.get(start).is_some_and(|gap| gap.len == *len))
    }

    /// Takes those out, and returns their starts.
    pub fn remove_free_segments(&mut self) -> Vec<DeviceAddress> {
        let starts: Vec<DeviceAddress> = self.free_segments().map(|(start, _)| start).collect();
        for start in &starts {
            self.remove(*start);
            self.bytes -= self.segments.remove(start).expect("it is a segment");
        }
        starts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn take(heap: &mut Heap, len: u64, stream: Streams) -> Option<(DeviceAddress, Streams)> {
        let found = heap.find(&(len..=u64::MAX), stream)?;
        heap.cut(found.0, len, stream);
        Some(found)
    }

    #[test]
    fn neighbours_merge_with_their_users_but_not_across_segments() {
        let mut heap = Heap::default();
        heap.add(100..130, 10);
        heap.add(130..160, 30);
        assert_eq!(
            [10, 10, 1].map(|len| take(&mut heap, len, 1)),
            [Some((110, 0)), Some((120, 0)), None]
        );
        heap.free(130, 30, 1);
        heap.free(100, 10, 1);
        heap.free(120, 10, 2);
        heap.free(110, 10, 4);
        assert_eq!(take(&mut heap, 31, 1), None);
        assert_eq!(take(&mut heap, 25, 1), Some((130, 1)));
        assert_eq!(take(&mut heap, 20, 8), Some((100, 7)));
        assert_eq!(take(&mut heap, 10, 1), Some((120, 8)));
    }

    #[test]
    fn only_wholly_free_segments_go() {
        let mut heap = Heap::default();
        heap.add(100..130, 10);
        heap.add(130..160, 10);
        heap.free(130, 10, 1);
        assert_eq!((heap.remove_free_segments(), heap.bytes()), (vec![130], 30));
        assert_eq!([21, 20].map(|len| take(&mut heap, len, 1)), [None, Some((110, 0))]);
    }
}
