//! A hash of an array's values in row-major order, so that equal arrays hash alike in any layout.

use nd4rs_core::{DType, Element, Layout, Order, Result, View};
use nd4rs_host::Host;
use nd4rs_host::simd::{self, GROUP};

use crate::picks::with_word;
use crate::pieces::summarise_pieces;

/// So many hashes take the words in turn, which vectorises and hides a product's latency.
const LANES: usize = 4 * GROUP;

/// 2⁶⁴ over the golden ratio. It is odd, so no product with it loses a bit.
const MIXER: u64 = 0x9E37_79B9_7F4A_7C15;
const SHORT_MIXER: u32 = (MIXER >> 32) as u32;

pub fn hash(host: &Host, x: View) -> Result<i64> {
    if x.is_empty() {
        return Ok(1);
    }
    let vector = Layout::dense(&[1], Order::RowMajor)?;
    let lane = if x.rank() == 0 { x.relaid(&vector) } else { x };
    // Only an array of one type equals another, so the bits will do. But -0 equals 0, and any byte
    // but 0 is true, which a conversion settles.
    let sign_bit = u64::from(x.dtype().is_float()) << (8 * x.dtype().width() - 1);
    let pieces = with_word!(x.dtype(), W => {
        let words = if x.dtype() == DType::Bool { lane } else { lane.reinterpreted(W::DTYPE) };
        summarise_pieces(host, words, 0, &|_, piece| hash_of::<W>(piece, sign_bit.convert()))
    })?;
    Ok(pieces.into_iter().fold(1, appended) as i64)
}

#[inline(always)]
fn appended(hash: u64, next: u64) -> u64 {
    (hash ^ next).wrapping_mul(MIXER).rotate_left(29)
}

fn hash_of<W: Element + Into<u64>>(words: &[W], minus_zero: W) -> u64 {
    let bits_of = move |word: W| (if word == minus_zero { W::default() } else { word }).into();
    let (groups, rest) = words.as_chunks::<LANES>();
    let hash = rest.iter().map(|&word| bits_of(word)).fold(words.len() as u64, appended);
    if groups.is_empty() {
        return hash;
    }
    let quarters = simd::dispatch(
        #[inline(always)]
        move || {
            // One array of all the lanes would not stay in registers.
            let [mut a, mut b, mut c, mut d] = [[0_u32; GROUP]; 4];
            for group in groups {
                simd::keep_loop_whole();
                let quarters = group.as_chunks::<GROUP>().0;
                a = mixed(a, &quarters[0], bits_of);
                b = mixed(b, &quarters[1], bits_of);
                c = mixed(c, &quarters[2], bits_of);
                d = mixed(d, &quarters[3], bits_of);
            }
            [a, b, c, d]
        },
    );
    quarters.into_iter().flatten().map(u64::from).fold(hash, appended)
}

#[inline(always)]
fn mixed<W: Copy>(
    mut lanes: [u32; GROUP],
    words: &[W; GROUP],
    bits_of: impl Fn(W) -> u64,
) -> [u32; GROUP] {
    for i in 0..GROUP {
        let bits = bits_of(words[i]);
        let folded = bits as u32 ^ ((bits >> 32) as u32).wrapping_mul(SHORT_MIXER);
        // The rotation brings down the high bits, in which alone many floats differ.
        lanes[i] = (lanes[i] ^ folded).wrapping_mul(SHORT_MIXER).rotate_left(16);
    }
    lanes
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use nd4rs_testing::Sample;

    use super::*;

    #[test]
    #[cfg_attr(miri, ignore = "too slow")]
    fn the_layout_and_the_threads_do_not_matter() {
        let (host, mut random) = (&Host::with_threads(3), fastrand::Rng::with_seed(23));
        for dtype in [DType::Bool, DType::I8, DType::F16, DType::F32, DType::F64] {
            let x = Sample::new(&mut random, dtype, &[3, 100, 230], -5..5);
            let expected = hash(&Host::with_threads(1), x.view()).unwrap();
            for order in [Order::RowMajor, Order::ColumnMajor] {
                let copy = host.duplicate(x.view(), dtype, order).unwrap();
                assert_eq!(hash(host, copy.view()).unwrap(), expected);
            }
        }
    }

    #[test]
    #[cfg_attr(miri, ignore = "too slow")]
    fn every_value_and_place_counts_but_not_the_sign_of_zero() {
        let (host, layout) = (&Host::default(), Layout::dense(&[200], Order::RowMajor).unwrap());
        for dtype in [DType::BF16, DType::F32, DType::F64] {
            let hash_with = |place: usize, value: f64| {
                let mut values = [0.0; 200];
                values[place] = value;
                let x = host.duplicate(View::of_slice(&values, &layout), dtype, Order::RowMajor);
                hash(host, x.unwrap().view()).unwrap()
            };
            let changes = (0..200).flat_map(|place| [1.0, -1.0, 2.0].map(|x| hash_with(place, x)));
            assert_eq!(changes.collect::<HashSet<_>>().len(), 600);
            assert_eq!([hash_with(3, -0.0), hash_with(199, -0.0)], [hash_with(0, 0.0); 2]);
        }
    }
}
