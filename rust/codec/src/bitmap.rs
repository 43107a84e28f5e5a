//! The bitmap format: a header, then a word for each 16 elements, with their value bits below their
//! sign bits.
//!
//! | value bit | sign bit | amount |
//! |---|---|---|
//! | 1 | 0 | `t` |
//! | 1 | 1 | `-t` |
//! | 0 | 1 | `-t / 2` |

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use nd4rs_core::{DType, Element, Output, Result, View, ensure};
use nd4rs_host::Host;

use crate::bits::{MASK_BITS, mask_of, set_bits};
use crate::header::{Format, HEADER_WORDS, Header, check_message, check_source};
use crate::packed::{Packed, check_disjoint};
use crate::real::{Real, with_real};
use crate::tasks::{self, TASK_LEN};

/// Elements in a word.
const LANES: usize = 16;

/// Words whose elements one mask holds.
const RUN_WORDS: usize = MASK_BITS / LANES;

/// Words whose emptiness one mask holds. Their elements stay in the first-level cache between the
/// encoder's two visits.
const BLOCK_WORDS: usize = MASK_BITS;

/// The length of the message for `len` elements. If 16 divides `len`, the last word is spare.
pub fn message_words(len: usize) -> usize {
    HEADER_WORDS + len / LANES + 1
}

/// Fills `words` with a message, leaves the residual in `values`, and returns how many elements
/// gave something up.
pub fn encode(host: &Host, values: Output, threshold: f32, words: Output) -> Result<usize> {
    let header = check_encode(values.view(), threshold, words.view())?;
    let (packed, words) = (Packed::new(host, values)?, Packed::new(host, words)?);
    words.change(host, |words| {
        let body = header.write(words);
        body[header.len / LANES] = 0;
        with_real!(values.dtype(), T => {
            packed.change(host, |values| encode_all::<T>(host, values, threshold, body))
        })
    })?
}

/// Checks the operands of [`encode`], and returns the header that it would write.
pub fn check_encode(values: View, threshold: f32, words: View) -> Result<Header> {
    check_source(values, threshold)?;
    check_message(words, values)?;
    check_disjoint(words, values)?;
    let len = values.len();
    check_length(words.len(), len)?;
    Ok(Header { count: len, len, threshold, format: Format::Bitmap })
}

/// Checks a message as [`decode`] would, without decoding it or reading `target`.
pub fn check(host: &Host, words: View, target: View) -> Result<()> {
    check_message(words, target)?;
    read(Packed::new(host, words)?.elements(), target.len()).map(drop)
}

/// Adds a message to `target`.
pub fn decode(host: &Host, words: View, target: Output) -> Result<()> {
    check_message(words, target.view())?;
    let (words, packed) = (Packed::new(host, words)?, Packed::new(host, target)?);
    let (threshold, body) = read(words.elements(), target.len())?;
    with_real!(target.dtype(), T => {
        packed.change(host, |target| decode_all::<T>(host, body, threshold, target))
    })
}

fn check_length(words: usize, len: usize) -> Result<()> {
    ensure!(
        words == message_words(len),
        "a bitmap of {len} elements has {} words, not {words}",
        message_words(len)
    );
    Ok(())
}

/// Returns the threshold and the body of a message for `len` elements.
fn read(words: &[i32], len: usize) -> Result<(f32, &[i32])> {
    let (Header { count, threshold, .. }, body) = Header::read(words, Format::Bitmap, len)?;
    ensure!(count == len, "word 0 of a bitmap must repeat its length, {len}, but is {count}");
    check_length(words.len(), len)?;
    ensure!(
        ends_cleanly(body[len / LANES], len),
        "the bitmap marks an element past its length, {len}"
    );
    Ok((threshold, body))
}

/// Whether a body's last word marks nothing past `len`. A spare word is not checked, because
/// nd4j-native leaves there whatever the caller's array held.
pub fn ends_cleanly(last: i32, len: usize) -> bool {
    len.is_multiple_of(LANES) || marked(last) >> (len % LANES) == 0
}

/// One bit for each element to which a word adds anything.
#[inline(always)]
fn marked(word: i32) -> u16 {
    (word | word >> LANES) as u16
}

/// As a floating `dtype` holds them: what a value bit alone stands for, what a sign bit alone
/// stands for, and the least magnitude that gets a sign bit.
pub fn steps(dtype: DType, threshold: f32) -> [f64; 3] {
    with_real!(dtype, T => {
        let steps = Steps::<T>::new(threshold);
        [steps.whole, steps.negative_half, steps.signed_from()].map(Element::to_f64)
    })
}

/// What a value bit alone and a sign bit alone stand for.
#[derive(Clone, Copy)]
struct Steps<T> {
    whole: T,
    negative_half: T,
}

impl<T: Real> Steps<T> {
    fn new(threshold: f32) -> Self {
        let whole: T = threshold.convert();
        Self { whole, negative_half: (whole.to_f64() / -2.0).convert() }
    }

    /// The least magnitude that gets a sign bit. Only a negative number has one, even if the
    /// threshold is not positive.
    fn signed_from(self) -> T {
        let least_positive = T::from_magnitude_bits(1);
        if (-self.negative_half).reaches(least_positive) {
            -self.negative_half
        } else {
            least_positive
        }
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

fn encode_all<T: Real>(host: &Host, values: &mut [T], threshold: f32, body: &mut [i32]) -> usize {
    let steps = Steps::<T>::new(threshold);
    let signed_from = steps.signed_from();
    let body = &mut body[..values.len().div_ceil(LANES)];
    let total = AtomicUsize::new(0);
    tasks::for_each(
        host,
        values.chunks_mut(TASK_LEN).zip(body.chunks_mut(TASK_LEN / LANES)),
        #[inline(always)]
        |(values, words)| {
            let mut count = 0;
            for (block, words) in
                values.chunks_mut(BLOCK_WORDS * LANES).zip(words.chunks_mut(BLOCK_WORDS))
            {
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

fn decode_all<T: Real>(host: &Host, body: &[i32], threshold: f32, target: &mut [T]) {
    let steps = Steps::<T>::new(threshold);
    let body = &body[..target.len().div_ceil(LANES)];
    tasks::for_each(
        host,
        target.chunks_mut(TASK_LEN).zip(body.chunks(TASK_LEN / LANES)),
        #[inline(always)]
        |(target, words)| {
            for (block, words) in
                target.chunks_mut(BLOCK_WORDS * LANES).zip(words.chunks(BLOCK_WORDS))
            {
                steps.add(words, block);
            }
        },
    );
}
