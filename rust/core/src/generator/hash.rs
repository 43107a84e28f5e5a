//! The two hashes that turn a position into 32 random bits for the default algorithm, and where
//! each is used.

/// nd4j-native's hash. What counts of its result depends only on the low 27 bits of the root, node
/// and index.
#[derive(Clone, Copy)]
pub struct Nd4jHash {
    pub root: u32,
    pub node: u32,
}

impl Nd4jHash {
    /// Whether a root is an ordinary seed: one for which the hash is sound, and which keeps
    /// nd4j-native's numbers.
    #[inline(always)]
    pub fn accepts(root: u64) -> bool {
        const LOW_27: u64 = (1 << 27) - 1;
        // Seeds that agree in their low 22 bits give related values, so the small one of such a
        // pair has the hash.
        let shadows_small_seed = root >= 1 << 22 && root % (1 << 22) < 1 << 17;
        // Each one-bit of the root masks a bit of the index's product, and the high ones cost most.
        let masks_too_much =
            (root & LOW_27).count_ones() > 21 || ((root & LOW_27) >> 14).count_ones() > 10;
        (1..1 << 31).contains(&root) && !shadows_small_seed && !masks_too_much
    }

    #[inline(always)]
    fn multiplier(self) -> u32 {
        self.node.wrapping_add(24_243_287)
    }

    #[inline(always)]
    pub fn bits(self, index: u32) -> u32 {
        let key = index.wrapping_add(2);
        let first = self.root | key.wrapping_mul(self.multiplier());
        let second = self.node ^ key.wrapping_mul(first.wrapping_add(723_829));
        (first ^ second).wrapping_mul(0x9E37_79BB).rotate_left(5).wrapping_mul(5)
    }

    /// How many values come before they start to echo earlier ones. Each factor of 2 in the
    /// multiplier halves that.
    #[inline(always)]
    pub fn sound_length(self) -> u64 {
        ((1_u64 << 26) >> self.multiplier().trailing_zeros()).min(1 << 24)
    }

    /// Whether two values this far apart depend on each other enough to bend a function of both.
    pub fn links(self, lag: u64) -> bool {
        lag.trailing_zeros() + self.multiplier().trailing_zeros() >= 23
    }
}

/// Wellons's `triple32` permutation with a key before each round. It costs what nd4j-native's hash
/// does.
#[derive(Clone, Copy)]
pub struct KeyedHash(pub [u32; 4]);

impl KeyedHash {
    /// The positions that share a key. They are too few to show that a permutation never repeats a
    /// value.
    pub const STRETCH: u64 = 1 << 16;

    #[inline(always)]
    pub fn bits(self, index: u32) -> u32 {
        let [first, second, third, fourth] = self.0;
        let mut x = index.wrapping_add(first);
        x = (x ^ (x >> 17) ^ second).wrapping_mul(0xED5A_D4BB);
        x = (x ^ (x >> 11) ^ third).wrapping_mul(0xAC4C_1B51);
        x = (x ^ (x >> 15) ^ fourth).wrapping_mul(0x3184_8BAB);
        x ^ (x >> 14)
    }
}
