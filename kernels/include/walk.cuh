// Index spaces of under 2^31 places, whose offsets take no division and no loop.
#pragma once

#include "grid.cuh"

// Divides numbers below 2^31 by a multiplication, after Granlund and Montgomery.
struct Divisor {
    u32 multiplier, shift;

    u32 into(u32 number) const { return (__umulhi(number, multiplier) + number) >> shift; }
};

// As a Space. Each step is an axis's stride less all that the axis before it has covered, so no remainder is needed.
template <int N, int AXES = 4> struct Walk {
    Divisor sides[AXES];
    u32 steps[AXES][N];

    // The space has at most USED axes.
    template <int USED = AXES> Array<i32, N> offsets(u32 index) const {
        Array<i32, N> found = {};
#pragma unroll
        for (int axis = 0; axis < USED; axis++) {
#pragma unroll
            for (int i = 0; i < N; i++) found[i] = u32(found[i]) + index * steps[axis][i];
            index = sides[axis].into(index);
        }
        return found;
    }
};
