//! Sorts lanes. Elements of any type become unsigned keys of their own width, in an order that puts
//! NaN last in either direction, and -0 below 0. An output may coincide with an input.

use std::ops::{BitXor, Not};
use std::sync::Mutex;

use nd4rs_core::memory::scratch;
use nd4rs_core::{DType, Element, Output, Result, View, bf16, f16, with_element};
use nd4rs_host::Host;
use nd4rs_spec::Direction;
use num_traits::{WrappingAdd, WrappingSub};

use crate::failure::Failure;
use crate::lanes::for_each_lane;
use crate::picks::with_word;

/// From this length a radix sort beats comparisons, for keys of up to 32 bits.
const RADIX_FROM: usize = 256;

/// Longer lanes are partitioned into parts that threads share, which also bounds the radix sort's
/// scratch.
const LONGEST_RADIX_PART: usize = 1 << 20;
const LONGEST_COMPARED_PART: usize = 1 << 15;

/// The search for the first k values of a lane keeps up to 2k candidates, and this many more.
const SPARE_CANDIDATES: usize = 128;

trait Word:
    Element
    + Ord
    + Into<u64>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + WrappingAdd
    + WrappingSub
    + radsort::Key
{
}

impl Word for u8 {}
impl Word for u16 {}
impl Word for u32 {}
impl Word for u64 {}

/// A bijection between the bits of elements and keys.
#[derive(Clone, Copy)]
struct Keys<W> {
    /// The sign bit, or zero for an unsigned type.
    sign: W,
    /// What else a negative value flips: the magnitude of a float.
    magnitude: W,
    /// All ones, if descending.
    reversal: W,
    /// Taken from every key, so that the NaNs which would come first wrap around to the end.
    first: W,
}

impl<W: Word> Keys<W> {
    fn new(dtype: DType, direction: Direction) -> Self {
        let infinity: u64 = match dtype {
            DType::F16 => f16::INFINITY.to_bits().into(),
            DType::BF16 => bf16::INFINITY.to_bits().into(),
            DType::F32 => f32::INFINITY.to_bits().into(),
            _ => f64::INFINITY.to_bits(),
        };
        let (zero, top) = (W::default(), (1_u64 << (8 * size_of::<W>() - 1)).convert::<W>());
        let is_unsigned =
            matches!(dtype, DType::Bool | DType::U8 | DType::U16 | DType::U32 | DType::U64);
        Self {
            sign: if is_unsigned { zero } else { top },
            magnitude: if dtype.is_float() { !top } else { zero },
            reversal: if direction == Direction::Descending { !zero } else { zero },
            first: if dtype.is_float() { !(infinity.convert::<W>() ^ top) } else { zero },
        }
    }

    #[inline(always)]
    fn unfold(self, bits: W) -> W {
        if bits >= self.sign { bits ^ self.magnitude } else { bits }
    }

    #[inline(always)]
    fn key(self, bits: W) -> W {
        (self.unfold(bits) ^ self.sign ^ self.reversal).wrapping_sub(&self.first)
    }

    #[inline(always)]
    fn bits(self, key: W) -> W {
        self.unfold(key.wrapping_add(&self.first) ^ self.reversal ^ self.sign)
    }
}

/// The radix sort takes a second list of keys, on each thread.
fn has_room_for_radix<W>(host: &Host, keys: &[W]) -> bool {
    scratch::has_room_for::<W>(keys.len() * host.threads())
}

fn sort_keys<W: Word>(host: &Host, keys: &mut [W]) {
    let suits_radix = size_of::<W>() <= 4;
    if keys.len() > if suits_radix { LONGEST_RADIX_PART } else { LONGEST_COMPARED_PART } {
        let (low, _, high) = keys.select_nth_unstable(keys.len() / 2);
        let halves = [Mutex::new(low), Mutex::new(high)];
        host.for_each(2, &|half| {
            sort_keys(host, &mut halves[half].lock().expect("each half is locked once"))
        });
    } else if suits_radix && keys.len() >= RADIX_FROM && has_room_for_radix(host, keys) {
        radsort::sort(keys);
    } else {
        keys.sort_unstable();
    }
}

/// Writes each lane of `x` in order.
pub fn sort(
    host: &Host,
    x: View,
    along: &[bool],
    direction: Direction,
    output: Output,
) -> Result<()> {
    if output.dtype() != x.dtype() {
        let sorted = host.scratch(x.dtype(), x.shape(), x.order())?;
        sort(host, x, along, direction, sorted.output())?;
        host.copy(sorted.view(), output);
        return Ok(());
    }
    with_word!(x.dtype(), W => {
        let keys = Keys::<W>::new(x.dtype(), direction);
        let (x, output) = (x.reinterpreted(W::DTYPE), output.reinterpreted(W::DTYPE));
        for_each_lane(host, along, [x], output, |[x]: [&[W]; 1], sorted: &mut [W]| {
            sorted.iter_mut().zip(x).for_each(|(key, &bits)| *key = keys.key(bits));
            sort_keys(host, sorted);
            sorted.iter_mut().for_each(|key| *key = keys.bits(*key));
        })
    })
}

/// Writes the places in each lane of its first values in that direction, as many as the output's
/// lanes hold. Of equal values the earliest comes first. The places are in the order of their
/// values, or else rising.
pub fn leading_places(
    host: &Host,
    x: View,
    along: &[bool],
    direction: Direction,
    by_value: bool,
    output: Output,
) -> Result<()> {
    let failure = Failure::default();
    with_word!(x.dtype(), W => {
        let keys = Keys::<W>::new(x.dtype(), direction);
        let x = x.reinterpreted(W::DTYPE);
        for_each_lane(host, along, [x], output, |[x]: [&[W]; 1], places: &mut [i64]| {
            failure.attempt(|| {
                write_leading(candidates(keys, x, places.len())?, by_value, places);
                Ok(())
            });
        })
    })?;
    failure.into_result()
}

/// Some elements of a lane, among which are its first `count`. Each is a key above a place.
fn candidates<W: Word>(keys: Keys<W>, lane: &[W], count: usize) -> Result<Vec<u128>> {
    let ranked = |key: W, place: usize| u128::from(key.into()) << 64 | place as u128;
    let (head, tail) = lane.split_at(lane.len().min(2 * count + SPARE_CANDIDATES));
    let first_ones = head.iter().enumerate().map(|(place, &bits)| ranked(keys.key(bits), place));
    let mut kept = scratch::collect(first_ones)?;
    if tail.is_empty() {
        return Ok(kept);
    }
    let mut bar = keep_leading(&mut kept, count);
    for (&bits, place) in tail.iter().zip(head.len()..) {
        let key = keys.key(bits);
        // One that equals the bar comes later, and so loses.
        if key.into() < bar {
            kept.push(ranked(key, place));
            if kept.len() == head.len() {
                bar = keep_leading(&mut kept, count);
            }
        }
    }
    Ok(kept)
}

/// Drops all but the first `count` candidates, and returns the key of the last of those.
fn keep_leading(ranked: &mut Vec<u128>, count: usize) -> u64 {
    let last = *ranked.select_nth_unstable(count - 1).1;
    ranked.truncate(count);
    (last >> 64) as u64
}

fn write_leading(mut ranked: Vec<u128>, by_value: bool, places: &mut [i64]) {
    keep_leading(&mut ranked, places.len());
    ranked.sort_unstable();
    places.iter_mut().zip(ranked).for_each(|(place, entry)| *place = entry as i64);
    if !by_value {
        places.sort_unstable();
    }
}

/// Writes the value at `position` in each lane as if that were sorted. A fraction interpolates
/// between two neighbours.
pub fn quantile(host: &Host, x: View, along: &[bool], position: f64, output: Output) -> Result<()> {
    let (dtype, failure) = (x.dtype(), Failure::default());
    with_word!(dtype, W => {
        let x = x.reinterpreted(W::DTYPE);
        let keys = Keys::<W>::new(dtype, Direction::Ascending);
        for_each_lane(host, along, [x], output, |[x]: [&[W]; 1], result: &mut [f64]| {
            failure.attempt(|| {
                let mut lane = scratch::collect(x.iter().map(|&bits| keys.key(bits)))?;
                let around = keys_around(&mut lane, position);
                let [low, high] = around.map(|key| value_of(keys.bits(key), dtype));
                result[0] = interpolated(low, high, position.fract());
                Ok(())
            });
        })
    })?;
    failure.into_result()
}

/// The keys whose ranks are `position` rounded down and up.
fn keys_around<W: Word>(lane: &mut [W], position: f64) -> [W; 2] {
    let (_, &mut lower, above) = lane.select_nth_unstable(position as usize);
    let upper = if position.fract() == 0.0 { None } else { above.iter().copied().min() };
    [lower, upper.unwrap_or(lower)]
}

fn value_of<W: Word>(bits: W, dtype: DType) -> f64 {
    assert_eq!(dtype.width(), size_of::<W>());
    // SAFETY: the types have one width, and any bits are a value of an element type.
    with_element!(dtype, T => unsafe { (&raw const bits).cast::<T>().read_unaligned() }.to_f64())
}

fn interpolated(low: f64, high: f64, share: f64) -> f64 {
    let gap = high - low;
    let between =
        if gap.is_finite() { low + share * gap } else { (1.0 - share) * low + share * high };
    if low == high { low } else { between }
}

#[cfg(test)]
mod tests {
    use nd4rs_core::{Layout, Order};
    use nd4rs_testing::Sample;

    use super::*;

    #[test]
    #[cfg_attr(miri, ignore = "too slow")]
    fn every_type_sorts_in_both_directions_by_either_method() {
        let host = &Host::with_threads(3);
        let mut random = fastrand::Rng::with_seed(12);
        for &dtype in DType::ALL {
            for len in [1, RADIX_FROM - 1, RADIX_FROM, LONGEST_COMPARED_PART + 1] {
                let sample = Sample::new(&mut random, dtype, &[len], -100..100);
                let mut expected = sample.values();
                expected.sort_by(f64::total_cmp);
                for direction in [Direction::Ascending, Direction::Descending] {
                    sort(host, sample.view(), &[true], direction, sample.output()).unwrap();
                    assert_eq!(sample.values(), expected, "{dtype} {len}");
                    expected.reverse();
                }
                sample.assert_gaps_untouched();
            }
        }
    }

    #[test]
    #[cfg_attr(miri, ignore = "too slow")]
    fn leading_places_are_those_of_a_stable_sort() {
        let (host, mut random) = (&Host::default(), fastrand::Rng::with_seed(5));
        for (values, count) in [(0..3, 5), (-900..900, 1), (-900..900, 300), (0..50, 3000)] {
            let x = Sample::new(&mut random, DType::I16, &[3000], values);
            let places = Sample::new(&mut random, DType::I64, &[count], 0..1);
            leading_places(host, x.view(), &[true], Direction::Descending, true, places.output())
                .unwrap();
            let (values, mut expected) = (x.values(), Vec::from_iter((0..3000).map(f64::from)));
            expected.sort_by(|&a, &b| values[b as usize].total_cmp(&values[a as usize]));
            assert_eq!(places.values(), expected[..count]);
        }
    }

    #[test]
    fn nan_of_either_sign_comes_last() {
        let layout = Layout::dense(&[6], Order::RowMajor).unwrap();
        for dtype in [DType::F16, DType::BF16, DType::F32, DType::F64] {
            for (direction, sign) in [(Direction::Ascending, 1.0), (Direction::Descending, -1.0)] {
                let mut values = [f32::NAN, 1.0, f32::NEG_INFINITY, -f32::NAN, f32::INFINITY, -1.0];
                let (host, output) = (&Host::default(), Output::of_slice(&mut values, &layout));
                let x = host.duplicate(output.view(), dtype, Order::RowMajor).unwrap();
                sort(host, x.view(), &[true], direction, output).unwrap();
                assert_eq!(
                    values[..4],
                    [f32::NEG_INFINITY, -1.0, 1.0, f32::INFINITY].map(|value| sign * value)
                );
                assert!(values[4].is_nan() && values[5].is_nan());
            }
        }
    }
}
