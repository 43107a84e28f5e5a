//! Runs of values in [0, 1), from which most draws are made.

use nd4rs_core::{DType, Element, Generator};

use super::Working;

/// Sets `units` to the values from position `start`, with 53 random bits in DOUBLE.
pub fn fill<T: Working>(generator: Generator, start: usize, units: &mut [T]) {
    fill_to::<T>(generator, start, T::DTYPE == DType::F64, units);
}

/// As [`fill`], with only the 23 bits that nd4j-native has, unless the algorithm is Philox.
pub fn fill_coarsely<T: Working>(generator: Generator, start: usize, units: &mut [T]) {
    fill_to::<T>(generator, start, false, units);
}

/// HALF rounds its values, and so can reach 1.
fn fill_to<T: Working>(generator: Generator, start: usize, is_fine: bool, units: &mut [T]) {
    T::vectorised(
        #[inline(always)]
        || compute(generator, start, is_fine, units),
    );
}

/// Takes the state by value. A loop that reads it through a closure's reference vectorises at half
/// the width.
#[inline(always)]
fn compute<T: Element>(generator: Generator, start: usize, is_fine: bool, units: &mut [T]) {
    if !generator.is_philox() {
        generator.hashed_units(start as u64, is_fine && T::DTYPE == DType::F64, units);
    } else if T::DTYPE == DType::F64 {
        fill_blocks(
            start,
            units,
            #[inline(always)]
            |index| generator.doubles(index),
        );
    } else {
        fill_blocks(
            start,
            units,
            #[inline(always)]
            |index| generator.floats(index),
        );
    }
}

/// `start` is a multiple of `N`.
#[inline(always)]
fn fill_blocks<T: Element, U: Element, const N: usize>(
    start: usize,
    units: &mut [T],
    block: impl Fn(u64) -> [U; N],
) {
    let first = (start / N) as u64;
    let (whole, rest) = units.as_chunks_mut::<N>();
    for (i, chunk) in whole.iter_mut().enumerate() {
        let values = block(first + i as u64);
        for lane in 0..N {
            chunk[lane] = values[lane].convert();
        }
    }
    if !rest.is_empty() {
        rest.iter_mut()
            .zip(block(first + whole.len() as u64))
            .for_each(|(unit, value)| *unit = value.convert());
    }
}
