//! Which sides have the fresh copy of each range. It is per range because a network's parameters, a
//! workspace's arrays and a slab's arrays are all parts of one storage.

use std::ops::Range;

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
    /// The stream that last wrote a device's copy.
    pub writer: Streams,
    /// That stream, and those that have read since.
    pub users: Streams,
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

pub struct Ticks {
    spans: Vec<Span>,
}

impl Ticks {
    /// Starts with all of `len` bytes fresh on the host only.
    pub fn new(len: usize) -> Self {
        let state = State { fresh: Side::Host.bit(), blank: None, writer: 0, users: 0 };
        Self { spans: vec![Span { end: len, state }] }
    }

    /// Lets `change` see and alter each part of `range` that has a state of its own.
    pub fn update(
        &mut self,
        range: Range<usize>,
        mut change: impl FnMut(Range<usize>, &mut State) -> Result<()>,
    ) -> Result<()> {
        let (first, end) = (self.split_at(range.start), self.split_at(range.end));
        let mut start = range.start;
        let outcome = self.spans[first..end].iter_mut().try_for_each(|span| {
            change(std::mem::replace(&mut start, span.end)..span.end, &mut span.state)
        });
        self.merge_alike();
        outcome
    }

    pub fn is_fresh(&self, side: Side, range: Range<usize>) -> bool {
        let first = self.spans.partition_point(|span| span.end <= range.start);
        let last = self.spans.partition_point(|span| span.end < range.end);
        range.is_empty()
            || self.spans.iter().take(last + 1).skip(first).all(|span| span.state.is_fresh(side))
    }

    pub fn states(&self) -> impl Iterator<Item = &State> {
        self.spans.iter().map(|span| &span.state)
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
            let alike = next.state == kept.state;
            if alike {
                kept.end = next.end;
            }
            alike
        });
    }
}
