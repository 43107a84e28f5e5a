//! NEON's vectors. It has no masked loads, so a part of a vector goes lane by lane.

use std::arch::aarch64::*;

use super::Vector;

macro_rules! vector {
    ($vector:ty, $element:ty, [$splat:ident, $load:ident, $store:ident, $times:ident, $fused:ident, $sum:ident]) => {
        #[allow(unsafe_op_in_unsafe_fn)] // Each method is one intrinsic, or touches the mask's lanes.
        impl Vector for $vector {
            type Element = $element;
            /// A bit for each lane.
            type Mask = u8;
            const LANES: usize = size_of::<Self>() / size_of::<$element>();
            const TALLEST: usize = 4;
            const PACKED_BYTES: usize = 192 << 10;

            #[inline]
            unsafe fn enabled<R>(kernel: impl FnOnce() -> R) -> R {
                kernel()
            }
            #[inline(always)]
            unsafe fn splat(value: $element) -> Self {
                $splat(value)
            }
            #[inline(always)]
            unsafe fn load(first: *const $element) -> Self {
                $load(first)
            }
            #[inline(always)]
            unsafe fn store(self, first: *mut $element) {
                $store(first, self)
            }
            #[inline(always)]
            unsafe fn first_lanes(count: usize) -> u8 {
                (1 << count) - 1
            }
            #[inline(always)]
            unsafe fn load_masked(first: *const $element, mask: u8) -> Self {
                if mask == Self::first_lanes(Self::LANES) {
                    return Self::load(first);
                }
                let lanes: [$element; Self::LANES] = std::array::from_fn(|lane| {
                    if mask >> lane & 1 == 1 { *first.wrapping_add(lane) } else { 0 as $element }
                });
                Self::load(lanes.as_ptr())
            }
            #[inline(always)]
            unsafe fn times(self, other: Self) -> Self {
                $times(self, other)
            }
            #[inline(always)]
            unsafe fn times_plus(self, other: Self, term: Self) -> Self {
                $fused(term, self, other)
            }
            #[inline(always)]
            unsafe fn sum(self) -> $element {
                $sum(self)
            }
        }
    };
}

vector!(float32x4_t, f32, [vdupq_n_f32, vld1q_f32, vst1q_f32, vmulq_f32, vfmaq_f32, vaddvq_f32]);
vector!(float64x2_t, f64, [vdupq_n_f64, vld1q_f64, vst1q_f64, vmulq_f64, vfmaq_f64, vaddvq_f64]);
vector!(int32x4_t, i32, [vdupq_n_s32, vld1q_s32, vst1q_s32, vmulq_s32, vmlaq_s32, vaddvq_s32]);
