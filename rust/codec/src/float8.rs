//! ND4J's FLOAT8: a sign bit, three bits of exponent with a bias of 3, and four bits of fraction.

const SIGN: u32 = 0x80;
const LARGEST: u32 = 0x6F;
const INFINITY: u32 = 0x70;
const NAN: u32 = 0x7F;

/// The code of the smallest normal number, and that number.
const FIRST_NORMAL: u32 = 0x10;
const SMALLEST_NORMAL: f32 = 0.25;

/// A subnormal code counts steps of this size.
const SUBNORMAL_STEP: f32 = 1.0 / 64.0;

/// Adding this leaves a float whose last bit is worth one subnormal step, so the processor does the
/// rounding.
const SUBNORMAL_ROUNDER: f32 = SUBNORMAL_STEP * (1 << 23) as f32;

/// The fraction bits that a float has beyond these four.
const DROPPED_BITS: u32 = 19;

/// The difference of the two exponent biases, at the exponent's place in a code.
const REBIAS: u32 = (127 - 3) << 4;

/// Rounds to nearest, ties to even. A finite number beyond 15.5 becomes 15.5.
#[inline(always)]
pub fn from_f32(value: f32) -> u8 {
    let magnitude = value.abs();
    let bits = magnitude.to_bits();
    let rounded =
        (bits + (1 << (DROPPED_BITS - 1)) - 1 + (bits >> DROPPED_BITS & 1)) >> DROPPED_BITS;
    let normal = rounded.wrapping_sub(REBIAS).min(LARGEST);
    let subnormal =
        (magnitude + SUBNORMAL_ROUNDER).to_bits().wrapping_sub(SUBNORMAL_ROUNDER.to_bits());
    let finite = if magnitude < SMALLEST_NORMAL { subnormal } else { normal };
    let unsigned = if magnitude == f32::INFINITY { INFINITY } else { finite };
    (if value.is_nan() { NAN } else { value.to_bits() >> 24 & SIGN | unsigned }) as u8
}

#[inline(always)]
pub fn to_f32(code: u8) -> f32 {
    let unsigned = u32::from(code) & !SIGN;
    let normal = f32::from_bits((unsigned + REBIAS) << DROPPED_BITS);
    let finite = if unsigned < FIRST_NORMAL { unsigned as f32 * SUBNORMAL_STEP } else { normal };
    let special = if unsigned == INFINITY { f32::INFINITY } else { f32::NAN };
    let magnitude = if unsigned < INFINITY { finite } else { special };
    f32::from_bits(magnitude.to_bits() | (u32::from(code) & SIGN) << 24)
}
