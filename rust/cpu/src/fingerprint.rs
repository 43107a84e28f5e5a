//! Tells whether arrays are as they were, however they may have been written.

use std::hash::Hasher;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use nd4rs_core::{Order, Result, View};
use nd4rs_host::Host;
use twox_hash::XxHash3_64;

/// The bytes that one task hashes.
const PIECE: usize = 256 << 10;

/// 64 bits of the arrays' types, layouts and elements. They mean nothing in another process.
pub fn fingerprint(host: &Host, arrays: &[View]) -> Result<u64> {
    let mut hasher = XxHash3_64::new();
    for &array in arrays {
        let copy =
            (!array.fills_reach()).then(|| host.duplicate(array, array.dtype(), Order::RowMajor));
        let copy = copy.transpose()?;
        let array = copy.as_ref().map_or(array, |copy| copy.view());
        hasher.write_u8(array.dtype() as u8);
        hasher.write_usize(array.rank());
        for (&size, &stride) in array.shape().iter().zip(array.strides()) {
            hasher.write_usize(size);
            hasher.write_isize(stride);
        }
        hasher.write_u64(of_elements(host, array));
    }
    Ok(hasher.finish())
}

/// The array fills its reach. Each piece is seeded with its place, so their sum keeps their order.
fn of_elements(host: &Host, array: View) -> u64 {
    if array.is_empty() {
        return 0;
    }
    let width = array.dtype().width();
    let lowest = array.first().wrapping_offset(array.reach().start * width as isize);
    // SAFETY: these are the array's elements, with no gaps, and no kernel is writing them.
    let bytes = unsafe { std::slice::from_raw_parts(lowest, array.len() * width) };
    let sum = AtomicU64::new(0);
    host.for_each(bytes.len().div_ceil(PIECE), &|number| {
        let piece = &bytes[number * PIECE..bytes.len().min((number + 1) * PIECE)];
        sum.fetch_add(XxHash3_64::oneshot_with_seed(number as u64, piece), Relaxed);
    });
    sum.into_inner()
}

#[cfg(test)]
mod tests {
    use nd4rs_core::Layout;

    use super::*;

    #[test]
    #[cfg_attr(miri, ignore = "too slow")]
    fn any_change_shows_and_a_gap_does_not() {
        let of = |bytes: &[u8], stride: isize, threads: usize| {
            let layout = Layout::new(&[bytes.len() / stride as usize], &[stride]).unwrap();
            fingerprint(&Host::with_threads(threads), &[View::of_slice(bytes, &layout)]).unwrap()
        };
        let mut bytes: Vec<u8> = (0..2 * PIECE + 6).map(|at| (at / PIECE) as u8).collect();
        let (dense, strided) = (of(&bytes, 1, 1), of(&bytes, 2, 1));
        assert_eq!(of(&bytes, 1, 3), dense);
        for place in [0, PIECE - 1, PIECE, bytes.len() - 1] {
            bytes[place] ^= 0x80;
            assert_ne!(of(&bytes, 1, 3), dense);
            assert_eq!(of(&bytes, 2, 3) == strided, place % 2 == 1);
            bytes[place] ^= 0x80;
        }
        bytes[..2 * PIECE].rotate_left(PIECE);
        assert_ne!(of(&bytes, 1, 3), dense);
    }
}
