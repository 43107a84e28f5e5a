//! NEON's vectors.

use std::arch::aarch64::*;
use std::ops::Range;

use super::{RealVector, bits, real_vector};

real_vector! {
    float32x4_t, vaddq_f32, vsubq_f32,
    |range| (bits(range) & 0b1111) as u8,
    |first, next| vuzp1q_f32(first, next)
}

real_vector! {
    float64x2_t, vaddq_f64, vsubq_f64,
    |range| (bits(range) & 0b11) as u8,
    |first, next| vuzp1q_f64(first, next)
}
