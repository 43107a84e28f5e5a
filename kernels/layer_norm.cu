// Layer normalisation, as in rust/cpu/src/layer_norm.rs. A team of neighbouring threads takes a lane, and a block has
// as many teams as fit. The output does not overlap an input.
#include "rescue.cuh"

// The operands of `lanes` are x and the output. A step leads from one element of a lane to the next.
struct LayerNormArguments {
    Operand x, gain, shift, output;
    i64 x_step, gain_step, shift_step, output_step;
    i64 length;
    // A power of two, from RUN up to the block's size.
    i64 team;
    double epsilon;
    // A deviation below this share of the mean may be the mean's own rounding.
    double least_spread;
    i64 is_centred;
    // Whether a lane without any deviation counts as zeros, and not as NaN.
    i64 zeroes_constant;
    // Whether all arrays have the kernel's type and steps of one.
    i64 is_packed;
    Space<2> lanes;
};

constexpr u32 RUN = 8;

// Beyond this many elements a thread's own sum would lose digits in FLOAT.
constexpr i64 MOST_PLAIN_LENGTH = 1 << 20;

// Combines the values of a team, for all its threads. Every thread of the block must call it. Each array is written
// only after a barrier that follows its last read, so calls may follow each other.
template <class T, class Combine> inline T fold_team(T value, u32 team, Combine combine) {
    __shared__ T values[MOST_THREADS], runs[MOST_THREADS / RUN];
    values[threadIdx.x] = value;
    __syncthreads();
    if (threadIdx.x % RUN == 0) {
#pragma unroll
        for (u32 i = 1; i < RUN; i++) value = combine(value, values[threadIdx.x + i]);
        runs[threadIdx.x / RUN] = value;
    }
    __syncthreads();
    const T* own = runs + (threadIdx.x & ~(team - 1)) / RUN;
    value = own[0];
#pragma unroll 1
    for (u32 i = 1; i < team / RUN; i++) value = combine(value, own[i]);
    return value;
}

template <class T, bool IS_PACKED> struct TeamLane {
    const LayerNormArguments& arguments;
    Array<i64, 2> starts;
    // It is 0 for a team that has no lane, and only keeps the barriers.
    u32 length;

    T read(const Operand& from, i64 start, i64 step, u32 at) const {
        if constexpr (IS_PACKED) return from.first ? (&element<T>(from.first, start))[at] : bits_as<T>(from.immediate);
        return load<T>(from, start + at * step);
    }

    T x(u32 at) const { return read(arguments.x, starts[0], arguments.x_step, at); }

    // Visits this thread's elements. Several loads are under way at once where they are cheap to spell out.
    template <class Visit> void for_each(Visit visit) const {
        constexpr u32 BATCH = IS_PACKED ? 4 : 1;
        const u32 team = arguments.team;
#pragma unroll 1
        for (u32 at = threadIdx.x & (team - 1); at < length; at += BATCH * team) {
            T values[BATCH];
#pragma unroll
            for (u32 i = 0; i < BATCH; i++) values[i] = at + i * team < length ? x(at + i * team) : 0;
#pragma unroll
            for (u32 i = 0; i < BATCH; i++) {
                if (at + i * team < length) visit(at + i * team, values[i]);
            }
        }
    }

    template <class Total, class Summand> Total mean(Summand term) const {
        Total total = 0;
        for_each([&](u32, T x) { total += term(x); });
        return fold_team(total, arguments.team, [](Total a, Total b) { return a + b; }) / Total(length);
    }

    template <class Standard> void write(Standard standard) const {
        for_each([&](u32 at, T x) {
            const T gain = read(arguments.gain, 0, arguments.gain_step, at);
            const T value = standard(x) * gain + read(arguments.shift, 0, arguments.shift_step, at);
            if constexpr (IS_PACKED) {
                (&element<T>(arguments.output.first, starts[1]))[at] = value;
            } else {
                store(arguments.output, starts[1] + at * arguments.output_step, value);
            }
        });
    }
};

// In DOUBLE, at a scale where the squares are in range. Every thread of the block must call it.
template <class T> inline void normalise_rescaled(const TeamLane<T, false> lane, T first) {
    const LayerNormArguments& arguments = lane.arguments;
    double peak = 0;
    lane.for_each([&](u32, T x) { peak = rust::max(peak, rust::abs(double(x))); });
    peak = fold_team(peak, arguments.team, [](double a, double b) { return rust::max(a, b); });
    const double scale = peak < 1e-100 && arguments.epsilon == 0 ? MAGNIFIER : peak >= 1e100 ? 1 / MAGNIFIER : 1;
    const auto moved = [=](T x) { return x * scale - first * scale; };
    const double mean = arguments.is_centred ? lane.template mean<double>(moved) : 0;
    const double variance = lane.template mean<double>([=](T x) { return (moved(x) - mean) * (moved(x) - mean); });
    // An epsilon may vanish as it is scaled, and still keeps a constant lane from NaN.
    const double padded = variance + arguments.epsilon * scale * scale;
    const bool is_zero = padded == 0 && (arguments.zeroes_constant || arguments.epsilon > 0);
    const double factor = is_zero ? 0 : 1 / rust::sqrt(padded);
    lane.write([=](T x) { return T((moved(x) - mean) * factor); });
}

template <class T, bool IS_PACKED> inline void normalise_lanes(const LayerNormArguments& arguments) {
    // The number of the last round in which some team's plain sums would not do.
    __shared__ i64 doubtful_round;
    if (threadIdx.x == 0) doubtful_round = -1;
    const u32 team = arguments.team, teams = blockDim.x / team;
    const T epsilon = arguments.epsilon, least_spread = arguments.least_spread;
    for (i64 round = blockIdx.x; round * teams < arguments.lanes.count; round += gridDim.x) {
        const i64 number = round * teams + threadIdx.x / team;
        const bool has_lane = number < arguments.lanes.count;
        const auto starts = arguments.lanes.offsets(has_lane ? number : 0);
        const TeamLane<T, IS_PACKED> lane = {arguments, {{starts[0], starts[1]}}, has_lane ? u32(arguments.length) : 0};
        // Distances from the first value sum exactly in a constant lane, and keep their digits far from zero.
        const T first = arguments.is_centred ? lane.x(0) : 0;
        const T mean = arguments.is_centred ? first + lane.template mean<T>([=](T x) { return x - first; }) : 0;
        const T padded = lane.template mean<T>([=](T x) { return (x - mean) * (x - mean); }) + epsilon;
        const T deviation = rust::sqrt(padded);
        const bool is_plain = rust::is_finite(padded) && padded >= T(least_safe_total<T>(1))
            && deviation > least_spread * rust::abs(mean) && arguments.length <= MOST_PLAIN_LENGTH;
        if (has_lane && !is_plain) doubtful_round = round;
        __syncthreads();
        const T factor = 1 / deviation;
        if (is_plain) lane.write([=](T x) { return (x - mean) * factor; });
        if (doubtful_round == round) normalise_rescaled<T>({arguments, lane.starts, is_plain ? 0 : lane.length}, first);
    }
}

template <class T> inline void layer_norm(const LayerNormArguments& arguments) {
    // DOUBLE is too rare to be worth the code.
    if constexpr (DTYPE_OF<T> == F32) {
        if (arguments.is_packed) return normalise_lanes<T, true>(arguments);
    }
    normalise_lanes<T, false>(arguments);
}

KERNEL(layer_norm_f32, LayerNormArguments, layer_norm<float>)
KERNEL(layer_norm_f64, LayerNormArguments, layer_norm<double>)
