// An array that is read or written four consecutive places of an index space at a time, in the fewest instructions
// that its type and strides allow. All threads take the same branch, but for a last run that is cut short.
#pragma once

#include "walk.cuh"

constexpr int RUN = 4;

template <class T> struct alignas(RUN * sizeof(T) < 16 ? RUN * sizeof(T) : 16) Run : Array<T, RUN> {};

// What a thread of a folding kernel reads at once.
constexpr int RUNS_HELD = 4;
using Held = Array<Run<float>, RUNS_HELD>;

// The first three are for arrays of the type that the kernel works in. A packed run is aligned, and is one load.
enum Access : u32 { PACKED, REPEATED, STRIDED, IMMEDIATE, PACKED_HALF, PACKED_BFLOAT16, PACKED_SHORT, PACKED_BOOL, CONVERTED };

// Functions that are not inlined take copies: once an argument's address is taken, a kernel reads them all from memory.
//
// A run starts at `index`. Its places from `end` on are never touched, and read as any value.
struct Runs {
    Operand operand;
    // They are the same if no run is cut short.
    Access whole, cut_short;
    Walk<1> walk;

    Access access(u32 index, u32 end) const { return index + RUN <= end ? whole : cut_short; }

    template <class Stored, class As = Stored> As& at(u32 index) const {
        return reinterpret_cast<As&>(element<Stored>(operand.first, walk.offsets(index)[0]));
    }

    template <class T> static __noinline__ Run<T> read_converted(const Runs runs, u32 index, u32 end) {
        Run<T> run = {};
#pragma unroll 1
        for (int i = RUN - 1; i >= 0; i--) {
            const T value = index + i < end ? load<T>(runs.operand, runs.walk.offsets(index + i)[0]) : 0;
            run = {{{value, run[0], run[1], run[2]}}};
        }
        return run;
    }

    template <class T> static __noinline__ void write_converted(const Runs runs, u32 index, u32 end, Run<T> run) {
#pragma unroll 1
        for (int i = 0; i < RUN && index + i < end; i++) {
            store(runs.operand, runs.walk.offsets(index + i)[0], run[0]);
            run = {{{run[1], run[2], run[3], 0}}};
        }
    }

    // Starts the loads, and leaves narrow types as their bits. To widen those here would wait for each load in turn.
    template <class T> Run<T> fetch(u32 index, u32 end) const {
        Run<T> run = {};
        const Access how = index < end ? access(index, end) : IMMEDIATE;
        if (how == PACKED) {
            run = at<T, Run<T>>(index);
        } else if (how == REPEATED) {
            run[0] = at<T>(index);
        } else if (how == STRIDED) {
#pragma unroll
            for (int i = 0; i < RUN; i++) run[i] = at<T>(index + i < end ? index + i : index);
        } else if (how == CONVERTED) {
            run = read_converted<T>(*this, index, end);
        } else if (how == IMMEDIATE) {
            run[0] = bits_as<T>(operand.immediate);
        } else if constexpr (DTYPE_OF<T> == F32) {
            struct alignas(8) Pair : Array<float, 2> {};
            if (how == PACKED_BOOL) {
                run[0] = at<char, float>(index);
            } else {
                const Pair pair = at<u16, Pair>(index);
                run[0] = pair[0], run[1] = pair[1];
            }
        }
        return run;
    }

    // The values of a run that has been fetched.
    template <class T> Run<T> widened(Run<T> run, u32 index, u32 end) const {
        const Access how = access(index, end);
        if (how == REPEATED || how == IMMEDIATE) return {{{run[0], run[0], run[0], run[0]}}};
        if constexpr (DTYPE_OF<T> == F32) {
            const u32 low = bits_as<u32>(run[0]), high = bits_as<u32>(run[1]);
            const u16 a = low, b = low >> 16, c = high, d = high >> 16;
            if (how < PACKED_HALF || how == CONVERTED) return run;
            if (how == PACKED_HALF) return {{{from_half(a), from_half(b), from_half(c), from_half(d)}}};
            if (how == PACKED_BFLOAT16) return {{{from_bfloat16(a), from_bfloat16(b), from_bfloat16(c), from_bfloat16(d)}}};
            if (how == PACKED_SHORT) return {{{T(short(a)), T(short(b)), T(short(c)), T(short(d))}}};
            return {{{T((low & 0xFF) != 0), T((low & 0xFF00) != 0), T((low & 0xFF0000) != 0), T(low >> 24 != 0)}}};
        }
        return run;
    }

    static __noinline__ Held read_any(const Runs runs, u32 index, u32 step, u32 end) {
        Held held;
#pragma unroll
        for (int i = 0; i < RUNS_HELD; i++) held[i] = runs.fetch<float>(index + i * step, end);
#pragma unroll
        for (int i = 0; i < RUNS_HELD; i++) held[i] = runs.widened(held[i], index + i * step, end);
        return held;
    }

    // Reads runs that lie `step` apart.
    Held read(u32 index, u32 step, u32 end) const {
        if (whole != PACKED || (cut_short != PACKED && index + (RUNS_HELD - 1) * step + RUN > end)) return read_any(*this, index, step, end);
        Held held = {};
#pragma unroll
        for (int i = 0; i < RUNS_HELD; i++) {
            if (index + i * step < end) held[i] = at<float, Run<float>>(index + i * step);
        }
        return held;
    }

    template <class Stored, class T, class Narrow> void write_packed(u32 index, Run<T> run, Narrow narrow) const {
        at<Stored, Run<Stored>>(index) = {{{narrow(run[0]), narrow(run[1]), narrow(run[2]), narrow(run[3])}}};
    }

    template <class T> void write(u32 index, u32 end, Run<T> run) const {
        const Access how = access(index, end);
        if (how == PACKED) {
            at<T, Run<T>>(index) = run;
        } else if (how == STRIDED) {
#pragma unroll
            for (int i = 0; i < RUN; i++) {
                if (index + i < end) at<T>(index + i) = run[i];
            }
        } else if (how == PACKED_HALF) {
            write_packed<u16>(index, run, [](T x) { return to_half(x); });
        } else if (how == PACKED_BFLOAT16) {
            write_packed<u16>(index, run, [](T x) { return to_bfloat16(x); });
        } else if (how == PACKED_SHORT) {
            write_packed<u16>(index, run, [](T x) { return u16(convert<i64>(x)); });
        } else if (how == PACKED_BOOL) {
            write_packed<bool>(index, run, [](T x) { return x != 0; });
        } else {
            write_converted(*this, index, end, run);
        }
    }
};
