// Batch normalisation in FLOAT: sums over the batch, then each channel's coefficients, and then a formula of those at
// each element. Sums that leave FLOAT's range are done again in DOUBLE.
//
// Where channels are first, one kernel takes the last two steps, and the first too if no channel is split. Otherwise
// each step is a launch, and map_runs.cuh has the last.
#include "formulas.cuh"
#include "shares.cuh"

// An element for each channel. An output without an address is not wanted.
struct PerChannel {
    Operand operand;
    i64 stride;

    float operator[](u32 channel) const { return load<float>(operand, channel * stride); }

    void set(u32 channel, double value) const {
        if (operand.first != nullptr) store(operand, channel * stride, value);
    }
};

struct NormArguments {
    Shares shares;
    // x, and the gradient at the result.
    Runs inputs[2];
    Runs result;
    double epsilon;
    PerChannel mean, variance, gain, shift;
    // The batch's mean and variance, or the gradients at the gain and the shift.
    PerChannel outputs[2];
    void* sums;
    // Each coefficient's row has an element for each channel.
    float* coefficients;
};

// The inputs of RESCALE or of BATCH_NORM_GRADIENT that follow the arrays.
using Coefficients = Array<float, 4>;

inline float deviation(const NormArguments& arguments, float variance) { return rust::sqrt(variance + float(arguments.epsilon)); }

inline Coefficients rescaling(const NormArguments& arguments, u32 channel, float mean, float variance) {
    return {{mean, arguments.gain[channel] / deviation(arguments, variance), arguments.shift[channel]}};
}

struct Sums {
    double first, second, third;
};

// The first sum is the channel's first element, and the others are of the distances from that and of their squares.
// So a large mean costs no digits, and a constant channel gives exact zeros.
struct Moments {
    using Total = Sums;
    using Formula = layer_RESCALE;
    static constexpr int INPUTS = 1;
    const NormArguments& arguments;

    Sums start(u32, u32 index) const {
        const float origin = load<float>(arguments.inputs[0].operand, arguments.inputs[0].walk.offsets(index)[0]);
        return {rust::is_finite(origin) ? origin : 0, 0, 0};
    }

    static Sums emptied(Sums sums) { return {sums.first, 0, 0}; }

    // The elements are normalised by the statistics as their outputs hold them, which is what backprop is given.
    Coefficients finish(u32 channel, Sums sums, bool writes) const {
        const double offset = sums.second / arguments.shares.lane;
        const float mean = sums.first + offset, variance = rust::larger(sums.third / arguments.shares.lane - offset * offset, 0.0);
        const PerChannel(&outputs)[2] = arguments.outputs;
        if (writes) outputs[0].set(channel, mean), outputs[1].set(channel, variance);
        return rescaling(arguments, channel, rounded_to(outputs[0].operand.dtype, mean), rounded_to(outputs[1].operand.dtype, variance));
    }

    Sums merge(Sums a, Sums b) const { return {a.first, a.second + b.second, a.third + b.third}; }

    template <int N> void add(Sums& sums, const Batch<1, N>& batch) const {
        const float centre = batch.elements[0][0];
        float gaps = 0, squares = 0;
        batch.for_each([&](auto of) { gaps += of[0] - centre, squares += (of[0] - centre) * (of[0] - centre); });
        if (rust::is_finite(squares)) {
            const double offset = centre - sums.first, moved = batch.count * offset + gaps;
            sums.second += moved, sums.third += squares + offset * (moved + gaps);
        } else {
            batch.for_each([&](auto of) { sums.second += of[0] - sums.first, sums.third += (of[0] - sums.first) * (of[0] - sums.first); });
        }
    }
};

inline float gap_factor(const NormArguments& arguments, u32 channel) {
    return layer_GAP_FACTOR::at(Values<float>{{arguments.variance[channel]}}, Params{{arguments.epsilon}});
}

// The sums are of x, of the gradient, and of that times the scaled gap from the mean.
struct Gradients {
    struct Total : Sums {
        float mean, factor;
    };
    using Formula = layer_BATCH_NORM_GRADIENT;
    static constexpr int INPUTS = 2;
    const NormArguments& arguments;

    static Total emptied(Total sums) { return {{0, 0, 0}, sums.mean, sums.factor}; }

    Coefficients finish(u32 channel, Total sums, bool writes) const {
        const float spread = deviation(arguments, arguments.variance[channel]);
        const double at_gain = sums.third / (double(spread) * sums.factor), share = 1.0 / arguments.shares.lane;
        if (writes) arguments.outputs[0].set(channel, at_gain), arguments.outputs[1].set(channel, sums.second);
        return {{float(sums.first * share), float(sums.second * share), float(at_gain / spread * share), arguments.gain[channel] / spread}};
    }

    Total start(u32 channel, u32) const { return {{0, 0, 0}, arguments.mean[channel], gap_factor(arguments, channel)}; }

    Total merge(Total a, Total b) const { return {{a.first + b.first, a.second + b.second, a.third + b.third}, a.mean, a.factor}; }

    template <int N> void add(Total& sums, const Batch<2, N>& batch) const {
        float x = 0, gradient = 0, tilt = 0;
        batch.for_each([&](auto of) { x += of[0], gradient += of[1], tilt += (of[0] - sums.mean) * sums.factor * of[1]; });
        if (rust::is_finite(x + gradient + tilt)) {
            sums.first += x, sums.second += gradient, sums.third += tilt;
        } else {
            batch.for_each([&](auto of) {
                sums.first += of[0], sums.second += of[1], sums.third += (double(of[0]) - sums.mean) * sums.factor * of[1];
            });
        }
    }
};

template <class Folder, Direction DIRECTION> inline void sum_batch(const NormArguments& arguments) {
    fold_shares<Folder::INPUTS, DIRECTION>(arguments.shares, arguments.inputs, Folder{arguments}, arguments.sums);
}

// Gives `width` neighbouring threads the total of a channel's shares.
template <class Folder> inline auto merged_shares(const Folder& folder, u32 channel, int width) {
    const Shares& shares = folder.arguments.shares;
    const auto* sums = static_cast<const typename Folder::Total*>(folder.arguments.sums) + channel;
    auto total = Folder::emptied(sums[0]);
#pragma unroll 1
    for (u32 split = threadIdx.x & (width - 1); split < shares.splits; split += width) total = folder.merge(total, sums[split * shares.results]);
    return fold_neighbours(total, [&](auto a, auto b) { return folder.merge(a, b); }, width);
}

inline void set_coefficients(const NormArguments& arguments, u32 channel, Coefficients coefficients) {
#pragma unroll
    for (int i = 0; i < 4; i++) arguments.coefficients[i * arguments.shares.results + channel] = coefficients[i];
}

inline void from_given(const NormArguments& arguments) {
    FOR_EACH_INDEX(channel, arguments.shares.results) {
        set_coefficients(arguments, channel, rescaling(arguments, channel, arguments.mean[channel], arguments.variance[channel]));
    }
}

// A warp takes a channel.
template <class Folder> inline void from_sums(const NormArguments& arguments) {
    const Folder folder = {arguments};
    const u32 channel = first_index() / WARP;
    const bool exists = channel < arguments.shares.results;
    const auto total = merged_shares(folder, exists ? channel : 0, WARP);
    if (exists && threadIdx.x % WARP == 0) set_coefficients(arguments, channel, folder.finish(channel, total, true));
}

template <class Folder> inline void normalise_along(const NormArguments& arguments) {
    constexpr int INPUTS = Folder::INPUTS;
    const Folder folder = {arguments};
    const OwnShare own(arguments.shares);
    const auto total = arguments.shares.splits == 1 ? own.fold<INPUTS>(arguments.inputs, folder) : merged_shares(folder, own.result, arguments.shares.width);
    const Coefficients coefficients = folder.finish(own.result, total, own.exists && own.split == 0 && own.place == 0);
    own.for_each<INPUTS>(arguments.inputs, [&](Held(&runs)[INPUTS], u32 first) {
#pragma unroll 1
        for (u32 index = first; index < first + RUNS_HELD * own.step() && index < own.end; index += own.step()) {
            Run<float> results;
#pragma unroll
            for (int place = 0; place < RUN; place++) {
                Values<float> values;
#pragma unroll
                for (int i = 0; i < Folder::Formula::INPUTS; i++) values[i] = i < INPUTS ? runs[i % INPUTS][0][place] : coefficients[i - INPUTS];
                results[place] = Folder::Formula::at(values, Params{});
            }
            arguments.result.write(index, own.end, results);
#pragma unroll
            for (int i = 0; i < INPUTS * (RUNS_HELD - 1); i++) runs[i % INPUTS][i / INPUTS] = runs[i % INPUTS][i / INPUTS + 1];
        }
    });
}

#define PASS_KERNELS(name, Folder) \
    KERNEL(name##_along, NormArguments, sum_batch<Folder, ALONG>) \
    KERNEL(name##_across, NormArguments, sum_batch<Folder, ACROSS>) \
    KERNEL(name##_coefficients, NormArguments, from_sums<Folder>) \
    KERNEL(name##_normalise, NormArguments, normalise_along<Folder>)

PASS_KERNELS(moments, Moments)
PASS_KERNELS(gradients, Gradients)
KERNEL(given_coefficients, NormArguments, from_given)
