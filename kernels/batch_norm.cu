// Batch normalisation in FLOAT. One launch sums over the batch, and a second turns each channel's sums into its
// coefficients. A formula then applies those to the elements. Sums that leave FLOAT's range are done again in DOUBLE.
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
    double epsilon;
    PerChannel mean, variance, gain, shift;
    // The batch's mean and variance, or the gradients at the gain and the shift.
    PerChannel outputs[2];
    void* sums;
    // Rows of an element for each channel: the inputs of RESCALE or of BATCH_NORM_GRADIENT that follow the arrays.
    float* coefficients;
};

struct Sums {
    double first, second, third;
};

// The first sum is the channel's first element, and the others are of the distances from that and of their squares.
// So a large mean costs no digits, and a constant channel gives exact zeros.
struct Moments {
    using Total = Sums;
    const NormArguments& arguments;

    Sums start(u32, u32 index) const {
        const float origin = load<float>(arguments.inputs[0].operand, arguments.inputs[0].walk.offsets(index)[0]);
        return {rust::is_finite(origin) ? origin : 0, 0, 0};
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
    const NormArguments& arguments;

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

template <class Folder, int INPUTS, Direction DIRECTION> inline void sum_batch(const NormArguments& arguments) {
    fold_shares<INPUTS, DIRECTION>(arguments.shares, arguments.inputs, Folder{arguments}, arguments.sums);
}

// A warp merges the shares of a channel, and its first thread finishes.
template <class Folder, class Finish> inline void finish_channels(const NormArguments& arguments, Finish finish) {
    const Folder folder = {arguments};
    const u32 channels = arguments.shares.results, own = first_index() / WARP, channel = own < channels ? own : 0;
    auto total = folder.start(channel, 0);
#pragma unroll 4
    for (u32 split = threadIdx.x % WARP; split < arguments.shares.splits; split += WARP) {
        total = folder.merge(static_cast<const typename Folder::Total*>(arguments.sums)[split * channels + channel], total);
    }
    total = fold_neighbours(total, [&](auto a, auto b) { return folder.merge(a, b); }, WARP);
    if (own < channels && threadIdx.x % WARP == 0) finish(channel, total);
}

inline float deviation(const NormArguments& arguments, float variance) { return rust::sqrt(variance + float(arguments.epsilon)); }

inline void set_rescaling(const NormArguments& arguments, u32 channel, float mean, float variance) {
    const u32 channels = arguments.shares.results;
    arguments.coefficients[channel] = mean;
    arguments.coefficients[channels + channel] = arguments.gain[channel] / deviation(arguments, variance);
    arguments.coefficients[2 * channels + channel] = arguments.shift[channel];
}

inline void from_given(const NormArguments& arguments) {
    FOR_EACH_INDEX(channel, arguments.shares.results) set_rescaling(arguments, channel, arguments.mean[channel], arguments.variance[channel]);
}

// The elements are normalised by the statistics as their outputs hold them, which is what backprop is given.
inline void from_moments(const NormArguments& arguments) {
    finish_channels<Moments>(arguments, [&](u32 channel, Sums sums) {
        const double offset = sums.second / arguments.shares.lane;
        const float mean = sums.first + offset, variance = rust::larger(sums.third / arguments.shares.lane - offset * offset, 0.0);
        const PerChannel(&outputs)[2] = arguments.outputs;
        set_rescaling(arguments, channel, rounded_to(outputs[0].operand.dtype, mean), rounded_to(outputs[1].operand.dtype, variance));
        outputs[0].set(channel, mean), outputs[1].set(channel, variance);
    });
}

inline void from_gradients(const NormArguments& arguments) {
    finish_channels<Gradients>(arguments, [&](u32 channel, Gradients::Total sums) {
        const u32 channels = arguments.shares.results, samples = arguments.shares.lane;
        const float spread = deviation(arguments, arguments.variance[channel]);
        const double at_gain = sums.third / (double(spread) * sums.factor);
        arguments.coefficients[channel] = sums.first / samples;
        arguments.coefficients[channels + channel] = sums.second / samples;
        arguments.coefficients[2 * channels + channel] = at_gain / spread / samples;
        arguments.coefficients[3 * channels + channel] = arguments.gain[channel] / spread;
        arguments.outputs[0].set(channel, at_gain), arguments.outputs[1].set(channel, sums.second);
    });
}

KERNEL(moments_along, NormArguments, sum_batch<Moments, 1, ALONG>)
KERNEL(moments_across, NormArguments, sum_batch<Moments, 1, ACROSS>)
KERNEL(gradients_along, NormArguments, sum_batch<Gradients, 2, ALONG>)
KERNEL(gradients_across, NormArguments, sum_batch<Gradients, 2, ACROSS>)
KERNEL(given_coefficients, NormArguments, from_given)
KERNEL(moments_coefficients, NormArguments, from_moments)
KERNEL(gradients_coefficients, NormArguments, from_gradients)
