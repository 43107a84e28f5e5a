//! The values of a type that lie in a range. A draw is clamped to them, since rounding could carry
//! it outside.

use nd4rs_core::{DType, Element, bf16, f16, with_element};

/// The least and the greatest value of a uniform draw, which excludes its upper bound.
pub fn half_open(from: f64, to: f64, dtype: DType) -> [f64; 2] {
    let (low, high) = (from.min(to), from.max(to));
    clamps(low, high, before(high, dtype), dtype)
}

/// The least and the greatest value that is at most `reach` from `centre`.
pub fn around(centre: f64, reach: f64, dtype: DType) -> [f64; 2] {
    let (low, high) = (centre - reach.abs(), centre + reach.abs());
    clamps(low, high, at_most(high, dtype), dtype)
}

/// A range that is narrower than the type's steps gets one value, inside it if any is.
fn clamps(low: f64, high: f64, greatest: f64, dtype: DType) -> [f64; 2] {
    let least = -at_most(-low, dtype);
    if least <= high { [least, greatest.max(least)] } else { [nearest(low, dtype); 2] }
}

#[inline(always)]
pub fn clamped<T: PartialOrd>(value: T, [least, greatest]: [T; 2]) -> T {
    let value = if value < least { least } else { value };
    if value > greatest { greatest } else { value }
}

fn nearest(value: f64, dtype: DType) -> f64 {
    with_element!(dtype, T => value.convert::<T>().convert())
}

fn at_most(bound: f64, dtype: DType) -> f64 {
    Some(nearest(bound, dtype))
        .filter(|&value| value <= bound)
        .unwrap_or_else(|| before(bound, dtype))
}

/// The value of a floating-point type that comes before the one nearest to `bound`.
fn before(bound: f64, dtype: DType) -> f64 {
    let previous = |bits: u16| match bits {
        0 => 0x8001,
        1..0x8000 => bits - 1,
        _ => bits + 1,
    };
    match dtype {
        DType::F16 => f16::from_bits(previous(bound.convert::<f16>().to_bits())).convert(),
        DType::BF16 => bf16::from_bits(previous(bound.convert::<bf16>().to_bits())).convert(),
        DType::F32 => (bound as f32).next_down().into(),
        _ => bound.next_down(),
    }
}
