//! The bitmap format: a header, then a word for each 16 elements, with their value bits below their sign bits.
//!
//! | value bit | sign bit | amount |
//! |---|---|---|
//! | 1 | 0 | `t` |
//! | 1 | 1 | `-t` |
//! | 0 | 1 | `-t / 2` |

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use nd4rs_core::{Element, Result, View, ensure};

use crate::bits::{MASK_BITS, mask_of, set_bits};
use crate::header::{Format, HEADER_WORDS, Header, check_real, check_source, check_words};
use crate::offload;
use crate::packed::{Packed, check_disjoint};
use crate::real::{Real, with_real};
use crate::tasks::{self, TASK_LEN};

/// Elements in a word.
const LANES: usize = 16;

/// Words whose elements one mask holds.
const RUN_WORDS: usize = MASK_BITS / LANES;

/// Words whose emptiness one mask holds. Their elements stay in the first-level cache between the encoder's two visits.
const BLOCK_WORDS: usize = MASK_BITS;

/// The length of the message for `len` elements. If 16 divides `len`, the last word is spare.
pub fn message_words(len: usize) -> usize {
    HEADER_WORDS + len / LANES + 1
}

/// Fills `words` with a message, leaves the residual in `values`, and returns how many elements gave something up.
pub fn encode(values: View, threshold: f32, words: View) -> Result<usize> {
    check_source(values, threshold)?;
    check_operands(words, values)?;
    check_disjoint(words, values)?;
    let len = values.len();
    check_length(words.len(), len)?;
    let (packed, words) = (Packed::new(values)?, Packed::new(words)?);
    let header = Header { count: len, len, threshold, format: Format::Bitmap };
    if let Some(count) = offload::encode_bitmap(&packed, header, &words) {
        return Ok(count);
    }
    Ok(words.change(|words| {
        let body = header.write(words);
        body[len / LANES] = 0;
        with_real!(values.dtype(), T => packed.change(|values| encode_all::<T>(values, threshold, body)))
    }))
}

/// Checks a message as [`decode`] would, without decoding it.
pub fn check(words: View, target: View) -> Result<()> {
    check_operands(words, target)?;
    read(Packed::new(words)?.elements(), target.len()).map(drop)
}

/// Adds a message to `target`.
pub fn decode(words: View, target: View) -> Result<()> {
    check_operands(words, target)?;
    let (words, packed) = (Packed::new(words)?, Packed::new(target)?);
    if offload::decode(Format::Bitmap, &words, &packed) {
        return Ok(());
    }
    let (threshold, body) = read(words.elements(), target.len())?;
    with_real!(target.dtype(), T => packed.change(|target| decode_all::<T>(body, threshold, target)));
    Ok(())
}

fn check_operands(words: View, values: View) -> Result<()> {
    check_words(words)?;
    check_real(values)?;
    check_disjoint(values, words)
}

fn check_length(words: usize, len: usize) -> Result<()> {
    ensure!(words == message_words(len), "a bitmap of {len} elements has {} words, not {words}", message_words(len));
    Ok(())
}

/// Returns the threshold and the body of a message for `len` elements.
fn read(words: &[i32], len: usize) -> Result<(f32, &[i32])> {
    let (Header { count, threshold, .. }, body) = Header::read(words, Format::Bitmap, len)?;
    ensure!(count == len, "word 0 of a bitmap must repeat its length, {len}, but is {count}");
    check_length(words.len(), len)?;
    ensure!(ends_cleanly(body[len / LANES], len), "the bitmap marks an element past its length, {len}");
    Ok((threshold, body))
}

/// Whether a body's last word marks nothing past `len`. A spare word is not checked, because nd4j-native leaves there
/// whatever the caller's array held.
pub(crate) fn ends_cleanly(last: i32, len: usize) -> bool {
    len.is_multiple_of(LANES) || marked(last) >> (len % LANES) == 0
}

/// One bit for each element to which a word adds anything.
#[inline(always)]
fn marked(word: i32) -> u16 {
    (word | word >> LANES) as u16
}

/// What a value bit alone and a sign bit alone stand for.
#[derive(Clone, Copy)]
pub(crate) struct Steps<T> {
    pub whole: T,
    pub negative_half: T,
}

impl<T: Real> Steps<T> {
    pub fn new(threshold: f32) -> Self {
        let whole: T = threshold.convert();
        Self { whole, negative_half: (whole.to_f64() / -2.0).convert() }
    }

    /// The least magnitude that gets a sign bit. Only a negative number has one, even if the threshold is not positive.
    pub fn signed_from(self) -> T {
        let least_positive = T::from_magnitude_bits(1);
        if (-self.negative_half).reaches(least_positive) { -self.negative_half } else { least_positive }
    }

    fn negated(self) -> Self {
        Self { whole: -self.whole, negative_half: -self.negative_half }
    }

    #[inline(always)]
    fn amount(self, word: i32, lane: usize) -> T {
        let signed = if word & 1 << (LANES + lane) != 0 { -self.whole } else { self.whole };
        if word & 1 << lane != 0 { signed } else { self.negative_half }
    }

    /// Adds one block's amounts. Elements without a mark keep their bits, be they -0 or NaN.
    #[inline(always)]
    fn add(self, words: &[i32], block: &mut [T]) {
        for index in set_bits(mask_of(words, |word| word != 0)) {
            let (word, run) = (words[index], &mut block[index * LANES..]);
            if let Some(run) = run.first_chunk_mut::<LANES>().filter(|_| T::ADDS_IN_SIMD) {
                for (lane, value) in run.iter_mut().enumerate() {
                    let sum = *value + self.amount(word, lane);
                    *value = if word & 0x1_0001 << lane != 0 { sum } else { *value };
                }
            } else {
                for lane in set_bits(marked(word).into()) {
                    run[lane] = run[lane] + self.amount(word, lane);
                }
            }
        }
    }
}

/// Writes the words for at most one mask's worth of elements, and returns how many they mark.
#[inline(always)]
fn classify<T: Real>(run: &[T], threshold: T, signed_from: T, words: &mut [i32]) -> usize {
    let value_bits = mask_of(run, |value| value.magnitude().reaches(threshold));
    let sign_bits = mask_of(run, |value| (-value).reaches(signed_from));
    for (i, word) in words.iter_mut().enumerate() {
        let part = |bits: u64| i32::from((bits >> (i * LANES)) as u16);
        *word = part(value_bits) | part(sign_bits) << LANES;
    }
    (value_bits | sign_bits).count_ones() as usize
}

fn encode_all<T: Real>(values: &mut [T], threshold: f32, body: &mut [i32]) -> usize {
    let steps = Steps::<T>::new(threshold);
    let signed_from = steps.signed_from();
    let body = &mut body[..values.len().div_ceil(LANES)];
    let total = AtomicUsize::new(0);
    tasks::for_each(
        values.chunks_mut(TASK_LEN).zip(body.chunks_mut(TASK_LEN / LANES)),
        #[inline(always)]
        |(values, words)| {
            let mut count = 0;
            for (block, words) in values.chunks_mut(BLOCK_WORDS * LANES).zip(words.chunks_mut(BLOCK_WORDS)) {
                // Whole runs come apart from the rest, so that the compiler knows their length.
                let (runs, rest) = block.as_chunks::<MASK_BITS>();
                let (run_words, rest_words) = words.split_at_mut(runs.len() * RUN_WORDS);
                for (run, words) in runs.iter().zip(run_words.as_chunks_mut::<RUN_WORDS>().0) {
                    count += classify(run, steps.whole, signed_from, words);
                }
                count += classify(rest, steps.whole, signed_from, rest_words);
                steps.negated().add(words, block);
            }
            total.fetch_add(count, Relaxed);
        },
    );
    total.into_inner()
}

fn decode_all<T: Real>(body: &[i32], threshold: f32, target: &mut [T]) {
    let steps = Steps::<T>::new(threshold);
    let body = &body[..target.len().div_ceil(LANES)];
    tasks::for_each(
        target.chunks_mut(TASK_LEN).zip(body.chunks(TASK_LEN / LANES)),
        #[inline(always)]
        |(target, words)| {
            for (block, words) in target.chunks_mut(BLOCK_WORDS * LANES).zip(words.chunks(BLOCK_WORDS)) {
                steps.add(words, block);
            }
        },
    );
}
