//! Which sides have the fresh copy of each range. It is per range because a network's parameters, a
//! workspace's arrays and a slab's arrays are all parts of one storage.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::Contents;
use crate::device::Streams;
use crate::{Result, invalid};

/// What an access does to a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    Read = 0,
    /// Changes some of it, or needs the old values.
    Write = 1,
    /// Replaces all of it, so that the old values need not be brought over.
    Overwrite = 2,
}

impl Intent {
    #[inline]
    pub fn from_code(code: i64) -> Result<Self> {
        match code {
            0 => Ok(Self::Read),
            1 => Ok(Self::Write),
            2 => Ok(Self::Overwrite),
            _ => Err(invalid!("{code} is not an intent")),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Host,
    /// By id.
    Device(usize),
}

impl Side {
    fn bit(self) -> u32 {
        match self {
            Self::Host => 1,
            Self::Device(id) => 2 << id,
        }
    }
}

/// What is known of some bytes.
#[derive(Clone, Copy, PartialEq)]
pub struct State {
    /// A bit for each side.
    fresh: u32,
    /// Contents that any side can make for itself, without a copy.
    pub blank: Option<Contents>,
    /// The stream that last wrote a device's copy. There are several if their launches overlapped.
    pub writer: Streams,
    /// That stream, and those that have read since.
    pub users: Streams,
    /// The streams that have waited for the last write since it was queued, and need not again.
    pub behind: Streams,
}

impl State {
    pub fn is_fresh(&self, side: Side) -> bool {
        self.fresh & side.bit() != 0
    }

    /// The id of a device that has the contents.
    pub fn fresh_device(&self) -> Option<usize> {
        (self.fresh > 1).then(|| (self.fresh >> 1).trailing_zeros() as usize)
    }

    pub fn copied_to(&mut self, side: Side) {
        self.fresh |= side.bit();
    }

    pub fn written_on(&mut self, side: Side) {
        (self.fresh, self.blank) = (side.bit(), None);
    }

    pub fn blanked(&mut self, contents: Contents) {
        (self.fresh, self.blank) = (0, Some(contents));
    }
}

/// The bytes from the end of the span before up to `end`.
#[derive(Clone, Copy)]
struct Span {
    end: usize,
    state: State,
}

/// Bytes by what the host must do about them, so that no access has to look at every span.
#[derive(Default)]
struct Totals {
    stale_on_host: usize,
    /// Fresh on a device, or blank.
    elsewhere: usize,
}

impl Totals {
    fn note_change(&mut self, bytes: usize, old: &State, new: &State) {
        let stale = |state: &State| bytes * usize::from(!state.is_fresh(Side::Host));
        let elsewhere = |state: &State| {
            bytes * usize::from(state.fresh_device().is_some() || state.blank.is_some())
        };
        self.stale_on_host = self.stale_on_host - stale(old) + stale(new);
        self.elsewhere = self.elsewhere - elsewhere(old) + elsewhere(new);
    }
}

pub struct Ticks {
    /// No two neighbours have the same state.
    spans: SmallVec<[Span; 1]>,
    totals: Totals,
}

impl Ticks {
    /// Starts with all of `len` bytes fresh on the host only.
    pub fn new(len: usize) -> Self {
        let state = State { fresh: Side::Host.bit(), blank: None, writer: 0, users: 0, behind: 0 };
        Self { spans: smallvec![Span { end: len, state }], totals: Totals::default() }
    }

    /// Lets `change` see and alter each part of `range` that has a state of its own.
    pub fn update(
        &mut self,
        range: Range<usize>,
        mut change: impl FnMut(Range<usize>, &mut State) -> Result<()>,
    ) -> Result<()> {
        let first = self.spans.partition_point(|span| span.end <= range.start);
        let (mut at, mut start, mut outcome) = (first, range.start, Ok(()));
        while start < range.end && outcome.is_ok() {
            let Span { end, state: old } = self.spans[at];
            let (part, mut state) = (start..end.min(range.end), old);
            outcome = change(part.clone(), &mut state);
            start = part.end;
            // Most reads change nothing, and then move no span.
            if state != old {
                self.totals.note_change(part.len(), &old, &state);
                at = self.isolate(at, part);
                self.spans[at].state = state;
            }
            at += 1;
        }
        self.merge_alike(first.saturating_sub(1)..self.spans.len().min(at + 1));
        outcome
    }

    /// Whether the host must ask before it reads some range.
    pub fn has_stale_on_host(&self) -> bool {
        self.totals.stale_on_host > 0
    }

    /// Whether some range is fresh on a device, or blank.
    pub fn has_data_elsewhere(&self) -> bool {
        self.totals.elsewhere > 0
    }

    pub fn is_fresh(&self, side: Side, range: Range<usize>) -> bool {
        self.all_of(range, |state| state.is_fresh(side))
    }

    pub fn is_blank_zeros(&self, range: Range<usize>) -> bool {
        self.all_of(range, |state| state.blank == Some(Contents::Zeros))
    }

    fn all_of(&self, range: Range<usize>, holds: impl Fn(&State) -> bool) -> bool {
        let first = self.spans.partition_point(|span| span.end <= range.start);
        let last = self.spans.partition_point(|span| span.end < range.end);
        range.is_empty()
            || self.spans.iter().take(last + 1).skip(first).all(|span| holds(&span.state))
    }

    pub fn states(&self) -> impl Iterator<Item = &State> {
        self.spans.iter().map(|span| &span.state)
    }

    /// Makes a part of the span at this index a span of its own, and returns that one's index.
    fn isolate(&mut self, mut at: usize, part: Range<usize>) -> usize {
        let span = self.spans[at];
        let start = at.checked_sub(1).map_or(0, |before| self.spans[before].end);
        if start < part.start {
            self.spans.insert(at, Span { end: part.start, ..span });
            at += 1;
        }
        if part.end < span.end {
            self.spans.insert(at, Span { end: part.end, ..span });
        }
        at
    }

    fn merge_alike(&mut self, indices: Range<usize>) {
        let mut kept = indices.start;
        for next in indices.start + 1..indices.end {
            kept += usize::from(self.spans[next].state != self.spans[kept].state);
            self.spans[kept] = self.spans[next];
        }
        if kept + 1 < indices.end {
            self.spans.drain(kept + 1..indices.end);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_stay_as_few_as_the_states_of_the_bytes_allow() {
        const LEN: usize = 40;
        let (mut ticks, mut random) = (Ticks::new(LEN), fastrand::Rng::with_seed(1));
        let mut bytes = [ticks.spans[0].state; LEN];
        for _ in 0..if cfg!(miri) { 50 } else { 5000 } {
            let (start, action) = (random.usize(..=LEN), random.u8(..4));
            let range = start..random.usize(start..=LEN);
            let change = |state: &mut State| match action {
                0 => state.written_on(Side::Host),
                1 => state.written_on(Side::Device(0)),
                2 => state.copied_to(Side::Host),
                _ => state.blanked(Contents::Zeros),
            };
            bytes[range.clone()].iter_mut().for_each(change);
            let apply = |_, state: &mut State| {
                change(state);
                Ok(())
            };
            ticks.update(range, apply).unwrap();
            let ends = (1..=LEN).filter(|&end| bytes.get(end) != Some(&bytes[end - 1]));
            let spans = ticks.spans.iter().map(|span| (span.end, span.state));
            assert!(spans.eq(ends.map(|end| (end, bytes[end - 1]))));
            let stale = bytes.iter().filter(|state| !state.is_fresh(Side::Host)).count();
            let only_on_host =
                bytes.iter().filter(|it| it.fresh == 1 && it.blank.is_none()).count();
            assert_eq!(
                (ticks.totals.stale_on_host, ticks.totals.elsewhere),
                (stale, LEN - only_on_host)
            );
        }
    }
}
