//! Puts that add or remove an entry. Each would move all the entries after it, so they wait and are
//! made together.

use std::collections::{BTreeMap, BTreeSet};

use nd4rs_core::memory::scratch;
use nd4rs_core::{Dims, Element, Result};

use crate::Entries;
use crate::buffer::Buffer;
use crate::stored::{with_indices, with_values};

/// Edits may wait until there is one for this many entries, which bounds both their memory and the
/// moves that each costs.
const ENTRIES_PER_EDIT: usize = 32;
const ALWAYS_ALLOWED: usize = 64;

#[derive(Default)]
pub struct Edits {
    /// New entries, by their coordinates.
    pub insertions: BTreeMap<Dims, f64>,
    /// The positions of stored entries that are to go. Their values are zero meanwhile.
    pub removals: BTreeSet<usize>,
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.insertions.is_empty() && self.removals.is_empty()
    }

    pub fn are_due(&self, entries: &Entries) -> bool {
        let moved = entries.nnz() + entries.pointers.as_ref().map_or(0, |pointers| pointers.len());
        self.insertions.len() + self.removals.len() >= ALWAYS_ALLOWED.max(moved / ENTRIES_PER_EDIT)
    }

    /// If the buffers cannot grow, the edits go on waiting.
    pub fn apply(&mut self, entries: &mut Entries) -> Result<()> {
        let needed = entries.nnz() - self.removals.len() + self.insertions.len();
        with_values!(&mut entries.values, values => values.reserve(needed))?;
        entries
            .axes
            .iter_mut()
            .try_for_each(|axis| with_indices!(axis, indices => indices.reserve(needed)))?;
        let mut positions = scratch::with_capacity(self.removals.len().max(self.insertions.len()))?;
        let Self { insertions, removals } = std::mem::take(self);
        positions.extend(removals);
        remove(entries, &positions);
        positions.clear();
        insert(entries, &insertions, positions);
        Ok(())
    }
}

fn remove(entries: &mut Entries, positions: &[usize]) {
    with_values!(&mut entries.values, values => close_gaps(values, positions));
    entries
        .axes
        .iter_mut()
        .for_each(|axis| with_indices!(axis, indices => close_gaps(indices, positions)));
    if let Some(pointers) = &mut entries.pointers {
        let mut before = 0;
        for pointer in pointers.iter_mut() {
            before += positions[before..]
                .iter()
                .take_while(|&&position| position < *pointer as usize)
                .count();
            *pointer -= before as i64;
        }
    }
}

/// `places` is empty, and has room for the insertions.
fn insert(entries: &mut Entries, insertions: &BTreeMap<Dims, f64>, mut places: Vec<usize>) {
    let place = |index: &Dims| entries.find(index).expect_err("only a missing entry is inserted");
    places.extend(insertions.keys().map(place));
    with_values!(&mut entries.values, values => {
        open_gaps(values, &places, insertions.values().copied())
    });
    for (indices, axis) in entries.axes.iter_mut().zip(usize::from(entries.pointers.is_some())..) {
        with_indices!(indices, indices => {
            open_gaps(indices, &places, insertions.keys().map(|index| index[axis] as i64))
        });
    }
    if let Some(pointers) = &mut entries.pointers {
        let (mut rows, mut before) = (insertions.keys().map(|index| index[0]).peekable(), 0);
        for (row, pointer) in pointers.iter_mut().enumerate() {
            while rows.next_if(|&inserted| inserted < row).is_some() {
                before += 1;
            }
            *pointer += before;
        }
    }
}

fn close_gaps<T: Element>(buffer: &mut Buffer<T>, positions: &[usize]) {
    let len = buffer.len();
    for (earlier, &position) in positions.iter().enumerate() {
        let end = positions.get(earlier + 1).copied().unwrap_or(len);
        buffer.copy_within(position + 1..end, position - earlier);
    }
    buffer.set_len(len - positions.len());
}

/// Puts each item before the element that is now at its place.
fn open_gaps<T: Element, S: Element>(
    buffer: &mut Buffer<T>,
    places: &[usize],
    items: impl DoubleEndedIterator<Item = S>,
) {
    let mut end = buffer.len();
    buffer.set_len(end + places.len());
    for ((earlier, &place), item) in places.iter().enumerate().rev().zip(items.rev()) {
        buffer.copy_within(place..end, place + earlier + 1);
        buffer[place + earlier] = item.convert();
        end = place;
    }
}
