// The two generators of rust/core/src/generator.rs, bit for bit.
#pragma once

#include "grid.cuh"

struct Generator {
    u64 root, node;
    i64 is_philox;

    float nd4j_unit(u32 index) const {
        const u32 key = index + 2;
        const u32 first = u32(root) | key * (u32(node) + 24243287);
        const u32 mixed = (first ^ u32(node) ^ key * (first + 723829)) * 0x9E3779BB;
        return float((mixed << 5 | mixed >> 27) * 5 >> 9) * 0x1p-23f;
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

    // The value in [0, 1) at a position of an array of T.
    template <class T> __noinline__ T unit(u64 position) const {
        if (!is_philox) return nd4j_unit(position);
        const auto words = block(position / (16 / sizeof(T)));
        const bool is_late = position & (8 / sizeof(T));
        const u32 high = is_late ? words[2] : words[0], low = is_late ? words[3] : words[1];
        if (sizeof(T) == 4) return float((position & 1 ? low : high) >> 8) * 0x1p-24f;
        return (double(high >> 6) + double(low >> 5) * 0x1p-27) * 0x1p-26;
    }
};
