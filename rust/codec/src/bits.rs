//! Masks with one bit for each item of a run.

/// The places of the bits that are set, ascending.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

/// Bit `i` says whether item `i` passes. There are at most 64; a run of exactly 64 compiles to SIMD.
#[inline(always)]
pub fn mask_of<T: Copy>(items: &[T], passes: impl Fn(T) -> bool) -> u64 {
    match items.as_chunks::<32>() {
        // Lanes of 32 bits fill a register as floats do, where lanes of 64 would need twice the instructions.
        ([low, high], []) => u64::from(half_mask(low, &passes)) | u64::from(half_mask(high, &passes)) << 32,
        _ => items.iter().enumerate().fold(0, |mask, (i, &item)| mask | u64::from(passes(item)) << i),
    }
}

#[inline(always)]
fn half_mask<T: Copy>(items: &[T; 32], passes: &impl Fn(T) -> bool) -> u32 {
    let mut mask = 0;
    for (i, &item) in items.iter().enumerate() {
        mask |= u32::from(passes(item)) << i;
    }
    mask
}
