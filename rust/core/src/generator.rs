//! nd4j-native's counter-based generator, bit for bit, so that a seed gives the same numbers on either backend.
//! It lives here because every device must draw alike.

/// The two words of state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Generator {
    pub root: u64,
    pub node: u64,
}

const STIR: u64 = 0xDEAD_BEEF;

impl Generator {
    /// The 32 random bits at `index` of the current state.
    #[inline(always)]
    pub fn bits(self, index: u32) -> u32 {
        let (root, node, key) = (self.root as u32, self.node as u32, index.wrapping_add(2));
        let first = root | key.wrapping_mul(node.wrapping_add(24_243_287));
        let second = node ^ key.wrapping_mul(first.wrapping_add(723_829));
        (first ^ second).wrapping_mul(0x9E37_79BB).rotate_left(5).wrapping_mul(5)
    }

    /// A multiple of 2⁻²³ in [0, 1).
    #[inline(always)]
    pub fn unit(self, index: u32) -> f32 {
        (self.bits(index) >> 9) as i32 as f32 / (1 << 23) as f32
    }

    /// The state after an op that drew `count` elements.
    #[must_use]
    pub fn advanced(self, count: u64) -> Self {
        let (low, high) = (self.node as u32, (self.node >> 32) as u32);
        let mixed = low ^ high;
        let (low, high) = (low.rotate_left(26) ^ mixed ^ (mixed << 9), mixed.rotate_left(13));
        Self { node: (u64::from(high) << 32 | u64::from(low)) ^ count ^ STIR, ..self }
    }

    /// The state after one scalar draw.
    #[must_use]
    pub fn stepped(self) -> Self {
        self.advanced(STIR)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seed_42_gives_nd4j_natives_bits() {
        let generator = Generator { root: 42, node: 0xFFFF_FFFF_DEAD_BEC5 };
        assert_eq!([0, 1, 2, 3].map(|i| generator.bits(i)), [0x32FA_C0EA, 0x60D9_DE47, 0xEF1B_9F3B, 0x259D_3BFD]);
        assert_eq!(generator.advanced(4).node, 0x4827_442A_4C07_3D2A);
    }
}
