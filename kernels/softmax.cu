// Softmax and its gradient in FLOAT. Threads hold a piece of a lane in their registers, so a lane of one piece is read
// once. A longer one takes launches to measure each piece, to merge the measures, and to write.
#include "number.cuh"
#include "runs.cuh"

// Terms are divided by this, so that the sum of a piece's cannot overflow.
constexpr float LARGEST_PIECE = RUNS_HELD * RUN * MOST_THREADS;

enum Stage : i64 { WHOLE, MEASURE, WRITE };

// The total is of the exponentials of the distances from the largest value. Those are the weights of the gradient's mean.
struct Measure {
    float largest, total, expected;
};

// The operands count through a lane, and then the lanes. `width` threads hold a piece.
struct SoftmaxArguments {
    Stage stage;
    u32 lanes, lane, width, pieces;
    Runs x, gradient, output;
    // One for each piece. Merging leaves a lane's in the place of its first piece's.
    Measure* measures;
    // How many pieces each of the measures stands for that a merge reads.
    i64 span;
};

inline float largest_of(float value, int width) {
    return fold_neighbours(value, [](float a, float b) { return rust::larger(a, b); }, width);
}

template <class T> inline T sum_of(T value, int width) {
    return fold_neighbours(value, [](T a, T b) { return a + b; }, width);
}

// A part that is wholly masked adds nothing to its lane.
inline float base_for(float largest) { return largest == rust::lowest<float>() ? 0 : largest; }

template <bool IS_GRADIENT> inline void softmax(const SoftmaxArguments& arguments) {
    const u32 width = arguments.width, step = width * RUN, place = threadIdx.x & (width - 1);
    const u32 piece = (blockIdx.x * blockDim.x + threadIdx.x) / width, number = piece / arguments.pieces;
    const u32 start = number * arguments.lane, end = number < arguments.lanes ? start + arguments.lane : 0;
    const u32 first = start + (piece - number * arguments.pieces) * RUNS_HELD * step + place * RUN;
    Held x = arguments.x.read(first, step, end), gradient = IS_GRADIENT ? arguments.gradient.read(first, step, end) : Held{};

    Measure own = {rust::lowest<float>(), 0, 0};
#pragma unroll
    for (int i = 0; i < RUNS_HELD * RUN; i++) {
        if (first + i / RUN * step + i % RUN >= end) x[i / RUN][i % RUN] = rust::lowest<float>(), gradient[i / RUN][i % RUN] = 0;
        // A NaN is left out here, and spoils the total.
        own.largest = fmaxf(own.largest, x[i / RUN][i % RUN]);
    }
    Measure whole = arguments.stage == WRITE ? arguments.measures[number * arguments.pieces] : Measure{largest_of(own.largest, width), 0, 0};
    const float base = arguments.stage == MEASURE ? base_for(whole.largest) : whole.largest;
#pragma unroll
    for (int i = 0; i < RUNS_HELD * RUN; i++) {
        float& value = x[i / RUN][i % RUN];
        value = rust::exp(value - base);
        own.total += value;
        if (IS_GRADIENT) own.expected += value * gradient[i / RUN][i % RUN] * (1 / LARGEST_PIECE);
    }
    if (arguments.stage != WRITE) {
        whole.total = sum_of(own.total, width);
        if (IS_GRADIENT) whole.expected = sum_of(own.expected, width) / (whole.total == 0 ? 1 : whole.total) * LARGEST_PIECE;
    }
    if (arguments.stage == MEASURE) {
        if (place == 0) arguments.measures[piece] = whole;
        return;
    }
    const float factor = 1 / whole.total;
#pragma unroll 1
    for (u32 index = first; index < first + RUNS_HELD * step && index < end; index += step) {
#pragma unroll
        for (int i = 0; i < RUN; i++) x[0][i] = IS_GRADIENT ? x[0][i] * factor * (gradient[0][i] - whole.expected) : x[0][i] * factor;
        arguments.output.write(index, end, x[0]);
#pragma unroll
        for (int run = 1; run < RUNS_HELD; run++) x[run - 1] = x[run], gradient[run - 1] = gradient[run];
    }
}

// A block merges a measure for each of its threads into the place of the first.
inline void merge_measures(const SoftmaxArguments& arguments) {
    const u32 span = arguments.span, groups = (arguments.pieces + span * blockDim.x - 1) / (span * blockDim.x);
    const u32 piece = (blockIdx.x % groups * blockDim.x + threadIdx.x) * span;
    Measure* place = arguments.measures + blockIdx.x / groups * arguments.pieces + piece;
    const Measure own = piece < arguments.pieces ? *place : Measure{rust::lowest<float>(), 0, 0};
    const float largest = largest_of(own.largest, blockDim.x);
    const double share = rust::exp(own.largest - base_for(largest)) * own.total;
    const double total = sum_of(share, blockDim.x), weighted = sum_of(share * own.expected, blockDim.x);
    if (threadIdx.x == 0) *place = {largest, float(total), float(total == 0 ? 0 : weighted / total)};
}

KERNEL(softmax_forward, SoftmaxArguments, softmax<false>)
KERNEL(softmax_gradient, SoftmaxArguments, softmax<true>)
KERNEL(softmax_merge, SoftmaxArguments, merge_measures)
