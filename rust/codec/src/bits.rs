//! Masks with one bit for each item of a run.

pub const MASK_BITS: usize = 64;

/// The places of the bits that are set, ascending.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

/// Bit `i` says whether item `i` passes. There are at most [`MASK_BITS`], and a run of just that
/// many takes SIMD.
#[inline(always)]
pub fn mask_of<T: Copy>(items: &[T], passes: impl Fn(T) -> bool) -> u64 {
    let Some(full) = items.first_chunk::<MASK_BITS>() else {
        return items
            .iter()
            .enumerate()
            .fold(0, |mask, (i, &item)| mask | u64::from(passes(item)) << i);
    };
    // The compiler makes good code of comparisons into bytes, and poor code of shifting each into a
    // mask.
    let mut mask = 0;
    for (group, items) in full.as_chunks::<16>().0.iter().enumerate() {
        let mut flags = [0; 16];
        for (flag, &item) in flags.iter_mut().zip(items) {
            *flag = if passes(item) { u8::MAX } else { 0 };
        }
        mask |= u64::from(top_bits(flags)) << (16 * group);
    }
    mask
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn top_bits(bytes: [u8; 16]) -> u16 {
    use std::arch::x86_64::{_mm_loadu_si128, _mm_movemask_epi8};
    // SAFETY: every x86-64 processor has SSE2, and the load reads just the 16 bytes.
    unsafe { _mm_movemask_epi8(_mm_loadu_si128(bytes.as_ptr().cast())) as u16 }
}

#[cfg(not(target_arch = "x86_64"))]
use top_bits_by_product as top_bits;

/// The product moves the top bit of each of eight bytes to its own place in the top byte.
#[cfg(any(test, not(target_arch = "x86_64")))]
#[inline(always)]
fn top_bits_by_product(bytes: [u8; 16]) -> u16 {
    let gather = |eight: u64| {
        ((eight & 0x8080_8080_8080_8080).wrapping_mul(0x0002_0408_1020_4081) >> 56) as u16
    };
    let all = u128::from_le_bytes(bytes);
    gather(all as u64) | gather((all >> 64) as u64) << 8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_gather_every_pattern() {
        for pattern in 0..=u16::MAX {
            let bytes = std::array::from_fn(|i| if pattern >> i & 1 == 1 { u8::MAX } else { 0 });
            assert_eq!([top_bits(bytes), top_bits_by_product(bytes)], [pattern; 2]);
        }
    }
}
