// How a kernel is declared, and how its threads find their work. Grids and blocks have one dimension.
#pragma once

#include "element.cuh"

// A kernel takes one struct, whose twin in rust/cuda has the same fields. The simulator defines this for the host.
#ifndef KERNEL
#define KERNEL(name, Arguments, ...) \
    extern "C" __global__ __launch_bounds__(MOST_THREADS) void name(const __grid_constant__ Arguments arguments) { \
        __VA_ARGS__(arguments); \
    }
#endif

// A block has a power of two of threads, up to this.
constexpr int MOST_THREADS = 256;
constexpr int WARP = 32;
constexpr int MOST_AXES = 8;

inline i64 first_index() { return i64(blockIdx.x) * blockDim.x + threadIdx.x; }
inline i64 index_step() { return i64(gridDim.x) * blockDim.x; }

// Shares the indices below `count` out among all threads.
#define FOR_EACH_INDEX(index, count) for (i64 index = first_index(); index < (count); index += index_step())

template <class T, int N> struct Array {
    T items[N];

    T& operator[](int i) { return items[i]; }
    const T& operator[](int i) const { return items[i]; }
};

// Numbers `count` places, and gives each of N operands an offset at every one. Axis 0 varies fastest.
template <int N> struct Space {
    i64 count;
    i64 rank;
    i64 sides[MOST_AXES];
    i64 strides[MOST_AXES][N];

    Array<i64, N> offsets(i64 index) const {
        Array<i64, N> found = {};
#pragma unroll 1
        for (int axis = 0; axis < rank; axis++) {
            const i64 rest = axis + 1 < rank ? u64(index) / u64(sides[axis]) : 0;
#pragma unroll
            for (int i = 0; i < N; i++) found[i] += (index - rest * sides[axis]) * strides[axis][i];
            index = rest;
        }
        return found;
    }
};

// Combines the values of the threads whose numbers are equal modulo `groups`, a power of two, and gives each thread
// its group's result. Every thread of the block must call it. The order is fixed, so results repeat.
template <class T, class Combine> inline T fold_block(T value, Combine combine, int groups = 1) {
    __shared__ T values[MOST_THREADS];
    values[threadIdx.x] = value;
    __syncthreads();
    for (int half = blockDim.x / 2; half >= groups; half /= 2) {
        if (int(threadIdx.x) < half) values[threadIdx.x] = combine(values[threadIdx.x], values[threadIdx.x + half]);
        __syncthreads();
    }
    value = values[threadIdx.x & (groups - 1)];
    __syncthreads();
    return value;
}

#ifdef __CUDACC_RTC__
// The value of the thread whose number differs from this one's by the bits of `mask`, which is below WARP.
template <class T> inline T exchanged(T value, int mask) {
    auto words = bits_as<Array<u32, sizeof(T) / sizeof(u32)>>(value);
#pragma unroll
    for (u32& word : words.items) word = __shfl_xor_sync(~0u, word, mask);
    return bits_as<T>(words);
}
#endif

// As `fold_block`, for each `width` consecutive threads. `combine` must not mind the order of its two operands.
template <class T, class Combine> inline T fold_neighbours(T value, Combine combine, int width) {
#pragma unroll 1
    for (int mask = 1; mask < width && mask < WARP; mask *= 2) value = combine(value, exchanged(value, mask));
    if (width <= WARP) return value;
    __shared__ T of_warps[MOST_THREADS / WARP];
    if (threadIdx.x % WARP == 0) of_warps[threadIdx.x / WARP] = value;
    __syncthreads();
    const int first = (threadIdx.x & -width) / WARP;
    value = of_warps[first];
#pragma unroll 1
    for (int warp = 1; warp < width / WARP; warp++) value = combine(value, of_warps[first + warp]);
    __syncthreads();
    return value;
}

template <class T> inline T sum_block(T value) {
    return fold_block(value, [](T a, T b) { return a + b; });
}

// Sixteen bytes, which is the most that one instruction moves.
template <class T> struct alignas(16) Vector {
    static constexpr int LANES = 16 / sizeof(T);
    T lanes[LANES];
};
