//! The two counter-based generators. They live here because every device must draw alike.

mod hash;

use self::hash::{KeyedHash, Nd4jHash};
use crate::Element;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Algorithm {
    /// nd4j-native's hash where that is sound, so that an ordinary seed gives the same numbers on
    /// either backend. Elsewhere a hash of the same cost, with keys from Philox.
    #[default]
    Nd4j,
    /// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). The root is its key, and the node half
    /// of its counter.
    Philox,
}

/// The two words of state, and what turns them into numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Generator {
    pub root: u64,
    pub node: u64,
    pub algorithm: Algorithm,
}

const STIR: u64 = 0xDEAD_BEEF;
const NODE_FOR_ZERO: u64 = 1_298_567_341;

/// Philox blocks from this index on seed the branches. No array is long enough to reach them.
const FIRST_BRANCH: u64 = 1 << 63;

/// Philox blocks from this index on are the keys of the stretches.
const FIRST_KEY: u64 = 1 << 62;

impl Generator {
    /// A position beyond every array, from which an op can take unit values that are independent of
    /// its others.
    pub const FAR: u64 = 1 << 40;

    /// The state that Java's `setStates` gives.
    #[must_use]
    pub fn with_states(self, root: u64, node: u64) -> Self {
        let is_replaced = node == 0 && self.algorithm == Algorithm::Nd4j;
        Self { root, node: if is_replaced { NODE_FOR_ZERO } else { node }, ..self }
    }

    /// The state that Java's `setSeed` gives.
    #[must_use]
    pub fn seeded(self, seed: i64) -> Self {
        self.with_states(seed as u64, (seed ^ i64::from(STIR as i32)) as u64)
    }

    #[inline(always)]
    pub fn is_philox(self) -> bool {
        self.algorithm == Algorithm::Philox
    }

    #[inline(always)]
    fn nd4j_hash(self) -> Option<Nd4jHash> {
        let is_ordinary = !self.is_philox() && Nd4jHash::accepts(self.root);
        is_ordinary.then_some(Nd4jHash { root: self.root as u32, node: self.node as u32 })
    }

    /// Whether the state comes from a seed that keeps nd4j-native's numbers.
    pub fn is_ordinary(self) -> bool {
        self.nd4j_hash().is_some()
    }

    /// How many positions, from 0, have nd4j-native's unit values.
    pub fn nd4j_length(self) -> u64 {
        self.nd4j_hash().map_or(0, Nd4jHash::sound_length)
    }

    /// Whether any unit values this far apart are unfit to be the two arguments of one draw.
    pub fn links(self, lag: u64) -> bool {
        self.nd4j_hash().is_some_and(|hash| lag < hash.sound_length() && hash.links(lag))
    }

    /// Sets `units` to the default algorithm's values in [0, 1) from position `start`. They have 23
    /// random bits, and if fine 30 more after those.
    #[inline(always)]
    pub fn hashed_units<T: Element>(self, start: u64, is_fine: bool, units: &mut [T]) {
        let (mut position, mut rest) = (start, units);
        while !rest.is_empty() {
            let (stretch, place) = (position / KeyedHash::STRETCH, position % KeyedHash::STRETCH);
            let nd4j_hash = self.nd4j_hash().filter(|hash| position < hash.sound_length());
            let sound_room = nd4j_hash.map_or(u64::MAX, |hash| hash.sound_length() - position);
            let count = sound_room.min(KeyedHash::STRETCH - place).min(rest.len() as u64);
            let (run, later) = rest.split_at_mut(count as usize);
            if let Some(hash) = nd4j_hash {
                fill_leading(
                    run,
                    position as u32,
                    #[inline(always)]
                    move |index| hash.bits(index),
                );
            }
            if nd4j_hash.is_none() || is_fine {
                let hash = KeyedHash(self.block(FIRST_KEY | stretch));
                if nd4j_hash.is_none() {
                    fill_leading(
                        run,
                        place as u32,
                        #[inline(always)]
                        move |index| hash.bits(index),
                    );
                }
                if is_fine {
                    add_trailing(run, (KeyedHash::STRETCH + place) as u32, hash);
                }
            }
            (position, rest) = (position + count, later);
        }
    }

    /// One of the [`Self::hashed_units`], with 23 bits.
    pub fn unit(self, position: u64) -> f32 {
        let mut unit = [0.0];
        self.hashed_units(position, false, &mut unit);
        unit[0]
    }

    /// Philox's 128 random bits at `index` of the current state, whatever the algorithm.
    #[inline(always)]
    pub fn block(self, index: u64) -> [u32; 4] {
        // Each word has a 64-bit lane to itself, which is what SIMD's widening multiplication
        // takes.
        const LOW: u64 = 0xFFFF_FFFF;
        let (mut key_low, mut key_high) = (self.root & LOW, self.root >> 32);
        let (mut a, mut b, mut c, mut d) = (index, index >> 32, self.node, self.node >> 32);
        for _ in 0..10 {
            let (first, second) = ((a & LOW) * 0xD251_1F53, (c & LOW) * 0xCD9E_8D57);
            (a, b, c, d) =
                ((second >> 32) ^ b ^ key_low, second, (first >> 32) ^ d ^ key_high, first);
            (key_low, key_high) = (key_low + 0x9E37_79B9, key_high + 0xBB67_AE85);
        }
        [a as u32, b as u32, c as u32, d as u32]
    }

    /// A block as multiples of 2⁻²⁴ in [0, 1).
    #[inline(always)]
    pub fn floats(self, index: u64) -> [f32; 4] {
        let [a, b, c, d] = self.block(index);
        [float_of(a), float_of(b), float_of(c), float_of(d)]
    }

    /// A block as multiples of 2⁻⁵³ in [0, 1).
    #[inline(always)]
    pub fn doubles(self, index: u64) -> [f64; 2] {
        let [a, b, c, d] = self.block(index);
        [double_of(a, b), double_of(c, d)]
    }

    /// A Philox generator that is independent of this one's draws, and of its other branches.
    #[must_use]
    pub fn branch(self, number: u64) -> Self {
        let [a, b, c, d] = self.block(FIRST_BRANCH | number);
        Self { root: joined(a, b), node: joined(c, d), algorithm: Algorithm::Philox }
    }

    /// The state after an op that drew `count` elements.
    #[must_use]
    pub fn advanced(self, count: u64) -> Self {
        if self.is_philox() {
            return Self { node: self.node.wrapping_add(1), ..self };
        }
        let (low, high) = (self.node as u32, (self.node >> 32) as u32);
        let mixed = low ^ high;
        Self {
            node: joined(mixed.rotate_left(13), low.rotate_left(26) ^ mixed ^ (mixed << 9))
                ^ count
                ^ STIR,
            ..self
        }
    }

    /// The state after one of the scalar draws below.
    #[must_use]
    pub fn stepped(self) -> Self {
        self.advanced(STIR)
    }

    /// Never negative.
    pub fn int(self) -> i32 {
        match self.nd4j_hash().map(|hash| hash.bits(1)) {
            Some(value) => i32::try_from(value).unwrap_or((value % i32::MAX as u32) as i32),
            None => (self.block(0)[0] >> 1) as i32,
        }
    }

    /// Never negative.
    pub fn long(self) -> i64 {
        let Some(hash) = self.nd4j_hash() else {
            let [high, low, ..] = self.block(0);
            return (joined(high, low) >> 1) as i64;
        };
        let value = joined(hash.bits(1), hash.bits(0));
        i64::try_from(value).unwrap_or((value % i64::MAX as u64) as i64)
    }

    pub fn float(self) -> f32 {
        self.nd4j_hash().map_or_else(|| self.floats(0)[0], |hash| leading(hash.bits(1)))
    }

    pub fn double(self) -> f64 {
        match self.nd4j_hash() {
            Some(hash) => f64::from(leading(hash.bits(1))) + trailing(self.block(0)[0]),
            None => self.doubles(0)[0],
        }
    }
}

fn joined(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// A multiple of 2⁻²³ in [0, 1).
#[inline(always)]
fn leading(word: u32) -> f32 {
    (word >> 9) as i32 as f32 / (1 << 23) as f32
}

/// The 30 bits that DOUBLE has after those.
#[inline(always)]
fn trailing(word: u32) -> f64 {
    f64::from((word >> 2) as i32) / (1_u64 << 53) as f64
}

#[inline(always)]
fn fill_leading<T: Element>(units: &mut [T], first: u32, bits: impl Fn(u32) -> u32) {
    for (i, unit) in units.iter_mut().enumerate() {
        *unit = leading(bits(first.wrapping_add(i as u32))).convert();
    }
}

#[inline(always)]
fn add_trailing<T: Element>(units: &mut [T], first: u32, hash: KeyedHash) {
    for (i, unit) in units.iter_mut().enumerate() {
        *unit =
            (unit.convert::<f64>() + trailing(hash.bits(first.wrapping_add(i as u32)))).convert();
    }
}

#[inline(always)]
fn float_of(word: u32) -> f32 {
    (word >> 8) as i32 as f32 / (1 << 24) as f32
}

/// Converts in two parts, because AVX2 cannot convert a 64-bit integer.
#[inline(always)]
fn double_of(high: u32, low: u32) -> f64 {
    (f64::from((high >> 6) as i32) + f64::from((low >> 5) as i32) / f64::from(1 << 27))
        / f64::from(1 << 26)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seed_42_gives_nd4j_natives_bits() {
        let generator = Generator::default().seeded(42);
        let hash = generator.nd4j_hash().unwrap();
        assert_eq!(
            [0, 1, 2, 3].map(|i| hash.bits(i)),
            [0x32FA_C0EA, 0x60D9_DE47, 0xEF1B_9F3B, 0x259D_3BFD]
        );
        assert_eq!(generator.advanced(4).node, 0x4827_442A_4C07_3D2A);
        assert_eq!(
            (generator.int(), generator.stepped().long()),
            (1_624_890_951, 1_888_247_842_531_112_173)
        );
    }

    /// The `philox4x32 10` lines of Random123's `kat_vectors`.
    #[test]
    fn philox_gives_the_published_answers() {
        let philox = |counter: [u32; 4], key: [u32; 2]| {
            let (root, node) = (joined(key[1], key[0]), joined(counter[3], counter[2]));
            Generator { root, node, algorithm: Algorithm::Philox }
                .block(joined(counter[1], counter[0]))
        };
        assert_eq!(philox([0; 4], [0; 2]), [0x6627_E8D5, 0xE169_C58D, 0xBC57_AC4C, 0x9B00_DBD8]);
        assert_eq!(philox([!0; 4], [!0; 2]), [0x408F_276D, 0x41C8_3B0E, 0xA20B_C7C6, 0x6D54_51FD]);
        assert_eq!(
            philox(
                [0x243F_6A88, 0x85A3_08D3, 0x1319_8A2E, 0x0370_7344],
                [0xA409_3822, 0x299F_31D0]
            ),
            [0xD16C_FE09, 0x94FD_CCEB, 0x5001_E420, 0x2412_6EA1]
        );
    }

    #[test]
    fn the_largest_units_are_just_below_one() {
        assert_eq!((float_of(!0), double_of(!0, !0)), (1_f32.next_down(), 1_f64.next_down()));
        assert_eq!(f64::from(leading(!0)) + trailing(!0), 1_f64.next_down());
    }
}
