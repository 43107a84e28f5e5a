//! The two message formats, one element at a time and with no thought for speed. The fuzz targets
//! use this too.

use nd4rs_core::{DType, Element, with_element};

/// `value` as the nearest number of `dtype`.
pub fn rounded(dtype: DType, value: f64) -> f64 {
    with_element!(dtype, T => value.convert::<T>().to_f64())
}

/// Equal to the bit, except that all NaNs are alike.
pub fn same(a: &[f64], b: &[f64]) -> bool {
    a.len() == b.len()
        && a.iter().zip(b).all(|(a, b)| a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()))
}

/// The threshold of a message that starts with a right header.
fn threshold_of(words: &[i32], dtype: DType, count: usize, len: usize, format: i32) -> Option<f64> {
    let threshold = f32::from_bits(words.get(2)?.cast_unsigned());
    let is_right =
        words.starts_with(&[count as i32, len as i32, words[2], format]) && !threshold.is_nan();
    is_right.then(|| rounded(dtype, threshold.into()))
}

/// The target with the message added, unless the message is malformed.
pub fn decode_threshold(words: &[i32], dtype: DType, target: &[f64]) -> Option<Vec<f64>> {
    let entries = words.get(4..)?;
    let step = threshold_of(words, dtype, entries.len(), target.len(), 0)?;
    let mut sums = target.to_vec();
    for &entry in entries {
        let sum = sums.get_mut((entry.unsigned_abs() as usize).checked_sub(1)?)?;
        *sum = rounded(dtype, *sum + if entry > 0 { step } else { -step });
    }
    Some(sums)
}

/// As [`decode_threshold`].
pub fn decode_bitmap(words: &[i32], dtype: DType, target: &[f64]) -> Option<Vec<f64>> {
    let len = target.len();
    let step = threshold_of(words, dtype, len, len, 1).filter(|_| words.len() == len / 16 + 5)?;
    let mut sums = target.to_vec();
    for i in 0..len.next_multiple_of(16) {
        let bits = words[4 + i / 16] >> (i % 16);
        let amount = match (bits & 1, bits >> 16 & 1) {
            (0, 0) => continue,
            (0, _) => rounded(dtype, -step / 2.0),
            (_, 0) => step,
            _ => -step,
        };
        let sum = sums.get_mut(i)?;
        *sum = rounded(dtype, *sum + amount);
    }
    Some(sums)
}
