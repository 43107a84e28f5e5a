//! The threshold format: a header, then `i + 1` for each element that gave up `t`, or `-(i + 1)` if
//! it gave up `-t`.
//!
//! A message's length depends on the data, so encoding has two steps. [`mark`] reads the array once
//! and counts; [`take`] fills a message of the right length, and touches only the marked elements.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use nd4rs_core::{DType, Element, Output, Result, View, ensure};
use nd4rs_host::{Host, simd};

use crate::bits::{MASK_BITS, mask_of, set_bits};
use crate::header::{Format, HEADER_WORDS, Header, check_message, check_source, check_words};
use crate::packed::{Packed, check_disjoint};
use crate::real::{Real, with_real};
use crate::tasks::{self, TASK_LEN};

const MARK_WORDS_PER_TASK: usize = TASK_LEN / MASK_BITS;

/// Entries in one task of the decoder. Each is likely to miss the cache, so far fewer than
/// [`TASK_LEN`] are worth one.
const ENTRIES_PER_TASK: usize = 8 << 10;

/// How many entries ahead the decoder asks for an element, which is about as many misses as a core
/// can have pending.
const PREFETCH_DISTANCE: usize = 32;

/// The LONGs that hold one mark for each of `len` elements.
pub fn mark_words(len: usize) -> usize {
    len.div_ceil(MASK_BITS)
}

/// Marks the elements whose magnitude reaches the threshold, and counts them.
pub fn mark(host: &Host, values: View, threshold: f32, marks: Output) -> Result<usize> {
    check_mark(values, threshold, marks.view())?;
    let (packed, marks) = (Packed::new(host, values)?, Packed::new(host, marks)?);
    with_real!(values.dtype(), T => {
        marks.change(host, |marks| mark_all::<T>(host, packed.elements(), threshold, marks))
    })
}

/// Checks the operands of [`mark`].
pub fn check_mark(values: View, threshold: f32, marks: View) -> Result<()> {
    check_source(values, threshold)?;
    check_marks(marks, values)?;
    check_disjoint(marks, values)
}

/// Fills `words` with a message of as many of the first marked elements as it has room for, and
/// leaves their residual.
pub fn take(host: &Host, values: Output, threshold: f32, marks: View, words: Output) -> Result<()> {
    let header = check_take(values.view(), threshold, marks, words.view())?;
    let packed = Packed::new(host, values)?;
    let marks = Packed::new(host, marks)?;
    let words = Packed::new(host, words)?;
    let marks = marks.elements::<i64>();
    let spare_bits = marks.len() * MASK_BITS - values.len();
    ensure!(
        marks.last().is_none_or(|last| last.leading_zeros() as usize >= spare_bits),
        "a mark lies past the values"
    );
    let counts = count_by_task(marks);
    ensure!(header.count <= counts.iter().sum(), "fewer than {} elements are marked", header.count);
    words.change(host, |words| {
        let entries = header.write(words);
        with_real!(values.dtype(), T => {
            packed.change(host, |values| {
                take_all::<T>(host, values, threshold, marks, &counts, entries);
            })
        })
    })?
}

/// Checks the operands of [`take`] without reading them, and returns the header that it would
/// write.
pub fn check_take(values: View, threshold: f32, marks: View, words: View) -> Result<Header> {
    check_source(values, threshold)?;
    check_marks(marks, values)?;
    check_words(words)?;
    for (written, other) in [(values, marks), (values, words), (words, marks)] {
        check_disjoint(written, other)?;
    }
    ensure!(words.len() >= HEADER_WORDS, "there is no room for a header");
    let count = words.len() - HEADER_WORDS;
    Ok(Header { count, len: values.len(), threshold, format: Format::Threshold })
}

/// Checks a message as [`decode`] would, without decoding it or reading `target`.
pub fn check(host: &Host, words: View, target: View) -> Result<()> {
    check_message(words, target)?;
    Message::read(Packed::new(host, words)?.elements(), target.len()).map(drop)
}

/// Adds a message to `target`. Its entries may come in any order, as nd4j-native's threads leave
/// them.
pub fn decode(host: &Host, words: View, target: Output) -> Result<()> {
    check_message(words, target.view())?;
    let (words, packed) = (Packed::new(host, words)?, Packed::new(host, target)?);
    let message = Message::read(words.elements(), target.len())?;
    with_real!(target.dtype(), T => packed.change(host, |target| message.add_to::<T>(host, target)))
}

fn check_marks(marks: View, values: View) -> Result<()> {
    let needed = mark_words(values.len());
    ensure!(
        marks.dtype() == DType::I64 && marks.len() == needed,
        "the marks must be {needed} LONGs"
    );
    Ok(())
}

fn mark_all<T: Real>(host: &Host, values: &[T], threshold: f32, marks: &mut [i64]) -> usize {
    let threshold: T = threshold.convert();
    let total = AtomicUsize::new(0);
    tasks::for_each(
        host,
        values.chunks(TASK_LEN).zip(marks.chunks_mut(MARK_WORDS_PER_TASK)),
        #[inline(always)]
        |(values, marks)| {
            let mut count = 0;
            for (run, word) in values.chunks(MASK_BITS).zip(marks) {
                *word = mask_of(run, |value| value.magnitude().reaches(threshold)).cast_signed();
                count += word.count_ones() as usize;
            }
            total.fetch_add(count, Relaxed);
        },
    );
    total.into_inner()
}

fn count_by_task(marks: &[i64]) -> Vec<usize> {
    let count = |marks: &[i64]| {
        simd::dispatch(
            #[inline(always)]
            || marks.iter().map(|word| word.count_ones() as usize).sum(),
        )
    };
    marks.chunks(MARK_WORDS_PER_TASK).map(count).collect()
}

fn take_all<T: Real>(
    host: &Host,
    values: &mut [T],
    threshold: f32,
    marks: &[i64],
    counts: &[usize],
    mut entries: &mut [i32],
) {
    let threshold: T = threshold.convert();
    let shares = counts
        .iter()
        .map(|&count| entries.split_off_mut(..count.min(entries.len())).unwrap_or_default());
    tasks::for_each(
        host,
        values.chunks_mut(TASK_LEN).zip(marks.chunks(MARK_WORDS_PER_TASK)).zip(shares).enumerate(),
        #[inline(always)]
        |(task, ((values, marks), entries))| {
            // Listing the places first keeps mispredicted branches out of the loop that waits for
            // memory.
            list_places(marks, entries);
            let changes = [threshold, -threshold];
            for entry in entries {
                let value = &mut values[*entry as usize];
                let is_positive = value.reaches(threshold);
                *value = *value + changes[usize::from(is_positive)];
                *entry = (*entry + (task * TASK_LEN) as i32 + 1) * (2 * i32::from(is_positive) - 1);
            }
        },
    );
}

/// Fills `places` with those of the first marks.
#[inline(always)]
fn list_places(marks: &[i64], places: &mut [i32]) {
    let mut places = places.iter_mut();
    for (group, words) in marks.chunks(MASK_BITS).enumerate() {
        for word in set_bits(mask_of(words, |word| word != 0)) {
            for bit in set_bits(words[word].cast_unsigned()) {
                let Some(place) = places.next() else { return };
                *place = ((group * MASK_BITS + word) * MASK_BITS + bit) as i32;
            }
        }
    }
}

/// A message whose every entry lies inside the target.
struct Message<'a> {
    threshold: f32,
    entries: &'a [i32],
    ascends: bool,
}

/// Entry 0 wraps to a position that no array has.
#[inline(always)]
fn position(entry: i32) -> u32 {
    entry.unsigned_abs().wrapping_sub(1)
}

impl<'a> Message<'a> {
    fn read(words: &'a [i32], len: usize) -> Result<Self> {
        let (Header { count, threshold, .. }, entries) =
            Header::read(words, Format::Threshold, len)?;
        ensure!(
            count == entries.len(),
            "the message counts {count} entries, but has {}",
            entries.len()
        );
        let (last, ascends) = simd::dispatch(
            #[inline(always)]
            || {
                let pairs = entries.iter().zip(entries.get(1..).unwrap_or_default());
                let descents: u32 =
                    pairs.map(|(&a, &b)| u32::from(position(a) >= position(b))).sum();
                let candidates =
                    if descents == 0 { &entries[count.saturating_sub(1)..] } else { entries };
                (candidates.iter().fold(0, |last, &entry| position(entry).max(last)), descents == 0)
            },
        );
        let entry = last.wrapping_add(1);
        ensure!(
            count == 0 || (last as usize) < len,
            "the message has an entry of magnitude {entry}, outside 1 to {len}"
        );
        Ok(Self { threshold, entries, ascends })
    }

    fn add_to<T: Real>(&self, host: &Host, mut target: &mut [T]) {
        let threshold: T = self.threshold.convert();
        let changes = [threshold, -threshold];
        // Only ascending entries divide the target among the tasks.
        let per_task = if self.ascends { ENTRIES_PER_TASK } else { usize::MAX };
        let parts = self.entries.chunks(per_task).enumerate().rev().map(|(task, entries)| {
            let start = if task == 0 { 0 } else { position(entries[0]) as usize };
            (entries, start, target.split_off_mut(start..).unwrap_or_default())
        });
        tasks::for_each(
            host,
            parts,
            #[inline(always)]
            |(entries, start, part)| {
                for (i, &entry) in entries.iter().enumerate() {
                    if let Some(&later) = entries.get(i + PREFETCH_DISTANCE) {
                        simd::prefetch(
                            part.as_ptr().wrapping_add(position(later) as usize - start),
                        );
                    }
                    let value = &mut part[position(entry) as usize - start];
                    *value = *value + changes[usize::from(entry < 0)];
                }
            },
        );
    }
}
