// The two generators of rust/core/src/generator, bit for bit.
#pragma once

#include "grid.cuh"

struct Generator {
    u64 root, node;
    i64 is_philox;
    // The positions before this one have nd4j-native's values.
    u64 nd4j_length;

    static constexpr u64 FAR = 1ULL << 40, FIRST_KEY = 1ULL << 62, FIRST_BRANCH = 1ULL << 63;
    static constexpr u32 STRETCH = 1 << 16;

    u32 nd4j_bits(u32 index) const {
        const u32 key = index + 2;
        const u32 first = u32(root) | key * (u32(node) + 24243287);
        const u32 mixed = (first ^ u32(node) ^ key * (first + 723829)) * 0x9E3779BB;
        return (mixed << 5 | mixed >> 27) * 5;
    }

    Array<u32, 4> block(u64 index) const {
        u32 key_low = root, key_high = root >> 32, a = index, b = index >> 32, c = node, d = node >> 32;
#pragma unroll
        for (int round = 0; round < 10; round++) {
            const u64 first = u64(a) * 0xD2511F53, second = u64(c) * 0xCD9E8D57;
            a = u32(second >> 32) ^ b ^ key_low, b = second;
            c = u32(first >> 32) ^ d ^ key_high, d = first;
            key_low += 0x9E3779B9, key_high += 0xBB67AE85;
        }
        return {{a, b, c, d}};
    }

    Generator branch(u64 number) const {
        const auto words = block(FIRST_BRANCH | number);
        return {u64(words[0]) << 32 | words[1], u64(words[2]) << 32 | words[3], 1, 0};
    }

    // The keyed hash of a position's place in its stretch, moved on by `shift`.
    u32 keyed_bits(u64 position, u32 shift) const {
        const auto keys = block(FIRST_KEY | position / STRETCH);
        u32 x = u32(position % STRETCH) + shift + keys[0];
        x = (x ^ x >> 17 ^ keys[1]) * 0xED5AD4BB;
        x = (x ^ x >> 11 ^ keys[2]) * 0xAC4C1B51;
        x = (x ^ x >> 15 ^ keys[3]) * 0x31848BAB;
        return x ^ x >> 14;
    }

    // The default algorithm's leading 23 bits.
    __noinline__ float coarse_unit(u64 position) const {
        return float((position < nd4j_length ? nd4j_bits(position) : keyed_bits(position, 0)) >> 9) * 0x1p-23f;
    }

    // The value in [0, 1) at a position of an array of T.
    template <class T> __noinline__ T unit(u64 position) const {
        if (!is_philox && sizeof(T) == 4) return coarse_unit(position);
        if (!is_philox) return coarse_unit(position) + double(keyed_bits(position, STRETCH) >> 2) * 0x1p-53;
        const auto words = block(position / (16 / sizeof(T)));
        const bool is_late = position & (8 / sizeof(T));
        const u32 high = is_late ? words[2] : words[0], low = is_late ? words[3] : words[1];
        if (sizeof(T) == 4) return float((position & 1 ? low : high) >> 8) * 0x1p-24f;
        return (double(high >> 6) + double(low >> 5) * 0x1p-27) * 0x1p-26;
    }
};
