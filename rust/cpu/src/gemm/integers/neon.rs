//! NEON's instructions.

use std::arch::aarch64::*;
use std::arch::{asm, is_aarch64_feature_detected};

use super::{Kernel, Product, Vector, kernel, tile};

/// `sdot` takes signed bytes on both sides.
pub const ARE_BYTES_SIGNED: [bool; 2] = [true, true];

/// Without `sdot`, bytes are widened.
pub fn multiplies_bytes() -> bool {
    is_aarch64_feature_detected!("dotprod")
}

/// The kernel for factors of this width. It is 1 only if [`multiplies_bytes`].
pub(super) fn kernel_for(width: usize) -> Kernel {
    match width {
        1 => kernel!(int32x4_t, "neon,dotprod", 8, |sum, a, b| add_dots(sum, a, b)),
        2 => kernel!(int32x4_t, "neon", 8, |sum, a, b| {
            let (a, b) = (vreinterpretq_s16_s32(a), vreinterpretq_s16_s32(b));
            let low = vmull_s16(vget_low_s16(a), vget_low_s16(b));
            vaddq_s32(sum, vpaddq_s32(low, vmull_high_s16(a, b)))
        }),
        _ => kernel!(int32x4_t, "neon", 8, |sum, a, b| a.times_plus(b, sum)),
    }
}

/// Rust's intrinsic for this is not stable.
#[inline]
#[target_feature(enable = "dotprod")]
fn add_dots(mut sum: int32x4_t, a: int32x4_t, b: int32x4_t) -> int32x4_t {
    // SAFETY: the instruction is enabled, and touches only these registers.
    unsafe {
        asm!(
            "sdot {sum:v}.4s, {a:v}.16b, {b:v}.16b",
            sum = inout(vreg) sum,
            a = in(vreg) a,
            b = in(vreg) b,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sum
}
