// What CUDA C++ has built in, so that the kernels' own sources compile for the host.
#pragma once

#include <math.h>
#include <string.h>

#include <cstddef>

namespace simulator {

struct Index {
    unsigned x;
};

// Makes a kernel known to cuModuleGetFunction.
struct Kernel {
    Kernel(const char* name, std::size_t argument_bytes, void (*run)(const void*));

    const char* name;
    std::size_t argument_bytes;
    void (*run)(const void* arguments);
};

void barrier();

}  // namespace simulator

// One thread runs at a time, so a static variable serves as a block's shared memory.
extern simulator::Index threadIdx, blockIdx, blockDim, gridDim;
#define __shared__ static
#undef __forceinline__
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))

#define KERNEL(name, Arguments, ...) \
    static const simulator::Kernel kernel_##name(#name, sizeof(Arguments), [](const void* arguments) { \
        __VA_ARGS__(*static_cast<const Arguments*>(arguments)); \
    });

inline void __syncthreads() { simulator::barrier(); }
inline unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned long long>(a) * b >> 32; }
inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
inline int __ffsll(unsigned long long bits) { return __builtin_ffsll(bits); }
inline void atomicAdd(unsigned long long* total, unsigned long long count) { *total += count; }

inline float from_half(unsigned short bits) { return __builtin_bit_cast(_Float16, bits); }
inline unsigned short to_half(float value) { return __builtin_bit_cast(unsigned short, _Float16(value)); }

// A warp's shuffle. Here, all of a block's threads must take part.
template <class T> inline T exchanged(T value, int mask) {
    static T values[256];
    values[threadIdx.x] = value;
    __syncthreads();
    value = values[threadIdx.x ^ mask];
    __syncthreads();
    return value;
}
