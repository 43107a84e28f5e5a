//! Vectors and maps whose size an operand, an argument or a file sets. The standard library's ways
//! of making them know no limit, and abort if the system has no memory; these return an error.

use std::alloc::{Layout, alloc_zeroed};
use std::cmp::Ordering;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use super::limit::{bytes_in_use, ensure_room_for, limit};
use crate::{Element, Error, ErrorKind, Result};

/// A smaller request is bookkeeping, which the limit does not see.
const CHECKED_FROM: usize = 4 << 10;

/// Larger requests take turns, so that two threads cannot both be promised the same room.
const IN_TURN_FROM: usize = 256 << 10;

static TURN: Mutex<()> = Mutex::new(());

/// Whether so many more items fit as things stand. It frees no garbage, and so suits code that has
/// another way.
#[inline]
pub fn has_room_for<T>(count: usize) -> bool {
    count.saturating_mul(size_of::<T>()) <= limit().saturating_sub(bytes_in_use())
}

#[cold]
fn system_refusal(bytes: usize) -> Error {
    Error::new(ErrorKind::OutOfMemory, format_args!("the system cannot allocate {bytes} bytes"))
}

/// Runs `allocate`, which takes `bytes` from the heap, once they fit.
fn within_limit<R>(bytes: usize, allocate: impl FnOnce() -> Option<R>) -> Result<R> {
    let _turn = loop {
        ensure_room_for::<u8>(bytes)?;
        if bytes < IN_TURN_FROM {
            break None;
        }
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        if has_room_for::<u8>(bytes) {
            break Some(turn);
        }
    };
    allocate().ok_or_else(|| system_refusal(bytes))
}

#[inline]
fn is_small<T>(count: usize) -> bool {
    count.saturating_mul(size_of::<T>()) < CHECKED_FROM
}

#[inline(never)]
fn grow<T>(list: &mut Vec<T>, capacity: usize) -> Result<()> {
    let added = capacity - list.len();
    if is_small::<T>(capacity) {
        list.reserve_exact(added);
        return Ok(());
    }
    let bytes = (capacity - list.capacity()).saturating_mul(size_of::<T>());
    within_limit(bytes, || list.try_reserve_exact(added).ok())
}

#[inline]
pub fn with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    if is_small::<T>(capacity) {
        return Ok(Vec::with_capacity(capacity));
    }
    let mut list = Vec::new();
    grow(&mut list, capacity)?;
    Ok(list)
}

/// Makes room for `added` more items. A list that must grow at least doubles.
#[inline]
pub fn reserve<T>(list: &mut Vec<T>, added: usize) -> Result<()> {
    if added <= list.capacity() - list.len() {
        return Ok(());
    }
    grow(list, list.len().saturating_add(added).max(list.capacity().saturating_mul(2)).max(4))
}

#[inline]
pub fn push<T>(list: &mut Vec<T>, item: T) -> Result<()> {
    reserve(list, 1)?;
    list.push(item);
    Ok(())
}

#[inline]
pub fn filled<T: Copy>(value: T, len: usize) -> Result<Vec<T>> {
    let mut list = with_capacity(len)?;
    list.resize(len, value);
    Ok(list)
}

/// Unlike [`filled`], it need not touch fresh pages.
#[inline]
pub fn zeros<T: Element>(len: usize) -> Result<Vec<T>> {
    if is_small::<T>(len) {
        return Ok(vec![T::default(); len]);
    }
    within_limit(len.saturating_mul(size_of::<T>()), || {
        let layout = Layout::array::<T>(len).ok()?;
        // SAFETY: the layout is not empty, since the list is not small.
        let first = unsafe { alloc_zeroed(layout) }.cast::<T>();
        // SAFETY: the global allocator gave room for exactly `len` elements, and zero bytes are a
        // value of every element type.
        (!first.is_null()).then(|| unsafe { Vec::from_raw_parts(first, len, len) })
    })
}

#[inline]
pub fn copy_of<T: Copy>(items: &[T]) -> Result<Vec<T>> {
    let mut list = with_capacity(items.len())?;
    list.extend_from_slice(items);
    Ok(list)
}

/// Takes exactly the room that the items need if their iterator knows their number.
#[inline]
pub fn collect<T>(items: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
    let mut items = items.into_iter();
    let (least, most) = items.size_hint();
    let mut list = with_capacity(least)?;
    if most == Some(least) {
        list.extend(items);
    } else {
        items.try_for_each(|item| push(&mut list, item))?;
    }
    Ok(list)
}

/// As [`collect`], up to the first error.
pub fn try_collect<T>(items: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut items = items.into_iter();
    let mut list = with_capacity(items.size_hint().0)?;
    items.try_for_each(|item| push(&mut list, item?))?;
    Ok(list)
}

/// Makes room for `added` more entries.
#[inline]
pub fn reserve_entries<K: Eq + Hash, V>(map: &mut HashMap<K, V>, added: usize) -> Result<()> {
    if added <= map.capacity() - map.len() { Ok(()) } else { grow_map(map, added) }
}

/// The new table stands beside the old one for a while. Its buckets number a power of two, are at
/// most seven eighths full, and have a control byte each.
#[inline(never)]
fn grow_map<K: Eq + Hash, V>(map: &mut HashMap<K, V>, added: usize) -> Result<()> {
    let buckets = (map.len().saturating_add(added).saturating_mul(8) / 7).next_power_of_two();
    let bytes = buckets.saturating_mul(size_of::<(K, V)>() + 1);
    if bytes >= CHECKED_FROM {
        ensure_room_for::<u8>(bytes)?;
    }
    map.try_reserve(added).map_err(|_| system_refusal(bytes))
}

/// A stable sort, which takes a buffer that may be as long as the items.
pub fn sort_by<T>(items: &mut [T], compare: impl FnMut(&T, &T) -> Ordering) -> Result<()> {
    if !is_small::<T>(items.len()) {
        ensure_room_for::<T>(items.len())?;
    }
    items.sort_by(compare);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_on_either_side_of_the_check_hold_their_items() {
        for len in [0, 3, CHECKED_FROM / 4 + 1] {
            assert_eq!(zeros::<f32>(len).unwrap(), vec![0.0; len]);
            let odd = || (0..2 * len).filter(|number| number % 2 == 1);
            assert_eq!(collect(odd()).unwrap(), Vec::from_iter(odd()));
            assert_eq!(collect(0..len).unwrap().capacity(), len);
        }
    }

    #[test]
    #[cfg_attr(miri, ignore = "Miri stops where a system would refuse")]
    fn an_impossible_size_is_an_error() {
        for len in [1 << 57, usize::MAX] {
            let outcomes = [zeros(len), filled(1_u64, len), collect((0..len).map(|_| 1))];
            for outcome in outcomes {
                assert_eq!(outcome.unwrap_err().kind(), ErrorKind::OutOfMemory);
            }
        }
    }
}
