//! Which side has the fresh copy of each range. It is per range because a network's parameters, a workspace's arrays
//! and a slab's arrays are all parts of one storage.

use std::ops::Range;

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
    Device,
}

/// The bytes from the end of the span before up to `end`.
#[derive(Clone, Copy)]
struct Span {
    end: usize,
    /// For each side, the write that its copy reflects.
    ticks: [u64; 2],
}

impl Span {
    fn is_fresh(&self, side: Side) -> bool {
        self.ticks[side as usize] >= self.ticks[1 - side as usize]
    }
}

pub struct Ticks {
    spans: Vec<Span>,
    clock: u64,
}

impl Ticks {
    /// Starts with all of `len` bytes fresh on the host only.
    pub fn new(len: usize) -> Self {
        Self { spans: vec![Span { end: len, ticks: [1, 0] }], clock: 1 }
    }

    /// Makes `range` usable on `side`, calling `fetch` for each part that must be copied there first.
    pub fn acquire(
        &mut self,
        side: Side,
        range: Range<usize>,
        intent: Intent,
        mut fetch: impl FnMut(Range<usize>) -> Result<()>,
    ) -> Result<()> {
        let (first, end) = (self.split_at(range.start), self.split_at(range.end));
        self.clock += 1;
        let mut start = range.start;
        for span in &mut self.spans[first..end] {
            if intent != Intent::Overwrite && !span.is_fresh(side) {
                fetch(start..span.end)?;
                span.ticks[side as usize] = span.ticks[1 - side as usize];
            }
            if intent != Intent::Read {
                span.ticks[side as usize] = self.clock;
            }
            start = span.end;
        }
        self.merge_alike();
        Ok(())
    }

    pub fn is_fresh(&self, side: Side, range: Range<usize>) -> bool {
        let first = self.spans.partition_point(|span| span.end <= range.start);
        let last = self.spans.partition_point(|span| span.end < range.end);
        range.is_empty() || self.spans.iter().take(last + 1).skip(first).all(|span| span.is_fresh(side))
    }

    pub fn is_fresh_everywhere(&self, side: Side) -> bool {
        self.spans.iter().all(|span| span.is_fresh(side))
    }

    pub fn is_fresh_anywhere(&self, side: Side) -> bool {
        self.spans.iter().any(|span| span.is_fresh(side))
    }

    /// Puts a boundary at `offset`, and returns the number of spans before it.
    fn split_at(&mut self, offset: usize) -> usize {
        let before = self.spans.partition_point(|span| span.end <= offset);
        let is_boundary = offset == 0 || (before > 0 && self.spans[before - 1].end == offset);
        if is_boundary {
            return before;
        }
        self.spans.insert(before, Span { end: offset, ..self.spans[before] });
        before + 1
    }

    fn merge_alike(&mut self) {
        self.spans.dedup_by(|next, kept| {
            let alike = [Side::Host, Side::Device].iter().all(|&side| next.is_fresh(side) == kept.is_fresh(side));
            if alike {
                kept.end = next.end;
            }
            alike
        });
    }
}
